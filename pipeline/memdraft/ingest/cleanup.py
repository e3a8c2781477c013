"""Blank what is not a note's own prose before it is parsed. Every line keeps its number."""

import re

from memdraft.lazy_regex import lazy
from memdraft.markdown.export_marks import without_exports
from memdraft.markdown.fences import code_lines, outside_fences
from memdraft.markdown.inline import CODE_SPAN, outside_code, without_code

OWN_COMMENT = lazy(r"(\s*)<!-- ref:\d+ \|.* id:.*-->\s*$")
PROTOCOL = lazy(r"(?s)<!-- memdraft:begin\b.*?(?:<!-- memdraft:end -->|\Z)")
LONE_TAG = lazy(r"\s*(?:</?[A-Za-z][\w-]*(?:\s+[\w-]+=[^<>]*)?\s*/?>\s*)+$|\[[^\]]+\]:\s+\S+\s*$")
DEFINITION = lazy(r" {0,3}\[(\^[^\]]{1,100}(?=\]: +\S)|[^\]]{1,100}(?=\]: +\S+(?: \".*\")?$))\]: +(.{1,500})$")
DEFINED = lazy(r"(?<![\w\]])\[([^\[\]]{1,200})\]\[([^\[\]]{0,100})\]|\[(\^[^\[\]]{1,100})\]")
MAX_DEFINED = 1000
OTHER_BULLET = lazy(r"^(\s*)[•·▪●◦–][ \t]+")


def cleaned(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    if "<!--" in text:
        lines = PROTOCOL.sub(lambda match: "\n" * match[0].count("\n"), without_exports(text)).split("\n")
        lines = _without_comments(_without_own_entries(lines))
    if "<rule>" in text:
        lines = _rule_tags_as_fences(lines)
    if "]: " in text and text.count("][") + text.count("[^") <= MAX_DEFINED:
        lines = _with_definitions_in_place(lines)
    return outside_fences(lines, _plain)


def _plain(line: str) -> str:
    if LONE_TAG.match(line):
        return ""
    if line.startswith("|") and "`" in line:  # The parser would end the cell there, and drop the row's last.
        line = CODE_SPAN.sub(lambda span: re.sub(r"(?<!\\)\|", r"\\|", span[0]), line)
    return line if line.isascii() else OTHER_BULLET.sub(r"\1- ", line.replace("\xa0", " "))


def _with_definitions_in_place(lines: list[str]) -> list[str]:
    """A memory leaves its note, so it takes along the targets of its links and the text of its footnotes."""
    code = code_lines(lines)
    found = {n: match for n, line in enumerate(lines) if not code[n] and (match := DEFINITION.match(line))}
    defined, used = {match[1].lower(): match[2] for match in found.values()}, set()

    def resolved(use: re.Match[str]) -> str:
        if (name := (use[3] or use[2] or use[1]).lower()) not in defined:
            return use[0]
        used.add(name)
        return f" ({defined[name].rstrip('.')})" if use[3] else f"[{use[1]}]({defined[name].split()[0]})"

    changed = [
        line if code[n] or n in found else outside_code(line, lambda part: DEFINED.sub(resolved, part))
        for n, line in enumerate(lines)
    ]
    return ["" if n in found and found[n][1].lower() in used else line for n, line in enumerate(changed)]


def _without_own_entries(lines: list[str]) -> list[str]:
    """A note may also be a destination, as `AGENTS.md` can. What memdraft wrote there is not read back."""
    kept, start = list(lines), None
    for number, (line, code) in enumerate(zip(lines, code_lines(lines), strict=True)):
        own = None if code else OWN_COMMENT.match(line)
        if own and start is not None:
            kept[start : number + 1] = [""] * (number + 1 - start)
        if own or line[:1].strip():
            start = number if line.startswith(("- [", "* [")) else None
    return kept


def _without_comments(lines: list[str]) -> list[str]:
    kept, inside = [], False
    for line, code in zip(lines, code_lines(lines), strict=True):
        if inside or (not code and "<!--" in line):
            line, inside = _uncommented(line, inside)
        kept.append(line)
    return kept


def _uncommented(line: str, inside: bool) -> tuple[str, bool]:
    """The line's visible text, and whether a comment is still open at its end."""
    masked = without_code(line)
    parts: list[str] = []
    position = 0
    while True:
        if inside:
            if (end := line.find("-->", position)) < 0:
                return "".join(parts).rstrip(), True
            position = end + 3
        start = masked.find("<!--", position)
        if start < 0 or (line[:start].strip() and line.find("-->", start) < 0 and line[start + 4 :][:1] not in " "):
            return "".join([*parts, line[position:]]).rstrip(), False
        parts.append(line[position:start])
        position, inside = start + 2, True


def _rule_tags_as_fences(lines: list[str]) -> list[str]:
    """Some Cursor rules are YAML between `<rule>` tags, which is not Markdown."""
    fences = {"<rule>": "~~~~~~yaml", "</rule>": "~~~~~~"}
    return outside_fences(lines, lambda line: fences.get(line.strip(), line))
