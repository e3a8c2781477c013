"""Escape a note's text, so that it acts as neither markup nor a command wherever it is shown."""

import re

from memdraft.markdown.fences import outside_fences
from memdraft.markdown.inline import outside_code

CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
MARKED_WORD = r"\*\*|/\*|^\*\.\w|__\.\w|\\$"
BLOCK_MARK = r"^(\s*(?:(?:[-*+>]|\d+[.)])\s+)*)(#{1,6}(?=\s|$)|[=-]+\s*$|\[[^\]]+\]:|<{7}|>{7})"


def for_canon(markdown: str) -> str:
    """Escape Markdown so that it opens no comment, tag, heading or image, and defines no link. Code stays."""
    return "\n".join(outside_fences(markdown.split("\n"), _inert))


def for_title(text: str) -> str:
    """Escape one line so that it can stand in bold. A word whose marks would be markup becomes code."""
    return for_canon(outside_code(text, lambda part: re.sub(r"[^\s`]+", _as_code_if_marked, part)))


def _as_code_if_marked(word: re.Match[str]) -> str:
    bare = word[0].lstrip("(\"'").rstrip(",.;:)\"'")
    return word[0].replace(bare, f"`{bare}`", 1) if re.search(MARKED_WORD, bare) else word[0]


def _inert(line: str) -> str:
    return outside_code(re.sub(BLOCK_MARK, r"\1\\\2", line), _without_html)


def _without_html(text: str) -> str:
    text = re.sub(r"\\?<(?=[A-Za-z/!?])(?!https?://[^\s<>]+>)", "&lt;", text)
    return text.replace("-->", "--&gt;").replace("![", "!\\[")


def for_github(text: str) -> str:
    """Escape one line for a pull request or a commit: no mention, closing keyword, link or HTML is live."""
    text = re.sub(r"(?i)(@(?=\w)|#(?=\d)|\bGH(?=-\d)|:(?=//))", "\\1\u200b", " ".join(text.split()))
    text = text.replace("<!--", "<\u200b!--").replace("-->", "--\u200b>")
    return outside_code(text, lambda part: re.sub(r"([\\`\[\]*|~])", r"\\\1", part).replace("<", "&lt;"))


def for_terminal(text: str) -> str:
    """Remove escape sequences from text, and anything that a CI runner would take for a command."""
    text = re.sub(CONTROLS, "", text).replace("##[", "## [")
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text) if "::" in text else text
