"""The signature: terms packed into bytes, with what the index needs computed ahead."""

from struct import pack as pack_numbers

from memdraft.similarity.terms import DENIED, LIMIT, MAIN, NAME, OPTION, PROPER, TOPIC, WEAK, Terms

Signature = tuple[tuple[int, ...], int, bytes, bytes, int]
"""Bucket keys, a bit mask of the claim, the terms, their roles, and the seal of a sample (0 if it is whole)."""

SAMPLE_SIZE = 21
_KEYED_TERMS = 10
_BITS = [1 << bit for bit in range(256)]


def pack(terms: Terms, sealed: int = 0) -> Signature:
    """Keys and mask come from the sample alone, so that a long memory and its sketch meet in the index."""
    kept = sample(terms)
    claim = _claim(kept)
    frame = sorted([term for term in claim if not terms[term] & OPTION])
    names = sum([term for term in frame if terms[term] & NAME])
    mask = 0
    for term in claim:
        mask |= _BITS[term >> 8 & 255]
    digest = sealed or (seal(terms) if kept is not terms else 0)
    keys = (sum(claim) + digest, *_loose_keys(frame, names, digest))
    count = len(terms)
    return keys, mask, pack_numbers(f"{count}I", *terms), pack_numbers(f"{count}I", *terms.values()), sealed


def sample(terms: Terms) -> Terms:
    """Return the terms with the lowest hashes, as many as a sketch holds."""
    return terms if len(terms) <= SAMPLE_SIZE else up_to(terms, sorted(terms)[SAMPLE_SIZE - 1])


def up_to(terms: Terms, ceiling: int) -> Terms:
    return {term: role for term, role in terms.items() if term <= ceiling}


def _claim(terms: Terms) -> list[int]:
    """Leave out reasons, and weak words where there are enough others."""
    stated = [term for term, role in terms.items() if role & (MAIN | TOPIC | DENIED)]
    strong = [term for term in stated if not terms[term] & WEAK]
    return strong if len(strong) > 1 else stated or [*terms]


def _loose_keys(frame: list[int], names: int, digest: int) -> set[int]:
    """Deal the lowest terms into four hands and key each pair of hands: two changed terms leave one key intact."""
    hands = [0, 0, 0, 0]
    for term in frame[:_KEYED_TERMS]:
        hands[term >> 16 & 3] += term
    a, b, c, d = hands
    whole = sum(frame)
    return {whole, whole - names, names, digest, a + b, a + c, a + d, b + c, b + d, c + d} - {0}


def unpack(sig: Signature) -> Terms:
    return dict(zip(hashes(sig), memoryview(sig[3]).cast("I"), strict=True))


def hashes(sig: Signature) -> list[int]:
    return memoryview(sig[2]).cast("I").tolist()


def seal(terms: Terms) -> int:
    """Digest what a sample must not lose: identifiers, options, limits and the number of negations."""
    marked = ((term, role) for term, role in terms.items() if role & (MAIN | TOPIC) and role & (NAME | OPTION | LIMIT))
    vital = sum(term for term, role in marked if role & PROPER != PROPER and not role & WEAK)
    denials = sum(1 for role in terms.values() if role & MAIN and role & DENIED)
    return (vital + denials) % 0xFFFFFF + 1
