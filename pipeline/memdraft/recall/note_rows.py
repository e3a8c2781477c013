"""Turn the notes into rows of the search index, each with the state that keeps it in or out of a brief."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.classify.classifier import Classifier
from memdraft.errors import FileError
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.expiry import UNKNOWN, memory_end
from memdraft.ingest.find_notes import MAX_FILE, problem
from memdraft.ingest.headings import subject
from memdraft.markdown.escape import for_canon
from memdraft.model import Classification, Memory, Progress
from memdraft.notes.bullets import STAMP, safe_document
from memdraft.notes.paths import role_of
from memdraft.notes.priority import CHECKED, says_p0
from memdraft.notes.states import LIVE, STATUS_FIELD, WorkingNote, memories_by_path, working_notes
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import PlanItem
from memdraft.planning.matching import match
from memdraft.planning.prior_decisions import PriorDecisions
from memdraft.planning.promotion import open_items
from memdraft.planning.ranking import comparison_order
from memdraft.project import Project
from memdraft.reading import read_notes
from memdraft.recall.canon_rows import cited_paths
from memdraft.recall.rows import PINNED, Row, tags_of

LAYER_OF_ROLE = {"active": "active", "archived": "archive", "history": "archive"}
BLOCK_STARTS = ("```", "- ", "* ", "1. ", "|")
"""A text that opens with code, a list or a table needs a title, on a line of its own."""
FIELD = re.compile(r"[-* ]*\w[\w ]{1,24}\**:")
MAYBE_A_LESSON = 0.05
"""The worth from which a discarded memory can still be in a brief, since the classifier may be wrong."""
MAX_COMPARED = 5000
"""How many memories are searched for rewordings and conflicts. The others are known by their ids."""


class NoteState(NamedTuple):
    """Holds what the canon, the ledger and the other notes say of a memory. See `Row` for the fields."""

    state: str = ""
    same_as: str = ""
    replaces: str = ""


def with_shown_text(row: Row) -> Row:
    """Give an unreviewed row the text that a brief shows. Escaping is done here, as it may load a parser."""
    if not row.role:
        return row
    text = row.text
    if row.title and row.title not in text:
        text = row.title + (":\n" if text.startswith(BLOCK_STARTS) else ": ") + text
    if any(sign in text for sign in ("\n", "<", "@", "#", "![")):
        text = for_canon(text)
    return row._replace(shown=text) if text != row.text else row


class Notes:
    """Reads and judges all the notes, and makes the rows of any one of them."""

    def __init__(self, project: Project, progress: Progress) -> None:
        reading = read_notes(project, progress=progress)
        memories = [memory for memory in reading.memories if not memory.origin.unsafe and not _is_filler(memory)]
        self.project, self.problems, self.memories = project, reading.problems, memories_by_path(memories)
        self.states: dict[int, NoteState] = {}
        """By the `id()` of a memory's candidate. One that could not be judged has none, and matches no task."""
        self.working: dict[str, list[WorkingNote]] = defaultdict(list)
        try:
            self.states = _note_states(project, memories)
        except FileError as error:
            self.problems.append(problem(error))
        try:
            for note in working_notes(project, reading.memories):
                self.working[note.bullet.path].append(note)
        except FileError as error:
            self.problems.append(problem(error))

    def outlines(self) -> dict[str, str]:
        """Return for each note a hash of what can change without it: its memories' boundaries and states."""
        outlines = {}
        for path in {*self.memories, *self.working}:
            spans = [(memory.origin.lines, self.states.get(id(memory.candidate))) for memory in self.memories[path]]
            states = [(note.state, note.last_day) for note in self.working.get(path, ())]
            outlines[path] = hashlib.sha256(ascii((spans, states)).encode()).hexdigest()
        return outlines

    def rows(self, path: str) -> list[Row]:
        """Return a row for each safe memory of a note or, in a working note, for each bullet and record."""
        role = role_of(self.project.config, path)
        if path in self.working:
            return [with_shown_text(row) for row in self._working_rows(path, role) if row.text]
        memories = self.memories[path]
        kinds = _reclassified(self.project, memories) if LAYER_OF_ROLE.get(role) == "archive" else memories
        rows = [self._memory_row(memory, role, again) for memory, again in zip(memories, kinds, strict=True)]
        if role == "history" and path.rpartition("/")[2].startswith("overturned-"):
            rows = [row._replace(state="overturned") for row in rows]
        return list(map(with_shown_text, dict.fromkeys(rows)))

    def _memory_row(self, memory: Classification, role: str, classified: Classification | None = None) -> Row:
        """Make the row of a memory. `classified` gives it another kind and worth."""
        candidate, origin = memory.candidate, memory.origin
        classified = classified or memory
        note_state = self.states.get(id(candidate))
        text = _whole_text(memory)
        headings = [heading for heading in origin.headings if heading != origin.title]
        name = "" if role else candidate.raw_path.rpartition("/")[2].rpartition(".")[0]
        end = memory_end(memory, self.project.today)
        layer = LAYER_OF_ROLE.get(role, "note")
        needs_subject = role or text.startswith(BLOCK_STARTS)
        is_offered = not role and note_state and not note_state.state and _may_be_lesson(memory)
        return Row(
            *(candidate.raw_path, *(origin.lines or (1, 1)), layer, "note" if is_offered else "", text),
            title=origin.title or (subject(origin.headings) if needs_subject else origin.context),
            id=candidate.id,
            kind=classified.kind,
            date=origin.date,
            context="\n".join(filter(None, [*origin.scope, name, *headings])),
            tags=tags_of(classified.kind, text),
            scope="\n".join(origin.scope),
            cites=cited_paths(candidate.references),
            strength=PINNED if origin.declared_value("pin") or says_p0(origin.headings, candidate.fact) else 0.0,
            expires=end if end > UNKNOWN and layer != "archive" else "",
            is_note=True,
            worth=classified.worth,
            **(note_state or NoteState())._asdict(),
        )

    def _working_rows(self, path: str, role: str) -> Iterator[Row]:
        """Yield a row for each working note, and for what is left of a record whose tasks are notes of their own."""
        lines, notes = self._safe_lines(path), self.working[path]
        notes = list(_whole_records(notes, lines)) if role == "active" else notes
        yield from (self._working_row(note, role, lines) for note in notes if not any(map(_is_hidden, note.memories)))
        held = {id(memory) for note in notes for memory in note.memories}
        taken = {number for note in notes for number in range(note.bullet.first, note.bullet.last + 1)}
        left = ["" if number in taken else line for number, line in enumerate(lines, 1)]
        for memory in self.memories[path]:
            if id(memory) not in held:
                row = self._memory_row(memory, role)
                text = _as_typed(left[row.line - 1 : row.last_line], is_bullet=False)
                yield row._replace(role="" if row.state else role, text=text)

    def _working_row(self, note: WorkingNote, role: str, lines: Sequence[str]) -> Row:
        """Make the row of a working note. What is not one bullet with one memory is shown as it was typed."""
        bullet = note.bullet
        if note.memories:
            row = self._memory_row(max(note.memories, key=lambda memory: memory.worth), role)
        else:
            row = Row(bullet.path, 0, 0, LAYER_OF_ROLE.get(role, "note"), "", "", is_note=True, worth=0)
        if len(note.memories) != 1 or (role == "active" and not (note.is_bullet and bullet.marks)):
            row = row._replace(text=_as_typed(lines[bullet.first - 1 : bullet.last], note.is_bullet) or row.text)
        if role == "active" and note.memories and FIELD.match(row.text) and not bullet.marks:
            row = row._replace(title=subject(note.memories[0].origin.headings))
        memory_state = row.state if len(note.memories) == 1 else ""
        state = memory_state if note.state == LIVE else note.state
        if key := bullet.marks.get("key"):
            same_as = row.same_as if state == "merged" else f"{key} = {row.id}"
            row = row._replace(text=f"{key} = {row.text}", same_as=same_as)
        return row._replace(
            line=bullet.first,
            last_line=bullet.last,
            role="" if state else role,
            date=bullet.stamp or row.date,
            strength=PINNED if note.is_pinned else 0.0,
            expires=row.expires if len(note.memories) == 1 else "",
            lapses=note.last_day,
            state=state,
        )

    def _safe_lines(self, path: str) -> list[str]:
        """Return a note's lines without comments and private text. An unsafe line is empty."""
        try:
            data = self.project.tree.read(path, MAX_FILE) or b""
            document, unsafe = safe_document(path, data, self.project.config.allow)
        except FileError:  # It changed after it was read, so the next run reads it again.
            return []
        return ["" if number in unsafe else line for number, line in enumerate(cleaned(document.lines), 1)]


def _whole_records(notes: Sequence[WorkingNote], lines: Sequence[str]) -> Iterator[WorkingNote]:
    """Join the fields of a status record that was read as several memories. Its status speaks for all of them."""

    def typed(note: WorkingNote) -> str:
        return _as_typed(lines[note.bullet.first - 1 : note.bullet.last], note.is_bullet)

    def heading_of_field(note: WorkingNote) -> tuple[str, ...]:
        is_field = note.memories and not (note.bullet.marks or note.bullet.stamp) and FIELD.match(typed(note))
        return note.memories[0].origin.headings if is_field and note.state in (LIVE, "finished") else ()

    for headings, group in groupby(notes, heading_of_field):
        fields = list(group)
        statuses = [note for note in fields if STATUS_FIELD.search(typed(note))]
        if not headings or len(statuses) != 1:
            yield from fields
            continue
        place = fields[0].bullet._replace(last=fields[-1].bullet.last)
        memories = tuple(memory for note in fields for memory in note.memories)
        yield statuses[0]._replace(bullet=place, memories=memories, is_bullet=len(fields) == 1 and fields[0].is_bullet)


def _whole_text(memory: Classification) -> str:
    candidate = memory.candidate
    why = f"\nWhy: {candidate.why}" if candidate.why not in candidate.fact else ""
    return candidate.fact + why + (f"\nHow: {candidate.how}" if candidate.how else "")


def _as_typed(lines: Sequence[str], is_bullet: bool) -> str:
    """Join a note's lines, without its heading, its bullet and its time stamp."""
    lines = [line.rstrip() for line in lines]
    if lines and re.match(r"#{1,6} ", lines[0]):
        lines = lines[1:]
    text = "\n".join(lines).strip()
    if is_bullet:
        text = re.sub(r"^(?:[-*+]|\d+[.)])\s+", "", text).replace("\n  ", "\n")
    stamp = STAMP.match(text)
    return text[stamp.end() :] if stamp else text


def _is_filler(memory: Classification) -> bool:
    return memory.reason.startswith("rule placeholder:") and not re.search(r"\d", memory.candidate.fact)


def _is_hidden(memory: Classification) -> bool:
    return bool(memory.origin.unsafe) or _is_filler(memory)


def _may_be_lesson(memory: Classification) -> bool:
    return memory.route != "discard" or memory.worth >= MAYBE_A_LESSON


def _reclassified(project: Project, archived: Sequence[Classification]) -> list[Classification]:
    """Classify archived memories again, without the archive's front matter.

    That front matter discards them all, but a search by kind or tag needs the kinds that they had.
    """
    memories = [Memory(memory.candidate, memory.origin._replace(declared=())) for memory in archived]
    return Classifier(project.config).classify(memories) if memories else []


def _note_states(project: Project, memories: Sequence[Classification]) -> dict[int, NoteState]:
    """Compare the memories with the canon, the ledger and each other, as `promote` does.

    Unlike `promote`, it also compares the discarded and personal memories that a brief could show.
    """
    canon = Canon(project.tree, project.config)
    items = open_items(memories, Destinations(project, canon))
    prior = PriorDecisions(canon, items)
    for item in items:
        if item.id in prior.decisions or _may_be_lesson(item.memory):
            item.close("")
            prior.settle(item)
    match(comparison_order([item for item in items if not item.outcome], MAX_COMPARED), prior, MAX_COMPARED)
    overturned = _overturned(items)
    return {id(item.memory.candidate): _note_state(item, overturned) for item in items}


def _overturned(items: Sequence[PlanItem]) -> set[str]:
    """Return the ids of the memories that a note of a later day contradicts."""

    def latest(item: PlanItem) -> str:
        return max(memory.origin.date for memory in (item.memory, *item.duplicates))

    return {item.id for item in items for opposite in item.contradictions if "" < latest(item) < latest(opposite)}


def _note_state(item: PlanItem, overturned: set[str]) -> NoteState:
    memory, entry = item.memory, item.replaces
    if item.outcome == "known":
        return NoteState("merged", item.duplicate_of)
    if item.outcome == "rejected":
        return NoteState("retired" if "retired" in item.remark else "rejected")
    if entry and item.fuller:
        return NoteState(same_as=entry.id)
    entry_date = entry.date if entry and entry.date != entry.value("added") else ""  # Only one that its note gave.
    is_older = not item.edited and "" < memory.origin.date < entry_date
    if is_older or memory.origin.shape == "outdated" or (item.duplicate_of or item.id) in overturned:
        return NoteState("overturned")
    if memory.route == "discard" and CHECKED.match(memory.candidate.fact):
        return NoteState("finished")
    return NoteState(same_as=item.duplicate_of, replaces=entry.id if entry else "")
