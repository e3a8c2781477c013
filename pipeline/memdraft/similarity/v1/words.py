"""Split Markdown into words: prose, identifiers, phrases and quantities.

Chinese, Japanese, Korean, Thai and their neighbours are read as pairs of characters.
"""

import re
from functools import cache, lru_cache
from itertools import chain, groupby
from unicodedata import normalize

from memdraft.similarity.v1 import word_lists
from memdraft.similarity.v1.terms import CASE, EVENT, GENERIC, LIMIT, NAME, OPTION, VALUE, WEAK, option, term
from memdraft.similarity.v1.vocabulary import PHRASES, UNITS, Word, code_word, is_known, meanings, prose_word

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
    """Return the words of a Markdown text, with a sentence end after the last."""
    parts = _BACKTICKS.split(text) if "`" in text else [text]
    words: list[Word] = []
    for place, part in enumerate(parts):
        is_code = place % 2 and place < len(parts) - 1
        read_chunk = _code if is_code else _prose
        words += chain.from_iterable(map(read_chunk, part.split()))
    return _in_context(words)


@lru_cache(1 << 16)
def _code(chunk: str) -> tuple[Word, ...]:
    if _CAPITAL_FLAG.match(chunk):
        return (code_word(chunk[:2]),)
    tokens = _CODE.findall(chunk.lower()) or ([chunk] if chunk.strip("=(){}[];,\"'") else [])
    return tuple(_quantity(token) or code_word(token.rstrip("/") or token) for token in tokens)


@lru_cache(1 << 16)
def _prose(chunk: str) -> tuple[Word, ...]:
    if _CAPITAL_FLAG.match(chunk):
        return _code(chunk)
    if chunk.isascii():
        return tuple(_spaced_words(chunk))
    runs = groupby(normalize("NFKC", chunk).replace("\u2019", "'"), is_unspaced)
    words: list[Word] = []
    for unspaced, characters in runs:
        run = "".join(characters)
        words += _unspaced_words(run) if unspaced else _spaced_words(run)
    return tuple(words)


def _spaced_words(run: str) -> list[Word]:
    return [word for token in _PROSE.findall(run.strip("_")) for word in _token(token)]


def _token(token: str) -> list[Word]:
    text = token.lower().removesuffix("'s").removesuffix("'re").removesuffix("'ll").removesuffix("'ve")
    if len(text) == 1 and not text.isalnum():
        return [Word(text, cue=_PUNCTUATION.get(text, ""))] if text in _PUNCTUATION or text == "%" else []
    if amount := _quantity(text):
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
    if word.term and token[0].isupper() and not word.role & OPTION:
        return word._replace(cue="capital")
    return word


_QUANTITY = re.compile(r"\$?(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,9})?)-?([a-z%]*)")
_NUMBERS = {word: str(value) for value, word in enumerate(word_lists.NUMBERS.split()) if word != "one"}
_LABELS, _MEASURES, _ACTIONS = map(meanings, (word_lists.LABELS, word_lists.MEASURES, word_lists.ACTIONS))
_QUALITIES = meanings(word_lists.QUALITIES.replace(";", " "))
_ENDINGS = {*UNITS, *(phrase.rpartition(" ")[2] for phrase in PHRASES)}
_PHRASES = {tuple(phrase.split()): prose_word(phrase) for phrase in PHRASES}
_OPENINGS = {" ".join(words[start:-1]) for words in _PHRASES for start in (0, -2)} | {"a", "an", "one"}
_BEFORE_A_SPAN = frozenset(("after", "for", "within", "once", "is", "than", "of"))
_AUXILIARIES = frozenset("must should can will may is was has needs requires uses always never".split())
_BEFORE_A_TOOL = frozenset("with using are be as in on by via through run to :".split())
_ONE = Word("1", option("count", "1"), OPTION | VALUE | WEAK)
_AMBIGUOUS = frozenset(("one", "over"))
_START = Word("", cue="end")


def _quantity(text: str) -> Word | None:
    """Read "30", "30s" or "three". A bare number keeps its text, since its unit may follow."""
    match = _QUANTITY.fullmatch(_NUMBERS.get(text, text))
    if not match or (match[2] and match[2] not in UNITS):
        return None
    amount = match[1].replace(",", "")
    if not match[2]:
        return Word(amount, option("count", amount), OPTION | VALUE)
    kind, scale = UNITS[match[2]]
    return Word("", option(kind, f"{float(amount) * scale:.15g}"), OPTION | VALUE)


def _in_context(words: list[Word]) -> list[Word]:
    """Merge phrases and quantities, and turn an option that only names a subject into a name."""
    joined, options, last = [_START, _START], [], _START
    for word in (*words, _START, _START):
        text, hashed, role, _ = word
        if text in _ENDINGS and (last.text in _OPENINGS or last.role & VALUE) and _join(joined, text):
            last = joined[-1]
            continue
        if last.text in _AMBIGUOUS or (not hashed and last.role & LIMIT):
            joined[-1:] = _reread(last, word)
        if role & OPTION and not role & WEAK:
            options.append(len(joined))
        joined.append(word)
        last = word
    for place in options:
        if joined[place].role & OPTION and not _is_choice(*joined[place - 1 : place + 3]):
            role = NAME | CASE if joined[place].role & VALUE else NAME
            joined[place] = Word("", joined[place].term, role)
    return joined[2:-1]


def _reread(word: Word, after: Word) -> list[Word]:
    """Read "one reviewer" as a number, "over 5" as a limit, and "is unchanged" as "is not changed"."""
    if word.text == "one" and after.term and not after.role & WEAK:
        return [_ONE]
    if word.text == "over" and after.role & VALUE:
        return [prose_word("more than")]
    if word.text.startswith("un") and word.text.endswith(("ed", "able")) and not word.text.startswith("under"):
        return [prose_word("is not"), prose_word(word.text[2:])]
    return [word]


def _join(words: list[Word], text: str) -> bool:
    """Replace the last words by the phrase or the quantity that `text` completes."""
    last = words[-1]
    is_one = last.text == "one" or (last.text in ("a", "an") and words[-2].text in _BEFORE_A_SPAN)
    if is_one and text in UNITS:
        last = _ONE
    if phrase := _PHRASES.get((words[-2].text, last.text, text)):
        words[-2:] = [phrase]
    elif phrase := _PHRASES.get((*last.text.split(), text)) or _with_unit(last, text):
        words[-1] = phrase
    return phrase is not None


def _with_unit(number: Word, unit: str) -> Word | None:
    return _quantity(number.text + unit) if number.role & VALUE and number.text and unit in UNITS else None


def _is_choice(before: Word, word: Word, after: Word, beyond: Word) -> bool:
    """Tell "use Redis" and "wait 5 s" from "Redis needs", "step 5" and "private methods", which name a subject."""
    if before.cue in ("use", "prefer"):
        return True
    if word.role & VALUE:
        return before.term not in _LABELS and not (word.text and _is_numbering(before, word.text, after, beyond))
    if word.role & NAME:
        return before.text in _BEFORE_A_TOOL
    if word.term in _QUALITIES:
        return not after.term or bool(after.role & WEAK and after.text.endswith("ly"))
    return before.text != "for"


def _is_numbering(before: Word, number: str, after: Word, beyond: Word) -> bool:
    """Tell whether a bare number names a case, as in "retry on 429", "| 3 |" or "shard 2 must"."""
    if before.text in ("on", "for", "if", "when") or (before.text == ":" and number.startswith("v")):
        return True
    if not before.term:
        return not after.term and before.cue == "end"
    if "." in number or not before.text or before.text.endswith(("s", "ed")):
        return False
    if after.text in _AUXILIARIES or after.cue == "negate" or (after.text.endswith("s") and after.term in _ACTIONS):
        return not before.role & WEAK or bool(before.role & GENERIC)
    if before.term in _MEASURES or before.role & (NAME | OPTION):
        return False
    is_counted = after.text.endswith("s") and not (beyond.term or beyond.text in ("the", "a", "an", "its"))
    return not after.term or not (before.role & WEAK or is_counted)


_RANGES = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF))
_NEGATIONS = (
    "不要|不得|不能|不可|不应|不應|不允许|禁止|严禁|避免|请勿|切勿|无需|没有|沒有|不|勿|"
    "ない|ません|避け|않|금지|마세요|ไม่|ห้าม|อย่า"
)
_MODALS = (
    "必须|必須|应该|應該|需要|务必|一律|请|請|必ず"  # These stand where a negation would, so they part bigrams too.
)
_FILLERS = "所有|使用|的|了|之|都"


def is_unspaced(character: str) -> bool:
    """Tell whether a character belongs to a script that is read as pairs of characters."""
    code = ord(character)
    return code >= 0x0E00 and any(first <= code <= last for first, last in _RANGES)


def _unspaced_words(run: str) -> list[Word]:
    """Return the negations and the character pairs of a run of such characters."""
    words = []
    for place, part in enumerate(_negations().split(run)):
        if place % 2:
            words.append(Word(part, cue="negate"))
        else:
            words += _bigrams(re.sub(_MODALS, " ", re.sub(_FILLERS, "", part)))
    return words


@cache
def _negations() -> re.Pattern[str]:
    return re.compile(f"({_NEGATIONS})")


def _bigrams(text: str) -> list[Word]:
    """Return each pair of neighbouring characters. Hiragana between others is grammar, and is dropped."""
    runs = re.findall("[^ \u3040-\u309f]+", text) or text.split()
    grams = [run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1))]
    return [Word("", term(gram)) for gram in grams]
