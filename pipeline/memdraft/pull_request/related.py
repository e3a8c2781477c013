"""Take in the reviewer's answers on related entries, and keep the questions in step with the notes.

Under each related pair the body has a box, unticked, that lets the new entry replace the old one.
Merging with that box unticked keeps both, and unticking the new entry keeps the old one alone.
"""

from collections.abc import Sequence

from memdraft.canon.store import Canon
from memdraft.model import Classification, present
from memdraft.planning.items import PlanItem
from memdraft.planning.related import Relatives, as_replacement
from memdraft.planning.reviewer_questions import TAKEN_BACK
from memdraft.pull_request.body_marks import boxes, replacement_boxes
from memdraft.pull_request.pending import Pending
from memdraft.pull_request.proposal import propose, seal_of
from memdraft.upkeep.retire_move_restore import change_of, retirement_rows


def follow_replacement_boxes(pending: Pending, base: Canon, body: str) -> None:
    """Make each new entry replace the related one whose box is ticked, or stand beside it again if none is."""
    offers = replacement_boxes(body)
    for proposal in list(pending.proposals.values()):
        change = proposal.change
        offered = [id for id in change.related if (change.id, id) in offers]
        if not offered or change.op not in ("add", "replace"):
            continue
        taken = {*pending.proposals, *(other.change.replaces for other in pending.proposals.values())}
        free = [id for id in offered if id in base.by_id and (id == change.replaces or id not in taken)]
        chosen = next((id for id in free if offers[change.id, id]), "")
        if chosen == change.replaces:
            continue
        pending.rows.pop((change.replaces, ""), None)
        change = as_replacement(change, chosen)
        proposal = proposal._replace(change=change, seal=proposal.seal if proposal.edited else seal_of(change))
        pending.add([proposal], retirement_rows(base, base.by_id[chosen])[:1] if chosen else (), base.ledger)


def retire_replaced(pending: Pending, base: Canon, body: str, number: int, today: str) -> None:
    """Propose to retire each entry whose box was ticked in a request that was merged before a run saw it."""
    unticked = {box.id for box in boxes(body) if not box.ticked}
    for (new_id, old_id), ticked in replacement_boxes(body).items():
        new, old = base.by_id.get(new_id), base.by_id.get(old_id)
        if ticked and new and old and new_id not in unticked and not base.ledger.get(old_id, "retire"):
            reason = f'A reviewer chose "{new.title}" in its place, in pull request {number}.'
            pending.add([propose(change_of("retire", old, reason), today)], retirement_rows(base, old), base.ledger)


def withdraw_if_said_again(pending: Pending, memories: Sequence[Classification]) -> None:
    """Withdraw the retirement of each entry whose note has its memory back."""
    asked = [p for p in pending.proposals.values() if p.op == "retire" and p.change.reason.startswith(TAKEN_BACK)]
    said = {memory.candidate.id for memory in memories if memory.origin.shape != "outdated"} if asked else set()
    for proposal in asked:
        if proposal.id in said:
            pending.withdraw(proposal)


def describe_related(pending: Pending, base: Canon, items: Sequence[PlanItem]) -> None:
    """Give each proposal the words of what it is related to, and note in its ledger row that the pair was shown."""
    relatives = Relatives(base, items, [proposal.change for proposal in pending.proposals.values()])
    for id, proposal in pending.proposals.items():
        shown = relatives.of(proposal.change)
        pending.proposals[id] = proposal._replace(relatives=shown)
        row = pending.rows.get((id, ""))
        if row and proposal.op == "add" and shown:
            beside = "\n".join(proposal.change.related)
            pending.rows[id, ""] = row | present(beside=beside)
