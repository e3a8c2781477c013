"""Keep plain data in a file of the cache, sealed so that only the code that wrote it believes it.

The seal covers the data, the installed code and a key of the caller's. A torn, stale or planted file fails it and
is never decoded, so no lock is needed. A cache that cannot be read or written is no error.
"""

import hashlib
import marshal
from contextlib import suppress
from pathlib import Path
from typing import Any

from memdraft.code_version import code_stamp
from memdraft.errors import FileError
from memdraft.files.writing import CACHE, ignored_folder, writable

SEAL_BYTES = 32


def read_sealed(root: Path, name: str, key: str = "") -> Any:
    """Return what was stored under this name and key, or None."""
    with suppress(OSError, FileError):
        file = writable(root, f"{CACHE}/{name}")
        content = memoryview(file.read_bytes() if file.is_file() else b"")
        seal, data = content[:SEAL_BYTES], content[SEAL_BYTES:]
        if data and seal == _seal(name, key, data):
            return marshal.loads(data)
    return None


def write_sealed(root: Path, name: str, value: Any, key: str = "") -> None:
    """Store a value made of numbers, strings, bytes and the built-in containers."""
    with suppress(OSError, FileError, ValueError):
        data = marshal.dumps(value)
        file = ignored_folder(root, CACHE) / name
        file.unlink(missing_ok=True)
        with open(file, "xb") as stream:
            stream.writelines([_seal(name, key, data), data])


def _seal(name: str, key: str, data: bytes | memoryview) -> bytes:
    seal = hashlib.sha256(ascii((code_stamp(), name, key)).encode())
    seal.update(data)
    return seal.digest()
