"""Find the repository that a command works on, and read the clock, which no other module does."""

import datetime
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdraft.config import Config, load_config
from memdraft.errors import ConfigError
from memdraft.sources import AUTO_MEMORY, is_auto_memory
from memdraft.tree import MAX_STORED, Skip, Tree, WorkTree

if TYPE_CHECKING:
    from memdraft.auto_memory import AutoMemory


class Project(NamedTuple):
    """A repository's folder, files and configuration, with the date of this run."""

    root: Path
    tree: Tree
    config: Config
    today: str
    auto_memory: bool = False
    """Whether this run reads Claude Code's auto memory, whatever the configuration says."""

    def at(self, tree: Tree) -> "Project":
        """Return this project with the files and configuration of another tree, such as a commit."""
        project = self._replace(tree=tree, config=load_config(tree))
        return project.with_auto_memory() if self.auto_memory else project

    def with_auto_memory(self) -> "Project":
        """Return this project with Claude Code's auto memory among its sources."""
        adapters = tuple(dict.fromkeys([*self.config.adapters, AUTO_MEMORY.name]))
        return self._replace(config=self.config._replace(adapters=adapters), auto_memory=True)

    def on_disk(self, path: str) -> str:
        """Return the path to look at on disk, which differs only for the auto memory. Never show or store it."""
        if is_auto_memory(path) and isinstance(self.tree, Checkout):
            return self.tree.auto_memory.on_disk(path) or path
        return path

    @property
    def name(self) -> str:
        """Return the repository's name, which is the same in every clone and worktree."""
        from memdraft.git import repository_name

        return repository_name(self.root, self.config.remote, self.config.timeout)


class Checkout(WorkTree):
    """The working tree, with Claude Code's auto memory at a stand-in path that no listing of the root shows."""

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Return a file's bytes, or None if there is no such file. Raise FileError if it cannot be read."""
        return self.auto_memory.read(path, limit) if is_auto_memory(path) else super().read(path, limit)

    def files(self, path: str, skip: Skip | None = None) -> list[str]:
        """List the files at or below a path in sorted order, or the whole working tree for ""."""
        return self.auto_memory.files(path, skip) if is_auto_memory(path) else super().files(path, skip)

    @cached_property
    def auto_memory(self) -> "AutoMemory":
        """Return this repository's auto memory, which is looked for on first use."""
        from memdraft.auto_memory import AutoMemory

        return AutoMemory(Path(self.root))


def open_project(start: Path) -> Project:
    """Open the git repository that holds `start`, or `start` itself if none does."""
    start = start.resolve()
    repositories = (folder for folder in (start, *start.parents) if (folder / ".git").exists())
    root = next(repositories, start)
    tree = Checkout(root)
    return Project(root, tree, load_config(tree), now().date().isoformat())


def now() -> datetime.datetime:
    """Return the local time, or the date or time that MEMDRAFT_TODAY sets, which is UTC unless it has an offset."""
    if not (fixed := os.environ.get("MEMDRAFT_TODAY")):
        return datetime.datetime.now().astimezone()
    try:
        moment = datetime.datetime.fromisoformat(fixed)
    except ValueError:
        raise ConfigError(f"MEMDRAFT_TODAY is {fixed!r}. Set it to a date such as 2026-03-14, or unset it.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=datetime.UTC)
