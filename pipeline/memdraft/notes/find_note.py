"""Find the note that a writer means: by its key, id or `FILE:LINE`, or as the one that a correction takes back."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.errors import ConfigError, FileError, MemdraftError, suggestion
from memdraft.files.writing import is_safe_path
from memdraft.ingest.find_notes import MAX_PATH
from memdraft.notes.paths import role_of, working_files
from memdraft.notes.states import LIVE, WorkingNote, memories_by_path, notes_in, working_notes
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.screen import screen
from memdraft.similarity import overlap, signature
from memdraft.tree import is_under

PLACE = re.compile(r"(.+\.(?i:mdc?)):(\d{1,9})(?:-\d+)?")
CUE = re.compile(
    r"(?i)[*_]{0,2}(?:(?:correction|corrected|erratum|retraction)(?: (?:to|of|on) (?:the |my )?[a-z ]{1,20})?[*_]{0,2}"
    r" ?[:—–-]|actually[,:]|(?:(?:oops|sorry|wait)[,!] )?(?:scratch that|my mistake"
    r"|(?:i|that|(?:my|the) (?:earlier|last|previous) note) (?:was|is) (?:wrong|mistaken))[,:.;!—– -]+)[*_]{0,2}\s*"
)
OPENS_WITH_PRONOUN = re.compile(r"(?i)(?:no, )?(?:it|they|that|those)(?:['’](?:s|re))? (?!is (?:not )?\w+ to\b)")
"""A correction that does not name its subject is about what was written last. "It is safe to" is none."""
SAME_SUBJECT = 0.4
JUST_WRITTEN = 0.2
"""The shares of words that a correction must have in common with a note, and with the day's latest note."""


class Found(NamedTuple):
    """Holds the notes that a name stands for, and the canon's entry that it names or that came from them."""

    notes: Sequence[WorkingNote] = ()
    entry: Entry | None = None
    names_entry: bool = False
    """Whether the name is the entry's own id or place."""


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
    usable = [note for note in notes if not _why_not_editable(project, note.bullet.path)]
    if name in canon.by_id:
        return Found(usable, canon.by_id[name], names_entry=True)
    if usable:
        return Found(usable)
    if notes:
        raise FileError(notes[0].bullet.path, _why_not_editable(project, notes[0].bullet.path), notes[0].bullet.first)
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
    if refusal := _why_not_editable(project, path):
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


def _why_not_editable(project: Project, path: str) -> str:
    """Say why memdraft does not take notes out of a file, or return "" if it does."""
    role = role_of(project.config, path)
    if role in ("archived", "history"):
        return "this note is in the archive already."
    if role or any(is_under(path, folder) for folder in project.config.ingest_dirs):
        return ""
    return "this file is outside the notes folder, so memdraft does not edit it. Delete the text by hand."


def _entry_of(canon: Canon, notes: Sequence[WorkingNote]) -> Entry | None:
    return next((canon.by_id[id] for note in notes for id in note.ids if id in canon.by_id), None)


def without_cue(text: str) -> str:
    """Return a correction without its opening words, or "" if the text is not a correction."""
    cue = CUE.match(text)
    rest = text[cue.end() :] if cue else ""
    return rest[0].upper() + rest[1:] if re.match(r"[a-z]+ ", rest) else rest


def find_corrected(project: Project, reading: NotesRead, text: str) -> Found:
    """Return the live note, or else the entry, that has most words in common with a correction, if enough."""
    wanted = signature(text)
    notes = [note for note in working_notes(project, reading.memories) if note.state_on(project.today) == LIVE]
    notes.sort(key=lambda note: note.age_order, reverse=True)
    scored = [(overlap(wanted, signature(note.bullet.text.partition("\n")[0])), Found([note])) for note in notes]
    for entry in Canon(project.tree, project.config).entries:
        scored.append((overlap(wanted, signature(entry.fact)), Found(entry=entry)))
    close = [(score, found) for score, found in scored if score >= SAME_SUBJECT]
    if notes and notes[0].date == project.today:
        score, latest = scored[0]
        if score >= JUST_WRITTEN or OPENS_WITH_PRONOUN.match(text):
            close.append((score, latest))
    return max(close, key=lambda pair: pair[0])[1] if close else Found()
