"""Merge what two branches did to a document of the canon or to the ledger, by entry id."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from memdraft.canon.comments import format_comment, parse_comment
from memdraft.canon.document import Document
from memdraft.canon.ledger import LEDGER, STATES, Ledger, read_ledger
from memdraft.canon.splice import Splice
from memdraft.canon.three_way_merge import ENTRY, Conflict, Parts, Version, either, merged_tokens
from memdraft.model import Json
from memdraft.tree import Overlay, Tree

Side = Literal["ours", "theirs"]
Sides = tuple[bytes | None, bytes | None, bytes | None]
"""A file in the common ancestor, on our branch and on theirs."""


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


def merge_document(path: str, sides: Sides, prefer: Side | None = None) -> bytes:
    """Merge a list of entries, or raise Conflict. `prefer` settles an entry whose text both branches changed."""
    versions = old, ours, theirs = [Version(path, data) for data in sides]
    texts, disputed = {}, []
    for token in dict.fromkeys([*ours.entries, *theirs.entries]):
        try:
            texts[token] = _entry([version.entries.get(token) for version in versions], prefer)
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


def _entry(sides: Sequence[Parts | None], prefer: Side | None) -> str:
    old, ours, theirs = (side[0] if side else None for side in sides)
    try:
        text = either(old, ours, theirs)
    except Conflict:
        if ours and theirs and not old and _undated(ours) == _undated(theirs):
            text = min(ours, theirs)  # Each branch drafted the same note, on its own day.
        elif prefer:
            text = ours if prefer == "ours" else theirs
        else:
            raise
    return text[0] + _comment(*(side[1] if side else "" for side in sides)) + text[1] if text else ""


def _undated(text: tuple[str, str]) -> str:
    return re.sub(r"(?m)(?<=\()\d{4}-\d\d-\d\d(?=\)\s*$)|(?<=_Retired )\d{4}-\d\d-\d\d", "", "".join(text))


def _comment(old: str, ours: str, theirs: str) -> str:
    """Merge an entry's comment key by key."""
    if not (ours and theirs) or old in (ours, theirs) or ours == theirs:
        return (theirs if ours == old else ours) or ours or theirs
    before, mine, other = map(_keys, (old, ours, theirs))
    merged = {key: _value(key, before.get(key, ""), mine.get(key, ""), other.get(key, "")) for key in mine | other}
    comment = format_comment({key: value for key, value in merged.items() if value})
    return ours[: ours.find("<!--")] + comment + ours[len(ours.rstrip("\r\n")) :]


def _keys(lines: str) -> dict[str, str]:
    return parse_comment(" ".join(lines[lines.find("<!--") :].split())) or {}


def _value(key: str, old: str, ours: str, theirs: str) -> str:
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
