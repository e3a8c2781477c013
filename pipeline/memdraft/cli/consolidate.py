import click

from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_diff, print_json, say
from memdraft.cli.problems import report_problems
from memdraft.errors import place
from memdraft.model import Json
from memdraft.notes.consolidate import consolidate
from memdraft.project import Project

WORDING = {
    "raise": "raise to the active context: {text}",
    "finish": "finished, so move to {to}: {text}",
    "archive": "archive as {to}",
    "keep": "old, but not archived: {reason}",
}


@project_command("consolidate", "memdraft consolidate", "memdraft consolidate --apply")
@click.option("--apply", is_flag=True, help="Carry it out.")
@json_option
def command(project: Project, apply: bool, as_json: bool) -> None:
    """Show the weekly tidy-up: open commitments rise to the active context, finished items leave it, and old daily
    notes are archived once their lessons are merged or rejected. P0 stays."""
    document = consolidate(project, apply)
    if as_json:
        print_json(document)
    else:
        print_diff(document["diff"].encode())
        done = "Done." if apply else "Nothing was changed. `memdraft consolidate --apply` carries this out."
        lines = [*map(_line, document["actions"]), done if document["diff"] else "Nothing to tidy."]
        say("\n" * bool(document["diff"]) + "\n".join(lines))
    report_problems(document)


def _line(action: Json) -> str:
    words = WORDING[action["action"]].format_map(action).partition("\n")[0]
    return f"- {place(action['path'], action.get('line'))}: {words}"
