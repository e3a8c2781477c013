"""Where git says that a missing path has gone."""

from functools import cached_property
from pathlib import Path

from memdraft.project import Project
from memdraft.repository.file_listing import FileListing

MAX_COMMITS = 2000


class Renames:
    """Git is not asked until a path is."""

    def __init__(self, project: Project, listing: FileListing) -> None:
        self.project, self.listing = project, listing

    def new_path(self, path: str) -> str:
        """Follow a file, or a folder by its files, through each rename. The path may be cited from within a package."""
        current = path
        for old, new in self._pairs:
            if old == current or (current == path and old.endswith(f"/{path}")):
                current = new
            elif old.startswith(f"{current}/") and new.endswith(inside := old[len(current) :]):
                current = current if self.listing.has(current) else new.removesuffix(inside)
        return current if current != path and self.listing.has(current) else ""

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        """Oldest first, and those not yet committed last."""
        root, timeout = self.project.root, self.project.config.timeout
        options = ("--find-renames", "--diff-filter=R", "--name-status", "-z")
        log = _git(root, timeout, "log", "--reverse", "--format=", f"-{MAX_COMMITS}", *options)
        fields = (log + _git(root, timeout, "diff", *options, "HEAD", "--")).split("\0")
        return list(zip(fields[1::3], fields[2::3], strict=False))


def _git(root: Path, timeout: int, *arguments: str) -> str:
    """Nothing without git or without history: the new name is only a hint."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode("utf-8", "replace")
