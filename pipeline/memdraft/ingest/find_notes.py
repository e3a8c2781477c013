"""List and read the notes of the configured sources."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.files.globs import covers
from memdraft.ingest.places import Search, named_places, searched_sources
from memdraft.markdown.export_marks import is_export
from memdraft.memo import memoized
from memdraft.model import Problem
from memdraft.screen import screen
from memdraft.sources import Place, is_clutter, places_of
from memdraft.tree import MARKDOWN, MIB, Tree, files_without, is_under

MAX_FILE = 4 * MIB
MAX_RUN = 64 * MIB
MAX_FILES = 10_000
MAX_PATH = 512
CANON_FOLDERS = ("memory/canon", "memory/runbooks", "Knowledge/Library")
"""The folders that are never read as notes, even where the canon's root holds notes too."""


class Note(NamedTuple):
    """Holds one file of notes, as it was read."""

    path: str
    source: str
    data: bytes
    package: str = ""
    """The package that it applies to, if it was found in one."""
    place: str = ""
    """The folder or file of a source in which it was found."""


class PlaceRead(NamedTuple):
    """Holds a folder or file from which notes were read, and how many."""

    path: str
    source: str
    notes: int


def places_read(notes: Iterable[Note]) -> list[PlaceRead]:
    """Count notes by the place in which they were found."""
    counts = Counter((note.place or ".", note.source) for note in notes)
    return [PlaceRead(path, source, count) for (path, source), count in counts.items()]


def note_places(config: Config) -> list[str]:
    """Return the path of each place that the configuration names exactly.

    Other places are searched for: `find_notes` reads those too, and `is_note` knows their paths.
    """
    return [place.path for place in named_places(config)]


def is_note(config: Config, path: str) -> bool:
    """Tell from its path alone whether a Markdown file is read as a note."""
    searched = searched_sources(config)
    places = [place for place in named_places(config) if is_under(path, place.path)]
    places += [place for place in places_of(path) if place.source in searched and not _is_canon(config, path)]
    for place in places:
        below = path[len(place.path) :].split("/")
        if not any(map(is_clutter, below)) and _selected(config, place, [path]):
            return True
    return False


def find_notes(tree: Tree, config: Config) -> Iterator[Note | Problem]:
    """Yield each note, or a problem for a file or folder that cannot be read."""
    search = Search(tree, config, searched_sources(config))
    room = MAX_RUN
    for place, paths in list_notes(tree, config, search):
        if isinstance(paths, FileError):
            yield problem(paths)
            continue
        has_scope = place.package and (place.source.already_loaded or search.is_package(place.package))
        empty = Note("", place.source.value, b"", place.package if has_scope else "", place.path)
        suspect = _any_unsafe(paths)
        for path in paths:
            note = _read(tree, empty._replace(path=path), suspect)
            if isinstance(note, Note) and is_export(note.data):
                continue
            if isinstance(note, Note) and len(note.data) > room:
                note = Problem(path, None, f"the notes are over {MAX_RUN // MIB} MiB in all. Move old ones away.")
            room -= len(note.data) if isinstance(note, Note) else 0
            yield note


@memoized
def _any_unsafe(paths: list[str]) -> bool:
    """Tell whether any of these names may hold a secret. One pass clears them all at once."""
    return bool(screen("\n".join(paths)).hits)


def list_notes(tree: Tree, config: Config, search: Search) -> Iterator[tuple[Place, list[str] | FileError]]:
    """Yield each place with the paths of its notes, or with the reason that it cannot be listed.

    The named places come first. One that was searched for gives only notes that no other gave.
    """
    named = named_places(config)
    seen: dict[str, set[str]] = {}
    for place in dict.fromkeys([*named, *search.places]):
        try:
            paths = _selected(config, place, files_without(tree, place.path, is_clutter))
        except FileError as error:
            yield place, error
            continue
        if place in named:
            paths = [path for path in paths if place.source.value not in seen.get(path, ())]
        else:
            paths = [path for path in paths if path not in seen and not _is_canon(config, path)]
        for path in paths:
            seen.setdefault(path, set()).add(place.source.value)
        if len(paths) > MAX_FILES:
            yield place, FileError(place.path, f"the folder holds more than {MAX_FILES:,} notes. Move old ones away.")
        elif paths:
            yield place, paths


def problem(error: FileError) -> Problem:
    """Turn an error into a problem whose file name is safe to show."""
    return Problem(safe_path(error.path), error.line, error.message)


def safe_path(path: str) -> str:
    """Return a path with any unprintable character escaped, and any secret masked."""
    return screen("".join(char if char.isprintable() else ascii(char)[1:-1] for char in path)).text


def _selected(config: Config, place: Place, paths: list[str]) -> list[str]:
    """Keep a place's notes, without memdraft's own files, the canon and what `memory.exclude` names."""
    endings = (*MARKDOWN, "/", ".txt") if place.source.name == "cline-rules" else (*MARKDOWN, "/")
    paths = [path for path in paths if (path.lower().endswith(endings) or path == place.path) and place.takes(path)]
    own = tuple(f"{folder}/" for folder in (".memdraft", *map(config.in_canon, CANON_FOLDERS)))
    paths = [path for path in paths if not path.startswith(own)]
    if not config.canon_root or is_under(config.canon_root, place.path):
        paths = [path for path in paths if not config.is_in_canon_folder(path)]
    return [path for path in paths if not covers(config.exclude, path)] if config.exclude else paths


def _is_canon(config: Config, path: str) -> bool:
    """Tell whether a path belongs to the canon, where only a place that is named may hold notes."""
    return config.is_in_canon_folder(path) or path in config.configured_files


def _read(tree: Tree, note: Note, suspect: bool) -> Note | Problem:
    path = note.path
    try:
        if not path.isprintable() or len(path) > MAX_PATH or (suspect and screen(path).hits):
            raise FileError(path, "the file's name is too long, unprintable or holds a secret. Rename it.")
        return note._replace(data=tree.read(path, MAX_FILE) or b"")
    except FileError as error:
        return problem(error)
