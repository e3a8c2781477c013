"""What the canon, its archives and the ledger already say about a memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.model import Answer
from memdraft.promote.outcomes import Case, heading_hash, text_hash
from memdraft.similar import Signature, compare, from_sketch, overlap, signature

EDIT_OVERLAP = 0.5
TITLED_EDIT_OVERLAP = 0.2
"""A record under the same title, or the one memory of a file, is the same memory though most of its words changed."""
MAX_SIBLINGS = 50


class Precedent(NamedTuple):
    id: str
    outcome: str
    remark: str


class History:
    def __init__(self, canon: Canon, cases: Sequence[Case]) -> None:
        self.canon = canon
        self.answers = {answer.id: answer for answer in canon.ledger.answers() if not answer.op}
        self.precedents = {entry.id: Precedent(entry.id, "rejected", "it was retired") for entry in canon.archived}
        for answer in self.answers.values():
            self.precedents[answer.id] = _precedent(answer)
            if answer.state == "reopened":
                del self.precedents[answer.id]
        self.precedents |= {id: Precedent(id, "known", "") for id in canon.by_id}
        self.present: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            if case.id in self.precedents:
                self.present[case.id].append(case)
        self.changed: dict[str, bool] = {}
        self.vanished: dict[str, list[Answer]] = defaultdict(list)
        """By note: what was answered, and is no longer in it as it was."""
        for answer in self.answers.values():
            if answer.id not in self.present and answer.id in self.precedents:
                self.vanished[answer.path].append(answer)

    def settle(self, case: Case) -> None:
        """Close a case that has been answered, or mark it as the edit of an entry's note."""
        if precedent := self.precedents.get(case.id):
            if precedent.outcome == "known" and self._changed_in_place(case):
                case.replaces, case.edited = self.canon.by_id[case.id], True
            else:
                case.close(precedent.outcome, precedent.remark)
        elif case.item.candidate.raw_path in self.vanished and case.item.origin.lines and case.id not in self.answers:
            self._follow_edit(case)

    def signatures(self) -> Iterator[tuple[Signature, Precedent]]:
        """Each precedent as it now reads, and as its note had it."""
        for entry in (*self.canon.entries, *self.canon.archived):
            if precedent := self.precedents.get(entry.id):
                yield signature(entry.fact), precedent
        for id, precedent in self.precedents.items():
            if id in self.present:
                yield self.present[id][0].item.signature, precedent
            elif id in self.answers and (sketch := _sketch(self.answers[id])):
                yield sketch, precedent

    def _changed_in_place(self, case: Case) -> bool:
        """The id stayed, as with a note's own `id:`, a new reason or new globs, but it is not what was proposed."""
        answer = self.answers.get(case.id)
        if not answer or answer.state != "proposed" or not answer.digest:
            return False
        if case.id not in self.changed:
            twins = [twin.item for twin in self.present[case.id] if twin.item.candidate.raw_path == answer.path]
            self.changed[case.id] = bool(twins) and answer.digest not in map(text_hash, twins)
        return self.changed[case.id]

    def _follow_edit(self, case: Case) -> None:
        item = case.item
        vanished, heading = self.vanished[item.candidate.raw_path], heading_hash(item)
        siblings = [answer for answer in vanished if answer.heading == heading]
        least = TITLED_EDIT_OVERLAP if item.origin.shape in ("file", "record") and item.origin.title else EDIT_OVERLAP
        sketches = [(answer, sketch) for answer in siblings[:MAX_SIBLINGS] if (sketch := _sketch(answer))]
        if not sketches:
            return
        own = item.signature
        answer, sketch = max(sketches, key=lambda pair: overlap(own, pair[1]))
        verdict, precedent = compare(own, sketch), self.precedents[answer.id]
        if not verdict and overlap(own, sketch) < least:
            return
        if precedent.outcome == "known":
            case.replaces, case.edited = self.canon.by_id[answer.id], True
            vanished.remove(answer)
        elif verdict != "conflict":
            case.close(precedent.outcome, precedent.remark, answer.id)


def _precedent(answer: Answer) -> Precedent:
    if answer.state == "shown":
        return Precedent(answer.id, "redirected", "it was shown before")
    remarks = {"proposed": "a person deleted it from the canon", "retired": "it was retired"}
    return Precedent(answer.id, "rejected", remarks.get(answer.state, "a person said no"))


def _sketch(answer: Answer) -> Signature | None:
    try:
        return from_sketch(answer.sketch)
    except ValueError:
        return None
