"""Read words with their neighbours: phrases, numbers with their units, and options that are no choice."""

import re

from memdraft.similarity import lexicon
from memdraft.similarity.terms import CASE, GENERIC, LIMIT, NAME, OPTION, VALUE, WEAK, option
from memdraft.similarity.vocabulary import PHRASES, UNITS, Word, meanings, prose_word

_QUANTITY = re.compile(r"\$?(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,9})?)-?([a-z%]*)")
_NUMBERS = {word: str(value) for value, word in enumerate(lexicon.NUMBERS.split()) if word != "one"}
_LABELS, _MEASURES, _ACTIONS = map(meanings, (lexicon.LABELS, lexicon.MEASURES, lexicon.ACTIONS))
_QUALITIES = meanings(lexicon.QUALITIES.replace(";", " "))
_ENDINGS = {*UNITS, *(phrase.rpartition(" ")[2] for phrase in PHRASES)}
_PHRASES = {tuple(phrase.split()): prose_word(phrase) for phrase in PHRASES}
_OPENINGS = {" ".join(words[start:-1]) for words in _PHRASES for start in (0, -2)} | {"a", "an", "one"}
_BEFORE_A_SPAN = frozenset(("after", "for", "within", "once", "is", "than", "of"))
_AUXILIARIES = frozenset("must should can will may is was has needs requires uses always never".split())
_BEFORE_A_TOOL = frozenset("with using are be as in on by via through run to :".split())
_ONE = Word("1", option("count", "1"), OPTION | VALUE | WEAK)
_AMBIGUOUS = frozenset(("one", "over"))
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
        joined.append(last := word)
    for place in options:
        if joined[place].role & OPTION and not _is_choice(*joined[place - 1 : place + 3]):
            joined[place] = Word("", joined[place].term, NAME | CASE if joined[place].role & VALUE else NAME)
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
    if text in UNITS and (last.text == "one" or (last.text in ("a", "an") and words[-2].text in _BEFORE_A_SPAN)):
        last = _ONE
    if phrase := _PHRASES.get((words[-2].text, last.text, text)):
        words[-2:] = [phrase]
    elif phrase := _PHRASES.get((*last.text.split(), text)) or _with_unit(last, text):
        words[-1] = phrase
    return phrase is not None


def _with_unit(number: Word, unit: str) -> Word | None:
    return quantity(number.text + unit) if number.role & VALUE and number.text and unit in UNITS else None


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
    """A bare number names a case in "retry on 429", "| 3 |", "shard 2 must" and "added: v1.2.0"."""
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
