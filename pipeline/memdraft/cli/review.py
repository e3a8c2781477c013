import sys

import click

from memdraft.canon.drafts import apply_draft
from memdraft.canon.entry import entry_from_text
from memdraft.canon.store import Canon
from memdraft.cli.options import from_option, json_option, project_command
from memdraft.cli.output import print_json, say, warn
from memdraft.cli.reports import finish, read, receipts
from memdraft.errors import MemdraftError
from memdraft.model import Change
from memdraft.project import Project
from memdraft.promote.outcomes import Case
from memdraft.promote.plan import plan_promotion
from memdraft.publish.body import why_proposed
from memdraft.publish.review import DESTINED, Sitting

CHOICES = ("accept", "reject", "edit", "kind", "skip", "quit")
FOR_RULES = "A rule on the agent's conduct: place it by hand (in AGENTS.md, say), then accept. Or give it a kind."


@project_command("review", "memdraft review", "memdraft review --all")
@from_option
@click.option("--all", "everything", is_flag=True, help="Go through every kept memory, doubtful ones too.")
@json_option
def command(project: Project, external: str | None, everything: bool, as_json: bool) -> None:
    """Accept, reject, edit, re-kind or skip each entry, then write the accepted ones into the canon.

    Answers go to the ledger. `quit` applies the answers so far; Ctrl-C writes nothing.
    """
    if external == "-":
        raise click.UsageError("review reads its answers from standard input. Give --from a file.")
    reading, canon = read(project, external), Canon(project.tree, project.config)
    plan = plan_promotion(project, canon, reading.items, None if everything else project.config.limit)
    queue = [*zip(plan.proposed, plan.draft.changes, strict=True), *((case, None) for case in plan.shown)]
    sitting = Sitting(project, canon)
    for number, (case, change) in enumerate(queue, 1):
        if not _ask(sitting, case, change, f"{number} of {len(queue)}"):
            break
    if sitting.answers:
        apply_draft(project, sitting.draft)
    answered = {answer.id for answer in sitting.answers}
    _report(sitting, [case.id for case, _ in queue if case.id not in answered], not reading.problems, as_json)
    finish(reading)


def _ask(sitting: Sitting, case: Case, change: Change | None, position: str) -> bool:
    """False when the person has had enough."""
    _show(case, change, position)
    while (choice := _choice()) in ("edit", "kind"):
        try:
            change = _edited(sitting, change) if choice == "edit" else _rekinded(sitting, case, change)
            _show(case, change, position)
        except (MemdraftError, click.ClickException) as error:
            warn(f"error: {error}")
    if choice == "accept":
        sitting.accept(case, change)
    elif choice == "reject":
        sitting.reject(case)
    return choice != "quit"


def _show(case: Case, change: Change | None, position: str) -> None:
    """The dialogue is on stderr, which leaves stdout to the result."""
    warn(f"\n[{position}] {case.item.kind}, from {case.item.place}")
    if not change:
        return warn(f"\n{case.item.candidate.text}\n\n{FOR_RULES}")
    entry = entry_from_text(change.text)
    warn(f"→ {change.file}{'' if entry.is_page else f' § {change.section}'}\n\n{entry.visible}\n")
    return warn(why_proposed(change))


def _choice() -> str:
    while (typed := _line(", ".join(f"[{name[0]}]{name[1:]}" for name in CHOICES) + "? ")) is not None:
        if choice := next((name for name in CHOICES if typed and name.startswith(typed)), ""):
            return choice
    return "quit"


def _line(prompt: str) -> str | None:
    """None at the end of the input."""
    click.echo(prompt, nl=False, err=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        click.echo(err=True)
    return line.strip().lower() if line else None


def _edited(sitting: Sitting, change: Change | None) -> Change:
    if not change:
        raise MemdraftError("this rule is not an entry. Give it a kind first.")
    text = click.edit(entry_from_text(change.text).visible + "\n", extension=".md", require_save=False)
    return sitting.with_text(change, text or "")


def _rekinded(sitting: Sitting, case: Case, change: Change | None) -> Change:
    new = sitting.with_kind(case, _line(f"{', '.join(DESTINED)}\nKind? ") or "")
    return sitting.keeping_edit(change, new) if change else new


def _report(sitting: Sitting, skipped: list[str], ok: bool, as_json: bool) -> None:
    if as_json:
        changes = [change.to_json() for change in sitting.changes]
        print_json({"ok": ok, "changes": changes, "rejected": sitting.rejected, "skipped": skipped})
    elif sitting.answers or skipped:
        persisted = f"**Persisted:**\n{receipts(sitting.changes)}\n" if sitting.changes else ""
        say(f"\n{persisted}{len(sitting.changes)} written, {len(sitting.rejected)} rejected, {len(skipped)} skipped.")
    else:
        say("Nothing to review.")
