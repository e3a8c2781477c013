"""The draft of `decay`: uses folded in, unused entries marked and then retired, and deleted rules retired."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.canon.usage import read_uses
from memdraft.evidence.paths import Evidence
from memdraft.ingest.sources import note_places
from memdraft.model import Answer, Change, Draft
from memdraft.project import Project
from memdraft.promote.ageing import Fate, days_after, fate, is_spared
from memdraft.promote.lifecycle import change_of, retired_answers
from memdraft.promote.support import cases_of, supporters
from memdraft.promote.uses import last_used, promoted_on, use_count, with_uses
from memdraft.reading import Reading
from memdraft.text.inline import counted
from memdraft.tree import is_under

RULE_SOURCES = {"cursor": "Cursor", "copilot": "Copilot"}
DORMANT, USES = "dormant", "uses"
"""The two sorts of mark. The ledger's line keeps the sort as its `digest`, so that a no to one is no answer to both."""


class Step(NamedTuple):
    """What is due for one entry."""

    entry: Entry
    outlook: Fate | None = None
    change: Change | None = None
    sort: str = ""
    """Of a mark."""


class Decay(NamedTuple):
    draft: Draft
    notices: list[tuple[Entry, Fate]]
    """What falls due within the days of grace."""
    use_logged: bool
    waiting: int
    """How many retirements and dormant marks are over the budget."""


def plan_decay(project: Project, canon: Canon, merged: Canon, reading: Reading, *, everything: bool = False) -> Decay:
    """`merged` is `canon` without what is still under review. Entries without a comment are left as they are."""
    survey = Survey(project, canon, merged, reading, refused_too=everything)
    steps = list(map(survey.step, survey.tracked, survey.used))
    slots = max(project.config.limit - _losses_under_review(canon, merged), 0)
    waiting = set() if everything else _over_budget(steps, slots)
    steps = [step for step in steps if step.entry.id not in waiting]
    changes = tuple(step.change for step in steps if step.change)
    answers = tuple(answer for step in steps for answer in _answers(canon, step))
    soon = days_after(project.today, project.config.grace_days)
    notices = [(step.entry, step.outlook) for step in steps if step.outlook and "" < step.outlook.due <= soon]
    return Decay(Draft(project.today, changes, answers), notices, survey.use_logged, len(waiting))


def _losses_under_review(canon: Canon, merged: Canon) -> int:
    replaced = {entry.value("replaces") for entry in canon.entries}
    retired = merged.by_id.keys() - canon.by_id.keys() - replaced
    return len(retired) + sum(_is_newly_dormant(entry, merged) for entry in canon.entries)


def _is_newly_dormant(entry: Entry, merged: Canon) -> bool:
    old = merged.by_id.get(entry.id)
    return old is not None and entry.value("decay") == "dormant" != old.value("decay")


def _over_budget(steps: Sequence[Step], limit: int) -> set[str]:
    """Deleted rules go first, then the longest unused. To count a use takes nothing away, so it needs no slot."""
    losses = [step for step in steps if step.change and step.sort != USES]
    losses.sort(key=lambda step: (step.sort == DORMANT, -step.outlook.idle if step.outlook else -math.inf))
    return {step.entry.id for step in losses[limit:]}


def _answers(canon: Canon, step: Step) -> tuple[Answer, ...]:
    if not step.sort:
        return retired_answers(canon, step.entry) if step.change else ()
    earlier = canon.ledger.get(step.entry.id, "mark")
    state = "reopened" if earlier and earlier.state != "proposed" else "proposed"
    return (Answer(step.entry.id, state, "mark", digest=step.sort),)


class Survey:
    def __init__(self, project: Project, canon: Canon, merged: Canon, reading: Reading, *, refused_too: bool) -> None:
        self.project, self.canon, self.merged, self.refused_too = project, canon, merged, refused_too
        self.evidence = Evidence(project)
        cases, self.log = cases_of(project, canon, reading.items), read_uses(project.root)
        self.said = supporters(canon, cases)
        self.still_noted = {*self.said, *(case.replaces.id for case in cases if case.replaces and case.edited)}
        self.unread = {problem.path for problem in reading.problems} | {finding.path for finding in reading.findings}
        self.tracked = [e for e in canon.entries if e.meta and canon.by_id[e.id] is e and e.id in merged.by_id]
        self.used = list(map(self._with_uses, self.tracked))
        self.use_logged = bool(self.log) or any(use_count(e) or last_used(e) for e in (*self.used, *canon.archived))

    def step(self, entry: Entry, used: Entry) -> Step:
        if (rule := self._deleted_rule(entry)) and not self._refusal(entry, "retire"):
            return Step(entry, None, change_of("retire", entry, rule))
        refusal = self._refusal(entry, "mark")
        if refusal and refusal.digest != USES:
            return Step(entry)
        outlook = self._fate(used)
        if outlook and outlook.state == "archived":
            return Step(entry, outlook, change_of("retire", entry, f"Unused for {counted(outlook.idle, 'day')}."))
        if outlook and outlook.state == "dormant" and entry.value("decay") != "dormant":
            return Step(entry, outlook, self._dormant_mark(used, outlook), DORMANT)
        change = None if refusal else self._uses_mark(entry, used, outlook)
        return Step(entry, outlook, change, USES if change else "")

    def _with_uses(self, entry: Entry) -> Entry:
        """A note with no date counts as today's until it is folded in, so after a no it would be new for ever."""
        memories = self.said.get(entry.id, [])
        if self._refusal(entry, "mark"):
            memories = [item for item in memories if item.origin.date]
        return with_uses(entry, self.log.get(entry.id, ()), memories, self.project.today)

    def _fate(self, entry: Entry) -> Fate | None:
        """None for an entry that age leaves alone."""
        if not (self.use_logged and (promoted_on(entry) or last_used(entry))) or is_spared(entry, self.evidence):
            return None
        outlook = fate(entry, self.project.config, self.project.today)
        kept = self._refusal(entry, "retire") or _is_newly_dormant(entry, self.merged)
        return Fate("dormant", outlook.idle) if kept and outlook.state != "active" else outlook

    def _dormant_mark(self, used: Entry, outlook: Fate) -> Change:
        reason = f"dormant: unused for {counted(outlook.idle, 'day')}"
        reason += f"; it goes to the archive from {outlook.due} unless it is used" if outlook.due else ""
        return change_of("mark", used.changed(decay="dormant", dormant=self.project.today), reason)

    def _uses_mark(self, entry: Entry, used: Entry, outlook: Fate | None) -> Change | None:
        """Fold in the new uses, and wake an entry that should no longer be dormant."""
        count = use_count(used) - use_count(entry)
        uses = f"used {counted(count, 'time')}, last on {last_used(used)}" if count else ""
        awake = outlook.state == "active" if outlook else uses or is_spared(entry, self.evidence)
        if awake and entry.value("decay") == "dormant":
            reason = f"active again: {uses or 'age no longer counts against it'}"
            return change_of("mark", used.changed(decay="active", dormant=None), reason)
        return change_of("mark", used, uses or "an older note says the same") if used != entry else None

    def _deleted_rule(self, entry: Entry) -> str:
        """Why it should go, if no note says it any more. A rule that was not read, or is untracked, is not gone."""
        source, notes = entry.value("source"), entry.values("from")
        if source not in RULE_SOURCES or entry.id in self.still_noted:
            return ""
        places = note_places(self.project.config)
        rules = [path for path in notes if any(name == source and is_under(path, place) for name, place in places)]
        unread = any(is_under(path, folder.rstrip("/")) for path in notes for folder in self.unread)
        local = any((self.project.root / path).exists() and not self.evidence.listing.has(path) for path in rules)
        if unread or local or not rules:
            return ""
        return f"Its {RULE_SOURCES[source]} rule was deleted from `{rules[0]}`."

    def _refusal(self, entry: Entry, op: str) -> Answer | None:
        answers = () if self.refused_too else (self.canon.ledger.get(entry.id, name) for name in ("decay", op))
        return next((answer for answer in answers if answer and answer.state == "rejected"), None)
