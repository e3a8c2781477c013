"""Find the one entry that a person names by id, place or title."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.edit import place_name
from memdraft.canon.entry import Entry
from memdraft.canon.layout import layout_files
from memdraft.canon.store import Canon
from memdraft.errors import ConfigError, MemdraftError
from memdraft.screen import screen

LISTED = 5


class EntryName(NamedTuple):
    """Holds the ways in which a person named an entry. All that are given must match.

    `id` may also be a place, `FILE:LINE`, or a title of several words.
    """

    id: str = ""
    file: str = ""
    section: str = ""
    title: str = ""
    missing: bool = False
    """Whether every missing entry is meant, or with `file` those of one file or folder."""

    def fits(self, entry: Entry, stored: Entry | None = None) -> bool:
        """Tell whether an entry matches. `stored` is the same entry as its archive has it."""
        places = (entry, stored) if stored else (entry,)
        titled = " " in self.id and _has_title(entry, self.id)
        return (
            (self.id in ("", entry.id) or self._points_at(stored or entry) or titled)
            and (not self.file or any(_is_file(place.file, self.file) for place in places))
            and (not self.section or _plain(entry.section) in map(_plain, (self.section, section_name(self.section))))
            and (not self.title or _has_title(entry, self.title))
        )

    def matches(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the entries that match."""
        return [entry for entry in entries if self.fits(entry)]

    def _points_at(self, entry: Entry) -> bool:
        """Tell whether `id` is a `FILE:LINE` inside an entry."""
        file, _, line = self.id.rpartition(":")
        return (
            line.isdecimal()
            and len(line) < 10
            and _is_file(entry.file, file)
            and entry.first <= int(line) <= entry.last
        )


def single_match(matches: Sequence[Entry], name: EntryName, entries: Sequence[Entry], where: str) -> Entry:
    """Return the single match, or raise an error that lists the matches or the nearest entries.

    `entries` are all those that could have been meant, and `where` says where they are.
    """
    if len(matches) == 1:
        return matches[0]
    if matches:
        message = f"{len(matches)} entries in {where} match. Name one by its id or its FILE:LINE:"
        raise _error_listing(message, matches[:20])
    if not entries:
        raise MemdraftError(f"there are no entries in {where}.")
    raise _error_listing(f"no entry in {where} matches. The nearest are:", _nearest(name, entries))


def document_named(canon: Canon, given: str) -> str:
    """Expand the end of a path to a document of the canon, or one that the layout would create.

    A path that matches neither is returned as it was given.
    """
    given = given.replace("\\", "/").removeprefix("./")
    for known in (canon.documents, layout_files(canon.config, canon.documents)):
        paths = [given] if given in known else sorted(path for path in known if _is_file(path, given))
        if len(paths) > 1:
            raise ConfigError(f"{given} could be {' or '.join(paths[:LISTED])}. Give more of the path.")
        if paths:
            return paths[0]
    return given


def section_name(given: str) -> str:
    """Strip the `##` or `§` that a section's name was copied with."""
    return re.sub(r"^\s*(?:#{1,6}\s+|§\s*)", "", given)


def _error_listing(message: str, entries: Sequence[Entry]) -> MemdraftError:
    rows = []
    for entry in entries:
        with_line = entry._replace(file=f"{entry.file}:{entry.first}")
        rows.append(f"  {entry.title}\n    {entry.id}  {place_name(with_line)}")
    return MemdraftError(screen("\n".join([message, *rows])).text)


def _nearest(name: EntryName, entries: Sequence[Entry]) -> list[Entry]:
    from difflib import SequenceMatcher

    wanted = _plain(name.title or name.id or name.section or name.file)[:200]

    def closeness(entry: Entry) -> tuple[float, bool]:
        texts = [_plain(entry.title)[:200], entry.id] if name.title or name.id else [_plain(entry.section), entry.file]
        score = max((wanted in text) + SequenceMatcher(None, wanted, text).ratio() for text in texts)
        return score, _is_file(entry.file, name.file)

    return sorted(entries, key=closeness, reverse=True)[:LISTED]


def _has_title(entry: Entry, given: str) -> bool:
    return _plain(given) == _plain(entry.title)


def _is_file(path: str, given: str) -> bool:
    """Tell whether a path is, or ends with, the given one."""
    return f"/{path}".endswith("/" + given.replace("\\", "/").removeprefix("./"))


def _plain(text: str) -> str:
    return " ".join(text.replace("`", "").replace("**", "").casefold().split()).rstrip(".")
