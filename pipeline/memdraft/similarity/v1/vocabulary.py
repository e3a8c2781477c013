"""Look a word up in the word lists: what it means, and what it does to the words around it."""

import re
from typing import NamedTuple

from memdraft.similarity.v1 import word_lists
from memdraft.similarity.v1.stems import stem
from memdraft.similarity.v1.terms import CASE, EVENT, GENERIC, LIMIT, NAME, OPTION, WEAK, option, term

_ROLES = (
    (word_lists.FILLERS, WEAK),
    (word_lists.GENERIC, WEAK | GENERIC),
    (word_lists.TURNING, LIMIT),
    (word_lists.SCOPES, NAME | CASE),
)
_NUMBERED = re.compile(r"[-_#a-z]\d{1,20}$")
_REPORTS = frozenset(word_lists.REPORTS.split())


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
    """Map each stem that the word lists know to its term and role. Synonyms take those of the first one known."""
    known = {stem(word): (term(stem(word)), role) for table, role in _ROLES for word in table.split()}
    for group in _groups(word_lists.OPTIONS + word_lists.QUALITIES):
        members = [[stem(word) for word in _entries(member)] for member in group.split("/")]
        for member in members:
            weak = known.get(member[0], (0, 0))[1] & WEAK
            known.update(dict.fromkeys(member, (option(members[0][0], member[0]), OPTION | weak)))
    for group in _groups(word_lists.SYNONYMS):
        stems = [stem(word) for word in _entries(group)]
        listed = [known[each] for each in stems if each in known]
        meaning = listed[0] if listed else (term(stems[0]), 0)
        known.update(dict.fromkeys(stems, meaning))
    return known


def _exact() -> dict[str, Word]:
    words = {word: Word(word) for word in _entries(word_lists.STOP)}
    words.update({word: Word(word, cue=cue) for cue, table in word_lists.CUES.items() for word in _entries(table)})
    for tools in map(str.split, _groups(word_lists.TOOLS)):
        words.update({tool: Word(tool, option(tools[0], tool), NAME | OPTION) for tool in tools})
    words["only"] = words["exclusively"] = Word("only", term("only"), WEAK | LIMIT)
    words["may"] = words["might"] = Word("may", term("may"), WEAK | LIMIT)
    return words | {"postgresql": words["postgres"], "mongo": words["mongodb"]}


_STEMMED = _stemmed()
_EXACT = _exact()
PHRASES = {phrase for phrase in (*_STEMMED, *_EXACT) if " " in phrase}
UNITS = {
    name: (kind, float(scale))
    for kind, scale, *units in map(str.split, _groups(word_lists.UNITS))
    for unit in units
    for name in (unit, unit + "s")
    if name not in ("ss", "ds", "xs")
}


def is_known(text: str) -> bool:
    """Tell whether the word lists hold this word or its stem."""
    return text in _EXACT or stem(text) in _STEMMED


def prose_word(text: str, role: int = 0) -> Word:
    """Look up a lower-case word or phrase. `role` applies when the word lists do not know it."""
    if text in _EXACT:
        return _EXACT[text]
    root = stem(text)
    hashed, role = _STEMMED.get(root, (term(root), role | LIMIT * _may_negate(text)))
    return Word(text, hashed, role | EVENT * (text in _REPORTS))


def _may_negate(text: str) -> bool:
    """Tell whether a word might reverse a claim: it starts like "un-", or is not English."""
    return not text.isascii() or (text.startswith(("un", "non", "dis", "mis")) and not text.startswith(("uni", "dist")))


def code_word(text: str) -> Word:
    """Look up a lower-case identifier, which has no inflections or synonyms: `remove` is not `delete`."""
    word = prose_word(text)
    is_literal = text in ("true", "false", "main", "master") or "case" in text
    if word.role & OPTION and (word.role & NAME or is_literal):
        return word
    return Word("", term(text), NAME | CASE if _NUMBERED.search(text) else NAME)


def meanings(table: str) -> frozenset[int]:
    """Return the terms of a word list."""
    return frozenset(prose_word(word).term for word in table.split() if word != "/")
