"""Keep a tool's result within the 25,000 tokens that clients accept, by dividing its lists into pages."""

import json
from typing import Any

from memdraft.errors import ConfigError
from memdraft.model import Json

MAX_SIZE = 45_000
"""In characters of JSON, which can take a token for every two of them."""
LONGEST_VALUE = 9_000
CUT = " […]"


def size(value: Any, depth: int = 0) -> int:
    """Measure a value as the indented JSON that a client gets. A character outside ASCII counts as four."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    wide = len(text) - len(text.encode("ascii", "ignore"))
    return len(text) + 3 * wide + (2 * depth + 1) * (text.count("\n") + 1)


def one_page(document: Json, page: int, command: str, *, has_pages: bool = True) -> Json:
    """Return a result whole if it fits, and else one page of it, with `more` to say how to get the rest.

    Every page has all the keys. `command` is the one that prints the whole result, if there is one.
    """
    pages = [document] if size(document) <= MAX_SIZE else _pages(document)
    if page > len(pages):
        raise ConfigError(f"there is no page {page}. The last is {len(pages)}.")
    if pages[0] is document:
        return document
    advice = [f"This result is too long, so a text that ends in{CUT} is cut and lists may be partial."]
    if has_pages and page < len(pages):
        advice.append(f"Call again with page: {page + 1} for more.")
    if command:
        advice.append(f"`memdraft {command} --json` prints all of it.")
    return {"page": page, "pages": len(pages), "more": " ".join(advice)} | pages[page - 1]


def _pages(document: Json) -> list[Json]:
    """Spread the items of a document's lists over pages, the shorter lists first."""
    lists = sorted((key for key in document if isinstance(document[key], list)), key=lambda key: size(document[key]))
    frame = _shortened({key: [] if key in lists else value for key, value in document.items()}, MAX_SIZE // 2)
    pages: list[Json] = []
    room = 0
    for key in lists:
        for item in document[key]:
            item = _shortened(item, LONGEST_VALUE)
            if size(item, 2) > room:
                pages.append(frame | {name: [] for name in lists})
                room = MAX_SIZE - size(frame) - 500
            pages[-1][key].append(item)
            room -= size(item, 2)
    return pages or [frame]


def _shortened(value: Any, room: int) -> Any:
    """Cut a value's longest texts and inner lists until it fits."""
    longest = LONGEST_VALUE
    while size(value) > room and longest:
        value = _cut(value, longest)
        longest //= 2
    return value


def _cut(value: Any, longest: int) -> Any:
    if isinstance(value, str) and len(value) > longest + len(CUT):
        return value[:longest] + CUT
    if isinstance(value, list):
        return [_cut(item, longest) for item in value[: longest // 20]]
    if isinstance(value, dict):
        return {key: _cut(item, longest) for key, item in value.items()}
    return value
