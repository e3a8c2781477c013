"""Edit a document by line offsets. Every byte outside the edit stays as it is."""

import re
from collections import defaultdict
from collections.abc import Sequence

from memdraft.canon.comments import format_comment
from memdraft.canon.document import HEADING, MARKER, Document
from memdraft.canon.entry import BULLETS, Entry
from memdraft.errors import FileError
from memdraft.markdown.fences import unclosed_fence
from memdraft.markdown.front_matter import header_length

RULE = re.compile(r"([-*_=])(?:[ \t]*\1){2,}$")


class Splice:
    """Collects the edits of one document, all by its original line numbers."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.added: dict[str, list[Entry]] = defaultdict(list)
        self.inserted: dict[int, list[str]] = defaultdict(list)
        self.removed: set[int] = set()
        self.seams: set[int] = set()
        """Lines that get a new neighbour above, and must not run into it."""

    @property
    def has_edits(self) -> bool:
        """Tell whether anything is to be added or removed."""
        return bool(self.added or self.inserted or self.removed)

    def add(self, section: str, entry: Entry, *, by_date: bool = False) -> None:
        """Add an entry at the top of its section, or with `by_date` below the entries that are newer."""
        newer = [e for e in self._entries_in(section) if e.date > entry.date] if by_date and entry.date else []
        if newer:
            first, last = self.document.places[newer[-1].first].block
            self.insert(last, "\n".join(self._indented_like(first, entry.text.split("\n"))))
            self.seams.add(last + 1)
        else:
            spelling = next((name for name in self.added if name.casefold() == section.casefold()), section)
            self.added[spelling].append(entry)

    def remove_entry(self, entry: Entry) -> None:
        """Remove an entry with its comment. Entries that are nested in it stay."""
        self.removed.update(self.document.places[entry.first].lines)
        self.seams.add(entry.last + 1)

    def insert(self, after: int, text: str) -> None:
        """Insert text below a line. Line 0 is the top of the file."""
        self.inserted[after] += text.split("\n")

    def remove(self, first: int, last: int) -> None:
        """Remove a range of lines, both ends included."""
        self.removed.update(range(first, last + 1))

    def set_comment(self, entry: Entry, meta: dict[str, str]) -> None:
        """Rewrite an entry's comment alone, or give it one."""
        place = self.document.places[entry.first]
        if place.comment:
            self.remove_comment(place.comment.first)
            self.insert(place.comment.first, place.comment.before + format_comment(meta))
        else:
            gap = "\n" if entry.is_page else place.comment_indent
            self.insert(entry.last, gap + format_comment(meta))

    def remove_comment(self, line: int) -> None:
        """Remove all the lines of the tracking comment that starts on this one."""
        self.remove(line, self.document.comments[line].last)

    def result(self) -> bytes:
        """Return the document's bytes with all the edits made."""
        document, end = self.document, len(self.document.raw)
        inserted = defaultdict(list, {after: list(lines) for after, lines in self.inserted.items()})
        appended: list[str] = []
        for section, entries in self.added.items():
            lines = "\n".join(entry.text for entry in _newest_first(entries)).split("\n")
            if span := self._section_lines(section):
                after, lines = self._insertion(section, *span, lines)
                inserted[after] += lines
            else:
                appended += ["", f"## {section}", "", *lines]
        ends_blank = not inserted[end] and not "".join(document.lines[-1:]).strip()
        inserted[end] += appended[1:] if ends_blank else appended
        if inserted[end] and (line := unclosed_fence(document.lines)):
            raise FileError(document.path, "this code fence is never closed, so nothing can follow it. Close it.", line)
        return self._joined(inserted).encode(document.encoding, "xmlcharrefreplace")

    def _section_lines(self, section: str) -> tuple[int, int] | None:
        """Return the lines of a section's heading and of the next heading.

        Of headings with one name the outermost is taken, and the document's title last.
        """
        document = self.document
        starts = [n for n, text in document.headings if text.casefold() == section.casefold()]
        starts = sorted(starts, key=lambda n: _depth(document.lines[n - 1]))
        if section and not starts:
            return None
        start = starts[0] if section else header_length(document.lines)
        return start, next((n for n, _ in document.headings if n > start), len(document.lines) + 1)

    def _entries_in(self, section: str) -> list[Entry]:
        start, end = self._section_lines(section) or (0, 0)
        return [entry for entry in self.document.entries if start < entry.first < end]

    def _insertion(self, section: str, start: int, end: int, new: list[str]) -> tuple[int, list[str]]:
        """Return the line below which a section's new entries go, and their lines with any blank ones needed."""
        lines = self.document.lines
        folded = next((n for n in range(start + 1, end) if lines[n - 1].startswith("<details")), 0)
        entries = self._entries_in(section)
        if folded and not self.document.code[folded - 1] and (not entries or folded < entries[0].first):
            return folded - 1, [*([""] if lines[folded - 2].strip() else []), *new, ""]
        if entries:
            first = self.document.places[entries[0].first].block[0]
            opens_list = MARKER.match(lines[first - 1])
            return first - 1, self._indented_like(first, new) if opens_list else [*new, ""]
        after = next((n for n in range(end - 1, start, -1) if lines[n - 1].strip()), start)
        if after + 1 < end:
            after += 1  # Below the blank line that is there.
        elif after:
            new = ["", *new]
        touches_heading = after == end - 1 and end <= len(lines)
        return after, [*new, ""] if touches_heading else new

    def _indented_like(self, number: int, new: list[str]) -> list[str]:
        """Indent new entries like the item on this line, so that neither becomes part of the other."""
        marker = MARKER.match(self.document.lines[number - 1])
        indent = " " * len(marker[1]) if marker else ""
        return [indent + line if line else line for line in new]

    def _joined(self, inserted: dict[int, list[str]]) -> str:
        document, newline = self.document, self.document.newline
        parts = [line + newline for line in inserted.get(0, ())]
        for number, line in enumerate(document.raw, 1):
            new = inserted.get(number, ())
            if number not in self.removed:
                if number in self.seams and parts and parts[-1].strip() and not _stands_alone(line.rstrip()):
                    parts.append(newline)
                parts.append(line + newline if new and not line.endswith(("\n", "\r")) else line)
            parts += [text + newline for text in new]
        return document.bom + "".join(parts)


def _depth(heading: str) -> int:
    """Rank a heading by its level. An underlined one counts as `##`."""
    hashes = len(heading) - len(heading.lstrip("#"))
    if hashes == 1:
        return 7  # The document's title comes after every section.
    return hashes or 2


def _stands_alone(line: str) -> bool:
    return not line or bool(HEADING.match(line)) or (line.startswith(BULLETS) and not RULE.match(line))


def _newest_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.value("retired") or entry.date, reverse=True)
