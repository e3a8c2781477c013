"""Turn the canon, `TOOLS.md`, the ledger and the notes into rows of the search index."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry
from memdraft.canon.layout import RUNBOOKS, is_archive, is_page
from memdraft.canon.policies import POLICIES, read_policies
from memdraft.canon.store import Canon
from memdraft.classify.classifier import Classifier
from memdraft.errors import FileError
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.expiry import UNKNOWN, memory_end
from memdraft.ingest.find_notes import is_note
from memdraft.ingest.headings import subject
from memdraft.kinds import KINDS
from memdraft.markdown.front_matter import header_length
from memdraft.model import Classification, Memory, Problem
from memdraft.notes.bullets import Bullet, read_bullets, safe_document
from memdraft.notes.handoff import last_handoff
from memdraft.notes.keyed import KeyedValue, all_entries, format_entry, open_error, resume_chain
from memdraft.notes.keyed_rules import load_keyed_rules
from memdraft.notes.paths import role_of
from memdraft.notes.priority import says_p0
from memdraft.project import Project
from memdraft.reading import read_notes
from memdraft.recall.rows import PINNED, Progress, Row, tags_of
from memdraft.repository.cited_paths import references_beside_scope
from memdraft.tree import PartialTree

UNKNOWN_VALUE = 0.7


def canon_rows(canon: Canon, path: str) -> list[Row]:
    """Return rows for one canon file: its entries, and its policies or the prose between entries."""
    config, page = canon.config, is_page(canon.config, path)
    document, unsafe = safe_document(path, canon.tree.read(path) or b"", config.allow, page=page)
    layer = _layer(path, page)
    among_notes = canon.holds_notes(path)
    entries = [entry for entry in document.entries if entry.meta or not among_notes]
    rows = [_entry_row(entry, layer) for entry in entries]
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
    text = text.partition("\n")[2].strip() if entry.is_page else text[2:].replace("\n  ", "\n")
    role = "dormant" if entry.value("decay") == "dormant" else "entry"
    if layer == "archive":
        role = "answered"
    named = references_beside_scope(entry, text)
    cited = (re.sub(r"^\./|:[\d-]+$|#.*", "", path) for path in named if "://" not in path)
    return Row(
        *(entry.file, entry.first, entry.last, layer, role, text, entry.title, entry.id, kind, entry.date),
        context="" if entry.is_page else entry.section,
        tags=tags_of(kind, f"{entry.section} {text}"),
        scope="\n".join(entry.scope),
        cites="\n".join(path for path in cited if "." in path or "/" in path or path.endswith("file")),
        strength=_strength(entry, kind),
        expires="" if layer == "archive" else entry.expires,
    )


def _strength(entry: Entry, kind: str) -> float:
    """Score an entry by its kind and its pin.

    Use counts are ignored: showing an entry counts as a use, so it would raise its own rank and never
    decay.
    """
    value = KINDS[kind].value if kind in KINDS else UNKNOWN_VALUE
    return PINNED * bool(entry.value("pin")) + value


def _policy_rows(document: Document) -> Iterator[Row]:
    for policy in read_policies(document):
        place = document.path, policy.line, policy.line
        yield Row(*place, "canon", "policy", policy.action, policy.id, policy.entry, context=policy.trigger)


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


def ledger_rows(canon: Canon, path: str) -> list[Row]:
    """Return a row for each memory that the ledger has decided, so that its note is not shown as new."""
    memories = (row for row in canon.ledger.answers() if not row.op and row.id.isprintable())
    decided = [row.id for row in memories if row.state not in ("reopened", "shown")]
    return [Row(path, 0, 0, "", "answered", "", id=id) for id in decided]


LAYER_OF_ROLE = {"active": "active", "archived": "archive", "history": "archive"}


def note_rows(
    project: Project, paths: Collection[str], everything: bool, progress: Progress
) -> tuple[list[Row], list[Problem]]:
    """Return a row for each safe memory in the given notes, and the notes that could not be read.

    The notes' cache is stored only when `everything` is read, since storing drops what it holds of the
    others.
    """
    reading = read_notes(project._replace(tree=PartialTree(project.tree, paths)), store=everything, progress=progress)
    read_paths = {memory.candidate.raw_path for memory in reading.memories}
    roles = {path: role_of(project.config, path) for path in read_paths}
    found: list[Classification] = []
    archived: list[Classification] = []
    for memory in reading.memories:
        if roles[memory.candidate.raw_path] == "archived":
            archived.append(memory)
        else:
            found.append(memory)
    found += _reclassified(project, archived)
    found = [memory for memory in found if not memory.origin.unsafe and not _is_filler(memory)]
    working_notes = [path for path, role in roles.items() if role]
    bullets = {(path, bullet.first): bullet for path in working_notes for bullet in _bullets(project, path)}
    rows = [_memory_row(memory, roles[memory.candidate.raw_path], bullets) for memory in found]
    rows = [_with_end(row, memory_end(memory, project.today)) for row, memory in zip(rows, found, strict=True)]
    return list(dict.fromkeys(rows)), reading.problems


def _with_end(row: Row, end: str) -> Row:
    return row._replace(expires=end) if end > UNKNOWN and row.layer != "archive" else row


def _reclassified(project: Project, archived: list[Classification]) -> list[Classification]:
    """Classify archived memories again, without the archive's front matter.

    That front matter discards them all, but a search by kind or tag needs the kinds that they had.
    """
    memories = [Memory(memory.candidate, memory.origin._replace(declared=())) for memory in archived]
    return Classifier(project.config).classify(memories) if memories else []


def _is_filler(memory: Classification) -> bool:
    return memory.reason.startswith("rule placeholder:") and not re.search(r"\d", memory.candidate.fact)


def _bullets(project: Project, path: str) -> list[Bullet]:
    try:
        return read_bullets(path, project.tree.read(path) or b"", project.config.allow)
    except FileError:
        return []


def _memory_row(memory: Classification, role: str, bullets: dict[tuple[str, int], Bullet]) -> Row:
    candidate, origin = memory.candidate, memory.origin
    first, last = origin.lines or (1, 1)
    bullet = bullets.get((candidate.raw_path, first))
    key = bullet.marks.get("key", "") if bullet else ""
    text = f"{key} = {candidate.fact}" if key else candidate.fact
    if candidate.why not in candidate.fact:
        text += f"\nWhy: {candidate.why}"
    if candidate.how:
        text += f"\nHow: {candidate.how}"
    headings = [heading for heading in origin.headings if heading != origin.title]
    name = "" if role else candidate.raw_path.rpartition("/")[2].rpartition(".")[0]
    critical = origin.says("pin") or says_p0(origin.headings, candidate.fact)
    return Row(
        *(candidate.raw_path, first, last, LAYER_OF_ROLE.get(role, "note")),
        role=role if role in ("active", "daily") else "",
        text=text,
        title=origin.title or (subject(origin.headings) if role else origin.context),
        id=candidate.id,
        kind=memory.kind,
        date=bullet.stamp if bullet and bullet.stamp else origin.date,
        context=" ".join([name, *headings, *origin.scope]),
        tags=tags_of(memory.kind, text),
        strength=PINNED if critical else 0.0,
    )


def work_state_rows(project: Project) -> Iterator[Row]:
    """Yield rows for the last handoff, the resume point with its parents, and the newest open error."""
    at, lines = last_handoff(project)
    for order, line in enumerate(lines):
        yield Row("", 0, 0, "", "handoff", line, date=at, strength=-order)
    entries, rules = all_entries(project), load_keyed_rules(project)
    for order, entry in enumerate(resume_chain(entries, rules)):
        yield _keyed_row(project, entry, "resume")._replace(strength=-order)
    if error := open_error(entries, rules):
        yield _keyed_row(project, error, "error")


def _keyed_row(project: Project, entry: KeyedValue, role: str) -> Row:
    return Row(entry.path, entry.line, entry.last_line, "", role, format_entry(project, entry), date=entry.date)
