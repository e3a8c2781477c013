"""Open the SQLite index behind `search` and `brief`, and notice when it is out of date.

The index is derived: it is safe to delete, and is rebuilt when damaged. Checking it takes one `stat`
for each file and folder, and reads or lists nothing.
"""

import hashlib
import marshal
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from memdraft.code_version import code_stamp
from memdraft.errors import FileError
from memdraft.files.writing import CACHE, ignored_folder, locked
from memdraft.model import Problem, Progress
from memdraft.project import Project
from memdraft.recall.rows import Row
from memdraft.sources import AUTO_MEMORY

Result = TypeVar("Result")
WAIT_SECONDS = 900
"""How long to wait for another command that is building the index."""
UNEXPIRED = """(expires = '' OR expires >= ?) AND (role != 'policy' OR id NOT IN (
    SELECT id FROM rows WHERE role IN ('entry', 'dormant', 'answered') AND expires != '' AND expires < ?))"""
"""SQL that takes today twice. A policy ends with its entry."""


class Index:
    """Runs queries on an open, up-to-date index."""

    def __init__(self, database: sqlite3.Connection, today: str) -> None:
        self.database, self.today = database, today

    def rows(self, condition: str, values: Sequence[object] = (), order: str = "path, line") -> list[Row]:
        """Return the rows that meet an SQL condition and have not expired."""
        query = f"SELECT {', '.join(Row._fields)} FROM rows WHERE ({condition}) AND {UNEXPIRED} ORDER BY {order}"
        return list(map(Row._make, self.database.execute(query, [*values, self.today, self.today])))

    def numbered(self, condition: str, values: Sequence[object] = ()) -> dict[int, Row]:
        """Return by number the rows that meet an SQL condition and have not expired."""
        query = f"SELECT number, {', '.join(Row._fields)} FROM rows WHERE ({condition}) AND {UNEXPIRED}"
        found = self.database.execute(query, [*values, self.today, self.today])
        return {fields[0]: Row._make(fields[1:]) for fields in found}

    def count(self, condition: str, values: Sequence[object] = ()) -> int:
        """Count the rows that meet an SQL condition and have not expired."""
        query = f"SELECT count(*) FROM rows WHERE ({condition}) AND {UNEXPIRED}"
        return int(self.database.execute(query, [*values, self.today, self.today]).fetchone()[0])

    def replacing(self) -> dict[str, Row]:
        """Map the id of each entry that a live note would replace to the last such note."""
        # The `+` keeps SQLite from reading all rows in the order of their paths, to find these few.
        notes = self.rows("replaces != '' AND role != ''", order="+path, line, number")
        return {note.replaces: note for note in notes if note.is_live(self.today)}

    def problems(self) -> list[Problem]:
        """Return the files that could not be read when the index was refreshed."""
        return list(map(Problem._make, self.database.execute("SELECT * FROM problems ORDER BY 1, 2, 3")))


def with_index(project: Project, use: Callable[[Index], Result], progress: Progress) -> Result:
    """Call `use` with an index that is up to date. Where none can be stored, it is built in memory."""
    with suppress(OSError, FileError, sqlite3.DatabaseError):
        path = _index_path(project)
        try:
            return _open_and_use(project, str(path), use, progress)
        except sqlite3.DatabaseError:
            _discard(project, [path])
        return _open_and_use(project, str(path), use, progress)
    return _open_and_use(project, ":memory:", use, progress)


def _index_path(project: Project) -> Path:
    """Return the index's path, deleting older indexes if it is new.

    The name changes with the configuration and the installed code, so a repository cannot plant an
    index.
    """
    version = (code_stamp(), project.config)
    key = hashlib.sha256(ascii(version).encode()).hexdigest()[:24]
    path = ignored_folder(project.root, CACHE) / f"index-{key}.db"
    if not path.exists():
        indexes = path.parent.glob("index-*")
        _discard(project, [other for other in indexes if not other.name.startswith(path.name)])
    return path


def _discard(project: Project, paths: Sequence[Path]) -> None:
    for path in paths:
        with locked(project.root), suppress(OSError):
            path.unlink()


def _open_and_use(project: Project, path: str, use: Callable[[Index], Result], progress: Progress) -> Result:
    with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)) as database:
        database.execute("BEGIN")
        if not _is_fresh(project, database):
            from memdraft.recall.index_refresh import refresh

            database.execute("COMMIT")
            database.execute("BEGIN IMMEDIATE")
            if not _is_fresh(project, database):
                refresh(project, database, progress)
            database.execute("COMMIT")
            database.execute("BEGIN")
        return use(Index(database, project.today))


def _is_fresh(project: Project, database: sqlite3.Connection) -> bool:
    if not database.execute("PRAGMA user_version").fetchone()[0]:
        return False
    paths, known = database.execute("SELECT paths, stamps FROM watched").fetchone()
    return bool(known == pack_stamps(source_stamps(project, os.fsdecode(paths).split("\0"))))


Stamp = tuple[int, int, int]
ABSENT: Stamp = (0, 0, -1)
SECOND = 10**9
TICK = 20_000_000
"""How often a file system's clock may advance, in nanoseconds."""


def source_stamps(project: Project, paths: Sequence[str]) -> list[Stamp]:
    """Return the stamps of the index's sources, some of which may stand in for the auto memory."""
    if AUTO_MEMORY.name in project.config.adapters:
        paths = list(map(project.on_disk, paths))
    return file_stamps(project.root, paths)


def file_stamps(root: Path, paths: Sequence[str]) -> list[Stamp]:
    """Return the times and size of each path, by one `stat` each.

    A folder's stamp changes when a file is added to it or removed.
    """
    if os.stat not in os.supports_dir_fd:
        return _stamps([os.path.join(root, path) for path in paths], None)
    folder = os.open(root, os.O_RDONLY)
    try:
        return _stamps(paths, folder)
    finally:
        os.close(folder)


def _stamps(paths: Sequence[str], folder: int | None) -> list[Stamp]:
    found = []
    for path in paths:
        try:
            status = os.stat(path, dir_fd=folder)
            found.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size))
        except OSError:
            found.append(ABSENT)
    return found


def settled_stamps(project: Project, paths: Sequence[str]) -> dict[str, Stamp | None]:
    """Map each path to its stamp, or to None if it changed too recently to trust.

    Another write in the same tick of the file system's clock would not show.
    """
    moment = time.time_ns()
    pairs = zip(paths, source_stamps(project, paths), strict=True)
    return {path: stamp if _is_settled(stamp, moment) else None for path, stamp in pairs}


def _is_settled(stamp: Stamp, moment: int) -> bool:
    for changed in stamp[:2]:
        resolution = TICK if changed % SECOND else 2 * SECOND  # Whole seconds suggest a coarse clock.
        if abs(moment - changed) <= resolution:
            return False
    return True


def pack_stamps(found: Sequence[Stamp | None]) -> bytes:
    """Serialise stamps so that equal lists give equal bytes."""
    # Later versions of the format share references, so equal lists could give different bytes.
    return marshal.dumps(list(found), 2)
