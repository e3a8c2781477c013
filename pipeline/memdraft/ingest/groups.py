"""Split the blocks under one heading: prose with what belongs to it, bullets, steps and table rows."""

import re
from collections.abc import Iterator, Sequence

from memdraft.ingest.headings import plain_heading, topic_words
from memdraft.ingest.labels import first_word, label_of
from memdraft.ingest.lists import Headings, is_procedure, is_set_of_claims, split_list, split_table
from memdraft.ingest.outline import WIDE, Heading, Unit
from memdraft.ingest.word_lists import IMPERATIVES, POINTERS
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block, to_markdown

LISTS = ("list", "steps")
EXAMPLE = lazy(r"(?i)\W*(?:for example|e\.g\.|see\b|(?:examples?|good|bad|wrong|(?:in)?correct)\b[^.]*:\W*$)")


def split_blocks(blocks: Sequence[Block], headings: Headings, alone: bool) -> Iterator[Unit]:
    """`alone`: nothing else stands under the last heading, so it is the title of a single memory."""
    groups = list(_groups(blocks, headings))
    if alone and _tell_one_story(groups, headings):
        groups = [list(blocks)]
    for group in groups:
        yield from _units(group, headings, alone and len(groups) == 1)


def _tell_one_story(groups: list[list[Block]], headings: Headings) -> bool:
    """A few paragraphs that develop their heading: it is a claim itself, or they explain a piece of code."""
    title = plain_heading(headings[-1].text)
    if not (1 < len(groups) <= 4 and topic_words(title)) or any(group[0].kind != "paragraph" for group in groups):
        return False
    if any(_comes_apart(block, headings) for group in groups for block in group):
        return False
    leads = [group[0] for group in groups]
    if sum(bool(label_of(lead).text) for lead in leads) > 1 or all(first_word(p.text) in IMPERATIVES for p in leads):
        return False
    is_sentence = title.count(" ") >= 4 or sum(char >= WIDE for char in title) >= 12
    is_claim = is_sentence and not re.search(r"\d\d", headings[-1].text)
    return is_claim or sum(any(block.kind == "code" for block in group) for group in groups) == 1


def _groups(blocks: Sequence[Block], headings: Headings) -> Iterator[list[Block]]:
    group: list[Block] = []
    for block in blocks:
        if group and not _belongs(block, group, headings):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def _belongs(block: Block, group: list[Block], headings: Headings) -> bool:
    """Whether a block goes on with what the group says."""
    label, previous = label_of(block), group[-1]
    if label.role == "meta" and label.text.lower().startswith(("related", "see also")):
        return False
    if block.kind == previous.kind == "quote":
        return False
    if block.kind in ("code", "quote") or label.role in ("why", "how", "detail", "meta"):
        return not (label.role and _repeats_field(block, group)) and label_of(group[0]).role != "meta"
    if block.kind != "paragraph":
        if previous.kind == "code" and group[0].kind == "steps":
            return block.kind == "steps" and block.level > 1
        return previous.kind == "paragraph" and (_announces(previous) or _elaborates(block, group, headings))
    if label.text:
        return bool(label.role) and label_of(group[0]).role == "detail"
    goes_on = previous.kind != "paragraph" and block.text[0].islower()
    leans = first_word(block.text) in POINTERS or goes_on or EXAMPLE.match(block.text)
    announced = previous.kind == "paragraph" and _announces(previous)
    return bool(leans) or announced or (len(group) == 1 and previous.kind == "code")


def _repeats_field(block: Block, group: list[Block]) -> bool:
    label = label_of(block)
    return label.role == "how" and label_of(group[0]).text == label.text


def _announces(paragraph: Block) -> bool:
    label = label_of(paragraph)
    return paragraph.text.rstrip("*_ ").endswith((":", "：")) or bool(
        label.text and not label.rest and paragraph.text.rstrip("*")[-1] not in ".。!"
    )


def _only_announces(paragraph: Block) -> bool:
    is_rule = first_word(paragraph.text) in IMPERATIVES and "`" in paragraph.text and "follow" not in paragraph.text
    return _announces(paragraph) and not is_rule


def _elaborates(block: Block, group: list[Block], headings: Headings) -> bool:
    """A list after a statement belongs to it when the list is its steps, or its items do not stand alone."""
    return block.kind in LISTS and len(group) == 1 and not is_set_of_claims(block, headings)


def _units(group: list[Block], headings: Headings, titled: bool) -> Iterator[Unit]:
    lead = group[0]
    if lead.kind == "paragraph" and len(group) > 1 and not label_of(lead).role:
        led = (*headings, Heading(lead.text, lead.first))
        if _comes_apart(group[1], led) and not any(label_of(block).role == "why" for block in group):
            yield Unit((lead,), headings, "lead-in" if _only_announces(lead) else "paragraph")
            yield from _units(group[1:], led if _announces(lead) else headings, False)
            return
    if lead.kind == "table":
        yield from split_table(lead, headings)
        yield from split_blocks(group[1:], headings, False)
    elif lead.kind in LISTS and _comes_apart(lead, headings) and not _shares_a_reason(group):
        own = group[1:] if _illustrates(group[1:], lead) else []
        yield from split_list(lead, headings, own)
        yield from split_blocks(group[1 + len(own) :], headings, False)
    else:
        yield Unit(tuple(group), headings, _shape(group, headings), titled)


def _shares_a_reason(group: list[Block]) -> bool:
    return len(group[0].children) <= 6 and any(label_of(block).role == "why" for block in group[1:])


def _illustrates(below: list[Block], listing: Block) -> bool:
    """Whether what follows a list is about its last item, and not about the whole of it."""
    if len(listing.children) == 1 or not below:
        return True
    last, example = to_markdown(listing.children[-1].children), to_markdown(below)
    names = re.findall(r"`(\w+[._(A-Z][\w.]*)", last)
    return last.endswith(":") or below[0].kind == "code" or any(name in example for name in names)


def _comes_apart(block: Block, headings: Headings) -> bool:
    if block.kind == "table":
        return len(block.children) > 4
    return block.kind in LISTS and is_set_of_claims(block, headings)


def _shape(group: list[Block], headings: Headings) -> str:
    led = (*headings, Heading(group[0].text, group[0].first)) if group[0].kind == "paragraph" else headings
    if any(block.kind in LISTS and is_procedure(block, led) for block in group[:3]):
        return "steps"
    if group[0].kind == "paragraph":
        return "lead-in" if len(group) == 1 and _announces(group[0]) and len(group[0].text) < 120 else "paragraph"
    return {"code": "code", "quote": "quote"}.get(group[0].kind, "listing")
