"""Whether any file behind the index has changed: one `stat` for each file and folder, and nothing read or listed."""

import marshal
import os
import time
from collections.abc import Sequence
from pathlib import Path

Stamp = tuple[int, int, int]
ABSENT: Stamp = (0, 0, -1)
SECOND = 10**9
TICK = 20_000_000


def stamps(root: Path, paths: Sequence[str]) -> list[Stamp]:
    """A folder's stamp changes when a file is added to it or removed."""
    if os.stat not in os.supports_dir_fd:
        return _stamps([os.path.join(root, path) for path in paths], None)
    folder = os.open(root, os.O_RDONLY)
    try:
        return _stamps(paths, folder)
    finally:
        os.close(folder)


def _stamps(paths: Sequence[str], folder: int | None) -> list[Stamp]:
    found = []
    for path in paths:
        try:
            status = os.stat(path, dir_fd=folder)
            found.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        except OSError:
            found.append(ABSENT)
    return found


def settled_stamps(root: Path, paths: Sequence[str]) -> dict[str, Stamp | None]:
    """None for a file so new that another write, in the same tick of the file system's clock, would not show."""
    moment = time.time_ns()
    pairs = zip(paths, stamps(root, paths), strict=True)
    return {path: stamp if _is_settled(stamp, moment) else None for path, stamp in pairs}


def _is_settled(stamp: Stamp, moment: int) -> bool:
    return all(abs(moment - changed) > (TICK if changed % SECOND else 2 * SECOND) for changed in stamp[:2])


def packed(found: Sequence[Stamp | None]) -> bytes:
    return marshal.dumps(list(found), 2)  # Later versions share references, so equal lists could give different bytes.
