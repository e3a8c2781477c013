"""Find a memory's duplicates and conflicts among many, with a bounded amount of work for each query."""

from typing import Generic, TypeVar

from memdraft.similarity.signatures import Signature, term_keys
from memdraft.similarity.verdict import Verdict, compare, overlap

T = TypeVar("T")

_BUCKET = 32  # A key that more signatures share is a template or a common word, and tells nothing.
_COMPARED = 24
_SMALL = 8192  # Up to this size every term is a key as well, which finds looser rewordings.


class Index(Generic[T]):
    """Keeps signatures in buckets, so that a query is compared only with those that share a bucket with it."""

    def __init__(self) -> None:
        self._numbers: dict[Signature, int] = {}
        self._signatures: list[Signature] = []
        self._masks: list[int] = []
        self._items: list[tuple[T, ...]] = []
        # Tuples of ints, unlike lists, cost the garbage collector nothing.
        self._buckets: dict[int, tuple[int, ...]] = {}

    def add(self, sig: Signature, item: T) -> None:
        """Add an item. Of items with equal signatures, the first 32 are kept."""
        number = self._numbers.setdefault(sig, len(self._signatures))
        if number < len(self._signatures):
            self._items[number] = (*self._items[number], item)[:_BUCKET]
            return
        buckets, entry = self._buckets, (number,)
        for key in self._keys(sig):
            bucket = buckets.get(key, ())
            if len(bucket) < _BUCKET:
                buckets[key] = bucket + entry
        self._signatures.append(sig)
        self._masks.append(sig.mask)
        self._items.append((item,))

    def matches(self, sig: Signature) -> list[tuple[Verdict, T]]:
        """Return the items that `sig` repeats or contradicts: closest first, then in the order of adding."""
        found = []
        for number in self._candidates(sig):
            other = self._signatures[number]
            if verdict := compare(sig, other):
                found.append((-overlap(sig, other), verdict != "same", number, verdict))
        return [(verdict, item) for _, _, number, verdict in sorted(found) for item in self._items[number]]

    def _keys(self, sig: Signature) -> tuple[int, ...] | set[int]:
        return {*sig.keys, *term_keys(sig)} if len(self._signatures) < _SMALL else sig.keys

    def _candidates(self, sig: Signature) -> list[int]:
        buckets, masks, mask = self._buckets, self._masks, sig.mask
        near = set(buckets.get(sig.keys[0], ()))
        if len(near) == _BUCKET and sig in self._numbers:
            near.add(self._numbers[sig])
        for bucket in map(buckets.get, self._keys(sig)):
            if bucket and len(bucket) < _BUCKET:
                near.update(bucket)
        least_shared = (mask.bit_count() - 2) / 2  # With fewer, its own other bits already set it too far apart.
        ranked = []
        for number in near:
            shared = (mask & masks[number]).bit_count()
            if shared >= least_shared and (apart := (mask ^ masks[number]).bit_count()) <= shared + 2:
                ranked.append((apart, number))
        return [number for _, number in sorted(ranked)[:_COMPARED]]
