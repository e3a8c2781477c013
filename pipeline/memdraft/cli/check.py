import sys
from contextlib import suppress

import click

from memdraft.canon.store import Canon
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.cli.reports import read
from memdraft.errors import FileError
from memdraft.forge.github_actions import add_to_summary, annotation, files_url, in_actions, summary_file
from memdraft.markdown.escape import for_github
from memdraft.markdown.inline import counted
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project
from memdraft.pull_request.body import Body
from memdraft.pull_request.proposal import proposals_of
from memdraft.reading import NotesRead
from memdraft.upkeep.check import Report, check

MAX_LISTED = 100


@project_command("check", "memdraft check", "memdraft check --strict")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
def command(project: Project, strict: bool, as_json: bool) -> None:
    """Fail on an unsafe or unreadable note, or a malformed canon entry. Nothing is written.

    Under GitHub Actions the messages are annotations, and the job summary shows what would be proposed.
    """
    reading = read(project, store=False)
    report = check(project, reading)
    ok = not (report.errors or (strict and report.warnings))
    _print(report, ok, as_json)
    if summary_file():
        add_to_summary(_summary(project, reading, report))
    sys.exit(0 if ok else 1)


def _print(report: Report, ok: bool, as_json: bool) -> None:
    for level, problems in (("error", report.errors), ("warning", report.warnings)):
        for problem in problems:
            if in_actions():
                click.echo(annotation(level, problem).encode("utf-8", "replace"), err=as_json)
            elif not as_json:
                say(str(problem._replace(message=f"{level}: {problem.message}")))
    if as_json:
        lists = {name: [problem.to_json() for problem in getattr(report, name)] for name in ("errors", "warnings")}
        print_json({"ok": ok, **lists, "findings": [finding._asdict() for finding in report.findings]})
    else:
        say(_verdict(report))


def _verdict(report: Report) -> str:
    return f"{counted(len(report.errors), 'error')}, {counted(len(report.warnings), 'warning')}."


def _summary(project: Project, reading: NotesRead, report: Report) -> str:
    problems = [f"- {for_github(str(problem))[:1000]}" for problem in (*report.errors, *report.warnings)[:MAX_LISTED]]
    parts = [f"# memdraft check: {_verdict(report)}", "\n".join(problems)]
    with suppress(FileError):  # It is among the errors.
        plan = plan_promotion(project, Canon(project.tree, project.config), reading.memories, project.config.limit)
        parts += ["# What would be proposed", Body(proposals_of(plan), plan.items, files_url()).preview()]
    return "\n\n".join(filter(None, parts))
