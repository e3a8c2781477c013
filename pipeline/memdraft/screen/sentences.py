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
    if text[_line_start(text, start) : start].lstrip().startswith("#"):
        limit = newline if (newline := text.find("\n", end, limit)) >= 0 else limit
    stop = pattern(_END).search(text, end, limit)
    last = limit if stop is None else stop.end() if stop[1] else stop.start()
    last = first + len(text[first:last].rstrip())
    if text[first - 1 : first] in ('"', "'") and text[last - 1] == text[first - 1]:
        last -= 1
    return first, last


def rest_of_sentence(text: str, at: int) -> int:
    """A rough end: the next stop, cell or line."""
    stop = pattern(rf"({_STOP})|[|\n]|-->|\Z").search(text, at)
    return at if stop is None else stop.end() if stop[1] else stop.start()


def _start(text: str, at: int) -> int:
    start = max(at - _REACH, 0)
    for boundary in pattern(_START).finditer(text, start, at + 40):
        if boundary.end() <= at:
            start = boundary.end()
    while (newline := text.find("\n", start, at)) >= 0 and _ends_block(text, newline):
        start = newline + 1
    prefix = pattern(_LINE_PREFIX).match(text, _line_start(text, start), at)
    start = max(start, prefix.end() if prefix else start)
    return at - len(text[start:at].lstrip())


def _ends_block(text: str, newline: int) -> bool:
    """Whether the line that ends here is a heading, a fence, a rule or blank, which no sentence runs on from."""
    return pattern(_LEAF).match(text, _line_start(text, newline), newline) is not None


def _line_start(text: str, at: int) -> int:
    earliest = max(at - _REACH, 0)
    return max(text.rfind("\n", earliest, at) + 1, earliest)
