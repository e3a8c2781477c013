"""Pack terms into a `Signature`, with what the index needs worked out ahead."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

from memdraft.similarity.lexicon import reinterpret
from memdraft.similarity.v1.terms import DENIED, MAIN, NAME, OPTION, TOPIC, WEAK, Terms, sample, seal

_KEYED_TERMS = 10
_BITS = [1 << bit for bit in range(256)]


class Signature(NamedTuple):
    """A memory reduced to hashes. The cache stores it with `marshal`, as a plain tuple."""

    keys: tuple[int, ...]
    """The index's buckets for it. The first stands for the whole claim."""
    mask: int
    """One of 256 bits for each term of the claim, to rank candidates cheaply."""
    terms: bytes
    """Its version 1 terms, four bytes each, in the order of the text."""
    roles: bytes
    """The role of each term, four bytes each."""
    seal: int
    """0 if it has all its terms. For the sample that a long memory's sketch holds, a digest of the whole."""
    signs: str | None = None
    """What `signs.read_signs` found. None where that is not known, as for a sketch."""


def pack(terms: Terms, sealed: int = 0, signs: str | None = None) -> Signature:
    """Build the signature of version 1 terms. `sealed` is their seal, if they are only a sample.

    Keys and mask come from the sample alone, so that a long memory and its sketch meet in the index.
    """
    sampled = sample(terms)
    is_long = len(sampled) < len(terms)
    digest = seal(terms) if is_long else sealed
    kept = reinterpret(sampled)
    claim = _claim(kept)
    frame = sorted([term for term in claim if not kept[term] & OPTION])
    names = sum([term for term in frame if kept[term] & NAME])
    mask = 0
    for term in claim:
        mask |= _BITS[term >> 8 & 255]
    keys = (sum(claim) + digest, *_loose_keys(frame, names, digest))
    layout = f"{len(terms)}I"
    return Signature(keys, mask, struct.pack(layout, *terms), struct.pack(layout, *terms.values()), sealed, signs)


def unpack(sig: Signature) -> Terms:
    """Return a signature's version 1 terms with their roles."""
    terms, roles = memoryview(sig.terms).cast("I"), memoryview(sig.roles).cast("I")
    return dict(zip(terms, roles, strict=True))


def term_keys(sig: Signature) -> Iterable[int]:
    """Return a signature's terms as they are compared, for use as index keys."""
    return reinterpret(unpack(sig))


def _claim(terms: Terms) -> list[int]:
    """Return the terms less those of reasons, and less weak words where there are enough others."""
    stated = [term for term, role in terms.items() if role & (MAIN | TOPIC | DENIED)]
    strong = [term for term in stated if not terms[term] & WEAK]
    if len(strong) > 1:
        return strong
    return stated or [*terms]


def _loose_keys(frame: list[int], names: int, digest: int) -> set[int]:
    """Split the lowest terms into four parts and key each pair of parts: two changed terms leave one key intact."""
    parts = [0, 0, 0, 0]
    for term in frame[:_KEYED_TERMS]:
        parts[term >> 16 & 3] += term
    a, b, c, d = parts
    whole = sum(frame)
    return {whole, whole - names, names, digest, a + b, a + c, a + d, b + c, b + d, c + d} - {0}
