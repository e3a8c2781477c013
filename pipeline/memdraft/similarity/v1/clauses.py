"""Read a memory's heading, bold lead and text, and give each term the role that its clause implies."""

import re

from memdraft.similarity.v1 import word_lists
from memdraft.similarity.v1.terms import (
    AGENT,
    CHOSEN,
    DENIED,
    EARLY,
    EVENT,
    GENERIC,
    LATE,
    LEADING,
    LINKED,
    MAIN,
    NAME,
    NO,
    OBJECT,
    OPENS,
    PROPER,
    SETTING,
    TOPIC,
    UNLESS,
    WEAK,
    YES,
    Terms,
    term,
)
from memdraft.similarity.v1.vocabulary import Word, meanings
from memdraft.similarity.v1.words import split

_LEAD = re.compile(r"\*\*((?:[^*\s]{1,40} ){0,2}[^*\s]{1,40})(?::\*\*|\*\*\s?[:\u2014\u2013])")
_OR_ELSE = re.compile(r" or(?= (?:the|your|its) (?:[\w-]{1,30} ){1,3}(?:will|won't|would|fail|break|crash|hang))")
_LONGEST_SUBJECT = 8
_PRESENT = frozenset("is are must should may can need needs have has use live go always".split())


def read_terms(text: str, context: str) -> Terms:
    """Return the terms of a memory. One without any, such as an emoji, is a single term."""
    reader = _ClauseReader()
    if context:
        reader.read(split(context), TOPIC)
    if lead := _LEAD.match(text):
        reader.read(split(lead[1]), TOPIC)
    body = text[lead.end() :] if lead else text
    words = split(_OR_ELSE.sub(" otherwise", body))
    reader.read(words, MAIN)
    if _opens_a_report(words):
        reader.terms[words[0].term] |= EVENT
    if not reader.terms and text.strip():
        return {term(text.strip()): MAIN | NAME}
    return reader.terms


def _opens_a_report(words: list[Word]) -> bool:
    """Tell "Updated the limit" from "Generated files are ignored"."""
    if not (words[0].text.endswith("ed") and words[0].term):
        return False
    return not any(word.text in _PRESENT or word.cue == "negate" for word in words[:_LONGEST_SUBJECT])


_SCOPES = {"before": LATE, "after": EARLY, "from": EARLY}
_PREPOSITIONS = frozenset(("for", "in", "on", "to", "as", "at", "before", "after", "inside", "within"))
_PLACES = frozenset(("in", "on", "to", "as", "at", "into", "under", "with", "using", "via", "through", "from"))
_PLACING, _FAILING = meanings(word_lists.PLACING), meanings(word_lists.FAILING)
_PLACED = SETTING | CHOSEN
_LINKS = {
    **dict.fromkeys((*_PREPOSITIONS, *_PLACES, "of", "per", "onto", "across", "about", "if", "when", "and"), LINKED),
    **dict.fromkeys(("need", "needs", "require", "requires", "has", "have", "use", "uses"), OBJECT),
    "by": LINKED | AGENT,
}


class _ClauseReader:
    """Collects terms. It holds each clause until it ends, because a negation also covers the words before it."""

    def __init__(self) -> None:
        self.terms: Terms = {}
        self.clause: list[tuple[int, int]] = []
        self.base = self.sentence = self.scope = MAIN  # the roles of the text, of this sentence and of this phrase
        self.pending = 0  # roles that end with the next word of substance
        self.joint = 0  # where in the clause its last "and" stands
        self.negated = self.contrasting = self.preferring = False
        self.placing = False  # a verb such as "store" still waits for its place

    def read(self, words: list[Word], base: int) -> None:
        """Add the terms of these words, with `base` (MAIN or TOPIC) as their starting role."""
        self.base = self.sentence = self.scope = base
        clause = self.clause
        last, last_cue = "", "end"
        link, leading = 0, LEADING
        for text, hashed, role, cue in words:
            if hashed:
                if cue and last_cue != "end" and last != ":" and base == MAIN and not role & (GENERIC | NAME):
                    role = role & ~WEAK | PROPER  # a capital letter inside a sentence
                if last == "to":
                    role |= self._after_to(role)
                if hashed in _PLACING and not self.scope & _PLACED:
                    self.placing = True
                position = leading | (link if clause else OPENS)
                clause.append((hashed, role | self.scope | self.pending | position))
                link = 0
                if not role & WEAK:
                    self.pending = 0
            else:
                if cue or self.contrasting:
                    self._pass(text, cue, opening=last_cue == "end")
                if text in _LINKS:
                    link = _LINKS[text]
                    if self.placing or self.scope & _PLACED or text == "as":
                        self._place(text, last)
                elif cue == "end" and text:
                    leading = 0
            last, last_cue = text, cue

    def _place(self, preposition: str, last: str) -> None:
        """Mark the first place after a verb such as "store" as chosen, up to the next preposition."""
        self.scope &= ~_PLACED
        is_passive = self.placing and last.endswith(("ed", "written", "kept", "built"))
        if preposition == "as" or (is_passive and preposition == "in"):
            self.scope |= SETTING
        elif self.placing and preposition in _PLACES and (is_passive or preposition != "on"):
            self.scope |= CHOSEN
        self.placing &= preposition not in _PLACES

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
        elif cue == "unless":
            self._make_exception()
        elif cue == "before" and self.negated and self.clause:  # "not A before B" is "A after B"
            self.clause[:] = [(hashed, role & ~DENIED) for hashed, role in self.clause]
            self.negated = False
            self._follow("after", opening)
        elif cue in _SCOPES:
            self.scope = self.scope & (MAIN | TOPIC) | _SCOPES[cue]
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

    def _make_exception(self) -> None:
        """Read "A fails without B" as "not A unless B"."""
        rest = [entry for entry in self.clause if entry[0] not in _FAILING]
        if 0 < len(rest) < len(self.clause) and not self.negated:
            self.clause[:] = rest
            self.negated, self.pending = True, DENIED
        opening = not self.clause
        self._break(self.sentence | UNLESS)
        self._negate(cancels=False)
        self.contrasting = not opening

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
        """End a clause. A reason runs to the end of its sentence, or to the comma where it comes first."""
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
        self.scope, self.contrasting, self.placing = scope, False, False

    def _close(self, length: int) -> None:
        terms, polarity = self.terms, NO if self.negated else YES
        for hashed, role in self.clause[:length]:
            terms[hashed] = terms.get(hashed, 0) | role | polarity
        del self.clause[:length]
        self.negated, self.pending, self.joint = False, 0, 0
