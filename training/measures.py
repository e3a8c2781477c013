"""Compare memdraft's memories with the labels. docs/figures.md defines each measure."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from corpus import Span

GOALS = {
    "first draft": 85,
    "draft filled": 60,
    "best lessons": 85,
    "keep precision": 88,
    "keep recall": 92,
    "route": 82,
    "kind": 70,
    "span": 88,
}
BUDGET = 25
IN_DRAFT = ("proposed", "redirected", "duplicate")


def common(one: Span, other: Span) -> int:
    """Count the lines that two spans share."""
    return len(one.lines & other.lines) if one.path == other.path else 0


def closest(span: Span, others: Iterable[Span]) -> Span | None:
    """Return the span that shares most lines with this one, if any shares one."""
    best = max(others, key=lambda other: common(span, other), default=None)
    return best if best and common(span, best) else None


def covered(span: Span, others: Iterable[Span]) -> float:
    """Return the share of a span's lines that lie in the others."""
    lines = {line for other in others if other.path == span.path for line in other.lines & span.lines}
    return len(lines) / max(len(span.lines), 1)


def is_worth_merging(memory: Span, labels: Collection[Span]) -> bool:
    """Tell whether two thirds of a memory have worth 2 or 3, and it holds over half of its labelled memory."""
    label = closest(memory, labels)
    good = [label for label in labels if label.worth >= 2]
    return label is not None and covered(memory, good) >= 2 / 3 and covered(label, [memory]) > 1 / 2


def marks(labels: Sequence[Span], found: Sequence[tuple[Span, str]]) -> Iterator[tuple[str, bool]]:
    """Yield a measure and whether it was met, for all that counts in one repository. `found` has outcomes."""
    memories = [memory for memory, _ in found]
    for memory, outcome in found:
        label = closest(memory, labels)
        if outcome == "proposed":
            yield "first draft", is_worth_merging(memory, labels)
        if memory.kept:
            yield "keep precision", label is not None and label.kept
        if label:
            yield "route", label.route == memory.route
    drafted = [memory for memory, outcome in found if outcome in IN_DRAFT]
    for measure, least in (("draft filled", 2), ("best lessons", 3)):
        wanted = [label for label in labels if label.worth >= least and label.kind != "governance"]
        reached = sorted((covered(label, drafted) >= 1 / 2 for label in wanted), reverse=True)
        yield from ((measure, met) for met in reached[:BUDGET])
    for label in (label for label in labels if label.worth >= 2):
        match = closest(label, memories)
        yield "keep recall", match is not None and match.kept
        if match and match.kept:
            yield "kind", match.kind == label.kind
            yield "span", 2 * common(match, label) > len(match.lines | label.lines)


def table(counts: Counter[tuple[str, bool]]) -> str:
    """Word the counts of `marks` as a line for each measure."""
    lines = []
    for measure, goal in GOALS.items():
        total = counts[measure, True] + counts[measure, False]
        lines.append(f"{measure:15}{100 * counts[measure, True] / max(total, 1):5.1f}% of {total:5}, goal {goal}")
    return "\n".join(lines)
