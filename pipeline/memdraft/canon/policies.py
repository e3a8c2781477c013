"""Read and write the rows of `memory/policies.md`, a table of things to do before a kind of task."""

import re
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry, decoded, encoded
from memdraft.markdown.wrapping import unescaped

POLICIES = "memory/policies.md"
TABLE_HEAD = "| id | trigger | action |\n|---|---|---|"
BEFORE = re.compile(
    r"(?:^|[.;:—] |\*\*)[Bb]efore ((?:`[^`]+`|[^,.`*]){3,80}),(?:\*\* —)? ((?>`[^`]+`|.){6,300}?)(?:\.(?: |$)|\*\*|$)"
)
SOURCE = re.compile(r"\s*<!-- entry:(.*?) -->")


class Policy(NamedTuple):
    """One row of the table."""

    id: str
    trigger: str
    action: str
    line: int
    entry: str
    """The id of the entry that it was proposed with, if any."""


def read_policies(document: Document) -> list[Policy]:
    """Return the rows of the table whose first cell is an id such as `GP-001`."""
    policies = []
    for number, line in enumerate(document.lines, 1):
        cells = _cells(line)
        name = cells[0].strip("*`")
        if document.code[number - 1] or len(cells) < 3 or not re.fullmatch(r"[A-Z]+-\d{1,9}", name):
            continue
        source = SOURCE.search(line)
        entry = decoded(source[1]) if source else ""
        policies.append(Policy(name, cells[1], SOURCE.sub("", cells[2]), number, entry))
    return policies


def _cells(row: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.strip().strip("|"))
    return [unescaped(cell.strip().replace("\\|", "|")) for cell in cells]


def policy_cells(entry: Entry) -> str:
    """Return the trigger and action of a failure or correction that says "before X, do Y", or return ""."""
    if entry.value("kind") not in ("failure", "correction"):
        return ""
    found = BEFORE.search(" ".join(re.sub(r" \(\d{4}-\d\d-\d\d\)", "", entry.visible).split()))
    if not found:
        return ""
    trigger, action = (cell.replace("|", "\\|") for cell in found.groups())
    return f"{trigger} | {action[0].upper()}{action[1:]}. <!-- entry:{encoded(entry.id)} -->"
