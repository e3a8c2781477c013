"""Learn from this team's answers which notes and sections it merges from, and which it turns down."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memdraft.canon.ledger import Ledger
from memdraft.canon.store import Canon
from memdraft.model import LedgerRow
from memdraft.planning.items import PlanItem, heading_hash
from memdraft.planning.missing_entries import Absence

MERGED, REFUSED, REFUSED_IN_BULK = ANSWERS = ("merged", "turned down", "turned down with a whole draft")
BULK_WEIGHT, MAX_BULK = 0.1, 0.5
"""What an entry of a closed or reverted draft counts as a no, and what all of them count at most."""
EXPECTED = 0.8
"""The share of proposals that a team usually merges. A note that does as well as this is not moved."""
STRENGTH = {"note": 0.5, "section": 0.6}
"""How far the answers about a note, and about a section of it, can move a merit."""
PATIENCE = 2
"""With this many answers, a note or a section has half of its full effect."""
LEAST_MERIT = 0.01

Group = tuple[str, ...]
"""A note's path, or that and the hash of a heading in it."""


def learn_from_team(
    items: Sequence[PlanItem], canon: Canon, merged: Ledger, absences: Sequence[Absence], renamed: Mapping[str, str]
) -> None:
    """Move each item's merit by the answers that its note and its section got, and record why.

    `merged` is the ledger without the rows of an open pull request, which nobody has answered yet.
    """
    groups: dict[Group, Counter[str]] = defaultdict(Counter)
    for row, answer in _answers(canon, merged, absences):
        path = renamed.get(row.path, row.path)
        groups[path,][answer] += 1
        groups[path, row.heading][answer] += 1
    for item in items if groups else ():
        memory = item.memory
        path = memory.candidate.raw_path
        if (path,) not in groups:
            continue
        found = {"note": groups[path,]}
        if memory.origin.headings and (section := groups.get((path, heading_hash(memory)))):
            found["section"] = section
        shift = sum(STRENGTH[name] * _surprise(answers) for name, answers in found.items())
        item.memory = memory._replace(merit=max(round(memory.merit + shift, 3), min(memory.merit, LEAST_MERIT)))
        item.learned = _explained(item.memory.merit - memory.merit, found)


def _answers(canon: Canon, merged: Ledger, absences: Sequence[Absence]) -> Iterator[tuple[LedgerRow, str]]:
    """Yield each row that tells what a person thought of an entry, with one of `ANSWERS`.

    An entry that is missing, was replaced, decayed or was retired tells nothing.
    """
    causes = {absence.id: absence.cause for absence in absences}
    for row in merged.answers():
        if row.op or not row.path or row.state not in ("proposed", "rejected"):
            continue
        # Version 0.1 did not record whether a pull request was closed, or one box unticked.
        is_bulk = row.bulk or (row.pr and not row.span)
        if row.id in canon.by_id:
            yield row, MERGED
        elif causes.get(row.id) == "reverted" or (row.state == "rejected" and is_bulk):
            yield row, REFUSED_IN_BULK
        elif row.state == "rejected" or causes.get(row.id) == "deleted":
            yield row, REFUSED


def _surprise(answers: Counter[str]) -> float:
    """Return how much better than expected the answers were. Few answers give little."""
    total = answers[MERGED] + answers[REFUSED] + min(BULK_WEIGHT * answers[REFUSED_IN_BULK], MAX_BULK)
    return (answers[MERGED] - EXPECTED * total) / (PATIENCE + total)


def _explained(change: float, found: Mapping[str, Counter[str]]) -> str:
    """Describe the change of a merit with the answers behind it."""
    if abs(change) < 0.005:
        return ""
    counts = {
        group: ", ".join(f"{answers[name]} {name}" for name in ANSWERS if answers[name])
        for group, answers in found.items()
    }
    evidence = "; ".join(f"from its {group}, {text}" for group, text in counts.items())
    return f"the team's answers rank it {'higher' if change > 0 else 'lower'} ({evidence})"
