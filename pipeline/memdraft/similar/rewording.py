"""Decide whether two memories that do not oppose each other make the same claim."""

from memdraft.similar.difference import Difference, Side
from memdraft.similar.terms import AGENT, DENIED, EARLY, LATE, LIMIT, MAIN, NAME, OPTION, TOPIC, VALUE, WEAK, slot

_VITAL = NAME | OPTION | DENIED | LIMIT
_RECORD = 14  # With this many terms in common the text is a record, and a few changed words are style.


def is_rewording(difference: Difference) -> bool:
    a, b = difference.a, difference.b
    fits = _only_rephrases(difference) if a.own and b.own else _only_elaborates(a if a.own else b, difference.weight)
    if not fits or any(role & LIMIT for role in (*a.weak.values(), *b.weak.values())):
        return False
    if _denials(a) and _denials(b) and _denials(a) != _denials(b):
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
    allowed = difference.weight * 3 // 4 if difference.weight >= 8 else difference.weight // 2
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
    if difference.weight >= _RECORD and min(len(left), len(right)) >= 3:
        return any(before == -1 for before, _ in filled)
    return bool(filled or _qualified(left) & _qualified(right))


def _qualified(gaps: dict[tuple[int, int], int]) -> set[int]:
    return {after for (_, after), filling in gaps.items() if filling & MAIN and after != -1}


def _roles_traded(difference: Difference) -> bool:
    """Tell "A calls B" from "B calls A", but not from "B is called by A"."""
    left, right = difference.a.terms, difference.b.terms
    runs = difference.moved_runs()
    moved = [term for run in runs for term in run]
    if any(left[term] & AGENT for term in moved) != any(right[term] & AGENT for term in moved):
        return False
    if any(left[term] & right[term] & (EARLY | LATE) for term in moved):
        return False
    are_two_names = len(moved) == 2 and all((left[term] | right[term]) & (NAME | OPTION) for term in moved)
    return are_two_names or (len(runs) == 3 and len(runs[1]) <= 2)


def _values_traded(difference: Difference) -> bool:
    """Tell "read 30 s, write 60 s" from "write 30 s, read 60 s" and "60 s to read, 30 s to write"."""
    values = [term for term in difference.a.shared if difference.a.terms[term] & difference.b.terms[term] & VALUE]
    if len({slot(value) for value in values}) == len(values):
        return False
    left, right = (_neighbours(side) for side in (difference.a, difference.b))
    return any(left[value] != right[value] for value in values)


def _neighbours(side: Side) -> dict[int, int]:
    return dict(zip(side.shared, (-1, *side.shared), strict=False))
