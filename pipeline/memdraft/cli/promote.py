import click

from memdraft.canon.drafts import DRAFTS, patch_of, save_draft
from memdraft.canon.edit import Edits, edited_files
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.cli.options import from_option, json_option, project_command
from memdraft.cli.output import print_diff, print_json, say
from memdraft.cli.reports import finish, read, receipts
from memdraft.ingest.sources import note_places
from memdraft.project import Project
from memdraft.promote.compose import title_and_description
from memdraft.promote.documents import promote_document
from memdraft.promote.outcomes import tally
from memdraft.promote.plan import Plan, plan_promotion
from memdraft.publish.body import title_and_body
from memdraft.text.inline import counted


@project_command("promote", "memdraft promote", "memdraft promote --all --dry-run")
@from_option
@click.option("--all", "everything", is_flag=True, help="Propose every kept memory, doubtful ones too.")
@click.option("--dry-run", is_flag=True, help="Show the draft, and write nothing.")
@json_option
def command(project: Project, external: str | None, everything: bool, dry_run: bool, as_json: bool) -> None:
    """Draft the best new memories as edits to the canon. The canon itself is not changed."""
    reading = read(project, external, store=not dry_run)
    canon = Canon(project.tree, project.config)
    plan = plan_promotion(project, canon, reading.items, None if everything else project.config.limit)
    edits = edited_files(canon, plan.draft)
    title, body = title_and_body(plan)
    if not dry_run:
        save_draft(project, plan.draft, edits, body)
    if as_json:
        print_json(promote_document(project, reading, plan, title, body))
    else:
        show_plan(project, plan, edits)
        if edits and not dry_run:
            say(f"The draft is in {DRAFTS}/. Next: `memdraft apply`, `memdraft review` or `memdraft promote --pr`.")
    finish(reading)


def show_plan(project: Project, plan: Plan, edits: Edits) -> None:
    print_diff(patch_of(project.tree, {path: data for path, data in edits.items() if path != LEDGER}))
    if changes := plan.draft.changes:
        say(f"\nProposed {counted(len(changes), 'entry', 'entries')}:\n{receipts(changes)}\n")
    else:
        say("Nothing to propose.")
    if plan.shown:
        say("Rules on the agent's conduct, to place by hand (in AGENTS.md, say):")
        say("".join(f"- {title_and_description(case.item)[0]} ({case.item.place})\n" for case in plan.shown))
    if rest := tally(plan.cases):
        waiting = any(case.outcome == "queued" for case in plan.cases)
        say(f"Not proposed: {rest}." + (" `--all` includes those waiting." if waiting else ""))
    if not plan.cases:
        places = ", ".join(place or "." for _, place in note_places(project.config))
        say(f"No memories were found in {places}." if places else "The configuration selects no notes.")
