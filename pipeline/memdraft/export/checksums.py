"""Write an export with a comment that holds its checksums, and tell from those whether a person edited it."""

import hashlib
import re
import textwrap
from itertools import groupby
from operator import itemgetter

from memdraft.markdown.export_marks import BEGIN, END, MARK
from memdraft.markdown.fences import code_lines
from memdraft.markdown.inline import outside_code

NOTICE = "is generated from the canon. Edit the entry there, and run `memdraft export`."
BLOCK_MARKS = r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])(?=\s)|^[-|:* \t_]+$|^[ \t>]+"
CODE_MARKS = r"[\s\"'`~\\;,()]"
INLINE_MARKS = r"[\s*]|(?<![^\W_])_+|_+(?![^\W_])"


def file_text(front_matter: str, body: str) -> str:
    """Return a whole exported file."""
    header = f"---\n{front_matter}\n---\n\n" if front_matter else ""
    return f"{header}{_checksum_comment(header + body)}\n\n{body}\n"


def block_text(body: str) -> str:
    """Return an exported block, with its marks.

    The checksums have a line of their own, so that a merge conflict falls between the marks.
    """
    return f"{BEGIN}\n{_checksum_comment(body)}\n\n{body}\n\n{END}\n"


def _checksum_comment(text: str) -> str:
    """Return the comment with an export's checksums: of its words, and of the exact layout of its code."""
    code = _code(text)
    return f"{MARK} {content_hash(text)}{f'-{_hash(code)}' if code else ''} {NOTICE} -->"


def _code(text: str) -> str:
    return "".join(textwrap.dedent(block) for is_code, block in _blocks(text) if is_code)


def is_in_step(found: str, wanted: str) -> bool:
    """Tell whether an export says what it should, with checksums that are still true.

    A formatter that is run over the canon and the export alike outdates only the second checksum.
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
    """Split text into runs of fenced code and of prose, as pairs of (is code, text)."""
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
    """Return the checksums in an export's comment, or "" if it has none."""
    found = re.search(rf"{MARK} ([0-9a-f-]{{8,17}}) ", text)
    return found[1] if found else ""


def is_hand_edited(text: str) -> bool:
    """Tell whether a person changed an export. A merge conflict is git's work, and so is safe to write over."""
    has_conflict = re.search(r"(?m)^<{7} ", text) and re.search(r"(?m)^>{7} ", text)
    return not has_conflict and not stored_hash(text).startswith(content_hash(text))
