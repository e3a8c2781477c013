"""Print what `--pr` did to the rolling pull request, and define `reopen`."""

import click

from memdraft.api import pull_request as api
from memdraft.api.text_output import receipts
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_diff, print_json, print_warnings, say, show_progress
from memdraft.forge.github_actions import add_to_summary
from memdraft.markdown.inline import counted
from memdraft.model import Json
from memdraft.project import Project

DONE = {
    "created": "Opened {}",
    "updated": "Updated {}",
    "unchanged": "Nothing new for {}",
    "closed": "Closed {}, as nothing is left in it.",
}
DONE_ON_BRANCH = {
    "pushed": "Pushed the branch {branch}. {how}",
    "unchanged": "Nothing new for the branch {branch}. {how}",
    "emptied": "Emptied the branch {branch}, as nothing is left in it. Close any request that is open for it.",
    "none": "Nothing to propose.",
}
HOW_TO_OPEN = (
    "Unless a request is open for it, open one into {base} on your git host, with the title and body above.\n"
    "If an open request points at another branch, point it at {base}, or its diff will hold other code."
)
STATES = {"deleted": "deleted from the canon", "shown": "shown, to be placed by hand", "rejected": "turned down"}


def print_published(published: api.Published, *, as_json: bool, dry_run: bool = False) -> None:
    """Print what happened to the pull request, or what a dry run would do, and then the warnings."""
    if as_json and published.document:
        print_json(published.document)
    elif dry_run:
        _print_preview(published)
    else:
        _print_report(published)
    print_warnings(*published.warnings)


def add_job_summary(published: api.Published) -> None:
    """Add the outcome and the pull request's body to the CI job's summary, if there is one."""
    if _is_for_a_person_to_open(published):
        add_to_summary(f"# {published.title}\n\n{published.body}\n{_outcome(published)}")
    else:
        add_to_summary(f"{_outcome(published)}\n\n{published.body if published.url else ''}")


def _is_for_a_person_to_open(published: api.Published) -> bool:
    return not published.url and published.action in ("pushed", "unchanged")


def _outcome(published: api.Published) -> str:
    if published.url or published.action == "created":
        return DONE[published.action].format(published.url)
    how = HOW_TO_OPEN.format(base=published.base)
    return DONE_ON_BRANCH[published.action].format(branch=published.branch, how=how)


def _print_report(published: api.Published) -> None:
    if _is_for_a_person_to_open(published):
        say(f"# {published.title}\n\n{published.body}")
    elif changes := published.changes:
        say(f"{counted(len(changes), 'change')} under review:\n{receipts(changes)}\n")
    for label, ids in (("Turned down", published.rejected), ("Withdrawn", published.withdrawn)):
        if ids:
            say(f"{label}: {', '.join(ids)}.")
    if published.not_proposed and (published.has_waiting or not _is_for_a_person_to_open(published)):
        say(f"Not proposed: {published.not_proposed}.{_waiting_hint(published)}")
    say(_outcome(published))


def _waiting_hint(published: api.Published) -> str:
    if not published.has_waiting:
        return ""
    if published.locked:
        return f" The pull request is {published.locked}, so they wait for the next."
    return " `--all` includes those waiting."


def _print_preview(published: api.Published) -> None:
    print_diff(published.diff.encode())
    if published.action != "none":
        say(f"\n# {published.title}\n\n{published.body}")
    if published.commands:
        say("\n  ".join(["This was a dry run. It would run:", *published.commands]))
    else:
        say(_outcome(published))


@project_command("reopen", "memdraft reopen", "memdraft reopen redis-needs-restart")
@click.argument("names", nargs=-1, metavar="[ID]...")
@json_option
def reopen(project: Project, names: tuple[str, ...], as_json: bool) -> None:
    """Let a rejected memory be proposed again. With no ID, list what can be reopened.

    The start of an id is enough. Answers given on the open pull request, or on a closed one, are found too.
    """
    result = api.reopen(project, names, warn=print_warnings, progress=show_progress)
    if as_json:
        print_json({"ok": True, "reopened": result.reopened, "rejected": result.rejected})
    elif result.reopened:
        say("\n".join(["Reopened:", *map(_rejection_line, result.reopened)]))
        say(f"`memdraft promote` can propose it now. For the pull request, commit {api.LEDGER} to the base branch.")
    elif result.rejected:
        say("\n".join([*map(_rejection_line, result.rejected), "Next: `memdraft reopen ID`."]))
    else:
        say("Nothing was turned down.")


def _rejection_line(row: Json) -> str:
    how = f"{row.get('op', '')} {STATES[row['state']]}".strip()
    where = f" in #{row['pr']}" if "pr" in row else ""
    return f"- {row['id']}: {row.get('title', 'its note is gone or changed')} ({how}{where})"
