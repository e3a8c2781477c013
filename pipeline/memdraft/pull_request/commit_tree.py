"""Read a commit's files as a `Tree`, and write edited copies, without touching the working tree."""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from memdraft.errors import FileError
from memdraft.files.writing import is_safe_path
from memdraft.git import Git
from memdraft.tree import MAX_STORED, leads_outside, too_large

FILE, LINK, SUBMODULE = "100644", "120000", "160000"
MAX_LINKS = 40


class Blob(NamedTuple):
    """A file in a commit: its mode, and the hash of its content."""

    mode: str
    name: str


Changes = dict[str, Blob | None]


class CommitTree:
    """The files of `commit`, or of an edited copy of it. Links are followed as they are on disk."""

    def __init__(self, git: Git, commit: str, blobs: dict[str, Blob] | None = None) -> None:
        self.git, self.commit = git, commit
        self.blobs = dict(self._listing()) if blobs is None else blobs

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Return a file's bytes, or None if there is no such file."""
        real = self.real(path)
        blob = self.blobs.get(real)
        if blob is None and path in self.blobs:
            raise FileError(path, "this link leads nowhere. Remove it, or restore its target.")
        if blob is None or blob.mode == SUBMODULE:
            return None
        if (data := self.git.read_blob(blob.name, limit)) is None:
            raise too_large(path, limit)
        return data

    def files(self, path: str) -> list[str]:
        """List the files at or below a path, sorted."""
        return sorted(self._walk(path, set()))

    def real(self, path: str) -> str:
        """Return a path with its symbolic links resolved. Refuse one that leaves the repository."""
        real = path.rstrip("/")
        for _ in range(MAX_LINKS):
            link = next((part for part in _ancestry(real) if self._is_link(part)), None)
            if link is None:
                return real
            target = os.fsdecode(self.git.read_blob(self.blobs[link].name, MAX_STORED) or b"")
            real = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + real[len(link) :])
            if real.startswith("/") or real.split("/")[0] in ("..", ".git"):
                raise leads_outside(path)
        raise FileError(path, "this link leads in a circle. Remove it.")

    def edited(self, edits: Mapping[str, bytes | None]) -> "CommitTree":
        """Return a copy with new content for these files. None deletes a file."""
        return self.changed({self._writable(path): self.blob_for(path, data) for path, data in edits.items()})

    def blob_for(self, path: str, data: bytes | None) -> Blob | None:
        """Return the blob for a file's new content. The file keeps its mode."""
        old = self.blobs.get(self.real(path))
        if data is None:
            return None
        return Blob(old.mode if old else FILE, self.git.add_blob(data, self.commit))

    def changed(self, changes: Changes) -> "CommitTree":
        """Return a copy with these blobs. None deletes a file."""
        blobs = self.blobs
        if changes:
            blobs = {path: blob for path, blob in {**blobs, **changes}.items() if blob}
        return CommitTree(self.git, self.commit, blobs)

    def since(self, older: "CommitTree") -> Changes:
        """Return the files that differ from `older`. None stands for a deleted file."""
        paths = {path for path, _ in self.blobs.items() ^ older.blobs.items()}
        return {path: self.blobs.get(path) for path in sorted(paths)}

    def write_tree(self, base: "CommitTree") -> str:
        """Store these files as a git tree, and return its hash.

        It goes through a temporary index, and no git filter touches the bytes.
        """
        git = self.git
        changes = self.since(base)
        no_object = "0" * len(self.commit)
        # Deletions come first, so that a file can take the name of a deleted folder.
        rows = [f"0 {no_object}\t{path}\0" for path, blob in changes.items() if blob is None]
        for path, blob in changes.items():
            if blob is None:
                continue
            if blob.name in git.unwritten:
                git.output("hash-object", "-w", "--no-filters", "--stdin", input=git.unwritten[blob.name])
            rows.append(f"{blob.mode} {blob.name}\t{path}\0")
        index_info = "".join(rows).encode("utf-8", "surrogateescape")
        env = {"GIT_INDEX_FILE": str(git.scratch / "index")}
        git.output("read-tree", "--no-sparse-checkout", base.commit, env=env)
        git.output("update-index", "-z", "--index-info", input=index_info, env=env)
        return git.output("write-tree", env=env)

    def _is_link(self, path: str) -> bool:
        return path in self.blobs and self.blobs[path].mode == LINK

    def _listing(self) -> Iterator[tuple[str, Blob]]:
        for row in self.git.output("ls-tree", "-r", "-z", "--full-tree", self.commit).split("\0")[:-1]:
            about, _, path = row.partition("\t")
            mode, _, name = about.split()
            yield path, Blob(mode, name)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.blobs)

    def _below(self, folder: str) -> list[str]:
        """List the paths inside a folder. They sort together, as "0" is the character after "/"."""
        if folder in ("", "."):
            return self._paths
        return self._paths[bisect_left(self._paths, folder + "/") : bisect_left(self._paths, folder + "0")]

    def _walk(self, path: str, seen: set[str]) -> Iterator[str]:
        """Yield the files at or below a path, following each linked folder once."""
        try:
            real = self.real(path)
        except FileError:
            yield path  # Reading it reports the bad link.
            return
        below = self._below(real)
        if not below:
            if path in self.blobs or real in self.blobs:
                yield path
            return
        links_to_parent = real != path and (real == "." or path.startswith(real + "/"))
        if real in seen or links_to_parent:
            return
        for child in below:
            name = path + child[len(real) :]
            if self._is_link(child):
                yield from self._walk(name, {*seen, real})
            else:
                yield name

    def _writable(self, path: str) -> str:
        """Return the real path to write to, or raise an error if something is in the way."""
        real = self.real(path)
        if not is_safe_path(real):
            raise leads_outside(path)
        if self._below(real) or any(folder in self.blobs for folder in _ancestry(real)[:-1]):
            raise FileError(path, "a file, folder or submodule is in the way. Move it, or choose another destination.")
        return real


def _ancestry(path: str) -> list[str]:
    """Return `a`, `a/b` and `a/b/c` for `a/b/c`."""
    return [*(path[:at] for at, char in enumerate(path) if char == "/"), path]
