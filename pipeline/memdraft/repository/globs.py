"""Offer `covers` from `files.globs`."""

from memdraft.files.globs import covers

__all__ = ["covers"]
