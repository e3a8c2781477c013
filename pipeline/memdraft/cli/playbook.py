from pathlib import Path

import click

from memdraft.api.json_output import promote_document
from memdraft.canon.store import Canon
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.cli.places import from_root, typed_path
from memdraft.cli.reports import finish, read
from memdraft.cli.sinks import Sink, carry_out, sink_options
from memdraft.errors import ConfigError
from memdraft.export.okf import bundle, write_bundle
from memdraft.files.writing import ignored_folder
from memdraft.ingest.find_notes import note_places
from memdraft.markdown.inline import counted
from memdraft.model import Draft, Json
from memdraft.planning.playbook import plan_playbook
from memdraft.planning.promotion import Plan
from memdraft.project import Project
from memdraft.pull_request.body import title_and_body
from memdraft.reading import NotesRead
from memdraft.tree import is_under

PATTERN = ".memdraft/pattern"


@project_command("draft", "memdraft playbook draft", "memdraft playbook draft --json")
@click.option("--all", "everything", is_flag=True, help="Propose every principle and runbook, doubtful ones too.")
@sink_options
def draft(project: Project, everything: bool, sink: Sink) -> None:
    """Draft the principles and runbooks in the notes, and nothing else."""
    runs: list[tuple[Plan, NotesRead]] = []

    def build(project: Project, canon: Canon) -> Draft:
        reading = read(project, store=False)
        runs.append((plan_playbook(project, canon, reading, None if everything else project.config.limit), reading))
        return runs[-1][0].draft

    carry_out(project, build, sink, "Nothing to propose for the playbook.", lambda _: _payload(project, *runs[-1]))
    for plan, reading in runs[-1:]:
        if (waiting := sum(item.outcome == "queued" for item in plan.items)) and not sink.as_json:
            say(f"{waiting} more waiting. `--all` includes those.")
        finish(reading)


def _payload(project: Project, plan: Plan, reading: NotesRead) -> Json:
    routed = reading._replace(memories=[item.memory for item in plan.items])
    return promote_document(project, routed, plan, *title_and_body(plan))


@project_command("pattern", "memdraft playbook pattern", "memdraft playbook pattern --out ../shared-playbook")
@click.option("--out", metavar="DIR", help=f"The bundle's folder. The default, {PATTERN}, is ignored by git.")
@json_option
def pattern(project: Project, out: str | None, as_json: bool) -> None:
    """Export the merged principles and runbooks.

    They are written as an Open Knowledge Format bundle: one Markdown file each, and an index.md.
    """
    files, rows = bundle(Canon(project.tree, project.config), project.name)
    write_bundle(_folder(project, out) if out else ignored_folder(project.root, PATTERN), files)
    if as_json:
        print_json({"ok": True, "out": out or PATTERN, "count": len(rows), "files": rows})
    else:
        lines = [f"- {row['file']}: {row['title']} ({row['type']}, {row['status']})" for row in rows]
        say("\n".join([*lines, f"Exported {counted(len(rows), 'page')} and index.md to {out or PATTERN}."]))


def _folder(project: Project, out: str) -> Path:
    folder = typed_path(out).resolve()
    inside = from_root(project, folder)
    read_back = [project.config.canon_root, *(place for _, place in note_places(project.config))]
    if ".git" in map(str.lower, folder.parts) or (inside and any(is_under(inside, place) for place in read_back)):
        raise ConfigError(f"--out {out} is inside .git, the canon or the notes. Export to another folder.")
    if folder.is_file():
        raise ConfigError(f"--out {out} is a file. Export to a folder.")
    return folder


command = click.Group(
    "playbook",
    [draft, pattern],
    help="Draft or export principles and runbooks.",
    epilog="\b\nExamples:\n  memdraft playbook draft\n  memdraft playbook pattern --out ../shared-playbook",
)
