"""The sentence around a match, without the Markdown that holds it."""

from .spans import pattern

_REACH = 300
_MARKER = r"(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t]"
_LINE_PREFIX = rf"(?:[ \t>]|{_MARKER}|\[[ xX]\] )*+(?:[a-z][\w-]{{0,30}}: [\"']?)?"
_NEW_BLOCK = rf"\n(?=[ \t>]{{0,80}}+(?:{_MARKER}|[\n|<]|```|~~~|---|===|\*\*\*|[A-Za-z][\w-]{{0,30}}:\s|\Z))"
_STOP = r"[.!?](?:[\"')*_]{0,3})(?=\s|\Z)"
_END = rf"({_STOP})|\||-->|</|{_NEW_BLOCK}"
_START = rf"{_STOP}(?<!e\.g\.)(?<!i\.e\.)\s+|\||<!--|<\w{{1,20}}>|\n(?=[ \t>]*+[A-Z])|{_NEW_BLOCK}"
_LEAF = r"[ \t>]*+(?:#|```|~~~|---|===|\Z)"


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    first = _start(text, start)
    limit = min(end + _REACH, len(text))
    if (
        text[max(text.rfind("\n", max(start - _REACH, 0), start) + 1, start - _REACH, 0) : start]
        .lstrip()
        .startswith("#")
    ):
        limit = newline if (newline := text.find("\n", end, limit)) >= 0 else limit
    stop = pattern(_END).search(text, end, limit)
    last = limit if stop is None else stop.end() if stop[1] else stop.start()
    last = first + len(text[first:last].rstrip())
    if text[first - 1 : first] in ('"', "'") and text[last - 1] == text[first - 1]:
        last -= 1
    return first, last


def _start(text: str, at: int) -> int:
    start = max(at - _REACH, 0)
    for boundary in pattern(_START).finditer(text, start, at + 40):
        if boundary.end() <= at:
            start = boundary.end()
    while (newline := text.find("\n", start, at)) >= 0 and _ends_block(text, start, newline):
        start = newline + 1
    line_start = text.rfind("\n", max(start - 80, 0), start) + 1
    prefix = pattern(_LINE_PREFIX).match(text, max(line_start, start - 80), at)
    start = max(start, prefix.end() if prefix else start)
    return at - len(text[start:at].lstrip())


def _ends_block(text: str, start: int, newline: int) -> bool:
    """Whether the line that ends at `newline` is a heading, a fence, a rule or blank, which no sentence runs on from."""
    line = text[max(text.rfind("\n", max(start - 80, 0), newline) + 1, start - 80) : newline]
    return pattern(_LEAF).match(line) is not None
