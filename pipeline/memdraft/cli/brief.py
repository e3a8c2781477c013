import os

import click

from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say, show_progress
from memdraft.cli.places import typed_path
from memdraft.cli.problems import report_problems
from memdraft.project import Project
from memdraft.recall.brief import BUDGET, LARGEST_BUDGET, SMALLEST_BUDGET, brief_document
from memdraft.recall.changed_files import changed_files, under_root

TOKENS = click.IntRange(SMALLEST_BUDGET, LARGEST_BUDGET)


@project_command(
    "brief",
    'memdraft brief --task "add refunds to checkout"',
    "memdraft brief --files src/pay.ts src/cart.ts --budget 800",
    "memdraft brief --changed",
)
@click.option("--task", default="", metavar="TEXT", help="What you are about to do.")
@click.option("--files", multiple=True, metavar="PATH...", help="The files that you are about to work on.")
@click.argument("more", nargs=-1, metavar="")
@click.option("--changed", is_flag=True, help="Take the files with uncommitted changes.")
@click.option("--budget", type=TOKENS, default=BUDGET, metavar="TOKENS", show_default=True, help="The longest page.")
@json_option
def command(
    project: Project,
    task: str,
    files: tuple[str, ...],
    more: tuple[str, ...],
    changed: bool,
    budget: int,
    as_json: bool,
) -> None:
    """Print the page to start work with: where work stands, then what the canon says about the task and its files."""
    if more and not files:
        raise click.UsageError("Put --task before the task, or --files before the paths.")
    if files and changed:
        raise click.UsageError("Give --files or --changed, not both.")
    paths = changed_files(project) if changed else [_path(project, path) for path in (*files, *more)]
    document = brief_document(project, task, paths, budget, show_progress)
    if as_json:
        print_json(document)
    else:
        say(document["text"])
    report_problems(document)


def _path(project: Project, text: str) -> str:
    """From the folder that the command starts in, unless it exists only from the root."""
    typed = typed_path(text)
    from_root = os.path.exists(project.root / text) and not os.path.exists(typed)
    return under_root(project, text if from_root else str(typed))
