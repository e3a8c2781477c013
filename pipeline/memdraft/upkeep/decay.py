"""The draft of `decay`: uses folded in, unused entries marked and then retired, and deleted rules retired."""

import datetime
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.entry import Entry, encoded
from memdraft.canon.store import Canon
from memdraft.canon.usage_log import as_day, read_uses
from memdraft.config import Config
from memdraft.ingest.find_notes import note_places
from memdraft.markdown.inline import counted
from memdraft.model import Change, Classification, Draft, LedgerRow
from memdraft.planning.supporting_notes import plan_items, supporters
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.repository.cited_paths import PathChecker, citations
from memdraft.repository.globs import covers
from memdraft.sources import RULE_SOURCES
from memdraft.tree import is_under
from memdraft.upkeep.retire_move_restore import change_of, retirement_rows


def promoted_on(entry: Entry) -> str:
    """Nothing where the entry does not say."""
    return as_day(entry.value("added")) or as_day(entry.date)


def last_used(entry: Entry) -> str:
    return as_day(entry.value("last"))


def use_count(entry: Entry) -> int:
    count = entry.value("ref")
    return int(count) if count.isdecimal() and len(count) < 10 else 0


def with_uses(entry: Entry, days: Sequence[str], memories: Sequence[Classification], today: str) -> Entry:
    """`days` are from the log, and `memories` are those that say the same as the entry.

    A note joins `from` when it is counted, on its own date or else today. Its later memories count by their dates.
    A note from before the entry's promotion is no use of it.
    """
    known, promoted = entry.values("from"), promoted_on(entry)
    notes = {memory.candidate.raw_path: min(memory.origin.date or today, today) for memory in memories}
    new = {path: day for path, day in notes.items() if path not in known and _unarchived(path) not in known}
    dated = [memory.origin.date for memory in memories if memory.origin.date > promoted]
    fresh = {day for day in (*days, *dated) if last_used(entry) < day <= today}
    if uses := [*fresh, *(day for day in new.values() if day > promoted and day not in fresh)]:
        entry = entry.changed(ref=str(use_count(entry) + len(uses)), last=max(last_used(entry), *uses))
    return entry._replace(meta=entry.meta | {"from": ",".join(map(encoded, [*known, *sorted(new)]))}) if new else entry


def _unarchived(path: str) -> str:
    """Where a daily note was before `consolidate` moved it."""
    return re.sub(r"(?<![^/])archive/(?=\d{4}-\d\d-\d\d\.md$)", "", path)


ALWAYS_LOADED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md")
"""Agents read these whole, so their entries are used though no search returns them."""


class DecayState(NamedTuple):
    state: str
    """What it should be today: active, dormant or archived."""
    idle: int
    next_state: str = ""
    due: str = ""
    """The day on which it reaches `next_state` unless it is used."""


def is_spared(entry: Entry, evidence: PathChecker) -> bool:
    """Age alone is not staleness."""
    lasting = {entry.type, entry.value("kind")} & {"decision", "principle"}
    if lasting or entry.value("pin").upper() == "P0" or entry.file.rpartition("/")[2] in ALWAYS_LOADED:
        return True
    states = {found.state for found in citations(evidence, entry)}
    if "missing" in states:
        return False
    globs = entry.scope
    return bool(states & {"resolves", "ambiguous"} or (globs and any(covers(globs, p) for p in evidence.listing.files)))


def fate(entry: Entry, config: Config, today: str) -> DecayState:
    """Nothing is archived before it has been dormant for the days of grace, however seldom `decay` runs."""
    since = min(max(promoted_on(entry), last_used(entry)), today)
    idle = _number(today) - _number(since)
    if idle < min(config.dormant_days, config.archive_days):
        return DecayState("active", idle, "dormant", days_after(since, min(config.dormant_days, config.archive_days)))
    marked = (as_day(entry.value("dormant")) or since) if entry.value("decay") == "dormant" else today
    due = max(days_after(since, config.archive_days), days_after(marked, config.grace_days))
    return DecayState("archived", idle) if due <= today else DecayState("dormant", idle, "archived", due)


def days_after(day: str, days: int) -> str:
    return datetime.date.fromordinal(min(_number(day) + days, datetime.date.max.toordinal())).isoformat()


def _number(day: str) -> int:
    return datetime.date.fromisoformat(day).toordinal()


DORMANT, USES = "dormant", "uses"
"""The two sorts of mark. The ledger's line keeps the sort as its `digest`, so that a no to one is no answer to both."""


class Step(NamedTuple):
    """What is due for one entry."""

    entry: Entry
    outlook: DecayState | None = None
    change: Change | None = None
    sort: str = ""
    """Of a mark."""


class Decay(NamedTuple):
    draft: Draft
    notices: list[tuple[Entry, DecayState]]
    """What falls due within the days of grace."""
    use_logged: bool
    waiting: int
    """How many retirements and dormant marks are over the budget."""


def plan_decay(project: Project, canon: Canon, merged: Canon, reading: NotesRead, *, everything: bool = False) -> Decay:
    """`merged` is `canon` without what is still under review. Entries without a comment are left as they are."""
    survey = DecayPlanner(project, canon, merged, reading, refused_too=everything)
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


def _answers(canon: Canon, step: Step) -> tuple[LedgerRow, ...]:
    if not step.sort:
        return retirement_rows(canon, step.entry) if step.change else ()
    earlier = canon.ledger.get(step.entry.id, "mark")
    state = "reopened" if earlier and earlier.state != "proposed" else "proposed"
    return (LedgerRow(step.entry.id, state, "mark", digest=step.sort),)


class DecayPlanner:
    def __init__(self, project: Project, canon: Canon, merged: Canon, reading: NotesRead, *, refused_too: bool) -> None:
        self.project, self.canon, self.merged, self.refused_too = project, canon, merged, refused_too
        self.evidence = PathChecker(project)
        items, self.log = plan_items(project, canon, reading.memories), read_uses(project.root)
        self.said = supporters(canon, items)
        self.still_noted = {*self.said, *(item.replaces.id for item in items if item.replaces and item.edited)}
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
            memories = [memory for memory in memories if memory.origin.date]
        return with_uses(entry, self.log.get(entry.id, ()), memories, self.project.today)

    def _fate(self, entry: Entry) -> DecayState | None:
        """None for an entry that age leaves alone."""
        if not (self.use_logged and (promoted_on(entry) or last_used(entry))) or is_spared(entry, self.evidence):
            return None
        outlook = fate(entry, self.project.config, self.project.today)
        kept = self._refusal(entry, "retire") or _is_newly_dormant(entry, self.merged)
        return DecayState("dormant", outlook.idle) if kept and outlook.state != "active" else outlook

    def _dormant_mark(self, used: Entry, outlook: DecayState) -> Change:
        reason = f"dormant: unused for {counted(outlook.idle, 'day')}"
        reason += f"; it goes to the archive from {outlook.due} unless it is used" if outlook.due else ""
        return change_of("mark", used.changed(decay="dormant", dormant=self.project.today), reason)

    def _uses_mark(self, entry: Entry, used: Entry, outlook: DecayState | None) -> Change | None:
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

    def _refusal(self, entry: Entry, op: str) -> LedgerRow | None:
        answers = () if self.refused_too else (self.canon.ledger.get(entry.id, name) for name in ("decay", op))
        return next((answer for answer in answers if answer and answer.state == "rejected"), None)
