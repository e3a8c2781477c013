"""The bullets of working notes: how one is written, and how it is read back."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.entry import decoded, encoded
from memdraft.files.encoding import decode
from memdraft.markdown.escape import for_canon
from memdraft.markdown.fences import code_lines
from memdraft.project import now
from memdraft.screen import screen

STAMP = re.compile(r"\[?(\d{4}-\d\d-\d\d(?: \d\d:\d\d)?)\]?:?(?:\s+|$)")
MARKS = re.compile(r"\s*<!-- ((?:source|key|priority):[^<>]*?) -->\s*$")
BLOCK = re.compile(r"\s*(?:```|~~~|[-*+>] |\d+[.)] |\|)")


class Bullet(NamedTuple):
    path: str
    first: int
    last: int
    section: str
    stamp: str
    """When it was written, if it says: a date, or a date and a time in UTC."""
    text: str
    """Without its marker, stamp and comment."""
    marks: dict[str, str]
    """The keys of its comment."""


def stamp_now() -> str:
    return now().strftime("%Y-%m-%d %H:%M")


def bullet_text(text: str, why: str, how: str, marks: Mapping[str, str]) -> str:
    """One memory as Markdown. The stamp in front also keeps `Fix: ...` from being read as a field of its neighbour."""
    lines = _inert(text)
    opening = "" if BLOCK.match(lines[0]) else f" {lines.pop(0)}"
    for label, value in (("Why", why), ("How to apply", how)):
        if value:
            first, *rest = [""] * bool(BLOCK.match(value)) + _inert(value)
            lines += [f"- {label}: {first}".rstrip(), *map(_indented, rest)]
    comment = " | ".join(f"{key}:{encoded(value)}" for key, value in marks.items() if value)
    return "\n".join([f"- [{stamp_now()}]{opening} <!-- {comment} -->", *map(_indented, lines)])


def _inert(text: str) -> list[str]:
    """Its lines, with no heading or comment, and no fence left open."""
    lines = for_canon(text).split("\n")
    closings = ([], *([mark * length] for length in (3, 4, 40) for mark in "`~"))
    return lines + next((end for end in closings if not code_lines([*lines, *end, "  x"])[-1]), [])


def _indented(line: str) -> str:
    return f"  {line}" if line.strip() else ""


def safe_document(path: str, data: bytes, allow: Collection[str], *, page: bool = False) -> tuple[Document, set[int]]:
    """A file after the screen, and the lines that the screen objects to."""
    text, hits = screen(decode(path, data), allow)
    unsafe = {number for hit in hits for number in range(hit.line, hit.last_line + 1)}
    return Document(path, text.encode("utf-8", "replace"), page=page), unsafe


def read_bullets(path: str, data: bytes, allow: Collection[str]) -> list[Bullet]:
    """The top-level bullets of a note, less any that is unsafe."""
    document, unsafe = safe_document(path, data, allow)
    safe = (entry for entry in document.entries if unsafe.isdisjoint(range(entry.first, entry.last + 1)))
    return [Bullet(path, entry.first, entry.last, entry.section, *_parts(entry.visible)) for entry in safe]


def _parts(visible: str) -> tuple[str, str, dict[str, str]]:
    lines, marks = visible.split("\n"), dict[str, str]()
    for number, code in enumerate(code_lines(lines)):
        if not code and "<!--" in lines[number] and (found := MARKS.search(" ".join(lines[number].split()))):
            pairs = (part.partition(":") for part in found[1].split("|"))
            marks |= {key.strip(): decoded(value.strip()) for key, _, value in pairs}
            lines[number] = lines[number].rpartition("<!--")[0].rstrip()
    text = "\n".join([lines[0][2:], *(line.removeprefix("  ") for line in lines[1:])]).strip()
    stamp = STAMP.match(text)
    return (stamp[1], text[stamp.end() :], marks) if stamp else ("", text, marks)
