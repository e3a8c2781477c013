"""Define `remember`, `handoff` and `consolidate`, which keep an agent's working memory."""

import sys

import click

from memdraft.api import working_memory as api
from memdraft.cli.options import (
    json_option,
    project_command,
)
from memdraft.cli.output import print_diff, print_json, report_problems, say
from memdraft.errors import FileError, place
from memdraft.files.encoding import decode
from memdraft.model import Json
from memdraft.project import Project

URGENCY = "P0 (critical) and P1 (project state) go to the active context, P2 to today's note, P3 nowhere."
ACTIONS = {
    "raise": "raise to the active context: {text}",
    "finish": "finished, so move to {to}: {text}",
    "archive": "archive as {to}",
    "keep": "old, but not archived: {reason}",
}


@project_command(
    "remember",
    'memdraft remember "Never mock the clock in tests/billing" --why "Proration reads it twice"',
    'memdraft remember "The audit export is due on Friday" --priority P0',
    'memdraft remember "Refund form built, validation next" --key refund_progress',
)
@click.argument("text", required=False)
@click.option("--why", default="", metavar="TEXT", help="The reason.")
@click.option("--how", default="", metavar="TEXT", help="How to apply it.")
@click.option("--key", default="", metavar="KEY", help="Store it under a key, in place of that key's old value.")
@click.option("--type", default="", metavar="TYPE", help="The keyed entry's type, such as fact; else the key decides.")
@click.option("--priority", type=click.Choice(api.PRIORITIES, case_sensitive=False), metavar="P0..P3", help=URGENCY)
@click.option("--hook", is_flag=True, help="Capture a Claude Code PostToolUse event from standard input.")
@json_option
def remember(project: Project, hook: bool, as_json: bool, **given: str | None) -> None:
    """Write a note, and say where it will be proposed or why it will not. A secret is refused.

    With - as TEXT, the text is read from standard input.
    """
    if hook and any(given.values()):
        raise click.UsageError("--hook reads standard input, and takes no text or other option.")
    if hook:
        document = api.capture_event(project, _standard_input())
    else:
        if given["text"] == "-":
            given["text"] = decode(api.STDIN, _standard_input())
        document = api.remember(project, **{name: value or "" for name, value in given.items()})
    if as_json:
        print_json(document)
    elif not hook:
        say(_receipt(document))


def _standard_input() -> bytes:
    data = sys.stdin.buffer.read(api.MAX_RUN + 1)
    if len(data) > api.MAX_RUN:
        raise FileError(api.STDIN, "it is over 64 MiB, so it was not stored.")
    return data


def _receipt(document: Json) -> str:
    if "path" not in document:
        return "Not stored: P3 is kept nowhere."
    labels = ", ".join(filter(None, [document["priority"], document.get("type") or document.get("kind")]))
    verb = "Noted" if document["stored"] else "Already noted"
    lines = [f"{verb} in {document['path']}:{document['line']} ({labels})."]
    if "replaced" in document:
        lines.append(f"It replaces the old value of {document['key']}, which `memdraft facts --history` still shows.")
    if "pruned" in document:
        lines.append(f"Pruned to the history: {', '.join(document['pruned'])}.")
    return "\n".join([*lines, document["answer"]])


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
def handoff(
    project: Project,
    goal: str,
    threads: tuple[str, ...],
    constraints: tuple[str, ...],
    next_step: str,
    reflection: str,
    as_json: bool,
) -> None:
    """Leave the state of the work for the next brief. It stays on this machine, and is never promoted."""
    document = api.handoff(project, goal, threads, constraints, next_step, reflection)
    if as_json:
        print_json(document)
    else:
        say("Handed off. The next `memdraft brief` shows it.")


@project_command("consolidate", "memdraft consolidate", "memdraft consolidate --apply")
@click.option("--apply", is_flag=True, help="Carry it out.")
@json_option
def consolidate(project: Project, apply: bool, as_json: bool) -> None:
    """Show the weekly tidy-up: open commitments rise to the active context, finished items leave it, and old daily
    notes are archived once their lessons are merged or rejected. P0 stays."""
    document = api.consolidate(project, apply=apply)
    if as_json:
        print_json(document)
    else:
        if document["diff"]:
            print_diff(document["diff"].encode())
            say()
        done = "Done." if apply else "Nothing was changed. `memdraft consolidate --apply` carries this out."
        lines = [*map(_action_line, document["actions"]), done if document["diff"] else "Nothing to tidy."]
        say("\n".join(lines))
    report_problems(document)


def _action_line(action: Json) -> str:
    words = ACTIONS[action["action"]].format_map(action).partition("\n")[0]
    return f"- {place(action['path'], action.get('line'))}: {words}"
