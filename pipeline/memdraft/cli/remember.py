import sys

import click

from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.find_notes import MAX_RUN
from memdraft.model import Json
from memdraft.notes.capture import STDIN, capture
from memdraft.notes.priority import PRIORITIES
from memdraft.project import Project

URGENCY = "P0 (critical) and P1 (project state) go to the active context, P2 to today's note, P3 nowhere."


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
@click.option("--priority", type=click.Choice(PRIORITIES, case_sensitive=False), metavar="P0..P3", help=URGENCY)
@click.option("--hook", is_flag=True, help="Capture a Claude Code PostToolUse event from standard input.")
@json_option
def command(project: Project, hook: bool, as_json: bool, **given: str | None) -> None:
    """Write a note, and say where it will be proposed or why it will not. A secret is refused.

    With - as TEXT, the text is read from standard input.
    """
    if hook and any(given.values()):
        raise click.UsageError("--hook reads standard input, and takes no text or other option.")
    document = capture(project, _standard_input()) if hook else _remembered(project, given)
    if as_json:
        print_json(document)
    elif not hook:
        say(_receipt(document))


def _standard_input() -> bytes:
    if len(data := sys.stdin.buffer.read(MAX_RUN + 1)) > MAX_RUN:
        raise FileError(STDIN, "it is over 64 MiB, so it was not stored.")
    return data


def _remembered(project: Project, given: dict[str, str | None]) -> Json:
    from memdraft.notes.remember import Remark, remember  # The hook runs after every tool, and needs no classifier.

    if given["text"] == "-":
        given["text"] = decode(STDIN, _standard_input())
    return remember(project, Remark(**{name: value or "" for name, value in given.items()}))


def _receipt(document: Json) -> str:
    if "path" not in document:
        return "Not stored: P3 is kept nowhere."
    labels = ", ".join(filter(None, [document["priority"], document.get("type") or document.get("kind")]))
    lines = [
        f"{'Noted' if document['stored'] else 'Already noted'} in {document['path']}:{document['line']} ({labels})."
    ]
    if "replaced" in document:
        lines.append(f"It replaces the old value of {document['key']}, which `memdraft facts --history` still shows.")
    if "pruned" in document:
        lines.append(f"Pruned to the history: {', '.join(document['pruned'])}.")
    return "\n".join([*lines, document["answer"]])
