"""The JSON documents of the pipeline's commands, which the MCP tools return too."""

from collections.abc import Sequence

from memdraft.canon.layout import PAGE, page_name
from memdraft.canon.store import Canon
from memdraft.model import Classification, Json, Target, present
from memdraft.project import Project
from memdraft.promote.compose import title_and_description
from memdraft.promote.homes import Homes
from memdraft.promote.matching import group_duplicates
from memdraft.promote.outcomes import Case
from memdraft.promote.plan import Plan, open_cases
from memdraft.reading import Reading


def ingest_document(reading: Reading) -> Json:
    items = reading.items
    body = {"candidates": [item.candidate.to_json() for item in items], "origins": list(map(_origin, items))}
    return _document(reading, {"count": len(items), **body})


def classify_document(project: Project, reading: Reading) -> Json:
    cases = open_cases(reading.items, Homes(project, Canon(project.tree, project.config)))
    group_duplicates(cases)
    body = {"count": len(cases), "classifications": list(map(_classification, cases))}
    return _document(reading, body | _relations(project, reading.items))


def promote_document(project: Project, reading: Reading, plan: Plan, title: str, body: str) -> Json:
    content = {
        "title": title,
        "body": body,
        "changes": [change.to_json() for change in plan.draft.changes],
        "classifications": [_classification(case) | {"outcome": case.outcome} for case in plan.cases],
    }
    return _document(reading, content | _relations(project, reading.items))


def _document(reading: Reading, content: Json) -> Json:
    return {
        "ok": not reading.problems,
        **content,
        "findings": [finding._asdict() for finding in reading.findings],
        "problems": [problem.to_json() for problem in reading.problems],
    }


def _origin(item: Classification) -> Json:
    origin = item.origin
    return {
        "id": item.candidate.id,
        "path": item.candidate.raw_path,
        "lines": origin.lines,
        **present(title=origin.title),
        "headings": origin.headings,
        **present(date=origin.date, scope=origin.scope),
    }


def _classification(case: Case) -> Json:
    """A page that is not proposed yet has no fixed name: its target is the name that it would get."""
    document = case.to_json()
    if case.target and case.target.section == PAGE:
        title = title_and_description(case.item)[0]
        document["target"] = Target(f"{case.target.file}/{page_name(title)}.md", title)._asdict()
    return document


def _relations(project: Project, items: Sequence[Classification]) -> Json:
    if not project.config.entities:
        return {}
    from memdraft.evidence.entities import entity_relations

    return present(entityRelations=entity_relations(project, items))
