"""What becomes of each memory."""

from collections import Counter
from collections.abc import Iterable

from memdraft.canon.entry import Entry
from memdraft.markdown.inline import digest
from memdraft.model import Classification, Json, LedgerRow, Target, present
from memdraft.similarity import to_sketch

WORDING = {
    "proposed": "proposed",
    "queued": "waiting",
    "known": "already in the canon",
    "duplicate": "duplicate",
    "rejected": "turned down before",
    "withheld": "withheld as unsafe",
    "redirected": "about the agent's conduct",
    "skipped": "kept local",
    "discarded": "discarded",
}


class PlanItem:
    """One memory on its way through planning. `outcome` is empty while it is open."""

    outcome = ""
    remark = ""
    target: Target | None = None
    duplicate_of = ""
    replaces: Entry | None = None
    edited = False
    """Whether it replaces an entry because that entry's note was edited, and not because it contradicts it."""
    others: tuple[Classification, ...] = ()
    """Memories that say the same."""
    rivals: tuple["PlanItem", ...] = ()
    """New memories that contradict it."""
    missing: tuple[str, ...] = ()
    """Paths that it cites and the repository lacks."""

    def __init__(self, memory: Classification) -> None:
        self.memory, self.id = memory, memory.candidate.id

    @property
    def needs_decision(self) -> bool:
        return bool(self.replaces or self.rivals)

    def close(self, outcome: str, remark: str = "", duplicate_of: str = "") -> None:
        self.outcome, self.remark, self.duplicate_of = outcome, remark, duplicate_of

    def answer(self, state: str) -> LedgerRow:
        """Its line for the ledger."""
        memory = self.memory
        sketch, path = to_sketch(memory.signature), memory.candidate.raw_path
        return LedgerRow(self.id, state, "", sketch, path, heading_hash(memory), text_hash(memory))

    def to_json(self) -> Json:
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
    return digest(*memory.origin.headings[-1:])


def text_hash(memory: Classification) -> str:
    return digest(memory.candidate.text, *sorted(memory.origin.scope))


def tally(items: Iterable[PlanItem]) -> str:
    """One line of counts for all that is not proposed."""
    counts = Counter(item.outcome for item in items)
    return ", ".join(
        f"{counts[name]} {words}" for name, words in WORDING.items() if counts[name] and name != "proposed"
    )
