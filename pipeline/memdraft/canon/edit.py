"""What a draft does to the files. This is the only code that edits the canon, and it writes nothing itself.

| op | `file` and `section` | `text` |
|---|---|---|
| add | where the entry goes | the entry |
| replace | where the new entry goes; the one named by `replaces` is archived | the new entry |
| retire | where the entry is; it is archived with `reason` | the entry, to be shown |
| move | the new home; the entry is archived from its old one | the entry as it will stand there |
| restore | where the entry returns to; it leaves its archive | the entry as it will stand there |
| mark | where the entry is; only its comment changes | the entry with its new comment |

Entries are found by id and each step is skipped when it is already done. So a draft can be played on a canon that
has changed since it was planned, or again after a crash.
"""

from collections.abc import Callable

from memdraft.canon.archive import archived, unarchived
from memdraft.canon.companions import update_companions
from memdraft.canon.document import Document
from memdraft.canon.entry import Entry, entry_from_text
from memdraft.canon.layout import archive_path, document_title, is_archive
from memdraft.canon.ledger import LEDGER
from memdraft.canon.splice import Splice
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.model import Change, Draft
from memdraft.tree import Overlay

Edits = dict[str, bytes | None]


def edited_files(canon: Canon, draft: Draft) -> Edits:
    """The new bytes of each file that changes, None for one that goes, in an order that is safe to write in.

    Files that only gain come first and the ledger last: a ledger line without its entry reads as a rejection.
    """
    edits: Edits = {}
    editor, touched = Editor(canon, draft.date), set[str]()
    for change in draft.changes:
        if touched & (ids := {change.id, change.replaces} - {""}):
            edits |= editor.result()
            editor, touched = Editor(Canon(Overlay(canon.tree, dict(edits)), canon.config), draft.date), set()
        touched |= ids
        OPERATIONS[change.op](editor, change)
    edits |= editor.result()
    if draft.answers:
        newline = "\r\n" if b"\r\n" in (canon.tree.read(LEDGER) or b"") else "\n"
        edits[LEDGER] = canon.ledger.updated(draft.answers).to_bytes(newline)
    return {path: data for path, data in edits.items() if data != canon.tree.read(path)}


class Editor:
    """Collects changes to different entries, so that each document is read and spliced once."""

    def __init__(self, canon: Canon, date: str) -> None:
        self.canon, self.date = canon, date
        self.splices: dict[str, Splice] = {}
        self.pages: Edits = {}
        self.added: list[Entry] = []
        self.removed: list[Entry] = []
        self.live: dict[str, list[Entry]] = {}
        self.stored: dict[str, list[Entry]] = {}
        for index, entries in ((self.live, canon.entries), (self.stored, canon.archived)):
            for entry in entries:
                index.setdefault(entry.id, []).append(entry)

    def add(self, change: Change) -> None:
        if change.id not in self.live:
            self._put(_entry_of(change))

    def replace(self, change: Change) -> None:
        new = _entry_of(change)
        old = next((entry for entry in self.live.get(change.replaces, ()) if entry.visible != new.visible), None)
        if old:
            self._archive(old, f"Replaced by **{change.title}**.", change.id)
        if all(entry is old for entry in self.live.get(change.id, ())):
            self._put(new)

    def retire(self, change: Change) -> None:
        if entry := self._find(change):
            self._archive(entry, change.reason)

    def move(self, change: Change) -> None:
        entries = self.live.get(change.id, [])
        away = [entry for entry in entries if not _is_at(entry, change)]
        if away:
            self._archive(away[0], f"Moved to {change.file} § {change.section}.", change.id)
        if away and len(away) == len(entries):
            self._put(_entry_of(change))

    def restore(self, change: Change) -> None:
        wanted = _entry_of(change)
        for entry in self.stored.get(change.id, ()):
            if unarchived(entry).visible == wanted.visible:
                self._take(entry)
        self.add(change)

    def mark(self, change: Change) -> None:
        if entry := self._find(change):
            self.splice(entry.file).set_comment(entry, _entry_of(change).meta)

    def splice(self, path: str) -> Splice:
        if path not in self.splices:
            document = self.canon.documents.get(path) or self.canon.read(path)
            self.splices[path] = Splice(document or Document(path, f"# {document_title(path)}\n".encode()))
        return self.splices[path]

    def result(self) -> Edits:
        update_companions(self.canon.config.canon_root, self.splice, self.added, self.removed)
        changed = {path: s for path, s in self.splices.items() if s.added or s.inserted or s.removed}
        edits = {path: splice.result() for path, splice in changed.items()} | self.pages
        losing = {entry.file for entry in self.removed}
        return {path: edits[path] for path in sorted(edits, key=lambda path: path in losing)}

    def _find(self, change: Change) -> Entry | None:
        entries = self.live.get(change.id, [])
        return next((entry for entry in entries if _is_at(entry, change)), entries[0] if entries else None)

    def _archive(self, entry: Entry, reason: str, successor: str = "") -> None:
        copies = [unarchived(stored) for stored in self.stored.get(entry.id, ())]
        if not any(copy.visible == entry.visible and copy.section == entry.section for copy in copies):
            path = archive_path(entry.file)
            while entry.is_page and self._exists(path):
                path = archive_path(path)
            self._put(archived(entry, path, self.date, reason, successor))
        self._take(entry)

    def _put(self, entry: Entry) -> None:
        if not is_archive(entry.file):
            self.added.append(entry)
        if not entry.is_page:
            self.splice(entry.file).add(entry.section, entry)
        elif self._exists(entry.file):
            raise FileError(entry.file, "this page has been created since the draft was made. Plan it again.")
        else:
            self.pages[entry.file] = f"{entry.text}\n".encode()

    def _take(self, entry: Entry) -> None:
        self.removed.append(entry)
        if entry.is_page:
            self.pages[entry.file] = None
        else:
            self.splice(entry.file).remove(entry.first, entry.last)

    def _exists(self, path: str) -> bool:
        return (self.pages[path] if path in self.pages else self.canon.tree.read(path)) is not None


def _entry_of(change: Change) -> Entry:
    return entry_from_text(change.text, change.file, change.section)


def _is_at(entry: Entry, change: Change) -> bool:
    return entry.file == change.file and (entry.is_page or entry.section.casefold() == change.section.casefold())


OPERATIONS: dict[str, Callable[[Editor, Change], None]] = {
    "add": Editor.add,
    "replace": Editor.replace,
    "retire": Editor.retire,
    "move": Editor.move,
    "restore": Editor.restore,
    "mark": Editor.mark,
}
