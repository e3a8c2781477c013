"""Read one note: screen it, split it and make a candidate of each memory."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.chat import chat_lines
from memdraft.ingest.citations import LEADING_DATE, first_date, references, with_plain_links
from memdraft.ingest.cleanup import cleaned, unwrapped_note
from memdraft.ingest.declarations import (
    SUGGESTED_TYPES,
    blocks_from_front_matter,
    declarations,
    marks,
    with_declared_fields,
)
from memdraft.ingest.fields import Fields
from memdraft.ingest.find_notes import Note
from memdraft.ingest.headings import MAX_HEADING, file_title, needed_context, plain_heading, topic_words
from memdraft.ingest.scope import note_scope, written_scope
from memdraft.ingest.splitting.boundaries import GapModel, shipped_model
from memdraft.ingest.splitting.outline import Unit, outline
from memdraft.ingest.splitting.rules import split_by_rules
from memdraft.ingest.splitting.size_limits import within_limits
from memdraft.ingest.splitting.splitter import Splitter
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block, parse_blocks
from memdraft.markdown.fences import refuse_conflict_markers
from memdraft.markdown.front_matter import FrontMatter, read_front_matter
from memdraft.markdown.inline import bold_lead, memory_id
from memdraft.model import MAX_FACT, MAX_FIELD, NOTHING_SETTLED, Candidate, Finding, Memory, Origin, Settled
from memdraft.screen import screen
from memdraft.sources import is_auto_memory

MAX_LINES = 100_000
PERSONAL_FILE = lazy(r"(?i)(?:^|/)user(?:[-_](?:profile|role|background|prefs|preferences))?\.mdc?$")
PERSONAL_HEADING = lazy(r"(?i)about (?:the user|me)|(?:the )?user(?:'s)? (?:background|bio)|who the user is")
PERSONAL_TEXT = lazy(r"(?:The u|U)ser(?:'s name is| (?:is an? |is based|is new to|lives in|works (?:at|as)))")
INDEX_ROW = lazy(
    r"(?:\[[^\]]+\]\([^)]+\.mdc?\)|\[\[[^\]]+\]\]|\W*[\w./-]+\.mdc[`*]*|`(?:feedback|project|reference|user)_[\w.-]+`)"
    r"\s*(?:[—–:-]|$)"
)
"""A line of an index of notes, which opens with a link to one or with its name."""
OUTDATED = lazy(r"(?i)(?:^|status\W+)(?:superseded|deprecated|obsolete|rejected|withdrawn)")
OUTDATED_HEADING = lazy(
    r"(?i)(?:outdated|superseded|obsolete|no longer (?:true|valid|applies))(?: (?:notes|rules|decisions|lessons))?"
    r"(?: \(.*\))?$|.*[(\[](?:outdated|superseded|obsolete)\b"
)
STRUCK = lazy(r"(?:\*\*)?~~")
CORRECTED = lazy(r"~~[^~]+~~[\s—–→:-]+(?!(?i:fixed|resolved|done|removed|no longer|superseded))(?=[A-Z`](?:\S* ){3})")
"""Struck-out text that is followed by its correction, and not by a mark such as "fixed"."""


class NoteContext(NamedTuple):
    """Holds what all the memories of one note share."""

    note: Note
    header: FrontMatter
    declared: dict[str, str]
    marks: dict[int, dict[str, str]]
    scope: tuple[str, ...]
    written_scope: tuple[str, ...] | None
    unsafe: dict[int, str]
    """The screen's rule for each line that it objects to; 0 stands for the front matter."""
    chat: range


def read_note(
    note: Note, allow: Collection[str] = (), settled: Settled = NOTHING_SETTLED, model: GapModel | None = None
) -> tuple[list[Memory], list[Finding]]:
    """Screen and split a note. Return its memories, and what the screen found.

    The memories in `settled` keep their boundaries. `model` scores the gaps in place of the shipped one.
    """
    context, blocks, findings = parse_note(note, allow)
    by_rules = list(split_by_rules(outline(blocks), context.header)) if settled.ids or settled.by_rules else []
    fixed = by_rules if settled.by_rules else _units_with_ids(context, by_rules, settled.ids)
    spans = settled.spans.get(note.path, ())
    units = Splitter(blocks, context.header).units(model or shipped_model(), spans, context.marks, fixed)
    return [memory for _, memory in _memories(context, units)], findings


def parse_note(note: Note, allow: Collection[str] = ()) -> tuple[NoteContext, Sequence[Block], list[Finding]]:
    """Screen a note, then read its front matter and its blocks."""
    text = unwrapped_note(decode(note.path, note.data))
    refuse_conflict_markers(note.path, text)
    if text.count("\n") > MAX_LINES:
        raise FileError(note.path, f"the file is over {MAX_LINES:,} lines. Split it into smaller files.")
    text, hits = screen(text, allow)
    lines = text.split("\n")
    header = read_front_matter(lines)
    body = "\n" * header.length + "\n".join(cleaned(lines[header.length :]))
    blocks = parse_blocks(note.path, body) or blocks_from_front_matter(header, lines)
    unsafe = {n if n > header.length else 0: hit.rule for hit in hits for n in range(hit.line, hit.last_line + 1)}
    scope, written = note_scope(note.path, note.package, header), written_scope(header)
    declared = declarations(note.path, header, lines)
    other_scope = None if written == scope else written
    context = NoteContext(note, header, declared, marks(lines), scope, other_scope, unsafe, chat_lines(lines))
    findings = dict.fromkeys(Finding(note.path, hit.line, hit.rule, hit.fingerprint) for hit in hits)
    return context, blocks, list(findings)


def _units_with_ids(context: NoteContext, units: Sequence[Unit], ids: Collection[str]) -> list[Unit]:
    """Return the units whose memory has one of these ids, and those that share a line with one."""
    lines = {line for unit, memory in _memories(context, units) if memory.candidate.id in ids for line in unit.lines}
    return [unit for unit in units if not lines.isdisjoint(unit.lines)]


def _memories(context: NoteContext, units: Sequence[Unit]) -> Iterator[tuple[Unit, Memory]]:
    """Make a memory of each unit. The id and fields in the front matter are for a note that holds just one."""
    pieces = [piece for unit in units for piece in within_limits(unit)]
    if len(pieces) == 1:
        pieces = [(unit, with_declared_fields(fields, context.header)) for unit, fields in pieces]
    else:
        context = context._replace(declared={key: value for key, value in context.declared.items() if key != "id"})
    return ((unit, _memory(context, unit, fields)) for unit, fields in pieces if fields.fact.strip())


def _memory(context: NoteContext, unit: Unit, fields: Fields) -> Memory:
    if corrected := CORRECTED.match(fields.fact):
        fields = fields._replace(fact=fields.fact[corrected.end() :])
    stamp = LEADING_DATE.match(fields.fact)
    fact = _linked(context, fields.fact[stamp.end() :] if stamp else fields.fact, MAX_FACT) or fields.fact
    why, how = _linked(context, fields.why, MAX_FIELD), _linked(context, fields.how, MAX_FIELD)
    origin = _origin(context, unit, fields, fact, stamp[0] if stamp else fact[:12])
    source = context.note.source
    candidate = Candidate(
        id=context.declared.get("id") or memory_id(origin.context, fact, context.declared.get("project", "")),
        source="manual" if origin.declared_value("source") == "manual" and source == "agent-memory" else source,
        fact=fact,
        raw_path=context.note.path,
        why=why,
        how=how,
        suggested_type=_suggested_type(context, origin, fact),
        confidence=float(context.declared.get("confidence", 0.5)),
        references=references("\n".join((fact, why, how, fields.meta))),
    )
    return Memory(candidate, origin)


def _linked(context: NoteContext, text: str, limit: int) -> str:
    plain = with_plain_links(text, context.note.path)
    return plain if len(plain) <= limit else text


def _origin(context: NoteContext, unit: Unit, fields: Fields, fact: str, stamp: str) -> Origin:
    headings = tuple(heading.text[: 4 * MAX_HEADING] for heading in unit.headings)
    title = _title(context, unit, fields, fact)
    first = unit.headings[-1].line if unit.titled and title else unit.start or unit.blocks[0].first
    last = _last_line(unit)
    marked = (context.marks[line] for line in range(first, last + 1) if line in context.marks)
    declared = context.declared | next(marked, {}) if context.marks else context.declared
    files = tuple(declared.get("files", "").splitlines())
    return Origin(
        lines=(first, last),
        title=declared.get("title") or title,
        headings=headings,
        context=needed_context(fact, headings),
        date=first_date(
            stamp, fields.meta, *reversed(headings), context.header.text("date", "created"), context.note.path
        ),
        scope=files or context.scope,
        written_scope=context.written_scope,
        shape="outdated" if _is_outdated(context, fields, headings) else _shape(unit, fields),
        labels=fields.labels,
        declared=tuple(declared.items()),
        unsafe=_unsafe(context, unit, first) if context.unsafe else "",
        span=unit.span,
        margins=unit.margins,
        note_size=len(context.note.data),
        in_chat=first in context.chat,
    )


def _is_outdated(context: NoteContext, fields: Fields, headings: tuple[str, ...]) -> bool:
    marked = OUTDATED.search(fields.meta) or OUTDATED.match(context.declared.get("status", ""))
    return bool(marked or STRUCK.match(fields.fact) or _under_outdated(headings))


@lru_cache(maxsize=64)
def _under_outdated(headings: tuple[str, ...]) -> bool:
    return any(STRUCK.match(heading) or OUTDATED_HEADING.match(plain_heading(heading)) for heading in headings)


def _last_line(unit: Unit) -> int:
    """Return a unit's last line, without a closing line of links to related notes."""
    closing = len(unit.blocks) > 1 and unit.blocks[-1].text.lstrip("*").startswith(("Related", "See also"))
    return unit.blocks[-2 if closing else -1].last


def _shape(unit: Unit, fields: Fields) -> str:
    if fields.fact == fields.meta:
        return "metadata"
    return "link" if INDEX_ROW.match(fields.fact) else unit.shape


def _title(context: NoteContext, unit: Unit, fields: Fields, fact: str) -> str:
    heading = plain_heading(unit.headings[-1].text) if unit.titled else ""
    if topic_words(heading):
        return heading
    if unit.shape in ("file", "record") and len(unit.headings) <= 1 and (name := file_title(context.header)):
        return name[: 2 * MAX_HEADING]
    lead = bold_lead(fact)
    return lead[0] if lead else ""


def _unsafe(context: NoteContext, unit: Unit, first: int) -> str:
    lines = (*range(first, unit.blocks[-1].last + 1), *(heading.line for heading in unit.headings), 0)
    return next((context.unsafe[line] for line in lines if line in context.unsafe), "")


def _suggested_type(context: NoteContext, origin: Origin, fact: str) -> str:
    if (declared := context.declared.get("type", "")) in SUGGESTED_TYPES:
        return declared
    if _is_personal(context.note.path, origin.headings) or PERSONAL_TEXT.match(fact):
        return "user"
    prefix = context.note.path.rpartition("/")[2].partition("_")[0]
    if prefix in SUGGESTED_TYPES[1:] or (prefix == "user" and is_auto_memory(context.note.path)):
        return prefix
    return "feedback" if {"mistake", "correction"} & set(origin.labels) else "unknown"


@lru_cache(maxsize=64)
def _is_personal(path: str, headings: tuple[str, ...]) -> bool:
    return bool(PERSONAL_FILE.search(path)) or any(map(PERSONAL_HEADING.fullmatch, map(plain_heading, headings)))
