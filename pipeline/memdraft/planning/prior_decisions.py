"""What the canon, its archives and the ledger already say about a memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.model import LedgerRow
from memdraft.planning.items import PlanItem, heading_hash, text_hash
from memdraft.similarity import Signature, compare, from_sketch, overlap, signature

EDIT_OVERLAP = 0.5
TITLED_EDIT_OVERLAP = 0.2
"""A record under the same title, or the one memory of a file, is the same memory though most of its words changed."""
MAX_SIBLINGS = 50


class PriorDecision(NamedTuple):
    id: str
    outcome: str
    remark: str


class PriorDecisions:
    def __init__(self, canon: Canon, items: Sequence[PlanItem]) -> None:
        self.canon = canon
        self.answers = {answer.id: answer for answer in canon.ledger.answers() if not answer.op}
        self.decisions = {entry.id: PriorDecision(entry.id, "rejected", "it was retired") for entry in canon.archived}
        for answer in self.answers.values():
            self.decisions[answer.id] = _decision(answer)
            if answer.state == "reopened":
                del self.decisions[answer.id]
        self.decisions |= {id: PriorDecision(id, "known", "") for id in canon.by_id}
        self.present: dict[str, list[PlanItem]] = defaultdict(list)
        for item in items:
            if item.id in self.decisions:
                self.present[item.id].append(item)
        self.changed: dict[str, bool] = {}
        self.vanished: dict[str, list[LedgerRow]] = defaultdict(list)
        """By note: what was answered, and is no longer in it as it was."""
        for answer in self.answers.values():
            if answer.id not in self.present and answer.id in self.decisions:
                self.vanished[answer.path].append(answer)

    def settle(self, item: PlanItem) -> None:
        """Close a case that has been answered, or mark it as the edit of an entry's note."""
        if decision := self.decisions.get(item.id):
            if decision.outcome == "known" and self._changed_in_place(item):
                item.replaces, item.edited = self.canon.by_id[item.id], True
            else:
                item.close(decision.outcome, decision.remark)
        elif (
            item.memory.candidate.raw_path in self.vanished and item.memory.origin.lines and item.id not in self.answers
        ):
            self._follow_edit(item)

    def signatures(self) -> Iterator[tuple[Signature, PriorDecision]]:
        """Each precedent as it now reads, and as its note had it."""
        for entry in (*self.canon.entries, *self.canon.archived):
            if decision := self.decisions.get(entry.id):
                yield signature(entry.fact), decision
        for id, decision in self.decisions.items():
            if id in self.present:
                yield self.present[id][0].memory.signature, decision
            elif id in self.answers and (sketch := _sketch(self.answers[id])):
                yield sketch, decision

    def _changed_in_place(self, item: PlanItem) -> bool:
        """The id stayed, as with a note's own `id:`, a new reason or new globs, but it is not what was proposed."""
        answer = self.answers.get(item.id)
        if not answer or answer.state != "proposed" or not answer.digest:
            return False
        if item.id not in self.changed:
            twins = [twin.memory for twin in self.present[item.id] if twin.memory.candidate.raw_path == answer.path]
            self.changed[item.id] = bool(twins) and answer.digest not in map(text_hash, twins)
        return self.changed[item.id]

    def _follow_edit(self, item: PlanItem) -> None:
        memory = item.memory
        vanished, heading = self.vanished[memory.candidate.raw_path], heading_hash(memory)
        siblings = [answer for answer in vanished if answer.heading == heading]
        least = (
            TITLED_EDIT_OVERLAP if memory.origin.shape in ("file", "record") and memory.origin.title else EDIT_OVERLAP
        )
        sketches = [(answer, sketch) for answer in siblings[:MAX_SIBLINGS] if (sketch := _sketch(answer))]
        if not sketches:
            return
        own = memory.signature
        answer, sketch = max(sketches, key=lambda pair: overlap(own, pair[1]))
        verdict, decision = compare(own, sketch), self.decisions[answer.id]
        if not verdict and overlap(own, sketch) < least:
            return
        if decision.outcome == "known":
            item.replaces, item.edited = self.canon.by_id[answer.id], True
            vanished.remove(answer)
        elif verdict != "conflict":
            item.close(decision.outcome, decision.remark, answer.id)


def _decision(answer: LedgerRow) -> PriorDecision:
    if answer.state == "shown":
        return PriorDecision(answer.id, "redirected", "it was shown before")
    remarks = {"proposed": "a person deleted it from the canon", "retired": "it was retired"}
    return PriorDecision(answer.id, "rejected", remarks.get(answer.state, "a person said no"))


def _sketch(answer: LedgerRow) -> Signature | None:
    try:
        return from_sketch(answer.sketch)
    except ValueError:
        return None
