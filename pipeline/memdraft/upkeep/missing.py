"""Plan the two answers about a missing entry: bring it back, or confirm the no."""

from collections.abc import Sequence

from memdraft.canon.entry import Entry
from memdraft.canon.layout import LIBRARY, RUNBOOKS, destination, is_archive
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.model import Draft, LedgerRow
from memdraft.planning.missing_entries import Absence, absent_rows, last_copies
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project
from memdraft.reading import read_notes
from memdraft.tree import is_under
from memdraft.upkeep.find_entry import EntryName
from memdraft.upkeep.retire_move_restore import change_of


def named_absences(project: Project, canon: Canon, name: EntryName) -> list[Absence]:
    """List the missing entries that `--missing` covers, or the missing or deleted one with the given id."""
    if not name.missing and name.id not in absent_rows(canon):
        return []
    absences = plan_promotion(project, canon, read_notes(project, store=False).memories, 0).absences
    if not name.missing:
        return [absence for absence in absences if absence.id == name.id]
    return [absence for absence in absences if absence.is_missing and _is_in(absence.file, name.file)]


def plan_confirmation(project: Project, absences: Sequence[Absence]) -> Draft:
    """Build the draft that records these entries as rejected."""
    return Draft(project.today, (), tuple(LedgerRow(absence.id, "rejected") for absence in absences))


def plan_return(project: Project, canon: Canon, absences: Sequence[Absence]) -> Draft:
    """Build the draft that puts these entries back as they last were.

    One whose text cannot be found is reopened, so that its note proposes it again.
    """
    if hidden := [absence for absence in absences if absence.cause == "hidden"]:
        cure = "Close the code fence or comment that hides it."
        raise FileError(hidden[0].file, f"'{hidden[0].id}' is still in this file. {cure}")
    copies = last_copies(canon, absences)
    changes, rows = [], []
    for absence in absences:
        entry = _placed(canon, copies[absence.id]) if absence.id in copies else None
        if entry:
            changes.append(change_of("restore", entry, "it was missing" if absence.is_missing else "it was deleted"))
        else:
            rows.append(LedgerRow(absence.id, "reopened"))
    return Draft(project.today, tuple(changes), tuple(rows))


def _is_in(path: str, given: str) -> bool:
    return is_under(path, given.rstrip("/")) or f"/{path}".endswith(f"/{given}")


def _placed(canon: Canon, entry: Entry) -> Entry | None:
    """Return an entry in its old document if that is the canon's, and else where its kind goes today."""
    if is_archive(entry.file):
        return None
    if canon.may_hold(entry.file):
        return entry
    if entry.is_page:
        folder, _, name = entry.file.rpartition("/")
        folder = LIBRARY if folder.endswith(LIBRARY) else RUNBOOKS
        return entry._replace(file=canon.config.in_canon(f"{folder}/{name.rpartition('.')[0]}.md"))
    project = f"/{entry.file}".partition("/Projects/")[2].partition("/")[0] or canon.config.project
    target = destination(canon.config, entry.value("kind"), project)
    return entry._replace(file=target.file, section=target.section) if target and target.section else None
