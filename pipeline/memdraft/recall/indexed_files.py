"""Which files the index draws on, and the reader of each."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress

from memdraft.canon.layout import own_files_and_archives
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.ingest.find_notes import note_places, problem
from memdraft.model import Problem
from memdraft.notes.local_records import HANDOFF, TOOL_RESULT, records_path
from memdraft.project import Project
from memdraft.recall.canon_rows import answered_rows, canon_rows, tools_rows
from memdraft.recall.note_rows import note_rows, standing_rows
from memdraft.recall.rows import Progress, Row
from memdraft.screen import screen
from memdraft.tree import MARKDOWN


def _places(project: Project) -> list[str]:
    return [project.config.canon_root, *(place for _, place in note_places(project.config))]


def _tools(project: Project) -> list[str]:
    return ["TOOLS.md", f"{project.config.canon_root}/TOOLS.md"]


def source_folders(project: Project) -> list[str]:
    """Also those that do not exist yet."""
    return sorted({folder for place in _places(project) for folder in _folders(project, place or ".", set())})


def _folders(project: Project, path: str, seen: set[str]) -> Iterator[str]:
    yield path
    real = os.path.realpath(project.root / path)
    if real not in seen and real.startswith(str(project.root)):
        seen.add(real)
        with suppress(OSError), os.scandir(real) as entries:
            for name in [e.name for e in entries if e.name not in (".git", ".memdraft") and e.is_dir()]:
                yield from _folders(project, f"{path}/{name}", seen)


def source_files(project: Project) -> list[str]:
    config = project.config
    paths = [LEDGER, records_path(HANDOFF), records_path(TOOL_RESULT), config.keyed_rules, *_tools(project)]
    paths += own_files_and_archives(config)
    for place in _places(project):
        with suppress(FileError):  # Reading the place reports it.
            listed = (path for path in project.tree.files(place) if not path.startswith(".memdraft/"))
            paths += [path for path in listed if path.lower().endswith((*MARKDOWN, "/")) or path == place]
    return sorted(set(paths) - {""})


def read_sources(
    project: Project, paths: Collection[str], everything: bool, progress: Progress
) -> tuple[list[Row], list[Problem]]:
    """The rows of these files, and those that say where work stands."""
    tools, canon = _tools(project), Canon(project.tree, project.config)
    rows, problems = note_rows(project, set(paths) - set(tools), everything, progress)
    readers = dict.fromkeys(canon.paths, canon_rows) | dict.fromkeys(tools, tools_rows) | {LEDGER: answered_rows}
    for path in sorted(readers.keys() & paths):
        try:
            rows += [] if screen(path).hits else readers[path](canon, path)
        except FileError as error:
            problems.append(problem(error))
    try:
        rows += standing_rows(project)
    except FileError as error:
        problems.append(problem(error))
    return rows, problems
