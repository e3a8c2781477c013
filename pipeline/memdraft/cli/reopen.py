import click

from memdraft.canon.ledger import LEDGER
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say, warn
from memdraft.cli.reports import read
from memdraft.project import Project
from memdraft.pull_request.reopen import Refusal, named, refusals, remote_rows, reopen

STATES = {"deleted": "deleted from the canon", "shown": "shown, to be placed by hand", "rejected": "turned down"}


@project_command("reopen", "memdraft reopen", "memdraft reopen redis-needs-restart")
@click.argument("names", nargs=-1, metavar="[ID]...")
@json_option
def command(project: Project, names: tuple[str, ...], as_json: bool) -> None:
    """Let a rejected memory be proposed again. With no ID, list what can be reopened.

    The start of an id is enough. Answers given on the open pull request, or on a closed one, are found too.
    """
    remote, warning = remote_rows(project)
    if warning:
        warn(f"warning: {warning}")
    found = refusals(project, read(project, store=False).memories, remote)
    if chosen := [refusal for name in dict.fromkeys(names) for refusal in named(project, name, found)]:
        reopen(project, chosen)
    if as_json:
        rest = [refusal.to_json() for refusal in found if refusal not in chosen]
        print_json({"ok": True, "reopened": [refusal.to_json() for refusal in chosen], "rejected": rest})
    elif chosen:
        say("\n".join(["Reopened:", *map(_line, chosen)]))
        say(f"`memdraft promote` can propose it now. For the pull request, commit {LEDGER} to the base branch.")
    else:
        say("\n".join([*map(_line, found), "Next: `memdraft reopen ID`."]) if found else "Nothing was turned down.")


def _line(refusal: Refusal) -> str:
    row = refusal.to_json()
    how = f"{row.get('op', '')} {STATES[row['state']]}".strip() + (f" in #{row['pr']}" if "pr" in row else "")
    return f"- {row['id']}: {refusal.title or 'its note is gone or changed'} ({how})"
