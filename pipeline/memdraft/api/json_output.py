"""Build the JSON documents of `ingest`, `classify` and `promote`, which the MCP tools return too."""

from collections.abc import Sequence

from memdraft.canon.layout import PAGE, page_name
from memdraft.canon.store import Canon
from memdraft.model import Classification, Json, Target, present
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import PlanItem, waiting_by_cause
from memdraft.planning.matching import group_duplicates
from memdraft.planning.promotion import Plan, open_items
from memdraft.planning.wording import title_and_description
from memdraft.project import Project
from memdraft.reading import NotesRead


def ingest_document(reading: NotesRead) -> Json:
    """Return the candidates, and where each stands in its note."""
    memories = reading.memories
    body = {"candidates": [memory.candidate.to_json() for memory in memories], "origins": list(map(_origin, memories))}
    return _document(reading, {"count": len(memories), **body})


def classify_document(project: Project, reading: NotesRead) -> Json:
    """Return each memory's kind, route and destination, and which memories repeat each other."""
    items = open_items(reading.memories, Destinations(project, Canon(project.tree, project.config)))
    group_duplicates(items)
    body = {"count": len(items), "classifications": list(map(_classification, items))}
    return _document(reading, body | _relations(project, reading.memories))


def promote_document(project: Project, reading: NotesRead, plan: Plan, title: str, body: str) -> Json:
    """Return a draft's title, body and changes, and the outcome of every memory."""
    content = {
        "title": title,
        "body": body,
        "changes": [change.to_json() for change in plan.draft.changes],
        "classifications": [_classification(item) | {"outcome": item.outcome} for item in plan.items],
        "waiting": waiting_by_cause(plan.items),
    }
    return _document(reading, content | _relations(project, reading.memories))


def _document(reading: NotesRead, content: Json) -> Json:
    return {
        "ok": not reading.problems,
        **content,
        "sources": [place._asdict() for place in reading.places],
        "findings": [finding._asdict() for finding in reading.findings],
        "problems": [problem.to_json() for problem in reading.problems],
    }


def _origin(memory: Classification) -> Json:
    origin = memory.origin
    return {
        "id": memory.candidate.id,
        "path": memory.candidate.raw_path,
        "lines": origin.lines,
        **present(title=origin.title),
        "headings": origin.headings,
        **present(date=origin.date, scope=origin.scope),
    }


def _classification(item: PlanItem) -> Json:
    """Return an item as JSON. A page that is not proposed yet shows the name that it would get."""
    document = item.to_json()
    if item.target and item.target.section == PAGE:
        title = title_and_description(item.memory)[0]
        document["target"] = Target(f"{item.target.file}/{page_name(title)}.md", title)._asdict()
    return document


def _relations(project: Project, memories: Sequence[Classification]) -> Json:
    if not project.config.entities:
        return {}
    from memdraft.repository.entities import entity_relations

    return present(entityRelations=entity_relations(project, memories))
