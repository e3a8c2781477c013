"""The repository's entities: its decisions, concepts and changes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.find_notes import MAX_FILE, note_places
from memdraft.markdown.front_matter import FrontMatter, read_front_matter, split_commas
from memdraft.project import Project
from memdraft.repository.file_listing import FileListing
from memdraft.screen import screen
from memdraft.tree import is_under

ADR = r"(?i)(?:^|/)(?:(?:adrs?|decisions|decision-records)/(?:adr[-_]?)?|adr[-_]?)(\d+)[^/]*$"
CHANGELOG = r"(?i)(?:^|/)(?:changelog|changes|history|news)\.md$"
FRAGMENT = r"(?:^|/)(?:\.changeset|changelog\.d|newsfragments)/(?!README)([^/]+)\.md$"
VERSION = r"(?<![\w.])v?\d+\.\d+(?:[\w.+-]*\w)?"


class Entity(NamedTuple):
    id: str
    kind: str
    path: str
    title: str
    text: str
    line: int = 1
    aliases: tuple[str, ...] = ()
    header: FrontMatter = FrontMatter({}, 0)


def read_entities(project: Project, canon: Canon, listing: FileListing) -> list[Entity]:
    """Notes are not entities, and a document that cannot be read declares none."""
    entities = [
        Entity(entry.id, "decision", entry.file, entry.title, entry.visible, entry.first)
        for entry in canon.entries
        if entry.type == "decision"
    ]
    places = [place for _, place in note_places(project.config)]
    for path in listing.files:
        if path.lower().endswith((".md", ".mdx")) and not any(is_under(path, place) for place in places):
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
    if id := header.text("id") or (f"ADR-{adr[1]}" if adr else fragment[1] if fragment else aliases and path):
        decision = adr or header.text("type").lower() in ("adr", "decision")
        kind = "decision" if decision else "change" if fragment else "concept"
        title = header.text("title") or next((text for _, text in document.headings), id)
        yield Entity(id, kind, path, title, "\n".join(document.lines[header.length :]), 1, aliases, header)


def _releases(document: Document) -> Iterator[Entity]:
    """A changelog's entry is a heading that names a version, with what follows it."""
    starts = [(line, text, found[0]) for line, text in document.headings if (found := re.search(VERSION, text[:80]))]
    ends = [*(line - 1 for line, _, _ in starts[1:]), len(document.lines)]
    for (line, title, version), end in zip(starts, ends, strict=False):
        yield Entity(version, "change", document.path, title, "\n".join(document.lines[line:end]), line)
