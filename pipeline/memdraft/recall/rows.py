"""A row of the index: one piece of text that a search or a brief can show."""

from collections.abc import Callable
from typing import NamedTuple

LAYERS = {"canon": 1.0, "runbook": 1.0, "library": 1.0, "tools": 1.0, "active": 1.0, "note": 0.7, "archive": 0.4}
"""What a match in each layer counts for: reviewed, current knowledge comes before raw or retired text."""
REVIEWED = ("canon", "runbook", "library", "tools")
TAGS = ("decisions", "preferences", "problems", "milestones", "emotional")
Progress = Callable[[int, int], None] | None


class Row(NamedTuple):
    path: str
    line: int
    last_line: int
    layer: str
    """Empty for a row that is not searched."""
    role: str
    """Its part in a brief: entry, dormant, policy, tools, active, daily, handoff, resume, error or answered."""
    text: str
    title: str = ""
    id: str = ""
    kind: str = ""
    date: str = ""
    context: str = ""
    """Its headings and other words that it is found by; for a policy, its trigger."""
    tags: str = ""
    scope: str = ""
    cites: str = ""
    """The paths that it names. This, `tags` and `scope` hold one value a line."""
    strength: float = 0.0
    """From PINNED up, a person marked it P0."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


PINNED = 10.0
ANSWERED = "role IN ('entry', 'dormant', 'answered') AND id = ?"
"""SQL for the rows that show a memory to be in the canon, retired or turned down."""
