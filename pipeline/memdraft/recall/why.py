"""Find what the canon, the decision records and the notes say about a file or an entry."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from memdraft.canon.archive import predecessors, retirement_reason, unarchived
from memdraft.canon.entry import Entry
from memdraft.canon.layout import is_archive
from memdraft.canon.store import Canon
from memdraft.files.globs import covers
from memdraft.ingest.citations import references, with_plain_links
from memdraft.ingest.scope import written_scope
from memdraft.model import Classification, Json, present
from memdraft.planning.supporting_notes import plan_items, supporters
from memdraft.project import Project
from memdraft.reading import read_notes
from memdraft.repository.cited_paths import Citation, PathChecker, Renames, citations, plain_path
from memdraft.repository.entities import Entity, backticked, by_name, links, read_entities, replaced_records, status_of
from memdraft.screen import screen
from memdraft.tree import is_under

CLOSENESS = ("id", "cites", "renamed", "scope", "folder")
"""The values of `via`, which says how a result relates to the target, closest first."""


def why_document(project: Project, target: str) -> Json:
    """Return as JSON all that is known about a path, or about the id or alias of an entry or entity."""
    query = WhyQuery(project, target.strip())
    return {
        "ok": not query.reading.problems,
        "target": screen(query.target, project.config.allow).text,
        **present(path=screen(query.path, project.config.allow).text),
        "exists": not query.path or query.checker.listing.has(query.path),
        "entries": _closest_first(query.entries()),
        "entities": _closest_first(query.records()),
        "memories": _closest_first(query.unreviewed()),
        "problems": [problem.to_json() for problem in query.reading.problems],
    }


def _closest_first(rows: Iterable[Json]) -> list[Json]:
    return sorted(rows, key=lambda row: CLOSENESS.index(row["via"]))


class WhyQuery:
    """Finds the entries, entities and unreviewed memories that relate to one target."""

    def __init__(self, project: Project, target: str) -> None:
        self.project, self.target = project, target
        self.canon, self.checker = Canon(project.tree, project.config), PathChecker(project)
        self.renames = Renames(project, self.checker.listing)
        self.reading = read_notes(project, store=False)
        self.items = plan_items(project, self.canon, self.reading.memories)
        self.entities = read_entities(project, self.canon, self.checker.listing)
        self.support = supporters(self.canon, self.items)
        self.links = list(links(self.entities, self.reading.memories))
        ids = {entry.id for entry in (*self.canon.entries, *self.canon.archived)}
        ids |= {name for entity in self.entities for name in {entity.id, *entity.aliases} - {entity.path}}
        self.path = "" if target in ids and not self.checker.listing.has(target) else self._as_path(target)

    def entries(self) -> Iterable[Json]:
        """Yield the canon entries that are the target or relate to it."""
        gone = [entry for entry in self.canon.archived if entry.id == self.target and entry.id not in self.canon.by_id]
        for entry in self.canon.public([*self.canon.entries, *gone[:1]]):
            is_target = entry.id == self.target or (entry.is_page and entry.file == self.path)
            via = "id" if is_target else self._relation(entry.visible, citations(self.checker, entry), entry.scope)
            if via and (is_target or not entry.is_expired(self.project.today)):
                memories = [*self.support.get(entry.id, ()), *self._linked(entry.id, entry.file)]
                earlier = predecessors(entry, self.canon.archived)
                yield entry_row(self.project, entry, via, memories, self.canon.public(earlier))

    def records(self) -> Iterable[Json]:
        """Yield the related entities that are not entries, such as decision records."""
        for entity in self.entities:
            if entity.id not in self.canon.by_id:
                text = with_plain_links(entity.text, entity.path)
                cited = self.checker.check(references(text), entity.path)
                is_target = self.target in (entity.id, *entity.aliases) or entity is self._named.get(self.path)
                via = "id" if is_target else self._relation(text, cited, written_scope(entity.header))
                if via:
                    yield entity_row(entity, via, self._linked(entity.id, entity.path))

    def unreviewed(self) -> Iterable[Json]:
        """Yield the memories about the path that are proposed or queued."""
        if not self.path:
            return
        waiting = [item.memory for item in self.items if item.outcome in ("proposed", "queued")]
        for memory in waiting:
            cited = self.checker.check(memory.candidate.references, memory.candidate.raw_path)
            if via := self._relation("", cited, memory.origin.scope):
                yield memory_row(memory) | {"via": via}

    def _as_path(self, target: str) -> str:
        path = plain_path(f"./{target}") or target
        found = self.checker.check([path])[0]
        return found.path if found.state == "resolves" else path

    @cached_property
    def _named(self) -> dict[str, Entity]:
        return by_name(self.entities)

    def _linked(self, id: str, path: str) -> list[Classification]:
        return [link.memory for link in self.links if (link.entity.id, link.entity.path) == (id, path)]

    def _relation(self, text: str, cited: Sequence[Citation], globs: Sequence[str]) -> str:
        """Say how a text relates to the target: "cites", "renamed", "scope", "folder" or ""."""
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
        """Tell whether a citation is the path, may be the path, or lies in it."""
        if found.state == "ambiguous":
            return f"/{self.path}".endswith(f"/{found.path}")
        return bool(found.path) and is_under(found.path, self.path)


def entry_row(
    project: Project, entry: Entry, via: str, memories: Sequence[Classification], replaced: Sequence[Entry]
) -> Json:
    """Describe an entry as JSON, with its notes, supporting memories and predecessors."""
    return {
        **_entry_fields(project, entry),
        "via": via,
        "from": entry.values("from"),
        "supportedBy": _distinct(memories),
        "replaces": [_entry_fields(project, old) for old in replaced],
    }


def entity_row(entity: Entity, via: str, memories: Sequence[Classification]) -> Json:
    """Describe an entity as JSON, with its status, supporting memories and predecessors."""
    return {
        "id": entity.id,
        "kind": entity.kind,
        "title": entity.title,
        "path": entity.path,
        "line": entity.line,
        **present(status=status_of(entity)),
        "via": via,
        "supportedBy": _distinct(memories),
        "replaces": replaced_records(entity),
    }


def memory_row(memory: Classification) -> Json:
    """Describe a memory as JSON: its id, fact and place."""
    candidate = memory.candidate
    return {"id": candidate.id, "fact": candidate.fact, "path": candidate.raw_path, "lines": memory.origin.lines}


def _distinct(memories: Sequence[Classification]) -> list[Json]:
    distinct = {(memory.place, memory.candidate.id): memory for memory in memories}
    return [memory_row(memory) for memory in distinct.values()]


def _entry_fields(project: Project, entry: Entry) -> Json:
    """Return an entry's own JSON fields, screened, since a person may have typed a secret into it."""
    retired = is_archive(entry.file)
    shown = unarchived(entry) if retired else entry
    shown = shown._replace(visible=screen(shown.visible, project.config.allow).text)
    status = "dormant" if entry.is_dormant else "active"
    status = "expired" if entry.is_expired(project.today) else status
    return {
        "id": shown.id,
        **present(type=shown.type),
        "title": shown.title,
        "text": shown.visible,
        "file": entry.file,
        "section": screen(shown.section, project.config.allow).text,
        "line": entry.first,
        "status": "retired" if retired else status,
        **present(retired=entry.value("retired"), replacedBy=entry.value("replaced-by")),
        **present(reason=retired and screen(retirement_reason(entry), project.config.allow).text),
    }
