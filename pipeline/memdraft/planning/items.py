"""Track each memory through planning, from open to its outcome."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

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
WAITS = {
    "overBudget": "it is over the budget",
    "doubtful": "it is doubtful, and waits for --all",
}
"""The remarks of queued memories, by the key under which they are counted."""
WAIT_OF_REMARK = {remark: key for key, remark in WAITS.items()}
FINER_LABELS = {
    "queued": {"overBudget": "waiting over the budget", "doubtful": "waiting as doubtful"},
    "known": {"docs": "already in the docs"},
}


class DocLine(NamedTuple):
    """Locates the line of the repository's documentation that says a memory."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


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
    contradictions: tuple["PlanItem", ...] = ()
    """New memories that contradict it."""
    missing: tuple[str, ...] = ()
    """Paths that it cites and the repository lacks."""
    fuller = False
    """Whether it replaces an entry because it tells the same more fully."""
    overturns = ""
    """The id of an entry that it very probably takes back."""
    related: tuple[str, ...] = ()
    """The ids of what it probably repeats or overturns. `relatives` describes them for a reviewer."""
    relatives: tuple["Relative", ...] = ()
    said_in: DocLine | None = None
    """Where the docs say it, if it is `known` for that and not for being in the canon."""
    learned = ""
    """How the team's answers moved its rank, in words."""
    entry_hash = note_hash = ""

    def __init__(self, memory: Classification) -> None:
        self.memory, self.id = memory, memory.candidate.id

    @property
    def needs_decision(self) -> bool:
        """Tell whether a reviewer must choose between this memory and an entry or another memory."""
        return bool(self.replaces or self.contradictions or self.overturns)

    @property
    def is_in_canon(self) -> bool:
        """Tell whether an entry of the canon says this memory."""
        return self.outcome == "known" and not self.said_in

    @property
    def waits_as(self) -> str:
        """Return the key of `WAITS` for which this memory is queued, or ""."""
        return WAIT_OF_REMARK.get(self.remark, "")

    @property
    def reason(self) -> str:
        """Return what decided the memory's kind, its rank and its outcome."""
        return "; ".join(filter(None, (self.memory.reason, self.learned, self.remark)))

    def raise_to(self, worth: float, merit: float) -> None:
        """Rank the memory at least this high."""
        self.memory = self.memory._replace(worth=max(worth, self.memory.worth), merit=max(merit, self.memory.merit))

    def close(self, outcome: str, remark: str = "", duplicate_of: str = "") -> None:
        """Record the item's outcome and the reason for it."""
        self.outcome, self.remark, self.duplicate_of = outcome, remark, duplicate_of

    def close_as_documented(self, place: DocLine) -> None:
        """Record that the repository's documentation already says this memory."""
        self.close("known", f"{place} already says this")
        self.said_in = place

    def to_ledger_row(self, state: str) -> LedgerRow:
        """Build the ledger row that records this memory in the given state."""
        memory = self.memory
        sketch, path = to_sketch(memory.signature), memory.candidate.raw_path
        row = LedgerRow(self.id, state, "", sketch, path, heading_hash(memory), text_hash(memory), memory.origin.span)
        signs = memory.signature.signs or ""
        row = row._replace(expires=expires_hash(memory))
        return row._replace(gist=gist_hash(memory), signs=signs, written=self.entry_hash, note=self.note_hash)

    def to_json(self) -> Json:
        """Return the memory, its classification and its destination as JSON."""
        memory = self.memory
        return {
            "candidate": memory.candidate.to_json(),
            **present(lines=memory.origin.lines),
            "route": memory.route,
            "kind": memory.kind,
            "reason": self.reason,
            **present(target=self.target and self.target._asdict(), duplicateOf=self.duplicate_of),
            **present(knownFrom=self.said_in and self.said_in._asdict()),
        }


def heading_hash(memory: Classification) -> str:
    """Hash the heading directly above a memory."""
    return digest(*memory.origin.headings[-1:])


def text_hash(memory: Classification) -> str:
    """Hash a memory's whole text and its globs, so that an edit can be noticed."""
    return digest(memory.candidate.text, *sorted(memory.origin.scope))


def expires_hash(memory: Classification) -> str:
    """Hash the `expires` that a memory's note declares, or return "" if it declares none."""
    declared = memory.origin.declared_value("expires")
    return declared and digest(declared)


def is_unchanged(memory: Classification, row: LedgerRow) -> bool:
    """Tell whether a memory is as it was when its ledger row was written.

    Version 0.1 hashed a note's globs as they were written, not as its agent reads them.
    """
    written = memory.origin.written_scope
    if not row.span and written is not None and row.digest == digest(memory.candidate.text, *sorted(written)):
        return True
    return row.digest == text_hash(memory)


def count_outcomes(items: Iterable[PlanItem]) -> str:
    """Count the items that were not proposed, by outcome, in one line of text."""
    counts = Counter(map(outcome_label, items))
    labels = []
    for outcome, label in OUTCOME_LABELS.items():
        labels += [*FINER_LABELS.get(outcome, {}).values(), label]
    return ", ".join(f"{counts[label]} {label}" for label in labels if counts[label] and label != "proposed")


def outcome_label(item: PlanItem) -> str:
    """Word an item's outcome, with why it waits or where it is known from."""
    if item.outcome in FINER_LABELS:
        cause = "docs" if item.said_in else item.waits_as
        return FINER_LABELS[item.outcome].get(cause, OUTCOME_LABELS[item.outcome])
    return OUTCOME_LABELS[item.outcome]


def waiting_by_cause(items: Iterable[PlanItem]) -> dict[str, int]:
    """Count the memories that are over the budget, and those that are doubtful."""
    counts = Counter(item.waits_as for item in items if item.outcome == "queued")
    return {key: counts[key] for key in WAITS}
