"""The SQLite index behind search and the brief. It is derived: safe to delete, and mended when damaged."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from memdraft.code_version import code_stamp
from memdraft.errors import FileError
from memdraft.files.writing import CACHE, ignored_folder, locked
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.recall.freshness import packed, stamps
from memdraft.recall.rows import Progress, Row

Result = TypeVar("Result")
WAIT_SECONDS = 900
"""How long to wait for another command that is building the index."""


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def rows(self, condition: str, values: Sequence[object] = (), order: str = "path, line") -> list[Row]:
        query = f"SELECT {', '.join(Row._fields)} FROM rows WHERE {condition} ORDER BY {order}"
        return list(map(Row._make, self.database.execute(query, values)))

    def count(self, condition: str, values: Sequence[object] = ()) -> int:
        return int(self.database.execute(f"SELECT count(*) FROM rows WHERE {condition}", values).fetchone()[0])

    def problems(self) -> list[Problem]:
        return list(map(Problem._make, self.database.execute("SELECT * FROM problems ORDER BY 1, 2, 3")))


def with_index(project: Project, use: Callable[[Index], Result], progress: Progress) -> Result:
    """Call `use` with an index that is up to date. Where none can be stored, it is built in memory."""
    with suppress(OSError, FileError, sqlite3.DatabaseError):
        path = _place(project)
        try:
            return _use(project, str(path), use, progress)
        except sqlite3.DatabaseError:
            _discard(project, [path])
        return _use(project, str(path), use, progress)
    return _use(project, ":memory:", use, progress)


def _place(project: Project) -> Path:
    """The name changes with the configuration and the installed code, so a repository cannot plant an index."""
    key = hashlib.sha256(ascii((code_stamp("canon", "notes", "recall"), project.config)).encode()).hexdigest()[:24]
    path = ignored_folder(project.root, CACHE) / f"index-{key}.db"
    if not path.exists():
        _discard(project, [other for other in path.parent.glob("index-*") if not other.name.startswith(path.name)])
    return path


def _discard(project: Project, paths: Sequence[Path]) -> None:
    for path in paths:
        with locked(project.root), suppress(OSError):
            path.unlink()


def _use(project: Project, path: str, use: Callable[[Index], Result], progress: Progress) -> Result:
    with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)) as database:
        database.execute("BEGIN")
        if not _is_fresh(project, database):
            from memdraft.recall.refresh import refresh

            database.execute("COMMIT")
            database.execute("BEGIN IMMEDIATE")
            if not _is_fresh(project, database):
                refresh(project, database, progress)
            database.execute("COMMIT")
            database.execute("BEGIN")
        return use(Index(database))


def _is_fresh(project: Project, database: sqlite3.Connection) -> bool:
    if not database.execute("PRAGMA user_version").fetchone()[0]:
        return False
    paths, known = database.execute("SELECT paths, stamps FROM watched").fetchone()
    return bool(known == packed(stamps(project.root, os.fsdecode(paths).split("\0"))))
