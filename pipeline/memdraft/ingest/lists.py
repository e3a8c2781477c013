"""Lists and tables: many memories when each item stands alone, one when the items are steps or parts."""

import re
from collections.abc import Iterator, Sequence

from memdraft.ingest.labels import first_word, label_of
from memdraft.ingest.outline import Heading, Unit
from memdraft.ingest.word_lists import IMPERATIVES, SUBJECTLESS
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block

Headings = tuple[Heading, ...]

SEQUENCE = lazy(
    r"(?i)\bsteps?\b|\border\b|how to|procedure|process\b|workflow|\bflow\b|checklist|runbook|sequence|^to \w+"
    r"|^(?:before|after)\b|^(?:add|creat|releas|deploy|rotat|restor|sett|publish|upgrad)ing\b|手順|步骤|流程|순서"
)
CHECKLIST = lazy(r"(?i)checklist|チェックリスト|清单")
COLLECTION = lazy(
    r"(?i)\b(?:rules|principles|lessons|learnings|guidelines|conventions|decisions|gotchas|pitfalls|notes|issues"
    r"|practices|standards|patterns|tips|constraints|requirements|priorities|next steps|mistakes|insights)\b|规则|原则"
)
AFTERTHOUGHT = lazy(
    r"(?:Th(?:is|at)(?: is|'s) (?:because|why)|Except\b|Otherwise\b|The reason is|The (?:only )?exception)"
)
OPEN_ENDED = lazy(r"(?i)\b(?:that|are|is|be|with|for|of|includes?|should|must|contains?|has|have|to|by)\W*:\W*$")


def is_procedure(block: Block, headings: Headings) -> bool:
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


def is_set_of_claims(block: Block, headings: Headings) -> bool:
    """Whether a list's items are memories of their own."""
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
    """A few fragments with no subject: "Uses a proxy", "Requires credentials", "Slower"."""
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


def split_list(block: Block, headings: Headings, trailing: Sequence[Block] = ()) -> Iterator[Unit]:
    """One memory an item. A reason or an exception goes with the item before it, and an example with the last."""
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
        if is_set_of_claims(blocks[1], below):
            for number, unit in enumerate(split_list(blocks[1], below)):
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


def split_table(table: Block, headings: Headings) -> Iterator[Unit]:
    """Each row as a sentence that keeps its column names."""
    names = [cell.text.strip("* ") for cell in table.children[0].children]
    for row in table.children[1:]:
        cells = [(name, cell.text) for name, cell in zip(names, row.children, strict=False) if cell.text.strip("-— ")]
        if text := "; ".join(f"{name}: {value}" if name else value for name, value in cells if name != "#"):
            yield Unit((Block("paragraph", row.first, row.last, text),), headings, "row")
