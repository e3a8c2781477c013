import sys

import click

from memdraft.canon.apply import apply_draft
from memdraft.canon.entry import entry_from_text
from memdraft.canon.store import Canon
from memdraft.cli.options import from_option, json_option, project_command
from memdraft.cli.output import print_json, say, warn
from memdraft.cli.reports import finish, read, receipts
from memdraft.errors import MemdraftError
from memdraft.model import Change
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.planning.review import DESTINED, ReviewSession
from memdraft.project import Project
from memdraft.pull_request.body import why_proposed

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
    plan = plan_promotion(project, canon, reading.memories, None if everything else project.config.limit)
    queue = [*zip(plan.proposed, plan.draft.changes, strict=True), *((item, None) for item in plan.shown)]
    session = ReviewSession(project, canon)
    for number, (item, change) in enumerate(queue, 1):
        if not _ask(session, item, change, f"{number} of {len(queue)}"):
            break
    if session.answers:
        apply_draft(project, session.draft)
    answered = {answer.id for answer in session.answers}
    _report(session, [item.id for item, _ in queue if item.id not in answered], not reading.problems, as_json)
    finish(reading)


def _ask(session: ReviewSession, item: PlanItem, change: Change | None, position: str) -> bool:
    """False when the person has had enough."""
    _show(item, change, position)
    while (choice := _choice()) in ("edit", "kind"):
        try:
            change = _edited(session, change) if choice == "edit" else _rekinded(session, item, change)
            _show(item, change, position)
        except (MemdraftError, click.ClickException) as error:
            warn(f"error: {error}")
    if choice == "accept":
        session.accept(item, change)
    elif choice == "reject":
        session.reject(item)
    return choice != "quit"


def _show(item: PlanItem, change: Change | None, position: str) -> None:
    """The dialogue is on stderr, which leaves stdout to the result."""
    warn(f"\n[{position}] {item.memory.kind}, from {item.memory.place}")
    if not change:
        return warn(f"\n{item.memory.candidate.text}\n\n{FOR_RULES}")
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


def _edited(session: ReviewSession, change: Change | None) -> Change:
    if not change:
        raise MemdraftError("this rule is not an entry. Give it a kind first.")
    text = click.edit(entry_from_text(change.text).visible + "\n", extension=".md", require_save=False)
    return session.with_text(change, text or "")


def _rekinded(session: ReviewSession, item: PlanItem, change: Change | None) -> Change:
    new = session.with_kind(item, _line(f"{', '.join(DESTINED)}\nKind? ") or "")
    return session.keeping_edit(change, new) if change else new


def _report(session: ReviewSession, skipped: list[str], ok: bool, as_json: bool) -> None:
    if as_json:
        changes = [change.to_json() for change in session.changes]
        print_json({"ok": ok, "changes": changes, "rejected": session.rejected, "skipped": skipped})
    elif session.answers or skipped:
        persisted = f"**Persisted:**\n{receipts(session.changes)}\n" if session.changes else ""
        say(f"\n{persisted}{len(session.changes)} written, {len(session.rejected)} rejected, {len(skipped)} skipped.")
    else:
        say("Nothing to review.")
