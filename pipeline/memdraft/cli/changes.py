"""Define `apply`, and the `--apply` and `--pr` options of the commands that change the canon."""

import functools
from typing import TYPE_CHECKING, Any

import click

from memdraft.api import changes as api
from memdraft.api.export import NO_TARGETS, exports_key
from memdraft.api.text_output import receipts
from memdraft.cli.export import print_exported
from memdraft.cli.options import Handler, json_option, project_command
from memdraft.cli.output import print_diff, print_json, say, say_on_stderr
from memdraft.project import Project

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published


@project_command("apply", "memdraft apply")
@json_option
def apply(project: Project, as_json: bool) -> None:
    """Write the draft that `promote` made into the working tree. Edits made to the canon since then are kept."""
    changes, exported, reaches_no_agent = api.apply(project)
    if as_json:
        print_json({"ok": True, "changes": [change.to_json() for change in changes], **exports_key(exported)})
    elif changes:
        say(f"**Persisted:**\n{receipts(changes)}")
    else:
        say("No entries to apply. `memdraft promote` makes a draft.")
    print_exported(exported, as_json)
    if reaches_no_agent and not as_json:
        say(NO_TARGETS)
    if changes:
        set_up_merges(project, as_json)


def set_up_merges(project: Project, as_json: bool) -> None:
    """Have git merge the canon by entry id in this clone, and say so the first time."""
    from memdraft.api import upkeep

    if upkeep.set_up_merges(project):
        notice = (
            "A merge driver was added to .git/config, so that branches merge the canon by entry id. "
            "`canon.mergeDriver: false` removes it."
        )
        (say_on_stderr if as_json else say)(notice)


def mode_options(handler: Handler) -> Handler:
    """Add `--apply`, `--pr` and `--json` to a command, which gets them as `mode` and `as_json`."""

    @click.option("--apply", is_flag=True, help="Write it into the working tree.")
    @click.option("--pr", is_flag=True, help="Put it on the rolling pull request.")
    @json_option
    @functools.wraps(handler)
    def run(project: Project, apply: bool, pr: bool, **options: Any) -> None:
        if apply and pr:
            raise click.UsageError("Give --apply or --pr, not both.")
        local_mode = "apply" if apply else "preview"
        handler(project, mode="pr" if pr else local_mode, **options)
        if apply:
            set_up_merges(project, options["as_json"])

    return run


def print_changes(result: "api.LocalChanges | Published", as_json: bool, if_none: str) -> None:
    """Print changes that were previewed, applied or published. `if_none` is what to say when nothing changes."""
    if not isinstance(result, api.LocalChanges):
        from memdraft.cli.pull_request import print_published

        print_published(result, as_json=as_json)
        return
    if as_json:
        print_json(result.document)
    elif result.changes:
        print_diff(result.diff.encode())
        heading = "**Persisted:**" if result.applied else "Proposed:"
        say(f"\n{heading}\n{receipts(result.changes)}\n")
        for path in result.backups:
            say(f"A copy from before is in {path}.")
        if not result.applied:
            say("Nothing was written. `--apply` writes this, and `--pr` proposes it.")
    else:
        say(if_none)
    print_exported(result.exported, as_json)
