"""Find the lines of a document's blocks, and cache them so that a warm run does not import the parser.

A span holds line numbers and no text, so the cache cannot hold a secret.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from memdraft.files.sealed import read_sealed, write_sealed
from memdraft.markdown.blocks import Block, parse_blocks

CACHE_FILE = "spans"
MAX_DOCUMENTS = 2000


class Span(NamedTuple):
    """Locates a block, without its text. Lists are left out: their items stand in their place."""

    kind: str
    first: int
    last: int
    level: int
    items: tuple["Span", ...]
    """The items that are nested in an item."""


class SpanCache:
    """Keeps the spans of one repository's documents, by a hash of their text."""

    def __init__(self) -> None:
        self.root: Path | None = None
        self.stored: dict[bytes, Any] = {}
        self.used: dict[bytes, Any] = {}

    def spans(self, path: str, text: str) -> tuple[Span, ...]:
        """Return the top-level spans of a text, and parse it only if it is new."""
        key = hashlib.sha256(text.encode("utf-8", "replace")).digest()
        rows = self.used.get(key, self.stored.get(key))
        if rows is None:
            rows = _rows(parse_blocks(path, text, comments=True))
        if len(self.used) >= MAX_DOCUMENTS:
            self.used = {}
        self.used[key] = rows
        return _spans(rows)

    def load(self, root: Path) -> None:
        """Read a repository's cache, unless it is the one in use."""
        if root == self.root:
            return
        self.root, self.stored, self.used = root, read_sealed(root, CACHE_FILE) or {}, {}

    def save(self, root: Path) -> None:
        """Store the spans that this run used."""
        used = dict(self.used)
        if root == self.root and used.keys() != self.stored.keys():
            write_sealed(root, CACHE_FILE, used)
            self.stored = used


SPAN_CACHE = SpanCache()
"""Documents are read from the disk, from commits and from drafts, so the process shares one cache."""


def _rows(blocks: Iterable[Block]) -> tuple[Any, ...]:
    """Return spans as plain tuples, which `marshal` can store."""
    rows: list[Any] = []
    for block in blocks:
        if block.kind in ("list", "steps"):
            rows += _rows(block.children)
            continue
        children = block.children if block.kind == "item" else ()
        lists = [child for child in children if child.kind in ("list", "steps")]
        rows.append((block.kind, block.first, block.last, block.level, _rows(lists)))
    return tuple(rows)


def _spans(rows: Iterable[Any]) -> tuple[Span, ...]:
    return tuple(Span(kind, first, last, level, _spans(items)) for kind, first, last, level, items in rows)
