"""Point a reviewer at what a new entry probably repeats or overturns, and at such pairs in the canon.

The encoder only affects which related entries are shown. A draft has the same changes with and without it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from memdraft.canon.archive import unarchived
from memdraft.canon.entry import Entry, entry_from_text
from memdraft.canon.store import Canon
from memdraft.encoder import Encoder, open_encoder
from memdraft.ingest.expiry import why_over
from memdraft.lazy_regex import lazy
from memdraft.markdown.hidden import without_private
from memdraft.markdown.inline import ellipsized
from memdraft.model import Change, Classification
from memdraft.planning.items import PlanItem, heading_hash
from memdraft.planning.matching import same_project
from memdraft.planning.ranking import MIN_MERIT
from memdraft.project import Project
from memdraft.similarity import try_from_sketch
from memdraft.similarity.profiles import SHORT, Profile, profile, sketch_profile
from memdraft.similarity.related import Relations, are_rivals
from memdraft.similarity.reversals import takes_back
from memdraft.similarity.v1.terms import VALUE

KEPT_BOTH = "relate"
"""The `op` of the ledger row that records "keep both" for an entry that has no other row."""
MAX_RELATED = 2
SECOND = 1.5
"""The score that a second related entry needs."""
TOGETHER, NEIGHBOURS = 1.5, 2.5
"""The score needed by two memories that were written into one note together, and under one heading.
Their writer had both in view, and meant two things."""
SURE = 1.0
"""The score at which a memory that takes something back is put to the reviewer, however doubtful."""
SURE_OF_DISCARDED = 2.0
"""The same for a discarded memory that only gives another value."""
MAX_TURNING, MAX_VALUES = 500, 100
"""How many memories with a cue, and with only a figure, are compared with the canon in one run. The latest are."""
FIGURE = lazy(r"(?<![\w#/.:-])\d++(?![/-]\d)")
"""A number that is no part of a name, a date or a ticket."""


class Subject(NamedTuple):
    """Holds a new memory, an entry or a rejected memory, in the form in which they are compared."""

    id: str
    profile: Profile
    file: str = ""
    scope: tuple[str, ...] = ()
    note: str = ""
    """A hash of the memories that its note had when it was proposed."""
    heading: str = ""
    date: str = ""
    """The date that its note gave it."""


def relate(
    project: Project, canon: Canon, proposed: Sequence[PlanItem], items: Sequence[PlanItem], store: bool
) -> None:
    """Record on each new entry the ids of the entries, new entries and rejected memories that are related to it."""
    new = [item for item in proposed if not item.replaces]
    if not new:
        return
    position = {item: number for number, item in enumerate(items)}
    new.sort(key=lambda item: (item.memory.origin.date or project.today, position[item]))
    leaving = {item.replaces.id for item in proposed if item.replaces}
    earlier = [*_rejected(canon, items), *(_of_entry(canon, entry) for entry in canon.public(canon.by_id.values()))]
    subjects = [subject for subject in earlier if subject.id not in leaving]
    subjects += [_of_item(item) for item in (*(item for item in proposed if item.replaces), *new)]
    first = len(subjects) - len(new)
    found = _related(subjects, first, open_encoder(project.root, project.config, store=store))
    for item, others in zip(new, found, strict=True):
        shown = {item.id, *(opposite.id for opposite in item.contradictions)}
        ids = [item.overturns] if item.overturns and item.overturns not in leaving else []
        ids += [other.id for other in others if other.id not in shown]
        item.related = tuple(dict.fromkeys(ids))[:MAX_RELATED]


def related_pairs(project: Project, canon: Canon, *, store: bool = True) -> list[tuple[Entry, Entry]]:
    """Return each (older, newer) pair of entries that are related, unless a person chose to keep both.

    People have merged both, so it takes a higher score than in a draft.
    """
    entries = sorted(canon.public(canon.by_id.values()), key=_age_order)
    if len(entries) < 2:
        return []
    subjects = [_of_entry(canon, entry) for entry in entries]
    found = _related(subjects, 0, open_encoder(project.root, project.config, store=store), least=SURE)
    pairs = [(canon.by_id[old.id], new) for new, others in zip(entries, found, strict=True) for old in others]
    return [(old, new) for old, new in pairs if not (_kept_beside(canon, old, new) or _kept_beside(canon, new, old))]


def is_guessed_noise(memory: Classification) -> bool:
    """Tell whether a memory was discarded by a guess that it is a log line, and not by front matter or a firm rule."""
    is_guess = memory.reason.startswith(("model:", "rule change-without-cause:"))
    return is_guess and memory.route == "discard" and memory.kind != "scaffold"


def overturning(canon: Canon, items: Sequence[PlanItem], today: str) -> Iterator[tuple[PlanItem, Entry]]:
    """Yield (item, entry) for each item that very probably reverses an entry or changes its value."""
    if not canon.by_id:
        return
    by_date = sorted(items, key=lambda item: item.memory.origin.date or "undated")
    turning = _last(by_date, lambda memory: memory.turns, MAX_TURNING)
    turning += _last(by_date, _may_change_a_value, MAX_VALUES)
    turning = [item for item in turning if not why_over(item.memory, today)]
    if not turning:
        return
    entries = [_of_entry(canon, entry) for entry in canon.by_id.values()]
    subjects = [*entries, *map(_of_item, turning)]
    relations = Relations([subject.profile for subject in subjects])
    found = relations.matches(range(len(entries), len(subjects)), before=len(entries))
    for item, (number, matches) in zip(turning, found.items(), strict=True):
        new = subjects[number]
        for score, earlier in matches[:1]:
            old = entries[earlier]
            if score >= max(_sure_score(item, new, old), _needed_score(old, new)) and _may_be_later(item, new, old):
                yield item, canon.by_id[old.id]


def _last(items: Sequence[PlanItem], is_wanted: Callable[[Classification], bool], count: int) -> list[PlanItem]:
    """Return the last few wanted items, in order, without reading those before them."""
    wanted = (item for item in reversed(items) if is_wanted(item.memory))
    return list(islice(wanted, count))[::-1]


def _may_change_a_value(memory: Classification) -> bool:
    """Tell whether a memory that no draft would hold is a short statement with a figure, and with no cue."""
    text = memory.candidate.text
    is_left_out = memory.merit < MIN_MERIT or memory.route == "discard"
    return is_left_out and not memory.turns and len(text) <= SHORT and bool(FIGURE.search(text))


def _sure_score(item: PlanItem, new: Subject, old: Subject) -> float:
    """Return the score from which a memory is taken to overturn an entry.

    With no cue, it must give another value, and not have been written beside the entry's own memory.
    """
    if item.memory.turns:
        return SURE
    if _written_together(old, new) or not are_rivals(old.profile, new.profile, VALUE):
        return float("inf")
    return SURE_OF_DISCARDED if item.outcome else SURE


def _may_be_later(item: PlanItem, new: Subject, old: Subject) -> bool:
    """Tell whether a memory may be newer than an entry. A log line after "we dropped X" only reports that work."""
    if new.date and old.date and new.date != old.date:
        return new.date > old.date
    return not (item.memory.route == "discard" and old.profile.turned)


def as_replacement(change: Change, old_id: str) -> Change:
    """Return the change that adds the same entry in place of another or, with no id, beside it."""
    text = entry_from_text(change.text).changed(replaces=old_id or None).text
    return change._replace(op="replace" if old_id else "add", text=text, replaces=old_id)


def _related(
    subjects: Sequence[Subject], first: int, encoder: Encoder | None, least: float = 0
) -> Iterator[list[Subject]]:
    """Yield, for each subject from `first` on, the earlier ones that are worth showing beside it."""
    relations = Relations([subject.profile for subject in subjects], encoder.encode if encoder else None)
    for number, matches in relations.matches(range(first, len(subjects))).items():
        new = subjects[number]
        shown: list[Subject] = []
        for score, earlier in matches:
            if score - (SECOND if shown else 0) >= max(least, _needed_score(subjects[earlier], new)):
                shown.append(subjects[earlier])
        yield shown[:MAX_RELATED]


def _needed_score(old: Subject, new: Subject) -> float:
    """Return the score from which a pair is shown. Rules for different files or projects never are."""
    if not same_project(old.file, new.file) or (old.scope and new.scope and set(old.scope).isdisjoint(new.scope)):
        return float("inf")
    if not _written_together(old, new) or new.profile.turned:
        return 0
    return NEIGHBOURS if old.heading == new.heading else TOGETHER


def _written_together(old: Subject, new: Subject) -> bool:
    """Tell whether two memories stood in the same version of one note, under the same date."""
    return bool(old.note) and (old.note, old.date) == (new.note, new.date)


def _age_order(entry: Entry) -> tuple[str, str, bool, str, int]:
    """Return a sort key, oldest first. Within a day, a reversal is newer, and so is an entry higher in its file."""
    return entry.date, entry.value("added"), takes_back(entry.visible), entry.file, -entry.first


def _kept_beside(canon: Canon, entry: Entry, other: Entry) -> bool:
    rows = (canon.ledger.get(entry.id, op) for op in ("", KEPT_BOTH))
    return any(row and other.id in row.beside.split("\n") for row in rows)


def _of_memory(memory: Classification) -> Profile:
    origin, text = memory.origin, memory.candidate.text
    found = profile(f"{origin.context}: {text}" if origin.context else text, origin.title)
    return found._replace(date=origin.date)


def _of_item(item: PlanItem) -> Subject:
    memory, origin = item.memory, item.memory.origin
    file = item.target.file if item.target else ""
    return Subject(item.id, _of_memory(memory), file, origin.scope, item.note_hash, heading_hash(memory), origin.date)


def _of_entry(canon: Canon, entry: Entry) -> Subject:
    title, row = entry.title, canon.ledger.get(entry.id)
    found = profile(f"{title}. {entry.body}".strip(), title)._replace(date=entry.date)
    subject = Subject(entry.id, found, entry.file, entry.scope)
    date = "" if entry.date == entry.value("added") else entry.date
    return subject._replace(note=row.note, heading=row.heading, date=date) if row else subject


def _rejected(canon: Canon, items: Sequence[PlanItem]) -> Iterator[Subject]:
    """Yield what people rejected or retired, from its entry, its note or its sketch. Replaced entries are left out."""
    archived = {entry.id: entry for entry in canon.archived}
    rows = {row.id: row for row in canon.ledger.answers() if not row.op and row.state != "shown"}
    gone = {id for id in (*archived, *rows) if id not in canon.by_id}
    memories = {item.id: item.memory for item in items if item.id in gone and not item.memory.origin.unsafe}
    for id in sorted(gone):
        row, entry = rows.get(id), archived.get(id)
        if (row and row.state == "reopened") or (entry and entry.value("replaced-by")):
            continue
        if entry:
            yield _of_entry(canon, unarchived(entry))
        elif row and (found := _of_memory(memories[id]) if id in memories else _of_sketch(row.sketch)):
            date = memories[id].origin.date if id in memories else ""
            yield Subject(id, found, note=row.note, heading=row.heading, date=date)


def _of_sketch(sketch: str) -> Profile | None:
    signature = try_from_sketch(sketch)
    return sketch_profile(signature) if signature else None


class Relative(NamedTuple):
    """Describes, for a reviewer, something that a change is related to."""

    id: str
    state: str
    """`entry` if the canon has it, `replaced` if the change archives it, `new` if under review, or `rejected`."""
    text: str
    """Its words on one line, screened. They are empty where only a sketch is left."""

    @property
    def label(self) -> str:
        """Return the words that introduce it."""
        return {
            "entry": "In the canon",
            "replaced": "It replaces",
            "new": "Also new",
            "rejected": "It resembles something rejected",
        }[self.state]

    def shortened(self, width: int) -> str:
        """Return the start of its words, or its id if none are left."""
        return ellipsized(self.text, width) or self.id


class Relatives:
    """Looks up the ids in `Change.related`. `changes` are all those under review."""

    def __init__(self, canon: Canon, items: Sequence[PlanItem], changes: Sequence[Change]) -> None:
        self.canon = canon
        self.new = {change.id: change for change in changes if change.op in ("add", "replace")}
        wanted = {id for change in changes for id in change.related}
        self.archived = {entry.id: entry for entry in canon.archived if entry.id in wanted} if wanted else {}
        self.memories: Mapping[str, Classification] = {
            item.id: item.memory for item in items if item.id in wanted and not item.memory.origin.unsafe
        }

    def of(self, change: Change) -> tuple[Relative, ...]:
        """Return what a new entry is related to. An id that nobody has answered or proposed is left out."""
        ids = change.related if change.op in ("add", "replace") else ()
        if not ids and (old := self.canon.by_id.get(change.replaces)):
            return (Relative(old.id, "replaced", one_line(self.canon, old)),)
        return tuple(filter(None, map(self._find, ids)))

    def _find(self, id: str) -> Relative | None:
        if id in self.new:
            return Relative(id, "new", one_line(self.canon, entry_from_text(self.new[id].text)))
        if entry := self.canon.by_id.get(id):
            return Relative(id, "entry", one_line(self.canon, entry))
        if id in self.archived:
            return Relative(id, "rejected", one_line(self.canon, unarchived(self.archived[id])))
        if not self.canon.ledger.get(id):
            return None
        memory = self.memories.get(id)
        return Relative(id, "rejected", " ".join(memory.candidate.text.split()) if memory else "")


def one_line(canon: Canon, entry: Entry) -> str:
    """Return an entry's date and words on one line. They are screened, since a person may have typed a secret."""
    from memdraft.screen import screen

    words = screen(" — ".join(filter(None, [entry.title, without_private(entry.body)])), canon.config.allow).text
    return " ".join(f"({entry.date}) {words}".split() if entry.date else words.split())
