"""Read one note: screen it, split it and make a candidate of each memory."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.citations import LEADING_DATE, first_date, references, with_plain_links
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.declarations import SUGGESTED_TYPES, declarations, described, marks, scope, with_declared_fields
from memdraft.ingest.fields import Fields
from memdraft.ingest.find_notes import Note
from memdraft.ingest.headings import MAX_HEADING, file_title, needed_context, plain_heading, topic_words
from memdraft.ingest.outline import Unit, outline
from memdraft.ingest.size_limits import sized
from memdraft.ingest.split import split_note
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import parse_blocks
from memdraft.markdown.fences import refuse_conflict_markers
from memdraft.markdown.front_matter import FrontMatter, read_front_matter
from memdraft.markdown.inline import bold_lead, memory_id
from memdraft.model import MAX_FACT, MAX_FIELD, Candidate, Finding, Memory, Origin
from memdraft.screen import screen

MAX_LINES = 100_000
PERSONAL_FILE = lazy(r"(?i)(?:^|/)user(?:[-_](?:profile|role|background|prefs|preferences))?\.mdc?$")
PERSONAL_HEADING = lazy(r"(?i)about (?:the user|me)|(?:the )?user(?:'s)? (?:background|bio)|who the user is")
PERSONAL_TEXT = lazy(r"(?:The u|U)ser(?:'s name is| (?:is an? |is based|is new to|lives in|works (?:at|as)))")
INDEX_ROW = lazy(
    r"(?:\[[^\]]+\]\([^)]+\.mdc?\)|\[\[[^\]]+\]\]|\W*[\w./-]+\.mdc[`*]*|`(?:feedback|project|reference|user)_[\w.-]+`)"
    r"\s*(?:[—–:-]|$)"
)
OUTDATED = lazy(r"(?i)(?:^|status\W+)(?:superseded|deprecated|obsolete|rejected|withdrawn)")
OUTDATED_HEADING = lazy(
    r"(?i)(?:outdated|superseded|obsolete|no longer (?:true|valid|applies))(?: (?:notes|rules|decisions|lessons))?"
    r"(?: \(.*\))?$|.*[(\[](?:outdated|superseded|obsolete)\b"
)
STRUCK = lazy(r"(?:\*\*)?~~")
CORRECTED = lazy(r"~~[^~]+~~[\s—–→:-]+(?!(?i:fixed|resolved|done|removed|no longer|superseded))(?=[A-Z`](?:\S* ){3})")


class Page(NamedTuple):
    """What all the memories of one note share."""

    note: Note
    header: FrontMatter
    declared: dict[str, str]
    marks: dict[int, dict[str, str]]
    scope: tuple[str, ...]
    unsafe: dict[int, str]
    """The screen's rule for each line that it objects to; 0 stands for the front matter."""


def read_note(note: Note, allow: Collection[str] = ()) -> tuple[list[Memory], list[Finding]]:
    text = decode(note.path, note.data)
    refuse_conflict_markers(note.path, text)
    if text.count("\n") > MAX_LINES:
        raise FileError(note.path, f"the file is over {MAX_LINES:,} lines. Split it into smaller files.")
    text, hits = screen(text, allow)
    lines = text.split("\n")
    header = read_front_matter(lines)
    body = "\n" * header.length + "\n".join(cleaned(lines[header.length :]))
    blocks = parse_blocks(note.path, body) or described(header, lines)
    units = [pair for unit in split_note(outline(blocks), header) for pair in sized(unit)]
    declared = declarations(note.path, header, lines)
    if len(units) == 1:
        units = [(unit, with_declared_fields(fields, header)) for unit, fields in units]
    else:
        declared.pop("id", None)
    unsafe = {n if n > header.length else 0: hit.rule for hit in hits for n in range(hit.line, hit.last_line + 1)}
    page = Page(note, header, declared, marks(lines), scope(header), unsafe)
    memories = [_memory(page, unit, fields) for unit, fields in units if fields.fact.strip()]
    return memories, list(dict.fromkeys(Finding(note.path, hit.line, hit.rule, hit.fingerprint) for hit in hits))


def _memory(page: Page, unit: Unit, fields: Fields) -> Memory:
    if corrected := CORRECTED.match(fields.fact):
        fields = fields._replace(fact=fields.fact[corrected.end() :])
    stamp = LEADING_DATE.match(fields.fact)
    fact = _linked(page, fields.fact[stamp.end() :] if stamp else fields.fact, MAX_FACT) or fields.fact
    why, how = _linked(page, fields.why, MAX_FIELD), _linked(page, fields.how, MAX_FIELD)
    origin = _origin(page, unit, fields, fact, stamp[0] if stamp else fact[:12])
    source = page.note.source
    candidate = Candidate(
        id=page.declared.get("id") or memory_id(origin.context, fact, page.declared.get("project", "")),
        source="manual" if origin.says("source") == "manual" and source == "agent-memory" else source,
        fact=fact,
        raw_path=page.note.path,
        why=why,
        how=how,
        suggested_type=_suggested_type(page, origin, fact),
        confidence=float(page.declared.get("confidence", 0.5)),
        references=references("\n".join((fact, why, how, fields.meta))),
    )
    return Memory(candidate, origin)


def _linked(page: Page, text: str, limit: int) -> str:
    plain = with_plain_links(text, page.note.path)
    return plain if len(plain) <= limit else text


def _origin(page: Page, unit: Unit, fields: Fields, fact: str, stamp: str) -> Origin:
    headings = tuple(heading.text[: 4 * MAX_HEADING] for heading in unit.headings)
    title = _title(page, unit, fields, fact)
    first = unit.headings[-1].line if unit.titled and title else unit.start or unit.blocks[0].first
    last = _last_line(unit)
    marked = (page.marks[line] for line in range(first, last + 1) if line in page.marks)
    declared = page.declared | next(marked, {}) if page.marks else page.declared
    return Origin(
        lines=(first, last),
        title=title,
        headings=headings,
        context=needed_context(fact, headings),
        date=first_date(stamp, fields.meta, *reversed(headings), page.header.text("date", "created"), page.note.path),
        scope=page.scope,
        shape="outdated" if _is_outdated(page, fields, headings) else _shape(unit, fields),
        labels=fields.labels,
        declared=tuple(declared.items()),
        unsafe=_unsafe(page, unit, first) if page.unsafe else "",
    )


def _is_outdated(page: Page, fields: Fields, headings: tuple[str, ...]) -> bool:
    marked = OUTDATED.search(fields.meta) or OUTDATED.match(page.declared.get("status", ""))
    return bool(marked or STRUCK.match(fields.fact) or _under_outdated(headings))


@lru_cache(maxsize=64)
def _under_outdated(headings: tuple[str, ...]) -> bool:
    return any(STRUCK.match(heading) or OUTDATED_HEADING.match(plain_heading(heading)) for heading in headings)


def _last_line(unit: Unit) -> int:
    """A closing line of links to related notes is no part of the memory."""
    closing = len(unit.blocks) > 1 and unit.blocks[-1].text.lstrip("*").startswith(("Related", "See also"))
    return unit.blocks[-2 if closing else -1].last


def _shape(unit: Unit, fields: Fields) -> str:
    if fields.fact == fields.meta:
        return "metadata"
    return "link" if INDEX_ROW.match(fields.fact) else unit.shape


def _title(page: Page, unit: Unit, fields: Fields, fact: str) -> str:
    heading = plain_heading(unit.headings[-1].text) if unit.titled else ""
    if topic_words(heading):
        return heading
    if unit.shape in ("file", "record") and len(unit.headings) <= 1 and (name := file_title(page.header)):
        return name[: 2 * MAX_HEADING]
    lead = bold_lead(fact)
    return lead[0] if lead else ""


def _unsafe(page: Page, unit: Unit, first: int) -> str:
    lines = (*range(first, unit.blocks[-1].last + 1), *(heading.line for heading in unit.headings), 0)
    return next((page.unsafe[line] for line in lines if line in page.unsafe), "")


def _suggested_type(page: Page, origin: Origin, fact: str) -> str:
    if (declared := page.declared.get("type", "")) in SUGGESTED_TYPES:
        return declared
    if _is_personal(page.note.path, origin.headings) or PERSONAL_TEXT.match(fact):
        return "user"
    prefix = page.note.path.rpartition("/")[2].partition("_")[0]
    if prefix in SUGGESTED_TYPES[1:]:
        return prefix
    return "feedback" if {"mistake", "correction"} & set(origin.labels) else "unknown"


@lru_cache(maxsize=64)
def _is_personal(path: str, headings: tuple[str, ...]) -> bool:
    return bool(PERSONAL_FILE.search(path)) or any(map(PERSONAL_HEADING.fullmatch, map(plain_heading, headings)))
