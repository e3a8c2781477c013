"""The rows of `why`'s answer."""

from collections.abc import Sequence

from memdraft.canon.archive import retirement, unarchived
from memdraft.canon.entry import Entry
from memdraft.canon.layout import is_archive
from memdraft.model import Classification, Json, present
from memdraft.project import Project
from memdraft.repository.adr_status import replaced_records, status_of
from memdraft.repository.entities import Entity
from memdraft.screen import screen


def entry_row(
    project: Project, entry: Entry, via: str, memories: Sequence[Classification], replaced: Sequence[Entry]
) -> Json:
    return {
        **_entry(project, entry),
        "via": via,
        "from": entry.values("from"),
        "supportedBy": _distinct(memories),
        "replaces": [_entry(project, old) for old in replaced],
    }


def entity_row(entity: Entity, via: str, memories: Sequence[Classification]) -> Json:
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


def memory_row(item: Classification) -> Json:
    candidate = item.candidate
    return {"id": candidate.id, "fact": candidate.fact, "path": candidate.raw_path, "lines": item.origin.lines}


def _distinct(memories: Sequence[Classification]) -> list[Json]:
    return list(map(memory_row, {(item.place, item.candidate.id): item for item in memories}.values()))


def _entry(project: Project, entry: Entry) -> Json:
    """A person may have typed a secret into the canon, so its text is screened too."""
    retired = is_archive(entry.file)
    shown = unarchived(entry) if retired else entry
    shown = shown._replace(visible=screen(shown.visible, project.config.allow).text)
    return {
        "id": shown.id,
        **present(type=shown.type),
        "title": shown.title,
        "text": shown.visible,
        "file": entry.file,
        "section": screen(shown.section, project.config.allow).text,
        "line": entry.first,
        "status": "retired" if retired else "dormant" if entry.value("decay") == "dormant" else "active",
        **present(retired=entry.value("retired"), replacedBy=entry.value("replaced-by")),
        **present(reason=retired and screen(retirement(entry), project.config.allow).text),
    }
