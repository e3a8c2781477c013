"""Score second drafts with and without the team's answers, with the labels playing the reviewer.

python training/second_draft.py CORPUS [--first 5] [--second 5]
"""

import argparse
import random
import shutil
import tempfile
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from corpus import LabelledNote, read_corpus
from measures import is_worth_merging
from memdraft.canon.edit import edited_files
from memdraft.canon.ledger import Ledger
from memdraft.canon.store import Canon
from memdraft.files.writing import write_files
from memdraft.model import Draft
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.project import open_project
from memdraft.reading import read_notes

RESAMPLES = 2000


class SecondDrafts(NamedTuple):
    """Holds whether each entry is worth merging, in the order of rank, for one repository's two second drafts."""

    without: list[bool]
    learned: list[bool]

    def at_equal_size(self) -> "SecondDrafts":
        """Cut both drafts to the length of the shorter."""
        size = min(map(len, self))
        return SecondDrafts(self.without[:size], self.learned[:size])


def second_drafts(root: Path, notes: Sequence[LabelledNote], first: int, second: int) -> SecondDrafts:
    """Review a first draft by the labels, write the answers, and plan the second draft both ways."""
    by_path = {note.note.path: note for note in notes}

    def is_good(item: PlanItem) -> bool:
        note, lines = by_path[item.memory.candidate.raw_path], item.memory.origin.lines
        return bool(lines and is_worth_merging(note.span(lines, item.memory.kind), note.labels))

    project = open_project(root)
    memories = [memory for memory in read_notes(project, store=False).memories if memory.candidate.raw_path in by_path]
    canon = Canon(project.tree, project.config)
    plan = plan_promotion(project, canon, memories, first)
    refused = {item.id for item in plan.proposed if not is_good(item)}
    changes = tuple(change for change in plan.draft.changes if change.id not in refused)
    rows = tuple(row._replace(state="rejected") if row.id in refused else row for row in plan.draft.answers)
    write_files(root, edited_files(canon, Draft(project.today, changes, rows)), durable=False)
    canon = Canon(project.tree, project.config)
    plans = (plan_promotion(project, canon, memories, second, merged=ledger) for ledger in (Ledger({}), canon.ledger))
    return SecondDrafts(*([is_good(item) for item in plan.proposed] for plan in plans))


def share(drafts: Sequence[list[bool]]) -> float:
    """Return the percentage of all entries that are worth merging."""
    return 100 * sum(map(sum, drafts)) / max(sum(map(len, drafts)), 1)


def gain(pairs: Sequence[SecondDrafts]) -> float:
    """Return the points that the team's answers add."""
    return share([pair.learned for pair in pairs]) - share([pair.without for pair in pairs])


def report(name: str, pairs: Sequence[SecondDrafts]) -> str:
    """Word both shares, and the 95% interval of the gain from resampling the repositories."""
    chance = random.Random(0)
    gains = sorted(gain(chance.choices(pairs, k=len(pairs))) for _ in range(RESAMPLES))
    low, high = gains[RESAMPLES // 40], gains[-RESAMPLES // 40]
    sides = zip(*pairs, strict=True)
    without, learned = (f"{sum(map(sum, side))} of {sum(map(len, side))} ({share(side):.1f}%)" for side in sides)
    return f"{name}: without {without}, with {learned}; gain {gain(pairs):+.1f} ({low:+.1f} to {high:+.1f})"


def main() -> None:
    """Print the share of the second drafts that is worth merging, over all the corpus's repositories."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder `test` that training/fetch.py wrote")
    parser.add_argument("--first", type=int, default=5, help="the limit of the first draft")
    parser.add_argument("--second", type=int, default=5, help="the limit of the second draft")
    arguments = parser.parse_args()
    pairs = []
    for repository, notes in groupby(read_corpus(arguments.corpus), key=lambda note: note.repository):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve()
            shutil.copytree(arguments.corpus / repository, root / repository, copy_function=shutil.copyfile)
            (root / repository).chmod(0o700)
            pairs.append(second_drafts(root / repository, list(notes), arguments.first, arguments.second))
    print(f"{len(pairs)} repositories, {sum(any(map(len, pair)) for pair in pairs)} with a second draft")
    print(report("as proposed", pairs))
    print(report("at equal size", [pair.at_equal_size() for pair in pairs]))


if __name__ == "__main__":
    main()
