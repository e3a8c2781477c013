"""Paths as a person types them: from the folder that the command starts in."""

import os
from pathlib import Path

import click

from memdraft.project import Project


def start_folder() -> Path:
    """`-C` may stand before the command's name or after it."""
    context = click.get_current_context()
    return Path(context.params.get("folder") or context.find_root().params.get("folder") or ".")


def typed_path(text: str) -> Path:
    return Path(os.path.normpath(start_folder().resolve() / text))


def from_root(project: Project, path: Path) -> str:
    """Nothing for a path outside the repository."""
    return path.relative_to(project.root).as_posix() if path.is_relative_to(project.root) else ""
