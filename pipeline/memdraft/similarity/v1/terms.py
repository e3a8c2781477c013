"""Define terms and roles: the 32-bit hash of a word's meaning, and bits that say how a text uses it.

Both are stored in sketches, so both are frozen.
"""

from binascii import crc32

Terms = dict[int, int]
"""Each term's role, in the order of first appearance."""

YES = 1 << 0  # in an affirmative clause
NO = 1 << 1  # in a negated clause
DENIED = 1 << 2  # the very word that a negation is about
MAIN = 1 << 3  # in the claim, and not only in a reason, a rejected alternative or a heading
TOPIC = 1 << 4  # in the heading or the bold lead
NAME = 1 << 5  # an identifier or a proper noun
WEAK = 1 << 6  # a word that rewordings freely add and drop
OPTION = 1 << 7  # one of several that exclude each other, which share a slot
VALUE = 1 << 8  # an option that is a quantity
GENERIC = 1 << 9  # a weak word that may be dropped, but not exchanged for another
CHOSEN = 1 << 10  # the object of "use"
EARLY = 1 << 11  # follows "after" or "from"
LATE = 1 << 12  # follows "before", or the "to" of a direction
EVENT = 1 << 13  # marks a report of what happened, which a later report does not contradict
AGENT = 1 << 14  # follows the "by" of a passive
LIMIT = 1 << 15  # narrows or turns the claim, so that adding it makes another: "only", "rarely", "unused"
OPENS = 1 << 16  # the first term of a clause
LINKED = 1 << 17  # the first term after a preposition
OBJECT = 1 << 18  # the first term after a verb that is no term itself: "needs", "has", "uses"
SETTING = 1 << 19  # says how a thing is kept, which has one answer: "is stored in ...", "return it as ..."
LEADING = 1 << 20  # in the first sentence
CASE = 1 << 21  # names one of many cases, which may all differ: "worker-3", "staging", the 12 of "service 12"
UNLESS = 1 << 22  # follows "unless" or "without"

PROPER = NAME | GENERIC  # a name by its capital letter alone, which it loses at the start of a sentence

SAMPLE_SIZE = 21  # the most terms that a sketch holds
_MEMBER_BITS = 22


def term(meaning: str) -> int:
    # Multiplying by an odd number spreads the checksums of similar words without adding collisions.
    """Return the hash of a stem, a name or a phrase."""
    return crc32(meaning.encode("utf-8", "replace")) * 0x9E3779B1 & 0xFFFFFFFF


def option(family: str, member: str) -> int:
    """Return a term whose high bits name the family, so that rivals are recognised from their hashes alone."""
    return slot(term(family)) << _MEMBER_BITS | term(member) >> (32 - _MEMBER_BITS)


def slot(hashed: int) -> int:
    """Return the family of an option's term, which its rivals share."""
    return hashed >> _MEMBER_BITS


def sample(terms: Terms) -> Terms:
    """Return the terms with the lowest hashes, as many as a sketch holds."""
    if len(terms) <= SAMPLE_SIZE:
        return terms
    return up_to(terms, sorted(terms)[SAMPLE_SIZE - 1])


def up_to(terms: Terms, ceiling: int) -> Terms:
    """Return the terms whose hash is at most `ceiling`."""
    return {term: role for term, role in terms.items() if term <= ceiling}


def seal(terms: Terms) -> int:
    """Digest what a sample must not lose: identifiers, options, limits and the number of negations."""
    stated = {term: role for term, role in terms.items() if role & (MAIN | TOPIC) and not role & WEAK}
    vital = sum(term for term, role in stated.items() if role & (NAME | OPTION | LIMIT) and role & PROPER != PROPER)
    denials = sum(1 for role in terms.values() if role & MAIN and role & DENIED)
    return (vital + denials) % 0xFFFFFF + 1
