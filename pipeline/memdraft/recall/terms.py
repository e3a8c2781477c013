"""Split text and queries into the words that SQLite's FTS5 is given.

Rows and queries take the same steps, and no query syntax survives them.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache
from itertools import groupby

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
PARTS = re.compile(r"[A-Za-z](?:\+\+|#)(?![A-Za-z])|[^\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f]+")
""""C++", "C#", or a run of anything but ASCII punctuation and spaces."""
CAMEL_CASE_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
MAX_WORD_LENGTH = 200
ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200d]"
"""The marks that people leave out: accents, Hebrew and Arabic vowels, soft hyphens. Indic vowel signs are letters."""
FIRST_UNSPACED = "\u0e00"


def _letter_table(pairs: str) -> dict[int, str]:
    """Read pairs such as "ø:o" into a table for `str.translate`, for small and capital letters."""
    small = dict(pair.split(":") for pair in pairs.split())
    capitals = {letter.upper(): plain.title() for letter, plain in small.items() if not letter.upper().isascii()}
    return {ord(letter): plain for letter, plain in (capitals | small).items()}


PLAIN_LETTERS = _letter_table("ß:ss æ:ae œ:oe ø:o ł:l đ:d ð:d þ:th ı:i ħ:h ŧ:t ŋ:n ə:e ς:σ ى:ي ة:ه") | {0x1E9E: "SS"}
SPELLED_OUT = _letter_table("ä:ae ö:oe ü:ue ø:oe å:aa đ:dj")


def folded(text: str) -> str:
    """Return a text without accents, and with special letters such as ß and ł spelled plainly."""
    if text.isascii():
        return text
    bare = re.sub(ACCENTS, "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).translate(PLAIN_LETTERS)


def indexed(text: str) -> str:
    """Return a text as the space-separated words that it is indexed under."""
    return " ".join(map(_indexed, text.split()))


@lru_cache(maxsize=200_000)
def _indexed(chunk: str) -> str:
    """Return the index words of one run without spaces.

    The last character of an unspaced script goes in alone too, so that every character begins some
    word. A word with an umlaut also goes in as it is typed without one, as "muenchen".
    """
    found = parts(chunk)
    ends = [word[-1] for word in found if len(word) == 2 and is_unspaced(word)]
    spelled_out = [] if chunk.isascii() else parts(unicodedata.normalize("NFC", chunk).translate(SPELLED_OUT))
    return " ".join([*found, *ends, *(word for word in spelled_out if word not in found)])


def parts(chunk: str) -> list[str]:
    """Split a run without spaces into words: `src/AbortSignal.ts` gives src, abortsignal, abort, signal, ts."""
    if chunk.isascii():
        return [word for part in PARTS.findall(chunk) for word in _with_camel_case_parts(part)]
    words = []
    for script, group in groupby(folded(chunk), _script):
        run = "".join(group)
        if script == "unspaced":
            words += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        elif script:
            words += [word for part in PARTS.findall(run) for word in _with_camel_case_parts(part)]
    return words


def stems(words: Iterable[str]) -> set[str]:
    """Return the stems that the index would give these words. SQLite's stemmer costs no import."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f'CREATE VIRTUAL TABLE words USING fts5 (text, tokenize="{TOKENIZER}")')
        database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, row)")
        database.execute("INSERT INTO words VALUES (?)", [" ".join(words)])
        return {stem for (stem,) in database.execute("SELECT term FROM stems")}


def is_unspaced(word: str) -> bool:
    """Tell whether a word is in a script that is written without spaces."""
    return _script(word[0]) == "unspaced"


@lru_cache(maxsize=20_000)
def _script(character: str) -> str:
    if character.isascii():
        return "spaced"
    if unicodedata.category(character)[0] not in "LNM":
        return ""
    if character < FIRST_UNSPACED:
        return "spaced"
    from memdraft.similarity.v1 import words

    return "unspaced" if words.is_unspaced(character) else "spaced"


def _with_camel_case_parts(part: str) -> list[str]:
    word = part[:MAX_WORD_LENGTH].lower().replace("++", "plusplus").replace("#", "sharp")
    may_split = part.isascii() and len(part) < MAX_WORD_LENGTH and not part.islower()
    pieces = CAMEL_CASE_PARTS.findall(part) if may_split else []
    return [word, *map(str.lower, pieces)] if len(pieces) > 1 else [word]


MAX_TERMS = 48
STOP = frozenset(
    """a about an and any are as at be been but by can could d did do does for from get go goes had has have here how i
    if in into is it its just ll m may me might must my no not of ok on or our s shall should so some t than that the
    their them then there these they this those to up us ve was we were what when where which while who whom why will
    with would you your""".split()
)


def query_terms(text: str) -> list[str]:
    """Turn a query into quoted FTS5 phrases: each meaningful word, and each identifier or path whole."""
    chunks = [words for chunk in text.split() if (words := parts(chunk))]
    words = [word for chunk in chunks for word in chunk]
    wholes = [" ".join(chunk[:MAX_TERMS]) for chunk in chunks if len(chunk) > 1 and not STOP.issuperset(chunk[1:])]
    meaningful = [word for word in words if word not in STOP] or words
    terms = list(dict.fromkeys([*meaningful, *wholes]))[:MAX_TERMS]
    return [_quoted(term) for term in terms]


def _quoted(term: str) -> str:
    """Quote a term. One character of a script without spaces matches as a prefix."""
    is_prefix = len(term) == 1 and is_unspaced(term)
    return f'"{term}"*' if is_prefix else f'"{term}"'
