"""Turn the canon and `TOOLS.md` into rows of the search index."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry
from memdraft.canon.layout import RUNBOOKS, is_archive, is_page
from memdraft.canon.policies import POLICIES, read_policies
from memdraft.canon.store import Canon
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.find_notes import is_note
from memdraft.kinds import KINDS
from memdraft.markdown.front_matter import header_length
from memdraft.markdown.hidden import without_private
from memdraft.notes.bullets import safe_document
from memdraft.recall.rows import PINNED, Row, tags_of
from memdraft.repository.cited_paths import references_beside_scope

UNKNOWN_VALUE = 0.7


def canon_rows(canon: Canon, path: str) -> list[Row]:
    """Return rows for one canon file: its entries, and its policies or the prose between entries."""
    config, page = canon.config, is_page(canon.config, path)
    document, unsafe = safe_document(path, canon.tree.read(path) or b"", config.allow, page=page)
    layer = _layer(path, page)
    among_notes = canon.holds_notes(path)
    entries = [entry for entry in document.entries if entry.meta or not among_notes]
    rows = [_entry_row(shown, layer) for entry in entries if (shown := document.public(entry))]
    if path == config.in_canon(POLICIES):
        rows += _policy_rows(document)
    elif not page and not is_note(config, path):
        taken = {number for entry in entries for number in range(entry.first, entry.last + 1)}
        rows += _sections(document, taken | unsafe, layer, "")
    # A page of one sentence has only its title.
    return [row for row in rows if (row.text or (page and row.id)) and _is_safe(row, unsafe)]


def _layer(path: str, page: bool) -> str:
    if is_archive(path):
        return "archive"
    if not page:
        return "canon"
    return "runbook" if RUNBOOKS in path else "library"


def _is_safe(row: Row, unsafe: set[int]) -> bool:
    """Tell whether a row has no unsafe line. Prose, which has no role, has had those left out."""
    return not row.role or unsafe.isdisjoint(range(row.line, row.last_line + 1))


def _entry_row(entry: Entry, layer: str) -> Row:
    kind, text = entry.value("kind"), "\n".join(cleaned(entry.visible.split("\n"))).strip()
    text = text.partition("\n")[2].strip() if entry.is_page else entry.negating_heading + text[2:].replace("\n  ", "\n")
    role = "dormant" if entry.is_dormant else "entry"
    if layer == "archive":
        role = "answered"
    return Row(
        *(entry.file, entry.first, entry.last, layer, role, text, entry.title, entry.id, kind, entry.date),
        context="" if entry.is_page else entry.section,
        tags=tags_of(kind, f"{entry.section} {text}"),
        scope="\n".join(entry.scope),
        cites=cited_paths(references_beside_scope(entry, text)),
        strength=_strength(entry, kind),
        expires="" if layer == "archive" else entry.expires,
    )


def cited_paths(references: Iterable[str]) -> str:
    """Return the references that name a file or folder, one a line and without line numbers or anchors."""
    cited = (re.sub(r"^\./|:[\d-]+$|#.*", "", path) for path in references if "://" not in path)
    return "\n".join(path for path in cited if "." in path or "/" in path or path.endswith("file"))


def _strength(entry: Entry, kind: str) -> float:
    """Score an entry by its kind and its pin."""
    value = KINDS[kind].value if kind in KINDS else UNKNOWN_VALUE
    return PINNED * entry.is_pinned + value


def _policy_rows(document: Document) -> Iterator[Row]:
    for policy in read_policies(document):
        place = document.path, policy.line, policy.line
        action, trigger = without_private(policy.action), without_private(policy.trigger)
        if not document.is_private(policy.line):
            yield Row(*place, "canon", "policy", action, policy.id, policy.entry, context=trigger)


def tools_rows(canon: Canon, path: str) -> list[Row]:
    """Return a row for each section of a `TOOLS.md`."""
    document, unsafe = safe_document(path, canon.tree.read(path) or b"", canon.config.allow)
    return list(_sections(document, unsafe, "tools", "tools"))


def _sections(document: Document, skipped: set[int], layer: str, role: str) -> Iterator[Row]:
    """Yield a row for the text under each heading, without the skipped lines."""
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
