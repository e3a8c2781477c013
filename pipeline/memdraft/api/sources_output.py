"""Word which notes were read, and how to read those that were not."""

from collections.abc import Sequence

from memdraft.config import Config
from memdraft.ingest.find_notes import PlaceRead, note_places
from memdraft.ingest.places import searched_sources
from memdraft.ingest.unread import Unread
from memdraft.markdown.inline import counted
from memdraft.sources import AUTO_MEMORY, JOURNALS

MAX_SHOWN = 8


def what_was_read(places: Sequence[PlaceRead]) -> str:
    """Name the places that notes were read from, or return "" if there are none."""
    names = [f"{place.path} ({place.notes})" if place.notes > 1 else place.path for place in places]
    return f"Read {counted(sum(place.notes for place in places), 'note')}: {_listed(names)}." if places else ""


def nothing_found(config: Config) -> str:
    """Say where notes were looked for."""
    places = [place or "." for _, place in note_places(config)]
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
