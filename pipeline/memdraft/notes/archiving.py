"""Old daily notes move to an archive that is searched and never proposed."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from memdraft.canon.document import Document
from memdraft.canon.edit import Edits
from memdraft.canon.splice import Splice
from memdraft.canon.store import Canon
from memdraft.markdown.front_matter import header_length
from memdraft.markdown.inline import counted
from memdraft.model import Json
from memdraft.notes.paths import archived_path, date_of
from memdraft.notes.templates import ARCHIVED
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project
from memdraft.reading import NotesRead


def archive_old_notes(project: Project, reading: NotesRead, paths: Sequence[str], files: Edits) -> Iterator[Json]:
    """Adds the moves to `files`."""
    oldest = (datetime.date.fromisoformat(project.today) - datetime.timedelta(project.config.daily_days)).isoformat()
    old = [path for path in paths if date_of(path) < oldest]
    obstacles = _obstacles(project, reading) if old else {}
    for path in old:
        target = archived_path(project.config, date_of(path))
        if reason := obstacles.get(path) or (project.tree.read(target) is not None and f"{target} exists already"):
            yield {"action": "keep", "path": path, "reason": reason}
        else:
            files[target], files[path] = _as_archive(path, files.get(path) or project.tree.read(path) or b""), None
            yield {"action": "archive", "path": path, "to": target}


def _obstacles(project: Project, reading: NotesRead) -> dict[str, str]:
    """Why a note cannot be archived yet, by its path."""
    plan = plan_promotion(project, Canon(project.tree, project.config), reading.memories, None)
    waiting = [item for item in plan.items if item.outcome in ("proposed", "queued", "duplicate") or item in plan.shown]
    counts = Counter(item.memory.candidate.raw_path for item in waiting)
    cure = "neither merged nor rejected; `memdraft promote --all` proposes them"
    unsafe = {finding.path: f"line {finding.line} is unsafe; remove that text" for finding in reading.findings}
    return {path: f"{counted(count, 'lesson')} {cure}" for path, count in counts.items()} | unsafe


def _as_archive(path: str, data: bytes) -> bytes:
    """With front matter that discards its memories. A `kind` or `route` of its own would outrank that."""
    splice = Splice(document := Document(path, data))
    length = header_length(document.lines)
    for number, line in enumerate(document.lines[:length], 1):
        if own := re.match(r"(?i)(\s*)((?:kind|route)\s*:.*)", line):
            splice.remove(number, number)
            splice.insert(number, f"{own[1]}former-{own[2]}")
    splice.insert(max(length - 1, 0), ARCHIVED if length else f"---\n{ARCHIVED}\n---\n")
    return splice.result()
