"""Identify the installed code, so that a cache written by other code is not used."""

import os
import sys

PACKAGE = os.path.dirname(os.path.abspath(__file__))
READERS = (
    "",
    "markdown",
    "files",
    "screen",
    "similarity",
    "similarity/v1",
    "ingest",
    "ingest/splitting",
    "classify",
    "reading",
)


def code_stamp(*packages: str) -> str:
    """Return a cache key that changes with the code that reads notes, or of the named subpackages.

    A repository cannot know the key, so it cannot plant a cache that would be trusted.
    """
    folders = [os.path.join(PACKAGE, name) for name in (*READERS, *packages)]
    files = [entry for folder in folders for entry in os.scandir(folder) if entry.is_file()]
    return ascii((sys.version, sorted((entry.path, entry.stat().st_mtime_ns) for entry in files)))
