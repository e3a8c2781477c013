"""Undo what a formatter does to text: wrapped lines, and escapes that it adds."""

import re

from memdraft.lazy_regex import lazy
from memdraft.markdown.fences import code_lines, outside_fences
from memdraft.markdown.inline import outside_code

OPENS_BLOCK = lazy(r"\s*(?:[-*+](?:\s|$)|\d{1,9}[.)]\s|>|\||#{1,6}\s|<!--|[-=*_]{3,}\s*$)")
TAKES_NO_MORE = lazy(r"\s*(?:\||#{1,6}\s|<!--|[-=*_]{3,}\s*$|$)")
LINE_START_ESCAPE = lazy(r"^(\d*)\\(?=[-+#>=.)~])")


def unwrapped(text: str, own_line: re.Pattern[str]) -> str:
    """Put each paragraph on one line. Code stays as it is, and a line that `own_line` matches is not joined."""
    lines = text.split("\n")
    paragraphs: list[list[str]] = []
    is_open = False
    for line, is_code in zip(lines, code_lines(lines), strict=True):
        continues = is_open and not is_code and line.strip()
        if continues and not OPENS_BLOCK.match(line) and not own_line.match(line):
            paragraphs[-1][-1] = paragraphs[-1][-1].rstrip()
            paragraphs[-1].append(LINE_START_ESCAPE.sub(r"\1", line.lstrip()))
        else:
            paragraphs.append([line])
            is_open = not is_code and not TAKES_NO_MORE.match(line)
    return "\n".join(" ".join(paragraph) for paragraph in paragraphs)


def unescaped(text: str) -> str:
    """Remove the backslashes that formatters add outside code. What keeps a tag or an image inert stays."""
    if "\\" not in text:
        return text
    lines = outside_fences(text.split("\n"), lambda line: outside_code(line, _without_escapes))
    return "\n".join(lines)


def _without_escapes(text: str) -> str:
    text = re.sub(r"\\<(?=[A-Za-z/!?])", "&lt;", text)
    return re.sub(r"(?<!\\)\\([*_\]<$&]|(?<!!\\)\[|#$)", r"\1", text)
