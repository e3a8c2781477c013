"""Rows from what people reviewed: entries, policies, the prose between them, `TOOLS.md` and the ledger."""

import re
from collections.abc import Iterator
from itertools import groupby

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry
from memdraft.canon.layout import RUNBOOKS, is_archive, is_page
from memdraft.canon.policies import POLICIES, read_policies
from memdraft.canon.store import Canon
from memdraft.ingest.citations import references
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.find_notes import note_places
from memdraft.kinds import KINDS
from memdraft.markdown.front_matter import header_length
from memdraft.notes.bullets import safe_document
from memdraft.recall.rows import PINNED, Row
from memdraft.recall.tags import tags_of
from memdraft.tree import is_under

UNKNOWN_VALUE = 0.7


def canon_rows(canon: Canon, path: str) -> list[Row]:
    config, page = canon.config, is_page(canon.config, path)
    document, unsafe = safe_document(path, canon.tree.read(path) or b"", config.allow, page=page)
    layer = "archive" if is_archive(path) else "canon" if not page else "runbook" if RUNBOOKS in path else "library"
    among_notes = canon.holds_notes(path)
    entries = [entry for entry in document.entries if entry.meta or not among_notes]
    rows = [_entry_row(entry, layer) for entry in entries]
    if path == f"{config.canon_root}/{POLICIES}":
        rows += _policy_rows(document)
    elif not page and not any(place and is_under(path, place) for _, place in note_places(config)):
        taken = {number for entry in entries for number in range(entry.first, entry.last + 1)}
        rows += _sections(document, taken | unsafe, layer, "")
    return [row for row in rows if row.text and (not row.role or unsafe.isdisjoint(range(row.line, row.last_line + 1)))]


def _entry_row(entry: Entry, layer: str) -> Row:
    kind, text = entry.value("kind"), "\n".join(cleaned(entry.visible.split("\n"))).strip()
    text = text.partition("\n")[2].strip() if entry.is_page else text[2:].replace("\n  ", "\n")
    role = "answered" if layer == "archive" else "dormant" if entry.value("decay") == "dormant" else "entry"
    cited = (re.sub(r"^\./|:[\d-]+$|#.*", "", path) for path in references(text) if "://" not in path)
    return Row(
        *(entry.file, entry.first, entry.last, layer, role, text, entry.title, entry.id, kind, entry.date),
        context="" if entry.is_page else entry.section,
        tags=tags_of(kind, f"{entry.section} {text}"),
        scope="\n".join(entry.scope),
        cites="\n".join(path for path in cited if "." in path or "/" in path or path.endswith("file")),
        strength=_strength(entry, kind),
    )


def _strength(entry: Entry, kind: str) -> float:
    """Uses are left out: a brief's page is a use, so whatever filled it first would stay on it and never decay."""
    value = KINDS[kind].value if kind in KINDS else UNKNOWN_VALUE
    return PINNED * bool(entry.value("pin")) + value


def _policy_rows(document: Document) -> Iterator[Row]:
    for policy in read_policies(document):
        place = document.path, policy.line, policy.line
        yield Row(*place, "canon", "policy", policy.action, policy.id, policy.entry, context=policy.trigger)


def tools_rows(canon: Canon, path: str) -> list[Row]:
    document, unsafe = safe_document(path, canon.tree.read(path) or b"", canon.config.allow)
    return list(_sections(document, unsafe, "tools", "tools"))


def _sections(document: Document, skipped: set[int], layer: str, role: str) -> Iterator[Row]:
    """The text under each heading, less the skipped lines."""
    lines, titles = cleaned(document.lines), dict(document.headings)
    heading, kept = 0, []
    for number in range(header_length(lines) + 1, len(lines) + 1):
        heading = number if number in titles else heading
        if number != heading and number not in skipped and lines[number - 1].strip(" =-"):
            kept.append((heading, number))
    for heading, group in groupby(kept, key=lambda pair: pair[0]):
        numbers = [number for _, number in group]
        text, title = "\n".join(lines[number - 1] for number in numbers), titles.get(heading, "")
        place = document.path, numbers[0], numbers[-1]
        yield Row(*place, layer, role, text, "" if heading in skipped else title, tags=tags_of("", text))


def answered_rows(canon: Canon, path: str) -> list[Row]:
    """Each memory that a person has answered, or could have: its note is then no news."""
    answers = (answer for answer in canon.ledger.answers() if not answer.op and answer.id.isprintable())
    return [Row(path, 0, 0, "", "answered", "", id=a.id) for a in answers if a.state not in ("reopened", "shown")]
