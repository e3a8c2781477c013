"""Define `check`, which fails on faults in the notes or the canon."""

import sys

import click

from memdraft.api import check as api
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say, show_progress
from memdraft.forge.github_actions import add_to_summary, annotation, in_actions, summary_file
from memdraft.project import Project


@project_command("check", "memdraft check", "memdraft check --strict")
@click.argument("paths", nargs=-1)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
def check(project: Project, paths: tuple[str, ...], strict: bool, as_json: bool) -> None:
    """Fail on an unsafe or unreadable note, or a malformed canon entry. Nothing is written.

    With PATHS, given from the repository's root, only the faults in those files and folders count.
    Under GitHub Actions the messages are annotations, and the job summary shows what would be proposed.
    """
    result = api.check(project, strict=strict, only=paths, progress=show_progress)
    for level, problems in (("error", result.report.errors), ("warning", result.report.warnings)):
        for problem in problems:
            if in_actions():
                click.echo(annotation(level, problem).encode("utf-8", "replace"), err=as_json)
            elif not as_json:
                say(str(problem._replace(message=f"{level}: {problem.message}")))
    if as_json:
        print_json(result.to_json())
    else:
        say(result.verdict())
    if summary_file():
        add_to_summary(result.job_summary())
    sys.exit(0 if result.ok else 1)
