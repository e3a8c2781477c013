"""Split a note into memories. The first rule that sees one memory in a whole section takes it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memdraft.ingest.groups import LISTS, split_blocks
from memdraft.ingest.labels import Label, field_name, label_of, role_of_heading
from memdraft.ingest.outline import Heading, Section, Unit
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block
from memdraft.markdown.front_matter import FrontMatter

RUNBOOK = lazy(r"(?i)checklist|runbook|\bhow to\b|procedure|playbook|\bsteps\b|手順|步骤")
STEP = lazy(r"(?i)\W*(?:step|schritt|paso|étape|步骤|ステップ)\s*\d")
SHORT_FILE = 30
MAX_ITEMS = 20
"""Headings such as Description and Rule above more items than this hold a set of rules, not a record."""


class Surroundings(NamedTuple):
    headings: tuple[Heading, ...]
    repeated: frozenset[str]
    """Labels that recur in the note. They name fields, in whatever language."""


def split_note(root: Section, header: FrontMatter) -> Iterator[Unit]:
    top = root.subsections[0] if not root.blocks and len(root.subsections) == 1 else root
    if body := top.body():
        if _is_one_memory(top, header):
            yield Unit(tuple(body), _below((), top), "file", top is not root)
        else:
            counts = Counter(field_name(label.text) for label in _labels(body) if label.text and label.rest)
            yield from _split(root, Surroundings((), frozenset(name for name, n in counts.items() if n > 1)))


def _is_one_memory(top: Section, header: FrontMatter) -> bool:
    """Front matter names the file as one memory, and the body does not say otherwise."""
    if not (header.text("id") or (header.text("name", "title") and header.text("type", "description", "kind"))):
        return False
    body = top.body()
    roles = Counter(label_of(block).role for block in body)
    if roles["why"] > 1 or roles["how"] > 1 or any(not role_of_heading(section.title) for section in top.subsections):
        return False
    leads = sum(bool(label.text and not label.role) for label in _labels(body))
    if roles["why"] or roles["how"] or header.text("id"):
        return bool(roles["why"]) or (leads < 4 and body[0].kind != "list") or len(_labels(body)) < 3
    items = sum(len(block.children) for block in body if block.kind == "list")
    return body[0].kind != "list" and body[-1].last - body[0].first < SHORT_FILE and items < 5 and leads < 3


def _split(section: Section, around: Surroundings) -> Iterator[Unit]:
    around = around._replace(headings=_below(around.headings, section))
    titled = section.heading is not None
    for shape, applies in WHOLE_SECTION:
        if applies(section, around) and (body := section.body()):
            yield Unit(tuple(body), around.headings, shape, titled)
            return
    if _has_fields(section.blocks, around):
        yield Unit(tuple(section.blocks), around.headings, "record", titled)
    else:
        yield from split_blocks(section.blocks, around.headings, titled and not section.subsections)
    for subsection in section.subsections:
        yield from _split(subsection, around)


def _below(headings: tuple[Heading, ...], section: Section) -> tuple[Heading, ...]:
    return (*headings, Heading(section.title, section.heading.first)) if section.heading else headings


def _fields_as_headings(section: Section, around: Surroundings) -> bool:
    """Problem / Cause / Fix, Summary / Details, Context / Decision, or Wrong / Right, each under its own heading."""
    names = [field_name(subsection.title) for subsection in section.subsections]
    roles = [role for name in names if (role := role_of_heading(name))]
    if not roles or len(set(names)) < len(names) or "learnings" in names:
        return False
    if "how" in roles and any(re.match("(?:the )?(?:problem|symptom)", name) for name in names):
        return len(roles) * 3 >= len(names)
    if len(roles) * 2 < len(names) or sum(len(b.children) for b in section.body() if b.kind in LISTS) > MAX_ITEMS:
        return False
    if not set(roles) - {"detail", "meta"}:
        led = bool(section.blocks) and not any(len(b.children) > 2 for b in section.blocks if b.kind == "list")
        return len(roles) == len(names) and (led or (not section.blocks and roles.count("detail") > 1))
    return len(set(roles) - {"meta"}) > 1 or ("main" not in roles and len(roles) == len(names) and bool(section.blocks))


def _steps_as_headings(section: Section, around: Surroundings) -> bool:
    """ "Step 1" and "Step 2" as headings, or a checklist in parts."""
    titles = [subsection.title for subsection in section.subsections]
    if len(titles) < 2 or any(map(RUNBOOK.search, titles)):
        return False
    return sum(bool(STEP.match(title)) for title in titles) * 2 > len(titles) or bool(RUNBOOK.search(section.title))


def _has_fields(blocks: list[Block], around: Surroundings) -> bool:
    """Labelled paragraphs or bullets, none twice, that make up one record."""
    labels = _labels(blocks)
    fields = [label for label in labels if label.role or (label.rest and field_name(label.text) in around.repeated)]
    names = [field_name(label.text) for label in fields]
    claims = [label for label in fields if label.role not in ("meta", "detail")]
    if len(fields) < 2 or len(set(names)) < len(names) or not claims:
        return False
    others = sum(bool(label.text) for label in labels) - len(fields)
    loose = blocks[0].kind in LISTS and not labels[0].text
    return others < len(fields) and not loose and (any(label.role for label in claims) or len(fields) == len(labels))


def _labels(blocks: list[Block]) -> list[Label]:
    flat = [part for block in blocks for part in (block.children if block.kind == "list" else [block])]
    return [label_of(block) for block in flat if block.kind in ("paragraph", "item")]


WHOLE_SECTION: tuple[tuple[str, Callable[[Section, Surroundings], bool]], ...] = (
    ("record", _fields_as_headings),
    ("steps", _steps_as_headings),
)
