"""Link memories to the entities that they name. Only an exact name counts."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.markdown.fences import prose_lines
from memdraft.markdown.inline import CODE_SPAN
from memdraft.model import Classification, Json
from memdraft.project import Project
from memdraft.repository.entities import Entity, read_entities
from memdraft.repository.file_listing import FileListing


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
