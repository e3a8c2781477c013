"""Look things up in the canon and the notes: `search`, `brief`, `why` and `facts`.

Each function returns the document that its command prints with `--json`.
"""

import datetime
from collections.abc import Collection, Sequence

from memdraft.errors import ConfigError, suggestion
from memdraft.kinds import KINDS
from memdraft.model import Json, Progress
from memdraft.project import Project
from memdraft.recall.brief import BUDGET, LARGEST_BUDGET, SMALLEST_BUDGET, brief_document
from memdraft.recall.changed_files import changed_files, under_root
from memdraft.recall.rows import LAYERS, TAGS
from memdraft.recall.search import LIMIT, MAX_LIMIT, Filters, search_document

__all__ = [
    "BUDGET",
    "LARGEST_BUDGET",
    "LAYERS",
    "LIMIT",
    "MAX_LIMIT",
    "SMALLEST_BUDGET",
    "TAGS",
    "brief",
    "facts",
    "search",
    "under_root",
    "why",
]


def search(
    project: Project,
    query: str,
    *,
    layers: Sequence[str] = (),
    kinds: Sequence[str] = (),
    tags: Sequence[str] = (),
    since: datetime.date | None = None,
    until: datetime.date | None = None,
    limit: int = LIMIT,
    progress: Progress = None,
) -> Json:
    """Return the best hits for a query, and log a use of each canon entry among them."""
    _check_choices("layers", layers, LAYERS)
    _check_choices("kinds", kinds, KINDS)
    _check_choices("tags", tags, TAGS)
    _check_range("limit", limit, 1, MAX_LIMIT)
    filters = Filters(layers, kinds, tags, _day(since), _day(until))
    return search_document(project, query, filters, limit, progress)


def brief(
    project: Project,
    task: str = "",
    files: Sequence[str] = (),
    *,
    changed: bool = False,
    budget: int = BUDGET,
    progress: Progress = None,
) -> Json:
    """Return the page to start work with. `files` are absolute, or count from the root."""
    _check_range("budget", budget, SMALLEST_BUDGET, LARGEST_BUDGET)
    paths = [under_root(project, path) for path in files]
    if changed:
        paths += changed_files(project)
    return brief_document(project, task, paths, budget, progress)


def why(project: Project, target: str) -> Json:
    """Return the entries, decisions and notes about an id, or about a path from the root."""
    from memdraft.recall.why import why_document

    return why_document(project, target)


def facts(project: Project, topic: str = "", *, history: bool = False, as_of: datetime.date | None = None) -> Json:
    """Return what is true now, or what was true on a given day."""
    from memdraft.recall.facts import facts_document

    return facts_document(project, topic, history=history, as_of=_day(as_of))


def _day(date: datetime.date | None) -> str:
    return date.isoformat() if date else ""


def _check_choices(name: str, given: Sequence[str], known: Collection[str]) -> None:
    for value in given:
        if value not in known:
            raise ConfigError(f"'{name}' has an unknown value. {suggestion(value, known)}")


def _check_range(name: str, value: int, lowest: int, highest: int) -> None:
    if not isinstance(value, int) or not lowest <= value <= highest:
        raise ConfigError(f"'{name}' must be a whole number from {lowest} to {highest}.")
