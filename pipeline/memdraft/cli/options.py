"""What the commands share: `-C`, `--json` and finding the project."""

import functools
import gc
import inspect
from collections.abc import Callable
from typing import Any

import click

from memdraft.cli.places import start_folder
from memdraft.project import open_project

Handler = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
from_option = click.option(
    "--from",
    "external",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Read MemoryCandidate JSON from a file, or with - from standard input, in place of the notes.",
)


def project_command(name: str, *examples: str) -> Callable[[Handler], click.Command]:
    """Make a command of a function whose first argument is the Project. Each example is a whole command line."""

    def decorate(handler: Handler) -> click.Command:
        @functools.wraps(handler)
        def run(folder: str | None, **options: Any) -> None:
            # A run builds many small objects and few cycles; looking for cycles would take a third of its time.
            gc.set_threshold(500_000, 50, 100)
            handler(open_project(start_folder()), **options)

        epilog = "\b\nExamples:\n" + "\n".join(f"  {example}" for example in examples) if examples else None
        command = click.command(name, help=inspect.getdoc(handler), epilog=epilog)(run)
        folders = click.Path(exists=True, file_okay=False)
        command.params.append(click.Option(["-C", "folder"], metavar="DIR", type=folders, help="Start in this folder."))
        return command

    return decorate
