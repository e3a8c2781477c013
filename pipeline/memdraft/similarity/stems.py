"""Lend the frozen stemmer to search. A better one for search belongs here, not in `v1/`."""

from memdraft.similarity.v1.stems import stem

__all__ = ["stem"]
