"""Write files inside the repository only, whole or not at all, and one writer at a time."""

import errno
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from memdraft.errors import FileError, MemdraftError

CACHE = ".memdraft/cache"
LOCK_FOLDER = ".memdraft/lock"
LOCK_SECONDS = 120


def is_safe_path(path: str) -> bool:
    """Tell whether a path can only name something inside the repository and outside `.git`, on any system."""
    parts = [part.rstrip(". ").lower() for part in path.split("/")]
    has_bad_part = any(part in ("", ".git", "git~1") for part in parts)  # Windows also knows .git as git~1.
    return not has_bad_part and path.isprintable() and "\\" not in path and ":" not in path


def writable(root: Path, path: str) -> Path:
    """Resolve a path's links, and refuse one that leads out of the repository or into `.git`."""
    real = Path(os.path.realpath(root / path)) if is_safe_path(path) else None
    if not (real and real.is_relative_to(root) and is_safe_path(real.relative_to(root).as_posix())):
        raise FileError(path, "this leads out of the repository or into .git. Use a path or link that stays inside.")
    return real


def write_files(root: Path, files: Mapping[str, bytes | None], *, durable: bool = True) -> None:
    """Write, or with None delete, in order. All is staged first, so a full disk or a read-only file changes nothing.

    Two writers of one file must hold `locked`: the staged copy has a fixed name, so that a killed run leaves no litter.
    """
    places = {path: writable(root, path) for path in files}
    try:
        _write(places, files, root / CACHE, durable)
    except _StagingVanished:
        _write(places, files, None, durable)


class _StagingVanished(Exception):
    """Signals that someone deleted the cache while a file was staged in it."""


def _write(places: Mapping[str, Path], files: Mapping[str, bytes | None], cache: Path | None, durable: bool) -> None:
    staged: dict[str, Path] = {}
    path = ""
    try:
        for path, data in files.items():
            _refuse_read_only(places[path])
            if data is not None:
                staged[path] = _staging_place(cache, places[path])
                _stage(places[path], staged[path], data, durable)
        for path in files:
            if path in staged:
                os.replace(staged[path], places[path])
            else:
                places[path].unlink(missing_ok=True)
    except OSError as error:
        for leftover in staged.values():
            with suppress(OSError):
                leftover.unlink()
        if cache and isinstance(error, FileNotFoundError):
            raise _StagingVanished from None
        raise _unwritable(path, error) from None


def _unwritable(path: str, error: OSError) -> FileError:
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    cure = "Free some space" if full else "Make it writable"
    return FileError(path, f"cannot be written ({error.strerror}). {cure}, and run again.")


def _refuse_read_only(real: Path) -> None:
    """Raise if a file is read-only, since renaming over it would ignore its permissions."""
    if real.exists() and not real.stat().st_mode & 0o200:
        raise PermissionError(errno.EACCES, "the file is read-only")
    if real.parent.exists() and not os.access(real.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder is read-only")


def _staging_place(cache: Path | None, real: Path) -> Path:
    """Choose where to stage a file: in the cache if it is on the same disk, so that git never sees it."""
    real.parent.mkdir(parents=True, exist_ok=True)
    is_usable = cache and cache.is_dir() and os.path.realpath(cache) == str(cache)
    if cache and is_usable and cache.stat().st_dev == real.parent.stat().st_dev:
        import hashlib

        return cache / f"{hashlib.sha256(bytes(real)).hexdigest()[:16]}.memdraft-tmp"
    return real.with_name(f".{real.name}.memdraft-tmp")


def _stage(real: Path, staged: Path, data: bytes, durable: bool) -> None:
    staged.unlink(missing_ok=True)
    with open(staged, "xb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    if real.exists():
        staged.chmod(real.stat().st_mode)


def ignored_folder(root: Path, path: str) -> Path:
    """Create a folder that git ignores by itself. A killed run may have left its `.gitignore` empty."""
    folder = writable(root, path)
    rules = folder / ".gitignore"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not rules.is_symlink() and not (rules.exists() and rules.stat().st_size):
            rules.write_bytes(b"*\n")
    except OSError as error:
        raise _unwritable(path, error) from None
    return folder


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold the repository's write lock, which the system frees if the process dies. It is not re-entrant.

    The lock is on the root folder itself, because a lock file can be deleted while it is held, and
    the next writer then locks a new one.
    """
    with suppress(FileError):  # Staging works without the cache.
        ignored_folder(root, CACHE)
    try:
        descriptor = _lock(root, os.O_RDONLY)
    except OSError:  # Windows and some network file systems lock only files.
        ignored_folder(root, LOCK_FOLDER)
        descriptor = _lock(writable(root, f"{LOCK_FOLDER}/lock"), os.O_WRONLY | os.O_CREAT)
    try:
        yield
    finally:
        os.close(descriptor)


def _lock(path: Path, flags: int) -> int:
    """Open a file or folder, wait for its lock and return the descriptor that holds it."""
    descriptor = os.open(path, flags, 0o666)
    deadline = time.monotonic() + LOCK_SECONDS
    try:
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise MemdraftError("another memdraft is still writing here. Let it finish, and run again.")
            time.sleep(0.01)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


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
