from contextlib import suppress

import click

from memdraft.api.json_output import promote_document
from memdraft.canon.apply import CURRENT, DRAFTS, canon_patch, save_draft
from memdraft.canon.edit import Edits, edited_files
from memdraft.canon.store import Canon
from memdraft.cli.options import from_option, json_option, project_command
from memdraft.cli.output import print_diff, print_json, say
from memdraft.cli.reports import finish, read, receipts
from memdraft.errors import MemdraftError
from memdraft.ingest.find_notes import note_places
from memdraft.markdown.inline import counted
from memdraft.planning.items import tally
from memdraft.planning.promotion import Plan, plan_promotion
from memdraft.planning.wording import title_and_description
from memdraft.project import Project
from memdraft.pull_request.body import title_and_body
from memdraft.reading import NotesRead


@project_command("promote", "memdraft promote", "memdraft promote --all --dry-run", "memdraft promote --pr")
@from_option
@click.option("--all", "everything", is_flag=True, help="Propose every kept memory, doubtful ones too.")
@click.option("--pr", is_flag=True, help="Open or update the rolling pull request, from the remote base branch.")
@click.option("--include-untracked", "untracked", is_flag=True, help="With --pr, also publish untracked notes.")
@click.option("--dry-run", is_flag=True, help="Show the draft, and change nothing.")
@json_option
def command(
    project: Project, external: str | None, everything: bool, pr: bool, untracked: bool, dry_run: bool, as_json: bool
) -> None:
    """Draft the best new memories as edits to the canon. The canon itself is not changed."""
    if untracked and (external or not pr):
        raise click.UsageError("--include-untracked goes with --pr, and not with --from. Other runs read every note.")
    if pr:
        return finish(_publish(project, external, everything, untracked, dry_run, as_json))
    reading = read(project, external, store=not dry_run)
    plan, edits = _plan(project, reading, everything)
    title, body = title_and_body(plan)
    if not dry_run:
        save_draft(project, plan.draft, edits, body)
    if as_json:
        print_json(promote_document(project, reading, plan, title, body))
    else:
        show_plan(project, plan, edits)
        if edits and not dry_run:
            say(f"The draft is in {DRAFTS}/. Next: `memdraft apply`, `memdraft review` or `memdraft promote --pr`.")
    return finish(reading)


def _plan(project: Project, reading: NotesRead, everything: bool) -> tuple[Plan, Edits]:
    canon = Canon(project.tree, project.config)
    plan = plan_promotion(project, canon, reading.memories, None if everything else project.config.limit)
    return plan, edited_files(canon, plan.draft)


def _publish(
    project: Project, external: str | None, everything: bool, untracked: bool, dry_run: bool, as_json: bool
) -> NotesRead:
    """A failure leaves a local draft to go on with: the one that was there, or else a new one."""
    from memdraft.cli.pull_request import publish_memories
    from memdraft.pull_request.update import PublishOptions

    given = read(project, external) if external else None
    try:
        return publish_memories(
            project, PublishOptions(True, everything, untracked, given, dry_run=dry_run), as_json=as_json
        )
    except MemdraftError as error:
        if not dry_run:
            with suppress(MemdraftError):
                _keep_draft(project, given, everything)
                error.args = (f"{error}\nThe local draft is in {DRAFTS}/, for `memdraft review` or `memdraft apply`.",)
        raise


def _keep_draft(project: Project, given: NotesRead | None, everything: bool) -> None:
    if project.tree.read(CURRENT) is None:
        plan, edits = _plan(project, given or read(project), everything)
        save_draft(project, plan.draft, edits, title_and_body(plan)[1])


def show_plan(project: Project, plan: Plan, edits: Edits) -> None:
    print_diff(canon_patch(project.tree, edits))
    if changes := plan.draft.changes:
        say(f"\nProposed {counted(len(changes), 'entry', 'entries')}:\n{receipts(changes)}\n")
    else:
        say("Nothing to propose.")
    if plan.shown:
        say("Rules on the agent's conduct, to place by hand (in AGENTS.md, say):")
        say("".join(f"- {title_and_description(item.memory)[0]} ({item.memory.place})\n" for item in plan.shown))
    if rest := tally(plan.items):
        waiting = any(item.outcome == "queued" for item in plan.items)
        say(f"Not proposed: {rest}." + (" `--all` includes those waiting." if waiting else ""))
    if not plan.items:
        places = ", ".join(place or "." for _, place in note_places(project.config))
        say(f"No memories were found in {places}." if places else "The configuration selects no notes.")
