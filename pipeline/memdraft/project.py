"""Find the repository that a command works on, and read the clock, which no other module does."""

import datetime
import os
from pathlib import Path
from typing import NamedTuple

from memdraft.config import Config, load_config
from memdraft.errors import ConfigError
from memdraft.tree import Tree, WorkTree


class Project(NamedTuple):
    """A repository's folder, files and configuration, with the date of this run."""

    root: Path
    tree: Tree
    config: Config
    today: str

    def at(self, tree: Tree) -> "Project":
        """Return this project with the files and configuration of another tree, such as a commit."""
        return self._replace(tree=tree, config=load_config(tree))

    @property
    def name(self) -> str:
        """Return the repository's name, which is the same in every clone and worktree."""
        from memdraft.git import repository_name

        return repository_name(self.root, self.config.remote, self.config.timeout)


def open_project(start: Path) -> Project:
    """Open the git repository that holds `start`, or `start` itself if none does."""
    start = start.resolve()
    repositories = (folder for folder in (start, *start.parents) if (folder / ".git").exists())
    root = next(repositories, start)
    tree = WorkTree(root)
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
