"""Get the notes that `labels/` points to, and lay them out as the corpora `train`, `excerpts` and `test`.

python training/fetch.py FOLDER [--clones FOLDER]

The notes are their authors' work, so they are not kept in this repository.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

LABELS = Path(__file__).with_name("labels")
RAW_FILES = "https://raw.githubusercontent.com"

Row = dict[str, Any]


def download(row: Row) -> bytes:
    """Return a note as GitHub has it at the row's commit."""
    with urllib.request.urlopen(f"{RAW_FILES}/{row['repo']}/{row['commit']}/{quote(row['path'])}", timeout=60) as reply:
        return bytes(reply.read())


def from_clone(clones: Path, row: Row) -> bytes:
    """Return a note from a clone named OWNER+NAME."""
    command = ["git", "-C", str(clones / folder_of(row)), "cat-file", "blob", f"{row['commit']}:{row['path']}"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def folder_of(row: Row) -> str:
    """Name the folder of a row's repository."""
    return str(row["repo"]).replace("/", "+")


def stage(corpus: Path, clones: Path | None, row: Row) -> list[Row]:
    """Write one note into the corpus, and return its labels. A note that is gone or changed is left out, aloud."""
    try:
        data = from_clone(clones, row) if clones else download(row)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"{row['repo']}/{row['path']}: left out, since it cannot be had ({error})", file=sys.stderr)
        return []
    if hashlib.sha256(data).hexdigest() != row["sha256"]:
        print(f"{row['repo']}/{row['path']}: left out, since it is not the text that was labelled", file=sys.stderr)
        return []
    if "keepLines" in row:
        data = b"\n".join(data.split(b"\n")[: row["keepLines"]]) + b"\n"
    file = corpus / folder_of(row) / row["staged"]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return [{"repo": folder_of(row), "path": row["staged"], **label(text)} for text in row["labels"].split(", ")]


def label(text: str) -> Row:
    """Read a label such as "5-9 failure 3": its lines, its kind and, if it is kept, its worth."""
    lines, kind, *worth = text.split()
    first, _, last = lines.partition("-")
    return {"lines": [int(first), int(last or first)], "kind": kind, "worth": int(worth[0]) if worth else 0}


def main() -> None:
    """Write each corpus."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clones", type=Path, help="read from clones named OWNER+NAME in this folder, not from GitHub")
    arguments = parser.parse_args()
    for file in sorted(LABELS.glob("*.jsonl")):
        corpus = arguments.folder / file.stem
        corpus.mkdir(parents=True, exist_ok=True)
        rows = list(map(json.loads, file.read_text("utf-8").splitlines()))
        with ThreadPoolExecutor(8) as pool:
            staged = list(pool.map(partial(stage, corpus, arguments.clones), rows))
        lines = (json.dumps(row) + "\n" for labels in staged for row in labels)
        (corpus / "labels.jsonl").write_text("".join(lines), "utf-8")
        print(f"{corpus}: {sum(map(bool, staged))} of {len(rows)} notes")


if __name__ == "__main__":
    main()
