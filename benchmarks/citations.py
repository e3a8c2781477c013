"""Check the paths that agents' instruction files cite: `python benchmarks/citations.py REPOSITORY...`.

Each path reported missing is printed with its words, to be judged by reading. To see how much the check overlooks,
each cited file that is present is then taken away in turn.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memdraft.config import Config
from memdraft.ingest.find_notes import Note
from memdraft.ingest.read_note import read_note
from memdraft.model import Candidate
from memdraft.project import Project
from memdraft.repository.cited_paths import Citation, PathChecker
from memdraft.repository.file_listing import FileListing
from memdraft.tree import Overlay, WorkTree

NOTES = r"(?:^|/)(?:AGENTS|CLAUDE|copilot-instructions)\.md$|^(?:\.cursor/rules|\.agent-memory)/.*\.mdc?$"


def cited(project: Project) -> Iterator[tuple[Candidate, Citation]]:
    """Yield each reference once, with the first memory that makes it."""
    checker, seen = PathChecker(project), set()
    for path in checker.listing.files:
        if re.search(NOTES, path):
            for candidate, _ in read_note(Note(path, "codex", project.tree.read(path) or b""))[0]:
                for found in checker.check(candidate.references, path, candidate.text):
                    if found not in seen:
                        seen.add(found)
                        yield candidate, found


def measure(root: Path, counts: Counter[str]) -> None:
    project = Project(root, WorkTree(root), Config(), "")
    files = set(FileListing(project.tree).files)
    for candidate, found in cited(project):
        counts[found.state] += 1
        if found.state == "missing":
            before, _, after = " ".join(candidate.text.split()).partition(found.reference)
            print(f"{root.name}/{candidate.raw_path}: {before[-70:]}>>{found.reference}<<{after[:50]}")
        elif found.state == "resolves" and found.path in files:
            without = PathChecker(project._replace(tree=Overlay(project.tree, {found.path: None})))
            noticed = without.missing([found.reference], candidate.raw_path, candidate.text)
            sort = "with a folder" if "/" in found.reference else "by name alone"
            counts[f"taken away, cited {sort}: {'noticed' if noticed else 'overlooked'}"] += 1


if __name__ == "__main__":
    totals: Counter[str] = Counter()
    for folder in sys.argv[1:]:
        measure(Path(folder).resolve(), totals)
    for name, count in sorted(totals.items()):
        print(f"{count:6} {name}")
