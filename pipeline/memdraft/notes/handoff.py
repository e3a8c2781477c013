"""Store and read back the handoff that one agent leaves for the next."""

from collections.abc import Sequence

from memdraft.errors import ConfigError
from memdraft.files.writing import locked
from memdraft.model import MAX_FIELD, Json, present
from memdraft.notes.bullets import stamp_now
from memdraft.notes.local_records import HANDOFF, add_record, read_records, records_path
from memdraft.notes.validate import validate_texts
from memdraft.project import Project
from memdraft.screen import screen

LABELS = {"goal": "Goal", "next": "Next step", "constraints": "Constraint", "open": "Open", "reflection": "Reflection"}
"""In the order of a brief, which cuts from the end."""


def hand_off(
    project: Project, goal: str, threads: Sequence[str], constraints: Sequence[str], next_step: str, reflection: str
) -> Json:
    """Store a handoff, and return it as JSON."""
    given = [goal, next_step, reflection, *threads, *constraints]
    goal, next_step, reflection, *rest = validate_texts(project, given, MAX_FIELD)
    count = len(threads)
    threads = [text for text in rest[:count] if text]
    constraints = [text for text in rest[count:] if text]
    fields = present(goal=goal, open=threads, constraints=constraints, next=next_step, reflection=reflection)
    if not fields:
        raise ConfigError("a handoff needs something to say. Give at least its goal or its next step.")
    record = {"at": stamp_now(), **fields}
    with locked(project.root):
        add_record(project, HANDOFF, record)
    return {"ok": True, "path": records_path(HANDOFF), "handoff": record}


def last_handoff(project: Project) -> tuple[str, list[str]]:
    """Return the time and the lines of the latest handoff.

    They are screened again, since anyone can edit the file.
    """
    records = read_records(project, HANDOFF)
    record = records[-1][1] if records else {}
    lines = [record.get("at", "")]
    for name, label in LABELS.items():
        value = record.get(name, [])
        texts = value if isinstance(value, list) else [value]
        lines += [f"{label}: {text}" for text in texts]
    text = "\n".join(" ".join(line.split()) for line in lines).encode("utf-8", "replace").decode()
    at, *lines = screen(text, project.config.allow).text.split("\n")
    return at[:16], lines
