"""Define `playbook draft` and `playbook pattern`, which draft and export principles and runbooks."""

import click

from memdraft.api.changes import Mode
from memdraft.api.export import BUNDLE, OutputFolder, export_bundle
from memdraft.api.playbook import draft_playbook
from memdraft.cli.changes import mode_options, print_changes
from memdraft.cli.options import json_option, project_command, typed_path
from memdraft.cli.output import print_json, report_reading, say, show_progress
from memdraft.markdown.inline import counted
from memdraft.project import Project


@project_command("draft", "memdraft playbook draft", "memdraft playbook draft --json")
@click.option("--all", "everything", is_flag=True, help="Propose every principle and runbook, doubtful ones too.")
@mode_options
def draft(project: Project, everything: bool, mode: Mode, as_json: bool) -> None:
    """Draft the principles and runbooks in the notes, and nothing else."""
    drafted = draft_playbook(project, mode, everything=everything, as_json=as_json, progress=show_progress)
    print_changes(drafted.result, as_json, "Nothing to propose for the playbook.")
    if drafted.waiting and not as_json:
        say(f"{drafted.waiting} more waiting. `--all` includes those.")
    report_reading(drafted.reading)


@project_command("pattern", "memdraft playbook pattern", "memdraft playbook pattern --out ../shared-playbook")
@click.option("--out", metavar="DIR", help=f"The bundle's folder. The default, {BUNDLE}, is ignored by git.")
@json_option
def pattern(project: Project, out: str | None, as_json: bool) -> None:
    """Export the merged principles and runbooks.

    They are written as an Open Knowledge Format bundle: one Markdown file each, and an index.md.
    """
    document = export_bundle(project, OutputFolder(typed_path(out), out) if out else None)
    if as_json:
        print_json(document)
    else:
        lines = [f"- {row['file']}: {row['title']} ({row['type']}, {row['status']})" for row in document["files"]]
        say("\n".join([*lines, f"Exported {counted(len(lines), 'page')} and index.md to {document['out']}."]))


playbook = click.Group(
    "playbook",
    [draft, pattern],
    help="Draft or export principles and runbooks.",
    epilog="\b\nExamples:\n  memdraft playbook draft\n  memdraft playbook pattern --out ../shared-playbook",
)
