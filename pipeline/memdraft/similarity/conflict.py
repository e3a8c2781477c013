"""Find the points on which two memories disagree, and decide whether that makes a conflict."""

from collections.abc import Callable

from memdraft.similarity.difference import Difference, Side
from memdraft.similarity.v1.terms import (
    CASE,
    CHOSEN,
    DENIED,
    EARLY,
    EVENT,
    LATE,
    LEADING,
    MAIN,
    NAME,
    NO,
    OPTION,
    PROPER,
    SETTING,
    TOPIC,
    UNLESS,
    VALUE,
    WEAK,
    YES,
    slot,
)

_ASIDES_PER_TERM = 4  # Opposed rules give different reasons, but reasons may not be nearly all that there is.

Disagreement = set[int]
"""The terms that one disagreement accounts for."""


def find_disagreements(difference: Difference) -> list[Disagreement]:
    """Return every disagreement that one of `_RULES` finds."""
    return [point for rule in _RULES for point in rule(difference)]


def is_conflict(difference: Difference, points: list[Disagreement]) -> bool:
    """Tell whether the memories are about one thing and disagree on exactly one point.

    Two disagreements cancel out, or tell two cases apart.
    """
    sides = difference.a, difference.b
    if len(points) > 1 or any(role & EVENT for side in sides for role in side.terms.values()):
        return False
    if sum(len(side.asides()) for side in sides) > _ASIDES_PER_TERM * (difference.weight + 1):
        return False
    extras = [role for side in sides for term, role in side.claimed().items() if term not in points[0]]
    if _opens_both(difference, points[0]) and len(extras) <= 2 * difference.weight:
        extras = [role for role in extras if role & (LEADING | CASE)]
    return not extras and _claims_match(difference, points[0]) and difference.is_about_one_thing()


def _claims_match(difference: Difference, point: Disagreement) -> bool:
    """Tell whether both claim the shared terms, rather than one giving them as a mere reason."""
    left, right = difference.a.terms, difference.b.terms
    roles = [(left[term], right[term]) for term in difference.a.shared if term not in point]
    return sum(1 for a, b in roles if (a ^ b) & MAIN and not (a | b) & (TOPIC | WEAK)) <= 1


def _opens_both(difference: Difference, point: Disagreement) -> bool:
    """Tell whether the first sentences disagree, in which case what follows only explains."""
    roles = [side.terms[term] for side in (difference.a, difference.b) for term in point if term in side.terms]
    return bool(roles) and all(role & LEADING for role in roles) and difference.weight >= 2


def _negation(difference: Difference) -> list[Disagreement]:
    """Find what one denies and the other affirms."""
    point: Disagreement = set()
    flips = 0
    for side, other in ((difference.a, difference.b), (difference.b, difference.a)):
        negated = [term for term in side.shared if side.terms[term] & (YES | NO) == NO]
        flipped = [term for term in negated if other.terms[term] & (YES | NO) == YES]
        if {side.terms[t] & UNLESS for t in flipped if side.terms[t] & DENIED} == {0, UNLESS}:
            continue  # "not A without B" is "A with B"
        flips += bool(flipped)
        if any(side.terms[term] & DENIED and other.terms[term] & (MAIN | TOPIC) for term in flipped):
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


def _rival_options(difference: Difference) -> list[Disagreement]:
    """Find where each picks another member of one family: a value, an antonym, a tool."""
    a, b = (_options(side) for side in (difference.a, difference.b))
    return [a[family] | b[family] for family in a.keys() & b.keys()]


def _options(side: Side) -> dict[int, Disagreement]:
    families: dict[int, Disagreement] = {}
    for term, role in (side.own | side.weak).items():
        if role & OPTION and role & MAIN and role & (YES | VALUE):
            families.setdefault(slot(term), set()).add(term)
    return families


def _rival_names(difference: Difference) -> list[Disagreement]:
    """Find where each chooses another name, or another setting, for the same purpose."""
    a, b = (side.claimed() for side in (difference.a, difference.b))
    if not (0 < len(a) <= 3 and 0 < len(b) <= 3 and difference.weight):
        return []
    if not all(map(_is_picked, (a | b).values())):
        return []
    are_cases = all(any(role & CASE for role in own.values()) for own in (a, b))
    return [] if are_cases or _rival_options(difference) else [{*a, *b}]


def _is_picked(role: int) -> bool:
    return bool(role & YES and (role & SETTING or (role & NAME and role & CHOSEN)))


def _order(difference: Difference) -> list[Disagreement]:
    """Find where one says "A before B", and the other "A after B" or "B before A"."""
    early_a, late_a = _having(difference.a, EARLY), _having(difference.a, LATE)
    early_b, late_b = _having(difference.b, EARLY), _having(difference.b, LATE)
    turned = (early_a - late_a) & (late_b - early_b) or (late_a - early_a) & (early_b - late_b)
    traded = (late_a - late_b and late_b - late_a) or (early_a - early_b and early_b - early_a)
    return [set()] if turned or traded else []


def _having(side: Side, role: int) -> set[int]:
    return {term for term in side.shared if side.terms[term] & role}


_RULES: tuple[Callable[[Difference], list[Disagreement]], ...] = (_negation, _rival_options, _rival_names, _order)
