"""Work out what two memories share, and what each says that the other does not."""

from memdraft.similarity.v1.terms import GENERIC, MAIN, TOPIC, WEAK, Terms

_LONGEST_ASIDE = 10


class Side:
    """Holds the terms of one memory: those that another shares, its own, and its own weak ones."""

    __slots__ = ("own", "shared", "terms", "weak")

    def __init__(self, terms: Terms, other: Terms) -> None:
        self.terms = terms
        self.shared: list[int] = []
        self.own: Terms = {}
        self.weak: Terms = {}
        for term, role in terms.items():
            if term in other:
                self.shared.append(term)
            elif not role & WEAK:
                self.own[term] = role
            elif role & (MAIN | TOPIC):
                self.weak[term] = role

    def claimed(self) -> Terms:
        """Return the unshared terms that stand in the claim or the heading."""
        return {term: role for term, role in self.own.items() if role & (MAIN | TOPIC)}

    def asides(self) -> list[int]:
        """Return the unshared terms that stand only in a reason or a rejected alternative."""
        return [term for term, role in self.own.items() if not role & (MAIN | TOPIC)]

    def gaps(self) -> dict[tuple[int, int], int]:
        """Map the shared terms on both sides of each unshared stretch (-1 at an end) to what fills it.

        That is MAIN for a word of substance, GENERIC for a generic one and WEAK for a filler.
        """
        gaps = {}
        shared = {*self.shared, -1}
        previous, filling = -1, 0
        for term in (*self.terms, -1):
            if term in shared:
                if filling:
                    gaps[previous, term] = filling
                previous, filling = term, 0
            elif term in self.own:
                filling |= MAIN
            elif term in self.weak:
                filling |= self.weak[term] & (GENERIC | WEAK)
        return gaps


class Difference:
    """Holds a `Side` for each of two memories. `weight` counts their shared terms of substance.

    A short reason or a rejected alternative that only one of them gives is no difference.
    """

    __slots__ = ("a", "b", "weight")

    def __init__(self, left: Terms, right: Terms) -> None:
        self.a, self.b = Side(left, right), Side(right, left)
        self.weight = len([term for term in self.a.shared if not left[term] & right[term] & WEAK])
        of_a, of_b = self.a.asides(), self.b.asides()
        if not (of_a and of_b) and len(of_a + of_b) <= max(_LONGEST_ASIDE, self.weight):
            side = self.a if of_a else self.b
            for term in of_a or of_b:
                del side.own[term]

    def is_reordered(self) -> bool:
        """Tell whether the shared terms come in another order.

        Look-alikes tend to share the order of their words, and memories written apart do not.
        """
        return self.a.shared != self.b.shared

    def is_about_one_thing(self) -> bool:
        """Tell whether the unshared weak words leave the subject the same.

        They must be few beside the shared terms, and no generic word may stand in another's place.
        """
        a, b = self.a.weak, self.b.weak
        allowed = self.weight + 1 if self.weight > 1 else self.weight
        if len(a) + len(b) > allowed:
            return False
        if not (a and b):
            return True
        left, right = self.a.gaps(), self.b.gaps()
        return not any(left[gap] & right[gap] & GENERIC for gap in left.keys() & right.keys())
