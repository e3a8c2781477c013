"""Add, remove and move bullets in working notes by line, leaving every other byte as it is."""

from memdraft.canon.document import Document
from memdraft.canon.splice import Splice
from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.find_notes import MAX_FILE
from memdraft.notes.paths import TEMPLATES, date_of, role_of
from memdraft.notes.templates import ACTIVE_CONTEXT, DAILY_NOTE, KEYED_HISTORY
from memdraft.project import Project
from memdraft.screen import screen

NEUTRAL_HEADING = "Notes"


class NoteEdits:
    """Collects edits to several notes. All line numbers are those from before any edit."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.splices: dict[str, Splice] = {}
        self.appended: dict[str, list[str]] = {}

    def append(self, path: str, bullet: str) -> None:
        """Add a bullet at the end of a note, which starts from its template if it is new."""
        self._splice(path)
        self.appended.setdefault(path, []).append(bullet)

    def remove(self, path: str, first: int, last: int) -> None:
        """Remove lines `first` to `last` of a note."""
        self._splice(path).remove(first, last)

    def move(self, path: str, first: int, last: int, target: str) -> None:
        """Move lines `first` to `last` of a note to the end of another."""
        self.remove(path, first, last)
        self.append(target, "\n".join(self.splices[path].document.lines[first - 1 : last]))

    def result(self) -> dict[str, bytes]:
        """Return the new bytes of each edited note, without writing them.

        Files that gain a bullet come first, so that a run that is killed between two writes loses
        nothing.
        """
        shrunk = self.splices.keys() - self.appended.keys()
        files = {path: self._finished(path) for path in (*self.appended, *shrunk)}
        for path in self.appended:
            if len(files[path]) > MAX_FILE:
                raise FileError(path, "the note is full, so nothing was stored. Move some of it to another file.")
        return files

    def _finished(self, path: str) -> bytes:
        splice = self.splices[path]
        if bullets := self.appended.get(path):
            splice.insert(len(splice.document.lines), "\n".join([*_lines_before_bullets(splice.document), *bullets]))
        return splice.result()

    def _splice(self, path: str) -> Splice:
        if path not in self.splices:
            data = self.project.tree.read(path, MAX_FILE) or self._template(path).encode()
            self.splices[path] = Splice(Document(path, data))
        return self.splices[path]

    def _template(self, path: str) -> str:
        if (role := role_of(self.project.config, path)) != "daily":
            return ACTIVE_CONTEXT if role == "active" else KEYED_HISTORY
        name = f"{TEMPLATES}/daily-note.md"
        text = decode(name, self.project.tree.read(name, MAX_FILE) or b"")
        custom = screen(text, self.project.config.allow).text
        return (custom or DAILY_NOTE).replace("{date}", date_of(path))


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
