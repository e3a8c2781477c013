"""What closed and merged pull requests leave behind: their answers, and the queue that waited for them."""

from collections.abc import Iterator, Sequence

from memdraft.canon.ledger import Key, Ledger, read_ledger
from memdraft.errors import FileError
from memdraft.model import Answer, Classification
from memdraft.promote.compose import title_and_description
from memdraft.promote.lifecycle import change_of
from memdraft.promote.outcomes import Case
from memdraft.publish.body import label_of, sentence
from memdraft.publish.body_marks import Marker, boxes, identified, marker_of
from memdraft.publish.branch import Branch
from memdraft.publish.github import Request
from memdraft.publish.pending import Pending, Rows
from memdraft.publish.proposal import FROM_NOTES, propose
from memdraft.publish.scene import RECENT, Scene
from memdraft.publish.snapshot import Snapshot
from memdraft.reading import read_notes
from memdraft.text.inline import digest


def take_in_finished(pending: Pending, scene: Scene) -> None:
    """Each branch carries the answers of the one before, so the newest that can be read is enough."""
    pending.after, pending.spent = scene.finished[0].number, 0
    for request in scene.finished[:RECENT]:
        if request.state == "MERGED":
            _retire_unticked(pending, scene, request)
            break
        branch = scene.branch_of(request)
        readable = branch if branch and branch.stored else None
        _carry(pending, _refusals(scene, request, readable))
        if readable:
            break


def held_back(scene: Scene, items: Sequence[Classification]) -> set[str]:
    """The memories that were queued behind the last request that was turned down."""
    closed = [request for request in scene.finished if request.state == "CLOSED"]
    waiting = {mark for request in closed for mark in (marker_of(request.body) or Marker()).waiting}
    held = {item.candidate.id for item in items if digest(item.candidate.id) in waiting} if waiting else set()
    seen = next(filter(None, (_base_seen(scene, request) for request in closed)), None)
    return held | (_memories(scene, seen).keys() if seen else set())


def _carry(pending: Pending, refusals: Rows) -> None:
    for proposal in list(pending.proposals.values()):
        if _key(proposal.id, proposal.op) in refusals:
            pending.drop(proposal)
    pending.rows = refusals | pending.rows


def _refusals(scene: Scene, request: Request, branch: Branch | None) -> Rows:
    """The branch says most. The body stands in where the branch is lost, was emptied, or is older than the body."""
    listed = {proposal.id for proposal in branch.manifest.proposals} if branch else set()
    covered = branch and all(box.id in listed for box in boxes(request.body))
    rows: Rows = {} if covered else {(a.id, a.op): a.to_json() for a in _refused_in_body(scene, request)}
    return rows | (_refused_on_branch(scene, request, branch) if branch else {})


def _refused_on_branch(scene: Scene, request: Request, branch: Branch) -> Rows:
    closed = branch.pending(request.number)
    for proposal in list(closed.proposals.values()):
        closed.refuse(proposal, request.number)
    return {key: row for key, row in closed.rows.items() if row and not branch.answered_since(scene.canon, key)}


def _refused_in_body(scene: Scene, request: Request) -> Iterator[Answer]:
    """The notes as they then stood supply the sketch, which keeps a rewording out too."""
    seen = _base_seen(scene, request)
    memories, then = _memories(scene, seen or scene.base), read_ledger(seen) if seen else Ledger({})
    for id, op in _named_in_body(scene, request, memories):
        if scene.canon.ledger.rows.get((id, op)) == then.rows.get((id, op)):
            state = "proposed" if not op and id in scene.canon.by_id else "rejected"
            answer = Case(memories[id]).answer(state) if id in memories and not op else Answer(id, state, op)
            yield answer._replace(pr=request.number)


def _named_in_body(scene: Scene, request: Request, memories: dict[str, Classification]) -> list[Key]:
    labels = {id: _label(item) for id, item in memories.items()} | _labels_in_canon(scene)
    refused = set((marker_of(request.body) or Marker()).refused)
    earlier = [(id, "") for id in memories if digest(id) in refused]
    return earlier + [_key(box.id, box.op) for box in identified(request.body, labels) if box.id]


def _retire_unticked(pending: Pending, scene: Scene, request: Request) -> None:
    """An entry that was unticked, but merged before a run could take it out, leaves with the next request."""
    if all(box.ticked for box in boxes(request.body)):
        return
    for box in identified(request.body, _labels_in_canon(scene)):
        entry = scene.canon.by_id.get(box.id)
        if entry and box.op in FROM_NOTES and not box.ticked and not scene.canon.ledger.get(box.id, "retire"):
            reason = f"It was unticked in pull request {request.number}, which was merged before it was taken out."
            change = change_of("retire", entry, reason)
            pending.add([propose(change, scene.project.today)], [Answer(entry.id, "retired")], scene.canon.ledger)


def _base_seen(scene: Scene, request: Request) -> Snapshot | None:
    """The base as the request last read it; without its marker, as its branch was last built on it."""
    if not (marker := marker_of(request.body)):
        return branch.start if (branch := scene.branch_of(request)) else None
    return Snapshot(scene.remote.git, marker.seen) if marker.seen and scene.remote.fetch_files(marker.seen) else None


def _memories(scene: Scene, tree: Snapshot) -> dict[str, Classification]:
    """Those that are worth keeping, by id."""
    try:
        items = read_notes(scene.project._replace(tree=tree), store=False).items
    except FileError:
        return {}
    return {item.candidate.id: item for item in items if item.route != "discard"}


def _label(item: Classification) -> str:
    title, rest = title_and_description(item)
    return sentence(title, rest.partition("\n")[0])


def _labels_in_canon(scene: Scene) -> dict[str, str]:
    return {id: label_of(entry.title, entry.text) for id, entry in scene.canon.by_id.items()}


def _key(id: str, op: str) -> Key:
    """Where the ledger keeps the answer to a change."""
    return id, "" if op in FROM_NOTES else op
