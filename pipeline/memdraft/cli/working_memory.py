"""Define `remember`, `forget`, `handoff` and `consolidate`, which keep an agent's working memory."""

import os
import re
import sys
from typing import Any

import click

from memdraft.api import working_memory as api
from memdraft.cli.options import from_root, json_option, project_command, typed_path
from memdraft.cli.output import print_diff, print_json, report_problems, say
from memdraft.errors import FileError, place
from memdraft.files.encoding import decode
from memdraft.model import Json
from memdraft.project import Project

URGENCY = "P0 (critical) and P1 (project state) go to the active context, P2 to today's note, P3 nowhere."
ACTIONS = {
    "raise": "raise to the active context: {text}",
    "finish": "finished, so move to {to}: {text}",
    "clear": "{reason}, so move to {to}: {text}",
    "remove": "empty, and its branch is gone, so delete it",
    "archive": "archive as {to}",
    "keep": "old, but not archived: {reason}",
}


@project_command(
    "remember",
    'memdraft remember "Never mock the clock" --why "Proration reads it twice" --kind trap --files tests/billing',
    'memdraft remember "Do not deploy during the audit" --kind convention --expires Friday',
    'memdraft remember "Refund form built, validation next" --key refund_progress',
)
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--why", default="", metavar="TEXT", help="The reason.")
@click.option("--how", default="", metavar="TEXT", help="How to apply it.")
@click.option("--kind", default="", metavar="KIND", help="Its kind, such as convention, trap, failure or decision.")
@click.option("--title", default="", metavar="TEXT", help="The claim in a few words, as its entry's title.")
@click.option("--files", multiple=True, metavar="PATH...", help="The files, folders or globs that it applies to.")
@click.option("--expires", default="", metavar="DAY", help="The last day on which it holds, or never.")
@click.option("--replaces", default="", metavar="NAME", help="The key, id or FILE:LINE of a note or entry to replace.")
@click.option("--key", default="", metavar="KEY", help="Store it under a key, in place of that key's old value.")
@click.option("--type", default="", metavar="TYPE", help="The keyed entry's type, such as fact; else the key decides.")
@click.option("--priority", type=click.Choice(api.PRIORITIES, case_sensitive=False), metavar="P0..P3", help=URGENCY)
@click.option("--hook", is_flag=True, help="Capture a Claude Code PostToolUse(Failure) event from standard input.")
@json_option
def remember(
    project: Project, words: tuple[str, ...], files: tuple[str, ...], hook: bool, as_json: bool, **given: str | None
) -> None:
    """Write a note, and say where it will be proposed or why it will not. A secret is refused.

    With - as TEXT, the text is read from standard input.
    """
    if hook and any([words, files, *given.values()]):
        raise click.UsageError("--hook reads standard input, and takes no text or other option.")
    if len(words) > 1 and not files:
        raise click.UsageError("Put the text in quotes, or --files before the paths.")
    if hook:
        document = api.capture_event(project, _standard_input())
    else:
        # The words after the first path of --files arrive with the text, which is the one that has spaces.
        text = max(words, key=lambda word: (word == "-", word.count(" ")), default="")
        paths = [_path_or_name(project, path) for path in (*files, *words) if path != text]
        options = {name: value or "" for name, value in given.items()}
        options["replaces"] = _path_or_name(project, options["replaces"])
        text = decode(api.STDIN, _standard_input()) if text == "-" else text
        document = api.remember(project, text, files=paths, **options)
    if as_json:
        print_json(document)
    elif not hook:
        say(_receipt(document))


def _path_or_name(project: Project, name: str) -> str:
    """Return a path or `FILE:LINE` from the root if it names a file in the start folder, and else as typed."""
    file = re.sub(r":[\d-]+$", "", name)
    looks_like_path = "/" in name or "." in name
    if file and looks_like_path and os.path.exists(typed_path(file)):
        return from_root(project, typed_path(name)) or name
    return name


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
    lines += [f"It replaces {_moved_line(moved)}" for moved in document.get("archived", ())]
    if "pruned" in document:
        lines.append(f"Pruned to the history: {', '.join(document['pruned'])}.")
    return "\n".join([*lines, document["answer"]])


def _moved_line(moved: Json) -> str:
    text = moved["text"].partition("\n")[0]
    return f'"{text}", which moved from {place(moved["path"], moved["line"])} to {moved["to"]}.'


@project_command("forget", "memdraft forget refund_progress", "memdraft forget .agent-memory/2026-03-20.md:5")
@click.argument("name")
@json_option
def forget(project: Project, name: str, as_json: bool) -> None:
    """Move a note to the archive, by its key, its id or FILE:LINE. For an entry of the canon, use retire."""
    document = api.forget(project, _path_or_name(project, name))
    if as_json:
        print_json(document)
    else:
        say("\n".join([*(f"Forgot {_moved_line(moved)}" for moved in document["forgotten"]), document["answer"]]))


@project_command(
    "handoff",
    'memdraft handoff --goal "Ship refunds" --next "Validate the amount" --open "Partial refunds are untested"',
)
@click.option("--goal", default="", metavar="TEXT", help="What the work is for.")
@click.option("--open", "threads", multiple=True, metavar="TEXT", help="An open thread. Repeatable.")
@click.option("--done", multiple=True, metavar="TEXT", help="Words of an earlier thread that is closed. Repeatable.")
@click.option("--constraint", "constraints", multiple=True, metavar="TEXT", help="A limit to respect. Repeatable.")
@click.option("--next", "next_step", default="", metavar="TEXT", help="The next step.")
@click.option("--reflection", default="", metavar="TEXT", help="What to do differently.")
@json_option
def handoff(project: Project, as_json: bool, **given: Any) -> None:
    """Leave the state of the work for the next brief. It stays on this machine, and is never promoted."""
    document = api.handoff(project, api.HandoffInput(**given))
    if as_json:
        print_json(document)
    else:
        say("Handed off. The next `memdraft brief` shows it.")
        if "carried" in document:
            say("\n- ".join(["Still open from earlier handoffs; --done closes one:", *document["carried"]]))


@project_command("consolidate", "memdraft consolidate", "memdraft consolidate --apply")
@click.option("--apply", is_flag=True, help="Carry it out.")
@json_option
def consolidate(project: Project, apply: bool, as_json: bool) -> None:
    """Show the weekly tidy-up: what is merged, finished, past its date or stale moves to the archive.

    Open commitments rise to the active context, and old daily notes are archived once their lessons are answered.
    """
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
