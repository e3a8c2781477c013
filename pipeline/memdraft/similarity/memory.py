"""Read a memory: its heading, its bold lead and its text."""

import re

from memdraft.similarity.clauses import Reader
from memdraft.similarity.terms import (
    EVENT,
    MAIN,
    NAME,
    TOPIC,
    Terms,
    term,
)
from memdraft.similarity.vocabulary import Word
from memdraft.similarity.words import split

_LEAD = re.compile(r"\*\*((?:[^*\s]{1,40} ){0,2}[^*\s]{1,40})(?::\*\*|\*\*\s?[:\u2014\u2013])")
_OR_ELSE = re.compile(r" or(?= (?:the|your|its) (?:[\w-]{1,30} ){1,3}(?:will|won't|would|fail|break|crash|hang))")
_LONGEST_SUBJECT = 8
_PRESENT = frozenset("is are must should may can need needs have has use live go always".split())


def read(text: str, context: str) -> Terms:
    """Return the terms of a memory. One without any, such as an emoji, is a single term."""
    reader = Reader()
    if context:
        reader.read(split(context), TOPIC)
    if lead := _LEAD.match(text):
        reader.read(split(lead[1]), TOPIC)
    words = split(_OR_ELSE.sub(" otherwise", text[lead.end() :] if lead else text))
    reader.read(words, MAIN)
    if _opens_a_report(words):
        reader.terms[words[0].term] |= EVENT
    return reader.terms or ({term(text.strip()): MAIN | NAME} if text.strip() else {})


def _opens_a_report(words: list[Word]) -> bool:
    """Tell "Updated the limit" from "Generated files are ignored"."""
    if not (words[0].text.endswith("ed") and words[0].term):
        return False
    return not any(word.text in _PRESENT or word.cue == "negate" for word in words[:_LONGEST_SUBJECT])
