"""Which memories go first."""

from collections import defaultdict
from collections.abc import Sequence

from memdraft.config import Config
from memdraft.kinds import KINDS
from memdraft.promote.outcomes import Case

ALREADY_LOADED = ("cursor", "copilot", "codex")
"""Sources whose rules agents read anyway."""
HANDFUL = 8
LIKELY, SURE = 0.6, 0.87
CROWDING = 0.08
"""What each better memory of the same note takes off the next."""


def strength(case: Case) -> float:
    item = case.item
    candidate = item.candidate
    value = item.worth * (1 + candidate.confidence) / 2 * KINDS[item.kind].value
    if candidate.source in ALREADY_LOADED:
        value *= 0.8
    if candidate.why or candidate.how:
        value *= 1.1
    if case.missing:
        value *= 0.8
    return value * (1 + 0.15 * min(len(case.others), 3)) if case.others else value


def best_first(cases: Sequence[Case]) -> list[Case]:
    """Equals keep the order in which they were read."""
    return sorted(cases, key=strength, reverse=True)


def in_turn(cases: Sequence[Case], enough: int | None) -> list[Case]:
    """The order in which to compare. Where not all will be reached, one note must not take up every turn."""
    if enough is None or len(cases) <= enough:
        return best_first(cases)
    scores = _crowded(cases)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _crowded(cases: Sequence[Case]) -> dict[Case, float]:
    notes: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        notes[case.item.candidate.raw_path].append(case)
    scores = dict(zip(cases, map(strength, cases), strict=True))
    for siblings in notes.values():
        for ahead, case in enumerate(sorted(siblings, key=scores.__getitem__, reverse=True)):
            scores[case] /= 1 + CROWDING * ahead
    return scores


def confidence_bar(config: Config, cases: Sequence[Case]) -> float:
    """A handful of memories is quickly read, so there more of them get the benefit of the doubt."""
    if config.min_confidence is not None:
        return config.min_confidence
    return SURE if sum(1 for case in cases if case.target) > HANDFUL else LIKELY


def is_doubtful(case: Case, bar: float) -> bool:
    return not case.edited and all(member.item.worth < bar for member in (case, *case.rivals))


def ranked(cases: Sequence[Case]) -> list[Case]:
    """Decisions to make first, each beside its rivals; then by strength, with no note crowding out the others."""
    scores = _crowded(cases)
    order = sorted(scores, key=lambda case: (case.needs_decision, scores[case]), reverse=True)
    return list(dict.fromkeys(member for case in order for member in (case, *case.rivals) if member in scores))
