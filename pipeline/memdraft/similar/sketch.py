"""The ledger's form of a signature: a version mark, then base64 of a seal and of each term with its role."""

import binascii
import struct

from memdraft.similar.packing import SAMPLE_SIZE, Signature, pack, sample, seal, unpack

VERSION = "1:"
_SEAL = struct.Struct(">I")
_TERM = struct.Struct(">IH")


def to_sketch(sig: Signature) -> str:
    """Return at most 202 ASCII characters. A long memory keeps its lowest hashes, and a seal over all of them."""
    terms, sealed = unpack(sig), sig[4]
    if len(terms) > SAMPLE_SIZE:
        terms, sealed = sample(terms), seal(terms)
    data = _SEAL.pack(sealed) + b"".join(_TERM.pack(*entry) for entry in terms.items())
    return VERSION + binascii.b2a_base64(data, newline=False).decode()


def from_sketch(sketch: str) -> Signature:
    """Rebuild a signature, or raise ValueError."""
    if not sketch.startswith(VERSION):
        raise ValueError(f"a similarity sketch must begin with {VERSION!r}")
    try:
        data = binascii.a2b_base64(sketch[len(VERSION) :], strict_mode=True)
        (sealed,), terms = _SEAL.unpack_from(data), dict(_TERM.iter_unpack(data[_SEAL.size :]))
    except (ValueError, struct.error) as error:
        raise ValueError("malformed similarity sketch") from error
    if len(terms) > SAMPLE_SIZE or (sealed and len(terms) < SAMPLE_SIZE):
        raise ValueError("a similarity sketch has the wrong length")
    return pack(terms, sealed)
