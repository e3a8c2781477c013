"""Find the files that a brief is for, as paths from the repository's root."""

import os
from pathlib import Path

from memdraft.errors import MemdraftError
from memdraft.project import Project


def under_root(project: Project, path: str) -> str:
    """Return a path relative to the repository's root. A path outside the repository stays as it is."""
    cleaned = path.replace("\\", "/").replace("\0", "")
    full = Path(os.path.normpath(project.root / cleaned))
    if not full.is_relative_to(project.root):
        full = Path(os.path.realpath(full))  # It may lead inside through a link.
    return full.relative_to(project.root).as_posix() if full.is_relative_to(project.root) else path


def changed_files(project: Project) -> list[str]:
    """List the files with uncommitted changes: modified, staged, deleted or new."""
    from memdraft.git import ask_git

    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    status = ask_git(project.root, project.config.timeout, "status", *options)
    if status is None:
        raise MemdraftError("`git status` failed here, so the changed files are unknown. Name the files.")
    return [line[len("XY ") :] for line in status.split("\0") if line]
