"""Why a file is as it is: what the canon, the decision records and the notes say about it."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from memdraft.canon.archive import predecessors
from memdraft.canon.store import Canon
from memdraft.ingest.citations import references, with_plain_links
from memdraft.ingest.declarations import scope
from memdraft.model import Classification, Json, present
from memdraft.planning.supporting_notes import plan_items, supporters
from memdraft.project import Project
from memdraft.reading import read_notes
from memdraft.recall.why_rows import entity_row, entry_row, memory_row
from memdraft.repository.cited_paths import Citation, PathChecker, citations, plain_path
from memdraft.repository.entities import Entity, read_entities
from memdraft.repository.entity_links import backticked, by_name, links
from memdraft.repository.globs import covers
from memdraft.repository.renames import Renames
from memdraft.screen import screen
from memdraft.tree import is_under

CLOSENESS = ("id", "cites", "renamed", "scope", "folder")


def why_document(project: Project, target: str) -> Json:
    """`target` is a path from the root, or the id or alias of an entry or entity."""
    inquiry = Inquiry(project, target.strip())
    return {
        "ok": not inquiry.reading.problems,
        "target": screen(inquiry.target, project.config.allow).text,
        **present(path=screen(inquiry.path, project.config.allow).text),
        "exists": not inquiry.path or inquiry.evidence.listing.has(inquiry.path),
        "entries": _closest_first(inquiry.entries()),
        "entities": _closest_first(inquiry.records()),
        "memories": _closest_first(inquiry.unreviewed()),
        "problems": [problem.to_json() for problem in inquiry.reading.problems],
    }


def _closest_first(rows: Iterable[Json]) -> list[Json]:
    return sorted(rows, key=lambda row: CLOSENESS.index(row["via"]))


class Inquiry:
    def __init__(self, project: Project, target: str) -> None:
        self.project, self.target = project, target
        self.canon, self.evidence = Canon(project.tree, project.config), PathChecker(project)
        self.renames = Renames(project, self.evidence.listing)
        self.reading = read_notes(project, store=False)
        self.items = plan_items(project, self.canon, self.reading.memories)
        self.entities = read_entities(project, self.canon, self.evidence.listing)
        self.support = supporters(self.canon, self.items)
        self.links = list(links(self.entities, self.reading.memories))
        ids = {entry.id for entry in (*self.canon.entries, *self.canon.archived)}
        ids |= {name for entity in self.entities for name in {entity.id, *entity.aliases} - {entity.path}}
        self.path = "" if target in ids and not self.evidence.listing.has(target) else self._as_path(target)

    def entries(self) -> Iterable[Json]:
        gone = [entry for entry in self.canon.archived if entry.id == self.target not in self.canon.by_id]
        for entry in (*self.canon.entries, *gone[:1]):
            own = entry.id == self.target or (entry.is_page and entry.file == self.path)
            if via := "id" if own else self._via(entry.visible, citations(self.evidence, entry), entry.scope):
                memories = [*self.support.get(entry.id, ()), *self._linked(entry.id, entry.file)]
                yield entry_row(self.project, entry, via, memories, predecessors(entry, self.canon.archived))

    def records(self) -> Iterable[Json]:
        """The entities that are not entries."""
        for entity in self.entities:
            if entity.id not in self.canon.by_id:
                text = with_plain_links(entity.text, entity.path)
                cited = self.evidence.check(references(text), entity.path)
                own = self.target in (entity.id, *entity.aliases) or entity is self._named.get(self.path)
                if via := "id" if own else self._via(text, cited, scope(entity.header)):
                    yield entity_row(entity, via, self._linked(entity.id, entity.path))

    def unreviewed(self) -> Iterable[Json]:
        """Memories about a path that are worth keeping and that nobody has answered yet."""
        for memory in (item.memory for item in self.items if self.path and item.outcome in ("proposed", "queued")):
            cited = self.evidence.check(memory.candidate.references, memory.candidate.raw_path)
            if via := self._via("", cited, memory.origin.scope):
                yield memory_row(memory) | {"via": via}

    def _as_path(self, target: str) -> str:
        path = plain_path(f"./{target}") or target
        found = self.evidence.check([path])[0]
        return found.path if found.state == "resolves" else path

    @cached_property
    def _named(self) -> dict[str, Entity]:
        return by_name(self.entities)

    def _linked(self, id: str, path: str) -> list[Classification]:
        return [link.memory for link in self.links if (link.entity.id, link.entity.path) == (id, path)]

    def _via(self, text: str, cited: Sequence[Citation], globs: Sequence[str]) -> str:
        if not self.path:
            return "cites" if self.target in (*backticked(text), *(found.reference for found in cited)) else ""
        if any(self._names(found) for found in cited):
            return "cites"
        if any(is_under(self.renames.new_path(found.path), self.path) for found in cited if found.state == "missing"):
            return "renamed"
        patterns = [found.reference for found in cited if "*" in found.reference]
        if covers(globs, self.path) or covers(patterns, self.path) or any(is_under(glob, self.path) for glob in globs):
            return "scope"
        folders = (found.path for found in cited if found.state == "resolves")
        return "folder" if any(is_under(self.path, folder) for folder in folders) else ""

    def _names(self, found: Citation) -> bool:
        """Whether it is the path, may be the path, or lies in it."""
        if found.state == "ambiguous":
            return f"/{self.path}".endswith(f"/{found.path}")
        return bool(found.path) and is_under(found.path, self.path)
