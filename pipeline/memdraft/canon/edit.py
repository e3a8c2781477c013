"""Apply a draft to the files. This is the only code that edits the canon, and it writes nothing itself.

| op | `file` and `section` | `text` |
|---|---|---|
| add | where the entry goes | the entry |
| replace | where the new entry goes; the one named by `replaces` is archived | the new entry |
| retire | where the entry is; it is archived with `reason` | the entry, to be shown |
| move | the new home; the entry is archived from its old one | the entry, whose `MARKS` are taken |
| restore | where the entry returns to; it leaves its archive, if it is in one | the entry as it will stand there |
| merge | where the entry is; the one named by `replaces` is archived | the entry, with the other joined to it |
| mark | where the entry is; only its comment changes | the entry, whose `MARKS` are taken |

Entries are found by id and each step is skipped when it is already done. So a draft can be applied to a canon that
has changed since it was planned, or again after a crash.
"""

from collections.abc import Callable

from memdraft.canon.archive import archived, unarchived, was_moved
from memdraft.canon.batch import Batch
from memdraft.canon.entry import Entry, entry_from_text
from memdraft.canon.layout import archive_path
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.model import Change, Draft
from memdraft.tree import Overlay

Edits = dict[str, bytes | None]
MARKS = ("ref", "last", "decay", "dormant", "from")
"""The keys that `mark` and `move` set. Others stay as they are by then, such as a `pin` that a person has added."""


def edited_files(canon: Canon, draft: Draft) -> Edits:
    """Return the new bytes of each file that a draft changes, or None for one that it deletes.

    The order is safe to write in. Files that only gain come first and the ledger last, since a ledger
    line without its entry reads as a rejection.
    """
    edits: Edits = {}
    editor, touched = Editor(canon, draft.date), set[str]()
    for change in draft.changes:
        ids = {change.id, change.replaces} - {""}
        if touched & ids:
            edits |= editor.batch.result()
            so_far = Canon(Overlay(canon.tree, dict(edits)), canon.config)
            editor, touched = Editor(so_far, draft.date), set()
        touched |= ids
        OPERATIONS[change.op](editor, change)
    edits |= editor.batch.result()
    if draft.answers:
        edits[LEDGER] = canon.ledger.updated(draft.answers).to_bytes(canon.tree.read(LEDGER))
    return {path: data for path, data in edits.items() if data != canon.tree.read(path)}


class Editor:
    """Applies changes, each to a different entry. An id maps to a list, since typed entries may share one."""

    def __init__(self, canon: Canon, date: str) -> None:
        self.batch, self.date = Batch(canon), date
        self.live: dict[str, list[Entry]] = {}
        self.archived: dict[str, list[Entry]] = {}
        for index, entries in ((self.live, canon.entries), (self.archived, canon.archived)):
            for entry in entries:
                index.setdefault(entry.id, []).append(entry)

    def add(self, change: Change) -> None:
        """Add the change's entry, unless the canon has its id already."""
        if change.id not in self.live:
            self.batch.add(_entry_of(change))

    def replace(self, change: Change) -> None:
        """Archive the entry that is replaced, and add the new one. If their words agree, only the end changes."""
        new = _entry_of(change)
        others = (e for e in self.live.get(change.replaces, ()) if e.visible != new.visible or e.id != change.id)
        if old := next(others, None):
            self._archive(old, f"Replaced by **{change.title}**.", change.id)
        if all(entry is old for entry in self.live.get(change.id, ())):
            self.batch.add(new, old)
        elif change.replaces == change.id:
            same, end = self._find(change), new.value("expires")
            if same and same.value("expires") != end:
                self.batch.set_comment(same, same.changed(expires=end or None).meta)

    def retire(self, change: Change) -> None:
        """Move an entry to its archive, unless that is done already."""
        entry, wanted = self._find(change), _entry_of(change)
        stored = [unarchived(copy) for copy in self.archived.get(change.id, ()) if not was_moved(copy)]
        done = any(_same(copy, wanted) for copy in stored)
        if entry and (_same(entry, wanted) or not done):
            self._archive(entry, change.reason)

    def move(self, change: Change) -> None:
        """Put an entry in its new file and section, and archive it from the old one."""
        entry = self._entry_to_move(change)
        if entry and not _is_at(entry, change.file, change.section):
            new = entry._replace(file=change.file, section=change.section, meta=_marked(entry, change))
            if not any(_same(other, new) and other.meta == new.meta for other in self.live[change.id]):
                self.batch.add(new, entry, by_date=True)
            self._archive(entry, f"Moved to {place_name(new)}.", change.id)

    def restore(self, change: Change) -> None:
        """Move an entry from its archive back into the canon, or put back one that is missing."""
        wanted = _entry_of(change)
        if change.id not in self.live and change.id not in self.archived:
            self.batch.add(wanted, by_date=True)
        copies = [copy for copy in self.archived.get(change.id, ()) if _same(unarchived(copy), wanted)]
        if copy := next((copy for copy in copies if not was_moved(copy)), None):
            if not any(_same(entry, wanted) for entry in self.live.get(change.id, ())):
                self.batch.add(wanted, copy, by_date=True)
            self.batch.remove(copy)

    def merge(self, change: Change) -> None:
        """Put the joined entry in place of the first of two, and archive both as they were."""
        old, new = self._find(change), _entry_of(change)
        if not old:
            return
        if old.visible != new.visible:
            self._archive(old, "Another entry was merged into it.", change.id)
            self.batch.add(new, old, by_date=True)
        elif old.meta != new.meta:
            self.batch.set_comment(old, new.meta)
        for other in self.live.get(change.replaces, [])[:1]:
            self._archive(other, f"Merged into **{change.title}**.", change.id)

    def mark(self, change: Change) -> None:
        """Update the use counts and decay state in an entry's comment."""
        if entry := self._find(change):
            self.batch.set_comment(entry, _marked(entry, change))

    def _find(self, change: Change) -> Entry | None:
        return _best_match(self.live.get(change.id, []), _entry_of(change))

    def _entry_to_move(self, change: Change) -> Entry | None:
        """Find the entry to move. Of several with one id, the reason (see `moved_from`) says which is meant."""
        entries, wanted = self.live.get(change.id, []), _entry_of(change)
        named = [entry for entry in entries if change.reason == moved_from(entry)]
        traces = (unarchived(copy) for copy in self.archived.get(change.id, ()) if was_moved(copy))
        if any(trace.visible == wanted.visible and change.reason == moved_from(trace) for trace in traces):
            return next((entry for entry in named if entry.visible == wanted.visible), None)
        return _best_match(named or (entries if len(entries) == 1 else []), wanted)

    def _archive(self, entry: Entry, reason: str, successor: str = "") -> None:
        path = archive_path(entry.file)
        while entry.is_page and self.batch.exists(path):
            path = archive_path(path)
        new = archived(entry, path, self.date, reason, successor)
        alike = (c for c in self.archived.get(entry.id, ()) if c.value("replaced-by") == successor)
        if not any(_same(unarchived(copy), entry) and was_moved(copy) == was_moved(new) for copy in alike):
            self.batch.add(new, entry)
        self.batch.remove(entry)


def place_name(entry: Entry) -> str:
    """Name an entry's place for people, as `file § section`."""
    return entry.file if entry.is_page or not entry.section else f"{entry.file} § {entry.section}"


def moved_from(entry: Entry) -> str:
    """Return the reason of a move, which names the entry's old place."""
    return f"from {place_name(entry)}"


def _entry_of(change: Change) -> Entry:
    return entry_from_text(change.text, change.file, change.section)


def _marked(entry: Entry, change: Change) -> dict[str, str]:
    """Return an entry's comment with the `MARKS` of a change in place of its own."""
    marks = _entry_of(change).meta or entry.meta
    kept = {key: value for key, value in entry.meta.items() if key in marks or key not in MARKS}
    return kept | {key: marks[key] for key in MARKS if key in marks}


def _best_match(entries: list[Entry], wanted: Entry) -> Entry | None:
    def likeness(entry: Entry) -> tuple[bool, bool]:
        return entry.visible == wanted.visible, _is_at(entry, wanted.file, wanted.section)

    return max(entries, key=likeness, default=None)


def _same(entry: Entry, other: Entry) -> bool:
    return entry.visible == other.visible and _is_at(entry, other.file, other.section)


def _is_at(entry: Entry, file: str, section: str) -> bool:
    return entry.file == file and (entry.is_page or entry.section.casefold() == section.casefold())


OPERATIONS: dict[str, Callable[[Editor, Change], None]] = {
    "add": Editor.add,
    "replace": Editor.replace,
    "retire": Editor.retire,
    "move": Editor.move,
    "restore": Editor.restore,
    "merge": Editor.merge,
    "mark": Editor.mark,
}
