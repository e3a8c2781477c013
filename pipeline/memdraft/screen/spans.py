"""Find, fingerprint and replace stretches of a text."""

import re
from collections.abc import Iterable, Iterator

WITHHELD = "[withheld]"

Span = tuple[int, int, str, str]
"""Start, end, rule, and the value that the fingerprint is taken of."""

Edit = tuple[int, int, str]
"""Start, end and replacement."""

_compiled: dict[str, re.Pattern[str]] = {}


def pattern(source: str, unicode: bool = False) -> re.Pattern[str]:
    """Compile a pattern on first use.

    Most runs need none of the patterns, and compiling them all takes longer than the run.
    """
    if source not in _compiled:
        _compiled[source] = re.compile(source, re.UNICODE if unicode else re.ASCII)
    return _compiled[source]


def fold(text: str) -> str:
    """Return `text` as lower-case ASCII with the same offsets; any other character becomes DEL."""
    if text.isascii():
        return text.lower()
    return text.replace("?", "\0").encode("ascii", "replace").translate(_FOLD).decode().lower()


_FOLD = bytes.maketrans(b"?\0", b"\x7f?")


def occurrences(text: str, word: str) -> Iterator[int]:
    """Yield each offset at which `word` stands in `text`, without overlaps."""
    at = text.find(word)
    while at >= 0:
        yield at
        at = text.find(word, at + len(word))


def fingerprint(rule: str, value: str) -> str:
    """Return the short hash by which `screen.allow` names a match."""
    import hashlib

    return hashlib.sha256(f"{rule}\0{value}".encode(errors="surrogatepass")).hexdigest()[:12]


def outermost(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, less those inside another. Of two with the same bounds, the first stays."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or span[1] > kept[-1][1]:
            kept.append(span)
    return kept


def line_ranges(text: str, spans: list[Span]) -> Iterator[Span]:
    """Yield the sorted `spans` with line numbers in place of offsets."""
    line, at = 1, 0
    for start, end, rule, value in spans:
        line, at = line + text.count("\n", at, start), start
        yield line, line + text.count("\n", start, end), rule, value


def replace(text: str, edits: Iterable[Edit]) -> str:
    """Apply sorted edits; one that overlaps the one before only widens it."""
    parts: list[str] = []
    at = 0
    for start, end, new in edits:
        if start >= at:
            parts += text[at:start], new
        at = max(at, end)
    return "".join([*parts, text[at:]])


def withhold(text: str, spans: list[Span]) -> str:
    """Replace each line's part of each sorted span, keeping the indentation and quote marks of wrapped lines."""
    return replace(text, (edit for start, end, _, _ in spans for edit in _line_parts(text, start, end)))


def _line_parts(text: str, start: int, end: int) -> Iterator[Edit]:
    for number, line in enumerate(text[start:end].split("\n")):
        content = line.lstrip(" \t>") if number else line
        if content:
            yield start + len(line) - len(content), start + len(line), WITHHELD
        start += len(line) + 1
