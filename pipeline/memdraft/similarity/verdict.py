"""Compare two signatures: the same claim, opposed claims about the same thing, or neither."""

from typing import Literal

from memdraft.similarity.conflict import find_disagreements, is_conflict
from memdraft.similarity.difference import Difference
from memdraft.similarity.lexicon import reinterpret
from memdraft.similarity.rewording import is_rewording
from memdraft.similarity.signatures import Signature, unpack
from memdraft.similarity.signs import are_opposed, only_one_narrows, without_operators
from memdraft.similarity.v1.terms import Terms, seal, up_to

Verdict = Literal["same", "conflict"]


def compare(a: Signature, b: Signature) -> Verdict | None:
    """Return "same", "conflict", or None for two separate memories. The order of the arguments does not matter."""
    if a.signs is None or b.signs is None or a.signs == b.signs:
        return _compare_terms(a, b)
    if are_opposed(a.signs, b.signs):
        left, right = map(without_operators, comparable(a, b))
        return "conflict" if _judge(left, right) == "same" else None
    verdict = _compare_terms(a, b)
    return None if verdict == "same" and only_one_narrows(a.signs, b.signs) else verdict


def _compare_terms(a: Signature, b: Signature) -> Verdict | None:
    if a.terms == b.terms and a.roles == b.roles and a.seal == b.seal:
        return "same" if a.terms else None
    if not (a.seal or b.seal):
        return _judge(*comparable(a, b))
    # A sample can confirm a rewording, but cannot show that two memories differ in one point only.
    if _seal_of(a) == _seal_of(b) and _judge(*comparable(a, b)) == "same":
        return "same"
    return None


def overlap(a: Signature, b: Signature) -> float:
    """Return the share of their words, from 0 to 1, that two memories have in common (Dice's coefficient)."""
    left, right = comparable(a, b)
    return 2 * len(left.keys() & right.keys()) / (len(left) + len(right) or 1)


def comparable(a: Signature, b: Signature) -> tuple[Terms, Terms]:
    """Return the terms of both, ready to compare. Where one is a sample, the other is cut down to match."""
    left, right = unpack(a), unpack(b)
    if a.seal or b.seal:
        ceiling = min(max(terms) for terms, sig in ((left, a), (right, b)) if sig.seal)
        left, right = up_to(left, ceiling), up_to(right, ceiling)
    return reinterpret(left), reinterpret(right)


def _seal_of(sig: Signature) -> int:
    return sig.seal or seal(unpack(sig))


def _judge(left: Terms, right: Terms) -> Verdict | None:
    if left.keys().isdisjoint(right):
        return None
    difference = Difference(left, right)
    if disagreements := find_disagreements(difference):
        return "conflict" if is_conflict(difference, disagreements) else None
    return "same" if is_rewording(difference) else None
