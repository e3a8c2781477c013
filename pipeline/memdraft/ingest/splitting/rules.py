"""Split a note by fixed rules: sections, then the blocks under a heading, then lists and tables.

The boundary model takes these boundaries as one of its features. They are also the boundaries of version 0.1,
whose memories are found again through them, so what these rules do must not change.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memdraft.ingest.headings import plain_heading, topic_words
from memdraft.ingest.labels import Label, field_name, first_word, label_of, role_of_heading
from memdraft.ingest.splitting.outline import Heading, Section, Unit
from memdraft.ingest.word_lists import IMPERATIVES, POINTERS, SUBJECTLESS
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block, to_markdown
from memdraft.markdown.front_matter import FrontMatter
from memdraft.markdown.inline import WIDE

RUNBOOK = lazy(r"(?i)checklist|runbook|\bhow to\b|procedure|playbook|\bsteps\b|手順|步骤")
STEP = lazy(r"(?i)\W*(?:step|schritt|paso|étape|步骤|ステップ)\s*\d")
SHORT_FILE = 30
MAX_ITEMS = 20
"""Headings such as Description and Rule above more items than this hold a set of rules, not a record."""
LISTS = ("list", "steps")
EXAMPLE = lazy(r"(?i)\W*(?:for example|e\.g\.|see\b|(?:examples?|good|bad|wrong|(?:in)?correct)\b[^.]*:\W*$)")
Headings = tuple[Heading, ...]

SEQUENCE = lazy(
    r"(?i)\bsteps?\b|\border\b|how to|procedure|process\b|workflow|\bflow\b|checklist|runbook|sequence|^to \w+"
    r"|^(?:before|after)\b|^(?:add|creat|releas|deploy|rotat|restor|sett|publish|upgrad)ing\b|手順|步骤|流程|순서"
)
"""A heading whose list is steps in order."""
CHECKLIST = lazy(r"(?i)checklist|チェックリスト|清单")
COLLECTION = lazy(
    r"(?i)\b(?:rules|principles|lessons|learnings|guidelines|conventions|decisions|gotchas|pitfalls|notes|issues"
    r"|practices|standards|patterns|tips|constraints|requirements|priorities|next steps|mistakes|insights)\b|规则|原则"
)
"""A heading whose list is separate items."""
AFTERTHOUGHT = lazy(
    r"(?:Th(?:is|at)(?: is|'s) (?:because|why)|Except\b|Otherwise\b|The reason is|The (?:only )?exception)"
)
"""An opening that adds a reason or an exception to the text before it."""
OPEN_ENDED = lazy(r"(?i)\b(?:that|are|is|be|with|for|of|includes?|should|must|contains?|has|have|to|by)\W*:\W*$")
"""A lead-in that its list must complete, such as "Every page must:"."""


class Surroundings(NamedTuple):
    headings: tuple[Heading, ...]
    repeated: frozenset[str]
    """Labels that recur in the note. They name fields, in whatever language."""


def split_by_rules(root: Section, header: FrontMatter) -> Iterator[Unit]:
    """Yield the blocks of each memory. The first rule that sees one memory in a whole section takes it."""
    top = root.subsections[0] if not root.blocks and len(root.subsections) == 1 else root
    if body := top.body():
        if _is_one_memory(top, header):
            yield Unit(tuple(body), _below((), top), "file", top is not root)
        else:
            counts = Counter(field_name(label.text) for label in _labels(body) if label.text and label.rest)
            yield from _split(root, Surroundings((), frozenset(name for name, n in counts.items() if n > 1)))


def _is_one_memory(top: Section, header: FrontMatter) -> bool:
    """Tell whether front matter names the file as one memory, and the body does not say otherwise."""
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
        yield from _split_blocks(section.blocks, around.headings, titled and not section.subsections)
    for subsection in section.subsections:
        yield from _split(subsection, around)


def _below(headings: tuple[Heading, ...], section: Section) -> tuple[Heading, ...]:
    return (*headings, Heading(section.title, section.heading.first)) if section.heading else headings


def _fields_as_headings(section: Section, around: Surroundings) -> bool:
    """Tell whether the subsections are the fields of one record, such as Problem, Cause and Fix."""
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
    """Tell whether the subsections are "Step 1" and "Step 2", or the parts of a checklist."""
    titles = [subsection.title for subsection in section.subsections]
    if len(titles) < 2 or any(map(RUNBOOK.search, titles)):
        return False
    return sum(bool(STEP.match(title)) for title in titles) * 2 > len(titles) or bool(RUNBOOK.search(section.title))


def _has_fields(blocks: list[Block], around: Surroundings) -> bool:
    """Tell whether labelled paragraphs or bullets make up one record, with no label twice."""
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


def _split_blocks(blocks: Sequence[Block], headings: Headings, alone: bool) -> Iterator[Unit]:
    """Split the blocks under one heading. With `alone`, the heading may be the title of a single memory."""
    groups = list(_groups(blocks, headings))
    if alone and _tell_one_story(groups, headings):
        groups = [list(blocks)]
    for group in groups:
        yield from _units(group, headings, alone and len(groups) == 1)


def _tell_one_story(groups: list[list[Block]], headings: Headings) -> bool:
    """Tell whether a few paragraphs are one memory: their heading is a claim, or they explain one piece of code."""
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
    """Tell whether a block goes on with what the group says."""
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
        return previous.kind == "paragraph" and (announces(previous) or _elaborates(block, group, headings))
    if label.text:
        return bool(label.role) and label_of(group[0]).role == "detail"
    goes_on = previous.kind != "paragraph" and block.text[0].islower()
    leans = first_word(block.text) in POINTERS or goes_on or EXAMPLE.match(block.text)
    announced = previous.kind == "paragraph" and announces(previous)
    return bool(leans) or announced or (len(group) == 1 and previous.kind == "code")


def _repeats_field(block: Block, group: list[Block]) -> bool:
    label = label_of(block)
    return label.role == "how" and label_of(group[0]).text == label.text


def announces(paragraph: Block) -> bool:
    """Tell whether a paragraph introduces what follows: it ends in a colon, or is a bare label."""
    label = label_of(paragraph)
    return paragraph.text.rstrip("*_ ").endswith((":", "：")) or bool(
        label.text and not label.rest and paragraph.text.rstrip("*")[-1] not in ".。!"
    )


def only_announces(paragraph: Block) -> bool:
    """Tell whether a paragraph introduces what follows, and is no rule in itself."""
    is_rule = first_word(paragraph.text) in IMPERATIVES and "`" in paragraph.text and "follow" not in paragraph.text
    return announces(paragraph) and not is_rule


def _elaborates(block: Block, group: list[Block], headings: Headings) -> bool:
    """Tell whether a list belongs to the statement above it: it is its steps, or its items do not stand alone."""
    return block.kind in LISTS and len(group) == 1 and not _is_set_of_claims(block, headings)


def _units(group: list[Block], headings: Headings, titled: bool) -> Iterator[Unit]:
    lead = group[0]
    if lead.kind == "paragraph" and len(group) > 1 and not label_of(lead).role:
        led = (*headings, Heading(lead.text, lead.first))
        if _comes_apart(group[1], led) and not any(label_of(block).role == "why" for block in group):
            yield Unit((lead,), headings, "lead-in" if only_announces(lead) else "paragraph")
            yield from _units(group[1:], led if announces(lead) else headings, False)
            return
    if lead.kind == "table":
        yield from _split_table(lead, headings)
        yield from _split_blocks(group[1:], headings, False)
    elif lead.kind in LISTS and _comes_apart(lead, headings) and not _shares_a_reason(group):
        own = group[1:] if _illustrates(group[1:], lead) else []
        yield from _split_list(lead, headings, own)
        yield from _split_blocks(group[1 + len(own) :], headings, False)
    else:
        yield Unit(tuple(group), headings, shape_of(group, headings), titled)


def _shares_a_reason(group: list[Block]) -> bool:
    return len(group[0].children) <= 6 and any(label_of(block).role == "why" for block in group[1:])


def _illustrates(below: list[Block], listing: Block) -> bool:
    """Tell whether what follows a list is about its last item, and not about the whole of it."""
    if len(listing.children) == 1 or not below:
        return True
    last, example = to_markdown(listing.children[-1].children), to_markdown(below)
    names = re.findall(r"`(\w+[._(A-Z][\w.]*)", last)
    return last.endswith(":") or below[0].kind == "code" or any(name in example for name in names)


def _comes_apart(block: Block, headings: Headings) -> bool:
    if block.kind == "table":
        return len(block.children) > 4
    return block.kind in LISTS and _is_set_of_claims(block, headings)


def shape_of(group: list[Block], headings: Headings) -> str:
    """Name the shape of a memory's blocks: steps, paragraph, lead-in, code, quote or listing."""
    led = (*headings, Heading(group[0].text, group[0].first)) if group[0].kind == "paragraph" else headings
    if any(block.kind in LISTS and is_procedure(block, led) for block in group[:3]):
        return "steps"
    if group[0].kind == "paragraph":
        return "lead-in" if len(group) == 1 and announces(group[0]) and len(group[0].text) < 120 else "paragraph"
    return {"code": "code", "quote": "quote"}.get(group[0].kind, "listing")


def is_procedure(block: Block, headings: Headings) -> bool:
    """Tell whether a list is the steps of one task, by its heading and how its items open."""
    above = headings[-1].text if headings else ""
    if len(block.children) < 2:
        return False
    if block.kind == "list":
        led = headings[-2:] if above.endswith(":") else headings[-1:]
        return any(CHECKLIST.search(heading.text) for heading in led)
    if COLLECTION.search(above) and not re.search(r"(?i)\border\b", above):
        return False
    openers = [first_word(label_of(item).text or _lead(item)) for item in block.children]
    if SEQUENCE.search(above) or {"then", "finally"} & set(openers):
        return True
    rules = sum(word in ("always", "never", "don't", "do", "avoid", "prefer", "use", "no") for word in openers)
    actions = sum(word in IMPERATIVES or not word for word in openers) - rules
    brief = all(_lead(item).isascii() and _lead(item).count(" ") < 5 for item in block.children)
    labelled = all(label_of(item).text for item in block.children)
    return not rules and not labelled and (actions * 3 >= len(openers) * 2 or brief)


def _is_set_of_claims(block: Block, headings: Headings) -> bool:
    """Tell whether a list's items are memories of their own."""
    if is_procedure(block, headings):
        return False
    above = headings[-1].text if headings else ""
    standing = sum(map(_stands_alone, block.children))
    if headings and _describes_heading(block):
        return False
    if not above.rstrip("*_ ").endswith((":", "：")):
        return standing > 0 or len(block.children) < 3 or not headings
    fields = sum(label_of(item).role in ("why", "how", "detail") for item in block.children)
    return standing * 3 >= len(block.children) * 2 and not fields and not _is_open(above)


def _describes_heading(block: Block) -> bool:
    """Tell whether a list is a few fragments with no subject, such as "Uses a proxy" and "Requires credentials"."""
    openers = [first_word(_lead(item)) for item in block.children]
    fragments = sum(word in SUBJECTLESS - {"must", "should"} for word in openers)
    return 2 < len(openers) < 6 and fragments > 1 and not IMPERATIVES.intersection(openers)


def _is_open(lead: str) -> bool:
    return bool(OPEN_ENDED.search(lead[-30:])) or (len(lead) > 60 and "`" in lead)


def _stands_alone(item: Block) -> bool:
    text = _lead(item)
    if first_word(text) in IMPERATIVES or label_of(item).text or not text.isascii():
        return True
    return text.count(" ") >= 3 or text.endswith(".") or ":" in text


def _lead(item: Block) -> str:
    return item.children[0].text if item.children else ""


def _split_list(block: Block, headings: Headings, trailing: Sequence[Block] = ()) -> Iterator[Unit]:
    """Yield a unit for each item. A reason or an exception joins the item before it, and an example the last."""
    groups: list[list[Block]] = []
    for item in block.children:
        role = label_of(item).role
        is_field = groups and role in ("why", "how") and label_of(groups[-1][0]).text != label_of(item).text
        if is_field or (groups and AFTERTHOUGHT.match(_lead(item))):
            groups[-1] += item.children
        elif item.children:
            groups.append(list(item.children))
    if groups:
        groups[-1] += trailing
    for group in groups:
        yield from _item_units(group, headings)


def _item_units(blocks: list[Block], headings: Headings) -> Iterator[Unit]:
    if len(blocks) == 2 and blocks[1].kind == "list" and _is_mere_heading(blocks[0]):
        below = (*headings, Heading(blocks[0].text.rstrip(":： ") + ":", blocks[0].first))
        if _is_set_of_claims(blocks[1], below):
            for number, unit in enumerate(_split_list(blocks[1], below)):
                yield unit if number else unit._replace(start=blocks[0].first)
            return
    led = (Heading(blocks[0].text, blocks[0].first),)
    ordered = any(block.kind == "steps" and is_procedure(block, led) for block in blocks[1:2])
    yield Unit(tuple(blocks), headings, "steps" if ordered else "bullet")


def _is_mere_heading(block: Block) -> bool:
    label = label_of(block)
    words = (label.text or block.text).split()
    return (
        block.kind == "paragraph" and not label.rest and len(words) <= 4 and first_word(block.text) not in IMPERATIVES
    )


def _split_table(table: Block, headings: Headings) -> Iterator[Unit]:
    """Yield each row as a sentence that keeps its column names."""
    names = [cell.text.strip("* ") for cell in table.children[0].children]
    for row in table.children[1:]:
        cells = [(name, cell.text) for name, cell in zip(names, row.children, strict=False) if cell.text.strip("-— ")]
        if text := "; ".join(f"{name}: {value}" if name else value for name, value in cells if name != "#"):
            yield Unit((Block("paragraph", row.first, row.last, text),), headings, "row")
