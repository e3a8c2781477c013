"""Read what `related` compares of a text: its words, their rarity, and signs of a change of mind."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from memdraft.lazy_regex import lazy
from memdraft.memo import memoized
from memdraft.similarity.reversals import is_correction, takes_back
from memdraft.similarity.signatures import Signature, unpack
from memdraft.similarity.v1.terms import EVENT, NAME, Terms

RARITY = Path(__file__).with_name("rarity.txt")
RAREST = 8.0
"""The rarity of a word that the table lacks. A word in one memory of e**n has the rarity n."""
MAX_CHARACTERS = 1200

COMPOUND = lazy(r"\b\w+(?:[_./:-]+\w+)+|\b[A-Za-z][a-z]*(?:[A-Z][a-z]+)+")
"""An identifier or a path that is made of several words."""
FOLDERS = lazy(r"(?<![\w./-])(?:[\w.@-]++/){2,}+(?=[\w-]+\.\w)")
"""The folders of a file's path, which would count as several shared words for any two files of one package."""
POINTER = lazy(r"\bSee (?:also )?\[?`?[\w./-]+\.md\b\S*")
"""A pointer to another note, which many lines of an index share."""
PIECE = lazy(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
SENTENCE_END = lazy(r"(?<=[.!?。])\s+|\n\s*(?=[-*|\n]|\w+: )")
SHORT = 250
"""In a text of up to this many characters, a change of mind is about all of it."""


class Profile(NamedTuple):
    """Holds what `related` compares of a memory or an entry."""

    terms: Terms
    """Its terms, with the words inside its identifiers."""
    title: frozenset[int] = frozenset()
    turned: frozenset[int] = frozenset()
    """The terms of its sentences that take something back, as "no longer" does."""
    text: str = ""
    """What the encoder reads. It is empty where only a sketch is left."""
    date: str = ""
    """The day on which it was written, if that is known."""


def profile(text: str, title: str = "") -> Profile:
    """Read a memory's text, and its title if it has one."""
    text = POINTER.sub("", text) if "See " in text else text
    whole = (text if title in text else f"{title}. {text}")[:MAX_CHARACTERS]
    terms, title_terms, turned = _read(whole, title)
    return Profile(terms, frozenset(title_terms), frozenset(turned), whole)


@memoized
def _read(text: str, title: str) -> tuple[Terms, Terms, Terms]:
    return read_words(text), read_words(title), read_words(_turning_part(text))


def _turning_part(text: str) -> str:
    """Return the part of a text that takes something back: all of a short one, or else those sentences."""
    if not takes_back(text):
        return ""
    if len(text) <= SHORT or is_correction(text):
        return text
    return "\n".join(filter(takes_back, SENTENCE_END.split(text)))


def sketch_profile(sketch: Signature) -> Profile:
    """Return the profile of a memory of which only a sketch is left."""
    return Profile(unpack(sketch))


@lru_cache(maxsize=4096)
def read_words(text: str) -> Terms:
    """Return a text's terms, without dates. An identifier also counts as the words in it."""
    from memdraft.similarity.v1.clauses import read_terms
    from memdraft.similarity.v1.vocabulary import prose_word

    if not text:
        return {}
    text = FOLDERS.sub("", text)
    terms = {term: role for term, role in read_terms(text, "").items() if role & (NAME | EVENT) != NAME | EVENT}
    for piece in PIECE.findall(" ".join(COMPOUND.findall(text) + re.findall(r"`(\w+)`", text))):
        word = prose_word(piece.lower())
        if word.term:
            terms.setdefault(word.term, 0)
    return terms


@cache
def rarities() -> dict[int, float]:
    """Map the terms that are common in agents' notes to their rarity."""
    rows = (line.split() for line in RARITY.read_text("ascii").splitlines()[1:])
    return {int(term, 16): float(rarity) for rarity, *terms in rows for term in terms}
