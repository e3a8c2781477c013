"""Bring the rolling pull request up to date: push the branch, then open, edit or close the request."""

import time
from typing import NamedTuple

from memdraft.errors import ConcurrentUpdate, MemdraftError
from memdraft.forge.protocol import CloseRequest, CreateRequest, Operation, UpdateRequest
from memdraft.git import Git
from memdraft.markdown.inline import digest
from memdraft.model import Change
from memdraft.project import Project
from memdraft.pull_request.body import Body
from memdraft.pull_request.body_marks import Marker, is_same_body, marker_of
from memdraft.pull_request.commit_trailers import commit_message
from memdraft.pull_request.exports import exports_notice
from memdraft.pull_request.git_only import record_ref
from memdraft.pull_request.proposal import SHOW, Proposal
from memdraft.pull_request.remote import Remote
from memdraft.pull_request.remote_state import RemoteState
from memdraft.pull_request.reviewer_edits import plain_merge
from memdraft.pull_request.update import PublishOptions, Update, is_untracked
from memdraft.screen import screen

ATTEMPTS = 12
CLOSING_COMMENT = (
    "memdraft closed this because nothing is left in it: each entry was turned down, withdrawn with its note, or has "
    "reached the base branch. Closing it rejects nothing more, and new notes will open a new pull request."
)


class Result(NamedTuple):
    """What a run did to the pull request, or what a dry run would do."""

    update: Update
    action: str
    """created, updated, closed, unchanged, or none where there is no request and no need of one.

    With no forge it is pushed, emptied, unchanged or none.
    """
    url: str
    title: str
    body: str
    pushed: bool
    operations: list[Operation]
    """What the forge is asked to do, after any push."""

    @property
    def changes(self) -> list[Change]:
        """Return every change that the pull request holds, with secrets masked."""
        return [proposal.change for proposal in _screened_proposals(self.update) if proposal.op != SHOW]

    @property
    def commands(self) -> list[list[str]]:
        """Return the commands that a dry run shows: the push, and then the forge's."""
        state = self.update.remote_state
        push = state.remote.push_command(state.config.branch, state.tip, "COMMIT") if self.pushed else []
        commands = [push, *map(state.forge.command_for, self.operations)] if state.forge else [push]
        return [command for command in commands if command]


def publish(project: Project, git: Git, options: PublishOptions) -> Result:
    """Plan the pull request's next state and, unless this is a dry run, carry it out.

    If a person or another run changes the branch or the request meanwhile, this plans again.
    """
    remote = Remote(git, project.config.remote)
    pushed = False
    for attempt in range(ATTEMPTS):
        try:
            state = RemoteState(project, remote, forge_required=not options.dry_run)
            result = _plan(Update(state, options))
            if options.dry_run:
                return result
            tip = _push(result.update) if result.pushed else state.tip
            pushed |= result.pushed
            if not state.forge:
                _record_tip(state, tip)
            url = _perform_operations(result, tip)
            return result._replace(url=url, pushed=pushed)
        except ConcurrentUpdate:
            time.sleep(0.05 * attempt)
    raise MemdraftError("the branch or the pull request kept changing during this run. Nothing is lost: run again.")


def _plan(update: Update) -> Result:
    """Decide whether to push, and what to ask of the forge."""
    state, needs_push = update.remote_state, update.needs_push
    request = state.open_request
    title, body = _title_and_body(update)
    if not state.forge and update.is_empty:
        return Result(update, "emptied" if needs_push else "none", "", title, body, needs_push, [])
    if not state.forge:
        return Result(update, "pushed" if needs_push else "unchanged", "", title, body, needs_push, [])
    if not request and update.is_empty:
        return Result(update, "none", "", title, body, needs_push, [])
    if not request:
        return Result(update, "created", "", title, body, needs_push, [CreateRequest(state.base_name, title, body)])

    if request.title and not request.title.startswith("memdraft: "):
        title = request.title  # A person wrote it.
    operations: list[Operation] = []
    if state.needs_retarget:
        operations.append(UpdateRequest(request.number, title, body, state.base_name))
        state.warnings.append(f"the request moves from '{request.base}' to '{state.base_name}', as pr.base decides.")
    elif title != request.title or not is_same_body(body, request.body):
        operations.append(UpdateRequest(request.number, title, body))
    if update.is_empty:
        operations.append(CloseRequest(request.number, CLOSING_COMMENT))
        action = "closed"
    else:
        action = "updated" if needs_push or operations else "unchanged"
    return Result(update, action, request.url, title, body, needs_push, operations)


def _title_and_body(update: Update) -> tuple[str, str]:
    state = update.remote_state
    root = state.forge.files_url(state.base.commit) if state.forge else ""
    body = Body(
        _screened_proposals(update), update.items, root, boxes=state.forge is not None, absences=update.absences
    )
    notice = f"This pull request is {state.locked}, so new entries wait for the next." if state.locked else ""
    notice = "\n\n".join(filter(None, [notice, exports_notice(update.exports)]))
    return body.title(), body.text(_marker(update), notice)


def _screened_proposals(update: Update) -> list[Proposal]:
    """Mask secrets in the proposals, as text read from the branch or the canon has not been screened."""
    allow = update.remote_state.config.allow
    screened = []
    for proposal in update.pending.proposals.values():
        title = screen(proposal.change.title, allow).text or proposal.id
        text = screen(proposal.change.text, allow).text
        screened.append(proposal._replace(change=proposal.change._replace(title=title, text=text)))
    return screened


def _marker(update: Update) -> Marker:
    """Record what is queued and what was rejected, for the run that finds this request closed."""
    state = update.remote_state
    request = state.open_request
    if update.is_empty and not update.pending.spent:
        return Marker()  # Nobody rejected anything, so the queue stays available once this is closed.
    queued = [item for item in update.items if item.outcome == "queued"]
    waiting = {digest(item.id) for item in queued if is_untracked(item.memory, state)}
    if request and not update.options.untracked:
        # This run did not read untracked notes, so it keeps what an earlier run recorded of them.
        waiting.update((marker_of(request.body) or Marker()).waiting)
    refused = update.pending.rejected_in(request.number) if request else []
    return Marker(state.base.commit, tuple(sorted(waiting)), tuple(sorted(map(digest, refused))))


def _push(update: Update) -> str:
    """Commit the planned tree, push it to the rolling branch, and return the commit."""
    state = update.remote_state
    tree = update.tree.write_tree(state.base)
    title = Body(list(update.pending.proposals.values()), [], "").title()
    message = commit_message(title, update.pending.trailers, tree, state.base.commit)
    commit = state.remote.commit(tree, _parents(update), message)
    state.check_unchanged(state.tip)
    branch = state.config.branch
    if not state.forge and state.remote.push_with_ref(branch, state.tip, commit, record_ref(branch)):
        state.recorded_tip = commit
    else:
        state.remote.push(branch, state.tip, commit)
    return commit


def _record_tip(state: RemoteState, tip: str) -> None:
    """Keep the branch's last commit under a ref of its own, so that a later run can read it once it is deleted."""
    ref = record_ref(state.config.branch)
    if tip in ("", state.recorded_tip):
        return
    if refusal := state.remote.set_ref(ref, tip):
        risk = "If the branch is deleted unmerged, its entries are proposed again, those that were turned down too."
        state.warnings.append(f"the remote refused the ref {ref}: {refusal}\n{risk}")


def _parents(update: Update) -> list[str]:
    """Choose the new commit's parents: the base alone, or the branch too once a person has committed."""
    state = update.remote_state
    base = state.base
    if not (update.branch and update.branch.has_reviewer_commits):
        return [base.commit]
    tip = update.branch.tip.commit
    if state.git.is_ancestor(base.commit, tip):
        return [tip]
    merged = plain_merge(update.branch, base, update.tree)
    if not merged.since(update.tree):
        return [tip, base.commit]
    # "Rebase and merge" drops merge commits, so the new changes go in a commit of their own after the merge.
    return [state.remote.commit(merged.write_tree(base), [tip, base.commit], "memdraft: merge the base branch\n")]


def _perform_operations(result: Result, tip: str) -> str:
    """Have the forge open, edit or close the pull request, and return its URL."""
    state, url = result.update.remote_state, result.url
    if not state.forge or not result.operations:
        return url
    state.check_unchanged(tip)  # Rewriting the body would lose a box that was unticked meanwhile.
    for operation in result.operations:
        match operation:
            case CreateRequest():
                url = state.forge.create(operation)
            case UpdateRequest():
                state.forge.update(operation)
            case CloseRequest():
                state.forge.close(operation)
    return url
