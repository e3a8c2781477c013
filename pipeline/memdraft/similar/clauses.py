"""Give each term its role, from the clause that it stands in."""

from memdraft.similar.terms import (
    AGENT,
    CHOSEN,
    DENIED,
    EARLY,
    GENERIC,
    LATE,
    MAIN,
    NAME,
    NO,
    PROPER,
    TOPIC,
    WEAK,
    YES,
    Terms,
)
from memdraft.similar.vocabulary import Word

_SCOPES = {"before": LATE, "after": EARLY, "from": EARLY, "by": AGENT}
_PREPOSITIONS = frozenset(("for", "in", "on", "to", "as", "at", "before", "after", "inside", "within"))


class Reader:
    """Holds each clause until it ends, because a negation also covers the words before it."""

    def __init__(self) -> None:
        self.terms: Terms = {}
        self.clause: list[tuple[int, int]] = []
        self.base = self.sentence = self.scope = MAIN  # the roles of the text, of this sentence and of this phrase
        self.pending = 0  # roles that end with the next word of substance
        self.joint = 0  # where in the clause its last "and" stands
        self.negated = self.contrasting = self.preferring = False

    def read(self, words: list[Word], base: int) -> None:
        self.base = self.sentence = self.scope = base
        clause, last, last_cue = self.clause, "", "end"
        for text, hashed, role, cue in words:
            if hashed:
                if cue and last_cue != "end" and last != ":" and base == MAIN and not role & (GENERIC | NAME):
                    role = role & ~WEAK | PROPER  # a capital letter inside a sentence
                if last == "to":
                    role |= self._after_to(role)
                clause.append((hashed, role | self.scope | self.pending))
                if not role & WEAK:
                    self.pending = 0
            elif cue or self.contrasting:
                self._pass(text, cue, opening=last_cue == "end")
            last, last_cue = text, cue

    def _pass(self, text: str, cue: str, opening: bool) -> None:
        if self.contrasting and self.clause and text in _PREPOSITIONS:
            self._break(self.sentence)
        self._follow(cue, opening)
        if cue == "end" and text:  # Only a heading or a colon passes a negation on.
            self.negated, self.pending = False, 0

    def _follow(self, cue: str, opening: bool) -> None:
        if cue in ("end", "pause", "reason"):
            self._punctuate(cue, opening)
        elif cue in ("use", "prefer"):
            self.pending |= CHOSEN
            self.preferring |= cue == "prefer"
        elif cue in _SCOPES:
            kept = self.scope if cue == "by" else self.scope & (MAIN | TOPIC)
            self.scope = kept | _SCOPES[cue]
            self.pending &= ~CHOSEN
        elif cue == "and":
            self.joint = len(self.clause)
        elif cue == "always" and self.joint:
            self._close(self.joint)
        elif cue in ("negate", "skip"):
            self._negate(cancels=cue == "skip")
        elif cue in ("no", "not", "instead") or (cue == "over" and self.preferring):
            self._break(self.sentence if cue == "no" or opening else 0)
            self._negate(cancels=False)
            self.contrasting, self.preferring = not opening, False
        elif cue == "to" and self.scope & EARLY:
            self.scope &= ~EARLY

    def _after_to(self, role: int) -> int:
        """Read "copy to S3" and "prefer A to B". Unless B is a name it may be a purpose, so it gets both polarities."""
        if not (self.preferring and self.clause):
            return LATE if role & NAME else 0
        if role & NAME:
            self._follow("instead", opening=False)
        else:
            self._break(YES | NO | LATE)
        self.preferring = False
        return 0

    def _punctuate(self, cue: str, opening: bool) -> None:
        """A reason runs to the end of its sentence, or to the comma where it comes first."""
        if cue == "end":
            self.sentence, self.preferring = self.base, False
        elif cue == "reason" and not opening:
            self.sentence = 0
        self._break(0 if cue == "reason" else self.sentence)

    def _negate(self, cancels: bool) -> None:
        if cancels and self.pending & DENIED:  # "never skip"
            self.negated, self.pending = False, 0
            return
        if self.joint or (self.negated and not self.pending & DENIED):
            self._close(self.joint or len(self.clause))
        self.negated = True
        self.pending |= DENIED

    def _break(self, scope: int) -> None:
        clause = self.clause
        if self.pending & DENIED and clause:  # "... is forbidden"
            hashed, role = next((entry for entry in reversed(clause) if not entry[1] & WEAK), clause[-1])
            clause.append((hashed, role | DENIED))
        if clause:
            self._close(len(clause))
        self.scope, self.contrasting = scope, False

    def _close(self, length: int) -> None:
        terms, polarity = self.terms, NO if self.negated else YES
        for hashed, role in self.clause[:length]:
            terms[hashed] = terms.get(hashed, 0) | role | polarity
        del self.clause[:length]
        self.negated, self.pending, self.joint = False, 0, 0
