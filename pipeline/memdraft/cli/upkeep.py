"""Define `retire`, `move`, `restore`, `merge`, `decay` and `resolve`, which keep the canon's entries current."""

import functools
import os
from typing import TYPE_CHECKING, Any

import click

from memdraft.api import upkeep as api
from memdraft.api.changes import LocalChanges, Mode
from memdraft.cli.changes import mode_options, print_changes
from memdraft.cli.options import Handler, from_root, json_option, project_command, typed_path
from memdraft.cli.output import (
    print_json,
    report_problems,
    report_reading,
    say,
    say_on_stderr,
    show_progress,
)
from memdraft.model import Target
from memdraft.project import Project

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published

ANSWERED = {
    "rejected": "Turned down for good:",
    "reopened": "No copy was found, so `memdraft promote` may propose these again from their notes:",
}
NONE_MISSING = "No entry is missing."
NO_USE = "No use has ever been logged here, so nothing is proposed for its age. `search` and `brief` log uses."


def name_options(handler: Handler) -> Handler:
    """Add the options that name an entry to a command, which gets them as `name`."""

    @click.argument("given", default="", metavar="[ID | FILE:LINE]")
    @click.option("--id", default="", metavar="ID", help="The same as the argument.")
    @click.option("--file", default="", metavar="PATH", help="The entry's document; the end of the path is enough.")
    @click.option("--section", default="", help="The heading that it is under.")
    @click.option("--title", default="", help="Its whole title, in any case.")
    @functools.wraps(handler)
    def run(project: Project, given: str, id: str, file: str, section: str, title: str, **options: Any) -> None:
        if given and id:
            raise click.UsageError("Give the id once: as the argument, or with --id.")
        missing = options.pop("missing", False)
        if missing and (given or id or title or section):
            raise click.UsageError("--missing takes only --file. Name a single missing entry by its id alone.")
        if not (given or id or title or file or missing):
            raise click.UsageError("Name the entry by its id, or by --title with --file and --section if need be.")
        name = api.EntryName(_typed_id(project, given or id), _typed_file(project, file), section, title, missing)
        handler(project, name=name, **options)

    return run


def _typed_file(project: Project, text: str) -> str:
    """Return an absolute, `./` or `../` path as seen from the root. Any other is left to match a path's end."""
    if not (os.path.isabs(text) or text.replace("\\", "/").startswith(("./", "../"))):
        return text
    path = typed_path(text)
    return from_root(project, path) or from_root(project, path.resolve()) or text


def _typed_id(project: Project, text: str) -> str:
    file, _, line = text.rpartition(":")
    return f"{_typed_file(project, file)}:{line}" if file and line.isdecimal() else text


def _print_with_answers(result: "LocalChanges | Published", as_json: bool, if_none: str) -> None:
    """Print changes, and the answers about missing entries that change only the ledger."""
    if as_json or not isinstance(result, LocalChanges) or ANSWERED.keys().isdisjoint(result.document):
        print_changes(result, as_json, if_none)
        return
    for state, heading in ANSWERED.items():
        if ids := result.document.get(state):
            say("\n- ".join([heading, *ids]))
    closing = "That is in the ledger." if result.applied else "Nothing was written. `--apply` writes this."
    print_changes(result, as_json, closing)


@project_command(
    "retire",
    'memdraft retire --file facts.md --section Conventions --title "Use tabs"',
    'memdraft retire use-tabs-5d41402a --reason "The formatter decides now." --apply',
)
@name_options
@click.option("--missing", is_flag=True, help="Confirm the no to every missing entry, or with --file to those of one.")
@click.option("--reason", default="", help="Why it no longer holds. This is kept in the archive.")
@mode_options
def retire(project: Project, name: api.EntryName, reason: str, mode: Mode, as_json: bool) -> None:
    """Move one entry to its document's archive, where it stays searchable. It is not proposed again."""
    if_none = NONE_MISSING if name.missing else "That entry is already in its archive."
    _print_with_answers(api.retire(project, name, reason, mode), as_json, if_none)


@project_command(
    "move",
    'memdraft move --title "Use tabs" --to-section Style',
    'memdraft move use-tabs-5d41402a --to-file failures.md --to-section "Runtime Traps" --apply',
)
@name_options
@click.option("--to-file", default="", metavar="PATH", help="Its new document, which is created if need be.")
@click.option("--to-section", default="", help="Its new heading, which is created if need be.")
@mode_options
def move(project: Project, name: api.EntryName, to_file: str, to_section: str, mode: Mode, as_json: bool) -> None:
    """Add one entry to another file or section of the canon, then retire it from its old place."""
    if not (to_file or api.section_name(to_section).strip()):
        raise click.UsageError("Say where it goes with --to-file, --to-section or both.")
    target = Target(_typed_file(project, to_file), to_section)
    print_changes(api.move(project, name, target, mode), as_json, "That entry is already there.")


@project_command("restore", 'memdraft restore --title "Use tabs"', "memdraft restore use-tabs-5d41402a --apply")
@name_options
@click.option("--missing", is_flag=True, help="Bring back every missing entry, or with --file those of one.")
@mode_options
def restore(project: Project, name: api.EntryName, mode: Mode, as_json: bool) -> None:
    """Bring one entry back to the section that it left: from its archive, or if it is missing from git."""
    if_none = NONE_MISSING if name.missing else "That entry is already in the canon."
    _print_with_answers(api.restore(project, name, mode), as_json, if_none)


@project_command(
    "merge", "memdraft merge use-tabs-5d41402a indent-tabs-7b8b965a", "memdraft merge facts.md:5 facts.md:9 --pr"
)
@click.argument("first", metavar="KEEP")
@click.argument("second", metavar="OTHER")
@mode_options
def merge(project: Project, first: str, second: str, mode: Mode, as_json: bool) -> None:
    """Join two entries into one. Name each by its id, its FILE:LINE or its whole title.

    KEEP keeps its place, title and id, and gains what OTHER adds. OTHER goes to its archive, and is not proposed again.
    """
    if not (first and second):
        raise click.UsageError("Name both entries.")
    kept, other = (api.EntryName(_typed_id(project, name)) for name in (first, second))
    print_changes(api.merge(project, kept, other, mode), as_json, "Those entries are already merged.")


@project_command("resolve", "memdraft resolve", "memdraft resolve --prefer theirs")
@click.option("--prefer", type=click.Choice(["ours", "theirs"]), help="The side to take where both changed one entry.")
@click.option("--driver", nargs=4, hidden=True)
@json_option
def resolve(project: Project, prefer: Any, driver: tuple[str, str, str, str] | None, as_json: bool) -> None:
    """Settle git's merge or rebase conflicts in the canon and the ledger by entry id, and stage those files."""
    if driver:
        ancestor, ours, theirs, path = driver
        api.merge_for_git(project, typed_path(ancestor), typed_path(ours), typed_path(theirs), path)
        return
    document = api.resolve(project, prefer)
    if as_json:
        print_json(document)
    elif document["resolved"]:
        say("\n- ".join(["Resolved and staged:", *document["resolved"]]))
    elif document["ok"]:
        say("git has no conflict in the canon, the ledger or the exports.")
    report_problems(document)


@project_command("decay", "memdraft decay", "memdraft decay --pr")
@click.option("--all", "everything", is_flag=True, help="Lift the budget, and also propose what a person has refused.")
@mode_options
def decay(project: Project, everything: bool, mode: Mode, as_json: bool) -> None:
    """Count each entry's uses, and propose unused entries as dormant and later for the archive.

    Pinned entries, decisions, principles and entries whose cited files still exist do not age. An entry whose Cursor
    or Copilot rule was deleted is proposed for retirement.
    """
    result, report = api.decay(project, mode, everything=everything, progress=show_progress)
    print_changes(result, as_json, "Nothing to propose.")
    if report:
        if mode == "pr" or not as_json:  # Otherwise the document holds the notices.
            _print_notices(report, as_json)
        report_reading(report.reading)


def _print_notices(report: api.DecayReport, as_json: bool) -> None:
    write = say_on_stderr if as_json else say
    if not report.use_logged:
        write(NO_USE)
    if report.waiting:
        write(f"{report.waiting} more waiting, over promote.limit. `--all` includes those.")
    if report.notices:
        write("Due soon, unless used or pinned (`pin:P0` in the entry's comment):")
    for notice in report.notices:
        write("- {state} from {on}: {title} ({file})".format_map(notice))
