"""The signature: terms packed into bytes, with what the index needs computed ahead."""

from struct import pack as pack_numbers

from memdraft.similar.terms import DENIED, MAIN, NAME, OPTION, TOPIC, WEAK, Terms

Signature = tuple[tuple[int, ...], int, bytes, bytes, int]
"""Bucket keys, a bit mask of the claim, the terms, their roles, and the seal of a sample (0 if it is whole)."""

_KEYED_TERMS = 10
_BITS = [1 << bit for bit in range(256)]


def pack(terms: Terms, sealed: int = 0) -> Signature:
    claim = [term for term, role in terms.items() if role & (MAIN | TOPIC | DENIED) and not role & WEAK]
    if len(claim) < 2:
        claim = [term for term, role in terms.items() if role & (MAIN | TOPIC | DENIED)] or [*terms]
    frame = sorted([term for term in claim if not terms[term] & OPTION])
    names = sum([term for term in frame if terms[term] & NAME])
    mask = 0
    for term in claim:
        mask |= _BITS[term >> 8 & 255]
    keys = (sum(claim), *_loose_keys(frame, names))
    count = len(terms)
    return keys, mask, pack_numbers(f"{count}I", *terms), pack_numbers(f"{count}H", *terms.values()), sealed


def _loose_keys(frame: list[int], names: int) -> set[int]:
    """Deal the lowest terms into four hands and key each pair of hands: two changed terms leave one key intact."""
    hands = [0, 0, 0, 0]
    for term in frame[:_KEYED_TERMS]:
        hands[term >> 16 & 3] += term
    a, b, c, d = hands
    whole = sum(frame)
    return {whole, whole - names, names, a + b, a + c, a + d, b + c, b + d, c + d} - {0}


def unpack(sig: Signature) -> Terms:
    return dict(zip(hashes(sig), memoryview(sig[3]).cast("H"), strict=True))


def hashes(sig: Signature) -> list[int]:
    return memoryview(sig[2]).cast("I").tolist()


def seal(terms: Terms) -> int:
    """Digest what a sample must not lose: the names, the options and the number of negations."""
    vital = sum(term for term, role in terms.items() if role & MAIN and role & (NAME | OPTION))
    denials = sum(1 for role in terms.values() if role & MAIN and role & DENIED)
    return (vital + denials) % 0xFFFFFFFF + 1
