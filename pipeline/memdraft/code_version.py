"""Identify the installed code, so that a cache written by other code is not used."""

import hashlib
import os
import sys
from collections.abc import Iterator
from functools import cache

PACKAGE = os.path.dirname(os.path.abspath(__file__))


@cache
def code_stamp() -> str:
    """Return a cache key that changes with Python, with any file of memdraft and when a library is installed.

    It holds the moment at which each file reached this disk, which no archive or image can set. So a
    repository cannot know the key, and cannot plant a cache that would be trusted.
    """
    libraries = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    statuses = [(path, os.stat(path)) for path in (*libraries, *sorted(_files(PACKAGE)))]
    stamps = [(path, status.st_mtime_ns, status.st_ctime_ns) for path, status in statuses]
    return hashlib.sha256(ascii((sys.version, stamps)).encode()).hexdigest()


def _files(folder: str) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if entry.is_file():
            yield entry.path
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _files(entry.path)
