"""Which memories go first."""

from collections import defaultdict
from collections.abc import Sequence

from memdraft.config import Config
from memdraft.kinds import KINDS
from memdraft.planning.items import PlanItem

ALREADY_LOADED = ("cursor", "copilot", "codex")
"""Sources whose rules agents read anyway."""
HANDFUL = 8
LIKELY, SURE = 0.6, 0.87
CROWDING = 0.08
"""What each better memory of the same note takes off the next."""


def strength(item: PlanItem) -> float:
    memory = item.memory
    candidate = memory.candidate
    value = memory.worth * (1 + candidate.confidence) / 2 * KINDS[memory.kind].value
    if candidate.source in ALREADY_LOADED:
        value *= 0.8
    if candidate.why or candidate.how:
        value *= 1.1
    if item.missing:
        value *= 0.8
    return value * (1 + 0.15 * min(len(item.others), 3)) if item.others else value


def best_first(items: Sequence[PlanItem]) -> list[PlanItem]:
    """Equals keep the order in which they were read."""
    return sorted(items, key=strength, reverse=True)


def in_turn(items: Sequence[PlanItem], enough: int | None) -> list[PlanItem]:
    """The order in which to compare. Where not all will be reached, one note must not take up every turn."""
    if enough is None or len(items) <= enough:
        return best_first(items)
    scores = _crowded(items)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _crowded(items: Sequence[PlanItem]) -> dict[PlanItem, float]:
    notes: dict[str, list[PlanItem]] = defaultdict(list)
    for item in items:
        notes[item.memory.candidate.raw_path].append(item)
    scores = dict(zip(items, map(strength, items), strict=True))
    for siblings in notes.values():
        for ahead, item in enumerate(sorted(siblings, key=scores.__getitem__, reverse=True)):
            scores[item] /= 1 + CROWDING * ahead
    return scores


def confidence_bar(config: Config, items: Sequence[PlanItem]) -> float:
    """A handful of memories is quickly read, so there more of them get the benefit of the doubt."""
    if config.min_confidence is not None:
        return config.min_confidence
    return SURE if sum(1 for item in items if item.target) > HANDFUL else LIKELY


def is_doubtful(item: PlanItem, bar: float) -> bool:
    return not item.edited and all(member.memory.worth < bar for member in (item, *item.rivals))


def ranked(items: Sequence[PlanItem]) -> list[PlanItem]:
    """Decisions to make first, each beside its rivals; then by strength, with no note crowding out the others."""
    scores = _crowded(items)
    order = sorted(scores, key=lambda item: (item.needs_decision, scores[item]), reverse=True)
    return list(dict.fromkeys(member for item in order for member in (item, *item.rivals) if member in scores))
