"""Paths as a person types them: from the folder that the command starts in."""

import os
from pathlib import Path

import click

from memdraft.project import Project


def typed_path(text: str) -> Path:
    context = click.get_current_context()
    start = context.params.get("folder") or context.find_root().params.get("folder") or "."
    return Path(os.path.normpath(Path(start).resolve() / text))


def from_root(project: Project, path: Path) -> str:
    """Nothing for a path outside the repository."""
    return path.relative_to(project.root).as_posix() if path.is_relative_to(project.root) else ""
