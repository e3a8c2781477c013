"""Lay out an export with its seal, put a block among people's text, and tell whether a person edited either."""

import hashlib
import re
import textwrap
from itertools import groupby
from operator import itemgetter

from memdraft.files.encoding import split_bom, split_lines, usual_newline
from memdraft.markdown.export_marks import BEGIN, END, MARK, block_lines
from memdraft.markdown.fences import code_lines
from memdraft.markdown.inline import outside_code

NOTICE = "is generated from the canon. Edit the entry there, and run `memdraft export`."
BLOCK_MARKS = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])(?=\s)|^[-|:* \t_]+$|^[ \t>]+"
CODE_MARKS = r"[\s\"'`~\\;,()]"
INLINE_MARKS = r"[\s*]|(?<![^\W_])_+|_+(?![^\W_])"


def file_text(front_matter: str, body: str) -> str:
    """Return a whole exported file."""
    header = f"---\n{front_matter}\n---\n\n" if front_matter else ""
    return f"{header}{_seal(header + body)}\n\n{body}\n"


def block_text(body: str) -> str:
    """Return an exported block, with its marks.

    The seal has a line of its own, so that a merge conflict falls between the marks.
    """
    return f"{BEGIN}\n{_seal(body)}\n\n{body}\n\n{END}\n"


def _seal(text: str) -> str:
    """Return the comment with an export's two hashes. The second tells that code was changed in layout only."""
    code = _code(text)
    return f"{MARK} {content_hash(text)}{f'-{_hash(code)}' if code else ''} {NOTICE} -->"


def _code(text: str) -> str:
    return "".join(textwrap.dedent(block) for is_code, block in _blocks(text) if is_code)


def is_in_step(found: str, wanted: str) -> bool:
    """Tell whether an export says what it should, under a seal that is still true.

    A formatter that is run over the canon and the export alike outdates only the seal's second hash.
    """
    words = content_hash(wanted)
    if content_hash(found) != words or not stored_hash(found).startswith(words):
        return False
    return stored_hash(found) == stored_hash(wanted) or _code(found) == _code(wanted)


def content_hash(text: str) -> str:
    """Hash what an export says, whatever its marks and however a formatter has laid it out."""
    text = re.sub(rf"(?m)^{MARK}.*", "", text.lstrip("\ufeff"))
    header = re.match(r"(?s)(?:---\n.*?\n---\n)?", text)
    assert header
    blocks = [(True, header[0]), *_blocks(text[header.end() :])]
    return _hash("".join(re.sub(CODE_MARKS, "", part) if is_code else without_layout(part) for is_code, part in blocks))


def _blocks(text: str) -> list[tuple[bool, str]]:
    """Split text into runs of fenced code and of prose, each after whether it is code."""
    lines = text.split("\n")
    runs = groupby(zip(code_lines(lines), lines, strict=True), itemgetter(0))
    return [(is_code, "\n".join(line for _, line in run)) for is_code, run in runs]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]


def without_layout(prose: str) -> str:
    """Return Markdown without all that a formatter may change. Code spans stay as they are.

    Spaces beside a backtick go, since prettier drops them where a span has a backtick inside it.
    """
    unmarked = " ".join(re.sub(BLOCK_MARKS, "", prose).split())
    kept = outside_code(unmarked, lambda part: re.sub(INLINE_MARKS, "", part.replace("\\", "")))
    return re.sub(r" ?` ?", "`", kept)


def stored_hash(text: str) -> str:
    """Return the hashes in an export's seal, or "" if it has none."""
    found = re.search(rf"{MARK} ([0-9a-f-]{{8,17}}) ", text)
    return found[1] if found else ""


def is_hand_edited(text: str) -> bool:
    """Tell whether a person changed an export. A merge conflict is git's work, and so is safe to write over."""
    has_conflict = re.search(r"(?m)^<{7} ", text) and re.search(r"(?m)^>{7} ", text)
    return not has_conflict and not stored_hash(text).startswith(content_hash(text))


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
        above.pop()
    head = "".join(above) + block
    if lacks_final_newline and not below:
        head = head.removesuffix("\n").removesuffix("\r")
    return bom + head + "".join(below)
