"""One line of the pull request: a change, and what a reviewer should know of it."""

import hashlib
from typing import NamedTuple

from memdraft.canon.entry import entry_from_text
from memdraft.model import Change
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import Plan
from memdraft.planning.wording import title_and_description
from memdraft.screen import screen

SHOW = "show"
"""The `op` of a rule on the agent's conduct, which is listed and changes no file."""
FROM_NOTES = ("add", "replace", SHOW)


class Proposal(NamedTuple):
    change: Change
    date: str
    seal: str = ""
    """A hash of the change as first proposed, which tells whether a person has edited it."""
    untracked: bool = False
    rivals: tuple[str, ...] = ()
    """The ids of the proposals that it contradicts."""
    missing: tuple[str, ...] = ()
    edited: bool = False

    @property
    def id(self) -> str:
        return self.change.id

    @property
    def op(self) -> str:
        return self.change.op

    def without_rival(self, rival: "Proposal") -> "Proposal":
        reason = self.change.reason.replace(f'; it contradicts "{rival.change.title}"', "")
        rivals = tuple(id for id in self.rivals if id != rival.id)
        return self._replace(change=self.change._replace(reason=reason), rivals=rivals)


def seal_of(change: Change) -> str:
    entry = entry_from_text(change.text)
    parts = (change.file, "" if entry.is_page else change.section.casefold(), entry.text)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]


def propose(change: Change, date: str) -> Proposal:
    """The title is the one that will be read back from the branch. A reason may quote what a person typed."""
    reason = change.reason if change.op == "add" else screen(change.reason).text
    return Proposal(change._replace(title=entry_from_text(change.text).title, reason=reason), date, seal_of(change))


def from_case(item: PlanItem, change: Change, date: str) -> Proposal:
    return propose(change, date)._replace(rivals=tuple(rival.id for rival in item.rivals), missing=item.missing[:3])


def shown(item: PlanItem, date: str) -> Proposal:
    title, rest = title_and_description(item.memory)
    return Proposal(Change(SHOW, item.id, "", "", title, rest.strip()[:300], ""), date)


def proposals_of(plan: Plan) -> list[Proposal]:
    date, items = plan.draft.date, {item.id: item for item in plan.proposed}
    changes = [from_case(items[c.id], c, date) if c.id in items else propose(c, date) for c in plan.draft.changes]
    return [*changes, *(shown(item, date) for item in plan.shown)]
