"""Bring the search index up to date, reading only the files that changed."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial

from memdraft.canon.layout import canon_folders
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.ingest.find_notes import list_notes, problem
from memdraft.ingest.places import Search, named_places, searched_sources
from memdraft.model import Problem, Progress
from memdraft.notes.local_records import HANDOFF, TOOL_RESULT, handoff_sources, records_path
from memdraft.project import Project
from memdraft.reading import read_notes
from memdraft.recall.canon_rows import canon_rows, tools_rows
from memdraft.recall.index import Index, pack_stamps, settled_stamps
from memdraft.recall.note_rows import Notes, with_shown_text
from memdraft.recall.ranking import row_number
from memdraft.recall.rows import Row
from memdraft.recall.synonyms import groups
from memdraft.recall.terms import TOKENIZER, indexed
from memdraft.recall.work_rows import captured_rows, handoff_rows, work_state_rows
from memdraft.screen import screen
from memdraft.sources import is_auto_memory, is_clutter
from memdraft.tree import PartialTree

SCHEMA = (
    f"CREATE TABLE rows (number INTEGER PRIMARY KEY, {', '.join(Row._fields)})",
    "CREATE INDEX by_path ON rows (path)",
    "CREATE INDEX by_role ON rows (role, strength DESC, date DESC, path, line) WHERE role != ''",
    "CREATE INDEX by_id ON rows (id) WHERE role IN ('entry', 'dormant', 'answered')",
    "CREATE INDEX by_replaced ON rows (replaces) WHERE replaces != ''",
    f"CREATE VIRTUAL TABLE words USING fts5 (title, text, context, content='', tokenize=\"{TOKENIZER}\")",
    f"CREATE VIRTUAL TABLE note_words USING fts5 (text, content='', tokenize=\"{TOKENIZER}\")",
    f'CREATE VIRTUAL TABLE groups USING fts5 (words, tokenize="{TOKENIZER}")',
    "CREATE TABLE files (path BLOB PRIMARY KEY, stamp)",
    "CREATE TABLE notes (path PRIMARY KEY, outline)",
    "CREATE TABLE problems (path, line, message)",
    "CREATE TABLE watched (paths, stamps)",
    "PRAGMA user_version = 1",
)
OF_NOTES = "is_note"
"""SQL for the rows that were read as notes. One file can hold both notes and entries."""
WORK_STATE_ROWS = "role IN ('handoff', 'resume', 'error')"


def refresh(project: Project, database: sqlite3.Connection, progress: Progress) -> None:
    """Create the index's tables if needed, and replace the rows of every file that changed.

    Stamps are taken before listing and reading, so a change made meanwhile is seen by the next run.
    """
    if not database.execute("PRAGMA user_version").fetchone()[0]:
        for statement in SCHEMA:
            database.execute(statement)
        database.executemany("INSERT INTO groups VALUES (?)", [(group,) for group in groups()])
    folders = settled_stamps(project, _safely_named(source_folders(project)))
    listed = source_files(project)
    files = settled_stamps(project, _safely_named(listed))
    known = {os.fsdecode(path): stamp for path, stamp in database.execute("SELECT * FROM files")}
    changed = {path for path, stamp in files.items() if not stamp or known.get(path) != pack_stamps([stamp])}
    changed |= _unreadable(database, files)
    gone = known.keys() - files.keys()
    unsafely_named = set(listed) - files.keys()  # Reading reports them.
    _replace(database, gone, [])
    problems = _refresh_notes(project, database, changed | gone | unsafely_named, progress)
    problems += _refresh_others(project, database, changed & files.keys())
    database.execute("DELETE FROM problems")
    database.executemany("INSERT INTO problems VALUES (?, ?, ?)", dict.fromkeys(problems))
    if not known:
        database.execute("INSERT INTO words (words) VALUES ('optimize')")
    database.executemany("DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in gone])
    stamped = [(os.fsencode(path), pack_stamps([files[path]])) for path in changed & files.keys()]
    database.executemany("REPLACE INTO files VALUES (?, ?)", stamped)
    watched = files | folders
    database.execute("DELETE FROM watched")
    database.execute(
        "INSERT INTO watched VALUES (?, ?)", (os.fsencode("\0".join(watched)), pack_stamps([*watched.values()]))
    )


def _safely_named(paths: list[str]) -> list[str]:
    """Leave out the paths that hold a secret, which the index must not store. A rename shows in the folder's stamp."""
    if not screen("\n".join(paths)).hits:
        return paths
    return [path for path in paths if not screen(path).hits]


def _unreadable(database: sqlite3.Connection, files: Collection[str]) -> set[str]:
    """Return the files that could not be read last time, which are always tried again.

    A problem may list its file under a name that was made safe to show.
    """
    shown = {path for (path,) in database.execute("SELECT path FROM problems")}
    if shown.issubset(files):
        return shown
    return {path for path in files if problem(FileError(path, "")).path in shown}


def _refresh_notes(
    project: Project, database: sqlite3.Connection, changed: set[str], progress: Progress
) -> list[Problem]:
    """Replace the rows of each note that changed, or whose memories have other boundaries or states.

    Those depend on the ledger, the canon and the other notes, so a change to any of them has all notes judged again.
    """
    if changed.issubset(_side_files(project)):
        return read_notes(project._replace(tree=PartialTree(project.tree, ())), store=False).problems
    notes = Notes(project, progress)
    known, outlines = dict(database.execute("SELECT * FROM notes")), notes.outlines()
    stale = {path for path in {*known, *outlines} if path in changed or known.get(path) != outlines.get(path)}
    _replace(database, stale, [row for path in sorted(stale & outlines.keys()) for row in notes.rows(path)], OF_NOTES)
    database.execute("DELETE FROM notes")
    database.executemany("INSERT INTO notes VALUES (?, ?)", outlines.items())
    return notes.problems


def _refresh_others(project: Project, database: sqlite3.Connection, changed: set[str]) -> list[Problem]:
    """Replace the rows of the changed canon files, tools, handoffs and captured results, and of the work's state."""
    canon, problems = Canon(project.tree, project.config), []

    def read(reader: Callable[[], Iterable[Row]]) -> list[Row]:
        try:
            return list(reader())
        except FileError as error:
            problems.append(problem(error))
            return []

    readers = dict.fromkeys(canon.paths, canon_rows) | dict.fromkeys(_tools_files(project), tools_rows)
    for path in sorted(readers.keys() & changed):
        _replace(database, [path], read(partial(readers[path], canon, path)), f"NOT ({OF_NOTES})")
    if not changed.isdisjoint(handoff_sources(project)):
        _replace(database, [records_path(HANDOFF)], read(partial(handoff_rows, project)))
    if records_path(TOOL_RESULT) in changed:
        _replace(database, [records_path(TOOL_RESULT)], read(partial(captured_rows, project)))
    database.execute(f"DELETE FROM rows WHERE role != '' AND {WORK_STATE_ROWS}")
    working = Index(database, project.today).rows("role != '' AND role IN ('active', 'daily')")
    _insert(database, map(with_shown_text, read(partial(work_state_rows, project, working))))
    return problems


def _replace(database: sqlite3.Connection, paths: Collection[str], rows: list[Row], condition: str = "1") -> None:
    """Put these rows in place of those of the given files that meet an SQL condition."""
    chosen = f"FROM rows WHERE path = ? AND layer != '' AND {condition}"
    for path in filter(str.isprintable, paths):
        old = database.execute(f"SELECT number, {', '.join(Row._fields)} {chosen} ORDER BY number", (path,))
        _write_words(database, {number: Row._make(fields) for number, *fields in old}, "delete")
        database.execute(f"DELETE {chosen}", (path,))
    _insert(database, rows)


def _insert(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """Add rows and their words to the index."""
    number = database.execute("SELECT coalesce(max(number), 0) FROM rows").fetchone()[0]
    numbered = {}
    for row in rows:
        number = row_number(row, after=number)
        numbered[number] = row
    slots = ", ".join("?" * (len(Row._fields) + 1))
    database.executemany(f"INSERT INTO rows VALUES ({slots})", ((number, *row) for number, row in numbered.items()))
    _write_words(database, numbered)


def _write_words(database: sqlite3.Connection, rows: dict[int, Row], command: str | None = None) -> None:
    """Index the words of each row, and of each whole note under the number of its first row.

    These tables keep no text, so their command "delete" needs the same words again.
    """
    words = {number: [*map(indexed, (row.title, row.text, row.context))] for number, row in rows.items() if row.layer}
    notes: dict[str, tuple[int, list[str]]] = {}
    for number, row in rows.items():
        if row.layer == "note":
            _, texts = notes.setdefault(row.path, (number, []))
            texts += words[number]
    database.executemany(
        "INSERT INTO words (words, rowid, title, text, context) VALUES (?, ?, ?, ?, ?)",
        ((command, number, *texts) for number, texts in words.items()),
    )
    database.executemany(
        "INSERT INTO note_words (note_words, rowid, text) VALUES (?, ?, ?)",
        ((command, number, " ".join(texts)) for number, texts in notes.values()),
    )


def _tools_files(project: Project) -> list[str]:
    return ["TOOLS.md", project.config.in_canon("TOOLS.md")]


def _side_files(project: Project) -> list[str]:
    """List the sources that no note's state depends on. They change with every tool call."""
    return [*handoff_sources(project), records_path(TOOL_RESULT)]


def _search(project: Project) -> Search:
    return Search(project.tree, project.config, searched_sources(project.config))


def source_folders(project: Project) -> list[str]:
    """List what to watch for new files: folders, including those that do not exist yet, and ignore rules."""
    search = _search(project)
    watched = {".", ".gitignore", *filter(None, search.folders.listed)}
    places = [place.path or "." for place in (*named_places(project.config), *search.places)]
    for place in (*canon_folders(project.config), *places):
        watched.update(_folders(project, place, set()))
    return sorted(watched)


def _folders(project: Project, path: str, seen: set[str]) -> Iterator[str]:
    yield path
    real = os.path.realpath(project.root / project.on_disk(path))
    if real not in seen and (real.startswith(str(project.root)) or is_auto_memory(path)):
        seen.add(real)
        with suppress(OSError), os.scandir(real) as entries:
            follow = not is_auto_memory(path)
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=follow)]
            for name in names:
                if name not in (".git", ".memdraft") and not is_clutter(name):
                    yield from _folders(project, f"{path}/{name}", seen)


def source_files(project: Project) -> list[str]:
    """List every file that the index is built from."""
    config = project.config
    paths = [LEDGER, config.keyed_rules, *_side_files(project), *_tools_files(project)]
    with suppress(FileError):  # Reading the place reports it.
        paths += Canon(project.tree, config).paths
    for _, notes in list_notes(project.tree, config, _search(project)):
        paths += [] if isinstance(notes, FileError) else notes
    return sorted(set(paths) - {""})
