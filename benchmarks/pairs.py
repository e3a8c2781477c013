"""Print how well `memdraft.similarity` judges the model-written pairs in tests/fixtures, and how fast it is.

Usage: python benchmarks/pairs.py [--misses] [--speed]
"""

import argparse
import marshal
import random
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

from memdraft.similarity import Index, Signature, signature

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


def bullets(count: int, vocabulary: int) -> list[str]:
    """Make 25-word bullets: the fixtures' words and made-up ones by Zipf's law, and one in twenty a repeat."""
    chance = random.Random(1)
    real = Counter(word for _, *lines in load(FIXTURES / "pairs.txt") for word in " ".join(lines).split())
    words = [word for word, _ in real.most_common() if word.isascii() and word.isalpha()]
    words += ["".join(chance.choices("abcdefghiklmnoprstuvw", k=7)) for _ in range(vocabulary - len(words))]
    weights = list(accumulate(1 / rank for rank in range(2, len(words) + 2)))
    made: list[str] = []
    for number in range(count):
        fresh = " ".join(chance.choices(words, cum_weights=weights, k=24)) + f" `name_{chance.randrange(count)}`."
        made.append(f"{chance.choice(made)} It saves time." if number % 20 == 19 else fresh)
    return made


def templated(count: int) -> list[str]:
    return [f"Use `helper_{n}` when the billing worker retries a failed export of table t{n}." for n in range(count)]


def print_speed(name: str, texts: list[str]) -> None:
    started = time.process_time()
    stored = marshal.dumps([tuple(signature(text)) for text in texts])
    signed = time.process_time()
    index: Index[int] = Index()
    found = 0
    for number, sig in enumerate(map(Signature._make, marshal.loads(stored))):
        found += bool(index.matches(sig))
        index.add(sig, number)
    each, indexed = (signed - started) / len(texts) * 1e6, time.process_time() - signed
    print(f"{name:22}{len(texts):8} signature {each:4.0f} µs, load + matches + add {indexed:5.2f} s, {found} found")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the pairs that were judged wrongly")
    parser.add_argument("--speed", action="store_true", help="also time signatures and the index")
    options = parser.parse_args()
    for path in sorted(FIXTURES.glob("pairs*.txt")):
        print_accuracy(path, options.misses)
    for count in (12_000, 120_000) if options.speed else ():
        print_speed("20,000 words", bullets(count, 20_000))
        print_speed("500 words", bullets(count, 500))
        print_speed("one template", templated(count))


if __name__ == "__main__":
    main()
