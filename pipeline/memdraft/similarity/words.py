"""Split Markdown into words: prose, identifiers, quantities, and bigrams where a script has no spaces."""

import re
from functools import lru_cache
from itertools import chain, groupby
from unicodedata import normalize

from memdraft.similarity.phrases import in_context, quantity
from memdraft.similarity.terms import EVENT, NAME, OPTION, VALUE, option, term
from memdraft.similarity.unspaced import is_unspaced, unspaced_words
from memdraft.similarity.vocabulary import Word, code_word, is_known, prose_word

_BACKTICKS = re.compile(r"`{3,}[\w+-]*(?=\n)|`+")
_PROSE = re.compile(r"(?:--|[./#@$~])?\w+(?:[-./':@#]{1,3}\w+|,\d{3})*(?:\+\+|#)?|\S")
_CODE = re.compile(r"[-./@$%*~]{0,6}\w[-\w./@*]*(?:\[\d+\])?|[=!<>&|?+*^~-]{2,}|[!<>+*-]")
_CAPITAL_FLAG = re.compile(r"-[A-Z]\b")
_PUNCTUATION = {
    **dict.fromkeys(".!?;|。", "end"),
    **dict.fromkeys(",:()—–-、", "pause"),
    **dict.fromkeys("❌✗🚫", "negate"),
}


def split(text: str) -> list[Word]:
    parts = _BACKTICKS.split(text) if "`" in text else [text]
    words: list[Word] = []
    for place, part in enumerate(parts):
        is_code = place % 2 and place < len(parts) - 1
        words += chain.from_iterable(map(_code if is_code else _prose, part.split()))
    return in_context(words)


@lru_cache(1 << 16)
def _code(chunk: str) -> tuple[Word, ...]:
    if _CAPITAL_FLAG.match(chunk):
        return (code_word(chunk[:2]),)
    tokens = _CODE.findall(chunk.lower()) or ([chunk] if chunk.strip("=(){}[];,\"'") else [])
    return tuple(quantity(token) or code_word(token.rstrip("/") or token) for token in tokens)


@lru_cache(1 << 16)
def _prose(chunk: str) -> tuple[Word, ...]:
    if _CAPITAL_FLAG.match(chunk):
        return _code(chunk)
    if chunk.isascii():
        return tuple(_spaced_words(chunk))
    runs = groupby(normalize("NFKC", chunk).replace("\u2019", "'"), is_unspaced)
    return tuple(
        word for unspaced, run in runs for word in (unspaced_words if unspaced else _spaced_words)("".join(run))
    )


def _spaced_words(run: str) -> list[Word]:
    return [word for token in _PROSE.findall(run.strip("_")) for word in _token(token)]


def _token(token: str) -> list[Word]:
    text = token.lower().removesuffix("'s").removesuffix("'re").removesuffix("'ll").removesuffix("'ve")
    if len(text) == 1 and not text.isalnum():
        return [Word(text, cue=_PUNCTUATION.get(text, ""))] if text in _PUNCTUATION or text == "%" else []
    if amount := quantity(text):
        return [amount]
    if text.isalpha() or is_known(text):
        return [_plain_word(token, text)]
    if text.removeprefix("v")[:1].isdigit() and (number := _date_time_or_version(text)):
        return [number]
    if "-" in text and re.fullmatch(r"\d*[a-z]*(-[a-z]+)+", text) and not text.endswith("-bit"):
        return [word for part in token.split("-") for word in _token(part)]
    return [code_word(text)]


def _date_time_or_version(text: str) -> Word | None:
    if re.fullmatch(r"\d{4}-\d\d-\d\d.*", text):
        return Word(text, term(text), NAME | EVENT)
    if clock := re.fullmatch(r"0?(\d\d?(?::\d\d|(?::\d\d)?[ap]m|st|nd|rd|th))", text):
        return Word("", option("time", clock[1]), OPTION | VALUE)
    if re.fullmatch(r"v?\d+(\.\d+)*(\.x)?", text):
        return Word(text, option("count", text.lstrip("v")), OPTION | VALUE)
    return None


def _plain_word(token: str, text: str) -> Word:
    """Mark "GitHub" as a name, and "Docker" as one unless it turns out to open a sentence."""
    word = prose_word(text, NAME if token[1:] != token[1:].lower() else 0)
    return word._replace(cue="capital") if word.term and token[0].isupper() and not word.role & OPTION else word
