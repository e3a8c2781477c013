"""Writes that stay inside the repository, happen whole or not at all, and take turns."""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from memdraft.errors import FileError

CACHE = ".memdraft/cache"
LOCK_SECONDS = 120


def is_safe_path(path: str) -> bool:
    """Whether a path with `/` can only name something inside the repository and outside `.git`, on any system."""
    parts = [part.rstrip(". ").lower() for part in path.split("/")]
    return (
        all(part not in ("", ".git", "git~1") for part in parts) and path.isprintable() and not set(path) & set("\\:")
    )


def writable(root: Path, path: str) -> Path:
    """The real place of `path`, with links followed."""
    real = Path(os.path.realpath(root / path)) if is_safe_path(path) else None
    if not (real and real.is_relative_to(root) and is_safe_path(real.relative_to(root).as_posix())):
        raise FileError(path, "this leads out of the repository or into .git. Use a path or link that stays inside.")
    return real


def write_files(root: Path, files: Mapping[str, bytes | None], *, durable: bool = True) -> None:
    """Write, or with None delete, in order. All is staged first, so a full disk or a read-only file changes nothing.

    Two writers of one file must hold `locked`: the staged copy has a fixed name, so that a killed run leaves no litter.
    """
    places = {path: writable(root, path) for path in files}
    staged = {path: real.with_name(f".{real.name}.memdraft-tmp") for path, real in places.items()}
    path = ""
    try:
        for path, data in files.items():
            _stage(places[path], staged[path], data, durable)
        for path, data in files.items():
            if data is None:
                places[path].unlink(missing_ok=True)
            else:
                os.replace(staged[path], places[path])
    except OSError as error:
        for leftover in staged.values():
            with suppress(OSError):
                leftover.unlink()
        raise _unwritable(path, error) from None


def _unwritable(path: str, error: OSError) -> FileError:
    return FileError(path, f"cannot be written ({error.strerror}). Free some space or make it writable, and run again.")


def _stage(real: Path, staged: Path, data: bytes | None, durable: bool) -> None:
    mode = real.stat().st_mode if real.exists() else None
    if mode is not None and not mode & 0o200:
        raise PermissionError(13, "the file is read-only")
    if data is None:
        return
    real.parent.mkdir(parents=True, exist_ok=True)
    staged.unlink(missing_ok=True)
    with open(staged, "xb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    if mode is not None:
        staged.chmod(mode)


def ignored_folder(root: Path, path: str) -> Path:
    """Create a folder that git ignores by itself."""
    folder = writable(root, path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), open(folder / ".gitignore", "xb") as file:
            file.write(b"*\n")
    except OSError as error:
        raise _unwritable(path, error) from None
    return folder


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold the repository's write lock, which the system frees if the process dies. It is not re-entrant."""
    ignored_folder(root, CACHE)
    with open(writable(root, f"{CACHE}/lock"), "ab") as file:
        deadline = time.monotonic() + LOCK_SECONDS
        while not _try_lock(file.fileno()):
            if time.monotonic() > deadline:
                raise FileError(f"{CACHE}/lock", "another memdraft is still writing. Let it finish, and run again.")
            time.sleep(0.01)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
