from collections import Counter

import click

from memdraft.api.json_output import classify_document
from memdraft.cli.options import from_option, json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.cli.reports import finish, read
from memdraft.kinds import KINDS, ROUTES
from memdraft.model import Classification
from memdraft.planning.wording import title_and_description
from memdraft.project import Project


@project_command("classify", "memdraft classify --explain")
@from_option
@click.option("--explain", is_flag=True, help="Show the rule that decided, or the features that weighed most.")
@json_option
def command(project: Project, external: str | None, explain: bool, as_json: bool) -> None:
    """Give each memory a kind, which fixes its route: agent, human, playbook or discard."""
    reading = read(project, external, store=False)
    if as_json:
        print_json(classify_document(project, reading))
    else:
        routes = Counter(item.route for item in reading.memories)
        counts = ", ".join(f"{routes[route]} {route}" for route in ROUTES)
        say("\n".join([*(_line(item, explain) for item in reading.memories), f"Routes: {counts}."]))
    finish(reading)


def _line(item: Classification, explain: bool) -> str:
    line = f"{item.route:8} {item.kind:12} {item.place}: {title_and_description(item)[0][:200]}"
    return (
        f"{line}\n{'':9}{KINDS[item.kind].meaning}; {item.worth:.0%} worth keeping; {item.reason}" if explain else line
    )
