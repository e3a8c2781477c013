"""Write a memory as a bullet of a working note, and read such bullets back."""

import datetime
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.entry import decoded, encoded
from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.find_notes import MAX_FILE
from memdraft.markdown.escape import for_canon
from memdraft.markdown.fences import code_lines
from memdraft.markdown.hidden import without_private
from memdraft.markdown.inline import digest
from memdraft.project import Project, now
from memdraft.screen import screen

STAMP = re.compile(r"\[?(\d{4}-\d\d-\d\d(?: \d\d:\d\d)?)(?::\d\d)?\]?:?(?:\s+|$)")
MARKS = re.compile(r"\s*<!-- ((?:source|key|priority|kind|expires|replaces|end):[^<>]*?) -->\s*$")
BLOCK = re.compile(r"\s*(?:```|~~~|[-*+>] |\d+[.)] |\|)")


class Bullet(NamedTuple):
    """Holds one top-level bullet of a working note."""

    path: str
    first: int
    last: int
    section: str
    stamp: str
    """When it was written, if it says: a date, or a date and a time on the writer's clock."""
    text: str
    """Without its marker, stamp and comment."""
    marks: dict[str, str]
    """The keys of its comment."""

    @property
    def moment(self) -> str:
        """Return its stamp in UTC, by which notes from different time zones are put in order."""
        if "tz" not in self.marks:
            return self.stamp
        try:
            return in_utc(datetime.datetime.fromisoformat(self.stamp + self.marks["tz"]))
        except (ValueError, OverflowError):
            return self.stamp


def in_utc(moment: datetime.datetime) -> str:
    """Return a time as a stamp in UTC."""
    return moment.astimezone(datetime.UTC).strftime("%Y-%m-%d %H:%M")


def stamp_now() -> str:
    """Return the local time as a bullet's stamp, `YYYY-MM-DD HH:MM`."""
    return now().strftime("%Y-%m-%d %H:%M")


def bullet_text(text: str, why: str, how: str, marks: Mapping[str, str | tuple[str, ...]]) -> str:
    """Write one memory as a Markdown bullet with a time stamp and a comment of marks.

    The stamp in front also keeps `Fix: ...` from being read as a field of the bullet above. A bullet of
    several lines ends with a hash, because git's union merge keeps only one of two equal last lines.
    """
    lines = _escaped_lines(text)
    opening = "" if BLOCK.match(lines[0]) else f" {lines.pop(0)}"
    for label, value in (("Why", why), ("How to apply", how)):
        if value:
            value_lines = _escaped_lines(value)
            first, *rest = ["", *value_lines] if BLOCK.match(value) else value_lines
            lines += [f"- {label}: {first}".rstrip(), *map(_indented, rest)]
    if lines:
        lines.append(f"<!-- end:{digest(text)[:6]} -->")
    marks = {**marks, "tz": now().strftime("%z") if now().utcoffset() else ""}
    comment = " | ".join(f"{key}:{_mark_text(value)}" for key, value in marks.items() if value)
    return "\n".join([f"- [{stamp_now()}]{opening} <!-- {comment} -->", *map(_indented, lines)])


def _mark_text(value: str | tuple[str, ...]) -> str:
    """Encode a mark's values. A backtick could pair with one in the text, and turn the comment into code."""
    values = [value] if isinstance(value, str) else value
    return ", ".join(map(encoded, values)).replace("`", "%60")


def _escaped_lines(text: str) -> list[str]:
    """Split text into lines that hold no heading or comment and leave no fence open."""
    return closed_fences(for_canon(text).split("\n"))


def closed_fences(lines: list[str]) -> list[str]:
    """Return the lines, with a closing fence added if they leave one open."""
    fences = [[mark * length] for length in (3, 4, 40) for mark in "`~"]
    for closing in ([], *fences):
        if not code_lines([*lines, *closing, "  x"])[-1]:
            return lines + closing
    return lines


def _indented(line: str) -> str:
    return f"  {line}" if line.strip() else ""


def safe_document(path: str, data: bytes, allow: Collection[str], *, page: bool = False) -> tuple[Document, set[int]]:
    """Parse a file after screening it, and return it with the numbers of its unsafe lines."""
    text, hits = screen(decode(path, data), allow)
    unsafe = {number for hit in hits for number in range(hit.line, hit.last_line + 1)}
    return Document(path, text.encode("utf-8", "replace"), page=page), unsafe


def read_bullets(path: str, data: bytes, allow: Collection[str]) -> list[Bullet]:
    """Return the top-level bullets of a note, without any that is unsafe."""
    document, unsafe = safe_document(path, data, allow)
    safe = (entry for entry in document.bullets if unsafe.isdisjoint(range(entry.first, entry.last + 1)))
    return [Bullet(path, entry.first, entry.last, entry.section, *_parts(entry.visible)) for entry in safe]


def readable_bullets(project: Project, path: str) -> list[Bullet]:
    """Return the bullets of a note in the project. An unreadable note has none; `read_notes` reports it."""
    try:
        return read_bullets(path, project.tree.read(path, MAX_FILE) or b"", project.config.allow)
    except FileError:
        return []


def _parts(visible: str) -> tuple[str, str, dict[str, str]]:
    """Split a bullet into its stamp, its text and the marks in its comment."""
    lines, marks = visible.split("\n"), dict[str, str]()
    for number, code in enumerate(code_lines(lines)):
        if code or "<!--" not in lines[number]:
            continue
        if found := MARKS.search(" ".join(lines[number].split())):
            pairs = (part.partition(":") for part in found[1].split("|"))
            marks |= {key.strip(): decoded(value.strip()) for key, _, value in pairs}
            lines[number] = lines[number].rpartition("<!--")[0].rstrip()
    text = "\n".join([lines[0][2:], *(line.removeprefix("  ") for line in lines[1:])]).strip()
    text = without_private(text)
    stamp = STAMP.match(text)
    return (stamp[1], text[stamp.end() :], marks) if stamp else ("", text, marks)
