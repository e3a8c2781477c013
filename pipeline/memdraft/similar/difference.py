"""What two memories share, and what each says that the other does not."""

from memdraft.similar.terms import MAIN, TOPIC, WEAK, Terms


class Side:
    """One memory, seen against another."""

    __slots__ = ("own", "shared", "terms")

    def __init__(self, terms: Terms, other: Terms) -> None:
        self.terms = terms
        self.shared = [term for term in terms if term in other]
        self.own = {term: role for term, role in terms.items() if term not in other and not role & WEAK}

    def has_aside(self) -> bool:
        return any(not role & (MAIN | TOPIC) for role in self.own.values())

    def drop_asides(self) -> None:
        self.own = {term: role for term, role in self.own.items() if role & (MAIN | TOPIC)}

    def gaps(self) -> dict[tuple[int, int], int]:
        """Map each pair of neighbouring shared terms to the roles of the unshared terms between them."""
        gaps, shared, previous, roles = {}, set(self.shared), -1, 0
        for term, role in (*self.terms.items(), (-1, 0)):
            if term in shared or term == -1:
                if roles:
                    gaps[previous, term] = roles
                previous, roles = term, 0
            elif term in self.own:
                roles |= role & ~WEAK | MAIN
            elif role & WEAK:
                roles |= WEAK
        return gaps


class Difference:
    """Both sides. A reason or a rejected alternative that only one of them gives is no difference."""

    __slots__ = ("a", "b", "weight")

    def __init__(self, left: Terms, right: Terms) -> None:
        self.a, self.b = Side(left, right), Side(right, left)
        self.weight = len([term for term in self.a.shared if not left[term] & right[term] & WEAK])
        if not (self.a.has_aside() and self.b.has_aside()):
            self.a.drop_asides()
            self.b.drop_asides()

    def both_ways(self) -> tuple[tuple[Side, Side], tuple[Side, Side]]:
        return (self.a, self.b), (self.b, self.a)

    def swapped(self) -> tuple[int, int, int] | None:
        """Return two terms and their distance, if they traded places while all other shared terms stayed."""
        a, b = self.a.shared, self.b.shared
        moved = [place for place, term in enumerate(a) if term != b[place]]
        return (a[moved[0]], a[moved[1]], moved[1] - moved[0]) if len(moved) == 2 else None
