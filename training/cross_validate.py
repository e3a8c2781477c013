"""Score the models on repositories that they were not trained on, for several amounts of training and bars for doubt.

python training/cross_validate.py CORPORA

It takes each repository's memories of most merit as its draft, without the planner's duplicates and penalties.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from corpus import Span, invented_notes
from measures import BUDGET, GOALS, marks
from memdraft.classify.classifier import Classifier
from memdraft.classify.linear_model import Model
from memdraft.config import Config
from memdraft.ingest.splitting.boundaries import GapModel
from memdraft.model import Classification
from train import FOLDS, fold, split_unseen
from train_classifier import Found, invented_examples, real_examples, train_classifier

BARS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
SHARES = (0.125, 0.25, 0.5, 1.0)

Classified = dict[str, list[tuple[Found, Classification]]]


def scores(classified: Classified, bar: float) -> dict[str, float]:
    """Return each measure, in percent, for drafts of the memories with at least this merit."""
    counts: Counter[tuple[str, bool]] = Counter()
    for pairs in classified.values():
        labels = [label for note in {found.note for found, _ in pairs} for label in note.labels]
        outcomes: list[tuple[Span, str]] = []
        room = BUDGET
        for found, memory in sorted(pairs, key=lambda pair: -pair[1].merit):
            is_local = memory.kind == "governance" or memory.candidate.suggested_type == "user"
            is_proposed = room > 0 and memory.merit >= bar and not is_local
            room -= is_proposed
            outcomes.append((found.span._replace(kind=memory.kind), "proposed" if is_proposed else "queued"))
        counts.update(marks(labels, outcomes))
    return {name: 100 * counts[name, True] / max(counts[name, True] + counts[name, False], 1) for name in GOALS}


def bar_that_fills_half(classified: Classified) -> float:
    """Find the bar at which "draft filled" is 50%, so that models can be compared."""
    low, high = 0.0, 1.0
    for _ in range(8):
        bar = (low + high) / 2
        low, high = (bar, high) if scores(classified, bar)["draft filled"] > 50 else (low, bar)
    return bar


def report(title: str, classified: Classified, bars: Sequence[float]) -> None:
    """Print a line of measures for each bar."""
    for bar in bars:
        line = ", ".join(f"{name} {value:.1f}" for name, value in scores(classified, bar).items())
        print(f"{title}, bar {bar:.2f}: {line}", flush=True)


def main() -> None:
    """Print the learning curve, what the bar trades, and what the invented notes add."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that training/fetch.py wrote")
    weights, memories, excerpted = split_unseen(parser.parse_args().corpora)
    splitter = GapModel(weights)
    real = [example for memory in (*memories, *excerpted) for example in real_examples(memory)]
    invented = [example for note in invented_notes() for example in invented_examples(note, splitter)]
    repositories = sorted({memory.note.repository for memory in memories})
    random.Random(1).shuffle(repositories)
    for share, extra in [*((share, invented) for share in SHARES), (1.0, [])]:
        chosen = set(repositories[: round(share * len(repositories))])
        classified: Classified = defaultdict(list)
        for number in range(FOLDS):
            training = [pair for pair in real if pair[1].repository in chosen and fold(pair[1].repository) != number]
            classifier = Classifier(Config(), Model(train_classifier([*training, *extra])))
            for found in (found for found in memories if fold(found.note.repository) == number):
                classified[found.note.repository].append((found, classifier.classify([found.memory])[0]))
        title = f"{len(chosen) * (FOLDS - 1) // FOLDS} repositories{'' if extra else ', no invented notes'}"
        report(title, classified, [bar_that_fills_half(classified), *(BARS if share == 1 and extra else ())])


if __name__ == "__main__":
    main()
