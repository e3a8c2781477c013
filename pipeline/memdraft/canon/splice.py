"""Edit a document by line offsets. Every byte outside the edit stays as it is."""

from collections import defaultdict
from collections.abc import Sequence

from memdraft.canon.document import Document
from memdraft.canon.entry import Entry, with_comment
from memdraft.errors import FileError
from memdraft.text.fences import code_lines


class Splice:
    """Collects the edits of one document, all by its original line numbers."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.added: dict[str, list[Entry]] = defaultdict(list)
        self.inserted: dict[int, list[str]] = defaultdict(list)
        self.removed: set[int] = set()

    def add(self, section: str, entry: Entry) -> None:
        self.added[section].append(entry)

    def insert(self, after: int, text: str) -> None:
        self.inserted[after] += text.split("\n")

    def remove(self, first: int, last: int) -> None:
        self.removed.update(range(first, last + 1))

    def set_comment(self, entry: Entry, meta: dict[str, str]) -> None:
        """Rewrite an entry's comment alone, or give it one."""
        *gap, comment = with_comment(entry.visible, meta)[len(entry.visible) + 1 :].split("\n")
        lines = range(entry.last, entry.first - 1, -1)
        old = next((n for n in lines if self.document.lines[n - 1].lstrip().startswith("<!--")), 0) if entry.meta else 0
        self.remove(old, old)
        self.insert(old or entry.last, "\n".join([comment] if old else [*gap, comment]))

    def result(self) -> bytes:
        document, end = self.document, len(self.document.raw)
        appended: list[str] = []
        for section, entries in self.added.items():
            lines = "\n".join(entry.text for entry in _newest_first(entries)).split("\n")
            if (after := self._insertion(section, lines)) is None:
                appended += ["", f"## {section}", "", *lines]
            else:
                self.inserted[after] += lines
        self.inserted[end] += appended[1:] if not end or not document.lines[-1].strip() else appended
        if self.inserted[end] and code_lines([*document.lines, "", "# end"])[-1]:
            raise FileError(document.path, "a code fence is never closed, so nothing can follow it. Close it.", end)
        return self._joined().encode(document.encoding, "xmlcharrefreplace")

    def _insertion(self, section: str, lines: list[str]) -> int | None:
        """The line after which a section's new entries go; `lines` gains the blank lines needed there."""
        document = self.document
        start = next((n for n, text in document.headings if text.casefold() == section.casefold()), None)
        if start is None:
            return None
        end = next((n for n, _ in document.headings if n > start), len(document.lines) + 1)
        if first := next((entry.first for entry in document.entries if start < entry.first < end), None):
            return first - 1
        after = next(n for n in range(end - 1, start - 1, -1) if document.lines[n - 1].strip())
        lines.insert(0, "")
        if after == end - 1 and end <= len(document.lines):
            lines.append("")
        return after

    def _joined(self) -> str:
        document, newline = self.document, self.document.newline
        parts = [line + newline for line in self.inserted.get(0, ())]
        for number, line in enumerate(document.raw, 1):
            new = self.inserted.get(number, ())
            if number not in self.removed:
                parts.append(line + newline if new and not line.endswith(("\n", "\r")) else line)
            parts += [text + newline for text in new]
        return document.mark + "".join(parts)


def _newest_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.value("retired") or entry.date, reverse=True)
