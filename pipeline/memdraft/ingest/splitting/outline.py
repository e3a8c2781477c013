"""Read a note as a tree of sections, whose paragraphs are unwrapped and hold one field each."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from memdraft.ingest.labels import label_in
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block
from memdraft.markdown.inline import WIDE

INLINE_FIELD = lazy(r"(?<=[.!?。)`]) (?=\*\*(?:Why|How to apply|Reason|Fix)(?::\*\*|\*\*:)|(?:Why|How to apply): )")
"""The gap between a sentence and a label such as "**Why:**" on the same line."""


class Heading(NamedTuple):
    text: str
    line: int


class Section(NamedTuple):
    heading: Block | None
    blocks: list[Block]
    subsections: list["Section"]

    @property
    def title(self) -> str:
        """Return the text of its heading."""
        return self.heading.text if self.heading else ""

    def body(self) -> list[Block]:
        """Return all that stands below the heading, with the headings of subsections."""
        blocks = list(self.blocks)
        for section in self.subsections:
            blocks += [*filter(None, [section.heading]), *section.body()]
        return blocks


class Unit(NamedTuple):
    """Holds the blocks of one memory."""

    blocks: tuple[Block, ...]
    headings: tuple[Heading, ...]
    shape: str
    titled: bool = False
    """Whether the last heading is its own title."""
    start: int = 0
    """The line of a label above it that has no memory of its own."""
    margins: tuple[int, ...] = ()
    """How sure its boundaries are: see `boundaries.Run`."""
    span: str = ""
    """The mark by which the ledger knows its extent."""

    @property
    def lines(self) -> range:
        """Return the numbers of the lines that its blocks take."""
        return range(self.blocks[0].first, self.blocks[-1].last + 1)


def outline(blocks: Iterable[Block]) -> Section:
    """Arrange a note's blocks into sections by their headings."""
    path = [Section(None, [], [])]
    for block in _tidied(blocks):
        if block.kind != "heading":
            path[-1].blocks.append(block)
            continue
        while (heading := path[-1].heading) and heading.level >= block.level:
            path.pop()
        path[-1].subsections.append(section := Section(block, [], []))
        path.append(section)
    return path[0]


def _tidied(blocks: Iterable[Block], top: bool = True) -> Iterator[Block]:
    for block in blocks:
        if block.kind == "paragraph":
            yield from _statements(block, top)
        elif block.kind == "heading" and block.last > block.first and block.text.endswith((".", "。")):
            yield block._replace(kind="paragraph", last=block.last - 1)  # A sentence above a `---` rule.
        elif block.kind in ("list", "steps", "item", "quote"):
            yield block._replace(children=tuple(_tidied(block.children, False)))
        elif block.kind != "rule":
            yield block


def _statements(block: Block, top: bool) -> Iterator[Block]:
    """Split a paragraph where a line opens a field, or at every line where each is a rule of its own."""
    if "\n" not in block.text and ":" not in block.text:
        yield block
        return
    lines = [line.strip() for line in block.text.split("\n")]
    each = top and _one_rule_a_line(lines)
    starts = [n for n, line in enumerate(lines) if not n or each or _opens_field(line, lines[n - 1])]
    for start, end in pairwise([*starts, len(lines)]):
        for text in INLINE_FIELD.split(_unwrapped(lines[start:end])):
            yield Block("paragraph", block.first + start, block.first + end - 1, text)


def _opens_field(line: str, previous: str) -> bool:
    label = label_in(line)
    if label.role:
        return not line[0].islower() or bool(label_in(previous).role)
    return bool(label.text and re.match(r"\W*\*\*[^*]+(?:[:：]\*\*|\*\*[:：])", line) and label_in(previous).text)


def _one_rule_a_line(lines: list[str]) -> bool:
    marked = all(line[:1] in "✅❌⚠✓✗" for line in lines)
    return marked or (len(lines) > 3 and all(line[:1].isupper() for line in lines) and not label_in(lines[0]).text)


def _unwrapped(lines: list[str]) -> str:
    joints = ["" if one[-1:] >= WIDE and other[:1] >= WIDE else " " for one, other in pairwise(lines)]
    return "".join(line + joint for line, joint in zip(lines, [*joints, ""], strict=True))
