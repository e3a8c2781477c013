"""Define `promote`, which drafts the best new memories."""

from typing import TYPE_CHECKING

import click

from memdraft.api.promote_report import Report, View, promote_report
from memdraft.cli.options import auto_memory_option, external_candidates, from_option, json_option, project_command
from memdraft.cli.output import print_diff, print_json, report_messages, report_reading, say, show_progress, status_line
from memdraft.project import Project

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published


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
        from memdraft.api.promote import promote_to_pull_request

        with status_line("Drafting the pull request"):
            published = promote_to_pull_request(
                project,
                candidates,
                everything=everything,
                untracked=untracked,
                dry_run=dry_run,
                as_json=as_json,
                progress=show_progress,
            )
        _print_published(published, dry_run, explain, as_json)
        return
    text_view: View = "explain" if explain else "text"
    view: View = "json" if as_json else text_view
    with status_line("Planning the draft"):
        report = promote_report(
            project, candidates, view, everything=everything, dry_run=dry_run, progress=show_progress
        )
    _print_report(report, dry_run)


def _print_report(report: Report, dry_run: bool) -> None:
    if report.document is not None:
        print_json(report.document)
    else:
        print_diff(report.patch)
        say(report.text)
    if report.next_step and not dry_run:
        say(report.next_step)
    report_messages(report.warnings, report.errors)


def _print_published(published: "Published", dry_run: bool, explain: bool, as_json: bool) -> None:
    from memdraft.api.promote import explain_outcomes, said_in_docs
    from memdraft.api.text_output import what_was_read
    from memdraft.cli.pull_request import add_job_summary, print_published

    describe = explain_outcomes if explain else said_in_docs
    if not as_json and (details := describe(published.items)):
        say(details)
    print_published(published, as_json=as_json, dry_run=dry_run)
    if published.reading.places and not as_json:
        say(what_was_read(published.reading.places))
    if not dry_run:
        add_job_summary(published)
    report_reading(published.reading)
