"""Flatten a note into passages, the smallest pieces that a memory is built from, and join runs of them again.

A passage is a paragraph, a code block, a quote, a table row, or the text of one list item without its sub-items.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memdraft.ingest.splitting.outline import Section
from memdraft.markdown.blocks import Block


class Passage(NamedTuple):
    block: Block
    sections: tuple[Section, ...]
    """The sections that it stands in, outermost first. The first is the note itself."""
    containers: tuple[Block, ...]
    """The lists, items and tables that it stands in, outermost first."""
    opens_item: bool
    """Whether it is the first text of a list item."""
    listing: Block | None
    """The list of which it opens an item, or the table of which it is a row."""
    kind: str
    """bullet, step, row, paragraph, code or quote."""
    text: str
    """That of a row is its cells, joined by bars."""

    @property
    def depth(self) -> int:
        """Count the list items that it stands in."""
        return len(self.containers) // 2


def passages_of(section: Section, outer: tuple[Section, ...] = ()) -> Iterator[Passage]:
    """Yield the passages of a section and of its subsections, in the order of the note."""
    sections = (*outer, section)
    for block, containers in _leaves(section.blocks, ()):
        yield _passage(block, sections, containers)
    for subsection in section.subsections:
        yield from passages_of(subsection, sections)


def _passage(block: Block, sections: tuple[Section, ...], containers: tuple[Block, ...]) -> Passage:
    opens_item = bool(containers) and containers[-1].kind == "item" and containers[-1].children[0] is block
    kind, listing = block.kind, None
    if kind == "row":
        listing = containers[-1]
    elif opens_item:
        listing = containers[-2]
        if kind == "paragraph":
            kind = "step" if listing.kind == "steps" else "bullet"
    text = block.text or " | ".join(child.text for child in block.children)
    return Passage(block, sections, containers, opens_item, listing, kind, text)


def _leaves(blocks: Iterable[Block], containers: tuple[Block, ...]) -> Iterator[tuple[Block, tuple[Block, ...]]]:
    for block in blocks:
        if block.kind in ("list", "steps", "item"):
            yield from _leaves(block.children, (*containers, block))
        elif block.kind == "table" and not containers and len(block.children) > 1:
            yield from ((row, (block,)) for row in block.children[1:])
        else:
            yield block, containers


def shared_count(one: Sequence[object], other: Sequence[object]) -> int:
    """Count the sections, or the containers, that two passages both stand in."""
    count = 0
    for mine, theirs in zip(one, other, strict=False):
        if mine is not theirs:
            break
        count += 1
    return count


def blocks_of(run: Sequence[Passage]) -> list[Block]:
    """Build the blocks that hold just these passages, with the headings that stand between them."""
    blocks: list[Block] = []
    sections = run[0].sections[: shared_count(run[0].sections, run[-1].sections)]
    outside = shared_count(run[0].containers, run[-1].containers) // 2 * 2
    for _, group in groupby(run, key=lambda passage: id(passage.sections[-1])):
        passages = list(group)
        entered = passages[0].sections[shared_count(sections, passages[0].sections) :]
        blocks += [section.heading for section in entered if section.heading]
        blocks += _nested(passages, outside)
        sections = passages[0].sections
    return blocks


def _nested(passages: Sequence[Passage], level: int) -> Iterator[Block]:
    """Put passages back into their containers, from this level of nesting inwards."""

    def holder(passage: Passage) -> Block:
        return passage.containers[level] if level < len(passage.containers) else passage.block

    for _, group in groupby(passages, key=lambda passage: id(holder(passage))):
        inside = list(group)
        block = holder(inside[0])
        if block is inside[0].block:
            yield block
            continue
        children = tuple(_nested(inside, level + 1))
        if block.kind == "table":
            first = block.first if children[0] is block.children[1] else children[0].first
            yield block._replace(first=first, last=children[-1].last, children=(block.children[0], *children))
        else:
            skipped = sum(child.last < children[0].first for child in block.children)
            first, last = children[0].first, children[-1].last
            yield block._replace(first=first, last=last, children=children, level=block.level + skipped)
