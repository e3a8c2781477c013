"""Blank what is not a note's own prose before it is parsed. Every line keeps its number."""

from memdraft.text.fences import code_lines
from memdraft.text.inline import CODE_SPAN
from memdraft.text.patterns import lazy

OWN_COMMENT = lazy(r"(\s*)<!-- ref:\d+ \|.* id:.*-->\s*$")
PROTOCOL = lazy(r"(?s)<!-- memdraft:begin\b.*?(?:<!-- memdraft:end -->|\Z)")
LONE_TAG = lazy(r"\s*(?:</?[A-Za-z][\w-]*(?:\s+[\w-]+=[^<>]*)?\s*/?>\s*)+$|\[[^\]]+\]:\s+\S+\s*$")
OTHER_BULLET = lazy(r"^(\s*)[•·▪●◦–][ \t]+")


def cleaned(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    if "<!--" in text:
        lines = PROTOCOL.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
        lines = _without_comments(_without_own_entries(lines))
    if "<rule>" in text:
        lines = _rule_tags_as_fences(lines)
    return [line if code else _plain(line) for line, code in zip(lines, code_lines(lines), strict=True)]


def _plain(line: str) -> str:
    if LONE_TAG.match(line):
        return ""
    return line if line.isascii() else OTHER_BULLET.sub(r"\1- ", line.replace("\xa0", " "))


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
    masked = CODE_SPAN.sub(lambda match: "x" * len(match[0]), line)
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
    pairs = zip(lines, code_lines(lines), strict=True)
    return [line if code else fences.get(line.strip(), line) for line, code in pairs]
