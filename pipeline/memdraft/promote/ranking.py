"""Which memories go first."""

from collections import Counter
from collections.abc import Sequence

from memdraft.kinds import KINDS
from memdraft.promote.outcomes import Case

ALREADY_LOADED = ("cursor", "copilot", "codex")
"""Sources whose rules agents read anyway."""
CROWDING = 0.08
"""What each better memory of the same note takes off the next."""


def strength(case: Case) -> float:
    item = case.item
    value = item.worth * (1 + item.candidate.confidence) / 2 * KINDS[item.kind].value
    value *= 0.8 if item.candidate.source in ALREADY_LOADED else 1
    value *= 1.1 if item.candidate.why or item.candidate.how else 1
    value *= 0.8 if case.missing else 1
    return value * (1 + 0.15 * min(len(case.others), 3))


def best_first(cases: Sequence[Case]) -> list[Case]:
    """Equals keep the order in which they were read."""
    return sorted(cases, key=strength, reverse=True)


def ranked(cases: Sequence[Case]) -> list[Case]:
    """Decisions to make first, each beside its rivals; then by strength, with no note crowding out the others."""
    ahead: Counter[str] = Counter()
    scores: dict[Case, float] = {}
    for case in best_first(cases):
        path = case.item.candidate.raw_path
        scores[case] = strength(case) / (1 + CROWDING * ahead[path])
        ahead[path] += 1
    order = sorted(scores, key=lambda case: (case.needs_decision, scores[case]), reverse=True)
    return list(dict.fromkeys(member for case in order for member in (case, *case.rivals) if member in scores))
