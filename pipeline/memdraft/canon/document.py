"""One file of the canon, read for its entries. It is scanned by line, since only offsets are needed."""

import re
from collections.abc import Iterator

from memdraft.canon.entry import BULLETS, Entry, parse_comment
from memdraft.files.encoding import decode_exact, split_lines
from memdraft.markdown.fences import FENCE, code_lines, refuse_conflict_markers
from memdraft.markdown.front_matter import header_length

HEADING = re.compile(r"#{1,6}[ \t]+(.*)")
RULE = re.compile(r"([-*_=])(?:[ \t]*\1){2,}$")


class Document:
    def __init__(self, path: str, data: bytes, *, page: bool = False) -> None:
        text, self.encoding = decode_exact(path, data)
        refuse_conflict_markers(path, text)
        self.path = path
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.raw = split_lines(text[len(self.mark) :])
        """The lines as saved, with their ends."""
        self.lines = [line.rstrip("\r\n") for line in self.raw]
        self.code = code_lines(self.lines)
        self.headings: list[tuple[int, str]] = []
        """(line number, text)"""
        self.orphans: list[tuple[int, dict[str, str]]] = []
        """(line number, keys) of each comment whose entry's text is gone."""
        self.comment_lines: dict[int, int] = {}
        """For an entry's first line, the line of its comment."""
        self.entries = list(self._page() if page else self._entries())

    @property
    def newline(self) -> str:
        """What most of its lines end with. The last may have no end, and then has no say."""
        ends = [line.endswith("\r\n") for line in self.raw if line.endswith("\n")]
        return "\r\n" if sum(ends) * 2 > len(ends) else "\n"

    def _page(self) -> Iterator[Entry]:
        start = header_length(self.lines)
        comments = {n: meta for n in range(start, len(self.lines)) if (meta := self._comment(n))}
        last = max(comments, default=-1)
        visible = "\n".join(line for n, line in enumerate(self.lines) if n >= start and n != last).strip()
        if visible:
            heading = _atx_heading(visible.partition("\n")[0])
            title = heading or self.path.rpartition("/")[2].rpartition(".")[0]
            self.comment_lines = {1: last + 1} if comments else {}
            visible = visible if heading else f"# {title}\n\n{visible}"
            yield Entry(self.path, title, 1, len(self.lines), visible, comments.get(last, {}))
        elif comments:
            self.orphans.append((last + 1, comments[last]))

    def _entries(self) -> Iterator[Entry]:
        number, section = header_length(self.lines), ""
        while number < len(self.lines):
            line = self.lines[number]
            if self._opens_entry(number):
                yield (entry := self._entry(number, section))
                number = entry.last - 1
            elif self.code[number]:
                pass
            elif meta := self._comment(number):
                self.orphans.append((number + 1, meta))
            elif line.startswith("<!--"):
                number = next((n for n in range(number, len(self.lines)) if "-->" in self.lines[n]), len(self.lines))
            elif heading := self._heading(number):
                self.headings.append((number + 1, section := heading))
            number += 1

    def _opens_entry(self, number: int) -> bool:
        line = self.lines[number]
        if not line.startswith(BULLETS) or RULE.match(line):
            return False
        return not self.code[number] or (bool(FENCE.match(line)) and not (number and self.code[number - 1]))

    def _heading(self, number: int) -> str:
        line, below = self.lines[number], "".join(self.lines[number + 1 : number + 2]).rstrip()
        underlined = len(below) > 2 and set(below) in ({"="}, {"-"}) and not _opens_block(line)
        return _atx_heading(line) or (line.strip() if underlined else "")

    def _comment(self, number: int) -> dict[str, str] | None:
        return None if self.code[number] else parse_comment(self.lines[number])

    def _entry(self, start: int, section: str) -> Entry:
        last, comment = self._text_end(start)
        lines = self.lines[start : last + 1]
        meta = self._comment(comment) if comment else None
        if not meta or not _is_about(meta, "\n".join(lines)):
            return Entry(self.path, section, start + 1, last + 1, "\n".join(lines), {})
        self.comment_lines[start + 1] = comment + 1
        end, another = self._text_end(comment, closed=True)
        end = comment if another else end  # Text between two comments is what is left of a deleted entry.
        return Entry(self.path, section, start + 1, end + 1, "\n".join(lines + self.lines[comment + 1 : end + 1]), meta)

    def _text_end(self, start: int, closed: bool = False) -> tuple[int, int]:
        """The last line that continues `start`, and the comment that comes next, or 0. A comment is `closed`."""
        last = start
        for number in range(start + 1, len(self.lines)):
            if not (line := self.lines[number]).strip():
                continue
            if self._comment(number):
                return last, number
            if line[0] not in " \t" and ((closed and last == start) or not self._continues(start, last, number)):
                break
            last = number
        return last, 0

    def _continues(self, start: int, last: int, number: int) -> bool:
        """Whether a line with no indent is a wrapped line of the entry, or closes its code."""
        if not self.code[last]:
            return number == last + 1 and not _opens_block(self.lines[number])
        is_fence = not self.lines[number].rstrip().strip("`~")
        return is_fence and code_lines([*self.lines[start:number], "  x"])[-1]


def _atx_heading(line: str) -> str:
    """Its closing hashes go, but not that of `C#`."""
    if not (found := HEADING.match(line)):
        return ""
    text = found[1].strip()
    bare = text.rstrip("#")
    return (bare.rstrip() if bare.endswith((" ", "\t")) else text) or "#"


def _opens_block(line: str) -> bool:
    return line.startswith((*BULLETS, "```", "~~~", ">", "<", "|")) or bool(
        re.match(r"#{1,6}(?:\s|$)|\d+[.)] |[-*_=]{3}|[-*+]$|\[[^\]]+\]: ", line)
    )


def _is_about(meta: dict[str, str], visible: str) -> bool:
    """False for the comment of a deleted entry, left below a plain bullet that a person typed."""
    if "from" not in meta or "retired" in meta or visible[2:3] in ("[", "*"):
        return True
    words = meta.get("id", "").split("-")[:-1]
    return not words or sum(word in visible.lower() for word in words) * 2 >= len(words)
