"""Add one value to a JSON text, leaving every byte that is already there as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any

GAP = re.compile(r"[\s,:]*")
DECODER = json.JSONDecoder()
STRING = r'"(?:[^"\\\n]|\\.)*+"'
COMMENT = re.compile(rf"({STRING})|//[^\r\n]*|/\*(?s:.*?)\*/")
TRAILING_COMMA = re.compile(rf"({STRING})|,(?=\s*[\]}}])")


def as_plain_json(text: str) -> str:
    """Put spaces for the comments and trailing commas that editors allow. Everything else keeps its place."""
    return _blanked(TRAILING_COMMA, _blanked(COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"\S", " ", found[0]), text)


def with_value(text: str, keys: Sequence[str], value: Any) -> str:
    """Return JSON with a value added under nested keys, which are created where they are missing.

    Comments stay. If all the keys are there, they must lead to a list, and `value` is a list of one item to append.
    """
    plain = as_plain_json(text)
    start = _after_gap(plain, 0)
    for depth, key in enumerate(keys):
        members = _members(plain, start)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            return _appended(text, start, f"{json.dumps(key)}: ", value)
        start = members[key]
    return _appended(text, start, "", value[0])


def _after_gap(text: str, position: int) -> int:
    gap = GAP.match(text, position)
    return gap.end() if gap else position


def _members(text: str, start: int) -> dict[str, int]:
    """Map each key of the object at `start` to where its value begins."""
    members = {}
    position = _after_gap(text, start + 1)
    while text[position] != "}":
        key, position = DECODER.raw_decode(text, position)
        members[key] = _after_gap(text, position)
        position = _after_gap(text, DECODER.raw_decode(text, members[key])[1])
    return members


def _appended(text: str, start: int, label: str, value: Any) -> str:
    """Add a last member to the object or list at `start`, laid out like the text around it."""
    plain = as_plain_json(text)
    held, end = DECODER.raw_decode(plain, start)
    before, closing = text[: end - 1].rstrip(), text[end - 1 :]
    gap = text[len(before) : end - 1]
    members = _blanked(COMMENT, text)[: end - 1].rstrip()
    if held and not members.endswith(","):
        before = f"{before[: len(members)]},{before[len(members) :]}"
    if held and "\n" not in gap:
        return f"{before} {label}{json.dumps(value)}{gap}{closing}"
    newline = "\r\n" if "\r\n" in text else "\n"
    indented = re.search(r"\n([ \t]+)\S", plain)
    step = indented[1] if indented else "  "
    line = text[text.rfind("\n", 0, end - 1) + 1 : end]
    margin = newline + line[: len(line) - len(line.lstrip())]
    member = (label + json.dumps(value, indent=step)).replace("\n", margin + step)
    return f"{before}{margin}{step}{member}{gap if held else margin}{closing}"
