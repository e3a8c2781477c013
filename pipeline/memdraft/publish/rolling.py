"""Bring the rolling pull request up to date: push, then open, edit or close it. A run that is overtaken plans again."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from memdraft.errors import MemdraftError
from memdraft.model import Change
from memdraft.project import Project
from memdraft.publish.additions import is_untracked
from memdraft.publish.body import Body
from memdraft.publish.body_marks import Marker, marker_of, says_the_same
from memdraft.publish.git import Git
from memdraft.publish.handiwork import plain_merge
from memdraft.publish.manifest import commit_message
from memdraft.publish.proposal import SHOW, Proposal
from memdraft.publish.remote import Overtaken, Remote
from memdraft.publish.scene import Scene
from memdraft.publish.update import Update, Wish
from memdraft.screen import screen
from memdraft.text.inline import digest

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


def publish(project: Project, git: Git, wish: Wish) -> Result:
    remote, pushed = Remote(git, project.config.remote), False
    for attempt in range(ATTEMPTS):
        try:
            result = _planned(Update(Scene(project, remote, need_gh=not wish.dry_run), wish))
            if wish.dry_run:
                return result
            tip = _push(result) if result.pushed else result.update.scene.tip
            pushed |= result.pushed
            return result._replace(url=_tell_github(result, tip), pushed=pushed)
        except Overtaken:
            time.sleep(0.05 * attempt)
    raise MemdraftError("the branch or the pull request kept changing during this run. Nothing is lost: run again.")


def _planned(update: Update) -> Result:
    scene, request, pushed = update.scene, update.scene.open, update.needs_push
    title, body = _words(update)
    commands = [scene.remote.push_command(scene.config.branch, scene.tip, "COMMIT")] if pushed else []
    if not request:
        action = "none" if update.is_empty else "created"
        commands += [] if update.is_empty else [scene.github.create_command(scene.base_name, title)]
        return Result(update, action, "", title, body, pushed, commands)
    title = title if request.title.startswith("memdraft: ") or not request.title else request.title
    if title != request.title or not says_the_same(body, request.body):
        commands.append(scene.github.update_command(request.number, title))
    if update.is_empty:
        commands.append(scene.github.close_command(request.number, EMPTIED))
    action = "closed" if update.is_empty else "updated" if commands else "unchanged"
    return Result(update, action, request.url, title, body, pushed, commands)


def _words(update: Update) -> tuple[str, str]:
    scene = update.scene
    body = Body(list(_screened(update)), update.cases, f"{scene.github.web}/blob/{scene.base.commit}")
    notice = f"This pull request is {scene.locked}, so new entries wait for the next." if scene.locked else ""
    return body.title(), body.text(_marker(update), notice)


def _screened(update: Update) -> Iterator[Proposal]:
    """Text that was read from the branch or the canon has not been through the screen."""
    for proposal in update.pending.proposals.values():
        change, allow = proposal.change, update.scene.config.allow
        title, text = screen(change.title, allow).text, screen(change.text, allow).text
        yield proposal._replace(change=change._replace(title=title or change.id, text=text))


def _marker(update: Update) -> Marker:
    """A request that is emptied without anyone's no holds nothing back."""
    scene = update.scene
    if update.is_empty and not update.pending.spent:
        return Marker()
    queued = [case for case in update.cases if case.outcome == "queued" and is_untracked(case.item, scene)]
    old = marker_of(scene.open.body) if scene.open and not update.wish.untracked else None
    waiting = {*(old.waiting if old else ()), *(digest(case.id) for case in queued)}
    refused = update.pending.refused_in(scene.open.number) if scene.open else []
    return Marker(scene.base.commit, tuple(sorted(waiting)), tuple(sorted(map(digest, refused))))


def _push(result: Result) -> str:
    update, scene = result.update, result.update.scene
    tree = update.tree.write_tree(scene.base)
    title = Body(list(update.pending.proposals.values()), [], "").title()
    commit = scene.remote.commit(tree, _parents(update), commit_message(title, update.pending.manifest, tree))
    scene.confirm(scene.tip)
    scene.remote.push(scene.config.branch, scene.tip, commit)
    return commit


def _parents(update: Update) -> list[str]:
    """Once a person has committed, the branch only grows. A rebase drops merges, so a merge holds no new change."""
    scene, base, tip = update.scene, update.scene.base, update.scene.tip
    if not (update.branch and update.branch.personal):
        return [base.commit]
    if scene.remote.git.is_ancestor(base.commit, tip):
        return [tip]
    merged = plain_merge(update.branch, base, update.tree)
    if not merged.since(update.tree):
        return [tip, base.commit]
    return [scene.remote.commit(merged.write_tree(base), [tip, base.commit], "memdraft: merge the base branch\n")]


def _tell_github(result: Result, tip: str) -> str:
    """The body is read once more just before it is rewritten, so that a box unticked meanwhile is not lost."""
    scene, output = result.update.scene, ""
    if commands := [command for command in result.commands if command[0] == "gh"]:
        scene.confirm(tip)
    for command in commands:
        output = scene.github.run(command, result.body)
    return result.url or output.rpartition("\n")[2]
