"""Put memories or changes on the rolling pull request (`--pr`), and take rejections back (`reopen`)."""

import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memdraft.api.json_output import promote_document
from memdraft.api.memories import NotesRead, read_memories
from memdraft.api.text_output import screened_diff
from memdraft.canon.apply import patch_of
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.git import open_repository
from memdraft.markdown.inline import counted
from memdraft.model import Change, Draft, Json, Progress, present
from memdraft.planning.items import PlanItem, count_outcomes
from memdraft.planning.missing_entries import draft_warnings
from memdraft.planning.promotion import Plan
from memdraft.project import Project
from memdraft.pull_request.publish import Result, publish
from memdraft.pull_request.reopen import find_rejections, list_rejections, mark_reopened, rejected_on_remote
from memdraft.pull_request.update import PublishOptions
from memdraft.sources import is_auto_memory

__all__ = ["LEDGER", "Published", "Reopened", "publish_changes", "publish_memories", "reopen"]


class Published(NamedTuple):
    """What a run did to the pull request, or what a dry run would do."""

    action: str
    """created, updated, unchanged, closed or none; under `pr.forge: git`, pushed, emptied, unchanged or none"""
    url: str
    branch: str
    base: str
    title: str
    body: str
    changes: list[Change]
    """All that is under review, from this run and from earlier ones."""
    rejected: list[str]
    withdrawn: list[str]
    not_proposed: str
    """The other memories, counted by outcome."""
    has_waiting: bool
    locked: str
    """Why the pull request takes no new entries, if it takes none."""
    commands: list[str]
    warnings: list[str]
    reading: NotesRead
    items: list[PlanItem]
    """Each memory with its outcome."""
    diff: str = ""
    """The canon's diff against the base branch. Only a dry run that is not for JSON has it."""
    document: Json | None = None
    """What `--json` prints."""


def publish_changes(project: Project, build: Callable[[Project, Canon], Draft]) -> Published:
    """Put the draft that `build` returns on the pull request.

    `build` gets the remote base with all pending changes. It is called again if someone else pushes meanwhile.
    """
    with open_repository(project.root, project.config.timeout) as git:
        result = publish(project, git, PublishOptions(build=build))
        published = _published(result, list(result.update.remote_state.warnings))
        changes = [change.to_json() for change in published.changes]
        document = {"ok": True, "title": result.title, "body": result.body, "changes": changes, "pr": _pr_json(result)}
        return published._replace(document=document)


def publish_memories(
    project: Project, external: NotesRead | None, *, everything: bool, untracked: bool, dry_run: bool, as_json: bool
) -> Published:
    """Put the best new memories on the pull request.

    The document and the diff must be built while git is open, so `as_json` says which one the caller needs.
    """
    options = PublishOptions(
        promote=True, everything=everything, untracked=untracked, external=external, dry_run=dry_run
    )
    with open_repository(project.root, project.config.timeout, read_only=dry_run) as git:
        result = publish(project, git, options)
        update = result.update
        warnings = [*update.remote_state.warnings, *_left_out_warnings(result)]
        published = _published(result, warnings + draft_warnings(update.remote_state.project, update.absences))
        if as_json:
            plan = Plan(Draft(project.today, tuple(published.changes)), update.items, [], [])
            document = promote_document(update.remote_state.project, update.reading, plan, result.title, result.body)
            return published._replace(document=document | {"pr": _pr_json(result)})
        return published._replace(diff=_canon_diff(result)) if dry_run else published


def _published(result: Result, warnings: list[str]) -> Published:
    update = result.update
    return Published(
        action=result.action,
        url=result.url,
        branch=update.remote_state.config.branch,
        base=update.remote_state.base_name,
        title=result.title,
        body=result.body,
        changes=result.changes,
        rejected=[proposal.id for proposal in update.pending.rejected],
        withdrawn=[proposal.id for proposal in update.pending.withdrawn],
        not_proposed=count_outcomes(update.items) if update.options.promote else "",
        has_waiting=any(item.outcome == "queued" for item in update.items),
        locked=update.remote_state.locked,
        commands=list(map(shlex.join, result.commands)),
        warnings=warnings,
        reading=update.reading,
        items=update.items,
    )


def _pr_json(result: Result) -> Json:
    update = result.update
    number = result.url.rpartition("/")[2]
    return {
        "action": result.action,
        **present(number=number.isdecimal() and int(number), url=result.url),
        "branch": update.remote_state.config.branch,
        "base": update.remote_state.base_name,
        "dryRun": update.options.dry_run,
        "pushed": result.pushed and not update.options.dry_run,
        "refused": [proposal.id for proposal in update.pending.rejected],
        "withdrawn": [proposal.id for proposal in update.pending.withdrawn],
        "untrackedLeftOut": 0 if update.options.untracked else len(update.local.untracked),
        **present(commands=update.options.dry_run and list(map(shlex.join, result.commands))),
    }


def _canon_diff(result: Result) -> str:
    remote_state, tree = result.update.remote_state, result.update.tree
    paths = {tree.real(path) for path in Canon(tree, remote_state.config).paths}
    paths |= {change.file for change in result.changes}
    in_folder = remote_state.config.is_in_canon_folder
    changed = [path for path in tree.since(remote_state.base) if path in paths or in_folder(path)]
    edits = {path: tree.read(path) for path in changed}
    return screened_diff(remote_state.project, patch_of(remote_state.base, edits, remote_state.project.config.allow))


def _left_out_warnings(result: Result) -> list[str]:
    update, remote_state = result.update, result.update.remote_state
    if update.options.external:
        return []
    warnings = []
    left_out = set() if update.options.untracked else update.local.untracked
    private = set(filter(is_auto_memory, left_out))
    if left_out - private:
        notes = counted(len(left_out - private), "untracked or ignored note")
        warnings.append(f"left out {notes}. Commit and push, or add --include-untracked.")
    if private:
        notes = counted(len(private), "note")
        warnings.append(f"left out {notes} of Claude Code's auto memory, which is private. See --include-untracked.")
    if update.local.unpushed:
        notes = counted(len(update.local.unpushed), "note")
        base = f"{remote_state.remote.name}/{remote_state.base_name}"
        warnings.append(f"left out {notes} that {base} does not have. Push, or pull.")
    return warnings


class Reopened(NamedTuple):
    """The rejections that were taken back, and those that still stand, as JSON rows."""

    reopened: list[Json]
    rejected: list[Json]


def reopen(
    project: Project, names: Sequence[str], *, warn: Callable[[str], None], progress: Progress = None
) -> Reopened:
    """Let the named memories be proposed again. With no names, only list the rejections.

    `warn` is told at once if the pull requests cannot be read, since that may be why a name is not found.
    """
    remote, warning = rejected_on_remote(project)
    if warning:
        warn(warning)
    found = list_rejections(project, read_memories(project, progress=progress).memories, remote)
    chosen = [rejection for name in dict.fromkeys(names) for rejection in find_rejections(project, name, found)]
    if chosen:
        mark_reopened(project, chosen)
    others = [rejection for rejection in found if rejection not in chosen]
    return Reopened([rejection.to_json() for rejection in chosen], [rejection.to_json() for rejection in others])
