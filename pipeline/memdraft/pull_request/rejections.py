"""Gather people's answers, from the branch, the body, closed requests and the base, into what is still pending."""

from memdraft.canon.entry import entry_from_text
from memdraft.canon.store import Canon
from memdraft.forge.protocol import PullRequest
from memdraft.markdown.inline import digest
from memdraft.pull_request.body import label_of
from memdraft.pull_request.body_marks import identified
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.closed_requests import take_in_finished
from memdraft.pull_request.commit_trailers import Trailers
from memdraft.pull_request.pending import Pending
from memdraft.pull_request.proposal import SHOW, Proposal
from memdraft.pull_request.remote_state import RemoteState
from memdraft.pull_request.reviewer_edits import conflict


def still_pending(remote_state: RemoteState, branch: Branch | None) -> Pending:
    number = remote_state.open_request.number if remote_state.open_request else 0
    pending = branch.pending(number) if branch else Pending(Trailers(), {})
    if remote_state.open_request:
        _refuse_unticked(pending, remote_state, remote_state.open_request)
    if branch:
        _follow_base(pending, branch, remote_state.canon)
    if remote_state.finished_requests and pending.after < remote_state.finished_requests[0].number:
        take_in_finished(pending, remote_state)
    return pending


def _refuse_unticked(pending: Pending, remote_state: RemoteState, request: PullRequest) -> None:
    changes = (proposal.change for proposal in pending.proposals.values() if proposal.op != SHOW)
    labels = {change.id: label_of(change.title, change.text) for change in changes}
    unticked = {box.id for box in identified(request.body, labels) if not box.ticked}
    for id in sorted(unticked & pending.proposals.keys()):
        pending.refuse(pending.proposals[id], request.number)
    if "" in unticked:
        cure = "If it is ticked again, untick it once more."
        remote_state.warnings.append(f"an unticked box has lost its hidden comment, and fits no one entry. {cure}")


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
    pending.rows = {key: row for key, row in pending.rows.items() if not branch.answered_since(base, key)}


def _is_settled(proposal: Proposal, branch: Branch, base: Canon) -> bool:
    live = proposal.id in base.by_id
    if proposal.op in ("retire", "move", "mark"):
        return not live
    return branch.answered_since(base, (proposal.id, "")) or (live and proposal.id != proposal.change.replaces)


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
