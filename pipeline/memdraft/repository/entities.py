"""Read the repository's decision records, concept pages and changelogs, and link memories to those that they name.

Each of those is an entity. Only an exact name makes a link.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.find_notes import MAX_FILE, is_note
from memdraft.markdown.fences import prose_lines
from memdraft.markdown.front_matter import FrontMatter, read_front_matter, split_commas
from memdraft.markdown.inline import CODE_SPAN
from memdraft.model import Classification, Json
from memdraft.project import Project
from memdraft.repository.file_listing import FileListing
from memdraft.screen import screen

ADR = r"(?i)(?:^|/)(?:(?:adrs?|decisions|decision-records)/(?:adr[-_]?)?|adr[-_]?)(\d+)[^/]*$"
CHANGELOG = r"(?i)(?:^|/)(?:changelog|changes|history|news)\.md$"
FRAGMENT = r"(?:^|/)(?:\.changeset|changelog\.d|newsfragments)/(?!README)([^/]+)\.md$"
VERSION = r"(?<![\w.])v?\d+\.\d+(?:[\w.+-]*\w)?"
LABEL = r"(?im)^(?:[-*] )?\**(?:{})\**"
STATUS_LINE = LABEL.format("status") + r":\** *(\S.*)"
STATUS_SECTION = r"(?im)^#+ status *\n\s*([^#\s].*)"
SUPERSEDES = LABEL.format("supersedes|replaces") + "(.*)"
RECORD = r"(?i)(?:\badr[-_ ]?|[(/])(\d+)(?=-[\w-]+\.md|[\s,.\]]|$)"


class Entity(NamedTuple):
    """Holds a decision, concept or change that a memory can name."""

    id: str
    kind: str
    path: str
    title: str
    text: str
    line: int = 1
    aliases: tuple[str, ...] = ()
    header: FrontMatter = FrontMatter({}, 0)


def read_entities(project: Project, canon: Canon, listing: FileListing) -> list[Entity]:
    """Return the canon's decisions and the entities that Markdown files declare.

    Notes are not entities, and a document that cannot be read declares none.
    """
    entities = [
        Entity(entry.id, "decision", entry.file, entry.title, entry.visible, entry.first)
        for entry in canon.entries
        if entry.type == "decision"
    ]
    for path in listing.files:
        if path.lower().endswith((".md", ".mdx")) and not is_note(project.config, path):
            try:
                entities += [entity for entity in _declared(project, path) if not listing.is_ignored(path)]
            except FileError:
                continue
    return entities


def _declared(project: Project, path: str) -> Iterator[Entity]:
    text = decode(path, project.tree.read(path, MAX_FILE) or b"")
    adr, fragment, changelog = (re.search(pattern, path) for pattern in (ADR, FRAGMENT, CHANGELOG))
    if not (adr or fragment or changelog or text.lstrip().startswith("---")) or screen(path).hits:
        return
    document = Document(path, screen(text, project.config.allow).text.encode())
    if changelog:
        yield from _releases(document)
        return
    header = read_front_matter(document.lines)
    aliases = tuple(alias for value in header.values.get("aliases", ()) for alias in split_commas(value))
    if adr:
        default_id = f"ADR-{adr[1]}"
    elif fragment:
        default_id = fragment[1]
    else:
        default_id = path if aliases else ""
    id = header.text("id") or default_id
    if not id:
        return
    if adr or header.text("type").lower() in ("adr", "decision"):
        kind = "decision"
    else:
        kind = "change" if fragment else "concept"
    title = header.text("title") or next((text for _, text in document.headings), id)
    yield Entity(id, kind, path, title, "\n".join(document.lines[header.length :]), 1, aliases, header)


def _releases(document: Document) -> Iterator[Entity]:
    """Yield an entity for each heading of a changelog that names a version."""
    starts = [(line, text, found[0]) for line, text in document.headings if (found := re.search(VERSION, text[:80]))]
    ends = [*(line - 1 for line, _, _ in starts[1:]), len(document.lines)]
    for (line, title, version), end in zip(starts, ends, strict=False):
        yield Entity(version, "change", document.path, title, "\n".join(document.lines[line:end]), line)


def status_of(entity: Entity) -> str:
    """Return a record's status, from its front matter or else as adr-tools and MADR write it."""
    if (declared := entity.header.text("status")) or entity.kind != "decision":
        return declared
    found = re.search(STATUS_SECTION, entity.text) or re.search(STATUS_LINE, entity.text)
    return found[1].strip("* ")[:100] if found else ""


def replaced_records(entity: Entity) -> list[str]:
    """Return the ids of the decision records that this one supersedes."""
    declared = entity.header.values.get("supersedes") or entity.header.values.get("replaces", ())
    if declared or entity.kind != "decision":
        return list(declared)
    numbers = re.findall(RECORD, " ".join(re.findall(SUPERSEDES, entity.text)))
    return [f"ADR-{number}" for number in dict.fromkeys(numbers)]


class Link(NamedTuple):
    """Pairs a memory with an entity, and the name that matched."""

    memory: Classification
    entity: Entity
    matched: str


def entity_relations(project: Project, memories: Sequence[Classification]) -> list[Json]:
    """Return the links between memories and the repository's entities as JSON."""
    entities = read_entities(project, Canon(project.tree, project.config), FileListing(project.tree))
    distinct = {
        (link.memory.candidate.id, link.entity.id, link.entity.path): link for link in links(entities, memories)
    }
    return list(map(_relation, distinct.values()))


def links(entities: Sequence[Entity], memories: Sequence[Classification]) -> Iterator[Link]:
    """Yield one link for each memory and each entity that it names."""
    named = by_name(entities)
    for memory in memories:
        if memory.route != "discard" and not memory.origin.unsafe:
            seen = set()
            for name in (*backticked(memory.candidate.text), *memory.candidate.references):
                if (entity := named.get(name)) and (entity.id, entity.path) not in seen:
                    seen.add((entity.id, entity.path))
                    yield Link(memory, entity, name)


def by_name(entities: Sequence[Entity]) -> dict[str, Entity]:
    """Map each id, alias and path to its entity, leaving out names that several share."""
    owners: dict[str, list[Entity]] = {}
    for entity in entities:
        for name in {entity.id, entity.path, *entity.aliases}:
            owners.setdefault(name, []).append(entity)
    return {name: found[0] for name, found in owners.items() if len(found) == 1}


def backticked(text: str) -> list[str]:
    """Return the text of each code span outside fenced blocks."""
    prose = prose_lines(text) if "`" in text else []
    return [span[2] for line in prose for span in CODE_SPAN.finditer(line)]


def _relation(link: Link) -> Json:
    candidate, entity = link.memory.candidate, link.entity
    return {
        "type": "memory-supports",
        "candidateId": candidate.id,
        "factHash": hashlib.sha256(candidate.fact.encode("utf-8", "replace")).hexdigest(),
        "entity": {"id": entity.id, "kind": entity.kind, "path": entity.path},
        "matched": link.matched,
    }
