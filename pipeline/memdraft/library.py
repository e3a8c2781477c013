"""Offer `plan`, `apply`, `search` and `brief` to Python programs, as `import memdraft`.

All of this is public: add to it with care, and never rename or remove anything. Results are copied into the small
types below, so that the internal ones stay free to change.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memdraft import model
from memdraft.api import changes, promote, recall
from memdraft.api.memories import reading_warnings
from memdraft.api.text_output import screened_diff
from memdraft.errors import ConfigError, MemdraftError, place
from memdraft.project import Project, open_project


@dataclass(frozen=True, kw_only=True)
class Change:
    """One edit to the canon."""

    op: str
    """`add`, or `replace` where it takes the place of an older entry, or `retire` where its note took it back."""
    id: str
    file: str
    """The path from the repository's root."""
    section: str
    title: str
    text: str
    """The entry's Markdown, as it is written to the file."""
    reason: str


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A draft of edits to the canon."""

    changes: tuple[Change, ...]
    diff: str
    """The edits as a unified diff to read, with secrets masked."""
    warnings: tuple[str, ...]
    """A message for each memory that was left out as unsafe or too long."""
    problems: tuple[str, ...]
    """A message for each file that could not be read."""


@dataclass(frozen=True, kw_only=True)
class Applied:
    """What `apply` wrote into the working tree."""

    changes: tuple[Change, ...]


@dataclass(frozen=True, kw_only=True)
class Hit:
    """One piece of text that matches a query."""

    file: str
    """The path from the repository's root."""
    line: int
    text: str
    """The text, or an excerpt if it is long."""
    reviewed: bool
    """Whether people have accepted it. If not, take it as a hint and not as a rule."""


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """The hits for a query, best first."""

    hits: tuple[Hit, ...]
    problems: tuple[str, ...]
    """A message for each file that could not be read."""


@dataclass(frozen=True, kw_only=True)
class Brief:
    """The page that an agent starts work with."""

    text: str
    problems: tuple[str, ...]
    """A message for each file that could not be read."""


def plan(path: str | os.PathLike[str], *, all: bool = False, dry_run: bool = False) -> Plan:
    """Draft the best new memories of the repository at `path`, as `memdraft promote` does.

    The canon is not changed. The draft is saved for `apply`, unless `dry_run` is set. `all` lifts the limit on the
    number of entries, and includes doubtful memories.
    """
    with _opened(path) as project:
        promotion = promote.promote(project, everything=all, dry_run=dry_run)
        return Plan(
            changes=_public_changes(promotion.plan.draft.changes),
            diff=screened_diff(project, promotion.patch),
            warnings=tuple(reading_warnings(promotion.reading)),
            problems=tuple(map(str, promotion.reading.problems)),
        )


def apply(path: str | os.PathLike[str]) -> Applied:
    """Write the last saved draft into the working tree, as `memdraft apply` does. With no draft, nothing changes."""
    with _opened(path) as project:
        return Applied(changes=_public_changes(changes.apply(project).changes))


def search(path: str | os.PathLike[str], query: str, *, limit: int = recall.LIMIT) -> SearchResult:
    """Search the canon, the notes and the archives for plain text, as `memdraft search` does."""
    with _opened(path) as project:
        document = recall.search(project, query, limit=limit)
    hits = tuple(
        Hit(file=hit["path"], line=hit["lines"][0], text=hit["text"], reviewed=hit["reviewed"])
        for hit in document["hits"]
    )
    return SearchResult(hits=hits, problems=_problem_messages(document))


def brief(
    path: str | os.PathLike[str],
    task: str = "",
    *,
    files: Sequence[str | os.PathLike[str]] = (),
    budget: int = recall.BUDGET,
) -> Brief:
    """Return what to know before starting a task, in at most `budget` tokens, as `memdraft brief` does.

    `files` are those that the task concerns. They are absolute, or count from the repository's root.
    """
    if isinstance(files, str | os.PathLike):
        raise ConfigError("'files' must be a list of paths. Put a single path in a list.")
    with _opened(path) as project:
        document = recall.brief(project, task, [os.fspath(file) for file in files], budget=budget)
    return Brief(text=document["text"], problems=_problem_messages(document))


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Project]:
    """Open the repository that holds a folder, and turn the system's errors into `MemdraftError`."""
    if not os.path.isdir(path):
        raise ConfigError(f"{os.fspath(path)} is not a folder. Give a folder inside the repository.")
    try:
        yield open_project(Path(path))
    except OSError as error:
        raise MemdraftError(str(error)) from error


def _public_changes(internal: Sequence[model.Change]) -> tuple[Change, ...]:
    return tuple(
        Change(op=c.op, id=c.id, file=c.file, section=c.section, title=c.title, text=c.text, reason=c.reason)
        for c in internal
    )


def _problem_messages(document: model.Json) -> tuple[str, ...]:
    return tuple(f"{place(row['path'], row.get('line'))}: {row['message']}" for row in document["problems"])
