"""The files that a brief is for, as paths from the root."""

import os
from pathlib import Path

from memdraft.errors import MemdraftError
from memdraft.project import Project


def under_root(project: Project, path: str) -> str:
    """`path` is absolute or counts from the root. One outside the repository stays as it is."""
    full = Path(os.path.normpath(project.root / path.replace("\\", "/").replace("\0", "")))
    full = full if full.is_relative_to(project.root) else Path(os.path.realpath(full))
    return full.relative_to(project.root).as_posix() if full.is_relative_to(project.root) else path


def changed_files(project: Project) -> list[str]:
    """What is not committed yet: modified, staged, deleted or new."""
    import subprocess

    command = ["git", "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]
    try:
        done = subprocess.run(
            command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=project.config.timeout
        )
        done.check_returncode()
    except (OSError, subprocess.SubprocessError):
        raise MemdraftError("`git status` failed here, so the changed files are unknown. Name the files.") from None
    return [os.fsdecode(line[3:]) for line in done.stdout.split(b"\0") if line]
