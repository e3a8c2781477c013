"""Read a repository's files wherever they are: on disk, in a commit, or with edits laid over either."""

import os
import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from memdraft.errors import FileError

MIB = 1024 * 1024
MAX_STORED = 256 * MIB
MARKDOWN = (".md", ".mdc")

Skip = Callable[[str], bool]
"""Tells by its name whether a file or folder is left out of a listing."""


class Tree(Protocol):
    """Paths are relative to the root, with `/`."""

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Return a file's bytes, or None if there is no such file. Raise FileError if it cannot be read."""

    def files(self, path: str) -> list[str]:
        """List the files at or below a path in sorted order, or the whole tree for "".

        A link to a folder outside the repository is listed with a closing `/`, and reading it fails.
        """


def too_large(path: str, limit: int) -> FileError:
    """Build the error for a file that is over its size limit."""
    return FileError(path, f"the file is over the limit of {limit // MIB} MiB. Split it into smaller files.")


def leads_outside(path: str) -> FileError:
    """Build the error for a link that leads out of the repository."""
    return FileError(path, "this link leads out of the repository. Remove it, or copy its target in.")


def is_under(path: str, folder: str) -> bool:
    """Tell whether a path is this folder or lies below it. Every path is under ""."""
    return not folder or path == folder or path.startswith(folder + "/")


class WorkTree:
    """The files of a folder on disk. No link is followed out of it, or into `.git`."""

    def __init__(self, root: Path) -> None:
        self.root = str(root)
        self._real_folders: dict[str, str] = {}

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Return a file's bytes, or None if there is no such file. Raise FileError if it cannot be read."""
        try:
            real = self._real(path)
            if not self._inside(real):
                raise leads_outside(path)
            status = os.stat(real)
            if not stat.S_ISREG(status.st_mode):
                raise FileError(path, "this is not a regular file. Remove it, or put a text file in its place.")
            if status.st_size > limit:
                raise too_large(path, limit)
            with open(real, "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(os.path.join(self.root, path)):
                raise FileError(path, "this link leads nowhere. Remove it, or restore its target.") from None
            return None
        except OSError as error:
            raise FileError(path, f"cannot be read ({error.strerror}). Mend or remove it.") from None

    def files(self, path: str, skip: Skip | None = None) -> list[str]:
        """List the files at or below a path in sorted order, or the whole tree for "".

        A link to a folder outside the repository is listed with a closing `/`, and reading it fails.
        """
        return sorted(self._walk(path, set(), skip)) if os.path.lexists(os.path.join(self.root, path)) else []

    def entries(self, folder: str) -> dict[str, bool]:
        """Map each name in a folder to whether it is a folder itself, which a link never is."""
        real = self._real(folder) if folder else self.root
        if not self._inside(real):
            return {}
        try:
            with os.scandir(real) as entries:
                return {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        except OSError:
            return {}

    def has(self, path: str) -> bool:
        """Tell whether there is a file, a folder or a link at a path."""
        return os.path.lexists(os.path.join(self.root, path))

    def real(self, path: str) -> str:
        """Return a path with its links resolved. It starts with `..` if they lead out of the repository."""
        return os.path.relpath(os.path.realpath(os.path.join(self.root, path)), self.root).replace(os.sep, "/")

    def _walk(self, path: str, seen: set[str], skip: Skip | None) -> Iterator[str]:
        real = os.path.realpath(os.path.join(self.root, path))
        if not os.path.isdir(real):
            yield path
        elif not self._inside(real):
            yield path + "/"
        elif real not in seen:
            seen.add(real)
            for entry in self._entries(path, real):
                child = f"{path}/{entry.name}" if path else entry.name
                if skip and skip(entry.name):
                    continue
                if entry.is_file(follow_symlinks=False):
                    yield child
                elif not (entry.is_symlink() and Path(real).is_relative_to(os.path.realpath(entry))):
                    yield from self._walk(child, seen, skip)

    def _entries(self, path: str, real: str) -> list[os.DirEntry[str]]:
        """List a folder with links last, so that a folder that is met twice keeps its own name."""
        try:
            with os.scandir(real) as entries:
                return sorted((e for e in entries if e.name != ".git"), key=lambda e: (e.is_symlink(), e.name))
        except OSError as error:
            raise FileError(path, f"cannot be listed ({error.strerror}). Make the folder readable.") from None

    def _real(self, path: str) -> str:
        folder, name = os.path.split(os.path.join(self.root, path))
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        real = os.path.join(self._real_folders[folder], name)
        return os.path.realpath(real) if os.path.islink(real) else real

    def _inside(self, real: str) -> bool:
        inside = real == self.root or real.startswith(os.path.join(self.root, ""))
        return inside and ".git" not in real[len(self.root) :].split(os.sep)


class Overlay:
    """A tree with some files written, or with None deleted."""

    def __init__(self, base: Tree, edits: Mapping[str, bytes | None]) -> None:
        self.base, self.edits = base, edits

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Return a file's bytes, or None if there is no such file. Raise FileError if it cannot be read."""
        return self.edits[path] if path in self.edits else self.base.read(path, limit)

    def files(self, path: str) -> list[str]:
        """List the files at or below a path in sorted order, or the whole tree for "".

        A link to a folder outside the repository is listed with a closing `/`, and reading it fails.
        """
        return self.edited(path, self.base.files(path))

    def edited(self, path: str, listed: list[str]) -> list[str]:
        """Apply the edits at or below a path to the base's listing of it."""
        names = {*listed, *(name for name in self.edits if is_under(name, path))}
        return sorted(name for name in names if self.edits.get(name, b"") is not None)


class PartialTree:
    """Wraps a tree so that it lists only some of its files."""

    def __init__(self, base: Tree, paths: Collection[str]) -> None:
        self.base, self.paths = base, paths

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Read a file from the whole tree."""
        return self.base.read(path, limit)

    def files(self, path: str) -> list[str]:
        """List the chosen files under a path."""
        return [file for file in self.base.files(path) if file in self.paths]


def base_tree(tree: Tree) -> Tree:
    """Return the folder or commit that lies under any edits and filters."""
    while isinstance(tree, Overlay | PartialTree):
        tree = tree.base
    return tree


def work_tree(tree: Tree) -> WorkTree | None:
    """Return the folder on disk that a tree is or lies over, or None for a commit."""
    base = base_tree(tree)
    return base if isinstance(base, WorkTree) else None


def real_path(tree: Tree, path: str) -> str:
    """Return a path with its symbolic links resolved. Refuse one that leaves the repository."""
    base = base_tree(tree)
    if not isinstance(base, WorkTree):
        return base.real(path) if hasattr(base, "real") else path  # A commit refuses bad links itself.
    if "\0" in path:
        raise leads_outside(path)
    real = base.real(path)
    if real.split("/")[0] in ("..", ".git"):
        raise leads_outside(path)
    return real


def files_without(tree: Tree, path: str, skip: Skip) -> list[str]:
    """List the files at or below a path, without the skipped names. On disk, their folders are not entered."""
    if isinstance(tree, WorkTree):
        return tree.files(path, skip)
    if isinstance(tree, PartialTree):
        return [file for file in files_without(tree.base, path, skip) if file in tree.paths]
    if isinstance(tree, Overlay):
        return tree.edited(path, files_without(tree.base, path, skip))
    return [file for file in tree.files(path) if not any(map(skip, filter(None, file[len(path) :].split("/"))))]


class Folders:
    """Lists a tree one folder at a time, so that a search can keep out of most of it."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.on_disk = tree, work_tree(tree)
        self.listed: dict[str, dict[str, bool]] = {}
        """The entries of each folder that was listed."""

    def entries(self, folder: str) -> dict[str, bool]:
        """Map each name in a folder to whether it is a folder itself. Edits laid over a disk do not show."""
        if self.on_disk and folder not in self.listed:
            self.listed[folder] = self.on_disk.entries(folder)
        elif not self.listed:
            self._list_all()
        return self.listed.get(folder, {})

    def _list_all(self) -> None:
        self.listed[""] = {}
        for path in self.tree.files(""):
            is_folder = False
            while path:
                folder, _, name = path.rpartition("/")
                is_new = folder not in self.listed
                self.listed.setdefault(folder, {})[name] = is_folder
                if not is_new:
                    break  # The folders above it are listed too.
                path, is_folder = folder, True
