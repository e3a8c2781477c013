"""Plan the drafts of `retire`, `move` and `restore`.

Asked again after a crash, each drafts only what is left to do.
"""

from memdraft.canon.archive import latest_first, unarchived, was_moved
from memdraft.canon.edit import moved_from, place_name
from memdraft.canon.entry import Entry
from memdraft.canon.layout import is_archive, is_page
from memdraft.canon.store import Canon
from memdraft.errors import ConfigError, FileError, MemdraftError
from memdraft.ingest.expiry import NEVER
from memdraft.markdown.escape import for_canon
from memdraft.model import Change, Draft, LedgerRow, Target
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.similarity import signature, to_sketch
from memdraft.upkeep.find_entry import EntryName, document_named, section_name, single_match


def plan_retirement(project: Project, canon: Canon, name: EntryName, reason: str) -> Draft:
    """Build the draft that moves the named entry to its archive."""
    matches = name.matches(canon.entries)
    if not matches and (stored := _in_archives(canon, name)):
        return Draft(project.today, (), retirement_rows(canon, stored[0]))
    entry = single_match(matches, name, canon.entries, "the canon")
    change = change_of("retire", entry, _screened(project, reason, "--reason"))
    return Draft(project.today, (change,), retirement_rows(canon, entry))


def plan_move(project: Project, canon: Canon, name: EntryName, to: Target) -> Draft:
    """Build the draft that moves the named entry to another file or section.

    What `to` leaves empty stays as it is.
    """
    _screened(project, to.file, "--to-file")
    file = document_named(canon, to.file)
    section = for_canon(_screened(project, section_name(to.section), "--to-section"))
    to = Target(file, section)
    matches = name.matches(canon.entries)
    left = {entry.id for entry in canon.archived if was_moved(entry) and name.fits(unarchived(entry))}
    moved = matches or [entry for entry in canon.entries if entry.id in left]
    arrived = {entry.id for entry in moved if _is_at(entry, to)}
    elsewhere = [entry for entry in matches if not _is_at(entry, to)]
    if arrived and not elsewhere:
        return Draft(project.today)
    choices = elsewhere if arrived <= {entry.id for entry in elsewhere} else matches
    entry = single_match(choices, name, canon.entries, "the canon")
    new = entry._replace(file=to.file or entry.file, section=to.section or entry.section)
    _refuse_bad_destination(canon, new, to)
    return Draft(project.today, (change_of("move", new, moved_from(entry)),), reopening_rows(canon, entry, "move"))


def plan_restoration(project: Project, canon: Canon, name: EntryName) -> Draft:
    """Build the draft that brings the named entry back from its archive.

    This also counts as rejecting its retirement, so `decay` does not propose that again.
    """
    stored = _in_archives(canon, name)
    if not stored and (live := name.matches(canon.entries)):
        row = canon.ledger.get(live[0].id)
        unfinished = row and row.state == "retired"
        return Draft(project.today, (), restoration_rows(canon, live[0]) if unfinished else ())
    one_entry = len({entry.id for entry in stored}) == 1 and all(entry.value("from") for entry in stored)
    choices = [entry for entry in canon.archived if not was_moved(entry)]
    copy = single_match(stored[:1] if one_entry else stored, name, choices, "the archives")
    entry = _reactivated(unarchived(copy), project.today)
    _refuse_bad_destination(canon, entry, Target("", ""))
    _refuse_second_version(canon, entry)
    successor = canon.by_id.get(copy.value("replaced-by"))
    reason = f'"{successor.title}", which replaced it, stays' if successor and successor.id != entry.id else ""
    return Draft(project.today, (change_of("restore", entry, reason),), restoration_rows(canon, entry))


def change_of(op: str, entry: Entry, reason: str) -> Change:
    """Build the change that performs an operation on an existing entry."""
    return Change(op, entry.id, entry.file, entry.section, entry.title, entry.text, reason)


def retirement_rows(canon: Canon, entry: Entry) -> tuple[LedgerRow, ...]:
    """Return the ledger rows that record an entry as retired.

    An entry that a person typed has no row yet. It gets a sketch, which keeps it retired even if its
    archive is deleted.
    """
    sketch = "" if canon.ledger.get(entry.id) else to_sketch(signature(entry.fact))
    return LedgerRow(entry.id, "retired", sketch=sketch), *reopening_rows(canon, entry, "retire")


def restoration_rows(canon: Canon, entry: Entry) -> tuple[LedgerRow, ...]:
    """Return the ledger rows that record an entry as back in the canon, and its retirement as rejected."""
    return (
        LedgerRow(entry.id, "proposed"),
        LedgerRow(entry.id, "rejected", "retire"),
        *reopening_rows(canon, entry, "restore"),
    )


def reopening_rows(canon: Canon, entry: Entry, op: str) -> tuple[LedgerRow, ...]:
    """Return the row that lifts an earlier decision on this operation, if there was one."""
    return (LedgerRow(entry.id, "reopened", op),) if canon.ledger.get(entry.id, op) else ()


def _in_archives(canon: Canon, name: EntryName) -> list[Entry]:
    return latest_first([copy for copy in canon.archived if not was_moved(copy) and name.fits(unarchived(copy), copy)])


def _reactivated(entry: Entry, today: str) -> Entry:
    """Return the entry as neither dormant nor expired, so that it is served once it is back."""
    if entry.is_expired(today):
        entry = entry.changed(expires=NEVER)
    return entry.changed(decay="active", dormant=None, last=today) if entry.is_dormant else entry


def _is_at(entry: Entry, to: Target) -> bool:
    return to.file in ("", entry.file) and to.section.casefold() in ("", entry.section.casefold())


def _screened(project: Project, text: str, flag: str) -> str:
    safe, hits = screen(" ".join(text.split()), project.config.allow)
    if hits:
        cure = f"Remove it, or if it is harmless add '{hits[0].fingerprint}' to screen.allow."
        raise MemdraftError(f"{flag} holds something unsafe ({hits[0].rule}). {cure}")
    return safe


def _refuse_bad_destination(canon: Canon, entry: Entry, to: Target) -> None:
    if not canon.may_hold(entry.file) or is_archive(entry.file):
        folder = canon.config.canon_root or "memory/canon"
        cure = f"Use a Markdown file under {folder}/, or one that canon.destinations names."
        raise ConfigError(f"{entry.file} is not a document of the canon. {cure}")
    if entry.is_page != is_page(canon.config, entry.file) or (entry.is_page and to.section):
        raise ConfigError("a runbook or library page moves to another such file, and a bullet to a document's section.")


def _refuse_second_version(canon: Canon, entry: Entry) -> None:
    """Raise if the canon has a different entry under the same id."""
    live = canon.by_id.get(entry.id)
    if not (live and live.value("id") and entry.value("id")):
        return
    if live.visible != entry.visible or place_name(live) != place_name(entry):
        raise FileError(live.file, "the canon has another version of this entry. Retire that first.", live.first)
