"""Find the short claim that a fuller telling stands for: its title, or else its first sentence."""

import re

from memdraft.similarity import Signature, signature
from memdraft.similarity.profiles import takes_back
from memdraft.similarity.signatures import unpack
from memdraft.similarity.v1.terms import WEAK

MIN_CLAIM = 4
"""With fewer terms of substance, a title names a topic and claims nothing."""
MIN_ADDED = 4
HEDGE = r"(?i)\b(?:except|unless|however|myth|(?:not|n't) (?:true|so|the case)|is (?:wrong|false)|outdated|obsolete)\b"


def headline(title: str, text: str) -> Signature | None:
    """Return the signature of the claim that a text opens with, if the rest only tells it more fully.

    A text that takes something back, or makes an exception, may be quoting the claim that it overturns.
    """
    claim = title or re.split(r"(?<=[.!])\s|\n", text, maxsplit=1)[0]
    rest = text.replace(claim, "", 1)
    if rest.count(" ") < MIN_ADDED or claim.count(" ") < MIN_CLAIM - 1 or claim.endswith((":", "?")):
        return None
    if takes_back(rest) or re.search(HEDGE, rest):
        return None
    signed = signature(claim)
    return signed if sum(not role & WEAK for role in unpack(signed).values()) >= MIN_CLAIM else None
