"""Look up what the canon, its archives and the ledger have already decided about a memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.lazy_regex import lazy
from memdraft.model import Classification, LedgerRow
from memdraft.planning.items import PlanItem, expires_hash, heading_hash, is_unchanged
from memdraft.planning.note_edits import entry_hash, gist_hash, is_reformatted
from memdraft.similarity import Signature, compare, overlap, signature, try_from_sketch
from memdraft.similarity.containment import MIN_OPENING, is_opening, spoken_words

EDIT_OVERLAP = 0.5
TITLED_EDIT_OVERLAP = 0.2
"""A record under the same title, or the one memory of a file, is the same memory though most of its words changed."""
RENAMED_OVERLAP = 0.6
MAX_SIBLINGS = 50
DAY = lazy(r"\d{4}-?\d\d-?\d\d")


class PriorDecision(NamedTuple):
    """Holds the outcome that a memory with this id already has, and the reason."""

    id: str
    outcome: str
    remark: str


class PriorDecisions:
    """Indexes the earlier decisions in the canon, its archives and the ledger by memory id."""

    def __init__(self, canon: Canon, items: Sequence[PlanItem]) -> None:
        self.canon = canon
        self.rows = {row.id: row for row in canon.ledger.answers() if not row.op}
        self.decisions = {entry.id: PriorDecision(entry.id, "rejected", "it was retired") for entry in canon.archived}
        for row in self.rows.values():
            self.decisions[row.id] = _decision(row)
            if row.state == "reopened":
                del self.decisions[row.id]
        self.decisions |= {id: PriorDecision(id, "known", "") for id in canon.by_id}
        self.items_by_id: dict[str, list[PlanItem]] = defaultdict(list)
        for item in items:
            if item.id in self.decisions:
                self.items_by_id[item.id].append(item)
        self.replaced: set[str] = set()
        """The entries that a note's writer has named with `replaces`."""
        self.changed: dict[str, bool] = {}
        self.openings: dict[str, dict[tuple[str, ...], list[tuple[Entry, list[str]]]]] = {}
        """By note path and by their first words: the entries whose memory has vanished, with all their words."""
        self.vanished: dict[str, list[LedgerRow]] = defaultdict(list)
        """By note path: the rows of decided memories that the note no longer holds unchanged."""
        for row in self.rows.values():
            if row.id not in self.items_by_id and row.id in self.decisions:
                self.vanished[row.path].append(row)
        self.renamed = self._renamed_notes(items)
        """The path that each renamed note has now, by the path in its ledger rows."""
        for old, new in self.renamed.items():
            if rows := self.vanished.pop(old, None):
                self.vanished[new] += rows
        self.gists = {row.gist: row for rows in self.vanished.values() for row in rows if row.gist}
        self.vanished_spans = {row.span for row in self.gists.values()}

    def _renamed_notes(self, items: Sequence[PlanItem]) -> dict[str, str]:
        """Follow each note that is gone to the one that has most of its memories, unchanged or slightly edited."""
        present = {item.memory.candidate.raw_path for item in items}
        gone: dict[str, list[LedgerRow]] = defaultdict(list)
        for row in self.rows.values():
            if row.path and row.path not in present:
                gone[row.path].append(row)
        if not gone:
            return {}
        recorded = {row.path for row in self.rows.values()}
        fresh: dict[str, list[Classification]] = defaultdict(list)
        for memory in (item.memory for item in items if item.id not in self.decisions):
            if memory.origin.lines and memory.route != "discard" and memory.candidate.raw_path not in recorded:
                fresh[heading_hash(memory)].append(memory)
        renamed = {}
        for path, rows in gone.items():
            votes = Counter(self._new_home(row, fresh.get(row.heading, [])) for row in rows[:MAX_SIBLINGS])
            home = max(filter(None, votes), key=votes.__getitem__, default="")
            if home and 2 * votes[home] >= votes.total() and not self.canon.tree.files(path):
                renamed[path] = home
        return renamed

    def _new_home(self, row: LedgerRow, fresh: Sequence[Classification]) -> str:
        """Return the note that has a row's memory, or a new one very like it. A day's note is never renamed."""
        if items := self.items_by_id.get(row.id):
            return items[0].memory.candidate.raw_path
        if fresh and not DAY.search(row.path) and (sketch := _sketch(row)):
            best = max(fresh[:MAX_SIBLINGS], key=lambda memory: overlap(memory.signature, sketch))
            if overlap(best.signature, sketch) >= RENAMED_OVERLAP:
                return best.candidate.raw_path
        return ""

    def was_edited(self, entry: Entry) -> bool:
        """Tell whether a person is known to have changed an entry's words."""
        row = self.rows.get(entry.id)
        return bool(row and row.written and row.written != entry_hash(entry))

    def settle(self, item: PlanItem) -> None:
        """Close an item that was decided before, or mark it as an edit of an entry's note."""
        if decision := self.decisions.get(item.id):
            if decision.outcome == "known" and self._changed_in_place(item):
                item.replaces, item.edited = self.canon.by_id[item.id], True
            else:
                item.close(decision.outcome, decision.remark)
            return
        replaced = self.canon.by_id.get(item.memory.origin.declared_value("replaces"))
        if replaced and item.target and replaced.id not in self.replaced:
            item.replaces, item.edited = replaced, True
            self.replaced.add(replaced.id)
            return
        note_changed = item.memory.candidate.raw_path in self.vanished
        # A formatter leaves a memory in its note, and one that was also moved still has its span.
        may_be_reformatted = self.gists and (note_changed or item.memory.origin.span in self.vanished_spans)
        if may_be_reformatted and item.id not in self.rows and (row := self.gists.get(gist_hash(item.memory))):
            self._close_as_reformatted(item, row)
            return
        if note_changed and item.memory.origin.lines and item.id not in self.rows:
            self._follow_edit(item)
            if not (item.outcome or item.replaces):
                self._follow_shortening(item)

    def _follow_shortening(self, item: PlanItem) -> None:
        """Close an item that is only the opening of an entry from its note, as when a note is cut down to an index."""
        path = item.memory.candidate.raw_path
        if path not in self.openings:
            self.openings[path] = defaultdict(list)
            for entry in filter(None, (self.canon.by_id.get(row.id) for row in self.vanished[path])):
                words = spoken_words(f"{entry.title} {entry.body}")
                self.openings[path][tuple(words[:MIN_OPENING])].append((entry, words))
        if not self.openings[path]:
            return
        candidate = item.memory.candidate
        short = spoken_words(candidate.fact)
        for entry, words in self.openings[path].get(tuple(short[:MIN_OPENING]), ()):
            adds_nothing = set(spoken_words(candidate.text)) <= set(words)
            if adds_nothing and is_opening(short, words) and set(entry.scope) == set(item.memory.origin.scope):
                item.close("known", "", entry.id)

    def _close_as_reformatted(self, item: PlanItem, row: LedgerRow) -> None:
        """Give an item the decision on the memory that it was before a formatter changed its id."""
        decision = self.decisions[row.id]
        item.close(decision.outcome, decision.remark, row.id)
        for rows in self.vanished.values():
            if row in rows:
                rows.remove(row)

    def signatures(self) -> Iterator[tuple[Signature, PriorDecision]]:
        """Yield each earlier decision with the signatures to compare new memories against.

        An entry is yielded twice: as it reads in the canon, and as its note had it.
        """
        signs = {}
        for entry in (*self.canon.entries, *self.canon.archived):
            if decision := self.decisions.get(entry.id):
                signed = signature(entry.fact)
                signs[entry.id] = signed.signs
                yield signed, decision
        for id, decision in self.decisions.items():
            if id in self.items_by_id:
                yield self.items_by_id[id][0].memory.signature, decision
            elif id in self.rows and (sketch := _sketch(self.rows[id])):
                yield (sketch._replace(signs=signs.get(id)) if sketch.signs is None else sketch), decision

    def _changed_in_place(self, item: PlanItem) -> bool:
        """Tell whether a memory kept its id but differs from what was proposed.

        That happens with a note's own `id:`, a new reason, new globs or a new `expires`.
        """
        row = self.rows.get(item.id)
        if not row or row.state != "proposed" or not row.digest:
            return False
        if item.id not in self.changed:
            memories = [other.memory for other in self.items_by_id[item.id]]
            path, entry = self.renamed.get(row.path, row.path), self.canon.by_id.get(row.id)
            in_note = [memory for memory in memories if memory.candidate.raw_path == path]
            same = (is_unchanged(memory, row) or is_reformatted(memory, row, entry) for memory in in_note)
            new_end = bool(row.gist) and all(expires_hash(memory) != row.expires for memory in in_note)
            is_changed = new_end or not any(same) or self._has_new_globs(row, memories)
            self.changed[item.id] = bool(in_note) and is_changed
        return self.changed[item.id]

    def _has_new_globs(self, row: LedgerRow, memories: Sequence[Classification]) -> bool:
        """Tell whether one of an entry's other notes now applies to files that the entry does not.

        The row records only the first note. A person's edit of the entry stands, and so does version 0.1's entry.
        """
        entry = self.canon.by_id.get(row.id)
        if len(memories) < 2 or not (entry and entry.scope and row.span) or self.was_edited(entry):
            return False
        others = set(entry.values("from")) - {row.path}
        globs = {glob for memory in memories if memory.candidate.raw_path in others for glob in memory.origin.scope}
        return any(not glob.startswith("!") and glob.replace("`", "") not in entry.scope for glob in globs)

    def _follow_edit(self, item: PlanItem) -> None:
        """Treat an item as an edit of the most similar memory that vanished from under its heading."""
        memory = item.memory
        vanished = self.vanished[memory.candidate.raw_path]
        heading = heading_hash(memory)
        siblings = [row for row in vanished if row.heading == heading]
        is_titled = memory.origin.shape in ("file", "record") and memory.origin.title
        min_overlap = TITLED_EDIT_OVERLAP if is_titled else EDIT_OVERLAP
        sketches = [(row, sketch) for row in siblings[:MAX_SIBLINGS] if (sketch := _sketch(row))]
        if not sketches:
            return
        own = memory.signature
        row, sketch = max(sketches, key=lambda pair: overlap(own, pair[1]))
        verdict, decision = compare(own, sketch), self.decisions[row.id]
        if not verdict and overlap(own, sketch) < min_overlap:
            return
        if is_reformatted(memory, row, self.canon.by_id.get(row.id)):
            self._close_as_reformatted(item, row)
        elif decision.outcome == "known":
            item.replaces, item.edited = self.canon.by_id[row.id], True
            vanished.remove(row)
        elif verdict != "conflict":
            item.close(decision.outcome, decision.remark, row.id)


def _decision(row: LedgerRow) -> PriorDecision:
    if row.state == "shown":
        return PriorDecision(row.id, "redirected", "it was shown before")
    remarks = {"proposed": "a person deleted it from the canon", "retired": "it was retired"}
    return PriorDecision(row.id, "rejected", remarks.get(row.state, "a person said no"))


def _sketch(row: LedgerRow) -> Signature | None:
    """Return a row's signature. Only a row with a `gist` has recorded its signs."""
    sketch = try_from_sketch(row.sketch)
    return sketch._replace(signs=row.signs if row.gist else None) if sketch else None
