"""Count the memories that come back after an upgrade.

python benchmarks/upgrade.py CORPUS RELEASED_MEMDRAFT [--repositories N]

In each repository of the corpus, the released program applies `promote --all` and a third of its entries are deleted.
An entry comes back if this version's `promote --all` then proposes any line of its memory.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.project import open_project

Lines = set[tuple[str, int]]


def promote_all(command: list[str], root: Path) -> Any:
    """Run `promote --all`, and return its JSON."""
    return json.loads(subprocess.run([*command, "promote", "--all", "--json"], cwd=root, capture_output=True).stdout)


def proposed_lines(document: Any) -> dict[str, Lines]:
    """Return the lines of each proposed memory, by id."""
    rows = [row for row in document["classifications"] if row["outcome"] == "proposed"]
    return {
        row["candidate"]["id"]: {(row["candidate"]["rawPath"], n) for n in range(row["lines"][0], row["lines"][1] + 1)}
        for row in rows
    }


def delete(root: Path, entries: list[Entry]) -> None:
    """Delete entries from the canon's files, as a person would."""
    for entry in sorted(entries, key=lambda entry: -entry.first):
        file = root / entry.file
        if entry.is_page:
            file.unlink()
        else:
            lines = file.read_bytes().split(b"\n")
            file.write_bytes(b"\n".join(lines[: entry.first - 1] + lines[entry.last :]))


def upgrade(released: str, root: Path) -> Counter[str]:
    """Count the kept and the deleted entries of one repository, those that come back, and the replacements."""
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    before = proposed_lines(promote_all([released], root))
    subprocess.run([released, "apply"], cwd=root, capture_output=True, check=True)
    project = open_project(root)
    entries = Canon(project.tree, project.config).entries
    deleted = random.Random(root.name).sample(entries, len(entries) // 3)
    delete(root, deleted)
    after = promote_all([sys.executable, "-m", "memdraft"], root)
    again = {line for lines in proposed_lines(after).values() for line in lines}
    counts = Counter(change["op"] for change in after["changes"] if change["op"] != "add")
    for id, lines in before.items():
        group = "deleted" if any(entry.id == id for entry in deleted) else "merged"
        counts[group] += 1
        counts[f"{group}, proposed again"] += bool(lines & again)
    return counts


def main() -> None:
    """Print the counts over the corpus."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("released", help="the path of the released memdraft program")
    parser.add_argument("--repositories", type=int, help="stop after this many")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for folder in sorted(filter(Path.is_dir, arguments.corpus.iterdir()))[: arguments.repositories]:
        with tempfile.TemporaryDirectory() as scratch:
            root = shutil.copytree(folder, Path(scratch, folder.name), copy_function=shutil.copyfile)
            counts = upgrade(arguments.released, root)
        if surprises := {name: count for name, count in counts.items() if count and name not in ("merged", "deleted")}:
            print(folder.name, surprises)
        total.update(counts)
    print(*(f"{name}: {count}" for name, count in sorted(total.items())), sep="\n")


if __name__ == "__main__":
    main()
