"""Define `review`, which asks about a draft entry by entry.

The dialogue goes to stderr, which leaves stdout to the result.
"""

import sys

import click

from memdraft.api import review as api
from memdraft.api.text_output import receipts
from memdraft.cli.changes import set_up_merges
from memdraft.cli.export import print_exported
from memdraft.cli.options import auto_memory_option, external_candidates, from_option, json_option, project_command
from memdraft.cli.output import (
    print_errors,
    print_json,
    report_reading,
    say,
    say_on_stderr,
    show_progress,
)
from memdraft.errors import MemdraftError
from memdraft.project import Project


@project_command("review", "memdraft review", "memdraft review --all", "memdraft review --related")
@from_option
@auto_memory_option
@click.option("--all", "everything", is_flag=True, help="Go through every kept memory, doubtful ones too.")
@click.option("--related", is_flag=True, help="Go through the related pairs among merged entries, in place of a draft.")
@json_option
def review(project: Project, external: str | None, everything: bool, related: bool, as_json: bool) -> None:
    """Accept, reject, edit, re-kind or skip each entry, then write the accepted ones into the canon.

    Answers go to the ledger. `quit` applies the answers so far; Ctrl-C writes nothing.
    """
    if external == "-":
        raise click.UsageError("review reads its answers from standard input. Give --from a file.")
    if related and (external or everything):
        raise click.UsageError("--related reads the canon alone. Leave out --from and --all.")
    if related:
        result = api.review_related(project, _ask)
    else:
        result = api.review(project, _ask, external_candidates(external), everything=everything, progress=show_progress)
    if as_json:
        print_json(result.to_json())
    elif result.asked:
        persisted = f"**Persisted:**\n{receipts(result.changes)}\n" if result.changes else ""
        counts = f"{len(result.changes)} written, {len(result.rejected)} rejected, {len(result.skipped)} skipped."
        say(f"\n{persisted}{counts}")
    else:
        say("Nothing to review.")
    print_exported(result.exported, as_json)
    if result.changes:
        set_up_merges(project, as_json)
    report_reading(result.reading)


def _ask(question: api.Question, number: int, total: int) -> str:
    """Show a proposal, let the person change it, and return their answer."""
    _show(question, number, total)
    choices = (*question.choices, "skip", "quit")
    while (choice := _read_choice(choices)) in ("edit", "kind") and isinstance(question, api.ProposalQuestion):
        try:
            if choice == "edit":
                question.edit(_open_editor)
            else:
                question.set_kind(_read_line(f"{', '.join(api.ENTRY_KINDS)}\nKind? ") or "")
            _show(question, number, total)
        except (MemdraftError, click.ClickException) as error:
            print_errors(error)
    return choice


def _show(question: api.Question, number: int, total: int) -> None:
    say_on_stderr(f"\n[{number} of {total}] {question.describe()}")


def _open_editor(text: str) -> str:
    return click.edit(text, extension=".md", require_save=False) or ""


def _read_choice(choices: tuple[str, ...]) -> str:
    """Ask until the start of a choice is typed. The end of the input means quit."""
    prompt = ", ".join(f"[{name[0]}]{name[1:]}" for name in choices) + "? "
    while (typed := _read_line(prompt)) is not None:
        for choice in choices:
            if typed and choice.startswith(typed):
                return choice
    return "quit"


def _read_line(prompt: str) -> str | None:
    """Return the next line in lower case, or None at the end of the input."""
    click.echo(prompt, nl=False, err=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        click.echo(err=True)
    return line.strip().lower() if line else None
