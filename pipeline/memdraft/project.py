"""The repository that a command works on, and the one place where the clock is read."""

import datetime
import os
import re
from pathlib import Path
from typing import NamedTuple

from memdraft.config import Config, load_config
from memdraft.errors import ConfigError
from memdraft.tree import Tree, WorkTree


class Project(NamedTuple):
    root: Path
    tree: Tree
    config: Config
    today: str

    def at(self, tree: Tree) -> "Project":
        """The same repository as another tree has it, with that tree's configuration."""
        return self._replace(tree=tree, config=load_config(tree))

    @property
    def name(self) -> str:
        """The repository's name: its remote's where it has one, so that every clone agrees."""
        try:
            settings = (self.root / ".git" / "config").read_text("utf-8", "replace")
        except OSError:
            settings = ""
        remote = re.escape(self.config.remote)
        url = re.search(rf'(?m)\[remote "{remote}"\][^\[]*?\burl *= *.*?([^/:\\\n]+?)(?:\.git)?/?$', settings)
        return url[1] if url else self.root.name


def open_project(start: Path) -> Project:
    start = start.resolve()
    root = next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)
    tree = WorkTree(root)
    return Project(root, tree, load_config(tree), now().date().isoformat())


def now() -> datetime.datetime:
    """The time in UTC. MEMDRAFT_TODAY sets it, as a date or as a date and time."""
    if not (fixed := os.environ.get("MEMDRAFT_TODAY")):
        return datetime.datetime.now(datetime.UTC)
    try:
        return datetime.datetime.fromisoformat(fixed).replace(tzinfo=datetime.UTC)
    except ValueError:
        raise ConfigError(f"MEMDRAFT_TODAY is {fixed!r}. Set it to a date such as 2026-03-14, or unset it.") from None
