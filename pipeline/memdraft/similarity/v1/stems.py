"""Reduce an English word to its stem, by undoing inflection and the endings that make a noun."""

_VOWELS = frozenset("aeiouy")
_ENDINGS = {
    "ification": "ify",
    "isation": "iz",
    "ation": "",
    "at": "",
    "ibility": "ibl",
    "ability": "abl",
    "uction": "uc",
    "uct": "uc",
    "tion": "t",
    "ssion": "s",
    "ison": "",
    "ment": "",
    "ness": "",
    "ical": "ic",
    "is": "iz",
}
_ANY_ENDING = tuple(_ENDINGS)
_WHOLE = {  # Their roots mean something else.
    **{word: word for word in "production product development information statement exception specification".split()},
    **{root + ending: root for root in ("validat", "invalidat") for ending in ("", "e", "ion")},
    "requirement": "requirement",
}


def stem(word: str) -> str:
    """Return the stem of a lower-case word: "retries" and "retried" both give "retry"."""
    if len(word) <= 3 or not (word.isascii() and word.isalpha()):
        return word
    word = _without_tense(_singular(word.replace("written", "write")))
    if word in _WHOLE:
        return _WHOLE[word]
    word = _trimmed(_underived(_trimmed(word)))
    return word[:-3] + "or" if len(word) > 5 and word.endswith("our") else word


def _trimmed(word: str) -> str:
    if len(word) > 3:
        word = word.removesuffix("e")
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _underived(word: str) -> str:
    if word.endswith(_ANY_ENDING):
        for ending, replacement in _ENDINGS.items():
            if word.endswith(ending) and len(root := word.removesuffix(ending) + replacement) >= 5:
                return root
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
