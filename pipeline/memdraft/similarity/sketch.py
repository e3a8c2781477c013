"""The ledger's form of a signature: a version mark, then base64 of a seal and of each term with its role."""

import binascii

from memdraft.similarity.packing import SAMPLE_SIZE, Signature, pack, sample, seal, unpack

VERSION = "1:"
_SEAL, _TERM, _ROLE = 3, 4, 3  # in bytes


def to_sketch(sig: Signature) -> str:
    """Return at most 202 ASCII characters. A long memory keeps its lowest hashes, and a seal over all of them."""
    terms, sealed = unpack(sig), sig[4]
    if len(terms) > SAMPLE_SIZE:
        terms, sealed = sample(terms), seal(terms)
    entries = b"".join(term.to_bytes(_TERM) + role.to_bytes(_ROLE) for term, role in terms.items())
    return VERSION + binascii.b2a_base64(sealed.to_bytes(_SEAL) + entries, newline=False).decode()


def from_sketch(sketch: str) -> Signature:
    """Rebuild a signature, or raise ValueError."""
    if not sketch.startswith(VERSION):
        raise ValueError(f"a similarity sketch must begin with {VERSION!r}")
    try:
        data = binascii.a2b_base64(sketch[len(VERSION) :], strict_mode=True)
    except ValueError as error:
        raise ValueError("malformed similarity sketch") from error
    entries = (data[start : start + _TERM + _ROLE] for start in range(_SEAL, len(data), _TERM + _ROLE))
    terms = {int.from_bytes(entry[:_TERM]): int.from_bytes(entry[_TERM:]) for entry in entries}
    sealed = int.from_bytes(data[:_SEAL])
    if len(data) % (_TERM + _ROLE) != _SEAL or len(terms) > SAMPLE_SIZE or (sealed and len(terms) < SAMPLE_SIZE):
        raise ValueError("a similarity sketch has the wrong length")
    return pack(terms, sealed)
