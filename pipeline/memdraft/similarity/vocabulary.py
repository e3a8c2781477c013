"""Look words up in the lexicon: what each one means, and what it does to the words around it."""

import re
from typing import NamedTuple

from memdraft.similarity import lexicon
from memdraft.similarity.stems import stem
from memdraft.similarity.terms import CASE, EVENT, GENERIC, LIMIT, NAME, OPTION, WEAK, option, term

_ROLES = (
    (lexicon.FILLERS, WEAK),
    (lexicon.GENERIC, WEAK | GENERIC),
    (lexicon.TURNING, LIMIT),
    (lexicon.SCOPES, NAME | CASE),
)
_NUMBERED = re.compile(r"[-_#a-z]\d{1,20}$")
_REPORTS = frozenset(lexicon.REPORTS.split())


class Word(NamedTuple):
    """A term with its role, or else a cue such as "negate". A stop word has neither."""

    text: str
    term: int = 0
    role: int = 0
    cue: str = ""


def _entries(words: str) -> list[str]:
    return [word if word.endswith("_case") else word.replace("_", " ") for word in words.split()]


def _groups(table: str) -> list[str]:
    return [group for group in re.split(r";|(?<!/)\n", table) if group.strip()]


def _stemmed() -> dict[str, tuple[int, int]]:
    """Map each stem that the lexicon knows to its term and role. Synonyms take those of the first one known."""
    known = {stem(word): (term(stem(word)), role) for table, role in _ROLES for word in table.split()}
    for group in _groups(lexicon.OPTIONS + lexicon.QUALITIES):
        members = [[stem(word) for word in _entries(member)] for member in group.split("/")]
        for member in members:
            weak = known.get(member[0], (0, 0))[1] & WEAK
            known.update(dict.fromkeys(member, (option(members[0][0], member[0]), OPTION | weak)))
    for group in _groups(lexicon.SYNONYMS):
        stems = [stem(word) for word in _entries(group)]
        known.update(dict.fromkeys(stems, next((known[each] for each in stems if each in known), (term(stems[0]), 0))))
    return known


def _exact() -> dict[str, Word]:
    words = {word: Word(word) for word in _entries(lexicon.STOP)}
    words.update({word: Word(word, cue=cue) for cue, table in lexicon.CUES.items() for word in _entries(table)})
    for tools in map(str.split, _groups(lexicon.TOOLS)):
        words.update({tool: Word(tool, option(tools[0], tool), NAME | OPTION) for tool in tools})
    words["only"] = words["exclusively"] = Word("only", term("only"), WEAK | LIMIT)
    words["may"] = words["might"] = Word("may", term("may"), WEAK | LIMIT)
    return words | {"postgresql": words["postgres"], "mongo": words["mongodb"]}


_STEMMED = _stemmed()
_EXACT = _exact()
PHRASES = {phrase for phrase in (*_STEMMED, *_EXACT) if " " in phrase}
UNITS = {
    name: (kind, float(scale))
    for kind, scale, *units in map(str.split, _groups(lexicon.UNITS))
    for unit in units
    for name in (unit, unit + "s")
    if name not in ("ss", "ds", "xs")
}


def is_known(text: str) -> bool:
    return text in _EXACT or stem(text) in _STEMMED


def prose_word(text: str, role: int = 0) -> Word:
    """Look up a lower-case word or phrase. `role` applies when the lexicon does not know it."""
    if text in _EXACT:
        return _EXACT[text]
    root = stem(text)
    hashed, role = _STEMMED.get(root, (term(root), role | LIMIT * _may_negate(text)))
    return Word(text, hashed, role | EVENT * (text in _REPORTS))


def _may_negate(text: str) -> bool:
    """A word with a negative prefix may turn a claim round, and so may any in a language that the lexicon lacks."""
    return not text.isascii() or (text.startswith(("un", "non", "dis", "mis")) and not text.startswith(("uni", "dist")))


def code_word(text: str) -> Word:
    """Look up a lower-case identifier, which has no inflections or synonyms: `remove` is not `delete`."""
    word = prose_word(text)
    if word.role & OPTION and (word.role & NAME or text in ("true", "false", "main", "master") or "case" in text):
        return word
    return Word("", term(text), NAME | CASE if _NUMBERED.search(text) else NAME)


def meanings(table: str) -> frozenset[int]:
    """Return the terms of a word list."""
    return frozenset(prose_word(word).term for word in table.split() if word != "/")
