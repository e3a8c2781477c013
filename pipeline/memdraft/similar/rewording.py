"""Decide whether two memories that do not oppose each other make the same claim."""

from memdraft.similar.difference import Difference, Side
from memdraft.similar.terms import AGENT, DENIED, LIMIT, MAIN, NAME, OPTION, TOPIC

_RECORD = 14  # With this many terms in common, the text is a record and a few changed words are style.


def is_rewording(difference: Difference) -> bool:
    a, b = difference.a, difference.b
    if _roles_traded(difference) or not _claims_meet(difference):
        return False
    if not (a.own and b.own):
        return _only_elaborates(a if a.own else b, difference.weight) and not _same_template(difference)
    if any(role & (NAME | OPTION | TOPIC | DENIED | LIMIT) for side in (a, b) for role in side.own.values()):
        return False
    if difference.weight < 4 or 2 * (len(a.own) + len(b.own)) > difference.weight:
        return False
    return not _same_template(difference)


def _claims_meet(difference: Difference) -> bool:
    """Sharing a heading or a reason is not enough."""
    left, right = difference.a.terms, difference.b.terms
    return any(left[term] & right[term] & MAIN for term in difference.a.shared)


def _only_elaborates(longer: Side, weight: int) -> bool:
    """A few more plain words, or a heading, elaborate. A name, a value or a condition is new knowledge."""
    added = [role for role in longer.own.values() if role & MAIN]
    if any(role & (NAME | OPTION | DENIED | LIMIT) for role in added):
        return False
    return 3 * len(added) <= weight and (weight >= 3 or not longer.own)


def _same_template(difference: Difference) -> bool:
    """One word standing exactly where the other text has another is how look-alikes differ."""
    left, right = difference.a.gaps(), difference.b.gaps()
    filled = [gap for gap in left.keys() & right.keys() if (left[gap] | right[gap]) & MAIN]
    if difference.weight >= _RECORD and min(len(left), len(right)) >= 3:
        return any(before == -1 for before, _ in filled)
    return bool(filled)


def _roles_traded(difference: Difference) -> bool:
    """Tell "A calls B" from "B calls A", and both from "B is called by A"."""
    left, right = difference.a.terms, difference.b.terms
    agents = [{term for term in difference.a.shared if terms[term] & AGENT} for terms in (left, right)]
    if not (swap := difference.swapped()):
        return False
    first, second, distance = swap
    if bool(agents[0]) != bool(agents[1]):
        return False
    return distance > 1 or all((left[term] | right[term]) & (NAME | OPTION) for term in (first, second))
