"""Lend search the frozen test for scripts that are written without spaces."""

from memdraft.similarity.v1.words import is_unspaced

__all__ = ["is_unspaced"]
