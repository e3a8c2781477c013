"""Describe one change under review, with what a reviewer should know about it."""

import hashlib
from typing import NamedTuple

from memdraft.canon.entry import entry_from_text
from memdraft.canon.ledger import Key
from memdraft.model import Change
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import Plan
from memdraft.planning.related import Relative
from memdraft.planning.wording import title_and_description
from memdraft.screen import screen

SHOW = "show"
"""The `op` of a rule on the agent's conduct, which is listed and changes no file."""
FROM_NOTES = ("add", "replace", SHOW)


class Proposal(NamedTuple):
    """A change under review, with the date on which it was first proposed."""

    change: Change
    date: str
    seal: str = ""
    """A hash of the change as first proposed, which tells whether a person has edited it."""
    untracked: bool = False
    """Whether its note is missing from the base branch, so that CI cannot see it."""
    contradictions: tuple[str, ...] = ()
    """The ids of the proposals that it contradicts."""
    missing: tuple[str, ...] = ()
    """Paths that it cites and the repository does not have."""
    edited: bool = False
    """Whether a person has changed it on the branch."""
    relatives: tuple[Relative, ...] = ()
    """What it is related to or replaces, in words. This is worked out on each run, and not stored."""

    @property
    def id(self) -> str:
        """Return the id of the entry that it changes."""
        return self.change.id

    @property
    def op(self) -> str:
        """Return the kind of change, such as `add` or `retire`."""
        return self.change.op

    def without_contradiction(self, other: "Proposal") -> "Proposal":
        """Return this proposal without its mention of one that it contradicted."""
        reason = self.change.reason.replace(f'; it contradicts "{other.change.title}"', "")
        contradictions = tuple(id for id in self.contradictions if id != other.id)
        return self._replace(change=self.change._replace(reason=reason), contradictions=contradictions)


def ledger_key(id: str, op: str) -> Key:
    """Return the key of the ledger row that records the decision on a change."""
    return id, "" if op in FROM_NOTES else op


def seal_of(change: Change) -> str:
    """Hash a change's place and text, so that a later run can tell whether a person edited it."""
    entry = entry_from_text(change.text)
    parts = (change.file, "" if entry.is_page else change.section.casefold(), entry.text)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]


def propose(change: Change, date: str) -> Proposal:
    """Make a proposal from a change.

    Its title is the one that a later run will read from the branch. Its reason is screened, since
    it may quote what a person typed.
    """
    reason = change.reason if change.op == "add" else screen(change.reason).text
    return Proposal(change._replace(title=entry_from_text(change.text).title, reason=reason), date, seal_of(change))


def propose_item(item: PlanItem, change: Change, date: str) -> Proposal:
    """Make a proposal from a planned memory, with its contradictions and missing paths."""
    contradictions = tuple(other.id for other in item.contradictions)
    return propose(change, date)._replace(
        contradictions=contradictions, missing=item.missing[:3], relatives=item.relatives
    )


def propose_rule(item: PlanItem, date: str) -> Proposal:
    """Make the proposal that lists a rule about the agent, for a person to place by hand."""
    title, rest = title_and_description(item.memory)
    return Proposal(Change(SHOW, item.id, "", "", title, rest.strip()[:300], ""), date)


def proposals_of(plan: Plan) -> list[Proposal]:
    """List a plan's changes, and then its rules to place by hand, as proposals."""
    date = plan.draft.date
    items = {item.id: item for item in plan.proposed}
    proposals = []
    for change in plan.draft.changes:
        item = items.get(change.id)
        proposals.append(propose_item(item, change, date) if item else propose(change, date))
    return proposals + [propose_rule(item, date) for item in plan.shown]
