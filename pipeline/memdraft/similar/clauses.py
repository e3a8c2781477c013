"""Give each term its role, from the clause that it stands in."""

import re

from memdraft.similar.terms import (
    AGENT,
    CHOSEN,
    DENIED,
    EARLY,
    EVENT,
    GENERIC,
    LATE,
    MAIN,
    NAME,
    NO,
    OPTION,
    TOPIC,
    WEAK,
    YES,
    Terms,
    term,
)
from memdraft.similar.vocabulary import Word
from memdraft.similar.words import split

_LEAD = re.compile(r"\*\*([^*\n]{1,60})(?::\*\*|\*\*\s?[:\u2014\u2013])")
_SCOPES = {"before": LATE, "after": EARLY, "from": EARLY, "by": AGENT}
_PREPOSITIONS = frozenset(("for", "in", "on", "to", "as", "at", "before", "after", "inside", "within"))
_PRESENT = frozenset(("is", "are", "must", "should", "need", "needs", "never", "do not", "always"))


def read(text: str, context: str) -> Terms:
    """Return the terms of a memory. One without any, such as an emoji, is a single term."""
    reader = _Reader()
    if context:
        reader.read(split(context), TOPIC)
    if lead := _LEAD.match(text):
        reader.read(split(lead[1]), TOPIC)
    words = split(text[lead.end() :] if lead else text)
    reader.read(words, MAIN)
    if _opens_a_report(words):
        reader.terms[words[0].term] |= EVENT
    return reader.terms or ({term(text.strip()): MAIN | NAME} if text.strip() else {})


def _opens_a_report(words: list[Word]) -> bool:
    """Tell "Updated the limit" from "Generated files are ignored"."""
    return words[0].text.endswith("ed") and words[0].term != 0 and _PRESENT.isdisjoint(word.text for word in words)


class _Reader:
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
                if cue and last_cue != "end" and last != ":" and base == MAIN and not role & GENERIC:
                    role = role & ~WEAK | NAME
                clause.append((hashed, role | self.scope | self.pending | LATE * (last == "to" and role & NAME > 0)))
                if not role & WEAK:
                    self.pending = 0
            else:
                if self.contrasting and clause and text in _PREPOSITIONS:
                    self._break(self.sentence)
                if cue:
                    self._follow(cue, opening=last_cue == "end")
            last, last_cue = text, cue

    def _follow(self, cue: str, opening: bool) -> None:
        if cue in ("end", "pause", "reason"):
            self._punctuate(cue, opening)
        elif cue in ("use", "prefer"):
            self.pending |= CHOSEN
            self.preferring |= cue == "prefer"
        elif cue in _SCOPES:
            self.scope = self.scope & (MAIN | TOPIC) | _SCOPES[cue]
        elif cue == "and":
            self.joint = len(self.clause)
        elif cue == "always" and self.joint:
            self._close(self.joint)
        elif cue in ("negate", "skip"):
            self._negate(cancels=cue == "skip")
        elif cue in ("no", "not", "instead") or (self.preferring and self._ends_preference(cue)):
            self._break(self.sentence if cue == "no" or opening else 0)
            self._negate(cancels=False)
            self.contrasting, self.preferring = not opening, False
        elif cue == "to" and self.scope & EARLY:
            self.scope &= ~EARLY

    def _ends_preference(self, cue: str) -> bool:
        return cue == "over" or (cue == "to" and bool(self.clause) and self.clause[-1][1] & (NAME | OPTION) > 0)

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
