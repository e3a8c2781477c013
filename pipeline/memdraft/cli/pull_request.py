"""`--pr`: put changes on the rolling pull request, and say what happened."""

import shlex
from collections.abc import Callable

from memdraft.api.json_output import promote_document
from memdraft.canon.apply import patch_of
from memdraft.canon.store import Canon
from memdraft.cli.output import print_diff, print_json, say, warn
from memdraft.cli.reports import receipts, screened_diff
from memdraft.forge.github_actions import add_to_summary
from memdraft.git import open_git
from memdraft.markdown.inline import counted
from memdraft.model import Draft, Json, present
from memdraft.planning.items import tally
from memdraft.planning.promotion import Plan
from memdraft.project import Project
from memdraft.pull_request.publish import Result, publish
from memdraft.pull_request.update import PublishOptions
from memdraft.reading import NotesRead

DONE = {
    "created": "Opened {}",
    "updated": "Updated {}",
    "unchanged": "Nothing new for {}",
    "closed": "Closed {}, as nothing is left in it.",
    "none": "Nothing to propose.",
}


def publish_changes(project: Project, build: Callable[[Project, Canon], Draft], *, as_json: bool) -> None:
    """`build` is given the remote base with all that is pending, and is called again if the run is overtaken."""
    with open_git(project) as git:
        result = publish(project, git, PublishOptions(build=build))
        if as_json:
            changes = [change.to_json() for change in result.changes]
            print_json({"ok": True, "title": result.title, "body": result.body, "changes": changes, "pr": _pr(result)})
        else:
            _report(result)
        for warning in result.update.remote_state.warnings:
            warn(f"warning: {warning}")


def publish_memories(project: Project, options: PublishOptions, *, as_json: bool) -> NotesRead:
    with open_git(project, read_only=options.dry_run) as git:
        result = publish(project, git, options)
        update = result.update
        if as_json:
            plan = Plan(Draft(project.today, tuple(result.changes)), update.items, [], [])
            document = promote_document(update.remote_state.project, update.reading, plan, result.title, result.body)
            print_json(document | {"pr": _pr(result)})
        else:
            (_preview if options.dry_run else _report)(result)
        for warning in _warnings(result):
            warn(f"warning: {warning}")
    if not options.dry_run:
        add_to_summary(f"{DONE[result.action].format(result.url)}\n\n{result.body if result.url else ''}")
    return update.reading


def _pr(result: Result) -> Json:
    update, remote_state, number = result.update, result.update.remote_state, result.url.rpartition("/")[2]
    return {
        "action": result.action,
        **present(number=number.isdecimal() and int(number), url=result.url),
        "branch": remote_state.config.branch,
        "base": remote_state.base_name,
        "dryRun": update.options.dry_run,
        "pushed": result.pushed and not update.options.dry_run,
        "refused": [proposal.id for proposal in update.pending.refused],
        "withdrawn": [proposal.id for proposal in update.pending.withdrawn],
        "untrackedLeftOut": 0 if update.options.untracked else len(update.local.untracked),
        **present(commands=update.options.dry_run and list(map(shlex.join, result.commands))),
    }


def _report(result: Result) -> None:
    update = result.update
    if changes := result.changes:
        say(f"{counted(len(changes), 'change')} under review:\n{receipts(changes)}\n")
    for label, proposals in (("Turned down", update.pending.refused), ("Withdrawn", update.pending.withdrawn)):
        if proposals:
            say(f"{label}: {', '.join(proposal.id for proposal in proposals)}.")
    if update.options.promote and (rest := tally(update.items)):
        waiting = any(item.outcome == "queued" for item in update.items)
        cause = f"The pull request is {update.remote_state.locked}, so they wait for the next."
        hint = cause if update.remote_state.locked else "`--all` includes those waiting."
        say(f"Not proposed: {rest}." + (f" {hint}" if waiting else ""))
    say(DONE[result.action].format(result.url))


def _preview(result: Result) -> None:
    """The diff of the canon against the base, the body and the commands."""
    base, tree = result.update.remote_state.base, result.update.tree
    paths = {tree.real(path) for path in Canon(tree, result.update.remote_state.config).paths}
    paths |= {change.file for change in result.changes}
    root = f"{result.update.remote_state.config.canon_root}/"
    edits = {path: tree.read(path) for path in tree.since(base) if path in paths or path.startswith(root)}
    print_diff(screened_diff(result.update.remote_state.project, patch_of(base, edits)).encode())
    if result.action != "none":
        say(f"\n# {result.title}\n\n{result.body}")
    commands = "".join(f"\n  {shlex.join(command)}" for command in result.commands)
    say(f"This was a dry run. It would run:{commands}" if commands else DONE[result.action].format(result.url))


def _warnings(result: Result) -> list[str]:
    update, remote_state = result.update, result.update.remote_state
    warnings = list(remote_state.warnings)
    if update.local.untracked and not (update.options.untracked or update.options.external):
        notes = counted(len(update.local.untracked), "untracked or ignored note")
        warnings.append(f"left out {notes}. Commit and push, or add --include-untracked.")
    if update.local.unpushed and not update.options.external:
        notes = counted(len(update.local.unpushed), "note")
        warnings.append(
            f"left out {notes} that {remote_state.remote.name}/{remote_state.base_name} does not have. Push, or pull."
        )
    return warnings
