"""Store handoffs and tool results as JSON lines, one file a type. They are capped and never promoted."""

import json
from collections.abc import Iterator
from contextlib import suppress

from memdraft.errors import FileError
from memdraft.files.writing import ignored_folder, write_files
from memdraft.model import Json
from memdraft.notes.paths import CONTINUITY
from memdraft.project import Project

HANDOFF, TOOL_RESULT = "handoff", "tool_result"
VERSION = 1
MAX_RECORDS = 200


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


def add_record(project: Project, type: str, record: Json) -> int:
    """Append a record, drop the oldest beyond the cap, and return its line. The caller holds the lock."""
    earlier = [old for _, old in read_records(project, type)]
    kept = [*earlier, record][-MAX_RECORDS:]
    ignored_folder(project.root, CONTINUITY)
    lines = "".join(json.dumps(row) + "\n" for row in ({"version": VERSION}, *kept))
    write_files(project.root, {records_path(type): lines.encode()}, durable=type == HANDOFF)
    return len(kept) + 1
