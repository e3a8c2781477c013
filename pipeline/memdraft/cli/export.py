"""Define `export`, which writes the canon to the files that agents load, and print what other commands exported."""

import sys

import click

from memdraft.api import export as api
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_errors, print_json, print_warnings, say
from memdraft.markdown.inline import counted
from memdraft.project import Project


@project_command("export", "memdraft export", "memdraft export --check")
@click.option("--check", is_flag=True, help="Write nothing, and fail if an export differs from the canon.")
@click.option("--force", is_flag=True, help="Write over exports that were edited by hand.")
@json_option
def export(project: Project, check: bool, force: bool, as_json: bool) -> None:
    """Write the merged canon to the files that agents load by themselves, as `export.targets` lists them."""
    if check and force:
        raise click.UsageError("Give --check or --force, not both.")
    result = api.export(project, check=check, force=force)
    if as_json:
        print_json(result.to_json())
    else:
        _print_result(result)
    sys.exit(0 if result.ok else 1)


def _print_result(result: api.Exported) -> None:
    lines = [*(f"Wrote {path}" for path in result.written), *(f"Removed {path}" for path in result.removed)]
    if not result.wrote:
        lines += map(str, result.exports.behind)
    lines += result.exports.summary() or [api.NO_TARGETS]
    if result.ok and result.exports.rendered and not result.exports.edits:
        lines.append("The exports are up to date.")
    say("\n".join(lines))
    print_warnings(*result.warnings)
    print_errors(*result.exports.blocked)


def print_exported(result: api.Exported | None, as_json: bool) -> None:
    """Say what a change to the canon did to the exports. Under `--json`, only the warnings are printed."""
    if not result:
        return
    if not as_json and result.exports.edits:
        say(f"Updated {counted(len(result.exports.edits), 'exported file')}.")
    if not as_json and (incomplete := result.exports.summary(only_incomplete=True)):
        say("\n".join(incomplete))
    print_warnings(*result.warnings, *result.exports.blocked)
