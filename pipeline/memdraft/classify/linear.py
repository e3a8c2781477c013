"""A linear model over named features, read from `weights.txt`.

A line is a feature, a tab, and its weights in hundredths: `keep` for whether the memory is worth keeping, the others
for each kind. The weights of a feature are packed into one integer, so that one addition sums them all, exactly.
"""

import math
import struct
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memdraft.classify.features import Features
from memdraft.kinds import KINDS

WEIGHTS = Path(__file__).with_name("weights.txt")
COLUMNS = ("keep", *KINDS)
SHIFT = {name: 32 * position for position, name in enumerate(COLUMNS)}
SIGN_BITS = sum(1 << (shift + 31) for shift in SHIFT.values())
LANES = struct.Struct(f"<{len(COLUMNS)}i")
BIAS = "bias"


class Scores(NamedTuple):
    keep: float
    kinds: dict[str, float]


def shares(found: Features) -> list[tuple[Iterable[str], float]]:
    """Each group of features, and what one of them counts for."""
    return [
        ((BIAS, *found.form), 0.5),
        (found.words, 2.6 / math.sqrt(len(found.words) + 4)),
        (found.place, 1 / math.sqrt(len(found.place) + 3)),
    ]


class Model(dict[str, int]):
    """Packed weights by feature. A line is parsed when its feature is first met."""

    def __init__(self, text: str) -> None:
        rows = (line.partition("\t") for line in text.split("\n") if not line.startswith("#"))
        self.rows = {name: weights for name, _, weights in rows}

    def __missing__(self, name: str) -> int:
        pairs = (pair.split("=") for pair in self.rows[name].split())
        packed = self[name] = sum(int(weight) << SHIFT[column] for column, weight in pairs)
        return packed

    def scores(self, found: Features) -> Scores:
        total = sum(self._sum(names) * round(share * 100) for names, share in shares(found))
        keep, *kinds = (value / 10_000 for value in _unpacked(total))
        return Scores(keep, dict(zip(KINDS, kinds, strict=True)))

    def heaviest(self, found: Features, kind: str, count: int = 3) -> list[str]:
        """The features that did most to keep or discard a memory, and to make it this kind."""
        sign = -1 if KINDS[kind].route == "discard" else 1
        column = COLUMNS.index(kind)
        weighed = []
        for names, share in shares(found):
            for name in self.rows.keys() & names:
                lanes = _unpacked(self[name])
                weighed.append((-(sign * lanes[0] + lanes[column]) * share, name))
        return [name for weight, name in sorted(weighed) if weight < 0 and name != BIAS][:count]

    def _sum(self, names: Iterable[str]) -> int:
        return sum(map(self.__getitem__, filter(self.rows.__contains__, names)))


def _unpacked(packed: int) -> tuple[int, ...]:
    return LANES.unpack(((packed + SIGN_BITS) ^ SIGN_BITS).to_bytes(LANES.size, "little"))


@cache
def shipped_model() -> Model:
    return Model(WEIGHTS.read_text("utf-8"))
