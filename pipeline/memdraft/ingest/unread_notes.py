"""Find the notes that the configuration leaves out, so that a person can be told of them."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from memdraft.errors import FileError
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.find_notes import MAX_FILE, is_note, list_notes, safe_path
from memdraft.ingest.places import Search, searched_sources
from memdraft.model import Json
from memdraft.project import Project
from memdraft.sources import AUTO_MEMORY, JOURNALS, SOURCES
from memdraft.tree import Folders

DAILY_NAME = "????-??-??*.md"
RULE_ADAPTERS = tuple(source.name for source in SOURCES if source.already_loaded and not source.default)
"""The adapters for files that agents load by themselves, and that memdraft reads only if asked."""


class Unread(NamedTuple):
    """Names a folder or file that holds notes and is not read."""

    path: str
    adapter: str
    """The adapter that would read it."""

    def to_json(self) -> Json:
        """Return the place and its adapter as JSON."""
        return self._asdict()


def unread_places(project: Project, adapters: Sequence[str]) -> list[Unread]:
    """Return each place where one of these adapters would find a note that is not read."""
    config = project.config
    found: dict[str, str] = {}
    for adapter in adapters if config.enabled else ():
        if adapter not in config.adapters:
            for place in _places_with_notes(project, adapter):
                found.setdefault(safe_path(place), adapter)
    return [Unread(path, adapter) for path, adapter in found.items()]


def unread_notes(project: Project, *, found_any: bool) -> list[Unread]:
    """Return what is worth mentioning: the auto memory always, and the rest when nothing was found."""
    others = () if found_any else (JOURNALS, *RULE_ADAPTERS)
    return unread_places(project, (*others, AUTO_MEMORY.name))


def daily_notes_in_canon(project: Project) -> str:
    """Return the folder of the canon that holds dated notes, as an OpenClaw workspace does, or "" if none does."""
    folder = project.config.in_canon("memory")
    paths = (f"{folder}/{name}" for name in Folders(project.tree).entries(folder) if fnmatchcase(name, DAILY_NAME))
    config = project.config
    return folder if any(config.is_in_canon_folder(path) and not is_note(config, path) for path in paths) else ""


def _places_with_notes(project: Project, adapter: str) -> Iterator[str]:
    config = project.config._replace(adapters=[adapter])
    search = Search(project.tree, config, searched_sources(config))
    for place, paths in list_notes(project.tree, config, search):
        unread = [] if isinstance(paths, FileError) else [path for path in paths if not is_note(project.config, path)]
        if any(place.source is AUTO_MEMORY or _has_own_text(project, path) for path in unread):
            yield place.path  # The auto memory is private, so it is listed and not opened.


def _has_own_text(project: Project, path: str) -> bool:
    """Tell whether a file holds more than what memdraft wrote to it."""
    try:
        data = project.tree.read(path, MAX_FILE) or b""
    except FileError:
        return False
    return any(map(str.strip, cleaned(data.decode("utf-8", "replace").splitlines())))
