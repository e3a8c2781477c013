"""The hidden comments in a body, by which a later run reads it."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

BOX = r"(?m)^[ \t]*[-*+] \[([ xX]?)\] .*<!-- memdraft:(\w+):(\S+) -->"
MARKER = r"<!-- memdraft:rolling v1(?: seen:([0-9a-f]{40,64}))?(?: waiting:([0-9a-f,]+))? -->"
MAX_WAITING = 500


class Box(NamedTuple):
    op: str
    id: str
    ticked: bool


class Marker(NamedTuple):
    """What was queued behind the request, should it be closed."""

    seen: str = ""
    """The base commit whose notes had been read."""
    waiting: tuple[str, ...] = ()
    """Hashes of the ids of queued memories from untracked notes."""

    def __str__(self) -> str:
        parts = {"seen": self.seen, "waiting": ",".join(self.waiting[:MAX_WAITING])}
        return f"<!-- memdraft:rolling v1{''.join(f' {key}:{value}' for key, value in parts.items() if value)} -->"


def box_mark(op: str, id: str) -> str:
    return f"<!-- memdraft:{op}:{quote(id, safe='', errors='replace').replace('--', '-%2D')} -->"


def boxes(body: str) -> list[Box]:
    return [Box(op, unquote(id), tick in ("x", "X")) for tick, op, id in re.findall(BOX, body)]


def unticked(body: str) -> set[str]:
    return {box.id for box in boxes(body) if not box.ticked}


def marker_of(body: str) -> Marker:
    found = re.search(MARKER, body)
    return Marker(found[1] or "", tuple(found[2].split(",")) if found[2] else ()) if found else Marker()


def says_the_same(one: str, other: str) -> bool:
    """Whether two bodies differ at most in the commit that they link to."""
    return len({re.sub(r"(?<=seen:|blob/)[0-9a-f]{40,64}", "", body).strip() for body in (one, other)}) == 1
