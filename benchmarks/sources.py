"""Count the real repositories in which memdraft finds notes with no configuration.

    python benchmarks/sources.py CORPUS...

Each corpus has a `sources.jsonl` whose rows give a note's `repo`, its `path` there, and where it is `staged`
in the corpus. Every note is put back at its path, in a temporary folder.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from memdraft.config import Config
from memdraft.ingest.find_notes import find_notes
from memdraft.ingest.unread_notes import unread_notes
from memdraft.project import open_project
from memdraft.sources import FOLDER_ADAPTERS


def repositories(corpora: list[Path]) -> dict[str, dict[str, Path]]:
    """Map each repository's name to its notes: the original path of each, and its copy in the corpus."""
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    for corpus in corpora:
        for row in map(json.loads, (corpus / "sources.jsonl").read_text("utf-8").splitlines()):
            copy = corpus / row["repo"].replace("/", "+") / row["staged"]
            if copy.is_file():
                found[row["repo"]][row["path"]] = copy
    return found


def measure(notes: dict[str, Path]) -> Counter[str]:
    """Lay out one repository's notes, and count what is found in it."""
    with tempfile.TemporaryDirectory() as folder:
        for path, copy in notes.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(copy, Path(folder, path))
        project = open_project(Path(folder))
        found = any(find_notes(project.tree, project.config))
        return Counter(
            {
                "repositories": 1,
                "notes found": found,
                "in the two default folders alone": any(find_notes(project.tree, Config(adapters=FOLDER_ADAPTERS))),
                "none found, rule files mentioned": not found and bool(unread_notes(project, found_any=False)),
            }
        )


if __name__ == "__main__":
    total = sum(map(measure, repositories([Path(name) for name in sys.argv[1:]]).values()), Counter())
    for label, count in total.items():
        print(f"{count:5} {label}")
