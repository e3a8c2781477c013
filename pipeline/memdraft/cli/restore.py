from functools import partial

from memdraft.cli.options import project_command
from memdraft.cli.sinks import Sink, carry_out, name_options, sink_options
from memdraft.project import Project
from memdraft.upkeep.find_entry import Name
from memdraft.upkeep.retire_move_restore import plan_restoration


@project_command("restore", 'memdraft restore --title "Use tabs"', "memdraft restore use-tabs-5d41402a --apply")
@name_options
@sink_options
def command(project: Project, name: Name, sink: Sink) -> None:
    """Bring one entry back from its archive, to the section that it left."""
    carry_out(project, partial(plan_restoration, name=name), sink, "That entry is already in the canon.")
