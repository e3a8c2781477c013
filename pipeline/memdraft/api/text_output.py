"""Describe memories, changes and the notes that were read, in text for a person."""

from collections.abc import Sequence

from memdraft.canon.entry import entry_from_text
from memdraft.config import Config
from memdraft.ingest.find_notes import PlaceRead, note_places
from memdraft.ingest.places import searched_sources
from memdraft.ingest.unread_notes import Unread
from memdraft.markdown.inline import counted
from memdraft.model import Change, Classification
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.sources import AUTO_MEMORY, JOURNALS

PREPOSITIONS = {"retire": "←", "mark": "in"}
MAX_SHOWN = 8


def memory_title(memory: Classification) -> str:
    """Return the title that a memory would have in the canon."""
    from memdraft.planning.wording import title_and_description

    return title_and_description(memory)[0]


def screened_diff(project: Project, patch: bytes) -> str:
    """Return a patch as text with secrets masked, since a person may have typed one into the canon."""
    text = patch.decode("utf-8", "replace").replace("\r\n", "\n")
    return screen(text, project.config.allow).text


def receipts(changes: Sequence[Change]) -> str:
    """Return one line for each change, with its type, title, place and reason."""
    return "\n".join(map(_receipt, changes))


def _receipt(change: Change) -> str:
    entry = entry_from_text(change.text)
    if entry.type:
        label = entry.type
    elif entry.value("kind") == "procedure":
        label = "process"
    else:
        label = "model" if entry.is_page else "entry"
    verb = "" if change.op == "add" else f"{change.op} "
    place = change.file if entry.is_page else f"{change.file} § {change.section}"
    reason = f" ({change.reason})" if change.reason else ""
    return f"- {verb}[{label}] {change.title} {PREPOSITIONS.get(change.op, '→')} {place}{reason}"


def what_was_read(places: Sequence[PlaceRead]) -> str:
    """Name the places that notes were read from, or return "" if there are none."""
    names = [f"{place.path} ({place.notes})" if place.notes > 1 else place.path for place in places]
    return f"Read {counted(sum(place.notes for place in places), 'note')}: {_listed(names)}." if places else ""


def nothing_found(config: Config) -> str:
    """Say where notes were looked for."""
    places = [place or "." for place in note_places(config)]
    searched = searched_sources(config)
    places += [source.paths[0] for source in searched if not source.default]
    if searched and JOURNALS in config.adapters:
        places.append("or a journal such as memory-bank/ or LEARNINGS.md")
    return f"No memories were found in {', '.join(places)}." if places else "The configuration selects no notes."


def how_to_read(config: Config, unread: Sequence[Unread]) -> list[str]:
    """Name the places that hold notes and are not read, with the flag or the setting that reads them."""
    others = [place for place in unread if place.adapter != AUTO_MEMORY.name]
    lines = []
    if len(others) < len(unread):
        lines.append("Claude Code keeps an auto memory of this repository. It is private; `--auto-memory` reads it.")
    if others:
        adapters = ", ".join(dict.fromkeys([*config.adapters, *(place.adapter for place in others)]))
        lines.append(f"Not read: {_listed([place.path for place in others])}. This setting in memdraft.yaml adds them:")
        lines.append(f"  memory: {{adapters: [{adapters}]}}")
    return lines


def _listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - MAX_SHOWN} more" if len(names) > MAX_SHOWN else ""
    return ", ".join(names[:MAX_SHOWN]) + more
