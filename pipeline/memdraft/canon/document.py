"""One file of the canon, read for its entries. It is scanned by line, since only offsets are needed."""

import re
from collections.abc import Iterator

from memdraft.canon.entry import Entry, parse_comment
from memdraft.text.decode import decode_exact, split_lines
from memdraft.text.fences import code_lines, refuse_conflict_markers
from memdraft.text.front_matter import header_length

HEADING = re.compile(r"#{1,6}[ \t]+(.*)")
RULE = re.compile(r"([-*_=])(?:[ \t]*\1){2,}$")
BULLETS = ("- ", "* ", "+ ")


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
        self.entries = list(self._page() if page else self._entries())

    @property
    def newline(self) -> str:
        return "\r\n" if sum(line.endswith("\r\n") for line in self.raw) * 2 > len(self.raw) else "\n"

    def _page(self) -> Iterator[Entry]:
        start = header_length(self.lines)
        comments = {n: meta for n in range(start, len(self.lines)) if (meta := self._comment(n))}
        last = max(comments, default=-1)
        visible = "\n".join(line for n, line in enumerate(self.lines) if n >= start and n != last).strip()
        if visible:
            heading = HEADING.match(visible)
            title = heading[1].strip() if heading else self.path.rpartition("/")[2].removesuffix(".md")
            visible = visible if heading else f"# {title}\n\n{visible}"
            yield Entry(self.path, title, 1, len(self.lines), visible, comments.get(last, {}))
        elif comments:
            self.orphans.append((last + 1, comments[last]))

    def _entries(self) -> Iterator[Entry]:
        number, section = header_length(self.lines), ""
        while number < len(self.lines):
            line = self.lines[number]
            if line.startswith(BULLETS) and not RULE.match(line) and not (number and self._inside_code(number)):
                yield (entry := self._entry(number, section))
                number = entry.last - 1
            elif self.code[number]:
                pass
            elif heading := self._heading(number):
                self.headings.append((number + 1, section := heading))
            elif meta := self._comment(number):
                self.orphans.append((number + 1, meta))
            elif line.startswith("<!--"):
                number = next((n for n in range(number, len(self.lines)) if "-->" in self.lines[n]), len(self.lines))
            number += 1

    def _inside_code(self, number: int) -> bool:
        return self.code[number] and self.code[number - 1] and not self.lines[number - 1].startswith("  ")

    def _heading(self, number: int) -> str:
        if found := HEADING.match(self.lines[number]):
            return found[1].strip().rstrip("#").strip() or "#"
        below = "".join(self.lines[number + 1 : number + 2]).strip()
        return self.lines[number].strip() if len(below) > 2 and set(below) in ({"="}, {"-"}) else ""

    def _comment(self, number: int) -> dict[str, str] | None:
        return None if self.code[number] else parse_comment(self.lines[number])

    def _entry(self, start: int, section: str) -> Entry:
        last = start
        for number in range(start + 1, len(self.lines)):
            line = self.lines[number]
            if not line.strip():
                continue
            if meta := self._comment(number):
                visible = "\n".join(self.lines[start : last + 1])
                if _is_about(meta, visible):
                    return Entry(self.path, section, start + 1, number + 1, visible, meta)
                break
            wrapped = number == last + 1 and not self.code[last] and not _opens_block(line)
            if not (line[0] in " \t" or wrapped):
                break
            last = number
        return Entry(self.path, section, start + 1, last + 1, "\n".join(self.lines[start : last + 1]), {})


def _opens_block(line: str) -> bool:
    return line.startswith((*BULLETS, "#", "```", "~~~", ">", "<", "|")) or bool(re.match(r"\d+[.)] |[-*_=]{3}", line))


def _is_about(meta: dict[str, str], visible: str) -> bool:
    """False for the comment of a deleted entry, left below a plain bullet that a person typed."""
    if "from" not in meta or visible[2:3] in ("[", "*"):
        return True
    words = meta.get("id", "").split("-")[:-1]
    return not words or sum(word in visible.lower() for word in words) * 2 >= len(words)
