"""Blank what a note's writer meant nobody to read: comments, and the private tags of agents' tools.

A span that opens a line may run over any number of blocks, and runs to the end of the note if it is never closed.
One that opens inside a line stays within its paragraph, as in Markdown; only a private tag may be closed further down.
Nothing opens inside code, and every line keeps its number.
"""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from memdraft.lazy_regex import lazy
from memdraft.markdown.fences import code_lines
from memdraft.markdown.inline import without_code

TAG_NAMES = (
    "private|system[-_]reminder|system[-_]instructions?|claude-mem-context|persisted-output"
    "|memory-context|relevant-memories|local-command-(?:stdout|stderr|caveat)|think(?:ing)?"
)
TAG = lazy(rf"(?i)(?P<bracket>\\?<|&lt;)(?P<closes>/?)(?P<name>{TAG_NAMES})(?:\s[^<>\n]{{0,200}})?(?<!/)(?:>|&gt;)")
OPENER = lazy(rf"(?i)<!--|(?<![\d%])%%(?!%)|(?:\\?<|&lt;)/?(?:{TAG_NAMES})\b")
OBSIDIAN_CLOSER = lazy(r"%%(?![^\W_])|(?<=\S)%%")
NEW_BLOCK = lazy(r"[\s>]*(?:$|[-*+]\s|\d{1,9}[.)]\s|#{1,6}\s|\||```|~~~)")
ITEM_MARK = lazy(r"[\s>]*(?:[-*+]|\d{1,9}[.)])\s+")


def without_hidden(lines: list[str]) -> list[str]:
    """Return the lines without HTML comments, Obsidian's `%%` comments and private tags with all that they hold."""
    text = "\n".join(lines)
    could_hide = "<" in text or "%%" in text or "&" in text
    if not (could_hide and OPENER.search(text)):
        return lines
    kept = _Scanner(lines).visible().split("\n")
    return [old if new == old else _tidied(new) for old, new in zip(lines, kept, strict=True)]


def without_private(text: str) -> str:
    """Return a value, such as one of the front matter, without private tags and all that they hold."""
    return "\n".join(without_hidden(text.split("\n"))).strip() if has_private(text) else text


def has_private(text: str) -> bool:
    """Tell whether a text has a private tag."""
    return ("<" in text.replace("<!--", "") or "&lt;" in text) and bool(TAG.search(text))


def _tidied(line: str) -> str:
    """Drop the marker of a list item that has no text left."""
    return "" if ITEM_MARK.fullmatch(f"{line} ") else line.rstrip()


class _Scanner:
    """Walks a text once, from each hidden span to the next."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.text = "\n".join(lines)
        self.starts = [0, *accumulate(len(line) + 1 for line in lines)]
        masked = zip(lines, code_lines(lines), strict=True)
        self.prose = "\n".join("x" * len(line) if code else without_code(line) for line, code in masked)
        """The text with its code masked."""

    def visible(self) -> str:
        """Return the text without its hidden spans, but with their line ends."""
        parts, shown_from, position = [], 0, 0
        unclosed_until = {"<!--": 0, "%%": 0}  # Where one mark finds no end, the rest of its paragraph would not.
        while opener := OPENER.search(self.prose, position):
            start = opener.start()
            enders: dict[str, Callable[[int], int]] = {"<!--": self._comment_end, "%%": self._obsidian_end}
            is_hopeless = start < unclosed_until.get(opener[0], 0) and not self._opens_line(start)
            end = 0 if is_hopeless else enders.get(opener[0], self._tag_end)(start)
            if not end and opener[0] in unclosed_until:
                unclosed_until[opener[0]] = self._paragraph_end(start)
            position = max(end, opener.end())
            if end:
                follows_space = not start or self.text[start - 1] in " \n"
                parts += [self.text[shown_from:start], "\n" * self.text.count("\n", start, end)]
                shown_from = end + (follows_space and self.text.startswith(" ", end))
        return "".join([*parts, self.text[shown_from:]])

    def _comment_end(self, start: int) -> int:
        """Return where the HTML comment that opens here ends, or 0 if Markdown shows its marks as text."""
        opens_line = self._opens_line(start)
        close = self.text.find("-->", start + 2, len(self.text) if opens_line else self._paragraph_end(start))
        if close >= 0:
            return close + 3
        return len(self.text) if opens_line else 0

    def _obsidian_end(self, start: int) -> int:
        """Return where the `%%` comment that opens here ends, or 0. A lone `%%` in a sentence is a format sign."""
        is_block = self._opens_line(start) and not self.text[start + 2 : start + 3].strip()
        limit = len(self.text) if is_block else self._paragraph_end(start)
        if close := OBSIDIAN_CLOSER.search(self.text if is_block else self.prose, start + 2, limit):
            return close.end()
        return limit if is_block else 0

    def _tag_end(self, start: int) -> int:
        """Return where the private tag that opens here ends, or 0. A stray closing tag hides only itself."""
        tag = TAG.match(self.prose, start)
        if not tag:
            return 0
        if tag["name"].lower().startswith("think"):  # Inside a sentence, a note is talking about the tag.
            return self._tag_pairs.get(start, 0) if self._opens_line(start) else 0
        if tag["closes"]:
            return tag.end()
        if start in self._tag_pairs:
            return self._tag_pairs[start]
        if tag["bracket"] != "<":  # An escaped tag without a partner is only being talked about.
            return 0
        return len(self.text) if self._opens_line(start) else self._item_end(start)

    @cached_property
    def _tag_pairs(self) -> dict[int, int]:
        """Map the start of each opening tag to the end of the closing tag that matches it."""
        pairs: dict[int, int] = {}
        opened: dict[str, list[int]] = {}
        for tag in TAG.finditer(self.prose):
            waiting = opened.setdefault(tag["name"].lower(), [])
            if not tag["closes"]:
                waiting.append(tag.start())
            elif waiting:
                pairs[waiting.pop()] = tag.end()
        return pairs

    @cached_property
    def _block_starts(self) -> list[int]:
        starts = (start for start, line in zip(self.starts, self.lines, strict=False) if NEW_BLOCK.match(line))
        return [*starts, len(self.text) + 1]

    def _line_number(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def _opens_line(self, position: int) -> bool:
        start = self.starts[self._line_number(position)]
        return position - start < 80 and not self.text[start:position].strip(" \t>")

    def _paragraph_end(self, position: int) -> int:
        return self._block_starts[bisect_right(self._block_starts, position)] - 1

    def _item_end(self, position: int) -> int:
        """Return the end of the paragraph at this position, or of the lines that are indented below it."""
        indent = _indent(self.lines[self._line_number(position)])
        last = self._line_number(self._paragraph_end(position))
        for number in range(last + 1, len(self.lines)):
            if self.lines[number].strip() and _indent(self.lines[number]) <= indent:
                break
            last = number
        return self.starts[last + 1] - 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
