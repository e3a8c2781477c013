"""Write and read the parts of a body that a later run relies on: its checkboxes and hidden comments."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

BOX = r"(?m)^[ \t]*[-*+] \[([ xX]?)\] (.*)"
BOX_MARK = r"(.*)<!-- memdraft:(\w+):(\S+) -->"
REPLACEMENT_MARK = r"<!-- memdraft-instead:([^\s:]+):(\S+) -->"
HASHES = r"([0-9a-f,]+)"
MARKER = rf"<!-- memdraft:rolling v1(?: seen:([0-9a-f]{{40,64}}))?(?: waiting:{HASHES})?(?: refused:{HASHES})? -->"
MAX_HASHES = 500
NOTHING = "Nothing to propose."
"""The line that opens the body of a request with nothing left in it."""
VERBS = {
    "retire": "Retire ",
    "move": "Move here: ",
    "restore": "Restore ",
    "merge": "Merge into ",
    "mark": "Mark ",
    "add": "",
}


class Box(NamedTuple):
    """A checkbox in the body, which stands for one change."""

    op: str
    id: str
    """Empty where the box has lost its comment."""
    ticked: bool
    label: str


class Marker(NamedTuple):
    """The body's first hidden comment. It records what a later run needs if the request is closed."""

    seen: str = ""
    """The base commit whose notes had been read."""
    waiting: tuple[str, ...] = ()
    """Hashes of the ids of queued memories from untracked notes."""
    refused: tuple[str, ...] = ()
    """Hashes of the ids of the memories that were turned down in it, and so have no box any more."""

    def __str__(self) -> str:
        fields = {
            "seen": self.seen,
            "waiting": ",".join(self.waiting[:MAX_HASHES]),
            "refused": ",".join(self.refused[:MAX_HASHES]),
        }
        text = "".join(f" {key}:{value}" for key, value in fields.items() if value)
        return f"<!-- memdraft:rolling v1{text} -->"


def box_line(op: str, id: str, label: str) -> str:
    """Return a change's ticked checkbox, with a hidden comment that names the change."""
    return f"- [x] {VERBS.get(op, '')}{label} <!-- memdraft:{op}:{_quoted(id)} -->"


def _quoted(id: str) -> str:
    return quote(id, safe="", errors="replace").replace("--", "-%2D")


def replacement_box(new_id: str, old_id: str, ticked: bool) -> str:
    """Return the checkbox that lets a new entry replace a related one. `boxes` does not see it."""
    mark = f"<!-- memdraft-instead:{_quoted(new_id)}:{_quoted(old_id)} -->"
    return f"- [{'x' if ticked else ' '}] Let the new entry replace this one {mark}"


def replacement_boxes(body: str) -> dict[tuple[str, str], bool]:
    """Return whether each such box is ticked, by the ids of the new and the old entry."""
    marks = ((tick, re.search(REPLACEMENT_MARK, text)) for tick, text in re.findall(BOX, body))
    return {(unquote(mark[1]), unquote(mark[2])): tick in ("x", "X") for tick, mark in marks if mark}


def boxes(body: str) -> Iterator[Box]:
    """Yield memdraft's checkboxes in a body. A person's own have neither a comment nor a bold title."""
    for tick, text in re.findall(BOX, body):
        ticked = tick in ("x", "X")
        if mark := re.match(BOX_MARK, text):
            label, op, id = mark.groups()
            yield Box(op, unquote(id), ticked, label.strip())
            continue
        for op, verb in VERBS.items():
            if text.startswith(f"{verb}**"):
                label = text.removeprefix(verb).partition("<!--")[0]
                yield Box(op, "", ticked, label.strip())


def boxes_with_ids(body: str, labels: Mapping[str, str]) -> list[Box]:
    """Return a body's checkboxes, working out the id of any that has lost its comment.

    `labels` gives each known id's label. A box takes the id that alone has its words, or else its title.
    """
    found = list(boxes(body))
    marked = {box.id for box in found}
    free = {id: label for id, label in labels.items() if id not in marked}
    return [box if box.id else box._replace(id=_only_match(box.label, free)) for box in found]


def _only_match(label: str, labels: Mapping[str, str]) -> str:
    ids = [id for id, other in labels.items() if other == label]
    ids = ids or [id for id, other in labels.items() if label.startswith(_title(other))]
    return ids[0] if len(ids) == 1 else ""


def _title(label: str) -> str:
    return label.partition("** — ")[0].removesuffix("**") + "**"


def marker_of(body: str) -> Marker | None:
    """Read a body's marker, or return None if it has none."""
    if not (found := re.search(MARKER, body)):
        return None
    waiting, refused = (tuple(hashes.split(",")) if hashes else () for hashes in (found[2], found[3]))
    return Marker(found[1] or "", waiting, refused)


def is_same_body(one: str, other: str) -> bool:
    """Return whether two bodies differ at most in the commit that they link to."""
    commit = r"(?<=seen:|blob/)[0-9a-f]{40,64}"
    return re.sub(commit, "", one).strip() == re.sub(commit, "", other).strip()
