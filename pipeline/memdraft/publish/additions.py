"""Add to what is pending: new memories within the budget, or a draft of upkeep."""

from collections.abc import Collection, Sequence

from memdraft.canon.store import Canon
from memdraft.model import Change, Classification, Draft
from memdraft.promote.homes import Homes
from memdraft.promote.outcomes import Case
from memdraft.promote.plan import MAX_SHOWN, Plan, answers_for, change_for, plan_promotion
from memdraft.publish.pending import Pending
from memdraft.publish.proposal import SHOW, Proposal, from_case, propose, seal_of, shown
from memdraft.publish.scene import Scene


def free_slots(pending: Pending, limit: int) -> int:
    """A withdrawn entry gives its slot back, even in a request that `--all` took over the limit."""
    taken, freed = (_entries(group) for group in (pending.proposals.values(), pending.withdrawn))
    return max(limit - taken - pending.spent, freed)


def _entries(proposals: Collection[Proposal]) -> int:
    return sum(proposal.op in ("add", "replace") for proposal in proposals)


def add_memories(
    scene: Scene, pending: Pending, canon: Canon, items: Sequence[Classification], limit: int | None, held: set[str]
) -> Plan:
    """`canon` is the base with all that is pending."""
    plan = plan_promotion(scene.project, canon, items, limit, held)
    earlier, today = dict(pending.proposals), scene.project.today
    homes = Homes(scene.project, canon)
    for case, change in zip(plan.proposed, plan.draft.changes, strict=True):
        other = earlier.get(change.replaces)
        if other and (case.edited or other.op != "add"):
            case.close("queued", "the entry that it would replace is still under review")
            continue
        proposal = _as_rival(case, other, homes, today) if other else from_case(case, change, today)
        pending.add([_traced(proposal, case, scene)], answers_for(case), canon.ledger)
    room = None if limit is None else max(0, MAX_SHOWN - sum(other.op == SHOW for other in earlier.values()))
    for case in plan.shown[:room]:
        pending.add([_traced(shown(case, today), case, scene)], [case.answer("shown")], canon.ledger)
    for case in plan.shown[len(plan.shown[:room]) :]:
        case.close("queued", "it is over the budget")
    return plan


def _as_rival(case: Case, other: Proposal, homes: Homes, today: str) -> Proposal:
    """What it contradicts is not in the canon yet, so the two stand side by side."""
    case.replaces, case.target = None, homes.target(case.item)
    proposal = from_case(case, change_for(case, homes, today), today)
    return proposal._replace(rivals=(*proposal.rivals, other.id))


def _traced(proposal: Proposal, case: Case, scene: Scene) -> Proposal:
    return proposal._replace(untracked=is_untracked(case.item, scene))


def is_untracked(item: Classification, scene: Scene) -> bool:
    """Whether a run on another machine could not derive it."""
    return not (item.origin.lines and scene.base.files(item.candidate.raw_path))


def add_draft(scene: Scene, pending: Pending, canon: Canon, draft: Draft) -> None:
    """A change to an entry that is itself pending amends that proposal."""
    absorbed = {change.id for change in draft.changes if _absorbed(change, pending, scene)}
    proposals = [propose(change, draft.date) for change in draft.changes if change.id not in absorbed]
    pending.add(proposals, [answer for answer in draft.answers if answer.id not in absorbed], canon.ledger)


def _absorbed(change: Change, pending: Pending, scene: Scene) -> bool:
    if not (old := pending.proposals.get(change.id)):
        return False
    arriving = old.op in ("add", "replace", "restore")
    if arriving and change.op == "retire":
        pending.refuse(old, scene.open.number if scene.open else 0)
    elif old.op == "retire" and change.op == "restore":
        pending.drop(old)
    elif (arriving or old.op == "move") and change.op in ("move", "mark"):
        moved = old.change._replace(file=change.file, section=change.section, text=change.text)
        pending.proposals[old.id] = old._replace(change=moved, seal=old.seal if old.edited else seal_of(moved))
    else:
        return False
    return True
