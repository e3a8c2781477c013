"""Merge two versions of a canon file: entries by id, so that neighbours never conflict, and other lines by position.

merge_entries    for a reviewer's edits on the rolling branch: any clash is a conflict
merge_branches   for `resolve` and the merge driver: it also settles comments, sections and policy numbers
merge_ledger     the ledger, row by row
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import Literal, NamedTuple, TypeVar

from memdraft.canon.comments import format_comment, parse_comment
from memdraft.canon.document import Document
from memdraft.canon.ledger import LEDGER, STATES, Ledger, read_ledger
from memdraft.canon.splice import Splice
from memdraft.model import Json
from memdraft.tree import Overlay, Tree

T = TypeVar("T")
ENTRY = "\0"
"""What an entry's token starts with. No text file holds it."""
Side = Literal["ours", "theirs"]
Sides = tuple[bytes | None, bytes | None, bytes | None]
"""A file in the common ancestor, on our branch and on theirs."""


class Conflict(Exception):
    """Both sides changed the same thing."""


class EntryText(NamedTuple):
    """An entry's lines, with its comment set apart."""

    around: tuple[str, str]
    """The text above the comment, and the text below it."""
    comment: str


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
        self.entries: dict[str, EntryText] = {}
        for entry, numbers, comment, *_ in reversed(document.places.values()):
            holds_others = len(numbers) <= entry.last - entry.first
            if not comment or not entry.value("id") or holds_others:
                continue
            token = ENTRY + entry.id
            while token in self.entries:
                token += ENTRY
            above = "".join(self.tokens[entry.first - 1 : comment.first - 1])
            below = "".join(self.tokens[comment.last : entry.last])
            self.entries[token] = EntryText((above, below), "".join(self.tokens[comment.first - 1 : comment.last]))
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
    entries = {token: _merged_entry(*(version.entries.get(token) for version in versions)) for token in tokens}
    merged = merged_tokens(old, mine, other)
    text = "".join(entries.pop(token, "") if token.startswith(ENTRY) else token for token in merged)
    if not text.strip() and None in (ours, theirs):
        return None
    document = (other if theirs else mine).document
    return (document.bom + text).encode(document.encoding, "xmlcharrefreplace")


def merged_tokens(ancestor: Version, ours: Version, theirs: Version) -> Iterator[str]:
    """Yield the tokens of the merged file, or raise Conflict. An entry that both sides added comes twice."""
    return _apply_hunks(ancestor.tokens, ours.hunks(ancestor), theirs.hunks(ancestor))


def _merged_entry(*sides: EntryText | None) -> str:
    """Merge an entry's text and comment apart, so that a new use count does not conflict with a new word."""
    text = either(*(side.around if side else None for side in sides))
    if not text:
        return ""
    above, below = text
    return above + either(*(side.comment if side else "" for side in sides)) + below


def _apply_hunks(old: Sequence[str], ours: list[Hunk], theirs: list[Hunk]) -> Iterator[str]:
    """Yield the ancestor's tokens with both sides' hunks applied. Insertions go before replacements."""
    _refuse_overlap(old, ours, theirs)
    gone = (_removed(old, ours, theirs) | _removed(old, theirs, ours)) | (_positions(ours) & _positions(theirs))
    placed: dict[int, list[Hunk]] = {}
    for hunk in sorted(dict.fromkeys([*theirs, *ours]), key=lambda hunk: hunk.end > hunk.first):
        placed.setdefault(hunk.first, []).append(hunk)
    for position in range(len(old) + 1):
        yield from (token for hunk in placed.get(position, ()) for token in hunk.tokens)
        if position < len(old) and position not in gone:
            yield old[position]


def _positions(hunks: Sequence[Hunk]) -> set[int]:
    return {position for hunk in hunks for position in range(hunk.first, hunk.end)}


def _prose(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token.strip() and not token.startswith((ENTRY, "#"))]


def _headings(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if token.startswith("#")]


def _refuse_overlap(old: Sequence[str], ours: list[Hunk], theirs: list[Hunk]) -> None:
    """Raise Conflict where both sides reworded one line in different ways."""
    for one, other in product(ours, theirs):
        shared = old[max(one.first, other.first) : min(one.end, other.end)]
        for lines_of in (_prose, _headings):
            if one != other and lines_of(shared) and lines_of(one.tokens) and lines_of(other.tokens):
                raise Conflict


def _removed(old: Sequence[str], ours: list[Hunk], theirs: list[Hunk]) -> set[int]:
    """Return what we removed, except the title and any heading under which they added something."""
    plain = _positions([hunk for hunk in ours if not _headings(hunk.tokens)])
    needed: set[int] = set()
    for hunk in theirs:
        if words := [token for token in hunk.tokens if token.strip()]:
            headings_above = [position for position in range(hunk.first) if old[position].startswith("#")]
            needed.update(headings_above[:1])
            if not words[0].startswith("#"):
                needed.update(headings_above[-1:])
    needed &= plain
    blanks = {near for at in needed for near in (at - 1, at + 1) if 0 <= near < len(old) and not old[near].strip()}
    return _positions(ours) - needed - blanks


class EntriesConflict(Conflict):
    """Both branches changed the text of these entries."""

    def __init__(self, ids: Sequence[str]) -> None:
        super().__init__()
        self.ids = ids


def merge_ledger(tree: Tree, sides: Sides) -> bytes:
    """Merge the ledger row by row. Where both branches answered, the state that comes later in STATES counts."""
    old, ours, theirs = (read_ledger(Overlay(tree, {LEDGER: data})).rows for data in sides)
    rows = {}
    for key in ours.keys() | theirs.keys():
        try:
            row = either(old.get(key), ours.get(key), theirs.get(key))
        except Conflict:
            row = max(filter(None, (ours.get(key), theirs.get(key))), key=_precedence)
        if row:
            rows[key] = row
    return Ledger(rows).to_bytes(sides[1])


def _precedence(row: Json) -> tuple[int, str]:
    return STATES.index(row["state"]), repr(sorted(row.items()))  # The same whichever branch is ours.


def merge_branches(path: str, sides: Sides, prefer: Side | None = None) -> bytes:
    """Merge a list of entries, or raise Conflict. `prefer` settles an entry whose text both branches changed."""
    versions = old, ours, theirs = [Version(path, data) for data in sides]
    texts, disputed = {}, []
    for token in dict.fromkeys([*ours.entries, *theirs.entries]):
        try:
            texts[token] = _settled_entry([version.entries.get(token) for version in versions], prefer)
        except Conflict:
            disputed.append(token.strip(ENTRY))
    if disputed:
        raise EntriesConflict(disputed)
    tokens = _without_repeated_sections(list(merged_tokens(old, ours, theirs)), ours, theirs)
    text = "".join(texts.pop(token, "") if token.startswith(ENTRY) else token for token in tokens)
    data = (ours.document.bom + _renumbered(text)).encode(ours.document.encoding, "xmlcharrefreplace")
    # What is left was deleted by one branch and is wanted from the other.
    wanted = {token.strip(ENTRY) for token, text in texts.items() if text}
    splice = Splice(Document(path, data))
    for entry in (ours if prefer == "ours" else theirs).document.entries:
        if entry.id in wanted:
            splice.add(entry.section, entry, by_date=True)
    return splice.result() if splice.has_edits else data


def _settled_entry(sides: Sequence[EntryText | None], prefer: Side | None) -> str:
    """Merge one entry of two branches. Their comments never conflict."""
    old, ours, theirs = (side.around if side else None for side in sides)
    try:
        text = either(old, ours, theirs)
    except Conflict:
        if ours and theirs and not old and _undated(ours) == _undated(theirs):
            text = min(ours, theirs)  # Each branch drafted the same note, on its own day.
        elif prefer:
            text = ours if prefer == "ours" else theirs
        else:
            raise
    if not text:
        return ""
    above, below = text
    return above + _merged_comment(*(side.comment if side else "" for side in sides)) + below


def _undated(text: tuple[str, str]) -> str:
    return re.sub(r"(?m)(?<=\()\d{4}-\d\d-\d\d(?=\)\s*$)|(?<=_Retired )\d{4}-\d\d-\d\d", "", "".join(text))


def _merged_comment(old: str, ours: str, theirs: str) -> str:
    """Merge an entry's comment key by key."""
    if not (ours and theirs) or old in (ours, theirs) or ours == theirs:
        return (theirs if ours == old else ours) or ours or theirs
    before, mine, other = map(_keys, (old, ours, theirs))
    merged = {key: _merged_value(key, *(side.get(key, "") for side in (before, mine, other))) for key in mine | other}
    comment = format_comment({key: value for key, value in merged.items() if value})
    return ours[: ours.find("<!--")] + comment + ours[len(ours.rstrip("\r\n")) :]


def _keys(lines: str) -> dict[str, str]:
    return parse_comment(" ".join(lines[lines.find("<!--") :].split())) or {}


def _merged_value(key: str, old: str, ours: str, theirs: str) -> str:
    """Merge one key of a comment: join lists, and take the higher count, the later use or the earlier event."""
    try:
        return either(old, ours, theirs)
    except Conflict:
        if key in ("from", "merged"):
            return ",".join(sorted({*ours.split(","), *theirs.split(",")} - {""}))
        if key == "ref":
            return max(ours, theirs, key=lambda count: (len(count), count))
        if key == "last":
            return max(ours, theirs, key=lambda day: day.replace("none", ""))
        return min(ours, theirs) if key in ("added", "retired", "decay") else max(ours, theirs)


def _without_repeated_sections(tokens: list[str], *sides: Version) -> list[str]:
    """Join the sections that both branches created under one heading, as when both created the file."""
    allowed = Counter(sides[0].tokens) | Counter(sides[1].tokens)
    found = Counter(token for token in tokens if token.startswith("#"))
    if found <= allowed:
        return tokens
    sections: list[list[str]] = [[]]
    first: dict[str, list[str]] = {}
    for token in tokens:
        if token.startswith("#"):
            sections.append([])
        sections[-1].append(token)
    kept = []
    for section in filter(None, map(_trimmed, sections)):
        earlier = first.setdefault(section[0], section)
        if earlier is section or found[section[0]] <= allowed[section[0]]:
            kept.append(section)
        else:
            known = set(filter(str.strip, earlier))
            new = _trimmed([token for token in section if token not in known])
            earlier += [sides[0].document.newline, *new] if new and len(earlier) == 1 else new
    return [token for section in kept for token in (sides[0].document.newline, *section)][1:]


def _trimmed(tokens: list[str]) -> list[str]:
    filled = [number for number, token in enumerate(tokens) if token.strip()]
    return tokens[filled[0] : filled[-1] + 1] if filled else []


def _renumbered(text: str) -> str:
    """Give a new number to each policy row whose number both branches used."""
    rows = re.compile(r"(?m)(?<=^\| GP-)\d{1,9}(?= )")
    taken = set(map(int, rows.findall(text)))
    seen = set()

    def unique(found: re.Match[str]) -> str:
        if found[0] not in seen:
            seen.add(found[0])
            return found[0]
        taken.add(max(taken) + 1)
        return f"{max(taken):03}"

    return rows.sub(unique, text)
