"""Notice when two memories have the same words, but the words have traded parts."""

from itertools import pairwise

from memdraft.similarity.difference import Difference, Side
from memdraft.similarity.terms import AGENT, EARLY, LATE, LINKED, NAME, OBJECT, OPENS, OPTION, VALUE, Terms, slot

_LINK = OPENS | LINKED | AGENT | OBJECT
Run = list[int]
"""Shared terms that stand together in both memories."""


def is_swapped(difference: Difference) -> bool:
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
    """A rewording that turns a clause round also changes how its parts are linked, and a swap does not."""
    verbs, objects = (left[verb[0]], right[verb[0]]), (left[b[0]], right[a[0]])
    return len(verb) <= 3 and all(not (one ^ other) & _LINK and not one & OPENS for one, other in (verbs, objects))


def _around_nothing(a: Run, b: Run, difference: Difference) -> bool:
    """No term stands between the two in "A needs B", "turn A into B" or "`A` is `B`"."""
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
