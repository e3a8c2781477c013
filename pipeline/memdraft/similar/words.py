"""Split Markdown into words: prose, identifiers, quantities, and bigrams where a script has no spaces."""

import re
from functools import lru_cache
from itertools import chain, groupby
from unicodedata import normalize

from memdraft.similar import lexicon
from memdraft.similar.terms import EVENT, NAME, OPTION, VALUE, option, term
from memdraft.similar.unspaced import is_unspaced, unspaced_words
from memdraft.similar.vocabulary import PHRASES, UNITS, Word, code_word, is_known, prose_word

_BACKTICKS = re.compile(r"`{3,}[\w+-]*(?=\n)|`+")
_PROSE = re.compile(r"(?:--|[./#@$~])?\w+(?:[-./':@]{1,3}\w+|,\d{3})*(?:\+\+|#)?|\S")
_CODE = re.compile(r"[-./@$%*~]*\w[-\w./@*]*|[=!<>&|?+*^~-]{2,}|[!<>+*-]")
_QUANTITY = re.compile(r"(\d{1,15}(?:,\d{3})*(?:\.\d{1,9})?)-?([a-z]*)")
_PUNCTUATION = {
    **dict.fromkeys(".!?;|。", "end"),
    **dict.fromkeys(",:()—–-、", "pause"),
    **dict.fromkeys("❌✗🚫", "negate"),
}
_NUMBERS = {word: value for value, word in enumerate(lexicon.NUMBERS.split()) if word != "one"}
_LABELS = {prose_word(label).term for label in lexicon.LABELS.split()}
_JOINING = {*UNITS, *(word for phrase in PHRASES for word in phrase.split()[1:])}
_OPENINGS = {phrase.rpartition(" ")[0] for phrase in PHRASES}


def split(text: str) -> list[Word]:
    parts = _BACKTICKS.split(text) if "`" in text else [text]
    words: list[Word] = []
    for place, part in enumerate(parts):
        is_code = place % 2 and place < len(parts) - 1
        words += chain.from_iterable(map(_code if is_code else _prose, part.split()))
    return _joined(words)


@lru_cache(1 << 16)
def _code(chunk: str) -> tuple[Word, ...]:
    tokens = _CODE.findall(chunk.lower()) or ([chunk] if chunk.strip("=(){}[];,\"'") else [])
    return tuple(_quantity(token) or code_word(token.rstrip("/") or token) for token in tokens)


@lru_cache(1 << 16)
def _prose(chunk: str) -> tuple[Word, ...]:
    if chunk.isascii():
        return tuple(_spaced_words(chunk))
    runs = groupby(normalize("NFKC", chunk).replace("\u2019", "'"), is_unspaced)
    return tuple(word for unspaced, run in runs for word in (unspaced_words if unspaced else _spaced_words)("".join(run)))


def _spaced_words(run: str) -> list[Word]:
    return [word for token in _PROSE.findall(run.strip("_")) for word in _token(token)]


def _token(token: str) -> list[Word]:
    text = token.lower().removesuffix("'s").removesuffix("'re").removesuffix("'ll").removesuffix("'ve")
    if len(text) == 1 and not text.isalnum():
        return [Word(text, cue=_PUNCTUATION.get(text, ""))] if text in _PUNCTUATION or text == "%" else []
    if quantity := _quantity(text):
        return [quantity]
    if text.isalpha() or is_known(text):
        return [prose_word(text, NAME if token[1:] != token[1:].lower() else 0)]
    if re.fullmatch(r"\d{4}-\d\d-\d\d.*", text):
        return [Word(text, term(text), NAME | EVENT)]
    if re.fullmatch(r"v?\d+(\.\d+)*(\.x)?", text):
        return [Word(text, option("count", text.lstrip("v")), OPTION | VALUE)]
    if re.fullmatch(r"\d*[a-z]*(-[a-z]+)+", text):
        return [word for part in token.split("-") for word in _token(part)]
    return [code_word(text)]


def _quantity(text: str) -> Word | None:
    if text in _NUMBERS:
        text = str(_NUMBERS[text])
    match = _QUANTITY.fullmatch(text)
    if not match or (match[2] and match[2] not in UNITS):
        return None
    amount = match[1].replace(",", "")
    if not match[2]:
        return Word(amount, option("count", amount), OPTION | VALUE)
    kind, scale = UNITS[match[2]]
    return Word("", option(kind, f"{float(amount) * scale:.15g}"), OPTION | VALUE)


def _joined(words: list[Word]) -> list[Word]:
    """Merge phrases, give numbers their units, and turn the 2 of "step 2" into a name."""
    joined = [Word("")]
    for word in words:
        if word.text in _JOINING and _join(joined, word.text):
            continue
        is_label = word.role & VALUE and joined[-1].term in _LABELS
        joined.append(Word("", word.term, NAME) if is_label else word)
    return joined


def _join(words: list[Word], text: str) -> bool:
    last = words[-1]
    if last.role & VALUE and text in UNITS and last.text:
        words[-1] = _quantity(last.text + text.replace("%", "percent")) or last
    elif last.text in _OPENINGS and f"{last.text} {text}" in PHRASES:
        words[-1] = prose_word(f"{last.text} {text}")
    elif len(words) > 2 and words[-2].text in _FIRSTS and f"{words[-2].text} {last.text} {text}" in PHRASES:
        words[-2:] = [prose_word(f"{words[-2].text} {last.text} {text}")]
    else:
        return False
    return True


_FIRSTS = {opening.split()[0] for opening in _OPENINGS if " " in opening}
