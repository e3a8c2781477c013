"""Tell whether a longer text holds all that a shorter one says, as a note holds its line in an index."""

from memdraft.lazy_regex import lazy
from memdraft.similarity import compare, signature
from memdraft.similarity.profiles import read_words
from memdraft.similarity.reversals import takes_back
from memdraft.similarity.signatures import unpack
from memdraft.similarity.signs import read_signs
from memdraft.similarity.v1.terms import DENIED, OPTION, WEAK, slot

MIN_CLAIM = 4
"""With fewer terms of substance, a title names a topic and claims nothing."""
MIN_ADDED = 4
MAX_CLAIM = 300

SENTENCE_END = lazy(r"(?<=[.!])\**\s|\n")
STEM = lazy(r"(\w{4})\w*")
DATE_STAMP = lazy(r"\(\d{4}-\d\d-\d\d\)")
MIN_OPENING = 6
HEDGE = lazy(
    r"(?i)\b(?:except|unless|however|myth|only (?:when|if|in|on|for)|not (?:true|so|the case)|wrong|false"
    r"|outdated|obsolete|instead)\b"
)
"""Words that make an exception to a claim, or call it wrong."""


def headline(title: str, text: str) -> str:
    """Return the claim that a text stands for: its title, or else its first sentence."""
    return title or SENTENCE_END.split(text[:MAX_CLAIM], 1)[0]


def headline_key(claim: str) -> frozenset[str]:
    """Return a cheap key that claims in nearly the same words share."""
    return frozenset(STEM.findall(claim.lower())) - {"must", "shou", "alwa", "that"}


def spoken_words(text: str) -> list[str]:
    """Return a text's words and signs as written, without emphasis, punctuation and stamped dates."""
    words = (word.strip("*.,;:—") for word in DATE_STAMP.sub("", text).replace("\\", "").split())
    return [word for word in words if word]


def is_opening(short: list[str], full: list[str]) -> bool:
    """Tell whether some words are the first sentences of a fuller text, which goes on with no exception."""
    size = len(short)
    if size < MIN_OPENING or full[:size] != short:
        return False
    following = " ".join(full[size : size + 3])
    return not (following[:1].islower() or HEDGE.search(following))


def tells_more_fully(full: tuple[str, str], short: tuple[str, str]) -> bool:
    """Tell whether `full` opens with the claim of `short`, says all that it says, and more. Each is (title, text).

    A text that takes something back, or makes an exception, may be quoting the claim that it overturns.
    """
    claim, short_claim = headline(*full), headline(*short)
    rest, short_rest = full[1].replace(claim, "", 1), short[1].replace(short_claim, "", 1)
    signed = signature(claim)
    stated = unpack(signed)
    if sum(not role & WEAK for role in stated.values()) < MIN_CLAIM or claim.endswith((":", "?")):
        return False
    if compare(signed, signature(short_claim)) != "same" or takes_back(rest) or HEDGE.search(rest):
        return False
    told, wanted = read_words(rest), read_words(short_rest)
    if len(told) < len(wanted) + MIN_ADDED or not set(read_signs(short_rest).split()) <= set(read_signs(rest).split()):
        return False
    families = {slot(term) for term, role in (stated | wanted).items() if role & OPTION}
    new = {term: role for term, role in told.items() if term not in stated and term not in wanted}
    if any(role & OPTION and slot(term) in families for term, role in new.items()):
        return False
    if any(told.get(term, 0) & DENIED and not role & DENIED for term, role in stated.items()):
        return False
    return all(term in told and not (told[term] ^ role) & DENIED for term, role in wanted.items())
