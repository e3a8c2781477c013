"""Find the other copies of a secret, where nothing around them says that it is one."""

from bisect import bisect_right
from collections.abc import Iterator

from .spans import Span, occurrences, outermost

_FEW = 200
_SHORTEST = 4
_SHORTEST_WITHIN_A_WORD = 8
_HEAD = 96


def with_repeats(text: str, secrets: list[Span]) -> list[Span]:
    """Return the spans of `secrets`, and of every other place where one of their values stands."""
    named = {
        part: (rule, value)
        for start, end, rule, value in reversed(secrets)
        for part in _parts(text[start:end], rule)
        if len(part) >= _SHORTEST
    }
    search = _search_each if len(named) <= _FEW else _search_all
    found = [(start, end, *named[part]) for start, end, part in search(text, sorted(named))]
    return outermost(secrets + [span for span in found if _stands_out(text, span[0], span[1])])


def _parts(value: str, rule: str) -> list[str]:
    if rule != "private-key":
        return [value]
    return [word for word in value.replace("\\n", " ").split() if len(word) >= 32]


def _stands_out(text: str, start: int, end: int) -> bool:
    glued = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
    return end - start >= _SHORTEST_WITHIN_A_WORD or not glued


def _search_each(text: str, values: list[str]) -> Iterator[tuple[int, int, str]]:
    covered: set[int] = set()
    for value in sorted(values, key=len, reverse=True):
        starts = set(occurrences(text, value)) - covered
        covered |= starts
        yield from ((at, at + len(value), value) for at in starts)


def _search_all(text: str, values: list[str]) -> Iterator[tuple[int, int, str]]:
    """Find all values in one pass, however many there are. A very long value is known by its head."""
    by_head = {value[:_HEAD]: value for value in values}
    heads = sorted(by_head)
    openings = {head[:_SHORTEST] for head in heads}
    end = 0
    for at in range(len(text)):
        if at < end or text[at : at + _SHORTEST] not in openings:
            continue
        if head := _longest(heads, text[at : at + _HEAD]):
            value, end = by_head[head], at + len(head)
            while end - at < len(value) and text[end : end + 1] == value[end - at]:
                end += 1
            yield at, end, value


def _longest(heads: list[str], window: str) -> str | None:
    """Return the longest of the sorted `heads` that `window` starts with."""
    while len(window) >= _SHORTEST and (index := bisect_right(heads, window)):
        if window.startswith(heads[index - 1]):
            return heads[index - 1]
        pairs = enumerate(zip(window, heads[index - 1], strict=False))
        window = window[: next(at for at, (ours, theirs) in pairs if ours != theirs)]
    return None
