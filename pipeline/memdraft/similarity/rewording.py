"""Decide whether two memories that do not disagree make the same claim, with no parts swapped."""

from itertools import pairwise

from memdraft.similarity.difference import Difference, Side
from memdraft.similarity.v1.terms import (
    AGENT,
    DENIED,
    EARLY,
    LATE,
    LIMIT,
    LINKED,
    MAIN,
    NAME,
    OBJECT,
    OPENS,
    OPTION,
    TOPIC,
    VALUE,
    WEAK,
    Terms,
    slot,
)

_VITAL = NAME | OPTION | DENIED | LIMIT
_RECORD = 14  # With this many terms in common the text is a record, and a few changed words are style.


def is_rewording(difference: Difference) -> bool:
    """Tell whether two memories differ in their wording only."""
    a, b = difference.a, difference.b
    fits = _only_rephrases(difference) if a.own and b.own else _only_elaborates(difference)
    if not fits or any(role & LIMIT for role in (*a.weak.values(), *b.weak.values())):
        return False
    if _denials(a) and _denials(b) and _denials(a) != _denials(b):
        return False
    if not (_claims_meet(difference) and difference.is_about_one_thing()):
        return False
    return not (_same_template(difference) or _is_swapped(difference))


def _only_elaborates(difference: Difference) -> bool:
    """Tell whether one only adds a heading or a few plain words. A name, a value or a condition is new."""
    own, weight = difference.a.own or difference.b.own, difference.weight
    added = [role for role in own.values() if role & MAIN or not role & TOPIC]
    if any(role & _VITAL for role in added):
        return False
    shared_per_added = 2 if difference.is_reordered() else 3
    return shared_per_added * len(added) <= weight and (weight >= 3 or not own)


def _only_rephrases(difference: Difference) -> bool:
    """Tell whether the words that each side has alone are few and plain."""
    own = [*difference.a.own.values(), *difference.b.own.values()]
    is_loose = difference.weight >= (4 if difference.is_reordered() else 8)
    allowed = difference.weight * 3 // 4 if is_loose else difference.weight // 2
    return len(own) <= allowed and not any(role & (_VITAL | TOPIC) for role in own)


def _claims_meet(difference: Difference) -> bool:
    """Tell whether the claims share a term. Sharing a heading or a reason is not enough."""
    left, right = difference.a.terms, difference.b.terms
    roles = ((left[term], right[term]) for term in difference.a.shared)
    return any((a | b) & MAIN and a & (MAIN | TOPIC) and b & (MAIN | TOPIC) for a, b in roles)


def _denials(side: Side) -> int:
    return sum(1 for term in side.shared if side.terms[term] & (DENIED | MAIN | WEAK) == DENIED | MAIN)


def _same_template(difference: Difference) -> bool:
    """Tell whether one has a word where the other has another: in the same gap, or before the same word."""
    left, right = difference.a.gaps(), difference.b.gaps()
    filled = [gap for gap in left.keys() & right.keys() if (left[gap] | right[gap]) & MAIN]
    if difference.is_reordered():  # Another sentence may well need a filler where this one has a verb.
        filled = [gap for gap in filled if WEAK not in (left[gap], right[gap])]
    if difference.weight >= _RECORD and min(len(left), len(right)) >= 3:
        return any(before == -1 for before, _ in filled)
    return bool(filled or _qualified(left) & _qualified(right))


def _qualified(gaps: dict[tuple[int, int], int]) -> set[int]:
    return {after for (_, after), filling in gaps.items() if filling & MAIN and after != -1}


_LINK = OPENS | LINKED | AGENT | OBJECT
Run = list[int]
"""Shared terms that stand together in both memories."""


def _is_swapped(difference: Difference) -> bool:
    """Tell "A calls B" from "B calls A" and "A is called by B", but not from "B is called by A"."""
    left, right = difference.a.terms, difference.b.terms
    places = {term: place for place, term in enumerate(difference.b.shared)}
    runs = _runs(difference.a.shared, places)
    turned = [(first, last) for first, last in pairwise(runs) if places[last[-1]] + 1 == places[first[0]]]
    return (
        any(_around_a_verb(a, verb, b, left, right) for (a, verb), (middle, b) in pairwise(turned) if verb is middle)
        or any(_around_nothing(a, b, difference) for a, b in turned)
        or any(_voice_differs(left[term], right[term]) for run in runs for term in run[2:])
        or _values_traded(difference)
    )


def _runs(terms: list[int], places: dict[int, int]) -> list[Run]:
    runs: list[Run] = []
    for term in terms:
        if runs and places[term] == places[runs[-1][-1]] + 1:
            runs[-1].append(term)
        else:
            runs.append([term])
    return runs


def _around_a_verb(a: Run, verb: Run, b: Run, left: Terms, right: Terms) -> bool:
    """Tell whether two runs traded places around a verb, with their links unchanged.

    A rewording that turns a clause round also changes how its parts are linked.
    """
    verbs, objects = (left[verb[0]], right[verb[0]]), (left[b[0]], right[a[0]])
    return len(verb) <= 3 and all(not (one ^ other) & _LINK and not one & OPENS for one, other in (verbs, objects))


def _around_nothing(a: Run, b: Run, difference: Difference) -> bool:
    """Tell whether two neighbouring runs traded places, as in "A needs B" or "turn A into B"."""
    left, right = difference.a.terms, difference.b.terms
    link = left[b[0]] & _LINK
    if link != right[a[0]] & _LINK:
        return False
    if link & OBJECT or (link == LINKED and left.keys() == right.keys() and not (left[a[0]] | right[b[0]]) & _LINK):
        return True
    both = [left[term] | right[term] for term in a + b]
    return len(both) == 2 and all(role & (NAME | OPTION) and not role & (VALUE | EARLY | LATE) for role in both)


def _voice_differs(one: int, other: int) -> bool:
    return bool((one ^ other) & AGENT and not one & other & LINKED and not (one | other) & (OPENS | VALUE))


def _values_traded(difference: Difference) -> bool:
    """Tell "read 30 s, write 60 s" from "write 30 s, read 60 s" and "60 s to read, 30 s to write"."""
    values = [term for term in difference.a.shared if difference.a.terms[term] & difference.b.terms[term] & VALUE]
    if len({slot(value) for value in values}) == len(values):
        return False
    left, right = (_neighbours(side) for side in (difference.a, difference.b))
    return any(left[value] != right[value] for value in values)


def _neighbours(side: Side) -> dict[int, int]:
    return dict(zip(side.shared, (-1, *side.shared), strict=False))
