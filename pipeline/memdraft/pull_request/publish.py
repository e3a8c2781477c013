"""Bring the rolling pull request up to date: push, then open, edit or close it. A run that is overtaken plans again."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from memdraft.errors import ConcurrentUpdate, MemdraftError
from memdraft.git import Git
from memdraft.markdown.inline import digest
from memdraft.model import Change
from memdraft.project import Project
from memdraft.pull_request.additions import is_untracked
from memdraft.pull_request.body import Body
from memdraft.pull_request.body_marks import Marker, marker_of, says_the_same
from memdraft.pull_request.commit_trailers import commit_message
from memdraft.pull_request.proposal import SHOW, Proposal
from memdraft.pull_request.remote import Remote
from memdraft.pull_request.remote_state import RemoteState
from memdraft.pull_request.reviewer_edits import plain_merge
from memdraft.pull_request.update import PublishOptions, Update
from memdraft.screen import screen

ATTEMPTS = 12
EMPTIED = (
    "memdraft closed this because nothing is left in it: each entry was turned down, withdrawn with its note, or has "
    "reached the base branch. Closing it rejects nothing more, and new notes will open a new pull request."
)


class Result(NamedTuple):
    update: Update
    action: str
    """created, updated, closed, unchanged, or none where there is no request and no need of one"""
    url: str
    title: str
    body: str
    pushed: bool
    commands: list[list[str]]

    @property
    def changes(self) -> list[Change]:
        return [proposal.change for proposal in _screened(self.update) if proposal.op != SHOW]


def publish(project: Project, git: Git, options: PublishOptions) -> Result:
    remote, pushed = Remote(git, project.config.remote), False
    for attempt in range(ATTEMPTS):
        try:
            result = _planned(Update(RemoteState(project, remote, need_gh=not options.dry_run), options))
            if options.dry_run:
                return result
            tip = _push(result) if result.pushed else result.update.remote_state.tip
            pushed |= result.pushed
            return result._replace(url=_tell_github(result, tip), pushed=pushed)
        except ConcurrentUpdate:
            time.sleep(0.05 * attempt)
    raise MemdraftError("the branch or the pull request kept changing during this run. Nothing is lost: run again.")


def _planned(update: Update) -> Result:
    remote_state, request, pushed = update.remote_state, update.remote_state.open, update.needs_push
    title, body = _words(update)
    commands = (
        [remote_state.remote.push_command(remote_state.config.branch, remote_state.tip, "COMMIT")] if pushed else []
    )
    if not request:
        action = "none" if update.is_empty else "created"
        commands += [] if update.is_empty else [remote_state.github.create_command(remote_state.base_name, title)]
        return Result(update, action, "", title, body, pushed, commands)
    title = title if request.title.startswith("memdraft: ") or not request.title else request.title
    if title != request.title or not says_the_same(body, request.body):
        commands.append(remote_state.github.update_command(request.number, title))
    if update.is_empty:
        commands.append(remote_state.github.close_command(request.number, EMPTIED))
    action = "closed" if update.is_empty else "updated" if commands else "unchanged"
    return Result(update, action, request.url, title, body, pushed, commands)


def _words(update: Update) -> tuple[str, str]:
    remote_state = update.remote_state
    body = Body(list(_screened(update)), update.items, f"{remote_state.github.web}/blob/{remote_state.base.commit}")
    notice = (
        f"This pull request is {remote_state.locked}, so new entries wait for the next." if remote_state.locked else ""
    )
    return body.title(), body.text(_marker(update), notice)


def _screened(update: Update) -> Iterator[Proposal]:
    """Text that was read from the branch or the canon has not been through the screen."""
    for proposal in update.pending.proposals.values():
        change, allow = proposal.change, update.remote_state.config.allow
        title, text = screen(change.title, allow).text, screen(change.text, allow).text
        yield proposal._replace(change=change._replace(title=title or change.id, text=text))


def _marker(update: Update) -> Marker:
    """A request that is emptied without anyone's no holds nothing back."""
    remote_state = update.remote_state
    if update.is_empty and not update.pending.spent:
        return Marker()
    queued = [item for item in update.items if item.outcome == "queued" and is_untracked(item.memory, remote_state)]
    old = marker_of(remote_state.open.body) if remote_state.open and not update.options.untracked else None
    waiting = {*(old.waiting if old else ()), *(digest(item.id) for item in queued)}
    refused = update.pending.refused_in(remote_state.open.number) if remote_state.open else []
    return Marker(remote_state.base.commit, tuple(sorted(waiting)), tuple(sorted(map(digest, refused))))


def _push(result: Result) -> str:
    update, remote_state = result.update, result.update.remote_state
    tree = update.tree.write_tree(remote_state.base)
    title = Body(list(update.pending.proposals.values()), [], "").title()
    commit = remote_state.remote.commit(tree, _parents(update), commit_message(title, update.pending.trailers, tree))
    remote_state.confirm(remote_state.tip)
    remote_state.remote.push(remote_state.config.branch, remote_state.tip, commit)
    return commit


def _parents(update: Update) -> list[str]:
    """Once a person has committed, the branch only grows. A rebase drops merges, so a merge holds no new change."""
    remote_state, base, tip = update.remote_state, update.remote_state.base, update.remote_state.tip
    if not (update.branch and update.branch.personal):
        return [base.commit]
    if remote_state.remote.git.is_ancestor(base.commit, tip):
        return [tip]
    merged = plain_merge(update.branch, base, update.tree)
    if not merged.since(update.tree):
        return [tip, base.commit]
    return [
        remote_state.remote.commit(merged.write_tree(base), [tip, base.commit], "memdraft: merge the base branch\n")
    ]


def _tell_github(result: Result, tip: str) -> str:
    """The body is read once more just before it is rewritten, so that a box unticked meanwhile is not lost."""
    remote_state, output = result.update.remote_state, ""
    if commands := [command for command in result.commands if command[0] == "gh"]:
        remote_state.confirm(tip)
    for command in commands:
        output = remote_state.github.run(command, result.body)
    return result.url or output.rpartition("\n")[2]
