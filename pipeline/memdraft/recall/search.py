"""Run a search: filter the ranked rows, put repeats last, and cut excerpts."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from memdraft.canon.usage_log import log_uses
from memdraft.model import Json, Progress, present
from memdraft.project import Project
from memdraft.recall.index import Index, with_index
from memdraft.recall.ranking import Query, entry_for, ranked
from memdraft.recall.rows import ANSWERS, REVIEWED, Row
from memdraft.recall.semantic import Meaning, open_meaning
from memdraft.recall.terms import folded, query_terms

LIMIT, MAX_LIMIT = 10, 1000
EXCERPT = 600


class Filters(NamedTuple):
    """Limits a search to some layers, kinds, tags and dates."""

    layers: Sequence[str] = ()
    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    since: str = ""
    until: str = ""


def search_document(
    project: Project, query: str, filters: Filters, limit: int = LIMIT, progress: Progress = None
) -> Json:
    """Search the canon and the notes, and return the best hits as JSON.

    Each canon entry that is found is logged as used.
    """
    meaning, encoder_problems = open_meaning(project)
    hits, problems = with_index(
        project, lambda index: (_hits(index, query, filters, limit, meaning), index.problems()), progress
    )
    problems += encoder_problems
    if used := [hit["id"] for hit in hits if hit["reviewed"] and "id" in hit]:
        log_uses(project.root, used, project.today)
    return {
        "ok": not problems,
        "count": len(hits),
        "hits": hits,
        "problems": [problem.to_json() for problem in problems],
    }


def _hits(index: Index, text: str, filters: Filters, limit: int, meaning: Meaning | None) -> list[Json]:
    """Return the best hits. Repeats, and notes that were merged, retired, rejected or overturned, come last."""
    query = Query(text, filters.layers, *_condition(filters))
    first: dict[str, Row] = {}
    last: list[Row] = []
    for _, row in ranked(index, query, meaning):
        if row.state == "merged" and not any(filters) and (entry := entry_for(index, row)):
            first.setdefault(entry.place, entry)
        name = row.identity if row.is_note or not row.role else row.place
        if row.state in (*ANSWERS, "overturned") or (row.is_note and name in first):
            last.append(row)
        else:
            first.setdefault(name, row)
        if len(first) >= limit:
            break
    challengers = {id: note.place for id, note in index.replacing().items()}
    return [
        _hit(row, text) | present(challengedBy=not row.is_note and challengers.get(row.id))
        for row in [*first.values(), *last][:limit]
    ]


def _condition(filters: Filters) -> tuple[str, list[str]]:
    """Turn filters into an SQL condition and its values."""
    clauses = {
        f"kind IN ({', '.join('?' * len(filters.kinds))})": filters.kinds,
        f"({' OR '.join(['instr(tags, ?)'] * len(filters.tags))})": filters.tags,
        "date >= ?": [filters.since] if filters.since else [],
        "date != '' AND substr(date, 1, 10) <= ?": [filters.until] if filters.until else [],
    }
    given = {clause: values for clause, values in clauses.items() if values}
    return " AND ".join(given) or "1", [value for values in given.values() for value in values]


def _hit(row: Row, query: str) -> Json:
    policy = row.role == "policy"
    return {
        "path": row.path,
        "lines": [row.line, row.last_line],
        "layer": row.layer,
        "reviewed": row.layer in REVIEWED,
        **present(id=row.id, kind=row.kind, date=row.date[:10], title=row.title),
        **present(dormant=row.role == "dormant", answered=row.state in ANSWERS and row.state),
        **present(overturned=row.state == "overturned", finished=row.state == "finished"),
        "tags": row.tags.split(),
        "text": f"{row.context}: {row.text}" if policy else _excerpt(row.text or row.title, query),
    }


def _excerpt(text: str, query: str) -> str:
    """Cut a long text down to its start and the part that has most of the query's words."""
    if len(text) <= EXCERPT:
        return text
    words, half = [term.strip('"*')[:6] for term in query_terms(query)], EXCERPT // 2
    starts = [0, *(gap.end() for gap in islice(re.finditer(r"\n|\. |。", text), 500))]
    best = max(starts, key=lambda start: sum(word in folded(text[start : start + half]).lower() for word in words))
    if best <= half:
        return text[:EXCERPT] + " …"
    return f"{text[:half]} …\n{text[best : best + half]}" + " …" * (best + half < len(text))
