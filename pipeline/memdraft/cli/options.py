"""Parse what the commands share: `-C`, `--json`, `--from` and the paths that a person types."""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memdraft.cli import doc_bridge
from memdraft.project import Project, open_project

if TYPE_CHECKING:
    from memdraft.api.memories import ExternalCandidates

Handler = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
from_option = click.option(
    "--from",
    "external",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Read MemoryCandidate JSON from a file, or with - from standard input, in place of the notes.",
)


auto_memory_option = click.option(
    "--auto-memory", is_flag=True, help="Also read this repository's notes in Claude Code's auto memory."
)


def project_command(name: str, *examples: str) -> Callable[[Handler], click.Command]:
    """Make a command of a function whose first argument is the Project. Each example is a whole command line."""

    def decorate(handler: Handler) -> click.Command:
        @functools.wraps(handler)
        def run(folder: str | None, **options: Any) -> None:
            project = open_project(start_folder())
            if options.pop("auto_memory", False):
                project = project.with_auto_memory()
            if name in doc_bridge.MEMORY_COMMANDS:
                doc_bridge.warn_of_unread_settings(project)
            handler(project, **options)

        epilog = "\n  ".join(["\b\nExamples:", *examples]) if examples else None
        command = click.command(name, help=inspect.getdoc(handler), epilog=epilog)(run)
        folders = click.Path(exists=True, file_okay=False)
        command.params.append(click.Option(["-C", "folder"], metavar="DIR", type=folders, help="Start in this folder."))
        return command

    return decorate


def external_candidates(file_name: str | None) -> "ExternalCandidates | None":
    """Read the file that `--from` names, if it names one."""
    if file_name is None:
        return None
    from memdraft.api.memories import MAX_RUN, ExternalCandidates

    with click.open_file(file_name, "rb") as file:
        return ExternalCandidates("standard input" if file_name == "-" else file_name, file.read(MAX_RUN + 1))


def start_folder() -> Path:
    """Return the folder that the command starts in. `-C` may stand before the command's name or after it."""
    context = click.get_current_context()
    return Path(context.params.get("folder") or context.find_root().params.get("folder") or ".")


def typed_path(text: str) -> Path:
    """Return the absolute form of a path that was typed in the start folder."""
    return Path(os.path.normpath(start_folder().resolve() / text))


def from_root(project: Project, path: Path) -> str:
    """Return a path as seen from the repository's root, or an empty string if it lies outside."""
    return path.relative_to(project.root).as_posix() if path.is_relative_to(project.root) else ""
