"""Gather people's answers, from the branch, the body, closed requests and the base, into what is still pending."""

from memdraft.canon.entry import entry_from_text
from memdraft.canon.store import Canon
from memdraft.model import Answer, Change
from memdraft.publish.body_marks import boxes, unticked
from memdraft.publish.branch import Branch
from memdraft.publish.github import Request
from memdraft.publish.handiwork import conflict
from memdraft.publish.manifest import Manifest
from memdraft.publish.pending import Pending, Rows
from memdraft.publish.proposal import FROM_NOTES, SHOW, Proposal, propose
from memdraft.publish.scene import RECENT, Scene
from memdraft.text.inline import digest


def still_pending(scene: Scene, branch: Branch | None) -> Pending:
    number = scene.open.number if scene.open else 0
    pending = branch.pending(number) if branch else Pending(Manifest(), {})
    for id in sorted(unticked(scene.open.body) & pending.proposals.keys()) if scene.open else ():
        pending.refuse(pending.proposals[id], number)
    if branch:
        _follow_base(pending, branch, scene.canon)
    if scene.finished and pending.after < scene.finished[0].number:
        _take_in_finished(pending, scene)
    return pending


def _take_in_finished(pending: Pending, scene: Scene) -> None:
    """Each request carries the answers of the one before, so the newest that can be read is enough."""
    pending.after, pending.spent = scene.finished[0].number, 0
    for request in scene.finished[:RECENT]:
        if request.state == "MERGED":
            return _retire_unticked(pending, scene, request)
        branch = scene.branch_of(request)
        rows = _refusals(branch, request, scene.canon) if branch and branch.stored else _boxes(request, scene.canon)
        for proposal in list(pending.proposals.values()):
            if (proposal.id, "" if proposal.op in FROM_NOTES else proposal.op) in rows:
                pending.drop(proposal)
        pending.rows = rows | pending.rows
        if branch and branch.stored:
            return None
    return None


def _refusals(branch: Branch, request: Request, base: Canon) -> Rows:
    closed = branch.pending(request.number)
    for proposal in list(closed.proposals.values()):
        closed.refuse(proposal, request.number)
    return {key: row for key, row in closed.rows.items() if row and not _answered_since(branch, base, key)}


def _boxes(request: Request, base: Canon) -> Rows:
    """The branch was emptied or is lost, and the body is all that is left of the request."""
    pending = Pending(Manifest(), {})
    for box in boxes(request.body):
        op = "" if box.op in FROM_NOTES else box.op
        if not base.ledger.get(box.id, op):
            pending.add((), [Answer(box.id, "rejected", op, pr=request.number)], base.ledger)
    return pending.rows


def _retire_unticked(pending: Pending, scene: Scene, request: Request) -> None:
    """An entry that was unticked, but merged before a run could take it out, leaves with the next request."""
    for box in boxes(request.body):
        entry = scene.canon.by_id.get(box.id)
        if entry and box.op in FROM_NOTES and not box.ticked and not scene.canon.ledger.get(box.id, "retire"):
            reason = f"It was unticked in pull request {request.number}, which was merged before it was taken out."
            change = Change("retire", entry.id, entry.file, entry.section, entry.title, entry.text, reason)
            pending.add([propose(change, scene.project.today)], [Answer(entry.id, "retired")], scene.canon.ledger)


def _answered_since(branch: Branch, base: Canon, key: tuple[str, str]) -> bool:
    return base.ledger.rows.get(key) != branch.before.ledger.rows.get(key)


def _follow_base(pending: Pending, branch: Branch, base: Canon) -> None:
    """What the base has settled since the branch left it is the later word: that is how `reopen` wins."""
    for proposal in list(pending.proposals.values()):
        entry, old = base.by_id.get(proposal.id), branch.before.by_id.get(proposal.id)
        if proposal.edited and entry and not old and entry.visible != entry_from_text(proposal.change.text).visible:
            raise conflict(proposal.change.file)
        if _is_settled(proposal, branch, base):
            pending.drop(proposal)
        else:
            pending.proposals[proposal.id] = _refreshed(proposal, branch, base)
    pending.rows = {key: row for key, row in pending.rows.items() if not _answered_since(branch, base, key)}


def _is_settled(proposal: Proposal, branch: Branch, base: Canon) -> bool:
    live = proposal.id in base.by_id
    if proposal.op in ("retire", "move", "mark"):
        return not live
    return _answered_since(branch, base, (proposal.id, "")) or (live and proposal.id != proposal.change.replaces)


def _refreshed(proposal: Proposal, branch: Branch, base: Canon) -> Proposal:
    """A move takes along the base's new wording, and a new page gives way to a file that has taken its name."""
    change, entry, old = proposal.change, base.by_id.get(proposal.id), branch.before.by_id.get(proposal.id)
    page = proposal.op != SHOW and entry_from_text(change.text).is_page
    if proposal.op == "move" and entry and old and entry.visible != old.visible:
        if proposal.edited or entry.is_page != page:
            raise conflict(entry.file)
        change = change._replace(text=entry.text)
    if page and base.tree.files(change.file) and not branch.start.files(change.file):
        change = change._replace(file=f"{change.file.removesuffix('.md')}-{digest(change.id)}.md")
    return proposal._replace(change=change)
