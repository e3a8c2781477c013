"""What `retire`, `move`, `restore` and `decay` share: naming an entry, and showing, applying or publishing a draft."""

import functools
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import click

from memdraft.canon.apply import apply_built, canon_patch
from memdraft.canon.edit import edited_files
from memdraft.canon.store import Canon
from memdraft.cli.options import Handler, json_option
from memdraft.cli.output import print_diff, print_json, say
from memdraft.cli.places import from_root, typed_path
from memdraft.cli.reports import receipts, screened_diff
from memdraft.model import Change, Draft, Json
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.upkeep.find_entry import Name

Build = Callable[[Project, Canon], Draft]


class Sink(NamedTuple):
    apply: bool
    pr: bool
    as_json: bool


def sink_options(handler: Handler) -> Handler:
    """The handler gets them as `sink`."""

    @click.option("--apply", is_flag=True, help="Write it into the working tree.")
    @click.option("--pr", is_flag=True, help="Put it on the rolling pull request.")
    @json_option
    @functools.wraps(handler)
    def run(project: Project, apply: bool, pr: bool, as_json: bool, **options: Any) -> None:
        if apply and pr:
            raise click.UsageError("Give --apply or --pr, not both.")
        handler(project, sink=Sink(apply, pr, as_json), **options)

    return run


def name_options(handler: Handler) -> Handler:
    """The handler gets them as `name`."""

    @click.argument("given", default="", metavar="[ID | FILE:LINE]")
    @click.option("--id", default="", metavar="ID", help="The same as the argument.")
    @click.option("--file", default="", metavar="PATH", help="The entry's document; the end of the path is enough.")
    @click.option("--section", default="", help="The heading that it is under.")
    @click.option("--title", default="", help="Its whole title, in any case.")
    @functools.wraps(handler)
    def run(project: Project, given: str, id: str, file: str, section: str, title: str, **options: Any) -> None:
        if given and id:
            raise click.UsageError("Give the id once: as the argument, or with --id.")
        if not (given or id or title or file):
            raise click.UsageError("Name the entry by its id, or by --title with --file and --section if need be.")
        handler(
            project, name=Name(_typed_id(project, given or id), typed_file(project, file), section, title), **options
        )

    return run


def typed_file(project: Project, text: str) -> str:
    """From the root, if it is absolute or starts with `./` or `../`. Any other is the end of a path."""
    if not (os.path.isabs(text) or text.replace("\\", "/").startswith(("./", "../"))):
        return text
    path = typed_path(text)
    return from_root(project, path) or from_root(project, path.resolve()) or text


def _typed_id(project: Project, text: str) -> str:
    file, _, line = text.rpartition(":")
    return f"{typed_file(project, file)}:{line}" if file and line.isdecimal() else text


def carry_out(project: Project, build: Build, sink: Sink, idle: str, shape: Callable[[Json], Json] = dict) -> None:
    """`idle` is what to say when nothing changes. `shape` makes the command's own JSON of the usual document."""
    if sink.pr:
        from memdraft.cli.pull_request import publish_changes

        publish_changes(project, build, as_json=sink.as_json)
        return
    draft, patch, backups = apply_built(project, build) if sink.apply else _preview(project, build)
    changes = [_screened(project, change) for change in draft.changes]
    diff = screened_diff(project, patch)
    if sink.as_json:
        rows = [change.to_json() for change in changes]
        print_json(shape({"ok": True, "applied": sink.apply, "changes": rows, "diff": diff, "backups": backups}))
    elif changes:
        print_diff(diff.encode())
        say(f"\n{'**Persisted:**' if sink.apply else 'Proposed:'}\n{receipts(changes)}\n")
        hint = [] if sink.apply else ["Nothing was written. `--apply` writes this, and `--pr` proposes it."]
        for line in (*(f"A copy from before is in {path}." for path in backups), *hint):
            say(line)
    else:
        say(idle)


def _preview(project: Project, build: Build) -> tuple[Draft, bytes, list[str]]:
    canon = Canon(project.tree, project.config)
    draft = build(project, canon)
    return draft, canon_patch(project.tree, edited_files(canon, draft)), []


def _screened(project: Project, change: Change) -> Change:
    """An entry may be retired because somebody typed a secret into it."""
    section, title, text = (screen(s, project.config.allow).text for s in (change.section, change.title, change.text))
    return change._replace(section=section, title=title, text=text)
