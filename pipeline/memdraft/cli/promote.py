"""Define `promote`, which drafts the best new memories."""

import click

from memdraft.api import promote as api
from memdraft.api.sources_output import what_was_read
from memdraft.api.text_output import memory_title, receipts
from memdraft.cli.options import (
    auto_memory_option,
    external_candidates,
    from_option,
    json_option,
    project_command,
)
from memdraft.cli.output import print_diff, print_json, report_reading, say, show_progress, warn
from memdraft.markdown.inline import counted
from memdraft.project import Project


@project_command("promote", "memdraft promote", "memdraft promote --all --dry-run", "memdraft promote --pr")
@from_option
@auto_memory_option
@click.option("--all", "everything", is_flag=True, help="Propose every kept memory, doubtful ones too.")
@click.option("--pr", is_flag=True, help="Open or update the rolling pull request, from the remote base branch.")
@click.option("--include-untracked", "untracked", is_flag=True, help="With --pr, also publish untracked notes.")
@click.option("--dry-run", is_flag=True, help="Show the draft, and change nothing.")
@click.option("--explain", is_flag=True, help="List each memory with its outcome, and what decided it.")
@json_option
def promote(
    project: Project,
    external: str | None,
    everything: bool,
    pr: bool,
    untracked: bool,
    dry_run: bool,
    explain: bool,
    as_json: bool,
) -> None:
    """Draft the best new memories as edits to the canon. The canon itself is not changed."""
    if untracked and (external or not pr):
        raise click.UsageError("--include-untracked goes with --pr, and not with --from. Other runs read every note.")
    candidates = external_candidates(external)
    if pr:
        from memdraft.cli.pull_request import add_job_summary, print_published

        published = api.promote_to_pull_request(
            project,
            candidates,
            everything=everything,
            untracked=untracked,
            dry_run=dry_run,
            as_json=as_json,
            progress=show_progress,
        )
        if not as_json:
            _print_details(api.explain_outcomes(published.items) if explain else api.said_in_docs(published.items))
        print_published(published, as_json=as_json, dry_run=dry_run)
        if published.reading.places and not as_json:
            say(what_was_read(published.reading.places))
        if not dry_run:
            add_job_summary(published)
        report_reading(published.reading)
        return
    promotion = api.promote(project, candidates, everything=everything, dry_run=dry_run, progress=show_progress)
    if as_json:
        print_json(promotion.to_json())
    else:
        _print_promotion(promotion, explain)
        if promotion.edits and not dry_run:
            say(f"The draft is in {api.DRAFTS}/. Next: `memdraft apply`, `memdraft review` or `memdraft promote --pr`.")
    for warning in promotion.warnings():
        warn(f"warning: {warning}")
    report_reading(promotion.reading)


def _print_details(text: str) -> None:
    if text:
        say(text)


def _print_promotion(promotion: api.Promotion, explain: bool) -> None:
    plan = promotion.plan
    print_diff(promotion.patch())
    if changes := plan.draft.changes:
        unit = ("entry", "entries") if len(changes) == len(plan.proposed) else ("change", "changes")
        say(f"\nProposed {counted(len(changes), *unit)}:\n{receipts(changes)}\n")
    else:
        say("Nothing to propose.")
    if related := [item for item in plan.proposed if item.related]:
        say("Related, to settle in `memdraft review` or the pull request:")
        for item in related:
            say(f"- {memory_title(item.memory)}")
            say("\n".join(f"  {other.label}: {other.shortened(100)}" for other in item.relatives))
        say("")
    if plan.shown:
        say("Rules on the agent's conduct, to place by hand (in AGENTS.md, say):")
        say("".join(f"- {memory_title(item.memory)} ({item.memory.place})\n" for item in plan.shown))
    if noticed := [absence for absence in plan.absences if not absence.is_missing]:
        say("Taken as a no (`memdraft reopen ID` undoes that):")
        say("".join(f"- {absence.title} ({absence.id}, {absence.cause})\n" for absence in noticed))
    _print_details(api.explain_outcomes(plan.items) if explain else api.said_in_docs(plan.items))
    if counts := promotion.not_proposed():
        has_waiting = any(item.outcome == "queued" for item in plan.items)
        say(f"Not proposed: {counts}." + (" `--all` includes those waiting." if has_waiting else ""))
    for line in promotion.about_sources():
        say(line)
