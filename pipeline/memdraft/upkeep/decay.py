"""Plan `decay`: count uses, mark unused entries dormant and then retire them, and retire what has ended."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.canon.usage_log import read_uses
from memdraft.config import Config
from memdraft.dates import as_day, days_after, days_between
from memdraft.export.sync import loaded_ids
from memdraft.files.globs import covers
from memdraft.ingest.find_notes import is_note
from memdraft.markdown.inline import counted
from memdraft.model import Change, Classification, Draft, LedgerRow
from memdraft.planning.expired import ended_on, expiry_reason
from memdraft.planning.supporting_notes import plan_items, supporters
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.repository.cited_paths import PathChecker, citations
from memdraft.sources import source_of
from memdraft.tree import is_under
from memdraft.upkeep.retire_move_restore import change_of, retirement_rows

ALWAYS_LOADED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md")
"""Agents read these whole, so their entries are used though no search returns them."""
DORMANT, USES = "dormant", "uses"
"""The two kinds of mark. The ledger row keeps it as its `digest`, so that rejecting one does not reject both."""


def promoted_on(entry: Entry) -> str:
    """Return the day on which an entry was promoted, or "" if it does not say."""
    return as_day(entry.value("added")) or as_day(entry.date)


def last_used(entry: Entry) -> str:
    """Return the day of an entry's last recorded use, or ""."""
    return as_day(entry.value("last"))


def use_count(entry: Entry) -> int:
    """Return the number of uses that an entry's comment records."""
    count = entry.value("ref")
    return int(count) if count.isdecimal() and len(count) < 10 else 0


def with_uses(entry: Entry, days: Sequence[str], memories: Sequence[Classification], today: str) -> Entry:
    """Return the entry with new uses added to its comment.

    `days` are from the usage log, and `memories` are those that say the same as the entry. A note joins
    `from` when it is counted, on its own date or else today. Its later memories count by their dates. A
    note from before the entry's promotion does not count as a use.
    """
    known, promoted = entry.values("from"), promoted_on(entry)
    notes = {memory.candidate.raw_path: min(memory.origin.date or today, today) for memory in memories}
    new = {path: day for path, day in notes.items() if path not in known and _unarchived(path) not in known}
    dated = [memory.origin.date for memory in memories if memory.origin.date > promoted]
    fresh = {day for day in (*days, *dated) if last_used(entry) < day <= today}
    uses = [*fresh, *(day for day in new.values() if day > promoted and day not in fresh)]
    if uses:
        entry = entry.changed(ref=str(use_count(entry) + len(uses)), last=max(last_used(entry), *uses))
    if new:
        entry = entry.with_values("from", [*known, *sorted(new)])
    return entry


def _unarchived(path: str) -> str:
    """Return where a daily note was before `consolidate` archived it."""
    return re.sub(r"(?<![^/])archive/(?=\d{4}-\d\d-\d\d\.md$)", "", path)


class DecayState(NamedTuple):
    """Holds the state that an entry's age calls for today, and when the next one is due."""

    state: str
    """What it should be today: active, dormant or archived."""
    idle: int
    next_state: str = ""
    due: str = ""
    """The day on which it reaches `next_state` unless it is used."""


def is_exempt(entry: Entry, checker: PathChecker) -> bool:
    """Tell whether an entry never decays with age.

    Decisions, principles, pinned entries and entries that agents always load are exempt. So is an entry
    whose cited files or scope are still in the repository.
    """
    lasting = {entry.type, entry.value("kind")} & {"decision", "principle"}
    if lasting or entry.is_pinned or entry.file.rpartition("/")[2] in ALWAYS_LOADED:
        return True
    states = {found.state for found in citations(checker, entry)}
    if "missing" in states:
        return False
    if states & {"resolves", "ambiguous"}:
        return True
    globs = entry.scope
    return bool(globs) and any(covers(globs, path) for path in checker.listing.files)


def decay_state(entry: Entry, config: Config, today: str) -> DecayState:
    """Work out from its idle days whether an entry should be active, dormant or archived.

    Nothing is archived before it has been dormant for the grace period, however seldom `decay` runs.
    """
    since = min(max(promoted_on(entry), last_used(entry)), today)
    idle = days_between(since, today)
    active_days = min(config.dormant_days, config.archive_days)
    if idle < active_days:
        return DecayState("active", idle, "dormant", days_after(since, active_days))
    marked = (as_day(entry.value("dormant")) or since) if entry.is_dormant else today
    due = max(days_after(since, config.archive_days), days_after(marked, config.grace_days))
    return DecayState("archived", idle) if due <= today else DecayState("dormant", idle, "archived", due)


class Step(NamedTuple):
    """Holds the change, if any, that is due for one entry."""

    entry: Entry
    decay: DecayState | None = None
    change: Change | None = None
    mark: str = ""
    """DORMANT or USES, if the change is a mark."""


class Decay(NamedTuple):
    """Holds the draft of `decay`, and what to report beside it."""

    draft: Draft
    notices: list[tuple[Entry, DecayState]]
    """What falls due within the days of grace."""
    use_logged: bool
    waiting: int
    """How many retirements and dormant marks are over the budget."""


def plan_decay(project: Project, canon: Canon, merged: Canon, reading: NotesRead, *, everything: bool = False) -> Decay:
    """Build the draft that counts uses, marks entries dormant and retires them, within the budget.

    `merged` is `canon` without what is still under review. Entries without a comment are left as they
    are.
    """
    planner = DecayPlanner(project, canon, merged, reading, ignore_rejections=everything)
    steps = list(map(planner.step, planner.tracked, planner.used))
    slots = max(project.config.limit - _pending_removals(canon, merged), 0)
    waiting = set() if everything else _over_budget(steps, slots)
    steps = [step for step in steps if step.entry.id not in waiting]
    changes = tuple(step.change for step in steps if step.change)
    rows = tuple(row for step in steps for row in _ledger_rows(canon, step))
    soon = days_after(project.today, project.config.grace_days)
    notices = [(step.entry, step.decay) for step in steps if step.decay and "" < step.decay.due <= soon]
    return Decay(Draft(project.today, changes, rows), notices, planner.use_logged, len(waiting))


def _pending_removals(canon: Canon, merged: Canon) -> int:
    """Count the retirements and dormant marks that are already under review."""
    replaced = {entry.value("replaces") for entry in canon.entries}
    retired = merged.by_id.keys() - canon.by_id.keys() - replaced
    return len(retired) + sum(_is_newly_dormant(entry, merged) for entry in canon.entries)


def _is_newly_dormant(entry: Entry, merged: Canon) -> bool:
    old = merged.by_id.get(entry.id)
    return old is not None and entry.is_dormant and not old.is_dormant


def _over_budget(steps: Sequence[Step], limit: int) -> set[str]:
    """Return the ids of the entries whose retirement or dormant mark must wait.

    Expired entries and deleted rules go first, then the longest unused. Counting a use takes nothing
    away, so it needs no slot.
    """
    removals = [step for step in steps if step.change and step.mark != USES]
    removals.sort(key=lambda step: (step.mark == DORMANT, -step.decay.idle if step.decay else -math.inf))
    return {step.entry.id for step in removals[limit:]}


def _ledger_rows(canon: Canon, step: Step) -> tuple[LedgerRow, ...]:
    if not step.mark:
        return retirement_rows(canon, step.entry) if step.change else ()
    earlier = canon.ledger.get(step.entry.id, "mark")
    state = "reopened" if earlier and earlier.state != "proposed" else "proposed"
    return (LedgerRow(step.entry.id, state, "mark", digest=step.mark),)


class DecayPlanner:
    """Decides what is due for each entry, from its uses, its notes and earlier rejections."""

    def __init__(
        self, project: Project, canon: Canon, merged: Canon, reading: NotesRead, *, ignore_rejections: bool
    ) -> None:
        self.project, self.canon, self.merged, self.ignore_rejections = project, canon, merged, ignore_rejections
        self.checker = PathChecker(project)
        self.exported = loaded_ids(project)
        self.log = read_uses(project.root)
        items = plan_items(project, canon, reading.memories)
        self.supporting = supporters(canon, items)
        self.still_noted = {*self.supporting, *(item.replaces.id for item in items if item.replaces and item.edited)}
        self.unread = {problem.path for problem in reading.problems} | {finding.path for finding in reading.findings}
        with_comment = [entry for entry in canon.entries if entry.meta and canon.by_id[entry.id] is entry]
        self.tracked = [entry for entry in with_comment if entry.id in merged.by_id]
        self.used = list(map(self._with_uses, self.tracked))
        was_used = (use_count(entry) or last_used(entry) for entry in (*self.used, *canon.archived))
        self.use_logged = bool(self.log) or any(was_used)

    def step(self, entry: Entry, used: Entry) -> Step:
        """Decide what is due for one entry. `used` is the same entry with its new uses added."""
        end = ended_on(entry, self.supporting.get(entry.id, []), self.project.today)
        reason = expiry_reason(end) if end else self._deleted_rule(entry)
        if reason and not self._rejection(entry, "retire"):
            return Step(entry, None, change_of("retire", entry, reason))
        rejection = self._rejection(entry, "mark")
        if rejection and rejection.digest != USES:
            return Step(entry)
        decay = self._decay_state(used)
        if decay and decay.state == "archived":
            return Step(entry, decay, change_of("retire", entry, f"Unused for {counted(decay.idle, 'day')}."))
        if decay and decay.state == "dormant" and not entry.is_dormant:
            return Step(entry, decay, self._dormant_mark(used, decay), DORMANT)
        change = None if rejection else self._uses_mark(entry, used, decay)
        return Step(entry, decay, change, USES if change else "")

    def _with_uses(self, entry: Entry) -> Entry:
        """Return the entry with its uses from the log and the notes added.

        A note with no date counts as today's until it is recorded. After a rejected mark it would count
        anew for ever, so it is then left out.
        """
        memories = self.supporting.get(entry.id, [])
        if self._rejection(entry, "mark"):
            memories = [memory for memory in memories if memory.origin.date]
        return with_uses(entry, self.log.get(entry.id, ()), memories, self.project.today)

    def _decay_state(self, entry: Entry) -> DecayState | None:
        """Return the entry's decay state, or None if age does not count against it."""
        if not (self.use_logged and (promoted_on(entry) or last_used(entry))) or is_exempt(entry, self.checker):
            return None
        if entry.id in self.exported:  # Agents load it without a search, so its uses leave no trace.
            return None
        decay = decay_state(entry, self.project.config, self.project.today)
        kept = self._rejection(entry, "retire") or _is_newly_dormant(entry, self.merged)
        return DecayState("dormant", decay.idle) if kept and decay.state != "active" else decay

    def _dormant_mark(self, used: Entry, decay: DecayState) -> Change:
        reason = f"dormant: unused for {counted(decay.idle, 'day')}"
        reason += f"; it goes to the archive from {decay.due} unless it is used" if decay.due else ""
        return change_of("mark", used.changed(decay="dormant", dormant=self.project.today), reason)

    def _uses_mark(self, entry: Entry, used: Entry, decay: DecayState | None) -> Change | None:
        """Build the change that records new uses, or wakes an entry that should not be dormant."""
        count = use_count(used) - use_count(entry)
        uses = f"used {counted(count, 'time')}, last on {last_used(used)}" if count else ""
        awake = decay.state == "active" if decay else uses or is_exempt(entry, self.checker)
        if awake and entry.is_dormant:
            reason = f"active again: {uses or 'age no longer counts against it'}"
            return change_of("mark", used.changed(decay="active", dormant=None), reason)
        return change_of("mark", used, uses or "an older note says the same") if used != entry else None

    def _deleted_rule(self, entry: Entry) -> str:
        """Return the reason to retire an entry whose Cursor or Copilot rule was deleted, or "".

        A rule that could not be read, or that is untracked, does not count as deleted.
        """
        notes = entry.values("from")
        source = next((known for known in map(source_of, notes) if known and known.follows_deletion), None)
        if not source or source.value != entry.value("source") or entry.id in self.still_noted:
            return ""
        rules = [path for path in notes if source_of(path) is source and is_note(self.project.config, path)]
        unread = any(is_under(path, folder.rstrip("/")) for path in notes for folder in self.unread)
        local = any((self.project.root / path).exists() and not self.checker.listing.has(path) for path in rules)
        if unread or local or not rules:
            return ""
        return f"Its {source.display_name} rule was deleted from `{rules[0]}`."

    def _rejection(self, entry: Entry, op: str) -> LedgerRow | None:
        if self.ignore_rejections:
            return None
        rows = (self.canon.ledger.get(entry.id, name) for name in ("decay", op))
        return next((row for row in rows if row and row.state == "rejected"), None)
