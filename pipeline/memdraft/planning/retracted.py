"""Find the entries that their notes no longer support, so that a person can be asked to retire them.

Only a note that was corrected counts. One that was deleted, wiped or rotated does not, since the
canon exists to outlive it. Whether a note still says something is read from
its words, however they are split into memories.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.lazy_regex import lazy
from memdraft.model import Classification, LedgerRow
from memdraft.planning.items import PlanItem, heading_hash
from memdraft.similarity import try_from_sketch
from memdraft.similarity.profiles import read_words
from memdraft.similarity.signatures import unpack
from memdraft.similarity.v1.terms import OPTION, WEAK
from memdraft.tree import Tree

JOURNAL = lazy(
    r"(?i)\d{4}-?\d\d-?\d\d|(?<![a-z])(?:journal|diary|(?:change|work|dev)?log|history|daily|today|sessions?"
    r"|scratch(?:pad)?|progress|handoff|active[-_]?context)(?![a-z])"
)
"""The path of a note that is written day by day, and so loses old lines in the normal course of things."""
MAX_CORRECTED = 2
"""A note that lost more entries than this, and a third of all, was cleared out and not corrected."""
STILL_SAID = 0.8
WINDOW = 4
"""An entry's terms are looked for in stretches of the note that have this many times as many."""


class Retraction(NamedTuple):
    """Pairs an entry with the path of its note, and with the memory that stands in its place, if one does."""

    entry: Entry
    path: str
    successor: Classification | None


def find_retractions(tree: Tree, canon: Canon, items: Sequence[PlanItem]) -> Iterator[Retraction]:
    """Yield each entry that its note has dropped or struck out, unless its retirement was turned down."""
    supported = set()
    notes: dict[str, list[PlanItem]] = defaultdict(list)
    for item in items:
        if item.memory.origin.lines:
            notes[item.memory.candidate.raw_path].append(item)
        if item.memory.origin.shape != "outdated":
            supported |= {item.id, item.duplicate_of}
        if item.replaces:
            supported.add(item.replaces.id)
    rows: dict[str, list[LedgerRow]] = defaultdict(list)
    for id in canon.by_id:
        if (row := canon.ledger.get(id)) and row.state == "proposed" and row.path in notes:
            rows[row.path].append(row)
    for path, of_note in sorted(rows.items()):
        dropped = [row for row in of_note if row.id not in supported and not was_kept(canon, row.id)]
        if dropped:
            survivors = [canon.by_id[row.id] for row in of_note if row.id in supported]
            yield from EditedNote(tree, path, notes[path], survivors).corrections(canon, dropped)


def was_kept(canon: Canon, id: str) -> bool:
    """Tell whether a person has turned down an entry's retirement."""
    row = canon.ledger.get(id, "retire")
    return bool(row and row.state == "rejected")


class EditedNote:
    """Holds a note that has lost the memories behind some entries. `survivors` are its other entries."""

    def __init__(self, tree: Tree, path: str, items: Sequence[PlanItem], survivors: Sequence[Entry]) -> None:
        self.tree, self.path, self.survivors = tree, path, survivors
        self.memories = [item.memory for item in items]
        self.unanswered = [item.memory for item in items if item.outcome not in ("known", "rejected", "withheld")]
        dated = [memory.origin.date for memory in self.memories if memory.origin.date]
        self.is_journal = 2 * len(dated) > len(items) or bool(JOURNAL.search(path.partition("/")[2] or path))

    def corrections(self, canon: Canon, dropped: Sequence[LedgerRow]) -> Iterator[Retraction]:
        """Yield the entries that were taken out of the note one by one."""
        struck = [memory for memory in self.memories if memory.origin.shape == "outdated"]
        is_cleared = len(dropped) > max(MAX_CORRECTED, len(self.survivors) // 2)
        for row in dropped:
            entry = canon.by_id[row.id]
            if not (terms := _terms(row)):
                continue
            is_struck = any(_holds(set(read_words(memory.candidate.text)), terms) for memory in struck)
            if not is_struck and (is_cleared or not self._is_correction(entry, row, len(dropped))):
                continue
            if not self._still_says(terms):
                yield Retraction(entry, self.path, self._successor(row, terms))

    def _is_correction(self, entry: Entry, row: LedgerRow, dropped: int) -> bool:
        """Tell whether an entry was singled out for removal, and its note was not restarted or trimmed of old lines."""
        added = entry.value("added")
        stayed = [other for other in self.survivors if other.value("added") <= added]
        if self.is_journal or entry.date != added:
            same_day = [memory for memory in self.memories if memory.origin.date == entry.date]
            in_place = any(heading_hash(memory) == row.heading for memory in same_day)
            return in_place or any(other.date < entry.date for other in stayed)
        return bool(stayed) or (dropped == 1 and any(memory.route != "discard" for memory in self.memories))

    def _still_says(self, terms: dict[int, int]) -> bool:
        """Tell whether a short stretch of the note, with its headings, has nearly all of these terms."""
        try:
            data = self.tree.read(self.path)
        except FileError:
            data = None
        if data is None:
            return True  # What cannot be read is no answer.
        lines = [set(read_words(line)) for line in data.decode(errors="replace").split("\n")]
        for memory in self.memories:
            first, last = memory.origin.lines or (1, 1)
            if memory.origin.shape == "outdated":
                lines[first - 1 : last] = [set() for _ in lines[first - 1 : last]]
            elif first <= len(lines):
                lines[first - 1].update(read_words(memory.candidate.text), *map(read_words, memory.origin.headings))
        size = WINDOW * len(terms)
        return any(_holds(_stretch(lines, at, size), terms) for at, line in enumerate(lines) if line & terms.keys())

    def _successor(self, row: LedgerRow, terms: dict[int, int]) -> Classification | None:
        """Return the new memory that shares most terms with the old one, or else the only new one under its heading."""
        fresh = [memory for memory in self.unanswered if memory.origin.shape != "outdated"]
        shared = [len(terms.keys() & read_words(memory.candidate.text).keys()) for memory in fresh]
        if shared and max(shared) >= max(2, len(terms) / 3):
            return fresh[shared.index(max(shared))]
        beside = [memory for memory in fresh if heading_hash(memory) == row.heading]
        kept = [memory for memory in beside if memory.route != "discard"] or beside
        return kept[0] if len(kept) == 1 else None


def _terms(row: LedgerRow) -> dict[int, int]:
    """Return the terms of substance that the ledger has of a memory, with their roles."""
    sketch = try_from_sketch(row.sketch)
    return {term: role for term, role in unpack(sketch).items() if not role & WEAK} if sketch else {}


def _stretch(lines: Sequence[set[int]], start: int, size: int) -> set[int]:
    """Return the terms of the lines from `start` on, until there are `size` of them."""
    found: set[int] = set()
    for line in lines[start : start + size]:
        found |= line
        if len(found) >= size:
            break
    return found


def _holds(found: set[int], terms: dict[int, int]) -> bool:
    """Tell whether nearly all terms were found. A value or a choice counts double."""
    weights = {term: 2 if role & OPTION else 1 for term, role in terms.items()}
    return sum(weight for term, weight in weights.items() if term in found) >= STILL_SAID * sum(weights.values())
