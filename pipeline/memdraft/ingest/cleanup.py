"""Blank what is not a note's own prose before it is parsed. Every line keeps its number."""

import re
import unicodedata

from memdraft.lazy_regex import lazy
from memdraft.markdown.export_marks import without_exports
from memdraft.markdown.fences import code_lines, outside_fences
from memdraft.markdown.front_matter import header_length
from memdraft.markdown.hidden import without_hidden
from memdraft.markdown.inline import CODE_SPAN, outside_code

OWN_COMMENT = lazy(r"(\s*)<!-- ref:\d+ \|.* id:.*-->\s*$")
PROTOCOL = lazy(r"(?s)<!-- memdraft:begin\b.*?(?:<!-- memdraft:end -->|\Z)")
LONE_TAG = lazy(r"\s*(?:</?[A-Za-z][\w-]*(?:\s+[\w-]+=[^<>]*)?\s*/?>\s*)+$|\[[^\]]+\]:\s+\S+\s*$")
"""A line of nothing but HTML tags, or a link definition."""
DEFINITION = lazy(r" {0,3}\[(\^[^\]]{1,100}(?=\]: +\S)|[^\]]{1,100}(?=\]: +\S+(?: \".*\")?$))\]: +(.{1,500})$")
"""The line that defines a footnote or a link: its name and its text."""
DEFINED = lazy(r"(?<![\w\]])\[([^\[\]]{1,200})\]\[([^\[\]]{0,100})\]|\[(\^[^\[\]]{1,100})\]")
"""The use of one: "[text][name]" or "[^name]"."""
MAX_DEFINED = 1000
OTHER_BULLET = lazy(r"^(\s*)[•·▪●◦–][ \t]+")
WRAPPER = lazy(r"(?i)(`{3,}|~{3,}) *(markdown|md|mdc|mdx)?\s*$")
CHAT_OPENING = lazy(r"(?i)(?:\w+[!,.] )?here(?: is|['’]s| are) .{0,80}\b(?:files?|notes?|memory|\w+\.mdc?)\W*:$")
"""What an agent says before it prints a whole note."""
LINE_COMMENT = lazy(r"""\s*(?:\[(?://|comment)\]: (?:#|<>) [("'].*|\{/\*.*\*/\}\s*)$""")
"""A comment in the form of a link definition, or of MDX."""
ADMONITION = lazy(r"""(:{3,}|!!!|\?{3}\+?) ?\{?[A-Za-z]{3,12}\}?(?:[ \["]+([^\]"]*)[\]"]?)?\s*$""")
"""The line that opens a callout of Docusaurus, VitePress or MkDocs, with its title."""
BLOCK_ID = lazy(
    r"(?:^\s*|(?<=[.!?。)`*]) +)\^(?=[\d-]*[A-Za-z]|\d{6}\s*$)[A-Za-z\d-]{2,60}\s*$"
    r"|(?<=\S) +\^(?:(?=[a-z]*\d)[a-z\d]{6}|[a-z][a-z\d]*(?:-[a-z\d]+)+)\s*$"
)
"""An Obsidian block id, such as `^a1b2c3`. Inside a sentence it must not look like a version range or a pattern."""
LOGSEQ_PROPERTY = lazy(r"\s*(?:id|collapsed|logseq\.[\w.-]+):: \S+\s*$")
RECORD_SEPARATOR = "§"
"""Hermes puts it on a line between two memories."""


def unwrapped_note(text: str) -> str:
    """Return a note in composed Unicode (NFC), and without the `markdown` fence that an agent put around all of it."""
    text = unicodedata.normalize("NFC", text)
    if "```" not in text and "~~~" not in text:
        return text
    lines = text.split("\n")
    filled = [number for number in range(header_length(lines), len(lines)) if lines[number].strip()]
    if len(filled) > 1 and CHAT_OPENING.match(lines[filled[0]]):
        lines[filled.pop(0)] = ""
    opening = WRAPPER.match(lines[filled[0]]) if filled else None
    if not opening:
        return text
    first, last = filled[0], filled[-1]
    inside, fence = lines[first + 1 : last], opening[1]
    if not (opening[2] or _looks_like_note(inside)):
        return text
    is_closed_last = lines[last].startswith(fence) and not lines[last].strip().strip(fence[0])
    if is_closed_last and not _leaves_fence_open(inside):
        lines[first] = lines[last] = ""
    elif _is_never_closed(lines[first + 1 :], fence):
        lines[first] = ""
    else:
        return text
    return "\n".join(lines)


def _looks_like_note(lines: list[str]) -> bool:
    """Tell whether a fence with no language holds Markdown: a heading or front matter first, and then more of it."""
    opens_as_note = header_length(lines) or "".join(lines[:1]).startswith(("# ", "## "))
    return bool(opens_as_note) and any(line.startswith(("- ", "* ", "## ", "**")) for line in lines[1:])


def _is_never_closed(below: list[str], fence: str) -> bool:
    """Tell whether every fence below a wrapper's opening line belongs to a code block of the note."""
    first_fence = next((line for line in below if line.startswith(fence)), "")
    return first_fence.strip() != fence and not _leaves_fence_open(below)


def _leaves_fence_open(lines: list[str]) -> bool:
    return code_lines([*lines, "end"])[-1]


def cleaned(lines: list[str]) -> list[str]:
    """Return the lines without comments, private text, memdraft's own output and the marks of note-taking tools."""
    text = "\n".join(lines)
    if "<!--" in text:
        lines = PROTOCOL.sub(lambda match: "\n" * match[0].count("\n"), without_exports(text)).split("\n")
        lines = _without_own_entries(lines)
    lines = without_hidden(lines)
    if "<rule>" in text:
        lines = _rule_tags_as_fences(lines)
    if ":::" in text or "!!! " in text or "???" in text:
        lines = _admonitions_as_callouts(lines)
    if "]: " in text and text.count("][") + text.count("[^") <= MAX_DEFINED:
        lines = _with_definitions_in_place(lines)
    return outside_fences(lines, _plain)


def _plain(line: str) -> str:
    if LONE_TAG.match(line) or LINE_COMMENT.match(line) or (":: " in line and LOGSEQ_PROPERTY.match(line)):
        return ""
    if line.strip() == RECORD_SEPARATOR:
        return "######"  # A heading without words parts the two, and names neither.
    if "^" in line:
        line = BLOCK_ID.sub("", line)
    if line.startswith("|") and "`" in line:  # The parser would end the cell there, and drop the row's last.
        line = CODE_SPAN.sub(lambda span: re.sub(r"(?<!\\)\|", r"\\|", span[0]), line)
    return line if line.isascii() else OTHER_BULLET.sub(r"\1- ", line.replace("\xa0", " "))


def _admonitions_as_callouts(lines: list[str]) -> list[str]:
    """Rewrite `:::warning` and `!!! warning` blocks as quotes that open with `[!NOTE]`."""
    rewritten, mark = [], ""
    for line, is_code in zip(lines, code_lines(lines), strict=True):
        is_indented = mark.startswith(("!", "?"))
        if opening := None if is_code else ADMONITION.match(line):
            mark = opening[1]
            rewritten.append(f"> [!NOTE] {opening[2] or ''}")
        elif not is_code and re.fullmatch(r":{3,}\s*", line):
            mark = ""
            rewritten.append("")
        elif is_indented and line[:1].strip():
            mark = ""
            rewritten.append(line)
        elif mark:
            rewritten.append("> " + (re.sub(r"^(?: {1,4}|\t)", "", line) if is_indented else line))
        else:
            rewritten.append(line)
    return rewritten


def _with_definitions_in_place(lines: list[str]) -> list[str]:
    """Put each link's target and each footnote where it is used, since a memory leaves its note."""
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
    """Blank the entries that memdraft wrote. A note may also be a destination, as `AGENTS.md` can."""
    kept, start = list(lines), None
    for number, (line, code) in enumerate(zip(lines, code_lines(lines), strict=True)):
        own = None if code else OWN_COMMENT.match(line)
        if own and start is not None:
            kept[start : number + 1] = [""] * (number + 1 - start)
        if own or line[:1].strip():
            start = number if line.startswith(("- [", "* [")) else None
    return kept


def _rule_tags_as_fences(lines: list[str]) -> list[str]:
    """Fence the YAML that some Cursor rules hold between `<rule>` tags."""
    fences = {"<rule>": "~~~~~~yaml", "</rule>": "~~~~~~"}
    return outside_fences(lines, lambda line: fences.get(line.strip(), line))
