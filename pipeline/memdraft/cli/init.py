"""Define `init`, which sets up a repository."""

import click

from memdraft.api import setup as api
from memdraft.cli.export import print_exported
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, print_warnings, say
from memdraft.project import Project


@project_command("init", "memdraft init", "memdraft init --github --agents --connect")
@click.option("--github", is_flag=True, help="Also write the workflow that keeps the pull request.")
@click.option("--agents", is_flag=True, help="Also add the memory protocol, the templates and export.targets.")
@click.option("--connect", is_flag=True, help="Also add the MCP server and the hooks to each agent's settings.")
@json_option
def init(project: Project, github: bool, agents: bool, connect: bool, as_json: bool) -> None:
    """Write a short configuration and the empty canon. No existing file is overwritten."""
    result = api.init(project, github=github, agents=agents, connect=connect)
    print_warnings(*result.warnings)
    if as_json:
        print_json(result.to_json())
        return
    if result.written or not (result.exported and result.exported.exports.edits):
        say("\n".join(f"Wrote {path}" for path in result.written) or "Everything is in place.")
    print_exported(result.exported, as_json)
    if result.exported and (targets := result.exported.exports.rendered):
        say(f"The canon is exported to: {', '.join(targets)}.")
    say(f"Notes are read from: {', '.join(result.sources) or 'nowhere'}. Next: `memdraft promote`.")
    if result.instructions:
        say(f"\n{result.instructions}")
