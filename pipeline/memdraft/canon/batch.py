"""Collect the entries that go into and out of files, so that each document is spliced once."""

from collections import Counter
from collections.abc import Iterable

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry
from memdraft.canon.index_rows import update_index_rows
from memdraft.canon.layout import document_title, is_archive, is_page
from memdraft.canon.splice import Splice
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.markdown.front_matter import header_length


class Batch:
    """The pending edits of one draft."""

    def __init__(self, canon: Canon) -> None:
        self.canon = canon
        self.splices: dict[str, Splice] = {}
        self.pages: dict[str, bytes | None] = {}
        self.added: list[Entry] = []
        self.removed: list[Entry] = []

    def add(self, entry: Entry, source: Entry | None = None, *, by_date: bool = False) -> None:
        """Add an entry to its file. A page keeps the front matter, line ends and encoding of its `source`."""
        self.added.append(entry)
        if not entry.is_page:
            self.splice(entry.file).add(entry.section, entry, by_date=by_date)
        elif self.exists(entry.file):
            raise FileError(entry.file, "a page of this name is in the way. Rename it, and run again.")
        else:
            old_page = self.canon.documents[source.file] if source and source.is_page else None
            self.pages[entry.file] = _page(entry, old_page)

    def remove(self, entry: Entry) -> None:
        """Remove an entry from its file, or delete its page."""
        self.removed.append(entry)
        if entry.is_page:
            self.pages[entry.file] = None
        else:
            self.splice(entry.file).remove_entry(entry)

    def set_comment(self, entry: Entry, meta: dict[str, str]) -> None:
        """Give an entry a comment with these keys."""
        self.splice(entry.file).set_comment(entry, meta)

    def exists(self, path: str) -> bool:
        """Tell whether a page will be there once the edits so far are made."""
        return (self.pages[path] if path in self.pages else self.canon.tree.read(path)) is not None

    def splice(self, path: str) -> Splice:
        """Return the pending edits of a document, which is created if it is missing."""
        if path not in self.splices:
            document = self.canon.read(path)
            self.splices[path] = Splice(document or Document(path, f"# {document_title(path)}\n".encode()))
        return self.splices[path]

    def result(self) -> dict[str, bytes | None]:
        """Return the new bytes of each changed file, in an order that is safe to write in.

        Index lines and policy rows go first, since a finished step is not applied again. Then come the
        files that gain an entry, the canon before its archives, and last the files that lose one.
        """
        update_index_rows(self.canon.config, self.splice, _live(self.added), _live(self.removed))
        edits = {path: splice.result() for path, splice in self.splices.items() if splice.has_edits} | self.pages
        gaining = {entry.file for entry in self.added}
        losing = {entry.file for entry in self.removed}
        for path in sorted(gaining | losing):
            self._verify(path, edits[path])
        order = sorted(edits, key=lambda path: (path in losing, path in gaining, is_archive(path)))
        return {path: edits[path] for path in order}

    def _verify(self, path: str, data: bytes | None) -> None:
        """Read the result back, and refuse it if an entry would be hidden or joined to another."""
        after = Document(path, data or b"", page=is_page(self.canon.config, path))
        before = self.splices[path].document if path in self.splices else self.canon.documents.get(path)
        added = [entry for entry in self.added if entry.file == path]
        removed = [entry for entry in self.removed if entry.file == path]
        old = before.items if before else []
        leaving = {line for entry in removed for line in before.places[entry.first].lines} if before else set()
        staying = [item for item in old if item.first not in leaving]
        expected = _tally([*staying, *added], after.encoding)
        found = _tally(after.items, after.encoding)
        if found == expected:
            return
        missing = expected - found
        lost = [entry for entry in (*old, *added) if _tally([entry], after.encoding).keys() & missing]
        culprit = [*lost, *removed, *added][0]
        source = next((entry for entry in self.removed if entry.id == culprit.id), culprit)
        cure = "Close any code fence or comment that is open in or near it, and remove any stray tracking comment."
        raise FileError(source.file, f"an entry would not read back whole. {cure}", source.first or None)


def _live(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not is_archive(entry.file)]


def _tally(entries: Iterable[Entry], encoding: str) -> Counter[bytes]:
    texts = (entry.meta.get("id", "") + "".join(entry.visible.split()) for entry in entries)
    return Counter(text.encode(encoding, "xmlcharrefreplace") for text in texts)


def _page(entry: Entry, source: Document | None) -> bytes:
    if not source:
        return f"{entry.text}\n".encode()
    start = next(n for n in range(header_length(source.lines), len(source.lines)) if source.lines[n].strip())
    text = "".join(source.raw[:start]) + f"{entry.text}\n".replace("\n", source.newline)
    return (source.bom + text).encode(source.encoding, "xmlcharrefreplace")
