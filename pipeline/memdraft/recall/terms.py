"""Text as the words that FTS5 is given. Rows and queries take the same steps, and no query syntax survives them."""

import re
import unicodedata
from functools import lru_cache

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
PARTS = re.compile(r"[A-Za-z](?:\+\+|#)(?![A-Za-z])|[^\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f]+")
HUMPS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
LONGEST = 200


def indexed(text: str) -> str:
    return " ".join(map(_indexed, text.split()))


@lru_cache(maxsize=200_000)
def _indexed(chunk: str) -> str:
    """The end of an unspaced run goes in alone too, so that every character begins some word."""
    found = parts(chunk)
    ends = [word[-1] for word in found if len(word) == 2 and is_unspaced(word)]
    return " ".join([*found, *ends])


def parts(chunk: str) -> list[str]:
    """The words of a run without spaces: `src/AbortSignal.ts` is src, abortsignal, abort, signal, ts."""
    if chunk.isascii():
        return [word for part in PARTS.findall(chunk) for word in _with_humps(part)]
    from itertools import groupby

    words = []
    for script, group in groupby(unicodedata.normalize("NFKC", chunk), _script):
        run = "".join(group)
        if script == "unspaced":
            words += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        elif script:
            words += [word for part in PARTS.findall(run) for word in _with_humps(part)]
    return words


def group_word(number: int) -> str:
    """The word that stands for a group of related words."""
    return f"zq{number}q"


def is_unspaced(word: str) -> bool:
    return _script(word[0]) == "unspaced"


@lru_cache(maxsize=20_000)
def _script(character: str) -> str:
    if character.isascii():
        return "spaced"
    if unicodedata.category(character)[0] not in "LNM":
        return ""
    from memdraft.similarity import unspaced

    return "unspaced" if unspaced.is_unspaced(character) else "spaced"


def _with_humps(part: str) -> list[str]:
    word = part[:LONGEST].lower().replace("++", "plusplus").replace("#", "sharp")
    humps = HUMPS.findall(part) if part.isascii() and len(part) < LONGEST and not part.islower() else []
    return [word, *map(str.lower, humps)] if len(humps) > 1 else [word]
