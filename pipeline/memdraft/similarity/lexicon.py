"""Teach the matcher words that version 1 does not know, without changing any stored sketch.

Edit the three lists freely: order means nothing, and a word may be added or taken out at any time.
They are applied to terms when they are compared, never to what is stored. Write single lower-case
words, one group to a line; inflected forms follow by themselves.
"""

from functools import cache

from memdraft.similarity.v1 import word_lists
from memdraft.similarity.v1.terms import GENERIC, LIMIT, NAME, OPTION, PROPER, WEAK, Terms, option

MORE_SYNONYMS = ""
"""Words that mean the same, such as `folder drawer`. A word that is in a group already brings that group along."""

MORE_OPPOSITES = ""
"""Words that exclude each other, such as `inbound outbound`."""

MORE_FILLERS = ""
"""Words that a rewording freely adds and drops, such as `honestly`."""

SYNONYMS = f"{word_lists.SYNONYMS}{MORE_SYNONYMS}\n"
"""Every group, for search."""

_WORD_ROLES = WEAK | GENERIC | LIMIT | OPTION


def reinterpret(terms: Terms) -> Terms:
    """Return version 1 terms as the lists above read them. Identifiers stay as they are."""
    meanings = _meanings()
    if not meanings or meanings.keys().isdisjoint(terms):
        return terms
    result: Terms = {}
    for term, role in terms.items():
        is_identifier = role & PROPER == NAME
        if term in meanings and not is_identifier:
            term, added_role = meanings[term]
            role |= added_role
        result[term] = result.get(term, 0) | role
    return result


@cache
def _meanings() -> dict[int, tuple[int, int]]:
    """Map the version 1 term of each listed word to the term that stands for it, and the role that it gains."""
    if not (MORE_SYNONYMS or MORE_OPPOSITES or MORE_FILLERS):
        return {}
    meanings: dict[int, tuple[int, int]] = {}
    for group in _groups(MORE_FILLERS):
        meanings |= {term: (term, WEAK) for term in group}
    for group in sorted(_groups(MORE_OPPOSITES), key=sorted):
        family = str(min(group))
        # A word that has opposites in version 1 keeps them.
        plain = [term for term, role in group.items() if not role & OPTION]
        meanings |= {term: (option(family, str(term)), OPTION) for term in plain}
    for group in _joined(_groups(MORE_SYNONYMS)):
        members = [meanings.get(term, (term, role)) for term, role in group.items()]
        strongest = max(members, key=lambda member: (member[1], member[0]))
        meanings |= dict.fromkeys(group, strongest)
    return meanings


def _groups(table: str) -> list[Terms]:
    """Return the version 1 terms of each line. Stop words and cues have none, and are left out."""
    from memdraft.similarity.v1.vocabulary import prose_word

    lines = (map(prose_word, line.split()) for line in table.splitlines())
    groups = ({word.term: word.role & _WORD_ROLES for word in line if word.term} for line in lines)
    return [group for group in groups if group]


def _joined(groups: list[Terms]) -> list[Terms]:
    """Join the groups that share a term."""
    joined: list[Terms] = []
    for group in groups:
        for other in [other for other in joined if other.keys() & group.keys()]:
            joined.remove(other)
            group = group | other
        joined.append(group)
    return joined
