"""Decide at each gap between two passages whether the same memory goes on.

A linear model gives the odds, from `weights.txt`: a feature, a tab, and its weight in hundredths of a log-odd.
What the note or the ledger makes certain overrules it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise, repeat
from pathlib import Path
from typing import NamedTuple

from memdraft.files.weights import weight_rows
from memdraft.ingest.headings import plain_heading
from memdraft.ingest.labels import label_of
from memdraft.ingest.splitting.features import Gap
from memdraft.ingest.splitting.passages import Passage, shared_count
from memdraft.ingest.splitting.rules import AFTERTHOUGHT, announces
from memdraft.ingest.splitting.units import TURNING_COLUMN, is_table_of_records
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block
from memdraft.markdown.inline import digest

WEIGHTS = Path(__file__).with_name("weights.txt")
CERTAIN = 1000
LIST_BIAS = 60
"""Taken off the odds of joining two items: unrelated rules in one entry do more harm than related ones in two."""
MAX_TWINS = 30
"""How many passages with the same words are tried as the end of a settled memory."""
MAX_ROWS = 20
"""A longer table is too much for one entry, so its rows stand alone."""
SHORT_CELL = 50
CLAIM_BYTES = 42
LEANING = 150
"""Odds that decide a gap firmly, though not for certain."""
POINTS_BACK = lazy(
    r"(?:This|That|It) (?:is|was|also|means|causes?|caused|breaks|broke|makes|made|leads|led|\w+s the)\b"
)
NOT_WORDS = lazy(r"[\W_]+")

Weights = Mapping[str, int]


class Run(NamedTuple):
    """Locates the passages of one memory."""

    start: int
    end: int
    margins: tuple[int, int, int]
    """How sure the cut above, the weakest join inside and the cut below are, in hundredths of a log-odd."""


class GapModel:
    """Scores gaps, from the weights of each setting."""

    def __init__(self, weights: Weights) -> None:
        self._settings: dict[str, dict[str, int]] = defaultdict(dict)
        for feature, weight in weights.items():
            setting, _, name = feature.partition("/")
            self._settings[setting][name] = weight
        self._weights_in = cache(self._added_up)

    def score(self, gap: Gap) -> int:
        """Return the sum of the weights of a gap's features."""
        return sum(map(self._weights_in(gap.settings).get, gap.names, repeat(0)))

    def _added_up(self, settings: tuple[str, ...]) -> dict[str, int]:
        sums: Counter[str] = Counter()
        for setting in settings:
            sums.update(self._settings[setting])
        return sums


@cache
def shipped_model() -> GapModel:
    """Load the weights that come with memdraft."""
    return GapModel({name: int(weight) for name, weight in weight_rows(WEIGHTS.read_text("utf-8")).items()})


def join_odds(passages: Sequence[Passage], gaps: Sequence[Gap], by_rules: Sequence[bool], model: GapModel) -> list[int]:
    """Return the log-odds, in hundredths, that each passage goes on with the one before. The first never does.

    `by_rules` says the same of each passage, as the rules see it.
    """
    odds = [-CERTAIN, *map(model.score, gaps)]
    lists: dict[int, list[int]] = defaultdict(list)
    for position, passage in enumerate(passages):
        if passage.listing:
            lists[id(passage.listing)].append(position)
    for first, *others in lists.values():
        if others:
            _agree_within_list(passages, others, odds)
            _keep_lead_in_with_whole_list(passages, first, min(odds[position] for position in others), odds)
    for position in range(1, len(passages)):
        if _leans_on_previous(passages[position - 1], passages[position], by_rules[position]):
            odds[position] = max(odds[position], LEANING)
    return odds


def _agree_within_list(passages: Sequence[Passage], positions: Sequence[int], odds: list[int]) -> None:
    """Make the gaps between the items of a list, or the rows of a table, vote together."""
    first = passages[positions[0]]
    mean = sum(odds[position] for position in positions) // len(positions)
    for position in positions:
        if first.kind == "row":
            odds[position] = _table_odds(first.containers[0], mean)
        else:
            odds[position] = (odds[position] + mean) // 2 - (0 if _has_claim_above(first) else LIST_BIAS)


def _table_odds(table: Block, mean: int) -> int:
    """Cut a table of records or a long one into rows, and keep one of short cells, or of dos and don'ts, whole."""
    if len(table.children) > MAX_ROWS + 1 or is_table_of_records(table):
        return -CERTAIN
    is_lookup = all(len(cell.text) <= SHORT_CELL for row in table.children for cell in row.children)
    is_contrast = any(TURNING_COLUMN.search(cell.text) for cell in table.children[0].children)
    return max(mean, LEANING) if is_lookup or is_contrast else mean


def _has_claim_above(passage: Passage) -> bool:
    """Tell whether the passage's heading is as long as a sentence, which its bullets then tend to explain."""
    return len(plain_heading(passage.sections[-1].title).encode()) >= CLAIM_BYTES


def _keep_lead_in_with_whole_list(passages: Sequence[Passage], first: int, weakest: int, odds: list[int]) -> None:
    lead = passages[first - 1]
    if first and lead.sections[-1] is passages[first].sections[-1] and lead.block.kind == "paragraph":
        if weakest <= 0:
            odds[first] = min(odds[first], weakest)
        elif announces(lead.block):
            odds[first] = max(odds[first], weakest)


def _leans_on_previous(previous: Passage, passage: Passage, by_rules: bool) -> bool:
    """Tell whether a passage gives the reason or the fix for the one before, or opens by pointing at it."""
    if passage.sections[-1] is not previous.sections[-1] or passage.block.kind != "paragraph":
        return False
    if by_rules and label_of(passage.block).role in ("why", "how"):
        return True
    opens_list = len(passage.containers) > len(previous.containers)
    return not opens_list and bool(AFTERTHOUGHT.match(passage.text) or POINTS_BACK.match(passage.text))


def span_mark(run: Sequence[Passage]) -> str:
    """Name a memory's extent by hashes of its first and last passage, as the ledger stores it."""
    first = _mark(run[0])
    return f"{first}-{_mark(run[-1]) if len(run) > 1 else first}"


def _mark(passage: Passage) -> str:
    """Hash a passage's letters and digits, which formatters leave alone."""
    return digest(NOT_WORDS.sub("", passage.text)[:400] or passage.text)


def keep_settled(
    passages: Sequence[Passage], odds: list[int], by_rules: Sequence[bool], spans: Collection[str]
) -> None:
    """Restore the boundaries of each memory in the ledger that a new neighbour, or new weights, would have moved.

    Such a memory still grows by what both the rules and the model join to it, such as a reason added below it.
    """
    found = [(run, span_mark(passages[run.start : run.end])) for run in runs(passages, odds)]
    moved = set(spans) - {mark for _, mark in found}
    unmoved = {position for run, mark in found if mark in spans for position in range(run.start, run.end)}
    for start, last in _extents(passages, moved) if moved else ():
        if unmoved.isdisjoint(range(start, last + 1)):
            for inside in range(start + 1, last + 1):
                odds[inside] = max(odds[inside], 1)
            for edge in (start, last + 1):
                if edge < len(odds) and not by_rules[edge]:
                    odds[edge] = min(odds[edge], 0)


def _extents(passages: Sequence[Passage], spans: Collection[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions of the first and last passage of each span, taking the nearest two that fit."""
    positions: dict[str, list[int]] = defaultdict(list)
    for position, passage in enumerate(passages):
        positions[_mark(passage)].append(position)
    for span in sorted(spans):
        first, _, last = span.partition("-")
        pairs = [(start, end) for start in positions[first][:MAX_TWINS] for end in positions[last][:MAX_TWINS]]
        if in_order := [(start, end) for start, end in pairs if start <= end]:
            yield min(in_order, key=lambda pair: pair[1] - pair[0])


def runs(passages: Sequence[Passage], odds: Sequence[int]) -> Iterator[Run]:
    """Cut the passages where the odds are against a join, or where the memory could not be written as one."""
    cuts = [0]
    for position in range(1, len(passages)):
        if odds[position] <= 0 or not _can_go_on(passages, cuts[-1], position):
            cuts.append(position)
    odds = [*odds, -CERTAIN]
    for start, end in pairwise([*cuts, len(passages)]):
        yield Run(start, end, (-odds[start], min(odds[start + 1 : end], default=CERTAIN), -odds[end]))


def _can_go_on(passages: Sequence[Passage], start: int, position: int) -> bool:
    """Tell whether a memory may take in a passage. One that began inside a sub-list or a section stays in it."""
    first, passage = passages[start], passages[position]
    if first.containers:
        own = 2 if first.opens_item else int(first.kind == "row")  # Its list and item, or its table.
        if shared_count(first.containers, passage.containers) < len(first.containers) - own:
            return False
    leaves_section = shared_count(first.sections, passage.sections) < len(first.sections)
    return not (leaves_section and start and passages[start - 1].sections[-1] is first.sections[-1])
