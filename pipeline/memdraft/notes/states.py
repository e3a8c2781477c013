"""Tell which working notes are live, and why each of the others is not.

    merged      the canon says it
    retired     the canon said it, and a person retired the entry
    rejected    a person said no to it
    overturned  a later note replaces or contradicts it, or its key has a newer value
    finished    it is ticked, or it is work that is done or an error that is resolved
    expired     its deadline or its `expires` has passed
    stale       it is a status line that is over `working.dailyDays` old

The brief shows only live notes, and `consolidate` moves the others to the archive. The last two
states depend on the day, so a note carries the day on which it lapses, and can be cached.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.dates import days_after
from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.git import ask_git
from memdraft.ingest.expiry import NEVER, memory_end
from memdraft.ingest.find_notes import MAX_FILE
from memdraft.markdown.inline import digest
from memdraft.model import Classification
from memdraft.notes.bullets import Bullet, readable_bullets
from memdraft.notes.keyed import keyed_history
from memdraft.notes.keyed_rules import KeyedRules, load_keyed_rules
from memdraft.notes.paths import date_of, working_files
from memdraft.notes.priority import CHECKED, TO_DO, due_date, is_open_commitment, says_p0
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project
from memdraft.reading import read_notes

LIVE = "live"
PASSING_KINDS = ("status", "log", "snapshot")
STATUS_FIELD = re.compile(r"(?im)^\W*(?:status|state)\W*:[*\s]*(.+)$")


class WorkingNote(NamedTuple):
    """Holds one bullet, paragraph or record of the active context or a daily note, with its state."""

    bullet: Bullet
    """Its place and text. For a paragraph or a record, these are those of its memory."""
    memories: tuple[Classification, ...]
    is_bullet: bool = True
    state: str = LIVE
    """Its state whatever the day."""
    last_day: str = ""
    """The last day on which it is live, if there is one."""
    lapses_as: str = ""
    """Its state after that day: "expired" or "stale"."""
    typed: str = ""
    """A record's lines as they are in the file, with the status that its memory leaves out. Never show them."""

    def state_on(self, day: str) -> str:
        """Return "live", or the reason why the note is not live on a day."""
        return self.lapses_as if self.state == LIVE and "" < self.last_day < day else self.state

    @property
    def ids(self) -> list[str]:
        """Return the ids of its memories."""
        return [memory.candidate.id for memory in self.memories]

    @property
    def first_id(self) -> str:
        """Return the id of its first memory, or "" if it has none."""
        return next(iter(self.ids), "")

    @property
    def date(self) -> str:
        """Return the day on which it was written, or "" if nothing says so."""
        dates = (memory.origin.date for memory in self.memories)
        return self.bullet.stamp[:10] or date_of(self.bullet.path) or next(dates, "")

    @property
    def written_at(self) -> str:
        """Return its time in UTC, or else its day, or ""."""
        return self.bullet.moment or self.date

    @property
    def age_order(self) -> tuple[str, str, int]:
        """Return a key that sorts notes from oldest to newest."""
        return self.written_at, self.bullet.path, self.bullet.first

    @property
    def is_pinned(self) -> bool:
        """Tell whether it is P0, by its comment, its words or its heading."""
        declared = any(memory.origin.declared_value("pin") for memory in self.memories)
        return declared or self.bullet.marks.get("priority") == "P0" or says_p0([self.bullet.section], self.bullet.text)

    @property
    def has_lesson(self) -> bool:
        """Tell whether it holds a memory of a kind that is proposed."""
        return any(memory.route != "discard" for memory in self.memories)


def working_notes(project: Project, memories: Sequence[Classification] | None = None) -> list[WorkingNote]:
    """Return everything in the active context and the daily notes, each with its state.

    `memories` are those of all the notes, for a caller that has read them already. Unsafe text and
    unreadable files are left out.
    """
    if memories is None:
        memories = read_notes(project, store=False).memories
    by_path = memories_by_path(memories)
    notes = [note for path in working_files(project) for note in notes_in(project, path, by_path[path])]
    finder = _StateFinder(project, notes)
    return [finder.with_state(note) for note in notes]


def memories_by_path(memories: Sequence[Classification]) -> dict[str, list[Classification]]:
    """Group memories by their note. A note with none has an empty list."""
    by_path: dict[str, list[Classification]] = defaultdict(list)
    for memory in memories:
        by_path[memory.candidate.raw_path].append(memory)
    return by_path


def notes_in(project: Project, path: str, memories: Sequence[Classification]) -> list[WorkingNote]:
    """Divide a file into its top-level bullets and its other memories, in the order of their lines."""
    bullets = readable_bullets(project, path)
    holder = {line: bullet.first for bullet in bullets for line in range(bullet.first, bullet.last + 1)}
    own_standing = {bullet.first for bullet in bullets if _stands_alone(bullet)}
    inside: dict[int, list[Classification]] = defaultdict(list)
    notes, lines = [], _typed_lines(project, path)
    for memory in memories:
        first, last = memory.origin.lines or (0, 0)
        if first in holder and holder[first] == holder.get(last):
            inside[holder[first]].append(memory)
        elif not memory.origin.unsafe and own_standing.isdisjoint(range(first, last + 1)):
            headings = [name for name in memory.origin.headings if name != memory.origin.title]
            section = headings[-1] if headings else ""
            place = Bullet(path, first, last, section, "", memory.candidate.text, {})
            notes.append(WorkingNote(place, (memory,), is_bullet=False, typed="\n".join(lines[first - 1 : last])))
    kept = [bullet for bullet in bullets if bullet.first in inside or bullet.first in own_standing]
    notes += [WorkingNote(bullet, tuple(inside[bullet.first])) for bullet in kept]
    return sorted(notes, key=lambda note: note.bullet.first)


def _typed_lines(project: Project, path: str) -> list[str]:
    try:
        return decode(path, project.tree.read(path, MAX_FILE) or b"").split("\n")
    except FileError:
        return []


def _stands_alone(bullet: Bullet) -> bool:
    """Tell whether a bullet is a note of its own, even if it was read as part of a longer memory."""
    return bool(bullet.marks or bullet.stamp or CHECKED.match(bullet.text) or bullet.text.startswith("[ ] "))


class _StateFinder:
    """Gives each note its state, from the canon, the ledger and the other notes."""

    def __init__(self, project: Project, notes: Sequence[WorkingNote]) -> None:
        self.project, self.rules = project, load_keyed_rules(project)
        self.items = {id(item.memory.candidate): item for item in _planned(project, notes)}
        self.note_of = {id(memory.candidate): note for note in notes for memory in note.memories}
        values = keyed_history(project)
        self.old_values = {(value.path, value.line) for value in values if not value.current}
        self.last_keyed = max((value.date for value in values if value.current), default="")
        oldest_first = sorted(notes, key=lambda note: note.age_order)
        self.ticked = {text_key(note.bullet): note.date for note in oldest_first if CHECKED.match(note.bullet.text)}
        self.line_days: dict[str, list[str]] = {}
        self.replaced = {note.bullet.marks.get("replaces"): note.written_at for note in oldest_first}

    def with_state(self, note: WorkingNote) -> WorkingNote:
        """Return a note with its state and the day on which it lapses."""
        last_day, lapses_as = self._lapse(note)
        return note._replace(state=self._state(note), last_day=last_day, lapses_as=lapses_as)

    def _state(self, note: WorkingNote) -> str:
        items = [self.items[id(memory.candidate)] for memory in note.memories if id(memory.candidate) in self.items]
        decisions = [_decision(item) for item in items]
        if decisions and all(decisions):
            return decisions[0]
        if self._is_overturned(note, items):
            return "overturned"
        return "finished" if self._is_finished(note) else LIVE

    def _is_overturned(self, note: WorkingNote, items: Sequence[PlanItem]) -> bool:
        if (note.bullet.path, note.bullet.first) in self.old_values:
            return True
        others = [name for name in note.ids if name != note.bullet.marks.get("replaces")]
        if any(self.replaced.get(name, "") > note.written_at for name in others):
            return True
        return bool(items and note.date) and all(self._is_contradicted_later(note, item) for item in items)

    def _is_contradicted_later(self, note: WorkingNote, item: PlanItem) -> bool:
        """Tell whether a memory that contradicts this one is known to be newer than it and all its repeats."""
        repeats = [self.note_of[id(memory.candidate)] for memory in item.duplicates]
        newest = max([note, *repeats], key=lambda repeat: repeat.age_order)
        return any(_is_newer(self.note_of[id(opposite.memory.candidate)], newest) for opposite in item.contradictions)

    def _is_finished(self, note: WorkingNote) -> bool:
        text = note.bullet.text
        if CHECKED.match(text):
            return True
        if is_open_commitment(text):
            return bool(note.date) and self.ticked.get(text_key(note.bullet), "") >= note.date
        type = _type_of(note, self.rules)
        if type == "error":
            return self.rules.is_resolved(text)
        if not note.has_lesson and (status := STATUS_FIELD.search(note.typed or text)):
            return self.rules.is_finished(status[1])
        is_work = type in self.rules.resume or any(memory.kind in ("status", "log") for memory in note.memories)
        return is_work and self.rules.is_finished(text)

    def _lapse(self, note: WorkingNote) -> tuple[str, str]:
        """Return the last day on which a note is live and its state afterwards, or two empty strings."""
        text = note.bullet.text
        ends = [memory_end(memory, self.project.today) for memory in note.memories]
        if ends and all(ends):
            return max(ends), "expired"
        if note.bullet.marks.get("expires") == NEVER:
            return "", ""
        is_lasting = note.has_lesson and (not note.is_pinned or "kind" in note.bullet.marks)
        if is_lasting:
            return "", ""
        written = note.date or self._last_changed(note.bullet)
        if due := due_date(text, written, self.project.today):
            return due, "expired"
        is_undated_record = not note.date and note.bullet.last > note.bullet.first and not note.is_bullet
        if not written or is_undated_record or note.is_pinned:
            return "", ""
        if note.has_lesson or is_open_commitment(text) or TO_DO.match(text):
            return "", ""
        type = _type_of(note, self.rules)
        if type and type != "error" and not self.rules.is_work_state(type):
            return "", ""
        if not type and not any(memory.kind in PASSING_KINDS for memory in note.memories):
            return "", ""
        # A goal and its purpose last for as long as the work under them goes on.
        start = max(written, self.last_keyed) if type in ("prompt", "purpose") else written
        return days_after(start, self.project.config.daily_days), "stale"

    def _last_changed(self, bullet: Bullet) -> str:
        """Return the day on which a note's lines were last committed, or "" if git does not know."""
        if bullet.path not in self.line_days:
            self.line_days[bullet.path] = _line_days(self.project, bullet.path)
        days = self.line_days[bullet.path][bullet.first - 1 : bullet.last]
        return max(days) if days and all(days) else ""


def _is_newer(note: WorkingNote, other: WorkingNote) -> bool:
    """Tell whether a note is known to be newer than another. Lines show that only among one file's stamped notes."""
    if other.bullet.stamp and note.bullet.path == other.bullet.path:
        return note.age_order > other.age_order
    return note.written_at > other.written_at


def _line_days(project: Project, path: str) -> list[str]:
    """Return the day of the commit that last changed each line of a file; "" for a line that is not committed."""
    blame = ask_git(project.root, project.config.timeout, "blame", "-l", "--root", "--date=short", "--", path) or ""
    lines = re.findall(r"(?m)^\^?([0-9a-f]+) .*? (\d{4}-\d\d-\d\d) +\d+\)", blame)
    return [day if commit.strip("0") else "" for commit, day in lines]


def _planned(project: Project, notes: Sequence[WorkingNote]) -> list[PlanItem]:
    """Compare the notes' lessons with the canon, the ledger and each other, as `promote` does."""
    lessons = [memory for note in notes for memory in note.memories if memory.route != "discard"]
    try:
        return plan_promotion(project, Canon(project.tree, project.config), lessons, 0).items if lessons else []
    except FileError:  # The canon's own readers report it.
        return []


def _decision(item: PlanItem) -> str:
    """Return "merged", "retired" or "rejected" if a person has decided on a memory, and else ""."""
    if item.outcome == "rejected":
        return "retired" if "retired" in item.remark else "rejected"
    return "merged" if item.is_in_canon else ""


def _type_of(note: WorkingNote, rules: KeyedRules) -> str:
    marks = note.bullet.marks
    return marks.get("type") or (rules.type_of(marks["key"]) if marks.get("key") else "")


def text_key(bullet: Bullet) -> str:
    """Hash a bullet's text without its checkbox, so that its open and ticked forms match."""
    return digest(re.sub(r"(?i)^(?:\[[ x]\] |todo:|done:|✅)|~~", "", bullet.text))
