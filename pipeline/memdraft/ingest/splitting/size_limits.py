"""Keep each memory within the limits of a candidate. Nothing is cut off: it goes on in the next one."""

from collections.abc import Iterator

from memdraft.ingest.fields import Fields, read_fields
from memdraft.ingest.splitting.outline import Unit
from memdraft.markdown.blocks import Block, to_markdown
from memdraft.model import MAX_FACT, MAX_FIELD

# Leaves room for links, which grow when they become paths from the root.
ROOM = MAX_FACT - 1000


def within_limits(unit: Unit) -> Iterator[tuple[Unit, Fields]]:
    """Yield the unit with its fields or, if it is too long, each of its pieces."""
    fields = Fields(unit.blocks[0].text, "", "", (), "") if unit.shape == "row" else read_fields(unit.blocks)
    if len(fields.fact) <= ROOM and max(len(fields.why), len(fields.how)) <= MAX_FIELD - 500:
        yield unit, fields
        return
    for blocks in _runs(unit.blocks):
        text = to_markdown(blocks)
        shape = unit.shape if len(text) <= ROOM else "over-long"
        for piece in _pieces(text):
            yield unit._replace(blocks=blocks, shape=shape), Fields(piece, "", "", fields.labels, "")


def _runs(blocks: tuple[Block, ...]) -> Iterator[tuple[Block, ...]]:
    """Yield runs of whole blocks that fit, or a single block that does not."""
    run: list[Block] = []
    size = 0
    for block in (part for whole in blocks for part in _items_if_long(whole)):
        length = len(to_markdown([block])) + 2
        if run and size + length > ROOM:
            yield tuple(run)
            run, size = [], 0
        run.append(block)
        size += length
    yield tuple(run)


def _items_if_long(block: Block) -> list[Block]:
    if block.kind not in ("list", "steps") or len(to_markdown([block])) <= ROOM:
        return [block]
    numbered = enumerate(block.children, block.level)
    return [Block(block.kind, item.first, item.last, "", (item,), number) for number, item in numbered]


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > ROOM:
        cut = max(text.rfind(" ", start, start + ROOM), text.rfind("\n", start, start + ROOM))
        end = cut + 1 if cut > start + ROOM // 2 else start + ROOM
        yield text[start:end]
        start = end
    yield text[start:]
