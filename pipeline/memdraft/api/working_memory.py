"""Write and tidy what agents keep between tasks: `remember`, `handoff` and `consolidate`.

Each function returns the document that its command prints with `--json`. Each imports its own code, because the hook
runs after every tool call and must not load the classifier.
"""

from collections.abc import Sequence

from memdraft.ingest.find_notes import MAX_RUN
from memdraft.model import Json
from memdraft.notes.capture import STDIN, capture
from memdraft.notes.priority import PRIORITIES
from memdraft.project import Project

__all__ = ["MAX_RUN", "PRIORITIES", "STDIN", "capture_event", "consolidate", "handoff", "remember"]


def remember(
    project: Project, text: str, *, why: str = "", how: str = "", key: str = "", type: str = "", priority: str = ""
) -> Json:
    """Write a note, and say where it will be proposed or why it will not."""
    from memdraft.notes.remember import MemoryInput, remember

    return remember(project, MemoryInput(text, why, how, key, type, priority))


def capture_event(project: Project, event: bytes) -> Json:
    """Record a PostToolUse event from Claude Code's hook."""
    return capture(project, event)


def handoff(
    project: Project, goal: str, threads: Sequence[str], constraints: Sequence[str], next_step: str, reflection: str
) -> Json:
    """Leave the state of the work for the next brief."""
    from memdraft.notes.handoff import hand_off

    return hand_off(project, goal, threads, constraints, next_step, reflection)


def consolidate(project: Project, *, apply: bool = False) -> Json:
    """Plan the tidying of the active context and old daily notes, and carry it out if `apply` is set."""
    from memdraft.notes.consolidate import consolidate

    return consolidate(project, apply)
