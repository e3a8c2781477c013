"""What becomes of each memory."""

from collections import Counter
from collections.abc import Iterable

from memdraft.canon.entry import Entry
from memdraft.model import Answer, Classification, Json, Target, present
from memdraft.similar import to_sketch
from memdraft.text.inline import digest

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


class Case:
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
    rivals: tuple["Case", ...] = ()
    """New memories that contradict it."""
    missing: tuple[str, ...] = ()
    """Paths that it cites and the repository lacks."""

    def __init__(self, item: Classification) -> None:
        self.item, self.id = item, item.candidate.id

    @property
    def needs_decision(self) -> bool:
        return bool(self.replaces or self.rivals)

    def close(self, outcome: str, remark: str = "", duplicate_of: str = "") -> None:
        self.outcome, self.remark, self.duplicate_of = outcome, remark, duplicate_of

    def answer(self, state: str) -> Answer:
        """Its line for the ledger."""
        item = self.item
        sketch, path = to_sketch(item.signature), item.candidate.raw_path
        return Answer(self.id, state, "", sketch, path, heading_hash(item), text_hash(item))

    def to_json(self) -> Json:
        item = self.item
        return {
            "candidate": item.candidate.to_json(),
            **present(lines=item.origin.lines),
            "route": item.route,
            "kind": item.kind,
            "reason": "; ".join(filter(None, (item.reason, self.remark))),
            **present(target=self.target and self.target._asdict(), duplicateOf=self.duplicate_of),
        }


def heading_hash(item: Classification) -> str:
    return digest(*item.origin.headings[-1:])


def text_hash(item: Classification) -> str:
    return digest(item.candidate.text, *sorted(item.origin.scope))


def tally(cases: Iterable[Case]) -> str:
    """One line of counts for all that is not proposed."""
    counts = Counter(case.outcome for case in cases)
    return ", ".join(
        f"{counts[name]} {words}" for name, words in WORDING.items() if counts[name] and name != "proposed"
    )
