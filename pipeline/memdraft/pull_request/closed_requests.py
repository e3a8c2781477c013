"""What closed and merged pull requests leave behind: their answers, and the queue that waited for them."""

from collections.abc import Iterator, Sequence

from memdraft.canon.ledger import Key, Ledger, read_ledger
from memdraft.errors import FileError
from memdraft.forge.protocol import PullRequest
from memdraft.markdown.inline import digest
from memdraft.model import Classification, LedgerRow
from memdraft.planning.items import PlanItem
from memdraft.planning.wording import title_and_description
from memdraft.pull_request.body import label_of, sentence
from memdraft.pull_request.body_marks import Marker, boxes, identified, marker_of
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.pending import Pending, Rows
from memdraft.pull_request.proposal import FROM_NOTES, propose
from memdraft.pull_request.remote_state import RECENT, RemoteState
from memdraft.reading import read_notes
from memdraft.upkeep.retire_move_restore import change_of


def take_in_finished(pending: Pending, remote_state: RemoteState) -> None:
    """Each branch carries the answers of the one before, so the newest that can be read is enough."""
    pending.after, pending.spent = remote_state.finished_requests[0].number, 0
    for request in remote_state.finished_requests[:RECENT]:
        if request.state == "MERGED":
            _retire_unticked(pending, remote_state, request)
            break
        branch = remote_state.branch_of(request)
        readable = branch if branch and branch.stored else None
        _carry(pending, _refusals(remote_state, request, readable))
        if readable:
            break


def held_back(remote_state: RemoteState, items: Sequence[Classification]) -> set[str]:
    """The memories that were queued behind the last request that was turned down."""
    closed = [request for request in remote_state.finished_requests if request.state == "CLOSED"]
    waiting = {mark for request in closed for mark in (marker_of(request.body) or Marker()).waiting}
    held = {item.candidate.id for item in items if digest(item.candidate.id) in waiting} if waiting else set()
    seen = next(filter(None, (_base_seen(remote_state, request) for request in closed)), None)
    return held | (_memories(remote_state, seen).keys() if seen else set())


def _carry(pending: Pending, refusals: Rows) -> None:
    for proposal in list(pending.proposals.values()):
        if _key(proposal.id, proposal.op) in refusals:
            pending.drop(proposal)
    pending.rows = refusals | pending.rows


def _refusals(remote_state: RemoteState, request: PullRequest, branch: Branch | None) -> Rows:
    """The branch says most. The body stands in where the branch is lost, was emptied, or is older than the body."""
    listed = {proposal.id for proposal in branch.trailers.proposals} if branch else set()
    covered = branch and all(box.id in listed for box in boxes(request.body))
    rows: Rows = {} if covered else {(a.id, a.op): a.to_json() for a in _refused_in_body(remote_state, request)}
    return rows | (_refused_on_branch(remote_state, request, branch) if branch else {})


def _refused_on_branch(remote_state: RemoteState, request: PullRequest, branch: Branch) -> Rows:
    closed = branch.pending(request.number)
    for proposal in list(closed.proposals.values()):
        closed.refuse(proposal, request.number)
    return {key: row for key, row in closed.rows.items() if row and not branch.answered_since(remote_state.canon, key)}


def _refused_in_body(remote_state: RemoteState, request: PullRequest) -> Iterator[LedgerRow]:
    """The notes as they then stood supply the sketch, which keeps a rewording out too."""
    seen = _base_seen(remote_state, request)
    memories, then = _memories(remote_state, seen or remote_state.base), read_ledger(seen) if seen else Ledger({})
    for id, op in _named_in_body(remote_state, request, memories):
        if remote_state.canon.ledger.rows.get((id, op)) == then.rows.get((id, op)):
            state = "proposed" if not op and id in remote_state.canon.by_id else "rejected"
            answer = PlanItem(memories[id]).answer(state) if id in memories and not op else LedgerRow(id, state, op)
            yield answer._replace(pr=request.number)


def _named_in_body(remote_state: RemoteState, request: PullRequest, memories: dict[str, Classification]) -> list[Key]:
    labels = {id: _label(item) for id, item in memories.items()} | _labels_in_canon(remote_state)
    refused = set((marker_of(request.body) or Marker()).refused)
    earlier = [(id, "") for id in memories if digest(id) in refused]
    return earlier + [_key(box.id, box.op) for box in identified(request.body, labels) if box.id]


def _retire_unticked(pending: Pending, remote_state: RemoteState, request: PullRequest) -> None:
    """An entry that was unticked, but merged before a run could take it out, leaves with the next request."""
    if all(box.ticked for box in boxes(request.body)):
        return
    for box in identified(request.body, _labels_in_canon(remote_state)):
        entry = remote_state.canon.by_id.get(box.id)
        if entry and box.op in FROM_NOTES and not box.ticked and not remote_state.canon.ledger.get(box.id, "retire"):
            reason = f"It was unticked in pull request {request.number}, which was merged before it was taken out."
            change = change_of("retire", entry, reason)
            pending.add(
                [propose(change, remote_state.project.today)],
                [LedgerRow(entry.id, "retired")],
                remote_state.canon.ledger,
            )


def _base_seen(remote_state: RemoteState, request: PullRequest) -> CommitTree | None:
    """The base as the request last read it; without its marker, as its branch was last built on it."""
    if not (marker := marker_of(request.body)):
        return branch.start if (branch := remote_state.branch_of(request)) else None
    return (
        CommitTree(remote_state.git, marker.seen)
        if marker.seen and remote_state.remote.fetch_if_kept(marker.seen)
        else None
    )


def _memories(remote_state: RemoteState, tree: CommitTree) -> dict[str, Classification]:
    """Those that are worth keeping, by id."""
    try:
        items = read_notes(remote_state.project._replace(tree=tree), store=False).memories
    except FileError:
        return {}
    return {item.candidate.id: item for item in items if item.route != "discard"}


def _label(item: Classification) -> str:
    title, rest = title_and_description(item)
    return sentence(title, rest.partition("\n")[0])


def _labels_in_canon(remote_state: RemoteState) -> dict[str, str]:
    return {id: label_of(entry.title, entry.text) for id, entry in remote_state.canon.by_id.items()}


def _key(id: str, op: str) -> Key:
    """Where the ledger keeps the answer to a change."""
    return id, "" if op in FROM_NOTES else op
