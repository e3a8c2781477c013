"""Write and tidy what agents keep between tasks: `remember`, `forget`, `handoff` and `consolidate`.

Each function returns the document that its command prints with `--json`. Those that need the classifier import
their code when called, because the hook runs after every tool call and must start quickly.
"""

import os
from collections.abc import Sequence

from memdraft.errors import ConfigError
from memdraft.ingest.find_notes import MAX_RUN
from memdraft.markdown.front_matter import split_commas
from memdraft.model import Json
from memdraft.notes.capture import STDIN, capture
from memdraft.notes.handoff import HandoffInput, hand_off
from memdraft.notes.priority import PRIORITIES
from memdraft.project import Project
from memdraft.recall.changed_files import under_root

__all__ = [
    "MAX_RUN",
    "PRIORITIES",
    "STDIN",
    "HandoffInput",
    "capture_event",
    "consolidate",
    "forget",
    "handoff",
    "remember",
]


def remember(project: Project, text: str, *, files: Sequence[str] = (), **options: str) -> Json:
    """Write a note, and say where it will be proposed or why it will not.

    `files` are paths or globs, absolute or from the root. The options are the other fields of `MemoryInput`.
    """
    from memdraft.notes.remember import MemoryInput, remember

    options["replaces"] = _from_root(project, options.get("replaces", ""))
    globs = tuple(_as_glob(project, path.strip()) for listed in files for path in split_commas(listed) if path.strip())
    return remember(project, MemoryInput(text, **options, files=globs))


def _as_glob(project: Project, path: str) -> str:
    """Return the glob for a file or folder, from the root."""
    negation = "!" if path.startswith("!") else ""
    inside = under_root(project, path.removeprefix("!"))
    if os.path.isabs(inside) or inside.startswith(".."):
        raise ConfigError("one of the files is outside the repository. Give paths from its root.")
    if inside == ".":
        return ""
    is_folder = path.endswith("/") or os.path.isdir(project.root / inside)
    return f"{negation}{inside}/**" if is_folder else negation + inside


def _from_root(project: Project, name: str) -> str:
    return under_root(project, name) if os.path.isabs(name) or name.startswith("./") else name


def forget(project: Project, name: str) -> Json:
    """Archive the note that a key, an id or `FILE:LINE` names."""
    from memdraft.notes.forget import forget

    return forget(project, _from_root(project, name))


def capture_event(project: Project, event: bytes) -> Json:
    """Record a PostToolUse or PostToolUseFailure event from Claude Code's hook."""
    return capture(project, event)


def handoff(project: Project, given: HandoffInput) -> Json:
    """Leave the state of the work for the next brief."""
    return hand_off(project, given)


def consolidate(project: Project, *, apply: bool = False) -> Json:
    """Plan the tidying of the active context and old daily notes, and carry it out if `apply` is set."""
    from memdraft.notes.consolidate import consolidate

    return consolidate(project, apply)
