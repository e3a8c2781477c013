"""Find the points on which two memories are opposed, and decide whether that makes a conflict."""

from collections.abc import Callable

from memdraft.similar.difference import Difference, Side
from memdraft.similar.terms import (
    CHOSEN,
    DENIED,
    EARLY,
    EVENT,
    LATE,
    LIMIT,
    MAIN,
    NAME,
    NO,
    OPTION,
    PROPER,
    TOPIC,
    VALUE,
    YES,
    slot,
)

_ASIDES_PER_TERM = 4  # Opposed rules give different reasons, but reasons may not be nearly all that there is.

Point = set[int]
"""The terms that one disagreement accounts for."""


def find(difference: Difference) -> list[Point]:
    return [point for rule in _RULES for point in rule(difference)]


def is_conflict(difference: Difference, points: list[Point]) -> bool:
    """One disagreement about the same thing is a conflict. Two cancel out, or tell two cases apart."""
    sides = difference.a, difference.b
    if len(points) > 1 or any(role & EVENT for side in sides for role in side.terms.values()):
        return False
    a, b = (
        [role for term, role in side.own.items() if role & (MAIN | TOPIC) and term not in points[0]] for side in sides
    )
    if sum(len(side.asides()) for side in sides) > _ASIDES_PER_TERM * (difference.weight + 1):
        return False
    if (a and b) or any(role & (NAME | OPTION | TOPIC | LIMIT) for role in a + b):
        return False
    return 4 * len(a + b) <= difference.weight and difference.is_about_one_thing()


def _negation(difference: Difference) -> list[Point]:
    """One denies what the other affirms."""
    point: Point = set()
    flips = 0
    for side, other in ((difference.a, difference.b), (difference.b, difference.a)):
        flipped = [t for t in side.shared if side.terms[t] & (YES | NO) == NO and other.terms[t] & (YES | NO) == YES]
        flips += bool(flipped)
        if any(side.terms[term] & DENIED for term in flipped):
            point.update(flipped, _alternative(side))
        elif any(side.terms[t] & MAIN for t in flipped) and not any(role & NO for role in other.terms.values()):
            point.update(flipped)
    return [point] if point or flips == 2 else []


def _alternative(side: Side) -> list[int]:
    """Return the A of "use A, not B". A proper noun that is not chosen is a subject, and no alternative."""
    chooses = any(role & CHOSEN and role & YES for role in side.terms.values())
    offered = [term for term, role in side.own.items() if role & YES and not role & TOPIC]
    if not chooses and any(side.terms[term] & PROPER == PROPER for term in offered):
        return []
    return offered if len(offered) <= 2 else []


def _rival_options(difference: Difference) -> list[Point]:
    """Each picks another member of one family: a value, an antonym, a tool."""
    a, b = (_options(side) for side in (difference.a, difference.b))
    return [a[family] | b[family] for family in a.keys() & b.keys()]


def _options(side: Side) -> dict[int, Point]:
    families: dict[int, Point] = {}
    for term, role in (side.own | side.weak).items():
        if role & OPTION and role & MAIN and role & (YES | VALUE):
            families.setdefault(slot(term), set()).add(term)
    return families


def _rival_names(difference: Difference) -> list[Point]:
    """Each chooses another name for the very same purpose."""
    point: Point = set()
    for side in (difference.a, difference.b):
        own = {term: role for term, role in side.own.items() if role & (MAIN | TOPIC)}
        if not own or any(~role & (NAME | CHOSEN | YES) for role in own.values()):
            return []
        point.update(own)
    return [point] if difference.weight and not _rival_options(difference) else []


def _order(difference: Difference) -> list[Point]:
    """One says "A before B", the other "A after B" or "B before A"."""
    early_a, late_a = _having(difference.a, EARLY), _having(difference.a, LATE)
    early_b, late_b = _having(difference.b, EARLY), _having(difference.b, LATE)
    turned = (early_a - late_a) & (late_b - early_b) or (late_a - early_a) & (early_b - late_b)
    traded = (late_a - late_b and late_b - late_a) or (early_a - early_b and early_b - early_a)
    return [set()] if turned or traded else []


def _having(side: Side, role: int) -> set[int]:
    return {term for term in side.shared if side.terms[term] & role}


_RULES: tuple[Callable[[Difference], list[Point]], ...] = (_negation, _rival_options, _rival_names, _order)
