"""Rank memories, so that the best fill the draft's budget."""

from collections import defaultdict
from collections.abc import Sequence

from memdraft.config import Config
from memdraft.kinds import KINDS
from memdraft.planning.items import PlanItem
from memdraft.planning.wording import wording_fault
from memdraft.sources import RULE_VALUES, is_already_loaded

MIN_MERIT = 0.6
"""A memory with less merit is doubtful. docs/figures.md shows what other values would give."""
CROWDING = 0.05
"""What each better memory of the same note takes off the next."""


def strength(item: PlanItem) -> float:
    """Score a memory by its merit, confidence, kind, source, citations and repeats."""
    memory = item.memory
    candidate = memory.candidate
    value = memory.merit * (1 + candidate.confidence) * (1 + KINDS[memory.kind].value) / 4
    if candidate.source in RULE_VALUES or is_already_loaded(candidate.raw_path):
        value *= 0.8
    if item.missing:
        value *= 0.8
    return value * (1 + 0.15 * min(len(item.duplicates), 3)) if item.duplicates else value


def best_first(items: Sequence[PlanItem]) -> list[PlanItem]:
    """Sort items by strength. Equals keep the order in which they were read."""
    return sorted(items, key=strength, reverse=True)


def comparison_order(items: Sequence[PlanItem], max_compared: int | None) -> list[PlanItem]:
    """Order items for comparison, so that one note cannot fill all `max_compared` places."""
    if max_compared is None or len(items) <= max_compared:
        return best_first(items)
    scores = _crowded_scores(items)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _crowded_scores(items: Sequence[PlanItem]) -> dict[PlanItem, float]:
    """Score items by strength, less a penalty for each stronger memory of the same note."""
    notes: dict[str, list[PlanItem]] = defaultdict(list)
    for item in items:
        notes[item.memory.candidate.raw_path].append(item)
    scores = dict(zip(items, map(strength, items), strict=True))
    for siblings in notes.values():
        for ahead, item in enumerate(sorted(siblings, key=scores.__getitem__, reverse=True)):
            scores[item] /= 1 + CROWDING * ahead
    return scores


def is_doubtful(item: PlanItem, config: Config, *, by_wording: bool = True) -> bool:
    """Tell whether an item, and all that conflict with it, should wait for `--all`.

    What would replace or overturn an entry is never doubtful, since waiting would leave the canon wrong.
    """
    if item.replaces or item.overturns:
        return False
    return not any(_is_good_enough(member, config, by_wording) for member in (item, *item.contradictions))


def _is_good_enough(item: PlanItem, config: Config, by_wording: bool) -> bool:
    """Judge a memory alone, so that the bar is the same whatever the number of notes.

    What someone chose to `remember` needs only to be worth keeping. Any other entry must also read well alone.
    """
    memory = item.memory
    if config.min_confidence is not None:
        return memory.worth >= config.min_confidence
    if memory.candidate.source == "manual":
        return True
    return memory.merit >= MIN_MERIT and not (by_wording and wording_fault(memory))


def ranked(items: Sequence[PlanItem]) -> list[PlanItem]:
    """Order items for the draft: conflicts and replacements first, then by strength.

    Conflicting items stand side by side, and no note crowds out the others.
    """
    scores = _crowded_scores(items)
    order = sorted(scores, key=lambda item: (item.needs_decision, scores[item]), reverse=True)
    grouped = [member for item in order for member in (item, *item.contradictions)]
    return [item for item in dict.fromkeys(grouped) if item in scores]
