"""Read the whole canon from a tree: its live entries, archives and ledger."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry
from memdraft.canon.history import History
from memdraft.canon.layout import (
    RUNBOOKS,
    canon_folders,
    configured_files_and_archives,
    is_archive,
    is_page,
    layout_files,
    live_path,
)
from memdraft.canon.ledger import Key, Ledger, read_ledger
from memdraft.canon.policies import POLICIES
from memdraft.config import Config
from memdraft.files.writing import is_safe_path
from memdraft.ingest.find_notes import CANON_FOLDERS, note_places
from memdraft.markdown.spans import SPAN_CACHE
from memdraft.model import Json
from memdraft.sources import DEPENDENCIES, is_clutter
from memdraft.tree import MARKDOWN, Tree, WorkTree, files_without, is_under, work_tree


def _is_foreign(name: str) -> bool:
    """Tell whether a folder is a dependency's, or a hidden one of an editor's. A project may be called `trash`."""
    return name in DEPENDENCIES or (name.startswith(".") and is_clutter(name))


class Canon:
    """The canon of one tree, read on first use. An unreadable file is an error, or its entries would look deleted."""

    def __init__(self, tree: Tree, config: Config) -> None:
        self.tree, self.config = tree, config
        self._read: dict[str, Document | None] = {}
        if isinstance(tree, WorkTree):
            SPAN_CACHE.load(Path(tree.root))

    @cached_property
    def paths(self) -> list[str]:
        """List the canon's documents, archives included."""
        folders = canon_folders(self.config)
        found = [path for folder in folders for path in files_without(self.tree, folder, _is_foreign)]
        documents = set(filter(self._is_document, found))
        return sorted((documents - self._ignored(documents)).union(configured_files_and_archives(self.config)))

    def _ignored(self, paths: set[str]) -> set[str]:
        """Return the files that git ignores, which nobody has reviewed.

        What memdraft itself writes stays canon, since its entries would otherwise look deleted.
        """
        own = layout_files(self.config, paths)
        others = {path for path in paths if live_path(path) not in own} - {self.config.in_canon(POLICIES)}
        if not (others and (on_disk := work_tree(self.tree))):
            return set()
        from memdraft.git import ignored_paths

        ignored = ignored_paths(Path(on_disk.root), self.config.timeout, others)
        pages = (self.read(path) for path in ignored if is_page(self.config, path))
        return ignored - {entry.file for page in pages if page for entry in page.entries if entry.meta}

    def may_hold(self, path: str) -> bool:
        """Tell whether an entry that is put into this file would be read as one."""
        inside = is_safe_path(path) and self._is_document(path)
        return path in self.config.configured_files or (inside and not self.holds_notes(path))

    def _is_document(self, path: str) -> bool:
        config = self.config
        others = (config.in_canon(f"{RUNBOOKS}/README.md"), config.in_canon("TOOLS.md"))
        is_markdown = path.lower().endswith(MARKDOWN) and path.isprintable()
        return is_markdown and path not in others and config.is_in_canon_folder(path)

    @cached_property
    def documents(self) -> dict[str, Document]:
        """Return each of the canon's files that exists, parsed, by its path."""
        return {path: document for path in self.paths if (document := self.read(path))}

    def read(self, path: str) -> Document | None:
        """Return one file, parsed, or None if it does not exist."""
        if path not in self._read:
            data = self.tree.read(path)
            document = None if data is None else Document(path, data, page=is_page(self.config, path))
            if document:
                document.parse()
            self._read[path] = document
        return self._read[path]

    @cached_property
    def entries(self) -> list[Entry]:
        """Return the live entries of all documents."""
        return self._entries(archived=False)

    @cached_property
    def archived(self) -> list[Entry]:
        """Return the entries of all archives."""
        return self._entries(archived=True)

    def public(self, entries: Iterable[Entry]) -> list[Entry]:
        """Return entries as an agent may see them: without their private text, and none that is wholly private."""
        return [shown for entry in entries if (shown := self.documents[entry.file].public(entry))]

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        """Return the live entries by id. Of two with one id, the first is kept."""
        return {entry.id: entry for entry in reversed(self.entries)}

    @cached_property
    def ledger(self) -> Ledger:
        """Return the ledger of people's answers, with those that were given by reverting a draft."""
        return Ledger(self._stored_ledger.rows | self.reverted)

    @cached_property
    def reverted(self) -> dict[Key, Json]:
        """Return the rows that reverts imply and the ledger's file does not have yet."""
        return History(self.tree, self.config.timeout).reverted_rows(self._stored_ledger)

    @cached_property
    def _stored_ledger(self) -> Ledger:
        return read_ledger(self.tree)

    def _entries(self, archived: bool) -> list[Entry]:
        found = []
        for path, document in self.documents.items():
            if is_archive(path) == archived:
                among_notes = self.holds_notes(path)
                found += [entry for entry in document.entries if entry.meta or not among_notes]
        return found

    def holds_notes(self, path: str) -> bool:
        """Tell whether a file in the canon's folder is a note, whose bullets are not entries."""
        config = self.config
        if any(is_under(path, config.in_canon(folder)) for folder in CANON_FOLDERS):
            return False
        places = [place for place in note_places(config) if place and place.startswith(config.in_canon(""))]
        return any(is_under(path, place) for place in places)
