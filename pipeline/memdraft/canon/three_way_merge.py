"""Merge two versions of a canon file: entries by id, so neighbours never conflict, and other lines by position."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from memdraft.canon.document import Document

T = TypeVar("T")
ENTRY = "\0"
"""What an entry's token starts with. No text file holds it."""
Parts = tuple[tuple[str, str], str]
"""An entry's text above and below its comment, and the comment."""


class Conflict(Exception):
    """Both sides changed the same thing."""


class Hunk(NamedTuple):
    """One side put `tokens` in the place of the ancestor's `first` to `end`."""

    first: int
    end: int
    tokens: tuple[str, ...]


class Version:
    """A file as tokens: one for each entry that has an id, and one for each other line."""

    def __init__(self, path: str, data: bytes | None) -> None:
        self.document = document = Document(path, data or b"")
        self.tokens = [line if line.endswith(("\n", "\r")) else line + document.newline for line in document.raw]
        self.entries: dict[str, Parts] = {}
        for entry, numbers, comment, *_ in reversed(document.places.values()):
            holds_others = len(numbers) <= entry.last - entry.first
            if not comment or not entry.value("id") or holds_others:
                continue
            token = ENTRY + entry.id
            while token in self.entries:
                token += ENTRY
            above = "".join(self.tokens[entry.first - 1 : comment.first - 1])
            below = "".join(self.tokens[comment.last : entry.last])
            self.entries[token] = (above, below), "".join(self.tokens[comment.first - 1 : comment.last])
            self.tokens[entry.first - 1 : entry.last] = [token]

    def hunks(self, ancestor: "Version") -> list[Hunk]:
        """Return the changes that lead from the ancestor to this version."""
        steps = SequenceMatcher(None, ancestor.tokens, self.tokens, autojunk=False).get_opcodes()
        return [Hunk(a, b, tuple(self.tokens[c:d])) for step, a, b, c, d in steps if step != "equal"]


def either(ancestor: T, ours: T, theirs: T) -> T:
    """Return the side that changed, or raise Conflict if both did in different ways."""
    if ours != theirs and ancestor not in (ours, theirs):
        raise Conflict
    return theirs if ours == ancestor else ours


def merge_entries(path: str, ancestor: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
    """Merge both sides' changes to one file, or raise Conflict. None is a file that does not exist."""
    versions = old, mine, other = [Version(path, data) for data in (ancestor, ours, theirs)]
    tokens = dict.fromkeys(token for version in versions for token in version.entries)
    entries = {token: _entry(*(version.entries.get(token) for version in versions)) for token in tokens}
    merged = merged_tokens(old, mine, other)
    text = "".join(entries.pop(token, "") if token.startswith(ENTRY) else token for token in merged)
    if not text.strip() and None in (ours, theirs):
        return None
    document = (other if theirs else mine).document
    return (document.bom + text).encode(document.encoding, "xmlcharrefreplace")


def merged_tokens(ancestor: Version, ours: Version, theirs: Version) -> Iterator[str]:
    """Yield the tokens of the merged file, or raise Conflict. An entry that both sides added comes twice."""
    return _merged(ancestor.tokens, ours.hunks(ancestor), theirs.hunks(ancestor))


def _entry(*sides: Parts | None) -> str:
    """Merge an entry's text and comment apart, so that a new use count does not conflict with a new word."""
    text = either(*(side[0] if side else None for side in sides))
    return text[0] + either(*(side[1] if side else "" for side in sides)) + text[1] if text else ""


def _merged(old: Sequence[str], ours: list[Hunk], theirs: list[Hunk]) -> Iterator[str]:
    for one, other in ((ours, theirs), (theirs, ours)):
        _refuse_overlap(old, one, other)
    gone = (_removed(old, ours, theirs) | _removed(old, theirs, ours)) | (_span(ours) & _span(theirs))
    placed: dict[int, list[Hunk]] = {}
    for hunk in sorted(dict.fromkeys([*theirs, *ours]), key=lambda hunk: hunk.end > hunk.first):
        placed.setdefault(hunk.first, []).append(hunk)
    for position in range(len(old) + 1):
        yield from (token for hunk in placed.get(position, ()) for token in hunk.tokens)
        if position < len(old) and position not in gone:
            yield old[position]


def _span(hunks: Sequence[Hunk]) -> set[int]:
    return {position for hunk in hunks for position in range(hunk.first, hunk.end)}


def _prose(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token.strip() and not token.startswith((ENTRY, "#"))]


def _headings(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token.startswith("#")]


def _refuse_overlap(old: Sequence[str], ours: list[Hunk], theirs: list[Hunk]) -> None:
    """Raise Conflict where both sides reworded one line in different ways."""
    for one, other in ((one, other) for one in ours for other in theirs if one != other):
        shared = old[max(one.first, other.first) : min(one.end, other.end)]
        if any(sort(shared) and sort(one.tokens) and sort(other.tokens) for sort in (_prose, _headings)):
            raise Conflict


def _removed(old: Sequence[str], ours: list[Hunk], theirs: list[Hunk]) -> set[int]:
    """Return what we removed, except the title and any heading under which they added something."""
    plain = _span([hunk for hunk in ours if not _headings(hunk.tokens)])
    needed: set[int] = set()
    for hunk in theirs:
        if words := [token for token in hunk.tokens if token.strip()]:
            above = [position for position in range(hunk.first) if old[position].startswith("#")]
            needed.update(above[:1], [] if words[0].startswith("#") else above[-1:])
    needed &= plain
    blanks = {near for at in needed for near in (at - 1, at + 1) if 0 <= near < len(old) and not old[near].strip()}
    return _span(ours) - needed - blanks
