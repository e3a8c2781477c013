"""Write and read a sketch, the form of a signature that the ledger stores.

A sketch is `1:`, then base64 of a seal and of each term with its role. The format is frozen with `v1/`.
"""

import binascii
from functools import lru_cache

from memdraft.similarity.signatures import Signature, pack, unpack
from memdraft.similarity.v1.terms import SAMPLE_SIZE, sample, seal

_PREFIX = "1:"
_SEAL, _TERM, _ROLE = 3, 4, 3  # in bytes
_DAMAGED = (
    "this sketch is damaged, so a rewording of its memory could be proposed again. "
    'Restore the line from git, or delete its "sketch" key to accept that.'
)
_NEWER = (
    "this sketch has a version that this memdraft does not know, so a rewording of its memory "
    "could be proposed again. Upgrade memdraft."
)


class SketchError(ValueError):
    """A sketch that cannot be read. The message says why, and gives the cure."""


def to_sketch(sig: Signature) -> str:
    """Return at most 202 ASCII characters. A long memory keeps its lowest hashes, and a seal over all of them."""
    terms, sealed = unpack(sig), sig.seal
    if len(terms) > SAMPLE_SIZE:
        terms, sealed = sample(terms), seal(terms)
    entries = b"".join(term.to_bytes(_TERM) + role.to_bytes(_ROLE) for term, role in terms.items())
    return _PREFIX + binascii.b2a_base64(sealed.to_bytes(_SEAL) + entries, newline=False).decode()


@lru_cache(maxsize=65_536)
def from_sketch(sketch: str) -> Signature:
    """Rebuild a signature from its sketch, or raise SketchError."""
    if not sketch.startswith(_PREFIX):
        version, colon, _ = sketch.partition(":")
        is_newer = colon and version.isdecimal() and not version.startswith("0")
        raise SketchError(_NEWER if is_newer else _DAMAGED)
    try:
        data = binascii.a2b_base64(sketch.removeprefix(_PREFIX), strict_mode=True)
    except ValueError as error:
        raise SketchError(_DAMAGED) from error
    size = _TERM + _ROLE
    entries = (data[start : start + size] for start in range(_SEAL, len(data), size))
    terms = {int.from_bytes(entry[:_TERM]): int.from_bytes(entry[_TERM:]) for entry in entries}
    sealed = int.from_bytes(data[:_SEAL])
    is_cut_short = len(data) % size != _SEAL or (sealed and len(terms) < SAMPLE_SIZE)
    if is_cut_short or len(terms) > SAMPLE_SIZE:
        raise SketchError(_DAMAGED)
    return pack(terms, sealed)


def try_from_sketch(sketch: str) -> Signature | None:
    """Rebuild a signature from its sketch, or return None if that is absent or unreadable, which `check` reports."""
    try:
        return from_sketch(sketch)
    except SketchError:
        return None
