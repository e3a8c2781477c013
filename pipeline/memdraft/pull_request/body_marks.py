"""What a later run reads back from a body: its boxes, and its hidden comments."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

BOX = r"(?m)^[ \t]*[-*+] \[([ xX]?)\] (.*)"
BOX_MARK = r"(.*)<!-- memdraft:(\w+):(\S+) -->"
HASHES = r"([0-9a-f,]+)"
MARKER = rf"<!-- memdraft:rolling v1(?: seen:([0-9a-f]{{40,64}}))?(?: waiting:{HASHES})?(?: refused:{HASHES})? -->"
MAX_HASHES = 500
VERBS = {"retire": "Retire ", "move": "Move here: ", "restore": "Restore ", "mark": "Mark ", "add": ""}


class Box(NamedTuple):
    op: str
    id: str
    """Empty where the box has lost its comment."""
    ticked: bool
    label: str


class Marker(NamedTuple):
    """What the request's boxes do not say, should it be closed."""

    seen: str = ""
    """The base commit whose notes had been read."""
    waiting: tuple[str, ...] = ()
    """Hashes of the ids of queued memories from untracked notes."""
    refused: tuple[str, ...] = ()
    """Hashes of the ids of the memories that were turned down in it, and so have no box any more."""

    def __str__(self) -> str:
        waiting, refused = (",".join(hashes[:MAX_HASHES]) for hashes in (self.waiting, self.refused))
        parts = {"seen": self.seen, "waiting": waiting, "refused": refused}
        return f"<!-- memdraft:rolling v1{''.join(f' {key}:{value}' for key, value in parts.items() if value)} -->"


def box_line(op: str, id: str, label: str) -> str:
    name = quote(id, safe="", errors="replace").replace("--", "-%2D")
    return f"- [x] {VERBS.get(op, '')}{label} <!-- memdraft:{op}:{name} -->"


def boxes(body: str) -> Iterator[Box]:
    """A box that a person added has neither a comment nor a bold title, and is left out."""
    for tick, text in re.findall(BOX, body):
        ticked = tick in ("x", "X")
        if mark := re.match(BOX_MARK, text):
            yield Box(mark[2], unquote(mark[3]), ticked, mark[1].strip())
        elif op := next((op for op, verb in VERBS.items() if text.startswith(f"{verb}**")), ""):
            yield Box(op, "", ticked, text.removeprefix(VERBS[op]).partition("<!--")[0].strip())


def identified(body: str, labels: Mapping[str, str]) -> list[Box]:
    """The boxes. One that has lost its comment gets the id in `labels` that alone has its words, or else its title."""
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
    if not (found := re.search(MARKER, body)):
        return None
    waiting, refused = (tuple(hashes.split(",")) if hashes else () for hashes in (found[2], found[3]))
    return Marker(found[1] or "", waiting, refused)


def says_the_same(one: str, other: str) -> bool:
    """Whether two bodies differ at most in the commit that they link to."""
    return len({re.sub(r"(?<=seen:|blob/)[0-9a-f]{40,64}", "", body).strip() for body in (one, other)}) == 1
