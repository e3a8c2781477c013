"""Split a note's blocks into the units of its memories."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from memdraft.ingest.splitting.boundaries import CERTAIN, LEANING, GapModel, join_odds, keep_settled, runs, span_mark
from memdraft.ingest.splitting.features import describe_gaps
from memdraft.ingest.splitting.normalize import normalized, with_long_headings_as_text
from memdraft.ingest.splitting.outline import Unit, outline
from memdraft.ingest.splitting.passages import passages_of
from memdraft.ingest.splitting.rules import split_by_rules
from memdraft.ingest.splitting.units import unit_of
from memdraft.markdown.blocks import Block
from memdraft.markdown.front_matter import FrontMatter


class Splitter:
    """Holds one note as passages, with the features of the gaps between them."""

    def __init__(self, blocks: Sequence[Block], header: FrontMatter) -> None:
        root = outline(normalized(with_long_headings_as_text(blocks)))
        self.header = header
        self.breaks = {block.last for block in blocks if _ends_in_break(block)}
        """The lines that are a thematic break, such as `---`."""
        self.passages = list(passages_of(root))
        self.rule_units = list(split_by_rules(root, header))
        owner = {line: number for number, unit in enumerate(self.rule_units) for line in unit.lines}
        self.owners = [owner.get(passage.block.first, ~n) for n, passage in enumerate(self.passages)]
        """For each passage, the number of the rules' unit that holds it. It is negative where none does."""
        shapes = [self.rule_units[number].shape if number >= 0 else "" for number in self.owners]
        named = bool(header.text("name", "id"))
        self.gaps = describe_gaps(self.passages, list(zip(self.owners, shapes, strict=True)), named)

    def units(
        self, model: GapModel, spans: Collection[str], remembered: Collection[int], fixed: Sequence[Unit]
    ) -> list[Unit]:
        """Return the units in the order of the note.

        `spans` are the ledger's marks of settled memories. Each line in `remembered` opens a bullet that was written
        as one memory. The `fixed` units stay as they are, and the rest of the note is split around them.
        """
        if not self.passages or (len(self.rule_units) == 1 and self.header.text("id")):
            return list(fixed) or self.rule_units
        by_rules = [False, *(one == other for one, other in pairwise(self.owners))]
        odds = join_odds(self.passages, self.gaps, by_rules, model)
        self._cut_at_breaks(odds)
        if spans:
            keep_settled(self.passages, odds, by_rules, spans)
        if remembered:
            self._keep_bullets_whole(odds, remembered)
        taken = {line for unit in fixed for line in unit.lines}
        is_taken = [passage.block.first in taken for passage in self.passages]
        for position in range(1, len(odds)):
            if is_taken[position] or is_taken[position - 1]:
                odds[position] = min(odds[position], 0)
        units = list(fixed)
        for start, end, margins in runs(self.passages, odds):
            if not is_taken[start]:
                unit = self._rule_unit(start, end) or unit_of(self.passages, start, end)
                units.append(unit._replace(margins=margins, span=span_mark(self.passages[start:end])))
        return sorted(units, key=lambda unit: unit.blocks[0].first)

    def _cut_at_breaks(self, odds: list[int]) -> None:
        """Cut where the writer drew a line through a section. Between sections, the model decides."""
        for position, (above, below) in enumerate(pairwise(self.passages), 1):
            between = range(above.block.last + 1, below.block.first)
            if above.sections[-1] is below.sections[-1] and not self.breaks.isdisjoint(between):
                odds[position] = min(odds[position], -LEANING)

    def _keep_bullets_whole(self, odds: list[int], lines: Collection[int]) -> None:
        items = [p.containers[1].first if len(p.containers) > 1 else 0 for p in self.passages]
        for position in range(1, len(odds)):
            above, below = items[position - 1 : position + 1]
            if above in lines or below in lines:
                odds[position] = CERTAIN if above == below else -CERTAIN

    def _rule_unit(self, start: int, end: int) -> Unit | None:
        """Return the rules' unit of just these passages, if they have one. A row is worded anew."""
        number = self.owners[start]
        neighbours = [*self.owners[max(start - 1, 0) : start], *self.owners[end : end + 1]]
        if number < 0 or self.owners[end - 1] != number or number in neighbours:
            return None
        unit = self.rule_units[number]
        return None if unit.shape in ("row", "quote") else unit


def _ends_in_break(block: Block) -> bool:
    """Tell whether a block is a break, or text directly above one, which Markdown reads as an underlined heading."""
    return block.kind == "rule" or (block.kind == "heading" and block.last > block.first)
