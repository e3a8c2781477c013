"""Plan the next state of the pull request. Nothing here changes anything."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.model import Draft
from memdraft.planning.items import PlanItem
from memdraft.project import Project
from memdraft.pull_request.additions import add_draft, add_memories, free_slots
from memdraft.pull_request.closed_requests import held_back
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.pending import replay
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, shown
from memdraft.pull_request.rejections import still_pending
from memdraft.pull_request.remote_state import RemoteState
from memdraft.pull_request.reviewer_edits import ReviewerEdits
from memdraft.pull_request.source_notes import LocalNotes, WithUntracked, withdraw_stale
from memdraft.reading import NotesRead, read_notes


class PublishOptions(NamedTuple):
    """What a command asks of the pull request."""

    promote: bool = False
    everything: bool = False
    untracked: bool = False
    external: NotesRead | None = None
    build: Callable[[Project, Canon], Draft] | None = None
    dry_run: bool = False


class Update:
    def __init__(self, remote_state: RemoteState, options: PublishOptions) -> None:
        self.remote_state, self.options = remote_state, options
        self.branch = branch = remote_state.rolling_branch()
        self.reviewer_edits = ReviewerEdits(branch) if branch and branch.personal else None
        self.pending = still_pending(remote_state, branch)
        self.local = LocalNotes(remote_state)
        self.reading = self._read()
        if branch:
            withdraw_stale(self.pending, branch, remote_state.config, self.reading)
        if options.build:
            self._add_draft(options.build)
        if options.external:
            self.reading = options.external
        self.items = self._add_memories()
        self._mark_pending()
        self.tree = self.built()

    def built(self) -> CommitTree:
        """The base, with what is pending and with people's own work."""
        remote_state = self.remote_state
        tree = replay(remote_state.base, remote_state.config, self.pending.proposals.values())
        if self.reviewer_edits:
            tree = self.reviewer_edits.laid_over(tree, remote_state.config)
        return self.pending.with_ledger(tree, remote_state.canon.ledger)

    @property
    def is_empty(self) -> bool:
        return not self.pending.proposals and self.tree.since(self.remote_state.base).keys() <= {self.tree.real(LEDGER)}

    @property
    def needs_push(self) -> bool:
        """A base that has only moved on is no reason, unless it changed a file that the branch changes."""
        remote_state, branch = self.remote_state, self.branch
        if not branch or (self.is_empty and not remote_state.open_request):
            return not self.is_empty
        before = branch.tip.since(branch.start)
        same_list = branch.stored and branch.stored.text() == self.pending.trailers.text()
        crossed = before.keys() & remote_state.base.since(branch.start).keys()
        return not same_list or bool(crossed) or before != self.tree.since(remote_state.base)

    def _read(self) -> NotesRead:
        remote_state = self.remote_state
        tree = WithUntracked(
            remote_state.base, remote_state.local.tree, self.local.untracked if self.options.untracked else set()
        )
        return read_notes(remote_state.project._replace(tree=tree), store=not self.options.dry_run)

    def _canon(self) -> Canon:
        return Canon(self.built(), self.remote_state.config)

    def _add_draft(self, build: Callable[[Project, Canon], Draft]) -> None:
        remote_state, canon = self.remote_state, self._canon()
        draft = build(remote_state.project._replace(tree=canon.tree), canon)
        if remote_state.open_request and remote_state.locked and (draft.changes or draft.answers):
            cure = "Run this again once it is merged or closed."
            raise MemdraftError(
                f"{remote_state.open_request.url} is {remote_state.locked}, so nothing more is added to it. {cure}"
            )
        add_draft(remote_state, self.pending, canon, draft)

    def _add_memories(self) -> list[PlanItem]:
        """What a person has reopened goes first, whatever the budget."""
        remote_state, memories, canon = self.remote_state, self.reading.memories, self._canon()
        if remote_state.locked:
            return self._plan(canon, 0, ())
        if self.options.everything:
            return self._plan(canon, None, ())
        slots = free_slots(self.pending, remote_state.config.limit if self.options.promote else 0)
        ids = {memory.candidate.id for memory in memories}
        if reopened := ids & {a.id for a in canon.ledger.answers() if a.state == "reopened" and not a.op}:
            self._plan(canon, None, ids - reopened)
            canon = self._canon()
        return self._plan(canon, slots, held_back(remote_state, memories) if slots else ())

    def _plan(self, canon: Canon, limit: int | None, held: Collection[str]) -> list[PlanItem]:
        return add_memories(self.remote_state, self.pending, canon, self.reading.memories, limit, set(held)).items

    def _mark_pending(self) -> None:
        """Planning saw pending entries as part of the canon. To a reader they are proposed."""
        proposals, claimed = self.pending.proposals, set[str]()
        for item in sorted(self.items, key=lambda item: not self._is_source(item)):
            proposal = proposals.get(item.duplicate_of or item.id)
            if not proposal or proposal.op not in FROM_NOTES or item.outcome not in ("known", "redirected", "proposed"):
                continue
            if item.id != proposal.id or item.id in claimed:
                item.close("duplicate", duplicate_of=proposal.id)
            elif proposal.op == SHOW:
                item.close("redirected")
                proposals[item.id] = proposal._replace(change=shown(item, proposal.date).change)
            else:
                item.close("proposed")
            claimed.add(item.id)

    def _is_source(self, item: PlanItem) -> bool:
        return (self.pending.rows.get((item.id, "")) or {}).get("path") == item.memory.candidate.raw_path
