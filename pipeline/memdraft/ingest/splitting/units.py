"""Make the unit of one memory from a run of passages: its blocks, its shape and the headings above it."""

import re
from collections.abc import Iterator, Sequence

from memdraft.ingest.labels import label_of
from memdraft.ingest.splitting.outline import Heading, Unit
from memdraft.ingest.splitting.passages import Passage, blocks_of, shared_count
from memdraft.ingest.splitting.rules import LISTS, announces, is_procedure, only_announces, shape_of
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block

COLUMN_LABELS = {
    "Date": (
        r"^(?:date|day|time|week|sprint|session|added|logged|status|source|author|owner|who|datum|severity"
        r"|priority|#|no\.?|id|日期|日付|状态)$"
    ),
    "Why": r"\b(?:why|reasons?|reasoning|rationale|cause)\b|原因|理由|причина",
    "Fix": (
        r"\b(?:fix|cure|remedy|solution|workaround|resolution|mitigation|prevention|instead|what to do|next time)\b"
        r"|lösung|解决|対策|修复|решение"
    ),
    "Problem": r"\b(?:problem|issue|symptoms?|mistake|error|bug|gotcha|pitfall|trap|wrong|risk)\b|问题|問題|症状|现象",
    "Decision": r"\b(?:decision|choice)\b|决策|決定",
    "Lesson": r"\b(?:lessons?|learnings?|insight|finding)\b|^rules?$|教训|教訓",
}
"""The field that a table's column stands for, by the words of its name. `Date` takes all metadata."""
TURNING_COLUMN = lazy(
    r"(?i)\b(?:do|don.?t|not|never|avoid|bad|wrong|incorrect|forbidden|banned|deprecated|old|legacy|before|instead|anti"
    r"|if|when|myth|ng)\b|[❌✗🚫]|禁止|不要|错误|旧"
)
"""A first column whose cells would say the opposite, or too much, without its name."""
CLAIMS = ("Problem", "Decision", "Lesson")


def unit_of(passages: Sequence[Passage], start: int, end: int) -> Unit:
    """Build the unit of `passages[start:end]`."""
    run = passages[start:end]
    first = run[0]
    sections = first.sections[: shared_count(first.sections, run[-1].sections)]
    headings = tuple(Heading(s.title, s.heading.first) for s in sections if s.heading)
    headings += tuple(_lead_ins(passages, start))
    if len(run) == 1 and first.kind == "row":
        return _row_unit(first.containers[0], first.block, headings)
    neighbours = [*passages[max(start - 1, 0) : start], *passages[end : end + 1]]
    alone = not any(shared_count(other.sections, sections) == len(sections) for other in neighbours)
    blocks = _unwrapped(blocks_of(run))
    return Unit(tuple(blocks), headings, _shape(run, blocks, headings), alone and sections[-1].heading is not None)


def is_table_of_records(table: Block) -> bool:
    """Tell whether each row is a claim of its own, such as a problem with its remedy."""
    labels = _column_labels(table)
    return any(label in CLAIMS for label in labels) and bool({"Why", "Fix", "Date"} & set(labels))


def _lead_ins(passages: Sequence[Passage], start: int) -> Iterator[Heading]:
    """Yield the text that introduces a list item: the paragraph above its list, and the items that it is under."""
    first = passages[start]
    if not first.containers:
        return
    blocks = first.sections[-1].blocks
    position = next(n for n, block in enumerate(blocks) if block is first.containers[0])
    if position and (lead := blocks[position - 1]).kind == "paragraph" and announces(lead):
        yield Heading(lead.text, lead.first)
    for item in first.containers[1::2]:
        if (lead := item.children[0]).kind == "paragraph" and lead is not first.block:
            yield Heading(lead.text.rstrip(":： ") + ":", lead.first)


def _unwrapped(blocks: list[Block]) -> list[Block]:
    """Take the text of a memory out of the one item, or the quote, that it opens with."""
    opening = blocks[0]
    if opening.kind == "list" and len(opening.children) == 1:
        return [*opening.children[0].children, *blocks[1:]]
    if opening.kind == "quote" and opening.children:
        return [*opening.children, *blocks[1:]]
    return blocks


def _shape(run: Sequence[Passage], blocks: list[Block], headings: tuple[Heading, ...]) -> str:
    roles = {label_of(passage.block).role for passage in run}
    roles |= {label_of(block).role for block in blocks if block.kind == "heading"}
    if len(roles & {"main", "why", "how"}) > 1 and not (run[0].containers and blocks[0].kind == "paragraph"):
        return "record"
    if len(blocks) == 1 and blocks[0].kind == "paragraph" and only_announces(blocks[0]):
        return "lead-in"
    if run[0].containers and blocks[0].kind == "paragraph":
        led = (Heading(blocks[0].text, blocks[0].first),)
        return "steps" if any(b.kind == "steps" and is_procedure(b, led) for b in blocks[1:2]) else "bullet"
    if blocks[0].kind == "heading":
        return "steps" if any(b.kind in LISTS and is_procedure(b, headings) for b in blocks) else "paragraph"
    return shape_of(blocks, headings)


def _column_labels(table: Block) -> list[str]:
    names = (cell.text.strip("* ").lower() for cell in table.children[0].children)
    return [next((label for label, words in COLUMN_LABELS.items() if re.search(words, name)), "") for name in names]


def _row_unit(table: Block, row: Block, headings: tuple[Heading, ...]) -> Unit:
    """Write a row as a record where its columns are fields, and else as its first cell with the others after it."""
    names = [cell.text.strip("* ") for cell in table.children[0].children]
    columns = zip(names, _column_labels(table), (cell.text for cell in row.children), strict=False)
    cells = [(name, label, text) for name, label, text in columns if text.strip("-— ") and name != "#"]
    if is_table_of_records(table) and any(label in CLAIMS for _, label, _ in cells):
        order = [*CLAIMS, "", "Why", "Fix", "Date"]
        cells.sort(key=lambda cell: order.index(cell[1]))
        texts, shape = [f"{label or name}: {text}" for name, label, text in cells], "record"
    else:
        texts, shape = [_row_sentence(cells)], "row"
    return Unit(tuple(Block("paragraph", row.first, row.last, text) for text in texts), headings, shape)


def _row_sentence(cells: Sequence[tuple[str, str, str]]) -> str:
    """Join a row's cells, each given as its column's name, its column's label and its text."""
    if len(cells) < 2:
        return "".join(text for _, _, text in cells)
    subject = next((cell for cell in cells if cell[1] != "Date"), cells[0])
    others = [cell for cell in cells if cell is not subject]
    details = "; ".join(f"{name}: {text}" if name else text for name, _, text in others)
    opening = f"{subject[0]}: {subject[2]}" if TURNING_COLUMN.search(subject[0]) else subject[2]
    return f"{opening} — {details}"
