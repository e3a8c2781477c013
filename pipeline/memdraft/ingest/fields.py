"""Sort a memory's blocks into its fact, its reason and how to apply it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.ingest.labels import field_name, label_of
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block, to_markdown

BECAUSE = lazy(r"\b[Bb]ecause (?!of\b)(.{12,400}?)(?:\.(?: |$)|$)")


class Fields(NamedTuple):
    """Holds the parts of a memory's text."""

    fact: str
    why: str
    how: str
    labels: tuple[str, ...]
    meta: str
    """Dates, tags and related files. They are read, and kept out of the entry."""


def read_fields(blocks: Sequence[Block]) -> Fields:
    """Sort a memory's blocks into its fact, reason, how-to and metadata, by their labels."""
    if len(blocks) == 1 and blocks[0].kind == "paragraph" and not label_of(blocks[0]).role:
        return Fields(blocks[0].text, _stated_cause(blocks[0].text), "", (), "")
    parts: dict[str, list[Block]] = {"fact": [], "why": [], "how": [], "meta": []}
    labels, role, by_heading = [], "fact", False
    for block in _flattened(blocks):
        label = label_of(block)
        if block.kind == "heading" or (label.role and not by_heading):
            by_heading = block.kind == "heading"
            continues = label.role == "detail" and role != "meta" and not by_heading
            if not continues:
                role = label.role if label.role in parts else "fact"
            labels += [field_name(label.text)] if label.role else []
            if (label.role in ("why", "how", "main") and not parts[role]) or label.text == "Details":
                block = block._replace(kind="paragraph", text=label.rest)
        elif role == "meta" and not by_heading and block.kind == "paragraph":
            role = "fact"
        parts[role].append(block)
    fact, why, how, meta = map(to_markdown, parts.values())
    if not fact:
        return _without_fact(why, how, meta, tuple(labels))
    return Fields(fact, why or _stated_cause(fact), how, tuple(labels), meta)


def _without_fact(why: str, how: str, meta: str, labels: tuple[str, ...]) -> Fields:
    """Return the fields of a record that has no fact, where its how-to or its reason becomes the fact."""
    return Fields(how or why or meta, why if how else "", "", labels, meta)


def _flattened(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the blocks, with each list of labelled fields turned into paragraphs."""
    for block in blocks:
        roles = [label_of(item).role for item in block.children] if block.kind == "list" else []
        if roles and set(roles) - {"", "detail"} and sum(map(bool, roles)) * 2 >= len(roles):
            yield from (child for item in block.children for child in item.children)
        else:
            yield block


def _stated_cause(fact: str) -> str:
    match = BECAUSE.search(fact.partition("\n")[0]) if "ecause" in fact else None
    return match[1] if match and not match[1].count("`") % 2 else ""
