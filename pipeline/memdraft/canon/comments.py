"""Find, read and write the comment that tracks an entry."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memdraft.markdown.inline import without_code

MAX_LINES = 40


class Comment(NamedTuple):
    """A tracking comment, and where it stands."""

    first: int
    last: int
    """Its lines, counted from 1. A wrapped comment has several."""
    before: str
    """What stands in front of it on its first line: an indent, or text that a re-wrap joined to it."""
    meta: dict[str, str]


def parse_comment(line: str) -> dict[str, str] | None:
    """Return the keys of a line that is a tracking comment. Any other comment is a person's own."""
    line = line.strip()
    if not line.startswith("<!--") or line.find("-->") != len(line) - 3:
        return None
    pairs = [part.partition(":") for part in line[4:-3].split("|")]
    meta = {key.strip(): value.strip() for key, _, value in pairs if key.strip()}
    return meta if pairs[0][1] and ("ref" in meta or "id" in meta) else None


def format_comment(meta: Mapping[str, str]) -> str:
    """Write keys as a comment on one line."""
    keys = " | ".join(f"{key}:{value}" for key, value in meta.items())
    return f"<!-- {keys} -->"


def find_comments(lines: Sequence[str], code: Sequence[bool], start: int) -> Iterator[Comment]:
    """Yield the tracking comments outside code, from the line with index `start` on."""
    for index in range(start, len(lines)):
        line = lines[index]
        if code[index] or "<!--" not in line:
            continue
        column = without_code(line).rfind("<!--")
        if column < 0:
            continue
        text, count = _joined([line[column:], *lines[index + 1 : index + MAX_LINES]])
        meta, before = parse_comment(text), line[:column]
        if meta and (not before.strip() or {"ref", "decay"} <= meta.keys()):
            yield Comment(index + 1, index + count, before, meta)


def _joined(lines: Sequence[str]) -> tuple[str, int]:
    """Return the comment that opens these lines as one line, and how many of them it takes."""
    text, count = lines[0].strip(), 1
    for line in map(str.strip, lines[1:]):
        if "-->" in text or not line or "<!--" in line or re.match(r"[-*+#]+\s", line):
            break
        broken_at_hyphen = text.endswith("-") and text[-2].isalnum()
        text += line if broken_at_hyphen else f" {line}"
        count += 1
    return text, count
