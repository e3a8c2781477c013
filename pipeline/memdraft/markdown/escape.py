"""Escape a note's text, so that it acts as neither markup nor a command wherever it is shown.

Code is left as it is, so memdraft and a Markdown parser must agree on what is code. Whatever could
make them differ is escaped: a backtick without a partner, a link that could swallow one, and a
pipe that would cut a code span in a table.
"""

import re
from collections.abc import Callable

from memdraft.lazy_regex import lazy
from memdraft.markdown.fences import code_lines
from memdraft.markdown.inline import outside_code

CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
KIRO_IMPORT = ("#[[file:", "#[ [file:")
MARKED_WORD = r"\*\*|/\*|^\*\.\w|__\.\w|\\$"
BLOCK_MARK = lazy(r"^(\s*(?:(?:[-*+]|\d+[.)])\s+|>(?!>{6})\s*)*)(#{1,6}(?=\s|$)|[=-]+\s*$|\[[^\]]+\]:|<{7}|>{7})")
"""A line's list and quote markers, then what would make it a heading, a link definition or a conflict marker."""
NESTED_FENCE = lazy(r"(?m)^[-*+>\d.) \t]++(?:```|~~~)")
DELIMITER_ROW = lazy(r"(?=.*\|)(?=.*-)[-|:>\s]+$")

URL = r"(?:https?://|www\.)[^\s>*]*+"
# A code span is the group `code`. The other branches step over backticks that open none.
INLINE = lazy(rf"\\.|{URL}|(?P<code>(?P<ticks>`++)(?:[^`]++|(?!(?P=ticks)(?!`))`++){{1,200}}+(?P=ticks))|`++")
UNCLEAR_LINK = lazy(r"""\]\((?!(?:[^"'()<\\]|\([^"'()<\\]*+\)){0,2000}+(?:(?<= )"[^"\\]*+")?\))""")
"""The start of a link's target whose end parsers may disagree on."""
TAG = lazy(r"\\?<(?=[A-Za-z/!?]|[^\s<>@]*+(?:@|$))(?!https?://[^\s<>]+>)")
"""A "<" that could open HTML or an e-mail link."""
DISGUISED_AT = lazy(r"(?i)(?<!\\)\\++@|(?<!\\)\\*+&(?:commat|#0*64|#x0*40);")
DISGUISED_NUMBER = lazy(r"(?i)(?<=\s)(?:\\#|&(?:num|#0*35|#x0*23);)(?=\d)")
AT_WORD = lazy(rf"{URL}|(?<![A-Za-z0-9])(?<![\w.]/)(@[^\s`\"'()\[\]<>|*\\，。；：、）]*[\w/~])")
"""An `@word`, which is group 1. A URL is matched only to step over it."""
CLOSED_ISSUE = lazy(r"(?i)(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +((?:[\w.-]+/[\w.-]+)?#\d+|GH-\d+)")
""""Fixes #12" and the like, which would close an issue. Group 1 is the issue."""


def for_canon(markdown: str) -> str:
    """Escape Markdown so that it holds no tag, comment, heading, image, import or mention. Code stays."""
    return _escaped(markdown, _inert, _without_block_mark)


def without_imports(markdown: str) -> str:
    """Put each `@path` in code and break each `#[[file:path]]`, so that no agent pulls a file in.

    `for_canon` does this too. Use this one on text that people wrote, whose other markup must stay.
    """
    if "@" not in markdown and "#[[" not in markdown:
        return markdown
    return _escaped(markdown, _without_at_words, str)


def for_title(text: str) -> str:
    """Escape one line so that it can stand in bold. A word whose marks would be markup becomes code."""
    text = outside_code(text, lambda part: re.sub(r"(?:(?!\\`)[^\s`])+", _as_code_if_marked, part))
    return _in_prose(_without_block_mark(text).replace(*KIRO_IMPORT), _inert)


def _as_code_if_marked(word: re.Match[str]) -> str:
    bare = word[0].lstrip("(\"'").rstrip(",.;:)\"'")
    return word[0].replace(bare, f"`{bare}`", 1) if re.search(MARKED_WORD, bare) else word[0]


def _escaped(markdown: str, in_prose: Callable[[str], str], at_line_start: Callable[[str], str]) -> str:
    """Apply `at_line_start` to each line outside fences, and `in_prose` to what is outside code."""
    lines = markdown.replace(*KIRO_IMPORT).split("\n")
    marked = [at_line_start(line) for line in lines]
    fenced = _fenced(marked)
    in_table = False
    for index, line in enumerate(marked):
        is_header = index + 1 < len(lines) and bool(DELIMITER_ROW.match(lines[index + 1]))
        in_table = bool(line.strip()) and (in_table or is_header)
        if not fenced[index]:
            lines[index] = _in_prose(line, in_prose, in_table)
    return "\n".join(lines)


def _without_block_mark(line: str) -> str:
    return BLOCK_MARK.sub(r"\1\\\2", line)


def _fenced(lines: list[str]) -> list[bool]:
    """Tell for each line whether it is fenced code.

    Only the parser can tell for a fence in a list or a quote. It is slow to load, so it is asked only
    where a wrong answer would matter.
    """
    text = "\n".join(lines)
    if not any(sign in text for sign in ("<", ">", "@", "![")) or not NESTED_FENCE.search(text):
        return code_lines(lines)
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("js-default").disable("inline").parse(text)
    fences = [token.map for token in tokens if token.type == "fence" and token.map]
    fenced = {index for first, end in fences for index in range(first, end)}
    return [index in fenced for index in range(len(lines))]


def _in_prose(line: str, change: Callable[[str], str], in_table: bool = False) -> str:
    """Apply `change` to the text between a line's code spans, and escape the backticks that open none."""
    if "`" not in line:
        return change(line)
    parts, position = [], 0
    for match in INLINE.finditer(line):
        if code := match["code"]:
            parts.append(change(_without_backticks(line[position : match.start()])))
            parts.append(re.sub(r"(?<!\\)\|", r"\\|", code) if in_table else code)
            position = match.end()
    parts.append(change(_without_backticks(line[position:])))
    return _joined(parts)


def _without_backticks(text: str) -> str:
    return re.sub(r"(\\.)|`", lambda match: match[1] or "\\`", text) if "`" in text else text


def _joined(parts: list[str]) -> str:
    """Join the parts of a line, with a space where two code spans would run into one."""
    line = ""
    for part in parts:
        line += " " + part if line.endswith("`") and part.startswith("`") else part
    return line


def _inert(text: str) -> str:
    text = text.replace("-->", "--&gt;").replace("![", "!\\[")
    if "#" in text or "&num;" in text or "gh-" in text.lower():
        text = _as_code(CLOSED_ISSUE, DISGUISED_NUMBER.sub("#", text))
    text = _in_prose(text, _without_at_words)
    return _in_prose(text, lambda part: TAG.sub("&lt;", part)) if "<" in text else text


def _without_at_words(text: str) -> str:
    """Put each `@word` in code, where it is neither an import nor a mention. A formatter would undo an escape."""
    if "](" in text:
        text = UNCLEAR_LINK.sub(r"]\\(", text)
    if "&" in text or "\\@" in text:
        text = DISGUISED_AT.sub("@", text)
    return _as_code(AT_WORD, text) if "@" in text else text


def _as_code(pattern: re.Pattern[str], text: str) -> str:
    """Put in code what the pattern's first group matches."""
    parts, position = [], 0
    for match in pattern.finditer(text):
        if match[1]:
            parts += [text[position : match.start(1)], f"`{match[1]}`"]
            position = match.end(1)
    return _joined([*parts, text[position:]])


def for_github(text: str) -> str:
    """Escape one line for a pull request or a commit: no mention, closing keyword, link or HTML is live."""
    text = re.sub(r"(?i)(@(?=[\w.~/])|#(?=\d)|\bGH(?=-\d)|:(?=//))", "\\1\u200b", " ".join(text.split()))
    text = text.replace("<!--", "<\u200b!--").replace("-->", "--\u200b>").replace(*KIRO_IMPORT)
    return _in_prose(text, _as_plain_text)


def _as_plain_text(text: str) -> str:
    """Escape all inline markup, and each entity but those that the canon's own escaping writes."""
    text = re.sub(r"&(?!lt;|gt;|amp;)(?=#?\w+;)", "&amp;", text.replace("\\`", "`"))
    return re.sub(r"([\\`\[\]*|~])", r"\\\1", text).replace("<", "&lt;")


def for_terminal(text: str) -> str:
    """Remove escape sequences from text, and anything that a CI runner would take for a command."""
    text = re.sub(CONTROLS, "", text).replace("##[", "## [")
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text) if "::" in text else text
