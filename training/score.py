"""Score memdraft's first drafts against a corpus's labels.

python training/score.py CORPUS [--command COMMAND]
"""

import argparse
import json
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from corpus import LabelledNote, Span, read_corpus
from measures import marks, table


def first_draft(command: Sequence[str], folder: Path, notes: Sequence[LabelledNote]) -> list[tuple[Span, str]]:
    """Run a default `promote` in a copy of a repository, and return each memory with its outcome."""
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(folder, Path(scratch, folder.name))
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        done = subprocess.run([*command, "promote", "--dry-run", "--json"], cwd=root, stdout=subprocess.PIPE)
    by_path = {note.note.path: note for note in notes}
    found = []
    for row in json.loads(done.stdout)["classifications"]:
        if note := by_path.get(row["candidate"]["rawPath"]):
            found.append((note.span(row["lines"], row["kind"]), row["outcome"]))
    return found


def main() -> None:
    """Print each measure over all the corpus's repositories."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder `test` that training/fetch.py wrote")
    parser.add_argument("--command", default="memdraft", help="how to start memdraft")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, bool]] = Counter()
    for repository, group in groupby(read_corpus(arguments.corpus), key=lambda note: note.repository):
        notes = list(group)
        found = first_draft(shlex.split(arguments.command), arguments.corpus / repository, notes)
        counts.update(marks([label for note in notes for label in note.labels], found))
    print(table(counts))


if __name__ == "__main__":
    main()
