"""Fit the boundary model to the labelled spans."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from corpus import LabelledNote, Span
from measures import closest
from memdraft.ingest.read_note import parse_note
from memdraft.ingest.splitting.features import Gap
from memdraft.ingest.splitting.splitter import Splitter
from memdraft.markdown.blocks import Block
from regression import Example, Vector, fit

LOOSENESS = 0.03
IMPORTANCE = {1: 0.6, 2: 1.0, 3: 1.0}
"""By the higher worth on the two sides of a gap. The labels do not cut runs of discarded lines."""
INVENTED_IMPORTANCE = {"bullet": 0.15, "paragraph": 0.5}
MIN_WEIGHT = 3


def gaps(labelled: LabelledNote) -> Iterator[Example]:
    """Yield an example for each gap of a note that has a kept memory on one side."""
    splitter = _splitter(labelled)
    labels = [_label_at(labelled, passage.block) for passage in splitter.passages]
    for gap, (above, below) in zip(splitter.gaps, pairwise(labels), strict=True):
        if worth := max(label.worth if label else 0 for label in (above, below)):
            yield Example(_vector(gap), str(above is below), IMPORTANCE[worth], labelled.repository)


def _splitter(labelled: LabelledNote) -> Splitter:
    context, blocks, _ = parse_note(labelled.note)
    return Splitter(blocks, context.header)


def _vector(gap: Gap) -> Vector:
    return dict.fromkeys(gap.features, 1.0)


def _label_at(labelled: LabelledNote, block: Block) -> Span | None:
    return closest(labelled.span((block.first, block.last), "scaffold"), labelled.labels)


def invented_gaps(labelled: LabelledNote) -> Iterator[Example]:
    """Yield the gaps of an invented note that lie between two labelled bullets or paragraphs, which are all cuts.

    They teach that plain, whole sentences stand alone, also in a short list.
    """
    splitter = _splitter(labelled)
    for gap, pair in zip(splitter.gaps, pairwise(splitter.passages), strict=True):
        if all(passage.kind in INVENTED_IMPORTANCE and _label_at(labelled, passage.block) for passage in pair):
            yield Example(_vector(gap), "False", INVENTED_IMPORTANCE[pair[1].kind], labelled.repository)


def train_splitter(examples: Sequence[Example]) -> dict[str, int]:
    """Return each feature's weight, in hundredths."""
    weights = {name: round(100 * weight) for name, weight in fit(examples, LOOSENESS)["True"].items()}
    return {name: weight for name, weight in sorted(weights.items()) if abs(weight) >= MIN_WEIGHT}
