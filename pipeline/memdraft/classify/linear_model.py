"""Score a memory with a linear model over named features, read from `weights.txt`.

A line is a feature, a tab, and its weights in hundredths: `keep` for whether the memory is worth keeping, `merge`
for whether it would be merged as it stands, `lesson` for whether it is hard-won, and the others for each kind. The
weights of a feature are packed into one integer, so that one addition sums them all, exactly.
"""

import math
import struct
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from memdraft.classify.features import Features
from memdraft.files.weights import weight_rows
from memdraft.kinds import KINDS

WEIGHTS = Path(__file__).with_name("weights.txt")
COLUMNS = ("keep", "merge", "lesson", *KINDS)
SHIFT = {name: 32 * position for position, name in enumerate(COLUMNS)}
SIGN_BITS = sum(1 << (shift + 31) for shift in SHIFT.values())
LANES = struct.Struct(f"<{len(COLUMNS)}i")
BIAS = "bias"
BRIEF = "brief/"
SCALE = 10_000

Weighable = list[tuple[list[str], int]]
"""Each group of features, with what one of them counts for in hundredths."""


class Scores(NamedTuple):
    """Holds log-odds, in units of 1 / SCALE."""

    keep: int
    merge: int
    lesson: int
    kinds: dict[str, int]


def shares(found: Features) -> list[tuple[Iterable[str], float]]:
    """Return each group of features, and what one of them counts for.

    Form counts a second time, with weights of its own, in a brief note. A short sentence that is lost in a long note
    is seldom worth much, but one that somebody wrote a note for usually is.
    """
    form = (BIAS, *found.form)
    return [
        (form, 0.5),
        ([BRIEF + name for name in form] if found.brevity else (), 0.5 * found.brevity),
        (found.words, 2.6 / math.sqrt(len(found.words) + 4)),
        (found.place, 1.4 / math.sqrt(len(found.place) + 3)),
    ]


class LazyTable(dict[str, int]):
    """Holds a number for each feature, worked out when the feature is first met."""

    def __init__(self, compute: Callable[[str], int]) -> None:
        self.compute = compute

    def __missing__(self, name: str) -> int:
        value = self[name] = self.compute(name)
        return value


class Model:
    """Holds the weights, and sums them for a memory's features."""

    def __init__(self, text: str) -> None:
        self.rows = weight_rows(text)
        self.packed = LazyTable(self._packed)
        self.pull = {kind: LazyTable(partial(self._pull, kind)) for kind in KINDS}

    def known(self, found: Features) -> Weighable:
        """Return the features that have weights."""
        return [(list(filter(self.rows.__contains__, names)), round(share * 100)) for names, share in shares(found)]

    def scores(self, known: Weighable) -> Scores:
        """Add up the weights of the features."""
        weights = self.packed.__getitem__
        keep, merge, lesson, *kinds = _unpacked(sum([sum(map(weights, names)) * share for names, share in known]))
        return Scores(keep, merge, lesson, dict(zip(KINDS, kinds, strict=True)))

    def heaviest(self, known: Weighable, kind: str, count: int = 3) -> list[str]:
        """Return the features that did most to keep or discard a memory, and to make it this kind."""
        pull = self.pull[kind].__getitem__
        best = [(pull(name) * share, name) for names, share in known for name in sorted(names, key=pull)[-count:]]
        return [name for weight, name in sorted(best, reverse=True)[:count] if weight > 0]

    def _packed(self, name: str) -> int:
        pairs = [pair.split("=") for pair in self.rows[name].split()]
        return sum([int(weight) << SHIFT[column] for column, weight in pairs])

    def _pull(self, kind: str, name: str) -> int:
        """Return how strongly a feature speaks for a kind, and for keeping or discarding as that kind is."""
        lanes = _unpacked(self.packed[name])
        keep = -lanes[0] if KINDS[kind].route == "discard" else lanes[0]
        return 0 if name == BIAS or name.startswith(BRIEF) else keep + lanes[SHIFT[kind] // 32]


def _unpacked(packed: int) -> tuple[int, ...]:
    return LANES.unpack(((packed + SIGN_BITS) ^ SIGN_BITS).to_bytes(LANES.size, "little"))


@cache
def shipped_model() -> Model:
    """Load the weights that come with memdraft."""
    return Model(WEIGHTS.read_bytes().decode())
