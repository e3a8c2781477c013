"""Labelled memories: this folder's own notes, and a corpus of real ones if there is one."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memdraft.ingest.find_notes import Note
from memdraft.ingest.note import read_note
from memdraft.model import Memory

NOTES = Path(__file__).with_name("notes")


class Example(NamedTuple):
    memory: Memory
    kinds: list[str]
    """One for each label on its lines."""
    group: str
    """Its repository or, for this folder's notes, its note."""
    real: bool


def own_examples() -> Iterator[Example]:
    """In these files `=== path` starts a note, and `@kind ` labels the memory that the line is part of."""
    for file in sorted(NOTES.glob("*.txt")):
        parts = re.split(r"(?m)^=== (.+)\n", file.read_text("utf-8"))[1:]
        for number, (path, text) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            labels = {n: [found[1]] for n, line in enumerate(text.split("\n"), 1) if (found := _LABEL.match(line))}
            data = _LABEL.sub("", text).encode()
            yield from _examples(Note(path, "agent-memory", data), labels, f"{file.stem}/{number}", real=False)


_LABEL = re.compile(r"(?m)^@([a-z-]+) ")


def corpus_examples(corpus: Path) -> Iterator[Example]:
    """A corpus is one folder a repository, and `labels.jsonl` with a `repo`, `path`, `line` and `kinds` a row."""
    labels: dict[tuple[str, str], dict[int, list[str]]] = defaultdict(dict)
    for row in map(json.loads, (corpus / "labels.jsonl").read_text("utf-8").splitlines()):
        labels[row["repo"], row["path"]][row["line"]] = row["kinds"]
    for (repo, path), lines in sorted(labels.items()):
        yield from _examples(Note(path, "agent-memory", (corpus / repo / path).read_bytes()), lines, repo, real=True)


def _examples(note: Note, labels: dict[int, list[str]], group: str, real: bool) -> Iterator[Example]:
    for memory in read_note(note)[0]:
        first, last = memory.origin.lines or (0, 0)
        if kinds := [kind for line in range(first, last + 1) for kind in labels.get(line, ())]:
            yield Example(memory, kinds, group, real)
