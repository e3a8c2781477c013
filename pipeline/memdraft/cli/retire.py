from functools import partial

import click

from memdraft.cli.options import project_command
from memdraft.cli.sinks import Sink, carry_out, name_options, sink_options
from memdraft.project import Project
from memdraft.upkeep.find_entry import Name
from memdraft.upkeep.retire_move_restore import plan_retirement


@project_command(
    "retire",
    'memdraft retire --file facts.md --section Conventions --title "Use tabs"',
    'memdraft retire use-tabs-5d41402a --reason "The formatter decides now." --apply',
)
@name_options
@click.option("--reason", default="", help="Why it no longer holds. This is kept in the archive.")
@sink_options
def command(project: Project, name: Name, reason: str, sink: Sink) -> None:
    """Move one entry to its document's archive, where it stays searchable. It is not proposed again."""
    build = partial(plan_retirement, name=name, reason=reason)
    carry_out(project, build, sink, "That entry is already in its archive.")
