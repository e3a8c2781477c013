"""The draft of `decay`: uses folded in, unused entries marked and then retired, and deleted rules retired."""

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


class Decay(NamedTuple):
    draft: Draft
    notices: list[tuple[Entry, Fate]]
    """What falls due within the days of grace."""
    use_logged: bool


def plan_decay(project: Project, canon: Canon, reading: Reading, *, refused_too: bool = False) -> Decay:
    """Entries without a comment are not tracked, and are left as they are."""
    survey = Survey(project, canon, reading, refused_too)
    changes = tuple(filter(None, map(survey.change, survey.tracked, survey.used)))
    answers = [answer for change in changes for answer in _answers(canon, change)]
    return Decay(Draft(project.today, changes, tuple(answers)), survey.notices, survey.use_logged)


def _answers(canon: Canon, change: Change) -> tuple[Answer, ...]:
    if change.op == "retire":
        return retired_answers(canon, canon.by_id[change.id])
    return (Answer(change.id, "reopened", "mark"),) if canon.ledger.get(change.id, "mark") else ()


class Survey:
    def __init__(self, project: Project, canon: Canon, reading: Reading, refused_too: bool) -> None:
        self.project, self.canon, self.refused_too = project, canon, refused_too
        self.evidence, self.notices = Evidence(project), list[tuple[Entry, Fate]]()
        cases, log = cases_of(project, canon, reading.items), read_uses(project.root)
        said = supporters(canon, cases)
        self.still_noted = {*said, *(case.replaces.id for case in cases if case.replaces and case.edited)}
        self.unread = {problem.path for problem in reading.problems} | {finding.path for finding in reading.findings}
        self.tracked = [entry for entry in canon.entries if entry.meta and canon.by_id[entry.id] is entry]
        self.used = [with_uses(e, log.get(e.id, ()), said.get(e.id, ()), project.today) for e in self.tracked]
        self.use_logged = bool(log) or any(use_count(e) or last_used(e) for e in (*self.used, *canon.archived))

    def change(self, entry: Entry, used: Entry) -> Change | None:
        if (rule := self._deleted_rule(entry)) and not self._refused(entry, "retire"):
            return change_of("retire", entry, rule)
        outlook = self._fate(used)
        if outlook and outlook.state == "archived":
            return change_of("retire", entry, f"Unused for {counted(outlook.idle, 'day')}.")
        if outlook and outlook.due and outlook.due <= days_after(self.project.today, self.project.config.grace_days):
            self.notices.append((entry, outlook))
        marked, reason = self._marked(entry, used, outlook)
        return change_of("mark", marked, reason) if reason and not self._refused(entry, "mark") else None

    def _fate(self, entry: Entry) -> Fate | None:
        """None for an entry that age leaves alone."""
        if not (self.use_logged and (promoted_on(entry) or last_used(entry))) or self._refused(entry, "mark"):
            return None
        outlook = fate(entry, self.project.config, self.project.today)
        if "archived" in (outlook.state, outlook.next_state) and self._refused(entry, "retire"):
            outlook = Fate("dormant", outlook.idle)
        return None if is_spared(entry, self.evidence) else outlook

    def _marked(self, entry: Entry, used: Entry, outlook: Fate | None) -> tuple[Entry, str]:
        was_dormant = entry.value("decay") == "dormant"
        if outlook and outlook.state == "dormant" and not was_dormant:
            reason = f"dormant: unused for {counted(outlook.idle, 'day')}"
            reason += f"; it goes to the archive from {outlook.due} unless it is used" if outlook.due else ""
            return used.changed(decay="dormant", dormant=self.project.today), reason
        count = use_count(used) - use_count(entry)
        uses = f"used {counted(count, 'time')}, last on {last_used(used)}" if count else ""
        stays_dormant = outlook.state == "dormant" if outlook else not (uses or is_spared(entry, self.evidence))
        if was_dormant and not stays_dormant:
            return used.changed(
                decay="active", dormant=None
            ), f"active again: {uses or 'age no longer counts against it'}"
        return used, uses or ("an older note says the same" if used != entry else "")

    def _deleted_rule(self, entry: Entry) -> str:
        """Why it should go, if no note says it any more. A rule that was not read, or is untracked, is not gone."""
        source, notes = entry.value("source"), entry.values("from")
        if source not in RULE_SOURCES or entry.id in self.still_noted:
            return ""
        places = note_places(self.project.config)
        rules = [path for path in notes if any(name == source and is_under(path, place) for name, place in places)]
        unread = any(is_under(path, folder.rstrip("/")) for path in notes for folder in self.unread)
        local = any((self.project.root / path).exists() and not self.evidence.listing.has(path) for path in rules)
        return (
            f"Its {RULE_SOURCES[source]} rule was deleted from `{rules[0]}`." if rules and not (unread or local) else ""
        )

    def _refused(self, entry: Entry, op: str) -> bool:
        answers = (self.canon.ledger.get(entry.id, name) for name in (op, "decay"))
        return not self.refused_too and any(answer and answer.state == "rejected" for answer in answers)
