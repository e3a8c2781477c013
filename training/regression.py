"""Fit a logistic regression on named features."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

MIN_REPOSITORIES = 6
"""A feature that fewer repositories show is their habit, and teaches nothing about the next."""

Vector = dict[str, float]


class Example(NamedTuple):
    features: Vector
    label: str
    importance: float
    repository: str


def fit(examples: Sequence[Example], looseness: float) -> dict[str, Vector]:
    """Return the weights for each label. Of two labels, only the one that sorts last has them."""
    shown = {(name, example.repository) for example in examples for name in example.features}
    repositories = Counter(name for name, _ in shown)
    common = {name for name, count in repositories.items() if count >= MIN_REPOSITORIES}
    encoder = DictVectorizer()
    inputs = encoder.fit_transform({n: v for n, v in example.features.items() if n in common} for example in examples)
    model: Any = LogisticRegression(C=looseness, fit_intercept=False, max_iter=1000)
    model.fit(inputs, [example.label for example in examples], [example.importance for example in examples])
    labels = model.classes_[-len(model.coef_) :]
    rows = zip(labels, model.coef_, strict=True)
    return {str(label): dict(zip(encoder.feature_names_, row, strict=True)) for label, row in rows}
