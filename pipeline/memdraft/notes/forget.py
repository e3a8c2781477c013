"""Find the note that a key, an id or `FILE:LINE` names, and move it to the archive."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.errors import ConfigError, FileError, MemdraftError, suggestion
from memdraft.files.writing import is_safe_path, locked
from memdraft.ingest.find_notes import MAX_PATH
from memdraft.markdown.front_matter import header_length
from memdraft.model import Json, present
from memdraft.notes.edits import NoteEdits
from memdraft.notes.paths import history_path, role_of, working_files
from memdraft.notes.states import WorkingNote, memories_by_path, notes_in
from memdraft.project import Project
from memdraft.reading import NotesRead, read_notes
from memdraft.screen import screen
from memdraft.tree import is_under

PLACE = re.compile(r"(.+\.(?i:mdc?)):(\d{1,9})(?:-\d+)?")


class Found(NamedTuple):
    """Holds the notes that a name stands for, and the canon's entry that it names or that came from them."""

    notes: Sequence[WorkingNote] = ()
    entry: Entry | None = None
    names_entry: bool = False
    """Whether the name is the entry's own id or place."""


def forget(project: Project, name: str) -> Json:
    """Archive the note that a key, an id or `FILE:LINE` names, and return what moved as JSON."""
    with locked(project.root):
        reading = read_notes(project)
        found = find_named(project, reading, name)
        if found.entry and found.names_entry:
            raise MemdraftError(f"that is an entry of the canon, which only a review changes. {_retire(found.entry)}")
        edits = NoteEdits(project)
        moved = archive_notes(edits, reading, found.notes, "forgotten")
        edits.write()
    answer = "It leaves the brief, and will not be proposed."
    if found.entry:
        answer = f"The canon still has its entry. {_retire(found.entry)}"
    return {"ok": True, "forgotten": moved, "answer": answer}


def _retire(entry: Entry) -> str:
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
        names = present(id="".join(note.ids[:1]), key=bullet.marks.get("key"))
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
    edits.whole[path] = None
    return target


def find_named(project: Project, reading: NotesRead, name: str) -> Found:
    """Look up `FILE:LINE`, then a key, then an id. Raise an error with the cure if the name stands for nothing."""
    name = name.strip()
    if not name or len(name) > MAX_PATH + 10 or not name.isprintable():
        raise ConfigError("name a note by its key, its id or FILE:LINE, as `memdraft search` shows them.")
    canon = Canon(project.tree, project.config)
    if place := PLACE.fullmatch(name):
        return _at_line(project, reading, canon, place[1], int(place[2]))
    in_working_files = _notes(project, reading, working_files(project))
    keyed = [note for note in in_working_files if note.bullet.marks.get("key", "").lower() == name.lower()]
    if keyed:
        return Found(keyed, _entry_of(canon, keyed))
    paths = sorted({memory.candidate.raw_path for memory in reading.memories if memory.candidate.id == name})
    notes = [note for note in _notes(project, reading, paths) if name in note.ids]
    usable = [note for note in notes if not _refusal(project, note.bullet.path)]
    if name in canon.by_id:
        return Found(usable, canon.by_id[name], names_entry=True)
    if usable:
        return Found(usable)
    if notes:
        raise FileError(notes[0].bullet.path, _refusal(project, notes[0].bullet.path), notes[0].bullet.first)
    names = [name for note in in_working_files for name in (note.bullet.marks.get("key"), *note.ids) if name]
    nearest = suggestion(name, names)
    cure = nearest if nearest.startswith("Did you") else "`memdraft search` shows each note's FILE:LINE."
    raise MemdraftError(f"no note has the key or id '{screen(name).text}'. {cure}")


def _at_line(project: Project, reading: NotesRead, canon: Canon, path: str, line: int) -> Found:
    if not is_safe_path(path) or project.tree.read(path) is None:
        raise FileError(
            screen(path).text, "the repository has no such file. Give FILE:LINE as `memdraft search` shows it."
        )
    for entry in canon.entries:
        if entry.file == path and entry.first <= line <= entry.last:
            return Found(entry=entry, names_entry=True)
    if refusal := _refusal(project, path):
        raise FileError(path, refusal, line)
    for problem in reading.problems:
        if problem.path == path:
            raise FileError(path, problem.message, problem.line)
    notes = [note for note in _notes(project, reading, [path]) if note.bullet.first <= line <= note.bullet.last]
    if notes:
        return Found(notes, _entry_of(canon, notes))
    if any(finding.path == path and finding.line == line for finding in reading.findings):
        raise FileError(path, "this line is unsafe, and the archive would keep it. Delete it by hand.", line)
    raise FileError(path, "no note is on this line. `memdraft search` shows each note's line.", line)


def _notes(project: Project, reading: NotesRead, paths: Sequence[str]) -> list[WorkingNote]:
    """Return the notes in these files, without their states."""
    broken = {problem.path for problem in reading.problems}
    by_path = memories_by_path(reading.memories)
    return [note for path in paths if path not in broken for note in notes_in(project, path, by_path[path])]


def _refusal(project: Project, path: str) -> str:
    """Say why memdraft does not take notes out of a file, or return "" if it does."""
    role = role_of(project.config, path)
    if role in ("archived", "history"):
        return "this note is in the archive already."
    if role or any(is_under(path, folder) for folder in project.config.ingest_dirs):
        return ""
    return "this file is outside the notes folder, so memdraft does not edit it. Delete the text by hand."


def _entry_of(canon: Canon, notes: Sequence[WorkingNote]) -> Entry | None:
    return next((canon.by_id[id] for note in notes for id in note.ids if id in canon.by_id), None)
