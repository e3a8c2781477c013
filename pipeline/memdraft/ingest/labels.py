"""Read the label that opens a paragraph or a bullet: `**Why:**`, `Root cause:`, `**Polling**:`."""

import re
from functools import lru_cache
from typing import NamedTuple

from memdraft.ingest.word_lists import ROLE_OF, ROLE_OF_WORD
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block
from memdraft.markdown.inline import bold_lead

PLAIN_LABEL = lazy(r"[^\w`\[(\"']{0,4}(\w[\w' -]{0,28}?)[*_]?\s?(?:[:：][*_]?(?:\s+|$)|：)")
"""A few words before a colon, after at most an emoji or emphasis."""
FIRST_WORD = lazy(r"[^\w`]{0,8}([^\W\d_][\w'’-]*+)(?![(/]|\.\w)")


class Label(NamedTuple):
    """Holds the label that opens a text, and the rest of that text."""

    text: str
    role: str
    """Its role as a record's field, if it names one."""
    rest: str


NO_LABEL = Label("", "", "")


@lru_cache(maxsize=512)
def label_in(text: str) -> Label:
    """Return the label that a text opens with, its role and the rest of the text."""
    if lead := bold_lead(text):
        return _label(*lead)
    if (":" in text[:34] or "：" in text[:12]) and (match := PLAIN_LABEL.match(text)):
        label = _label(match[1], text[match.end() :])
        return label if label.role else NO_LABEL
    return NO_LABEL


def _label(name: str, rest: str) -> Label:
    """Make a label. "Priority: high" is metadata, but "Priority:" before a whole sentence opens a claim."""
    role = role_of(name)
    claims = role == "meta" and field_name(name) in ("priority", "environment", "source") and rest.count(" ") > 4
    return Label(name, "" if claims else role, rest)


def label_of(block: Block) -> Label:
    """Return the label of a paragraph or a list item. A heading is its own label."""
    if block.kind == "heading":
        return Label(block.text.strip("*:： "), role_of_heading(block.text), "")
    if block.kind == "item" and block.children:
        block = block.children[0]
    return label_in(block.text) if block.kind == "paragraph" else NO_LABEL


@lru_cache(maxsize=512)
def field_name(label: str) -> str:
    """Reduce a label to its lower-case words, for looking it up."""
    return re.sub(r"^[\W\d_]+|\s*\(.*|[\W_]+$", "", label[:60].lower().replace("’", "'"))


def role_of(label: str) -> str:
    """Return the field that a label names: main, why, how, detail, meta, or ""."""
    return ROLE_OF.get(field_name(label), "")


@lru_cache(maxsize=512)
def role_of_heading(heading: str) -> str:
    """Return the field that a heading names, also in other words such as "The Real Cause"."""
    words = field_name(heading).split()
    near = (ROLE_OF_WORD[word] for word in words if word in ROLE_OF_WORD and len(words) <= 3 and ":" not in heading)
    return role_of(heading) or next(near, "")


def first_word(text: str) -> str:
    """Return a text's first word in lower case, or "" when it opens with code."""
    match = FIRST_WORD.match(text)
    return match[1].lower().replace("’", "'") if match else ""
