"""Look up what the canon, its archives and the ledger have already decided about a memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.model import LedgerRow
from memdraft.planning.items import PlanItem, heading_hash, is_unchanged
from memdraft.similarity import Signature, compare, from_sketch, overlap, signature

EDIT_OVERLAP = 0.5
TITLED_EDIT_OVERLAP = 0.2
"""A record under the same title, or the one memory of a file, is the same memory though most of its words changed."""
MAX_SIBLINGS = 50


class PriorDecision(NamedTuple):
    """Holds the outcome that a memory with this id already has, and the reason."""

    id: str
    outcome: str
    remark: str


class PriorDecisions:
    """Indexes the earlier decisions in the canon, its archives and the ledger by memory id."""

    def __init__(self, canon: Canon, items: Sequence[PlanItem]) -> None:
        self.canon = canon
        self.rows = {row.id: row for row in canon.ledger.answers() if not row.op}
        self.decisions = {entry.id: PriorDecision(entry.id, "rejected", "it was retired") for entry in canon.archived}
        for row in self.rows.values():
            self.decisions[row.id] = _decision(row)
            if row.state == "reopened":
                del self.decisions[row.id]
        self.decisions |= {id: PriorDecision(id, "known", "") for id in canon.by_id}
        self.items_by_id: dict[str, list[PlanItem]] = defaultdict(list)
        for item in items:
            if item.id in self.decisions:
                self.items_by_id[item.id].append(item)
        self.replaced: set[str] = set()
        """The entries that a note's writer has named with `replaces`."""
        self.changed: dict[str, bool] = {}
        self.vanished: dict[str, list[LedgerRow]] = defaultdict(list)
        """By note path: the rows of decided memories that the note no longer holds unchanged."""
        for row in self.rows.values():
            if row.id not in self.items_by_id and row.id in self.decisions:
                self.vanished[row.path].append(row)

    def settle(self, item: PlanItem) -> None:
        """Close an item that was decided before, or mark it as an edit of an entry's note."""
        if decision := self.decisions.get(item.id):
            if decision.outcome == "known" and self._changed_in_place(item):
                item.replaces, item.edited = self.canon.by_id[item.id], True
            else:
                item.close(decision.outcome, decision.remark)
            return
        replaced = self.canon.by_id.get(item.memory.origin.says("replaces"))
        if replaced and item.target and replaced.id not in self.replaced:
            item.replaces, item.edited = replaced, True
            self.replaced.add(replaced.id)
            return
        note_changed = item.memory.candidate.raw_path in self.vanished
        if note_changed and item.memory.origin.lines and item.id not in self.rows:
            self._follow_edit(item)

    def signatures(self) -> Iterator[tuple[Signature, PriorDecision]]:
        """Yield each earlier decision with the signatures to compare new memories against.

        An entry is yielded twice: as it reads in the canon, and as its note had it.
        """
        for entry in (*self.canon.entries, *self.canon.archived):
            if decision := self.decisions.get(entry.id):
                yield signature(entry.fact), decision
        for id, decision in self.decisions.items():
            if id in self.items_by_id:
                yield self.items_by_id[id][0].memory.signature, decision
            elif id in self.rows and (sketch := _sketch(self.rows[id])):
                yield sketch, decision

    def _changed_in_place(self, item: PlanItem) -> bool:
        """Tell whether a memory kept its id but differs from what was proposed.

        That happens with a note's own `id:`, a new reason or new globs.
        """
        row = self.rows.get(item.id)
        if not row or row.state != "proposed" or not row.digest:
            return False
        if item.id not in self.changed:
            memories = [other.memory for other in self.items_by_id[item.id]]
            in_note = [memory for memory in memories if memory.candidate.raw_path == row.path]
            self.changed[item.id] = bool(in_note) and not any(is_unchanged(memory, row) for memory in in_note)
        return self.changed[item.id]

    def _follow_edit(self, item: PlanItem) -> None:
        """Treat an item as an edit of the most similar memory that vanished from under its heading."""
        memory = item.memory
        vanished = self.vanished[memory.candidate.raw_path]
        heading = heading_hash(memory)
        siblings = [row for row in vanished if row.heading == heading]
        is_titled = memory.origin.shape in ("file", "record") and memory.origin.title
        min_overlap = TITLED_EDIT_OVERLAP if is_titled else EDIT_OVERLAP
        sketches = [(row, sketch) for row in siblings[:MAX_SIBLINGS] if (sketch := _sketch(row))]
        if not sketches:
            return
        own = memory.signature
        row, sketch = max(sketches, key=lambda pair: overlap(own, pair[1]))
        verdict, decision = compare(own, sketch), self.decisions[row.id]
        if not verdict and overlap(own, sketch) < min_overlap:
            return
        if decision.outcome == "known":
            item.replaces, item.edited = self.canon.by_id[row.id], True
            vanished.remove(row)
        elif verdict != "conflict":
            item.close(decision.outcome, decision.remark, row.id)


def _decision(row: LedgerRow) -> PriorDecision:
    if row.state == "shown":
        return PriorDecision(row.id, "redirected", "it was shown before")
    remarks = {"proposed": "a person deleted it from the canon", "retired": "it was retired"}
    return PriorDecision(row.id, "rejected", remarks.get(row.state, "a person said no"))


def _sketch(row: LedgerRow) -> Signature | None:
    try:
        return from_sketch(row.sketch)
    except ValueError:
        return None
