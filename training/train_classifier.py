"""Fit the classifier to the labelled kinds and worths."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpus import LabelledNote, Span
from measures import closest, common, is_worth_merging
from memdraft.classify.classifier import NO_CLAIM
from memdraft.classify.features import features
from memdraft.classify.linear_model import BIAS, COLUMNS, shares
from memdraft.ingest.read_note import read_note
from memdraft.ingest.splitting.boundaries import CERTAIN, GapModel
from memdraft.model import Memory
from regression import Example, Vector, fit

HEADER = "# Written by training/train.py. A feature, a tab, and its weights in hundredths."
LOOSENESS = {"keep": 0.3, "merge": 0.2, "lesson": 0.15, "kind": 1.2}
KEEP_IMPORTANCE = {0: 1.0, 1: 0.7, 2: 1.4, 3: 1.4}
KIND_IMPORTANCE = {0: 0.8, 1: 0.8, 2: 1.5, 3: 1.5}
"""By worth: mistakes matter most in what would be merged."""
INVENTED_IMPORTANCE = {"keep": 1.2, "merge": 0.5, "kind": 1.2}
SOME_DAY = "2026-03-01"
MIN_WEIGHT = {"keep": 8, "merge": 6, "lesson": 12}
MIN_KIND_WEIGHT = 20

Examples = Iterator[tuple[str, Example]]
"""Each example, after the name of the question that it answers: a key of `LOOSENESS`."""


class Found(NamedTuple):
    """Holds a memory that memdraft found in a labelled note."""

    note: LabelledNote
    memory: Memory

    @property
    def span(self) -> Span:
        """Return its lines."""
        return self.note.span(self.memory.origin.lines or (0, 0), "scaffold")

    @property
    def features(self) -> Vector:
        """Return its features, each with what it counts for."""
        return {name: share for names, share in shares(features(self.memory)) for name in names}


def real_examples(found: Found) -> Examples:
    """Yield what a memory of a real note teaches. A lead-in, which has no label, is scaffold."""
    if found.memory.origin.shape in (*NO_CLAIM, "link"):
        return
    span, vector, repository = found.span, found.features, found.note.repository
    label = closest(span, found.note.labels) or span
    yield "keep", Example(vector, str(label.kept), KEEP_IMPORTANCE[label.worth], repository)
    yield "merge", Example(vector, str(is_worth_merging(span, found.note.labels)), 1.0, repository)
    yield "lesson", Example(vector, str(label.worth == 3), 1.0, repository)
    yield "kind", Example(vector, label.kind, KIND_IMPORTANCE[label.worth], repository)


def invented_examples(note: LabelledNote, splitter: GapModel) -> Examples:
    """Yield what an invented note teaches: the rare kinds, and plain sentences such as people put in a brief note.

    Each counts as from a brief note, so its habits of form do not reach the weights for real, long ones.
    """
    for memory in read_note(note.note, model=splitter)[0]:
        found = Found(note, _in_brief_note(memory))
        labels = [label for label in note.labels if common(label, found.span)]
        if len(labels) == 1 and memory.origin.shape not in (*NO_CLAIM, "link"):
            for question, importance in INVENTED_IMPORTANCE.items():
                answer = labels[0].kind if question == "kind" else str(labels[0].kept)
                yield question, Example(found.features, answer, importance, note.repository)


def _in_brief_note(memory: Memory) -> Memory:
    """Put a memory into a brief note: some bullets as its only paragraph, and some memories into a daily one."""
    candidate, origin = memory
    chance = random.Random(candidate.id)
    origin = origin._replace(note_size=0)
    if origin.shape == "bullet" and chance.random() < 0.4:
        origin = origin._replace(shape="paragraph", margins=(CERTAIN,) * 3, headings=origin.headings[-1:])
    if chance.random() < 0.25:
        candidate, origin = candidate._replace(raw_path=f"{SOME_DAY}.md"), origin._replace(date=SOME_DAY)
    return Memory(candidate, origin)


def train_classifier(examples: Sequence[tuple[str, Example]]) -> str:
    """Return the text of a weights file."""
    weights: dict[str, Vector] = defaultdict(dict)
    for question, looseness in LOOSENESS.items():
        fitted = fit([example for asked, example in examples if asked == question], looseness)
        for label, row in fitted.items():
            for name, weight in row.items():
                weights[name][label if question == "kind" else question] = weight
    lines = (_line(name, weights[name]) for name in sorted(weights))
    return "\n".join([HEADER, *filter(None, lines)]) + "\n"


def _line(name: str, weights: Vector) -> str:
    rounded = {column: round(100 * weights.get(column, 0)) for column in COLUMNS}
    large = [c for c, weight in rounded.items() if name == BIAS or abs(weight) >= MIN_WEIGHT.get(c, MIN_KIND_WEIGHT)]
    return f"{name}\t{' '.join(f'{column}={rounded[column]}' for column in large)}" if large else ""
