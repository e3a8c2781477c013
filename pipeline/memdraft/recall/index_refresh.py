"""Bring the search index up to date, reading only the files that changed."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from memdraft.canon.layout import canon_folders
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.ingest.find_notes import list_notes, problem
from memdraft.ingest.places import Search, named_places, searched_sources
from memdraft.model import Problem
from memdraft.notes.local_records import TOOL_RESULT, handoff_sources, records_path
from memdraft.project import Project
from memdraft.recall.index import pack_stamps, settled_stamps
from memdraft.recall.index_readers import canon_rows, ledger_rows, note_rows, tools_rows, work_state_rows
from memdraft.recall.rows import LAYERS, Progress, Row
from memdraft.recall.synonyms import groups, related
from memdraft.recall.terms import TOKENIZER, indexed
from memdraft.screen import screen
from memdraft.sources import is_auto_memory, is_clutter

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
WORK_STATE_ROWS = "role IN ('handoff', 'resume', 'error')"


def refresh(project: Project, database: sqlite3.Connection, progress: Progress) -> None:
    """Create the index's tables if needed, and replace the rows of every file that changed.

    Stamps are taken before listing and reading, so a change made meanwhile is seen by the next run.
    """
    if not database.execute("PRAGMA user_version").fetchone()[0]:
        for statement in SCHEMA:
            database.execute(statement)
        database.executemany("INSERT INTO groups (rowid, words) VALUES (?, ?)", enumerate(groups(), 1))
    folders = settled_stamps(project, _safely_named(source_folders(project)))
    listed = source_files(project)
    files = settled_stamps(project, _safely_named(listed))
    known = {os.fsdecode(path): stamp for path, stamp in database.execute("SELECT * FROM files")}
    changed = {path for path, stamp in files.items() if not stamp or known.get(path) != pack_stamps([stamp])}
    changed |= _unreadable(database, files)
    gone = known.keys() - files.keys()
    to_read = (changed & files.keys()) | (set(listed) - files.keys())  # Reading reports an unsafe name.
    rows, problems = read_sources(project, to_read, everything=not known, progress=progress)
    _replace(database, changed | gone, rows, problems)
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


def _replace(database: sqlite3.Connection, paths: Collection[str], rows: list[Row], problems: list[Problem]) -> None:
    """Replace the rows of these files, and all problems.

    The rows for the handoff, resume point and open error draw on many files, so they are always made
    anew.
    """
    database.execute(f"DELETE FROM rows WHERE role != '' AND {WORK_STATE_ROWS}")
    for path in filter(str.isprintable, paths):
        old = database.execute("SELECT number, title, text, context FROM rows WHERE path = ? AND layer != ''", (path,))
        deletion = "INSERT INTO words (words, rowid, title, text, context, related) VALUES ('delete', ?, ?, ?, ?, ?)"
        database.executemany(deletion, [(number, *_words(*texts)) for number, *texts in old])
        database.execute("DELETE FROM rows WHERE path = ?", (path,))
    _insert(database, rows)
    database.execute("DELETE FROM problems")
    database.executemany("INSERT INTO problems VALUES (?, ?, ?)", dict.fromkeys(problems))


def _insert(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """Add rows and their words to the index.

    A row's number ends in its layer, so that ranking can weigh a match without reading its row.
    """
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


def _tools_files(project: Project) -> list[str]:
    return ["TOOLS.md", project.config.in_canon("TOOLS.md")]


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
    paths = [LEDGER, *handoff_sources(project), records_path(TOOL_RESULT), config.keyed_rules, *_tools_files(project)]
    with suppress(FileError):  # Reading the place reports it.
        paths += Canon(project.tree, config).paths
    for _, notes in list_notes(project.tree, config, _search(project)):
        paths += [] if isinstance(notes, FileError) else notes
    return sorted(set(paths) - {""})


def read_sources(
    project: Project, paths: Collection[str], everything: bool, progress: Progress
) -> tuple[list[Row], list[Problem]]:
    """Read the given files into rows, and add the rows for the handoff, resume point and open error."""
    tools, canon = _tools_files(project), Canon(project.tree, project.config)
    rows, problems = note_rows(project, set(paths) - set(tools), everything, progress)
    readers = dict.fromkeys(canon.paths, canon_rows) | dict.fromkeys(tools, tools_rows) | {LEDGER: ledger_rows}
    for path in sorted(readers.keys() & paths):
        try:
            if not screen(path).hits:
                rows += readers[path](canon, path)
        except FileError as error:
            problems.append(problem(error))
    try:
        rows += work_state_rows(project)
    except FileError as error:
        problems.append(problem(error))
    return rows, problems
