"""Move a note to the archive, for `forget` and for a memory that replaces it."""

from collections.abc import Sequence

from memdraft.canon.entry import Entry
from memdraft.errors import MemdraftError
from memdraft.files.writing import locked
from memdraft.markdown.front_matter import header_length
from memdraft.model import Json, present
from memdraft.notes.edits import NoteEdits
from memdraft.notes.find_note import find_named
from memdraft.notes.paths import history_path, role_of
from memdraft.notes.states import WorkingNote
from memdraft.project import Project
from memdraft.reading import NotesRead, read_notes


def forget(project: Project, name: str) -> Json:
    """Archive the note that a key, an id or `FILE:LINE` names, and return what moved as JSON."""
    with locked(project.root):
        reading = read_notes(project)
        found = find_named(project, reading, name)
        if found.entry and found.names_entry:
            cure = _how_to_retire(found.entry)
            raise MemdraftError(f"that is an entry of the canon, which only a review changes. {cure}")
        edits = NoteEdits(project)
        moved = archive_notes(edits, reading, found.notes, "forgotten")
        edits.write()
    answer = "It leaves the brief, and will not be proposed."
    if found.entry:
        answer = f"The canon still has its entry. {_how_to_retire(found.entry)}"
    return {"ok": True, "forgotten": moved, "answer": answer}


def _how_to_retire(entry: Entry) -> str:
    return f"`memdraft retire {entry.id}` proposes taking it out."


def archive_notes(edits: NoteEdits, reading: NotesRead, notes: Sequence[WorkingNote], reason: str) -> list[Json]:
    """Add to `edits` the moves that archive these notes, and describe each as JSON."""
    moved = []
    for note in notes:
        bullet = note.bullet
        if _fills_its_file(edits, reading, note):
            target = _archive_file(edits, bullet.path, reason)
        else:
            target = edits.archive(bullet, reason)
        names = present(id=note.first_id, key=bullet.marks.get("key"))
        moved.append({"path": bullet.path, "line": bullet.first, "to": target, "text": bullet.text, **names})
    return moved


def _fills_its_file(edits: NoteEdits, reading: NotesRead, note: WorkingNote) -> bool:
    """Tell whether a note is the one memory of a file, whose front matter would go on saying it."""
    path = note.bullet.path
    if role_of(edits.project.config, path) or any(finding.path == path for finding in reading.findings):
        return False
    count = sum(memory.candidate.raw_path == path for memory in reading.memories)
    return count == len(note.memories) and header_length(edits.document(path).lines) > 0


def _archive_file(edits: NoteEdits, path: str, reason: str) -> str:
    """Move a whole file into the archive as a quotation, so that its front matter and headings act on nothing."""
    project = edits.project
    target = history_path(project.config, reason, project.today, edits.branch)
    lines = edits.document(path).lines
    length = header_length(lines)
    quoted = ["````yaml", *lines[1 : length - 1], "````", *lines[length:]]
    edits.append(target, "\n".join(f"> {line}".rstrip() for line in quoted), path.rpartition("/")[2])
    edits.whole_files[path] = None
    return target
