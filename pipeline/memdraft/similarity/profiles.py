"""Read a text for the looser comparison in `related`: its words, their rarity, and signs of a change of mind."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from memdraft.lazy_regex import lazy
from memdraft.memo import memoized
from memdraft.similarity.signatures import Signature, unpack
from memdraft.similarity.v1.terms import EVENT, NAME, Terms

RARITY = Path(__file__).with_name("rarity.txt")
RAREST = 8.0
"""The rarity of a word that the table lacks. A word in one memory of e**n has the rarity n."""
MAX_CHARACTERS = 1200

COMPOUND = lazy(r"\b\w+(?:[_./:-]+\w+)+|\b[A-Za-z][a-z]*(?:[A-Z][a-z]+)+")
FOLDERS = lazy(r"(?<![\w./-])(?:[\w.@-]++/){2,}+(?=[\w-]+\.\w)")
"""The folders of a file's path, which would count as several shared words for any two files of one package."""
PIECE = lazy(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
TURN = lazy(
    r"\b(?:no longer|any ?more|turn(?:s|ed) out|dropped|abandoned|revert(?:ed|ing)|rolled back|supersede[sd]"
    r"|(?:switched|moved|migrated|ported|changed|raised|lowered)\b[^.;]{0,40}\b(?:from|to|off|away)|replaced"
    r"|(?:is|are) (?:gone|now)|now (?:uses?|lives?|runs?|goes|go|takes?)|was (?:wrong|a mistake|removed)|removed"
    r"|correction|(?:real|actual|true) (?:cause|fix|culprit)|red herring|nothing to do with|made no difference"
    r"|(?:did not|didn't|does not|doesn't|can't) (?:help|fix)|came back|only (?:hid|masked)|as of|from now on"
    r"|(?:let|lets|slip(?:s|ped))\b[^.;]{0,30}\bthrough|bypassed|(?:is|was)(?: not enough|n't enough| insufficient)"
    r"|not (?:by|because|due to|caused by)"
    r"|deprecated|retired|reversed|restored|previously|(?<!\bbe )(?<!\bis )(?<!\bare )used to|after all)\b"
)


class Profile(NamedTuple):
    """Holds what `related` compares of a memory or an entry."""

    terms: Terms
    """Its terms, with the words inside its identifiers."""
    title: frozenset[int] = frozenset()
    turns: bool = False
    """Whether its wording takes something back, as "no longer" does."""
    text: str = ""
    """What the encoder reads. It is empty where only a sketch is left."""
    date: str = ""
    """The day on which it was written, if that is known."""


def profile(text: str, title: str = "") -> Profile:
    """Read a memory's text, and its title if it has one."""
    whole = (text if title in text else f"{title}. {text}")[:MAX_CHARACTERS]
    terms, title_terms, turns = _read(whole, title)
    return Profile(terms, frozenset(title_terms), turns, whole)


@memoized
def _read(text: str, title: str) -> tuple[Terms, Terms, bool]:
    return read_words(text), read_words(title), takes_back(text)


def sketch_profile(sketch: Signature) -> Profile:
    """Return the profile of a memory of which only a sketch is left."""
    return Profile(unpack(sketch))


def takes_back(text: str) -> bool:
    """Tell whether a text has wording that overturns something earlier."""
    return bool(TURN.search(text.lower()))  # Several times as fast as a pattern that ignores case.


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
