"""Read a corpus of labelled notes: a folder for each repository, and `labels.jsonl`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memdraft.ingest.find_notes import Note
from memdraft.kinds import KINDS

INVENTED = Path(__file__).with_name("notes")
KIND_MARK = re.compile(r"(?m)^@([a-z-]+) ")
EMPTY_LINE = re.compile(r"#{1,6} .*|[-*_=|:\s]*|```\w*")


class Span(NamedTuple):
    """Holds one memory as the labels or memdraft have it. Only a label has a worth, from 0 to 3."""

    path: str
    lines: frozenset[int]
    """Its lines that say something: not headings, blank lines, rules or fences."""
    kind: str
    worth: int = 0

    @property
    def route(self) -> str:
        """Return the route of its kind."""
        return KINDS[self.kind].route

    @property
    def kept(self) -> bool:
        """Tell whether its kind is one that is not discarded."""
        return self.route != "discard"


class LabelledNote:
    """Holds a note of some repository with its labels."""

    def __init__(self, repository: str, path: str, data: bytes) -> None:
        self.repository = repository
        self.note = Note(path, "cursor" if path.startswith(".cursor/") else "agent-memory", data)
        self.labels: list[Span] = []
        lines = [line.strip() for line in data.decode().split("\n")]
        header = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
        self._content = {n for n, line in enumerate(lines, 1) if n > header and not EMPTY_LINE.fullmatch(line)}
        self._length = len(lines)

    def span(self, lines: tuple[int, int], kind: str, worth: int = 0) -> Span:
        """Make the span of a first and a last line."""
        numbers = frozenset(range(lines[0], min(lines[1], self._length) + 1))
        return Span(self.note.path, numbers & self._content or numbers, kind, worth)


def read_corpus(folder: Path) -> list[LabelledNote]:
    """Load every labelled note of a corpus, sorted by repository and path."""
    rows = defaultdict(list)
    for row in map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines()):
        rows[row["repo"], row["path"]].append(row)
    notes = []
    for (repository, path), labels in sorted(rows.items()):
        note = LabelledNote(repository, path, (folder / repository / path).read_bytes())
        note.labels = [note.span(row["lines"], row["kind"], row["worth"]) for row in labels]
        notes.append(note)
    return notes


def invented_notes() -> Iterator[LabelledNote]:
    """Load `notes/`, where `=== path` starts a note and `@kind ` labels the memory that a line is part of."""
    for file in sorted(INVENTED.glob("*.txt")):
        parts = re.split(r"(?m)^=== (.+)\n", file.read_text("utf-8"))[1:]
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            note = LabelledNote(file.stem, path, KIND_MARK.sub("", text).encode())
            marks = ((n, KIND_MARK.match(line)) for n, line in enumerate(text.split("\n"), 1))
            note.labels = [note.span((n, n), mark[1]) for n, mark in marks if mark]
            yield note
