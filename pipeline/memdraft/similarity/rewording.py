"""Decide whether two memories that do not oppose each other make the same claim."""

from memdraft.similarity.difference import Difference, Side
from memdraft.similarity.swaps import is_swapped
from memdraft.similarity.terms import DENIED, LIMIT, MAIN, NAME, OPTION, TOPIC, WEAK

_VITAL = NAME | OPTION | DENIED | LIMIT
_RECORD = 14  # With this many terms in common the text is a record, and a few changed words are style.


def is_rewording(difference: Difference) -> bool:
    a, b = difference.a, difference.b
    fits = _only_rephrases(difference) if a.own and b.own else _only_elaborates(difference)
    if not fits or any(role & LIMIT for role in (*a.weak.values(), *b.weak.values())):
        return False
    if _denials(a) and _denials(b) and _denials(a) != _denials(b):
        return False
    if not (_claims_meet(difference) and difference.is_about_one_thing()):
        return False
    return not (_same_template(difference) or is_swapped(difference))


def _only_elaborates(difference: Difference) -> bool:
    """A few more plain words, or a heading, elaborate. A name, a value or a condition is new knowledge."""
    own, weight = difference.a.own or difference.b.own, difference.weight
    added = [role for role in own.values() if role & MAIN or not role & TOPIC]
    if any(role & _VITAL for role in added):
        return False
    return (2 if difference.is_rebuilt() else 3) * len(added) <= weight and (weight >= 3 or not own)


def _only_rephrases(difference: Difference) -> bool:
    """Each side has words of its own: they must be few and plain."""
    own = [*difference.a.own.values(), *difference.b.own.values()]
    is_loose = difference.weight >= (4 if difference.is_rebuilt() else 8)
    allowed = difference.weight * 3 // 4 if is_loose else difference.weight // 2
    return len(own) <= allowed and not any(role & (_VITAL | TOPIC) for role in own)


def _claims_meet(difference: Difference) -> bool:
    """Sharing a heading or a reason is not enough."""
    left, right = difference.a.terms, difference.b.terms
    roles = ((left[term], right[term]) for term in difference.a.shared)
    return any((a | b) & MAIN and a & (MAIN | TOPIC) and b & (MAIN | TOPIC) for a, b in roles)


def _denials(side: Side) -> int:
    return sum(1 for term in side.shared if side.terms[term] & (DENIED | MAIN | WEAK) == DENIED | MAIN)


def _same_template(difference: Difference) -> bool:
    """Look-alikes have one word where the other has another: between the same two words, or qualifying the same."""
    left, right = difference.a.gaps(), difference.b.gaps()
    filled = [gap for gap in left.keys() & right.keys() if (left[gap] | right[gap]) & MAIN]
    if difference.is_rebuilt():  # Another sentence may well need a filler where this one has a verb.
        filled = [gap for gap in filled if WEAK not in (left[gap], right[gap])]
    if difference.weight >= _RECORD and min(len(left), len(right)) >= 3:
        return any(before == -1 for before, _ in filled)
    return bool(filled or _qualified(left) & _qualified(right))


def _qualified(gaps: dict[tuple[int, int], int]) -> set[int]:
    return {after for (_, after), filling in gaps.items() if filling & MAIN and after != -1}
