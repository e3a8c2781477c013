"""Search: the best rows for a query, within filters."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from memdraft.canon.usage_log import log_uses
from memdraft.model import Json, present
from memdraft.project import Project
from memdraft.recall.index import Index, with_index
from memdraft.recall.query import query_terms
from memdraft.recall.ranking import ranked
from memdraft.recall.rows import ANSWERED, REVIEWED, Progress, Row

LIMIT, MAX_LIMIT = 10, 1000
EXCERPT = 600


class Filters(NamedTuple):
    layers: Sequence[str] = ()
    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    since: str = ""
    until: str = ""


def search_document(
    project: Project, query: str, filters: Filters, limit: int = LIMIT, progress: Progress = None
) -> Json:
    hits, problems = with_index(
        project, lambda index: (_hits(index, query, filters, limit), index.problems()), progress
    )
    if used := [hit["id"] for hit in hits if hit["reviewed"] and "id" in hit]:
        log_uses(project.root, used, project.today)
    return {
        "ok": not problems,
        "count": len(hits),
        "hits": hits,
        "problems": [problem.to_json() for problem in problems],
    }


def _hits(index: Index, query: str, filters: Filters, limit: int) -> list[Json]:
    """Last come the copies of an earlier hit, and memories for which an entry, or a person's no, now stands."""
    first: dict[str, Json] = {}
    last: list[Json] = []
    for _, row in ranked(index, query, filters.layers, *_condition(filters)):
        raw = row.layer not in REVIEWED and row.role != "answered"
        answers = index.rows(ANSWERED, [row.id]) if raw else []
        if not answers and (name := row.id if raw else row.place) not in first:
            first[name] = _hit(row, query)
        elif len(last) < limit:
            last.append(_hit(row, query) | present(answered=answers and _answer(answers)))
        if len(first) == limit:
            break
    return [*first.values(), *last][:limit]


def _answer(rows: Sequence[Row]) -> str:
    layers = {row.layer for row in rows}
    return "merged" if layers & set(REVIEWED) else "retired" if "archive" in layers else "rejected"


def _condition(filters: Filters) -> tuple[str, list[str]]:
    clauses = {
        f"kind IN ({', '.join('?' * len(filters.kinds))})": filters.kinds,
        f"({' OR '.join(['instr(tags, ?)'] * len(filters.tags))})": filters.tags,
        "date >= ?": [filters.since] if filters.since else [],
        "date != '' AND substr(date, 1, 10) <= ?": [filters.until] if filters.until else [],
    }
    given = {clause: values for clause, values in clauses.items() if values}
    return " AND ".join(given), [value for values in given.values() for value in values]


def _hit(row: Row, query: str) -> Json:
    policy = row.role == "policy"
    return {
        "path": row.path,
        "lines": [row.line, row.last_line],
        "layer": row.layer,
        "reviewed": row.layer in REVIEWED,
        **present(id=row.id, kind=row.kind, date=row.date[:10], title=row.title),
        **present(dormant=row.role == "dormant"),
        "tags": row.tags.split(),
        "text": f"{row.context}: {row.text}" if policy else _excerpt(row.text, query),
    }


def _excerpt(text: str, query: str) -> str:
    """A long text is cut to its first line and the part where most of the query's words stand."""
    if len(text) <= EXCERPT:
        return text
    words, half = [term.strip('"*')[:6] for term in query_terms(query)], EXCERPT // 2
    starts = [0, *(gap.end() for gap in islice(re.finditer(r"\n|\. |。", text), 500))]
    best = max(starts, key=lambda start: sum(word in text[start : start + half].lower() for word in words))
    if best <= half:
        return text[:EXCERPT] + " …"
    return f"{text[:half]} …\n{text[best : best + half]}" + " …" * (best + half < len(text))
