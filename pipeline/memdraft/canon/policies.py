"""`memory/policies.md`: a table of things to do before a kind of task."""

import re
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry, decoded, encoded

POLICIES = "memory/policies.md"
TABLE_HEAD = "| id | trigger | action |\n|---|---|---|"
BEFORE = re.compile(
    r"(?:^|[.;:—] |\*\*)[Bb]efore ((?:`[^`]+`|[^,.`*]){3,80}),(?:\*\* —)? (.{6,300}?)(?:\.(?: |$)|\*\*|$)"
)
SOURCE = re.compile(r"\s*<!-- entry:(.*?) -->")


class Policy(NamedTuple):
    id: str
    trigger: str
    action: str
    line: int
    entry: str
    """The id of the entry that it was proposed with, if any."""


def read_policies(document: Document) -> list[Policy]:
    policies = []
    for number, (line, code) in enumerate(zip(document.lines, document.code, strict=True), 1):
        cells = [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]
        if not code and len(cells) >= 3 and re.fullmatch(r"[A-Z]+-\d{1,9}", name := cells[0].strip("*`")):
            source = SOURCE.search(line)
            policies.append(
                Policy(name, cells[1], SOURCE.sub("", cells[2]), number, decoded(source[1]) if source else "")
            )
    return policies


def policy_cells(entry: Entry) -> str:
    """The trigger and action of a failure or correction that says "before X, do Y"; else nothing."""
    if entry.value("kind") not in ("failure", "correction"):
        return ""
    found = BEFORE.search(" ".join(re.sub(r" \(\d{4}-\d\d-\d\d\)", "", entry.visible).split()))
    if not found:
        return ""
    trigger, action = (cell.replace("|", "\\|") for cell in found.groups())
    return f"{trigger} | {action[0].upper()}{action[1:]}. <!-- entry:{encoded(entry.id)} -->"
