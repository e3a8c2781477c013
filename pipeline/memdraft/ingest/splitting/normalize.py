"""Undo the ways of writing that hide a note's structure: callouts, joined fields, and lessons typed as headings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest

from memdraft.ingest.labels import label_in, role_of
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block
from memdraft.markdown.inline import outside_code, without_code

CALLOUT = lazy(r"(?:\\?\[![A-Za-z-]{2,20}\\?\][+-]?|\*\*(?:Note|Warning)\*\*(?= *\n))[ \t]*([^\n]*)\n?")
SIGNS = r"\u2600-\u27bf\ufe0f\U0001f000-\U0001faff"
"""Emoji. One that stands before a label belongs to it."""
JOINED_LABEL = lazy(
    rf"(?<=[^\s*{SIGNS}]) +(?=(?:[{SIGNS}]{{1,3}} )?"
    r"(?:\*\*([A-Z][\w' ]{1,24})(?::\*\*|\*\*:)|([A-Z][a-z]+(?: [A-Za-z]+){0,2}?):) )"
    r"|(?<=[。；！]) *(?=(?:\*\*)?(\w{2,4})(?:\*\*)?：)"
)
"""The gap before a label that stands inside a line, such as "**Fix:**". One of the groups is its name."""
UNDERSCORED_LABEL = lazy(r"(?<!\S)__(?![a-z])([^\W_][^_\n]{0,28}?)(?:__(?=[:：])|(?<=[:：])__)")
LONG_HEADING = 90
MAX_CALLOUT_TITLE = 6
"""Words. More text than this beside a callout's marker is its body, which a formatter has moved up."""


def normalized(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the blocks with each callout as plain text, and each field of a record on a line of its own."""
    for block in _with_lists_joined(blocks):
        if block.kind == "paragraph":
            yield from _fields(_with_starred_labels(block))
        elif block.kind == "quote" and block.children and CALLOUT.match(block.children[0].text):
            yield from normalized(_callout_body(block))
        elif block.kind in ("list", "steps", "item"):
            yield block._replace(children=tuple(normalized(block.children)))
        else:
            yield block


def _with_lists_joined(blocks: Iterable[Block]) -> list[Block]:
    """Join lists that follow each other. Markdown starts a new one where the marker changes, but a writer does not."""
    joined: list[Block] = []
    for block in blocks:
        if joined and joined[-1].kind == block.kind == "list":
            joined[-1] = joined[-1]._replace(last=block.last, children=joined[-1].children + block.children)
        else:
            joined.append(block)
    return joined


def with_long_headings_as_text(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the blocks, where a long heading with nothing below it becomes the text of a section with no name."""
    for block, following in zip_longest(blocks, blocks[1:]):
        is_empty = following is None or (following.kind == "heading" and following.level <= block.level)
        if block.kind == "heading" and is_empty and len(block.text.encode()) >= LONG_HEADING:
            yield block._replace(text="")
            yield Block("paragraph", block.first, block.last, block.text)
        else:
            yield block


def _callout_body(quote: Block) -> Iterator[Block]:
    opening, *rest = quote.children
    marker = CALLOUT.match(opening.text)
    assert marker
    beside, below = marker[1].strip(), opening.text[marker.end() :]
    is_title = beside and (below or rest) and beside.count(" ") < MAX_CALLOUT_TITLE and "**" not in beside
    if text := f"{f'**{beside}:**' if is_title else beside} {below}".strip():
        yield opening._replace(text=text)
    yield from rest


def _with_starred_labels(paragraph: Block) -> Block:
    """Write a record's `__Fix:__` as `**Fix:**`."""
    if "__" not in paragraph.text:
        return paragraph

    def starred(label: re.Match[str]) -> str:
        return f"**{label[1]}**" if role_of(label[1]) else label[0]

    return paragraph._replace(text=outside_code(paragraph.text, lambda part: UNDERSCORED_LABEL.sub(starred, part)))


def _fields(paragraph: Block) -> Iterator[Block]:
    """Cut a paragraph that opens with a field's label before each further label that stands inside a line."""
    text = paragraph.text
    if text.count(":") + text.count("：") < 2 or not label_in(text).role:
        yield paragraph
        return
    labels = JOINED_LABEL.finditer(without_code(text))
    cuts = [label.start() for label in labels if role_of(label[1] or label[2] or label[3])]
    for start, end in pairwise([0, *cuts, len(text)]):
        first, last = (paragraph.first + text.count("\n", 0, offset) for offset in (start, end))
        yield Block("paragraph", first, last, text[start:end].strip())
