"""Which memories support which entities. Only an exact name is evidence."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.evidence.catalogue import Entity, read_entities
from memdraft.evidence.listing import Listing
from memdraft.model import Classification, Json
from memdraft.project import Project
from memdraft.text.fences import prose_lines
from memdraft.text.inline import CODE_SPAN


class Link(NamedTuple):
    item: Classification
    entity: Entity
    matched: str


def entity_relations(project: Project, items: Sequence[Classification]) -> list[Json]:
    entities = read_entities(project, Canon(project.tree, project.config), Listing(project.tree))
    distinct = {(link.item.candidate.id, link.entity.id, link.entity.path): link for link in links(entities, items)}
    return list(map(_relation, distinct.values()))


def links(entities: Sequence[Entity], items: Sequence[Classification]) -> Iterator[Link]:
    """One for each memory and entity, by the first name that matches."""
    named = by_name(entities)
    for item in items:
        if item.route != "discard" and not item.origin.unsafe:
            seen = set()
            for name in (*backticked(item.candidate.text), *item.candidate.references):
                if (entity := named.get(name)) and (entity.id, entity.path) not in seen:
                    seen.add((entity.id, entity.path))
                    yield Link(item, entity, name)


def by_name(entities: Sequence[Entity]) -> dict[str, Entity]:
    """Each id, alias and path that one entity alone has."""
    owners: dict[str, list[Entity]] = {}
    for entity in entities:
        for name in {entity.id, entity.path, *entity.aliases}:
            owners.setdefault(name, []).append(entity)
    return {name: found[0] for name, found in owners.items() if len(found) == 1}


def backticked(text: str) -> list[str]:
    prose = prose_lines(text) if "`" in text else []
    return [span[2] for line in prose for span in CODE_SPAN.finditer(line)]


def _relation(link: Link) -> Json:
    candidate, entity = link.item.candidate, link.entity
    return {
        "type": "memory-supports",
        "candidateId": candidate.id,
        "factHash": hashlib.sha256(candidate.fact.encode("utf-8", "replace")).hexdigest(),
        "entity": {"id": entity.id, "kind": entity.kind, "path": entity.path},
        "matched": link.matched,
    }
