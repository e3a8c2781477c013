"""Count the memories that real repositories' own docs already say, and print a sample to judge.

    python benchmarks/documented.py FOLDER [--sample 50]

FOLDER holds a checkout of each repository, or only its notes and its docs. Nothing in it is changed.
"""

import argparse
import random
import time
from pathlib import Path

from memdraft.canon.store import Canon
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.project import open_project
from memdraft.reading import read_notes
from memdraft.repository.docs import doc_paths

MAX_PER_REPOSITORY = 4
"""How many of the sample one repository may give, since a few copy whole notes into their docs."""


def side_by_side(root: Path, item: PlanItem) -> str:
    """Word a known memory with the lines of the page that says it."""
    assert item.said_in
    text, first = item.memory.candidate.text, item.said_in.line - 1
    lines = (root / item.said_in.path).read_text("utf-8", "replace").split("\n")[first : first + text.count("\n") + 2]
    return f"{root.name}/{item.memory.place}\n  {text!r}\n{item.said_in}\n  {' '.join(lines)!r}\n"


def main() -> None:
    """Print the sample, and then the counts over all repositories."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=0, help="how many known memories to print")
    arguments = parser.parse_args()
    chance, sample, counts = random.Random(0), [], []
    pages = kept = 0
    for root in sorted(filter(Path.is_dir, arguments.folder.iterdir())):
        project = open_project(root)
        memories = [memory for memory in read_notes(project, store=False).memories if memory.route != "discard"]
        items = plan_promotion(project, Canon(project.tree, project.config), memories, None).items
        known = [item for item in items if item.said_in]
        sample += [side_by_side(root, item) for item in chance.sample(known, min(len(known), MAX_PER_REPOSITORY))]
        counts.append(len(known))
        pages, kept = pages + len(doc_paths(project)), kept + len(memories)
    print("\n".join(chance.sample(sample, min(len(sample), arguments.sample))))
    print(f"{len(counts)} repositories, {pages} pages, {kept} kept memories, {time.process_time():.0f} s")
    print(f"known: {sum(counts)} in {sum(map(bool, counts))} repositories; most in one: {sorted(counts)[:-4:-1]}")


if __name__ == "__main__":
    main()
