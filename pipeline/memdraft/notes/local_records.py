"""Store handoffs and tool results as JSON lines, one file a type. They are capped and never promoted.

A linked worktree also copies each handoff into the git folder that all worktrees share, where it
outlives the worktree.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memdraft.errors import FileError
from memdraft.files.writing import ignored_folder, write_files
from memdraft.git import git_folders
from memdraft.model import Json
from memdraft.notes.paths import CONTINUITY
from memdraft.project import Project

HANDOFF, TOOL_RESULT = "handoff", "tool_result"
VERSION = 1
MAX_RECORDS = 200
SHARED_HANDOFFS = "memdraft/handoff.jsonl"


def records_path(type: str) -> str:
    """Return the path of the file that holds a type of record."""
    return f"{CONTINUITY}/{type}.jsonl"


def read_records(project: Project, type: str) -> list[tuple[int, Json]]:
    """Return (line number, record) for each record, oldest first. A damaged line is skipped."""
    records = list(_records(project.tree.read(records_path(type)) or b""))
    if any(record.get("version", VERSION) != VERSION for _, record in records):
        raise FileError(records_path(type), "this has a format that this memdraft does not know. Upgrade memdraft.", 1)
    return [(number, record) for number, record in records if isinstance(record.get("at"), str)]


def _records(data: bytes) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(data.split(b"\n"), 1):
        with suppress(ValueError, RecursionError):
            if isinstance(record := json.loads(line), dict):
                yield number, record


def add_record(project: Project, type: str, record: Json, is_needed: Callable[[Json], bool] | None = None) -> int:
    """Append a record, drop the oldest beyond the cap unless they are needed, and return its line.

    The caller holds the lock.
    """
    records = [*(old for _, old in read_records(project, type)), record]
    kept = [*(old for old in records[:-MAX_RECORDS] if is_needed and is_needed(old)), *records[-MAX_RECORDS:]]
    ignored_folder(project.root, CONTINUITY)
    lines = "".join(json.dumps(row) + "\n" for row in ({"version": VERSION}, *kept))
    write_files(project.root, {records_path(type): lines.encode()}, durable=type == HANDOFF)
    return len(kept) + 1


def share_handoff(project: Project, record: Json) -> None:
    """Copy a linked worktree's handoff into the shared git folder, unless a sandbox makes that read-only.

    Worktrees share no lock, so the line is appended in one write, after a line end that closes any torn line.
    """
    own, shared = git_folders(project.root)
    if own != shared:
        with suppress(OSError):
            (shared / SHARED_HANDOFFS).parent.mkdir(exist_ok=True)
            with open(shared / SHARED_HANDOFFS, "ab", buffering=0) as file:
                file.write(f"\n{json.dumps(record)}".encode())


def _other_handoff_files(project: Project) -> list[Path]:
    """Return the files outside this checkout that hold handoffs: the shared one, and the main worktree's."""
    own, shared = git_folders(project.root)
    has_main_worktree = own != shared and shared.name == ".git"
    return [shared / SHARED_HANDOFFS, *([shared.parent / records_path(HANDOFF)] if has_main_worktree else [])]


def handoff_sources(project: Project) -> list[str]:
    """List the files whose change can alter the last handoff, which depends on the branch too."""
    head = git_folders(project.root)[0] / "HEAD"
    return [records_path(HANDOFF), *(_from_root(project, file) for file in (head, *_other_handoff_files(project)))]


def _from_root(project: Project, file: Path) -> str:
    """Make a path relative where that is possible, since the index stores it and must name no home folder."""
    return os.path.relpath(file, project.root) if file.anchor == project.root.anchor else str(file)


def all_handoffs(project: Project) -> list[Json]:
    """Return the handoffs of every worktree, oldest first and each once. They are as stored, not screened."""
    records = [record for _, record in read_records(project, HANDOFF)]
    for file in _other_handoff_files(project):
        with suppress(OSError):
            found = _records(file.read_bytes()) if file.is_file() else ()
            records += [record for _, record in found if isinstance(record.get("at"), str)][-MAX_RECORDS:]
    return sorted({json.dumps(record): record for record in records}.values(), key=_age_order)


def _age_order(record: Json) -> tuple[str, int]:
    number = record.get("n")
    return str(record.get("utc", record["at"])), number if isinstance(number, int) else 0
