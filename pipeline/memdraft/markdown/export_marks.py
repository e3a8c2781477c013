"""Recognise what `memdraft export` wrote, so that nothing reads it back as a note, a document or an entry.

An export is a whole file, or a block between `BEGIN` and `END` in a file of people's. Either holds
one seal: a comment with a hash of the text, which tells a hand edit from an export that is merely old.
"""

from collections.abc import Sequence

from memdraft.files.encoding import split_lines
from memdraft.lazy_regex import lazy
from memdraft.markdown.fences import code_lines

MARK = "<!-- memdraft:export"
BEGIN, END = f"{MARK}:begin -->", f"{MARK}:end -->"
SEAL = lazy(rf"{MARK} ([0-9a-f]{{8}})\b")


def is_export(data: bytes) -> bool:
    """Tell whether a whole file is an export. One that only holds an exported block is not."""
    if MARK.encode() not in data:
        return False
    lines = split_lines(data.decode("utf-8", "replace"))
    return not block_lines(lines) and any(SEAL.match(line) for _, line in _marks(lines))


def block_lines(lines: Sequence[str]) -> range:
    """Return the indexes of the exported block's lines, marks included. An unclosed block runs to the end."""
    marks = _marks(lines)
    first = next((index for index, line in marks if line == BEGIN), None)
    if first is None:
        return range(0)
    ends = (index for index in range(first, len(lines)) if lines[index].rstrip() == END)
    return range(first, next(ends, len(lines) - 1) + 1)


def without_exports(text: str) -> str:
    """Return a file's text with every exported line left blank, so that line numbers still hold."""
    if MARK not in text:
        return text
    lines = split_lines(text)
    exported = range(len(lines)) if is_export(text.encode("utf-8", "replace")) else block_lines(lines)
    return "".join("\n" if index in exported else line for index, line in enumerate(lines))


def _marks(lines: Sequence[str]) -> list[tuple[int, str]]:
    """List the export's comments that stand on a line of their own outside code, each with its index."""
    if not any(MARK in line for line in lines):
        return []
    bare = [line.lstrip("\ufeff").rstrip() for line in lines]
    code = code_lines(bare)
    return [(index, line) for index, line in enumerate(bare) if line.startswith(MARK) and not code[index]]
