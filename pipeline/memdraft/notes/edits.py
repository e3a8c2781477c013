"""Add, remove and move bullets in working notes by line, leaving every other byte as it is."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.edit import Edits
from memdraft.canon.entry import BULLETS
from memdraft.canon.splice import Splice
from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.files.writing import write_files
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.find_notes import MAX_FILE
from memdraft.notes.bullets import Bullet, closed_fences
from memdraft.notes.paths import TEMPLATES, branch_of, date_of, history_path, in_notes, own_branch, role_of
from memdraft.notes.templates import ACTIVE_CONTEXT, BRANCH_CONTEXT, DAILY_NOTE, HISTORY, MERGE_RULES
from memdraft.project import Project
from memdraft.screen import screen

NEUTRAL_HEADING = "Notes"


class Addition(NamedTuple):
    """Holds text for the end of a note, and the heading that it needs above it, if any."""

    text: str
    heading: str = ""


class NoteEdits:
    """Collects edits to several notes. All line numbers are those from before any edit."""

    def __init__(self, project: Project) -> None:
        self.project, self.branch = project, own_branch(project)
        self.documents: dict[str, Document] = {}
        self.added: dict[str, list[Addition]] = defaultdict(list)
        self.removed: dict[str, set[int]] = defaultdict(set)
        self.whole_files: Edits = {}
        """Files that are written whole, or with None deleted, whatever else was done to them."""

    def append(self, path: str, text: str, heading: str = "") -> None:
        """Add text at the end of a note, which starts from its template if it is new."""
        self.added[path].append(Addition(text, heading))

    def move(self, bullet: Bullet, target: str, heading: str = "") -> None:
        """Move a bullet to the end of another note, unless a run that was cut short has put it there."""
        numbers = range(bullet.first, bullet.last + 1)
        if self.removed[bullet.path].issuperset(numbers):
            return
        self.removed[bullet.path].update(numbers)
        lines = self.document(bullet.path).lines[bullet.first - 1 : bullet.last]
        text = "\n".join(closed_fences(lines))
        if not self._holds(target, text, heading):
            self.append(target, text, heading)

    def archive(self, bullet: Bullet, reason: str) -> str:
        """Move a bullet to this month's archive for a reason, under its own heading. Return that file."""
        target = history_path(self.project.config, reason, self.project.today, self.branch)
        self.move(bullet, target, bullet.section or date_of(bullet.path))
        return target

    def _holds(self, path: str, text: str, heading: str) -> bool:
        bullets = self.document(path).bullets
        same = (bullet for bullet in bullets if heading in ("", bullet.section))
        return any("\n".join(self.documents[path].lines[old.first - 1 : old.last]) == text for old in same)

    def result(self) -> Edits:
        """Return the new bytes of each edited file, without writing them."""
        paths = dict.fromkeys([*self.added, *self.removed])
        return {path: self.edited(path) for path in paths if path not in self.whole_files} | self.whole_files

    def write(self) -> Edits:
        """Write the edits, and return them. The caller holds the lock.

        Every addition is on disk before any removal, so a run that is killed leaves text in two
        files, never in none.
        """
        final = self.result()
        grown: Edits = {path: self._spliced(path, set()) for path in self.added}
        grown |= {path: data for path, data in self.whole_files.items() if data is not None}
        rules = in_notes(self.project.config, ".gitattributes")
        if grown and not os.path.lexists(self.project.root / rules):
            grown = {rules: MERGE_RULES.encode()} | grown
        shrunk = {path: data for path, data in final.items() if path not in grown or grown[path] != data}
        if grown.keys() & shrunk.keys():
            write_files(self.project.root, grown)
            write_files(self.project.root, shrunk)
        else:
            write_files(self.project.root, grown | shrunk)
        return final

    def edited(self, path: str) -> bytes:
        """Return one note's bytes with its additions and removals."""
        return self._spliced(path, self.removed.get(path, set()))

    def _spliced(self, path: str, removed: set[int]) -> bytes:
        document = self.document(path)
        splice = Splice(document)
        splice.removed.update(removed)
        if additions := self.added.get(path):
            splice.insert(len(document.lines), "\n".join(_appended_lines(document, additions)))
        data = splice.result()
        if additions and len(data) > MAX_FILE:
            raise FileError(path, "the note is full, so nothing was stored. Move some of it to another file.")
        return data

    def document(self, path: str) -> Document:
        """Return a note as it was before any edit, or its template if it is new."""
        if path not in self.documents:
            data = self.project.tree.read(path, MAX_FILE) or self._template(path).encode()
            self.documents[path] = Document(path, data)
        return self.documents[path]

    def _template(self, path: str) -> str:
        role = role_of(self.project.config, path)
        if role == "active":
            return BRANCH_CONTEXT if branch_of(path) else ACTIVE_CONTEXT
        if role != "daily":
            return HISTORY
        name = f"{TEMPLATES}/daily-note.md"
        text = decode(name, self.project.tree.read(name, MAX_FILE) or b"")
        custom = screen(text, self.project.config.allow).text
        return (custom or DAILY_NOTE).replace("{date}", date_of(path))


def _appended_lines(document: Document, additions: Sequence[Addition]) -> Iterator[str]:
    """Yield the lines to put at a note's end: each addition, with the heading and blank lines that it needs."""
    lead = _lines_before_bullets(document)
    current = ""
    for number, (text, heading) in enumerate(additions):
        heading = "" if heading == NEUTRAL_HEADING else heading
        is_bullet = text.startswith(BULLETS)
        if not number and heading and document.headings and document.headings[-1][1] == heading:
            yield from [] if is_bullet and document.lines[-1].strip() else [""]
        elif heading != current:
            yield from ["", f"## {heading or NEUTRAL_HEADING}", ""]
        elif not number:
            yield from lead if is_bullet or lead else [""]
        elif not (is_bullet and additions[number - 1].text.startswith(BULLETS)):
            yield ""
        yield text
        current = text if text.startswith("#") else heading  # A record's own heading ends with it.


def _lines_before_bullets(document: Document) -> list[str]:
    """Return the blank line or neutral heading that new bullets need above them.

    Under someone's "Never do" heading, they would change their meaning.
    """
    lines, headings = document.lines, document.headings
    if not cleaned([*lines, "", "end"])[-1]:
        raise FileError(document.path, "a comment is never closed, so nothing can follow it. Close it.", len(lines))
    gap = [""] if lines and lines[-1].strip() else []
    is_top = bool(headings) and lines[headings[-1][0] - 1].startswith("# ")
    if headings and headings[-1][1] != NEUTRAL_HEADING and not (is_top and len(headings) == 1):
        return [*gap, f"{'#' if is_top else '##'} {NEUTRAL_HEADING}", ""]
    return [] if document.entries and document.entries[-1].last == len(lines) else gap
