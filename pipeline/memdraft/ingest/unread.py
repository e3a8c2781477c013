"""Find the notes that the configuration leaves out, so that a person can be told of them."""

from collections.abc import Sequence
from typing import NamedTuple

from memdraft.ingest.find_notes import Note, find_notes, is_note, safe_path
from memdraft.markdown.export_marks import without_exports
from memdraft.model import Json
from memdraft.project import Project
from memdraft.sources import AUTO_MEMORY, JOURNALS, OWN_NOTES, SOURCES

RULE_ADAPTERS = tuple(source.name for source in SOURCES if source.already_loaded and not source.default)
"""The adapters for files that agents load by themselves, and that memdraft reads only if asked."""


class Unread(NamedTuple):
    """A folder or file that holds notes and is not read."""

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
            for note in find_notes(project.tree, config._replace(adapters=[adapter], ingest_dirs=OWN_NOTES.paths)):
                if isinstance(note, Note) and not is_note(config, note.path) and _has_own_text(note):
                    found.setdefault(safe_path(note.place), adapter)
    return [Unread(path, adapter) for path, adapter in found.items()]


def unread_notes(project: Project, *, found_any: bool) -> list[Unread]:
    """Return what is worth mentioning: the auto memory always, and the rest when nothing was found."""
    others = () if found_any else (JOURNALS, *RULE_ADAPTERS)
    return unread_places(project, (*others, AUTO_MEMORY.name))


def _has_own_text(note: Note) -> bool:
    return bool(without_exports(note.data.decode("utf-8", "replace")).strip())
