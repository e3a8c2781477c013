"""Read words with their neighbours: phrases, numbers with their units, and options that are no choice."""

import re

from memdraft.similar import lexicon
from memdraft.similar.terms import NAME, OPTION, VALUE, WEAK, option
from memdraft.similar.vocabulary import PHRASES, UNITS, Word, prose_word

_QUANTITY = re.compile(r"(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,9})?)-?([a-z%]*)")
_NUMBERS = {word: str(value) for value, word in enumerate(lexicon.NUMBERS.split()) if word != "one"}
_LABELS = {prose_word(label).term for label in lexicon.LABELS.split()}
_QUALITIES = {prose_word(word).term for word in lexicon.QUALITIES.replace(";", " ").split() if word != "/"}
_ENDINGS = {*UNITS, *(phrase.rpartition(" ")[2] for phrase in PHRASES)}
_PHRASES = {tuple(phrase.split()): prose_word(phrase) for phrase in PHRASES}
_OPENINGS = {" ".join(words[start:-1]) for words in _PHRASES for start in (0, -2)}
_BEFORE_A_TOOL = frozenset("with using are be as in on by via through run to :".split())
_START = Word("", cue="end")


def quantity(text: str) -> Word | None:
    """Read "30", "30s" or "three". A bare number keeps its text, since its unit may follow."""
    match = _QUANTITY.fullmatch(_NUMBERS.get(text, text))
    if not match or (match[2] and match[2] not in UNITS):
        return None
    amount = match[1].replace(",", "")
    if not match[2]:
        return Word(amount, option("count", amount), OPTION | VALUE)
    kind, scale = UNITS[match[2]]
    return Word("", option(kind, f"{float(amount) * scale:.15g}"), OPTION | VALUE)


def in_context(words: list[Word]) -> list[Word]:
    """Return the words with phrases merged, and a sentence end after them."""
    joined, options = [_START, _START], []
    for word in words:
        if word.text in _ENDINGS and _join(joined, word.text):
            continue
        if word.role & (OPTION | WEAK) == OPTION:
            options.append(len(joined))
        joined.append(word)
    joined.append(_START)
    for place in options:
        if place + 1 < len(joined) and joined[place].role & OPTION and not _is_choice(*joined[place - 1 : place + 2]):
            joined[place] = Word("", joined[place].term, NAME)
    return joined[2:]


def _join(words: list[Word], text: str) -> bool:
    """Replace the last words by the phrase or the quantity that `text` completes."""
    last = words[-1]
    if last.text not in _OPENINGS and not last.role & VALUE:
        return False
    if phrase := _PHRASES.get((words[-2].text, last.text, text)):
        words[-2:] = [phrase]
    elif phrase := _PHRASES.get((*last.text.split(), text)) or _with_unit(last, text):
        words[-1] = phrase
    return phrase is not None


def _with_unit(number: Word, unit: str) -> Word | None:
    return quantity(number.text + unit) if number.role & VALUE and number.text and unit in UNITS else None


def _is_choice(before: Word, word: Word, after: Word) -> bool:
    """Tell "use Redis" and "wait 5 s" from "Redis needs", "step 5" and "private methods", which name a subject."""
    if before.cue in ("use", "prefer"):
        return True
    if word.role & VALUE:
        return before.term not in _LABELS and not (word.text and _is_numbering(before, word.text, after))
    if word.role & NAME:
        return before.text in _BEFORE_A_TOOL
    if word.term in _QUALITIES:
        return not after.term or bool(after.role & WEAK and after.text.endswith("ly"))
    return before.text != "for"


def _is_numbering(before: Word, number: str, after: Word) -> bool:
    """A bare number names a case in "retry on 429", "| 3 |", "Convention 2" and "added: v1.2.0"."""
    if before.text in ("on", "for", "if", "when") or (before.text == ":" and number.startswith("v")):
        return True
    return not after.term and (before.cue == "end" or (before.cue == "capital" and len(number) == 1))
