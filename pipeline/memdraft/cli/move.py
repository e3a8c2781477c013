from functools import partial

import click

from memdraft.cli.options import project_command
from memdraft.cli.sinks import Sink, carry_out, name_options, sink_options, typed_file
from memdraft.model import Target
from memdraft.project import Project
from memdraft.upkeep.find_entry import Name, heading
from memdraft.upkeep.retire_move_restore import plan_move


@project_command(
    "move",
    'memdraft move --title "Use tabs" --to-section Style',
    'memdraft move use-tabs-5d41402a --to-file failures.md --to-section "Runtime Traps" --apply',
)
@name_options
@click.option("--to-file", default="", metavar="PATH", help="Its new document, which is created if need be.")
@click.option("--to-section", default="", help="Its new heading, which is created if need be.")
@sink_options
def command(project: Project, name: Name, to_file: str, to_section: str, sink: Sink) -> None:
    """Add one entry to another file or section of the canon, then retire it from its old place."""
    if not (to_file or heading(to_section).strip()):
        raise click.UsageError("Say where it goes with --to-file, --to-section or both.")
    build = partial(plan_move, name=name, to=Target(typed_file(project, to_file), to_section))
    carry_out(project, build, sink, "That entry is already there.")
