"""Train the classifier's weights.

python training/train.py [--corpus FOLDER] [--without REPOSITORY ...] [--out FILE]
"""

import argparse
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from examples import Example, corpus_examples, own_examples
from memdraft.classify.features import features
from memdraft.classify.linear_model import BIAS, COLUMNS, WEIGHTS, shares
from memdraft.kinds import KINDS

HEADER = "# Written by training/train.py. A feature, a tab, and its weights in hundredths."
HABIT = "habit/"
MEANINGFUL = ("cue:", "first:", "label-word:", "under:", "within:")
REAL_WEIGHT = 2.0
KEEP_LOOSENESS = 0.35
KIND_LOOSENESS = 2.5
MIN_GROUPS = 4
MIN_WEIGHT = 10

Vector = dict[str, float]


def vector(example: Example) -> Vector:
    """Notes written for training have habits of form that real ones lack. A second copy of those features soaks
    the habits up, and is left out of the weights."""
    groups = shares(features(example.memory))
    form, share = groups[0]
    habits = {} if example.real else {HABIT + name: share for name in form if not name.startswith(MEANINGFUL)}
    return {name: share for names, share in groups for name in names} | habits


def train(examples: Sequence[Example]) -> str:
    """The text of a weights file."""
    examples = [example for example in examples if example.memory.origin.shape not in ("lead-in", "link", "metadata")]
    vectors = _common([vector(example) for example in examples], examples)
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    keeps = [["keep" if KINDS[kind].route != "discard" else "discard" for kind in e.kinds] for e in examples]
    for labels, looseness in ((keeps, KEEP_LOOSENESS), ([e.kinds for e in examples], KIND_LOOSENESS)):
        for column, row in _fit(vectors, labels, examples, looseness).items():
            for name, weight in row.items():
                weights[name][column] = weight
    lines = (_line(name, weights[name]) for name in sorted(weights) if not name.startswith(HABIT))
    return "\n".join([HEADER, *filter(None, lines)]) + "\n"


def _common(vectors: list[Vector], examples: Sequence[Example]) -> list[Vector]:
    """A feature that only a few repositories show is their habit, and teaches nothing about the next."""
    seen = Counter(name for name, _ in {(n, e.group) for v, e in zip(vectors, examples, strict=True) for n in v})
    return [{name: value for name, value in v.items() if seen[name] >= MIN_GROUPS} for v in vectors]


def _fit(
    vectors: list[Vector], labels: list[list[str]], examples: Sequence[Example], looseness: float
) -> dict[str, Vector]:
    rows = [
        (features, label, count / len(given) * _weight(example))
        for features, given, example in zip(vectors, labels, examples, strict=True)
        for label, count in sorted(Counter(given).items())
    ]
    inputs, targets, importance = zip(*rows, strict=True)
    encoder = DictVectorizer()
    model: Any = LogisticRegression(C=looseness, fit_intercept=False, max_iter=1000)
    model.fit(encoder.fit_transform(inputs), targets, sample_weight=importance)
    columns = model.classes_[-len(model.coef_) :]
    return {c: dict(zip(encoder.feature_names_, row, strict=True)) for c, row in zip(columns, model.coef_, strict=True)}


def _weight(example: Example) -> float:
    return REAL_WEIGHT * math.sqrt(min(len(example.kinds), 8) / 2) if example.real else 1.0


def _line(name: str, weights: Vector) -> str:
    rounded = {column: round(100 * weights.get(column, 0)) for column in COLUMNS}
    least = 1 if name == BIAS else MIN_WEIGHT
    pairs = [f"{column}={weight}" for column, weight in rounded.items() if abs(weight) >= least]
    return f"{name}\t{' '.join(pairs)}" if pairs else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="a folder of real, labelled notes")
    parser.add_argument("--without", nargs="*", default=[], help="repositories of the corpus to leave out")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    real = corpus_examples(arguments.corpus) if arguments.corpus else ()
    examples = [*own_examples(), *(example for example in real if example.group not in arguments.without)]
    arguments.out.write_text(train(examples), "utf-8", newline="\n")
    print(f"{len(examples)} memories, {arguments.out.stat().st_size // 1024} KiB of weights")


if __name__ == "__main__":
    main()
