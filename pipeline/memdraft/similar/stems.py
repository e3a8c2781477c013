"""A light English stemmer: it undoes inflection, and leaves derivation to the synonyms."""

_VOWELS = frozenset("aeiouy")
_SPELLINGS = (("isation", "ization"), ("our", "or"), ("is", "iz"))


def stem(word: str) -> str:
    if len(word) <= 3 or not (word.isascii() and word.isalpha()):
        return word
    word = _without_tense(_singular(word))
    if len(word) > 3:
        word = word.removesuffix("e")
    if len(word) > 3 and word[-1] == word[-2]:
        word = word[:-1]
    for british, american in _SPELLINGS:
        if len(word) > 6 and word.endswith(british):
            return word.removesuffix(british) + american
    return word


def _singular(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    return word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")


def _without_tense(word: str) -> str:
    for ending in ("ing", "ed", "ly"):
        base = word.removesuffix(ending)
        if base != word and len(base) >= (5 if ending == "ly" else 3) and not _VOWELS.isdisjoint(base):
            return word if word.endswith("eed") else base
    return word
