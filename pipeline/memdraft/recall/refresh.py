"""Bring the index up to date, reading only the files that changed."""

import os
import sqlite3
from collections.abc import Collection, Iterable

from memdraft.errors import FileError
from memdraft.ingest.find_notes import problem
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.recall.freshness import packed, settled_stamps
from memdraft.recall.indexed_files import read_sources, source_files, source_folders
from memdraft.recall.rows import LAYERS, Progress, Row
from memdraft.recall.synonyms import groups, related
from memdraft.recall.terms import TOKENIZER, indexed

SCHEMA = (
    f"CREATE TABLE rows (number INTEGER PRIMARY KEY, {', '.join(Row._fields)})",
    "CREATE INDEX by_path ON rows (path)",
    "CREATE INDEX by_role ON rows (role, strength DESC, date DESC, path, line) WHERE role != ''",
    "CREATE INDEX by_id ON rows (id) WHERE role IN ('entry', 'dormant', 'answered')",
    f"CREATE VIRTUAL TABLE words USING fts5 (title, text, context, related, content='', tokenize=\"{TOKENIZER}\")",
    f'CREATE VIRTUAL TABLE groups USING fts5 (words, tokenize="{TOKENIZER}")',
    "CREATE TABLE files (path BLOB PRIMARY KEY, stamp)",
    "CREATE TABLE problems (path, line, message)",
    "CREATE TABLE watched (paths, stamps)",
    "PRAGMA user_version = 1",
)
STANDING = "role IN ('handoff', 'resume', 'error')"


def refresh(project: Project, database: sqlite3.Connection, progress: Progress) -> None:
    """Stamps are taken before listing and reading, so a change made meanwhile is seen by the next run."""
    if not database.execute("PRAGMA user_version").fetchone()[0]:
        for statement in SCHEMA:
            database.execute(statement)
        database.executemany("INSERT INTO groups (rowid, words) VALUES (?, ?)", enumerate(groups(), 1))
    folders = settled_stamps(project.root, source_folders(project))
    files = settled_stamps(project.root, source_files(project))
    known = {os.fsdecode(path): stamp for path, stamp in database.execute("SELECT * FROM files")}
    changed = {path for path, stamp in files.items() if not stamp or known.get(path) != packed([stamp])}
    changed |= _unreadable(database, files)
    gone = known.keys() - files.keys()
    rows, problems = read_sources(project, changed & files.keys(), everything=not known, progress=progress)
    _replace(database, changed | gone, rows, problems)
    database.executemany("DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in gone])
    stamped = [(os.fsencode(path), packed([files[path]])) for path in changed & files.keys()]
    database.executemany("REPLACE INTO files VALUES (?, ?)", stamped)
    watched = files | folders
    database.execute("DELETE FROM watched")
    database.execute(
        "INSERT INTO watched VALUES (?, ?)", (os.fsencode("\0".join(watched)), packed([*watched.values()]))
    )


def _unreadable(database: sqlite3.Connection, files: Collection[str]) -> set[str]:
    """They are tried again each time. A problem may have its file under a name that was made safe to show."""
    shown = {path for (path,) in database.execute("SELECT path FROM problems")}
    if shown.issubset(files):
        return shown
    return {path for path in files if problem(FileError(path, "")).path in shown}


def _replace(database: sqlite3.Connection, paths: Collection[str], rows: list[Row], problems: list[Problem]) -> None:
    """The rows that say where work stands draw on many files, so they are always made anew."""
    database.execute(f"DELETE FROM rows WHERE role != '' AND {STANDING}")
    for path in filter(str.isprintable, paths):
        old = database.execute("SELECT number, title, text, context FROM rows WHERE path = ? AND layer != ''", (path,))
        deletion = "INSERT INTO words (words, rowid, title, text, context, related) VALUES ('delete', ?, ?, ?, ?, ?)"
        database.executemany(deletion, [(number, *_words(*texts)) for number, *texts in old])
        database.execute("DELETE FROM rows WHERE path = ?", (path,))
    _insert(database, rows)
    database.execute("DELETE FROM problems")
    database.executemany("INSERT INTO problems VALUES (?, ?, ?)", dict.fromkeys(problems))


def _insert(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """A row's number ends in its layer, so that ranking can weigh a match without reading its row."""
    start = database.execute("SELECT coalesce(max(number), 0) / 10 + 1 FROM rows").fetchone()[0]
    digits = {layer: digit for digit, layer in enumerate([*LAYERS, ""])}
    numbered = {count * 10 + digits[row.layer]: row for count, row in enumerate(rows, start)}
    slots = ", ".join("?" * (len(Row._fields) + 1))
    database.executemany(f"INSERT INTO rows VALUES ({slots})", ((number, *row) for number, row in numbered.items()))
    words = ((n, *_words(row.title, row.text, row.context)) for n, row in numbered.items() if row.layer)
    database.executemany("INSERT INTO words (rowid, title, text, context, related) VALUES (?, ?, ?, ?, ?)", words)
    if start == 1:
        database.execute("INSERT INTO words (words) VALUES ('optimize')")


def _words(*texts: str) -> list[str]:
    columns = list(map(indexed, texts))
    return [*columns, related(" ".join(columns))]
