"""Add to what is pending: new memories within the budget, or a draft of upkeep."""

from collections.abc import Collection, Sequence

from memdraft.canon.store import Canon
from memdraft.model import Change, Classification, Draft
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import MAX_SHOWN, Plan, change_for, ledger_rows_for, plan_promotion
from memdraft.pull_request.pending import Pending
from memdraft.pull_request.proposal import SHOW, Proposal, from_case, propose, seal_of, shown
from memdraft.pull_request.remote_state import RemoteState


def free_slots(pending: Pending, limit: int) -> int:
    """A withdrawn entry gives its slot back, even in a request that `--all` took over the limit."""
    taken, freed = (_entries(group) for group in (pending.proposals.values(), pending.withdrawn))
    return max(limit - taken - pending.spent, freed)


def _entries(proposals: Collection[Proposal]) -> int:
    return sum(proposal.op in ("add", "replace") for proposal in proposals)


def add_memories(
    remote_state: RemoteState,
    pending: Pending,
    canon: Canon,
    memories: Sequence[Classification],
    limit: int | None,
    held: set[str],
) -> Plan:
    """`canon` is the base with all that is pending."""
    plan = plan_promotion(remote_state.project, canon, memories, limit, held)
    earlier, today = dict(pending.proposals), remote_state.project.today
    destinations = Destinations(remote_state.project, canon)
    for item, change in zip(plan.proposed, plan.draft.changes, strict=True):
        other = earlier.get(change.replaces)
        if other and (item.edited or other.op != "add"):
            item.close("queued", "the entry that it would replace is still under review")
            continue
        proposal = _as_rival(item, other, destinations, today) if other else from_case(item, change, today)
        pending.add([_traced(proposal, item, remote_state)], ledger_rows_for(item), canon.ledger)
    room = None if limit is None else max(0, MAX_SHOWN - sum(other.op == SHOW for other in earlier.values()))
    for item in plan.shown[:room]:
        pending.add([_traced(shown(item, today), item, remote_state)], [item.answer("shown")], canon.ledger)
    for item in plan.shown[len(plan.shown[:room]) :]:
        item.close("queued", "it is over the budget")
    return plan


def _as_rival(item: PlanItem, other: Proposal, destinations: Destinations, today: str) -> Proposal:
    """What it contradicts is not in the canon yet, so the two stand side by side."""
    item.replaces, item.target = None, destinations.target(item.memory)
    proposal = from_case(item, change_for(item, destinations, today), today)
    return proposal._replace(rivals=(*proposal.rivals, other.id))


def _traced(proposal: Proposal, item: PlanItem, remote_state: RemoteState) -> Proposal:
    return proposal._replace(untracked=is_untracked(item.memory, remote_state))


def is_untracked(memory: Classification, remote_state: RemoteState) -> bool:
    """Whether a run on another machine could not derive it."""
    return not (memory.origin.lines and remote_state.base.files(memory.candidate.raw_path))


def add_draft(remote_state: RemoteState, pending: Pending, canon: Canon, draft: Draft) -> None:
    """A change to an entry that is itself pending amends that proposal."""
    absorbed = {change.id for change in draft.changes if _absorbed(change, pending, remote_state)}
    proposals = [propose(change, draft.date) for change in draft.changes if change.id not in absorbed]
    pending.add(proposals, [answer for answer in draft.answers if answer.id not in absorbed], canon.ledger)


def _absorbed(change: Change, pending: Pending, remote_state: RemoteState) -> bool:
    if not (old := pending.proposals.get(change.id)):
        return False
    arriving = old.op in ("add", "replace", "restore")
    if arriving and change.op == "retire":
        pending.refuse(old, remote_state.open_request.number if remote_state.open_request else 0)
    elif old.op == "retire" and change.op == "restore":
        pending.drop(old)
    elif (arriving or old.op == "move") and change.op in ("move", "mark"):
        moved = old.change._replace(file=change.file, section=change.section, text=change.text)
        pending.proposals[old.id] = old._replace(change=moved, seal=old.seal if old.edited else seal_of(moved))
    else:
        return False
    return True
