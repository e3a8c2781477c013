"""Compare two signatures: the same claim, opposed claims about the same thing, or neither."""

from typing import Literal

from memdraft.similarity import opposition, rewording
from memdraft.similarity.difference import Difference
from memdraft.similarity.packing import Signature, seal, unpack, up_to
from memdraft.similarity.terms import Terms

Verdict = Literal["same", "conflict"]


def compare(a: Signature, b: Signature) -> Verdict | None:
    """Return "same", "conflict", or None for two separate memories. The order of the arguments does not matter."""
    if a[2:] == b[2:]:
        return "same" if a[2] else None
    left, right = unpack(a), unpack(b)
    if a[4] or b[4]:
        return _compare_samples(a, b) if (a[4] or seal(left)) == (b[4] or seal(right)) else None
    return _judge(left, right)


def overlap(a: Signature, b: Signature) -> float:
    """Return the share of their words, from 0 to 1, that two memories have in common (Dice's coefficient)."""
    left, right = _comparable(a, b)
    return 2 * len(left.keys() & right.keys()) / (len(left) + len(right) or 1)


def _judge(left: Terms, right: Terms) -> Verdict | None:
    if left.keys().isdisjoint(right):
        return None
    difference = Difference(left, right)
    if opposed := opposition.find(difference):
        return "conflict" if opposition.is_conflict(difference, opposed) else None
    return "same" if rewording.is_rewording(difference) else None


def _compare_samples(a: Signature, b: Signature) -> Verdict | None:
    """A sample can confirm a rewording, but cannot show that two memories differ in one point only."""
    return "same" if _judge(*_comparable(a, b)) == "same" else None


def _comparable(a: Signature, b: Signature) -> tuple[Terms, Terms]:
    """Unpack both, and where one is a sample of its lowest hashes, cut the other down to match."""
    left, right = unpack(a), unpack(b)
    if not (a[4] or b[4]):
        return left, right
    ceiling = min(max(terms) for terms, sig in ((left, a), (right, b)) if sig[4])
    return up_to(left, ceiling), up_to(right, ceiling)
