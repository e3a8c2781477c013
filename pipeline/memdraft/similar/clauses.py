"""Give each term its role, from the clause that it stands in."""

import re

from memdraft.similar.terms import (
    AGENT,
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
    TOPIC,
    WEAK,
    YES,
    Terms,
    term,
)
from memdraft.similar.vocabulary import Word
from memdraft.similar.words import split

_LEAD = re.compile(r"\*\*([^*\n]{1,60})(?::\*\*|\*\*\s?[:\u2014\u2013])")
_SCOPES = {"before": LATE, "after": EARLY, "by": AGENT, "limit": LIMIT}


def read(text: str, context: str) -> Terms:
    """Return the terms of a memory. One without any, such as an emoji, is a single term."""
    lead = _LEAD.match(text)
    reader = _Reader()
    for heading in (context, lead[1] if lead else ""):
        if heading:
            reader.read(split(heading), TOPIC)
    words = split(text[lead.end() :] if lead else text)
    reader.read(words, MAIN)
    terms = reader.terms
    if len(words) > 1 and words[1].term and words[1].text.endswith("ed") and not words[1].role & OPTION:
        terms[words[1].term] |= EVENT
    return terms or ({term(text.strip()): MAIN | NAME} if text.strip() else {})


class _Reader:
    """Collects a clause's terms, because a negation also covers the words before it."""

    __slots__ = ("base", "clause", "negated", "pending", "preferring", "scope", "sentence", "terms")

    def __init__(self) -> None:
        self.terms: Terms = {}
        self.clause: list[tuple[int, int]] = []
        self.base = self.sentence = self.scope = MAIN
        self.pending = 0  # roles that end with the next word of substance
        self.negated = self.preferring = False

    def read(self, words: list[Word], base: int) -> None:
        self.base = self.sentence = self.scope = base
        clause = self.clause
        for text, hashed, role, cue in words:
            if hashed:
                clause.append((hashed, role | self.scope | self.pending))
                if not role & WEAK:
                    self.pending = 0
            elif cue:
                self._follow(cue)
            elif text == "to" and self.preferring and clause and clause[-1][1] & NAME:
                self._follow("instead")
        self._follow("end")

    def _follow(self, cue: str) -> None:
        if cue in ("end", "pause", "turn", "reason"):
            self._close()
            self.sentence = {"end": self.base, "reason": 0}.get(cue, self.sentence)
            self.scope = self.sentence
            self.preferring &= cue == "pause"
        elif cue in ("use", "prefer"):
            self.pending |= CHOSEN
            self.preferring |= cue == "prefer"
            self.scope &= ~(EARLY | LATE)
        elif cue in _SCOPES:
            self.scope = self.sentence | _SCOPES[cue]
        elif cue == "negate":
            self._negate()
        elif cue in ("no", "not", "instead") or (cue == "over" and self.preferring):
            self._close()
            self.scope = self.sentence if cue == "no" or not self.terms else 0
            self._negate()

    def _negate(self) -> None:
        self.negated = True
        self.pending |= DENIED

    def _close(self) -> None:
        terms, clause = self.terms, self.clause
        if self.pending & DENIED and clause:  # "... is forbidden"
            last = next((entry for entry in reversed(clause) if not entry[1] & WEAK), clause[-1])
            clause.append((last[0], last[1] | DENIED))
        polarity = NO if self.negated else YES
        for hashed, role in clause:
            terms[hashed] = terms.get(hashed, 0) | role | polarity
        if clause or not self.negated:
            self.negated, self.pending = False, 0
        clause.clear()
