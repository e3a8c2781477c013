"""Find what `memdraft export` wrote, to replace it, and so that nothing reads it back as a note or an entry.

An export is a whole file, or a block between `BEGIN` and `END` in a file of people's. Either holds
a comment with a checksum of the text, which tells a hand edit from an export that is merely old.
"""

from collections.abc import Sequence

from memdraft.files.encoding import split_bom, split_lines, usual_newline
from memdraft.lazy_regex import lazy
from memdraft.markdown.fences import code_lines

MARK = "<!-- memdraft:export"
BEGIN, END = f"{MARK}:begin -->", f"{MARK}:end -->"
CHECKSUM = lazy(rf"{MARK} ([0-9a-f]{{8}})\b")


def is_export(data: bytes) -> bool:
    """Tell whether a whole file is an export. One that only holds an exported block is not."""
    if MARK.encode() not in data:
        return False
    lines = split_lines(data.decode("utf-8", "replace"))
    return not block_lines(lines) and any(CHECKSUM.match(line) for _, line in _marks(lines))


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


def block_of(text: str) -> str:
    """Return the exported block in a file's text with LF line ends, or "" if it has none."""
    lines = split_lines(text)
    return "".join(lines[index].rstrip("\r\n").lstrip("\ufeff") + "\n" for index in block_lines(lines))


def with_block(text: str, block: str) -> str:
    """Return a file's text with its block replaced, added at the end, or for "" removed.

    Every other byte stays, and removing a block that was added gives the old file back.
    """
    bom, rest = split_bom(text)
    lines = split_lines(rest)
    newline = usual_newline(lines)
    block = block.replace("\n", newline)
    lacks_final_newline = bool(lines) and not lines[-1].endswith(("\n", "\r"))
    if not (old := block_lines(lines)):
        if not (lines and block):
            return text + block
        return text + (newline * 2 + block.removesuffix(newline) if lacks_final_newline else newline + block)
    above, below = lines[: old.start], lines[old.stop :]
    if not block and above and not above[-1].strip() and not "".join(below[:1]).strip():
        above.pop()  # The blank line that came with the block.
    head = "".join(above) + block
    if lacks_final_newline and not below:
        head = head.removesuffix("\n").removesuffix("\r")
    return bom + head + "".join(below)


def _marks(lines: Sequence[str]) -> list[tuple[int, str]]:
    """List the export's comments that stand on a line of their own outside code, each with its index."""
    if not any(MARK in line for line in lines):
        return []
    bare = [line.lstrip("\ufeff").rstrip() for line in lines]
    code = code_lines(bare)
    return [(index, line) for index, line in enumerate(bare) if line.startswith(MARK) and not code[index]]
