"""Find the faults that `memdraft check` reports in the notes, the canon and the ledger."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry
from memdraft.canon.layout import is_archive, page_name
from memdraft.canon.ledger import LEDGER, read_ledger, unreadable_sketches
from memdraft.canon.store import Canon
from memdraft.dates import as_day
from memdraft.errors import FileError
from memdraft.export.sync import drift
from memdraft.ingest.expiry import NEVER, declared_end
from memdraft.ingest.find_notes import problem
from memdraft.kinds import KINDS
from memdraft.markdown.inline import digest
from memdraft.model import MAX_FACT, Classification, Finding, Problem
from memdraft.planning.missing_entries import absent_rows, missing_groups
from memdraft.planning.promotion import plan_promotion
from memdraft.planning.wording import title_and_description
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.repository.cited_paths import dead_citations
from memdraft.screen import screen

ENTRY_TYPES = {kind.entry_type for kind in KINDS.values()} - {""}
OPENS_COMMENT = re.compile(r"\s*<!--\s*(?:ref|id):")
DECAY_STATES = ("active", "dormant", "archived")


class Report(NamedTuple):
    """What `check` found. Each finding also stands among the errors, with its cure."""

    errors: list[Problem]
    warnings: list[Problem]
    findings: list[Finding]


def check(project: Project, reading: NotesRead) -> Report:
    """Return the errors, warnings and unsafe text of a project, by file and line."""
    report = Report(list(reading.problems), list(_over_long(reading)), list(reading.findings))
    report.warnings.extend(_unreadable_ends(reading, project.today))
    canon = Canon(project.tree, project.config)
    documents, unreadable = _documents(canon)
    for document in documents:
        hits = screen("\n".join(document.lines), project.config.allow).hits
        report.findings.extend(Finding(document.path, hit.line, hit.rule, hit.fingerprint) for hit in hits)
        report.errors.extend(_malformed(document))
        report.warnings.extend(_half_deleted(document))
    findings = list(dict.fromkeys(report.findings))
    report.errors.extend([*unreadable, *_repeated_ids(documents), *map(_unsafe, findings)])
    if all(found.path != LEDGER for found in unreadable):
        report.errors.extend(unreadable_sketches(canon.tree))
    if not unreadable:
        report.warnings.extend([*dead_citations(project, canon), *_untracked_pages(canon, reading), *drift(project)])
        report.warnings.extend(_missing(project, canon, reading))
    return Report(_in_order(report.errors), _in_order(report.warnings), findings)


def _missing(project: Project, canon: Canon, reading: NotesRead) -> list[Problem]:
    absences = plan_promotion(project, canon, reading.memories, 0).absences if absent_rows(canon) else ()
    return [group.problem() for group in missing_groups(project.config, absences)]


def _in_order(problems: list[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda found: (found.path, found.line or 0))


def _documents(canon: Canon) -> tuple[list[Document], list[Problem]]:
    """Read the canon's documents and the ledger, going on past any file that cannot be read."""
    documents, unreadable = [], []
    for path in canon.paths:
        try:
            if document := canon.read(path):
                documents.append(document)
        except FileError as error:
            unreadable.append(problem(error))
    try:
        read_ledger(canon.tree)
    except FileError as error:
        unreadable.append(problem(error))
    return documents, unreadable


def _unsafe(finding: Finding) -> Problem:
    cure = f"Remove it and revoke any secret, or if it is harmless add '{finding.fingerprint}' to screen.allow."
    return Problem(finding.path, finding.line, f"this is unsafe ({finding.rule}). {cure}")


def _over_long(reading: NotesRead) -> Iterator[Problem]:
    message = f"this block is too long for one memory ({MAX_FACT:,} characters). Shorten it."
    for item in reading.memories:
        if item.origin.shape == "over-long" and item.origin.lines:
            yield Problem(item.candidate.raw_path, item.origin.lines[0], message)


def _unreadable_ends(reading: NotesRead, today: str) -> Iterator[Problem]:
    message = "`expires` names no day, so it is ignored. Write a date like 2026-03-14, or `never`."
    for item in reading.memories:
        value = item.origin.declared_value("expires")
        if value not in ("", NEVER) and item.origin.lines and not declared_end(value, item.origin.date, today):
            yield Problem(item.candidate.raw_path, item.origin.lines[0], message)


def _malformed(document: Document) -> Iterator[Problem]:
    for number, (line, code) in enumerate(zip(document.lines, document.code, strict=True), 1):
        if not code and OPENS_COMMENT.match(line) and number not in document.comments:
            cure = "Put it on one line of its own, and end it with `-->`."
            yield Problem(document.path, number, f"this entry's comment is broken. {cure}")
    for entry in document.entries:
        for key, wanted in _bad_keys(entry):
            number = document.comment_lines.get(entry.first, entry.first)
            yield Problem(entry.file, number, f"`{key}` in this entry's comment must be {wanted}. Correct it.")


def _bad_keys(entry: Entry) -> Iterator[tuple[str, str]]:
    """Return each key of an entry's comment that has a wrong value, with what the value must be."""
    rules = {
        "ref": (entry.value("ref").isdecimal(), "a whole number"),
        "last": (entry.value("last") == "none" or as_day(entry.value("last")), "`none` or a date like 2026-03-14"),
        "added": (as_day(entry.value("added")), "a date like 2026-03-14"),
        "decay": (entry.value("decay") in DECAY_STATES, f"one of {', '.join(DECAY_STATES)}"),
        "expires": (entry.value("expires") == NEVER or as_day(entry.expires), "`never` or a date like 2026-03-14"),
        "id": (entry.value("id"), "a name"),
    }
    return ((key, wanted) for key, (fine, wanted) in rules.items() if key in entry.meta and not fine)


def _repeated_ids(documents: list[Document]) -> Iterator[Problem]:
    first: dict[str, Entry] = {}
    live = [document for document in documents if not is_archive(document.path)]
    named = [entry for document in live for entry in document.entries if entry.value("id")]
    for entry in named:
        other = first.setdefault(entry.id, entry)
        if other is not entry:
            cure = "Delete one of the two, or give this one an id of its own."
            yield Problem(entry.file, entry.first, f"the entry at {other.file}:{other.first} has the same id. {cure}")


def _half_deleted(document: Document) -> Iterator[Problem]:
    """Report comments that have lost their entry, and entries that have lost their comment."""
    for line, _ in document.orphans:
        cure = "Delete it; the next pull request will if you do not."
        yield Problem(document.path, line, f"this comment's entry is gone. {cure}")
    for entry in document.entries:
        if not entry.meta and entry.type in ENTRY_TYPES:
            cure = "If it had one, restore it from git."
            yield Problem(entry.file, entry.first, f"this entry has no comment, so its use is not tracked. {cure}")


def _untracked_pages(canon: Canon, reading: NotesRead) -> Iterator[Problem]:
    """Report each page that has lost its comment.

    People write pages with no comment, so only one that is named after a proposed memory counts.
    """
    pages = [entry for entry in canon.by_id.values() if entry.is_page and not entry.meta]
    if not pages:
        return
    proposed = {row.id for row in canon.ledger.answers() if row.state == "proposed"}
    missing = proposed - canon.by_id.keys()
    lost = (item for item in reading.memories if item.candidate.id in missing)
    names = {name for item in lost for name in _page_names(item)}
    for page in pages:
        if PurePosixPath(page.file).stem in names:
            yield Problem(
                page.file, 1, "this page has lost its comment, so its use is not tracked. Restore it from git."
            )


def _page_names(item: Classification) -> tuple[str, str]:
    """Return the name of a memory's page, and the name that it gets where that one is taken."""
    name = page_name(title_and_description(item)[0])
    return name, f"{name}-{digest(item.candidate.id)}"
