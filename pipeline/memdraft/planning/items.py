"""Track each memory through planning, from open to its outcome."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from memdraft.canon.entry import Entry
from memdraft.markdown.inline import digest
from memdraft.model import Classification, Json, LedgerRow, Target, present
from memdraft.planning.note_edits import gist_hash
from memdraft.similarity import to_sketch

if TYPE_CHECKING:
    from memdraft.planning.related import Relative

OUTCOME_LABELS = {
    "proposed": "proposed",
    "queued": "waiting",
    "known": "already in the canon",
    "duplicate": "duplicate",
    "rejected": "turned down before",
    "missing": "missing from the canon",
    "withheld": "withheld as unsafe",
    "redirected": "about the agent's conduct",
    "skipped": "kept local",
    "discarded": "discarded",
}


class PlanItem:
    """Holds one memory during planning. `outcome` is empty until the item is closed."""

    outcome = ""
    remark = ""
    target: Target | None = None
    duplicate_of = ""
    replaces: Entry | None = None
    edited = False
    """Whether it replaces an entry because that entry's note was edited, and not because it contradicts it."""
    duplicates: tuple[Classification, ...] = ()
    """Memories that say the same."""
    rivals: tuple["PlanItem", ...] = ()
    """New memories that contradict it."""
    missing: tuple[str, ...] = ()
    """Paths that it cites and the repository lacks."""
    fuller = False
    """Whether it replaces an entry because it tells the same more fully."""
    related: tuple[str, ...] = ()
    """The ids of what it probably repeats or overturns. `relatives` describes them for a reviewer."""
    relatives: tuple["Relative", ...] = ()
    entry_hash = note_hash = ""

    def __init__(self, memory: Classification) -> None:
        self.memory, self.id = memory, memory.candidate.id

    @property
    def needs_decision(self) -> bool:
        """Tell whether a reviewer must choose between this memory and an entry or another memory."""
        return bool(self.replaces or self.rivals)

    def raise_to(self, worth: float, merit: float) -> None:
        """Rank the memory at least this high."""
        self.memory = self.memory._replace(worth=max(worth, self.memory.worth), merit=max(merit, self.memory.merit))

    def close(self, outcome: str, remark: str = "", duplicate_of: str = "") -> None:
        """Record the item's outcome and the reason for it."""
        self.outcome, self.remark, self.duplicate_of = outcome, remark, duplicate_of

    def answer(self, state: str) -> LedgerRow:
        """Build the ledger row that records this memory in the given state."""
        memory = self.memory
        sketch, path = to_sketch(memory.signature), memory.candidate.raw_path
        row = LedgerRow(self.id, state, "", sketch, path, heading_hash(memory), text_hash(memory), memory.origin.span)
        signs = memory.signature.signs or ""
        return row._replace(gist=gist_hash(memory), signs=signs, written=self.entry_hash, note=self.note_hash)

    def to_json(self) -> Json:
        """Return the memory, its classification and its destination as JSON."""
        memory = self.memory
        return {
            "candidate": memory.candidate.to_json(),
            **present(lines=memory.origin.lines),
            "route": memory.route,
            "kind": memory.kind,
            "reason": "; ".join(filter(None, (memory.reason, self.remark))),
            **present(target=self.target and self.target._asdict(), duplicateOf=self.duplicate_of),
        }


def heading_hash(memory: Classification) -> str:
    """Hash the heading directly above a memory."""
    return digest(*memory.origin.headings[-1:])


def text_hash(memory: Classification) -> str:
    """Hash a memory's whole text and its globs, so that an edit can be noticed."""
    return digest(memory.candidate.text, *sorted(memory.origin.scope))


def is_unchanged(memory: Classification, row: LedgerRow) -> bool:
    """Tell whether a memory is as it was when its ledger row was written.

    The first release hashed a note's globs as they were written, not as its agent reads them.
    """
    written = memory.origin.written_scope
    if not row.span and written is not None and row.digest == digest(memory.candidate.text, *sorted(written)):
        return True
    return row.digest == text_hash(memory)


def tally(items: Iterable[PlanItem]) -> str:
    """Count the items that were not proposed, by outcome, in one line of text."""
    counts = Counter(item.outcome for item in items)
    outcomes = [name for name in OUTCOME_LABELS if counts[name] and name != "proposed"]
    return ", ".join(f"{counts[name]} {OUTCOME_LABELS[name]}" for name in outcomes)
