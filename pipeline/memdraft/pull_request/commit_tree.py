"""A commit's files as a `Tree`, and new commits made from one with plumbing alone."""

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
    mode: str
    name: str


Changes = dict[str, Blob | None]


class CommitTree:
    """The files of `commit`, or of an edited copy of it. Links are followed as they are on disk."""

    def __init__(self, git: Git, commit: str, blobs: dict[str, Blob] | None = None) -> None:
        self.git, self.commit = git, commit
        self.blobs = dict(self._listing()) if blobs is None else blobs

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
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
        return sorted(self._walk(path, set()))

    def real(self, path: str) -> str:
        real = path.rstrip("/")
        for _ in range(MAX_LINKS):
            link = next((part for part in _ancestry(real) if self.blobs.get(part, ("",))[0] == LINK), None)
            if link is None:
                return real
            target = os.fsdecode(self.git.read_blob(self.blobs[link].name, MAX_STORED) or b"")
            real = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + real[len(link) :])
            if real.startswith("/") or real.split("/")[0] in ("..", ".git"):
                raise leads_outside(path)
        raise FileError(path, "this link leads in a circle. Remove it.")

    def edited(self, edits: Mapping[str, bytes | None]) -> "CommitTree":
        return self.changed({self._writable(path): self.blob_for(path, data) for path, data in edits.items()})

    def blob_for(self, path: str, data: bytes | None) -> Blob | None:
        """A file keeps its mode."""
        old = self.blobs.get(self.real(path))
        return None if data is None else Blob(old.mode if old else FILE, self.git.add_blob(data, self.commit))

    def changed(self, changes: Changes) -> "CommitTree":
        blobs = {path: blob for path, blob in {**self.blobs, **changes}.items() if blob} if changes else self.blobs
        return CommitTree(self.git, self.commit, blobs)

    def since(self, older: "CommitTree") -> Changes:
        paths = {path for path, _ in self.blobs.items() ^ older.blobs.items()}
        return {path: self.blobs.get(path) for path in sorted(paths)}

    def write_tree(self, base: "CommitTree") -> str:
        """Through an index of its own. Bytes come from blobs, so no filter may touch them."""
        git, rows = self.git, []
        for path, blob in sorted(self.since(base).items(), key=lambda pair: pair[1] is not None):
            if blob and blob.name in git.unwritten:
                git.output("hash-object", "-w", "--no-filters", "--stdin", input=git.unwritten[blob.name])
            rows.append(f"{' '.join(blob or ('0', '0' * len(self.commit)))}\t{path}\0")
        env = {"GIT_INDEX_FILE": str(git.scratch / "index")}
        git.output("read-tree", "--no-sparse-checkout", base.commit, env=env)
        git.output(
            "update-index", "-z", "--index-info", input="".join(rows).encode("utf-8", "surrogateescape"), env=env
        )
        return git.output("write-tree", env=env)

    def _listing(self) -> Iterator[tuple[str, Blob]]:
        for row in self.git.output("ls-tree", "-r", "-z", "--full-tree", self.commit).split("\0")[:-1]:
            about, _, path = row.partition("\t")
            mode, _, name = about.split()
            yield path, Blob(mode, name)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.blobs)

    def _below(self, folder: str) -> list[str]:
        if folder in ("", "."):
            return self._paths
        return self._paths[bisect_left(self._paths, folder + "/") : bisect_left(self._paths, folder + "0")]

    def _walk(self, path: str, seen: set[str]) -> Iterator[str]:
        try:
            real = self.real(path)
        except FileError:
            yield path
            return
        if not (below := self._below(real)):
            yield from [path] if path in self.blobs or real in self.blobs else []
        elif real not in seen and not (real != path and (real == "." or path.startswith(real + "/"))):
            for child in below:
                name = path + child[len(real) :]
                yield from self._walk(name, {*seen, real}) if self.blobs[child].mode == LINK else [name]

    def _writable(self, path: str) -> str:
        real = self.real(path)
        if not is_safe_path(real):
            raise leads_outside(path)
        if self._below(real) or any(folder in self.blobs for folder in _ancestry(real)[:-1]):
            raise FileError(path, "a file, folder or submodule is in the way. Move it, or choose another destination.")
        return real


def _ancestry(path: str) -> list[str]:
    """`a`, `a/b`, `a/b/c`"""
    return [*(path[:at] for at, char in enumerate(path) if char == "/"), path]
