"""Plan the pull request's next state: what stays, what is withdrawn and what is added. Nothing is pushed here."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.export.sync import Exports
from memdraft.model import Change, Classification, Draft, LedgerRow
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import WAITS, PlanItem
from memdraft.planning.missing_entries import Absence, find_absences, noticed_rows
from memdraft.planning.promotion import MAX_SHOWN, Plan, change_for, ledger_rows_for, plan_promotion
from memdraft.planning.reviewer_questions import retirements_of, with_questions
from memdraft.project import Project
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.exports import with_exports
from memdraft.pull_request.pending import Pending, replay
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal, propose, propose_item, propose_rule, seal_of
from memdraft.pull_request.rejections import held_back, still_pending
from memdraft.pull_request.related import describe_related, follow_replacement_boxes, withdraw_if_said_again
from memdraft.pull_request.remote_state import RemoteState
from memdraft.pull_request.reviewer_edits import ReviewerEdits
from memdraft.pull_request.source_notes import LocalNotes, WithUntracked, withdraw_stale
from memdraft.reading import NotesRead, read_notes


class PublishOptions(NamedTuple):
    """What a command asks of the pull request."""

    promote: bool = False
    """Add new memories, up to `promote.limit`."""
    everything: bool = False
    """Add them all, whatever the limit."""
    untracked: bool = False
    """Read untracked and ignored notes too."""
    external: NotesRead | None = None
    """Memories to use in place of the notes'."""
    build: Callable[[Project, Canon], Draft] | None = None
    """Makes other changes, such as a retirement, given the canon with all that is pending."""
    dry_run: bool = False


class Update:
    """The next state of the pull request. `pending` lists its changes, and `tree` holds its files."""

    def __init__(self, state: RemoteState, options: PublishOptions) -> None:
        self.remote_state, self.options = state, options
        self.branch = branch = state.rolling_branch()
        _check_base(state, branch)
        self.reviewer_edits = ReviewerEdits(branch) if branch and branch.has_reviewer_commits else None
        self.pending = still_pending(state, branch)
        self.local = LocalNotes(state)
        self.reading = self._read()
        if branch:
            withdraw_stale(self.pending, branch, state.config, self.reading)
            withdraw_if_said_again(self.pending, self.reading.memories)
        if not state.forge and not self.pending.proposals:
            self.pending.spent = 0  # The review is over, as when an emptied request is closed.
        if options.build:
            self._add_draft(options.build)
        if options.external:
            self.reading = options.external
        self.items = self._add_memories()
        if state.interrupted:  # Only now are the entries of a branch that is lost proposed again.
            follow_replacement_boxes(self.pending, state.canon, state.interrupted.body)
        self._mark_pending()
        describe_related(self.pending, state.canon, self.items)
        self.absences = self._record_absences()
        self.tree = self._build_tree()
        self.exports: Exports | None = None
        if not self.is_empty:  # Exports alone are nothing to review, and would reopen a closed request for ever.
            self.tree, self.exports = with_exports(state.project, self.tree)
            state.warnings += [f"on the rolling branch, {problem}" for problem in self.exports.blocked]

    def _record_absences(self) -> list[Absence]:
        """Find what the base has lost, and record the deletions among it if there is something to review."""
        base, pending = self.remote_state.canon, self.pending
        absences = [found for found in find_absences(base, self.items) if found.id not in pending.proposals]
        if pending.proposals and not self.remote_state.locked:
            pending.add([], noticed_rows(absences), base.ledger)
        return absences

    def _build_tree(self) -> CommitTree:
        """Return the base's files with the pending changes, the reviewers' edits and the ledger applied."""
        state = self.remote_state
        tree = replay(state.base, state.config, self.pending.proposals.values())
        if self.reviewer_edits:
            tree = self.reviewer_edits.merged_into(tree, state.config)
        return self.pending.with_ledger(tree, state.canon.ledger)

    @property
    def is_empty(self) -> bool:
        """Return whether there is nothing to review: no proposal, and no changed file but the ledger."""
        if self.pending.proposals:
            return False
        return self.tree.since(self.remote_state.base).keys() <= {self.tree.real(LEDGER)}

    @property
    def needs_push(self) -> bool:
        """Return whether the branch must change. A newer base alone is no reason, unless both changed one file."""
        state, branch = self.remote_state, self.branch
        is_under_review = state.open_request or not state.forge
        if not branch or (self.is_empty and not is_under_review):
            return not self.is_empty
        if branch.is_on_other_base or not state.tip:
            return True
        if not branch.stored_trailers or branch.stored_trailers.text() != self.pending.trailers.text():
            return True
        on_branch = branch.tip.since(branch.start)
        on_base = state.base.since(branch.start)
        if on_branch.keys() & on_base.keys():
            return True
        return on_branch != self.tree.since(state.base)

    def _read(self) -> NotesRead:
        """Read the base's notes, and the untracked ones if they were asked for."""
        state = self.remote_state
        untracked = self.local.untracked if self.options.untracked else set()
        tree = WithUntracked(state.base, state.local.tree, untracked)
        settled = self.pending.laid_over(state.canon.ledger).settled()
        return read_notes(state.project._replace(tree=tree), store=not self.options.dry_run, settled=settled)

    def _canon(self) -> Canon:
        return Canon(self._build_tree(), self.remote_state.config)

    def _add_draft(self, build: Callable[[Project, Canon], Draft]) -> None:
        state, canon = self.remote_state, self._canon()
        draft = build(state.project._replace(tree=canon.tree), canon)
        if state.open_request and state.locked and (draft.changes or draft.answers):
            cure = "Run this again once it is merged or closed."
            raise MemdraftError(f"{state.open_request.url} is {state.locked}, so nothing more is added to it. {cure}")
        _propose_draft(state, self.pending, canon, draft)

    def _add_memories(self) -> list[PlanItem]:
        """Add the memories that there is room for. Those that a person reopened go in whatever the limit."""
        state, memories, canon = self.remote_state, self.reading.memories, self._canon()
        if state.locked:
            return self._plan(canon, 0, ())
        if self.options.everything:
            return self._plan(canon, None, ())
        slots = _free_slots(self.pending, state.config.limit if self.options.promote else 0)
        ids = {memory.candidate.id for memory in memories}
        reopened = ids & {row.id for row in canon.ledger.answers() if row.state == "reopened" and not row.op}
        if reopened:
            self._plan(canon, None, ids - reopened)
            canon = self._canon()
        held = held_back(state, memories) if slots else ()
        return self._plan(canon, slots, held)

    def _plan(self, canon: Canon, limit: int | None, held: Collection[str]) -> list[PlanItem]:
        state = self.remote_state
        memories, store = self.reading.memories, not self.options.dry_run
        plan = plan_promotion(state.project, canon, memories, limit, set(held), merged=state.canon.ledger, store=store)
        if limit != 0 or (self.options.promote and not state.locked):
            plan = with_questions(state.project, canon, plan, store=store, pending=self.pending.proposals)
        _propose_plan(state, self.pending, canon, plan, limit)
        return plan.items

    def _mark_pending(self) -> None:
        """Report pending entries as proposed, since planning saw them as part of the canon."""
        proposals = self.pending.proposals
        claimed: set[str] = set()
        for item in sorted(self.items, key=lambda item: not self._is_source(item)):
            proposal = proposals.get(item.duplicate_of or item.id)
            if not proposal or proposal.op not in FROM_NOTES or item.outcome not in ("known", "redirected", "proposed"):
                continue
            if item.id != proposal.id or item.id in claimed:
                item.close("duplicate", duplicate_of=proposal.id)
            elif proposal.op == SHOW:
                item.close("redirected")
                proposals[item.id] = proposal._replace(change=propose_rule(item, proposal.date).change)
            else:
                item.close("proposed")
            claimed.add(item.id)

    def _is_source(self, item: PlanItem) -> bool:
        """Return whether a pending entry with this id came from this very note."""
        row = self.pending.rows.get((item.id, "")) or {}
        return row.get("path") == item.memory.candidate.raw_path


def _check_base(state: RemoteState, branch: Branch | None) -> None:
    """Refuse to move to another base what people have worked on or accepted for the old one."""
    request, base, name = state.open_request, state.base_name, state.config.branch
    if request and state.needs_retarget and state.locked:
        cure = "Merge it, point it at the new base, or set pr.base back. Nothing was pushed."
        raise MemdraftError(f"{request.url} is {state.locked} for '{request.base}', but the base is '{base}'. {cure}")
    if branch and branch.is_on_other_base and branch.has_reviewer_commits:
        rebase = f"git rebase --onto {state.remote.name}/{base} {branch.start.commit[:12]} {name}"
        raise MemdraftError(
            f"'{name}' holds a person's commits, on top of history that '{base}' does not have. "
            f"Move them with `{rebase}` and push, or set pr.base back. Nothing was pushed."
        )


def _free_slots(pending: Pending, limit: int) -> int:
    """Return how many more entries the pull request may take.

    A rejected entry still counts against the limit. A withdrawn one makes room for another, even in
    a request that `--all` took over the limit.
    """
    taken = _count_entries(pending.proposals.values())
    freed = _count_entries(pending.withdrawn)
    return max(limit - taken - pending.spent, freed)


def _count_entries(proposals: Collection[Proposal]) -> int:
    return sum(proposal.op in ("add", "replace") for proposal in proposals)


def _propose_plan(state: RemoteState, pending: Pending, canon: Canon, plan: Plan, limit: int | None) -> None:
    """Add a plan's proposals. `canon` is the base with all that is pending."""
    earlier, today = dict(pending.proposals), state.project.today
    destinations = Destinations(state.project, canon)
    for item, change in zip(plan.proposed, plan.draft.changes, strict=False):
        other = earlier.get(change.replaces)
        if other and (item.edited or other.op != "add"):
            item.close("queued", "the entry that it would replace is still under review")
            continue
        proposal = _beside_pending(item, other, destinations, today) if other else propose_item(item, change, today)
        pending.add([_flag_untracked(proposal, item, state)], ledger_rows_for(item), canon.ledger)
    already_shown = sum(other.op == SHOW for other in earlier.values())
    room = len(plan.shown) if limit is None else max(0, MAX_SHOWN - already_shown)
    for item in plan.shown[:room]:
        rule = _flag_untracked(propose_rule(item, today), item, state)
        pending.add([rule], [item.to_ledger_row("shown")], canon.ledger)
    for item in plan.shown[room:]:
        item.close("queued", WAITS["overBudget"])
    for change in retirements_of(plan):
        pending.add([propose(change, today)], [LedgerRow(change.id, "retired")], canon.ledger)


def _beside_pending(item: PlanItem, other: Proposal, destinations: Destinations, today: str) -> Proposal:
    """Propose a memory beside the pending entry that it would replace, for the reviewer to choose."""
    item.replaces, item.target = None, destinations.target(item.memory)
    proposal = propose_item(item, change_for(item, destinations, today), today)
    if item.fuller:
        return proposal._replace(change=proposal.change._replace(related=(other.id,)))
    return proposal._replace(contradictions=(*proposal.contradictions, other.id))


def _flag_untracked(proposal: Proposal, item: PlanItem, state: RemoteState) -> Proposal:
    return proposal._replace(untracked=is_untracked(item.memory, state))


def is_untracked(memory: Classification, state: RemoteState) -> bool:
    """Return whether a memory's note is missing from the base, so that other machines cannot see it."""
    return not (memory.origin.lines and state.base.files(memory.candidate.raw_path))


def _propose_draft(state: RemoteState, pending: Pending, canon: Canon, draft: Draft) -> None:
    """Add a draft's changes, such as retirements. A change to a pending entry amends that proposal."""
    amended = {change.id for change in draft.changes if _amend_pending(change, pending, state)}
    proposals = [propose(change, draft.date) for change in draft.changes if change.id not in amended]
    pending.add(proposals, [row for row in draft.answers if row.id not in amended], canon.ledger)


def _amend_pending(change: Change, pending: Pending, state: RemoteState) -> bool:
    """Apply a change to the pending proposal for the same entry, and return whether that was possible."""
    if not (old := pending.proposals.get(change.id)):
        return False
    arriving = old.op in ("add", "replace", "restore")
    if arriving and change.op == "retire":
        pending.reject(old, state.open_number)
    elif old.op == "retire" and change.op == "restore":
        pending.drop(old)
    elif (arriving or old.op == "move") and change.op in ("move", "mark"):
        moved = old.change._replace(file=change.file, section=change.section, text=change.text)
        pending.proposals[old.id] = old._replace(change=moved, seal=old.seal if old.edited else seal_of(moved))
    else:
        return False
    return True
