"""Tell the entries that a person deleted from those that went missing by accident.

The ledger says that a draft wrote an entry, and neither the canon nor an archive has it. That counts as a
rejection only if its document is there and its id is nowhere in the repository.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry
from memdraft.canon.history import History, Trace, tracked_ids
from memdraft.canon.layout import LIBRARY, PAGE, RUNBOOKS, canon_folders, is_page
from memdraft.canon.ledger import LEDGER, unreadable_sketches
from memdraft.canon.store import Canon
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.files.writing import is_safe_path
from memdraft.markdown.export_marks import without_exports
from memdraft.model import Json, LedgerRow, Problem, present
from memdraft.planning.items import PlanItem
from memdraft.planning.wording import title_and_description
from memdraft.project import Project
from memdraft.repository.file_listing import FileListing
from memdraft.screen import screen
from memdraft.similarity import Index, signature, try_from_sketch
from memdraft.tree import is_under

MAX_SKETCH_WARNINGS = 3
ANSWERS = {"deleted": "a person deleted it from the canon", "reverted": "a person reverted its draft"}
CAUSES = {
    "elsewhere": "{file} is not read as part of the canon",
    "hidden": "something in {file} hides {them}, such as a code fence or a comment that is never closed",
    "no document": "{file} is not there",
    "ignored": "git ignores {file} or it lies in a submodule, so this checkout may never have had {them}",
    "lost in a merge": "a merge dropped {them} from {file}, and no commit deleted {them}",
    "undone": "git put {file} back as it was, but not the ledger, which still lists {them}",
    "unknown": "neither git nor a note says which document had {them}",
}
"""Why entries are missing."""


class Absence(NamedTuple):
    """Describes one entry that a draft wrote and the canon no longer has."""

    id: str
    title: str
    cause: str
    """A key of ANSWERS or of CAUSES."""
    file: str = ""
    """Where it is, or else where it was."""
    commit: str = ""
    """A commit that still has it in that file."""

    @property
    def is_missing(self) -> bool:
        """Tell whether it is gone with no sign of a person's answer."""
        return self.cause in CAUSES

    def to_json(self) -> Json:
        """Return the absence as JSON."""
        return {"id": self.id, "title": self.title, "cause": self.cause, **present(file=self.file)}


def absent_rows(canon: Canon) -> dict[str, Json]:
    """Return by id the ledger rows of the entries that a draft wrote and that are gone, with no recorded answer."""
    kept = {*canon.by_id, *(entry.id for entry in canon.archived)}
    rows = {id: row for (id, op), row in canon.ledger.rows.items() if not op and id not in kept}
    reverted = {id for (id, op), row in canon.reverted.items() if not op and row["state"] == "rejected"}
    return {id: row for id, row in rows.items() if row["state"] == "proposed" or id in reverted}


def find_absences(canon: Canon, items: Sequence[PlanItem]) -> list[Absence]:
    """List the entries that are missing, and the deletions and reverts that the ledger does not record yet.

    `items` give them their titles, and a document where neither git nor the ledger names one.
    """
    if not (rows := absent_rows(canon)):
        return []
    gone = {id: row for id, row in rows.items() if row["state"] == "proposed"}
    sources = {item.duplicate_of: item for item in reversed(items) if item.duplicate_of in rows}
    sources |= {item.id: item for item in reversed(items) if item.id in rows}
    search = _EntrySearch(canon, gone)
    found = [search.absence(id, sources.get(id)) for id in gone if not search.only_lost_its_comment(id)]
    found += [Absence(id, "", "reverted") for id in rows if id not in gone]
    return [absence._replace(title=_title(absence.id, sources.get(absence.id))) for absence in found]


def mark_missing(items: Sequence[PlanItem], absences: Sequence[Absence]) -> None:
    """Give the memories of missing entries their own outcome, in place of `rejected`."""
    by_id = {absence.id: absence for absence in absences}
    for item in items if by_id else ():
        absence = by_id.get(item.duplicate_of or item.id)
        if absence and item.outcome == "rejected":
            remark = ANSWERS.get(absence.cause, "its entry is missing; `memdraft status` says what to do")
            item.close("missing" if absence.is_missing else "rejected", remark, item.duplicate_of)


def noticed_rows(absences: Sequence[Absence]) -> tuple[LedgerRow, ...]:
    """Return the ledger rows that record deletions and reverts as rejections, so that each is listed once."""
    return tuple(LedgerRow(absence.id, "rejected") for absence in absences if not absence.is_missing)


class MissingGroup(NamedTuple):
    """Holds the entries that are missing for one reason from one file."""

    absences: list[Absence]
    what: str
    cure: str
    """What to mend by hand, where that is better than a command."""
    restore: str
    """Empty where only the mending helps."""
    confirm: str

    def problem(self) -> Problem:
        """Describe the group as a warning, with its cures."""
        back = self.restore and f"To bring back what is missing, run `{self.restore}`."
        sentences = [f"{self.what}.", self.cure, back, f"To confirm the no, run `{self.confirm}`."]
        return Problem(LEDGER, None, " ".join(filter(None, sentences)))


def missing_groups(config: Config, absences: Sequence[Absence]) -> Iterator[MissingGroup]:
    """Group the missing entries by file and cause, each group with its commands."""
    groups: dict[tuple[str, str], list[Absence]] = {}
    for absence in absences:
        if absence.is_missing:
            root = _moved_root(config, absence)
            groups.setdefault((absence.cause, root or absence.file), []).append(absence)
    for (_, file), group in sorted(groups.items()):
        yield _described(group, file, moved=bool(_moved_root(config, group[0])))


def _described(group: list[Absence], file: str, *, moved: bool) -> MissingGroup:
    """Describe why these entries are missing. With `moved`, `file` is a folder that looks like the canon's root."""
    first = group[0]
    if len(group) == 1:
        subject, names, them = f'"{first.title}" is', shlex.quote(first.id), "it"
    else:
        subject, names, them = f"{len(group):,} entries are", "--missing", "them"
        names += f" --file {shlex.quote(file)}" if file else ""
    what = f"{subject} missing: " + CAUSES[first.cause].format(file=f"{file}/" if moved else file, them=them)
    restore, confirm = (f"memdraft {verb} {names} --apply" for verb in ("restore", "retire"))
    if moved:
        return MissingGroup(group, what, f"Move it back, or set `canon.root` to `{file}`.", "", confirm)
    if first.cause == "hidden":
        return MissingGroup(group, what, "Close that.", "", confirm)
    cure = "Copy the file here, or run `git submodule update --init`." if first.cause == "ignored" else ""
    return MissingGroup(group, what, cure, restore, confirm)


def draft_warnings(project: Project, absences: Sequence[Absence]) -> list[str]:
    """Describe what a draft could not take into account: missing entries, and sketches that cannot be read."""
    problems = [group.problem() for group in missing_groups(project.config, absences)]
    return list(map(str, [*problems, *islice(unreadable_sketches(project.tree), MAX_SKETCH_WARNINGS)]))


def last_copies(canon: Canon, absences: Sequence[Absence]) -> dict[str, Entry]:
    """Find the text of missing entries, in the file that still holds each or in git's history."""
    history, wanted = History(canon.tree, canon.config.timeout), {absence.id for absence in absences}
    copies: dict[str, Entry] = {}
    sources = {(absence.file, absence.commit) for absence in absences if absence.commit or absence.cause == "elsewhere"}
    for file, commit in sorted(sources):
        with suppress(FileError):
            data = history.read(commit, file) if commit else canon.tree.read(file)
            page = file.rpartition("/")[0].endswith((RUNBOOKS, LIBRARY))
            entries = Document(file, data or b"", page=page).entries
            copies |= {entry.id: entry for entry in entries if entry.id in wanted}
    return copies


def _moved_root(config: Config, absence: Absence) -> str:
    """Return the folder that holds an entry in the layout of a canon, if that is not the configured one."""
    layouts = r"(.+?)/(?:memory/(?:canon|runbooks)/|Projects/|Knowledge/Library/|\.context/|MEMORY\.md$|guide\.md$)"
    found = re.match(layouts, absence.file) if absence.cause == "elsewhere" else None
    return found[1] if found and found[1] != config.canon_root else ""


def _title(id: str, item: PlanItem | None) -> str:
    is_safe = item and not item.memory.origin.unsafe
    return title_and_description(item.memory)[0] if item and is_safe else screen(id).text


class _EntrySearch:
    """Looks for the entries of some ledger rows, in the repository and in its history."""

    def __init__(self, canon: Canon, rows: dict[str, Json]) -> None:
        self.canon, self.rows = canon, rows
        self.history = History(canon.tree, canon.config.timeout)
        self.listing = FileListing(canon.tree)
        self._committed: dict[str, set[str]] = {}
        self._is_ignored = cache(self.listing.is_ignored)

    def absence(self, id: str, item: PlanItem | None) -> Absence:
        """Work out what became of one entry. Its title is left empty."""
        if file := self.holders.get(id):
            return Absence(id, "", "hidden" if file in self.canon.documents else "elsewhere", file)
        trace = self.traces.get(id)
        file = trace.file if trace else self.rows[id].get("file") or _destination(item)
        commit = ""
        if trace:
            commit = trace.commit if trace.event == "written" else f"{trace.commit}^"
        return Absence(id, "", self._cause(id, file, trace), file, commit)

    def only_lost_its_comment(self, id: str) -> bool:
        """Tell whether an entry's text is still in the canon, without its comment. `check` warns of that."""
        if not self.untracked or id in self.holders:
            return False
        trace = self.traces.get(id)
        if trace and is_page(self.canon.config, trace.file):
            return any(entry.file == trace.file for entry in self.untracked)
        sketch = try_from_sketch(self.rows[id].get("sketch", ""))
        return sketch is not None and any(verdict == "same" for verdict, _ in self.untracked_index.matches(sketch))

    def _cause(self, id: str, file: str, trace: Trace | None) -> str:
        if id in self.orphans:
            return "deleted"
        if not file:
            return "unknown"
        if not trace and self._is_ignored(file):
            return "ignored"
        page = is_page(self.canon.config, file)
        if not is_safe_path(file.rstrip("/")) or not self._is_there(file.rpartition("/")[0] + "/" if page else file):
            return "no document"
        if not trace:
            return "undone" if id in self.undone and not page else "deleted"
        if trace.event == "removed with its file" and not page:
            return "no document"
        was_committed = id in self.committed_ids(file)
        return "lost in a merge" if trace.event == "written" and not was_committed else "deleted"

    def _is_there(self, file: str) -> bool:
        """Tell whether the canon has this document, or for a folder of pages anything in that folder."""
        if file.endswith("/"):
            return bool(self.canon.tree.files(file[:-1]))
        return file in self.canon.documents

    def committed_ids(self, file: str) -> set[str]:
        """Return the ids that the last commit has in a file."""
        if file not in self._committed:
            self._committed[file] = tracked_ids(self.history.read(self.history.tip, file).decode("utf-8", "replace"))
        return self._committed[file]

    @cached_property
    def undone(self) -> set[str]:
        """Return the ids of an uncommitted draft, if `git restore` or the like took back all of it but the ledger.

        A draft of one entry looks the same when a person has deleted that, and so counts as a no.
        """
        drafted = self.history.uncommitted_ids(self.canon.ledger)
        if len(drafted) < 2 or not drafted <= self.rows.keys():
            return set()
        files = {self.rows[id].get("file", "") for id in drafted} & self.canon.documents.keys()
        is_changed = any(self.history.is_changed(file) for file in files)
        return set() if is_changed else drafted

    @cached_property
    def traces(self) -> dict[str, Trace]:
        """Return what the commits last did to each entry."""
        config = self.canon.config
        return self.history.traces(set(self.rows), [*canon_folders(config), *config.configured_files])

    @cached_property
    def orphans(self) -> set[str]:
        """Return the ids of the comments that a person left behind on deleting their entries."""
        comments = [keys for document in self.canon.documents.values() for _, keys in document.orphans]
        return {id for keys in comments for id in tracked_ids(f"id:{keys.get('id', '')}")}

    @cached_property
    def holders(self) -> dict[str, str]:
        """Map each id that is still in the repository to a file that holds it. Copies and exports do not count."""
        texts = {path: "\n".join(document.lines) for path, document in self.canon.documents.items()}
        for path in self.history.files_with_comments():
            if path not in texts and not path.endswith(".bak") and not is_under(path, ".memdraft"):
                with suppress(FileError):
                    texts[path] = (self.canon.tree.read(path) or b"").decode("utf-8", "replace")
        found: dict[str, str] = {}
        for path, text in texts.items():
            for id in tracked_ids(without_exports(text)) & self.rows.keys() - self.orphans:
                found.setdefault(id, path)
        return found

    @cached_property
    def untracked(self) -> list[Entry]:
        """Return the entries that look drafted and have no comment."""
        return [entry for entry in self.canon.entries if not entry.meta and (entry.is_page or entry.type)]

    @cached_property
    def untracked_index(self) -> Index[Entry]:
        """Index the entries with no comment by what they say."""
        index: Index[Entry] = Index()
        for entry in self.untracked:
            index.add(signature(entry.fact), entry)
        return index


def _destination(item: PlanItem | None) -> str:
    """Return the document that a memory goes to today, or for a page its folder with a closing `/`."""
    if not item or not item.target:
        return ""
    return item.target.file + ("/" if item.target.section == PAGE else "")
