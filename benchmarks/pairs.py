"""Print how well `memdraft.similar` judges the model-written pairs in tests/fixtures, and how fast it is.

Usage: python benchmarks/pairs.py [--misses] [--speed]
"""

import argparse
from collections import Counter
from pathlib import Path

from memdraft.similar import Index, Signature, signature

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
Pair = tuple[str, str, str]


def load(path: Path) -> list[Pair]:
    """Return each pair as its label and its two lines."""
    pairs = []
    for section in path.read_text(encoding="utf-8").split("\n== ")[1:]:
        label, *blocks = section.strip().split("\n\n")
        pairs += [(label, first, second) for first, second in map(str.splitlines, blocks)]
    return pairs


def sign(line: str) -> Signature:
    context, _, text = line.replace("\\n", "\n").rpartition(" :: ")
    return signature(text, context)


def judge(pairs: list[Pair]) -> list[str]:
    """Put all first lines in one index, and return what each second line finds of its own partner."""
    index: Index[int] = Index()
    for number, (_, first, _) in enumerate(pairs):
        index.add(sign(first), number)
    found = [{item: verdict for verdict, item in index.matches(sign(second))} for _, _, second in pairs]
    return [verdicts.get(number, "different") for number, verdicts in enumerate(found)]


def print_accuracy(path: Path, misses: bool) -> None:
    pairs = load(path)
    verdicts = judge(pairs)
    counts = Counter((label, verdict) for (label, _, _), verdict in zip(pairs, verdicts, strict=True))
    print(f"\n{path.name:22}{'pairs':>6}{'same':>10}{'conflict':>10}{'different':>10}{'right':>8}")
    for label, total in Counter(label for label, _, _ in pairs).items():
        cells = "".join(f"{counts[label, verdict]:10}" for verdict in ("same", "conflict", "different"))
        print(f"{label:22}{total:6}{cells}{counts[label, label] / total:8.0%}")
    for (label, first, second), verdict in zip(pairs, verdicts, strict=True):
        if misses and label != verdict:
            print(f"{label}, judged {verdict}:\n  {first}\n  {second}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the pairs that were judged wrongly")
    options = parser.parse_args()
    for path in sorted(FIXTURES.glob("pairs*.txt")):
        print_accuracy(path, options.misses)


if __name__ == "__main__":
    main()
