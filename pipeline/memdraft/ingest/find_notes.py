"""Find and read the files of the configured sources."""

from collections.abc import Iterator
from typing import NamedTuple

from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.model import Problem
from memdraft.screen import screen
from memdraft.sources import ADAPTERS, OWN_NOTES
from memdraft.tree import MARKDOWN, MIB, Tree, is_under

MAX_FILE = 4 * MIB
MAX_RUN = 64 * MIB
MAX_FILES = 10_000
MAX_PATH = 512


class Note(NamedTuple):
    """One file of notes, as it was read."""

    path: str
    source: str
    data: bytes


def note_places(config: Config) -> list[tuple[str, str]]:
    """Return the `source` and the path of each folder or file that holds notes, in the configured order."""
    if not config.enabled:
        return []
    places = []
    for name in config.adapters:
        source = ADAPTERS[name]
        paths = config.ingest_dirs if source is OWN_NOTES else source.paths
        places += [(source.value, path) for path in paths]
    return places


def find_notes(tree: Tree, config: Config) -> Iterator[Note | Problem]:
    """Yield each note, or a problem for a file or folder that cannot be read."""
    seen: set[tuple[str, str]] = set()
    room = MAX_RUN
    for source, place in note_places(config):
        try:
            paths = [path for path in _note_paths(tree, config, place) if (source, path) not in seen]
        except FileError as error:
            yield problem(error)
            continue
        seen.update((source, path) for path in paths)
        suspect = bool(screen("\n".join(paths)).hits)  # One pass clears all the names at once.
        for path in paths:
            note = _read(tree, path, source, suspect)
            if isinstance(note, Note) and len(note.data) > room:
                note = Problem(path, None, f"the notes are over {MAX_RUN // MIB} MiB in all. Move old ones away.")
            room -= len(note.data) if isinstance(note, Note) else 0
            yield note


def problem(error: FileError) -> Problem:
    """Turn an error into a problem whose file name is safe to show."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in error.path)
    return Problem(screen(shown).text, error.line, error.message)


def _note_paths(tree: Tree, config: Config, place: str) -> list[str]:
    """List the Markdown files in a place, without memdraft's own files and the canon."""
    own = [".memdraft"]
    if is_under(config.canon_root, place):
        own.append(config.canon_root)
    else:
        own += [f"{config.canon_root}/{name}" for name in ("memory/canon", "memory/runbooks", "Knowledge/Library")]
    paths = [path for path in tree.files(place) if path.lower().endswith((*MARKDOWN, "/")) or path == place]
    paths = [path for path in paths if not path.startswith(tuple(f"{folder}/" for folder in own))]
    if len(paths) > MAX_FILES:
        raise FileError(place, f"the folder holds more than {MAX_FILES:,} notes. Move old ones away.")
    return paths


def _read(tree: Tree, path: str, source: str, suspect: bool) -> Note | Problem:
    try:
        if not path.isprintable() or len(path) > MAX_PATH or (suspect and screen(path).hits):
            raise FileError(path, "the file's name is too long, unprintable or holds a secret. Rename it.")
        return Note(path, source, tree.read(path, MAX_FILE) or b"")
    except FileError as error:
        return problem(error)
