"""Take out of the pending changes all that people have rejected.

A person rejects a change by deleting it on the branch, by unticking its box, or by closing the pull
request. What the base branch has decided since overrides all three. A bot's close rejects nothing.
With no forge, deleting the branch stands for closing the request.
"""

from collections.abc import Iterator, Sequence

from memdraft.canon.archive import latest_first, unarchived, was_moved
from memdraft.canon.entry import Entry, entry_from_text
from memdraft.canon.ledger import Key, Ledger, read_ledger
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.forge.protocol import PullRequest
from memdraft.markdown.inline import digest
from memdraft.model import NOTHING_SETTLED, Classification, LedgerRow, Settled
from memdraft.planning.items import PlanItem
from memdraft.planning.wording import title_and_description
from memdraft.pull_request.body import label_of, title_line
from memdraft.pull_request.body_marks import Marker, boxes, boxes_with_ids, marker_of
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_trailers import Trailers
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.pending import Pending, Rows
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal, ledger_key, propose
from memdraft.pull_request.related import follow_replacement_boxes, retire_replaced
from memdraft.pull_request.remote_state import RECENT, RemoteState
from memdraft.pull_request.reviewer_edits import conflict_error
from memdraft.reading import read_notes
from memdraft.upkeep.retire_move_restore import change_of, restoration_rows


def still_pending(state: RemoteState, branch: Branch | None) -> Pending:
    """Return the changes and ledger rows that remain once every rejection is taken in."""
    pending = branch.pending(state.open_number) if branch else Pending(Trailers(), {})
    if state.open_request:
        _reject_unticked(pending, state, state.open_request)
    if branch:
        _drop_decided_on_base(pending, branch, state.canon)
    if request := state.open_request or state.interrupted:
        follow_replacement_boxes(pending, state.canon, request.body)
    if state.finished_requests and pending.after < state.finished_requests[0].number:
        _add_finished_requests(pending, state)
    if deleted := state.deleted_branch():
        _reject_deleted_branch(pending, deleted, state.canon)
        if pending.rejected:
            cure = "`memdraft reopen` takes that back."
            state.warnings.append(f"'{state.config.branch}' was deleted unmerged, which is a no to its entries. {cure}")
    return pending


def _reject_deleted_branch(pending: Pending, branch: Branch, base: Canon) -> None:
    """Reject all that a deleted branch held, but for what has reached the base."""
    held = branch.pending(0)
    for proposal in list(held.proposals.values()):
        if _is_settled(proposal, branch, base) or _is_in_place(proposal, base):
            held.drop(proposal)
        else:
            held.reject(proposal, 0, closed=True)
            pending.rejected.append(proposal)
    pending.rows |= _undecided_rows(held, branch, base)


def _is_in_place(proposal: Proposal, base: Canon) -> bool:
    """Return whether the base shows the result of a move or a mark, which leave no ledger row to go by."""
    entry, change = base.by_id.get(proposal.id), proposal.change
    if entry and proposal.op == "move":
        return (entry.file, entry.section) == (change.file, change.section)
    if entry and proposal.op == "mark":
        return entry.value("decay") == entry_from_text(change.text).value("decay")
    return False


def _reject_unticked(pending: Pending, state: RemoteState, request: PullRequest) -> None:
    """Reject each proposal whose box is unticked in the request's body."""
    changes = (proposal.change for proposal in pending.proposals.values() if proposal.op != SHOW)
    labels = {change.id: label_of(change.title, change.text) for change in changes}
    unticked = {box.id for box in boxes_with_ids(request.body, labels) if not box.ticked}
    for id in sorted(unticked & pending.proposals.keys()):
        pending.reject(pending.proposals[id], request.number)
    if "" in unticked:
        cure = "If it is ticked again, untick it once more."
        state.warnings.append(f"an unticked box has lost its hidden comment, and fits no one entry. {cure}")


def _drop_decided_on_base(pending: Pending, branch: Branch, base: Canon) -> None:
    """Drop what the base has decided since the branch left it. This is how `reopen` wins."""
    for proposal in list(pending.proposals.values()):
        entry = base.by_id.get(proposal.id)
        if entry and proposal.edited and proposal.id not in branch.start_canon.by_id:
            reviewed = entry_from_text(proposal.change.text)
            if entry.visible != reviewed.visible:  # It reached the base in other words.
                raise conflict_error(proposal.change.file)
        if _is_settled(proposal, branch, base):
            pending.drop(proposal)
        else:
            pending.proposals[proposal.id] = _rebased(proposal, branch, base)
    pending.rows = {key: row for key, row in pending.rows.items() if not branch.decided_on_base(base, key)}


def _is_settled(proposal: Proposal, branch: Branch, base: Canon) -> bool:
    """Return whether the base has already made this change, or decided against it."""
    live = proposal.id in base.by_id
    if proposal.op == "merge":  # Its text is out of date once the base changes either entry.
        pairs = [
            (base.by_id.get(id), branch.start_canon.by_id.get(id)) for id in (proposal.id, proposal.change.replaces)
        ]
        return not all(new and old and new.visible == old.visible for new, old in pairs)
    old = branch.start_canon.by_id.get(proposal.id)
    if proposal.op == "retire" and live and old and old.expires and old.expires != base.by_id[proposal.id].expires:
        return True  # A person gave it another last day.
    if proposal.op in ("retire", "move", "mark"):
        return not live
    return branch.decided_on_base(base, (proposal.id, "")) or (live and proposal.id != proposal.change.replaces)


def _rebased(proposal: Proposal, branch: Branch, base: Canon) -> Proposal:
    """Adjust a proposal to the newer base.

    A move takes along the base's new wording, and a new page is renamed if another file has its name.
    """
    change = proposal.change
    entry = base.by_id.get(proposal.id)
    old = branch.start_canon.by_id.get(proposal.id)
    page = proposal.op != SHOW and entry_from_text(change.text).is_page
    if proposal.op == "move" and entry and old and entry.visible != old.visible:
        if proposal.edited or entry.is_page != page:
            raise conflict_error(entry.file)
        change = change._replace(text=entry.text)
    if page and base.tree.files(change.file) and not branch.start.files(change.file):
        change = change._replace(file=f"{change.file.removesuffix('.md')}-{digest(change.id)}.md")
    return proposal._replace(change=change)


def _add_finished_requests(pending: Pending, state: RemoteState) -> None:
    """Add the rejections made in closed and merged pull requests.

    Each branch carries the rejections of the one before, so the newest that can be read is enough.
    """
    pending.after, pending.spent = state.finished_requests[0].number, 0
    for request in state.finished_requests[:RECENT]:
        if request.state == "MERGED":
            _undo_unticked(pending, state, request)
            retire_replaced(pending, state.canon, request.body, request.number, state.project.today)
            break
        branch = state.branch_of(request)
        readable = branch if branch and branch.stored_trailers else None
        _add_rejected_rows(pending, _rejections(state, request, readable))
        if readable:
            break


def held_back(state: RemoteState, items: Sequence[Classification]) -> set[str]:
    """Return the ids of the memories that were queued when a person closed a pull request unmerged."""
    closed = [request for request in state.finished_requests if request.state == "CLOSED"]
    closed = [request for request in closed if not request.closed_by_bot]
    waiting: set[str] = set()
    for request in closed:
        waiting.update((marker_of(request.body) or Marker()).waiting)
    held = {item.candidate.id for item in items if waiting and digest(item.candidate.id) in waiting}
    for request in closed:
        if seen := _base_seen(state, request):
            return held | _memories(state, seen).keys()
    return held


def _add_rejected_rows(pending: Pending, rejections: Rows) -> None:
    """Add rejected ledger rows to the pending ones, and drop the proposals that they cover."""
    for proposal in list(pending.proposals.values()):
        if ledger_key(proposal.id, proposal.op) in rejections:
            pending.drop(proposal)
    pending.rows = rejections | pending.rows


def _rejections(state: RemoteState, request: PullRequest, branch: Branch | None) -> Rows:
    """Return the ledger rows for all that was rejected by closing a request.

    The branch is the better record. The body fills in where the branch is lost, emptied or out of date.
    """
    rows: Rows = {}
    listed = {proposal.id for proposal in branch.trailers.proposals} if branch else set()
    if not branch or any(box.id not in listed for box in boxes(request.body)):
        rows |= {(row.id, row.op): row.to_json() for row in _rejected_in_body(state, request)}
    if branch:
        rows |= _rejected_on_branch(state, request, branch)
    return rows


def _rejected_on_branch(state: RemoteState, request: PullRequest, branch: Branch) -> Rows:
    """Return the ledger rows that reject all that a closed request's branch held.

    If a bot closed it, they reject only what people had deleted or unticked.
    """
    closed = branch.pending(request.number)
    if request.closed_by_bot:
        _reject_unticked(closed, state, request)
    for proposal in list(closed.proposals.values()):
        if request.closed_by_bot:
            closed.drop(proposal)
        else:
            closed.reject(proposal, request.number, closed=True)
    return _undecided_rows(closed, branch, state.canon)


def _undecided_rows(pending: Pending, branch: Branch, base: Canon) -> Rows:
    return {key: row for key, row in pending.rows.items() if row and not branch.decided_on_base(base, key)}


def _rejected_in_body(state: RemoteState, request: PullRequest) -> Iterator[LedgerRow]:
    """Yield a ledger row for each change that a closed request's body names.

    The notes as they were then supply each row's sketch, which keeps close rewordings out too.
    """
    seen = _base_seen(state, request)
    as_first_released = NOTHING_SETTLED._replace(by_rules=True)
    memories = _memories(state, seen or state.base, as_first_released) | _memories(state, seen or state.base)
    old_ledger = read_ledger(seen) if seen else Ledger({})
    for id, op in _named_in_body(state, request, memories):
        if state.canon.ledger.rows.get((id, op)) != old_ledger.rows.get((id, op)):
            continue  # The base has decided on it since.
        is_rewording = not op and id in state.canon.by_id
        decision = "proposed" if is_rewording else "rejected"
        if id in memories and not op:
            yield PlanItem(memories[id]).to_ledger_row(decision)._replace(pr=request.number, bulk="closed")
        else:
            yield LedgerRow(id, decision, op)._replace(pr=request.number)


def _named_in_body(state: RemoteState, request: PullRequest, memories: dict[str, Classification]) -> list[Key]:
    """List the changes that a closed request's body rejects, by a box or as rejected earlier."""
    labels = {id: _label(item) for id, item in memories.items()} | _labels_in_canon(state)
    refused = set((marker_of(request.body) or Marker()).refused)
    earlier = [(id, "") for id in memories if digest(id) in refused]
    named = [box for box in boxes_with_ids(request.body, labels) if box.id]
    return earlier + [ledger_key(box.id, box.op) for box in named if not (box.ticked and request.closed_by_bot)]


def _undo_unticked(pending: Pending, state: RemoteState, request: PullRequest) -> None:
    """Propose to undo each change that was unticked, but merged before a run took it out."""
    if all(box.ticked for box in boxes(request.body)):
        return
    canon, today = state.canon, state.project.today
    reason = f"It was unticked in pull request {request.number}, which was merged before it was taken out."
    for box in boxes_with_ids(request.body, _labels_in_canon(state)):
        entry = canon.by_id.get(box.id)
        if box.ticked or not box.id:
            continue
        if box.op == "retire" and not entry:
            _restore(pending, state, box.id, f"Its retirement was unticked in pull request {request.number}.")
        elif box.op in FROM_NOTES and entry and not canon.ledger.get(box.id, "retire"):
            replaced = entry.value("replaces") if box.op == "replace" else ""
            if box.op == "replace" and replaced in ("", entry.id) and (old := _archived(canon, entry.id)):
                change = change_of("replace", old, reason)._replace(replaces=entry.id)
                pending.add([propose(change, today)], (), canon.ledger)
                continue
            change = change_of("retire", entry, reason)
            pending.add([propose(change, today)], [LedgerRow(entry.id, "retired")], canon.ledger)
            _restore(pending, state, replaced, f"What replaced it was unticked in pull request {request.number}.")


def _restore(pending: Pending, state: RemoteState, id: str, reason: str) -> None:
    """Propose to bring an entry back from its archive, unless it is back already or a person said no to that."""
    canon, today = state.canon, state.project.today
    old = _archived(canon, id)
    if old and id not in canon.by_id and canon.may_hold(old.file) and not canon.ledger.get(id, "restore"):
        change = change_of("restore", old, reason)
        pending.add([propose(change, today)], restoration_rows(canon, old), canon.ledger)


def _archived(canon: Canon, id: str) -> Entry | None:
    """Return an entry as it was when it last went to an archive."""
    copies = latest_first([copy for copy in canon.archived if copy.id == id and not was_moved(copy)])
    return unarchived(copies[0]) if copies else None


def _base_seen(state: RemoteState, request: PullRequest) -> CommitTree | None:
    """Return the base commit that a request was last planned from, if the remote still has it."""
    marker = marker_of(request.body)
    if not marker:
        branch = state.branch_of(request)
        return branch.start if branch else None
    if marker.seen and state.remote.fetch_if_kept(marker.seen):
        return CommitTree(state.git, marker.seen)
    return None


def _memories(state: RemoteState, tree: CommitTree, settled: Settled | None = None) -> dict[str, Classification]:
    """Return a commit's memories that are worth keeping, by id."""
    try:
        items = read_notes(state.project._replace(tree=tree), store=False, settled=settled).memories
    except FileError:
        return {}
    return {item.candidate.id: item for item in items if item.route != "discard"}


def _label(item: Classification) -> str:
    title, rest = title_and_description(item)
    return title_line(title, rest.partition("\n")[0])


def _labels_in_canon(state: RemoteState) -> dict[str, str]:
    return {id: label_of(entry.title, entry.text) for id, entry in state.canon.by_id.items()}
