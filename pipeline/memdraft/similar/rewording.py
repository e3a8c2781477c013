"""Decide whether two memories that do not oppose each other make the same claim."""

from memdraft.similar.difference import Difference, Side
from memdraft.similar.terms import AGENT, DENIED, LIMIT, MAIN, NAME, OPTION, TOPIC, VALUE, slot

_VITAL = NAME | OPTION | DENIED | LIMIT
_RECORD = 14  # With this many terms in common the text is a record, and a few changed words are style.


def is_rewording(difference: Difference) -> bool:
    a, b = difference.a, difference.b
    fits = _only_rephrases(difference) if a.own and b.own else _only_elaborates(a if a.own else b, difference.weight)
    if not fits or any(role & LIMIT for role in (*a.weak.values(), *b.weak.values())):
        return False
    if not (_claims_meet(difference) and difference.is_about_one_thing()):
        return False
    return not (_same_template(difference) or _roles_traded(difference) or _values_traded(difference))


def _only_elaborates(longer: Side, weight: int) -> bool:
    """A few more plain words, or a heading, elaborate. A name, a value or a condition is new knowledge."""
    added = [role for role in longer.own.values() if role & MAIN or not role & TOPIC]
    if any(role & _VITAL for role in added):
        return False
    return 3 * len(added) <= weight and (weight >= 3 or not longer.own)


def _only_rephrases(difference: Difference) -> bool:
    """Each side has words of its own: they must be few and plain."""
    own = [*difference.a.own.values(), *difference.b.own.values()]
    return 2 * len(own) <= difference.weight and not any(role & (_VITAL | TOPIC) for role in own)


def _claims_meet(difference: Difference) -> bool:
    """Sharing a heading or a reason is not enough."""
    left, right = difference.a.terms, difference.b.terms
    return any(left[term] & right[term] & MAIN for term in difference.a.shared)


def _same_template(difference: Difference) -> bool:
    """One word standing exactly where the other text has another is how look-alikes differ."""
    left, right = difference.a.gaps(), difference.b.gaps()
    filled = [gap for gap in left.keys() & right.keys() if (left[gap] | right[gap]) & MAIN]
    if difference.weight >= _RECORD and min(len(left), len(right)) >= 3:
        return any(before == -1 for before, _ in filled)
    return bool(filled)


def _roles_traded(difference: Difference) -> bool:
    """Tell "A calls B" from "B calls A", but not from "B is called by A"."""
    if not (swap := difference.swapped()):
        return False
    left, right = difference.a.terms, difference.b.terms
    first, second, distance = swap
    if bool((left[first] | left[second]) & AGENT) != bool((right[first] | right[second]) & AGENT):
        return False
    return distance > 1 or all((left[term] | right[term]) & (NAME | OPTION) for term in (first, second))


def _values_traded(difference: Difference) -> bool:
    """Tell "read 30 s, write 60 s" from "write 30 s, read 60 s" and "60 s to read, 30 s to write"."""
    values = [term for term in difference.a.shared if difference.a.terms[term] & difference.b.terms[term] & VALUE]
    if len({slot(value) for value in values}) == len(values):
        return False
    left, right = (_neighbours(side) for side in (difference.a, difference.b))
    return any(left[value] != right[value] for value in values)


def _neighbours(side: Side) -> dict[int, int]:
    return dict(zip(side.shared, (-1, *side.shared), strict=False))
