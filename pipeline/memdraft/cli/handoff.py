import click

from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.notes.handoff import hand_off
from memdraft.project import Project


@project_command(
    "handoff",
    'memdraft handoff --goal "Ship refunds" --next "Validate the amount" --open "Partial refunds are untested"',
)
@click.option("--goal", default="", metavar="TEXT", help="What the work is for.")
@click.option("--open", "threads", multiple=True, metavar="TEXT", help="An open thread. Repeatable.")
@click.option("--constraint", "constraints", multiple=True, metavar="TEXT", help="A limit to respect. Repeatable.")
@click.option("--next", "next_step", default="", metavar="TEXT", help="The next step.")
@click.option("--reflection", default="", metavar="TEXT", help="What to do differently.")
@json_option
def command(
    project: Project,
    goal: str,
    threads: tuple[str, ...],
    constraints: tuple[str, ...],
    next_step: str,
    reflection: str,
    as_json: bool,
) -> None:
    """Leave the state of the work for the next brief. It stays on this machine, and is never promoted."""
    document = hand_off(project, goal, threads, constraints, next_step, reflection)
    if as_json:
        print_json(document)
    else:
        say("Handed off. The next `memdraft brief` shows it.")
