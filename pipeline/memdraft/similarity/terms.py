"""A term is the 32-bit hash of a word's meaning. Its role is a set of bits that say how the text uses it.

Hashes and role bits are stored in sketches: changing either needs a new `sketch.VERSION`.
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

_MEMBER_BITS = 22


def term(meaning: str) -> int:
    # Multiplying by an odd number spreads the checksums of similar words without adding collisions.
    return crc32(meaning.encode("utf-8", "replace")) * 0x9E3779B1 & 0xFFFFFFFF


def option(family: str, member: str) -> int:
    """Return a term whose high bits name the family, so that rivals are recognised from their hashes alone."""
    return slot(term(family)) << _MEMBER_BITS | term(member) >> (32 - _MEMBER_BITS)


def slot(hashed: int) -> int:
    return hashed >> _MEMBER_BITS
