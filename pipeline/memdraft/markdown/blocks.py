"""Parse Markdown into blocks with their line spans, and write blocks back as tidy Markdown."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from memdraft.errors import FileError
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import unbolded

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

MAX_NESTING = 60
NAMES = {"bullet_list": "list", "ordered_list": "steps", "list_item": "item", "blockquote": "quote", "tr": "row"}
WRAPPERS = {f"{name}_{end}" for name in ("paragraph", "thead", "tbody", "th", "td") for end in ("open", "close")}
RULE_END = lazy(r"[-=*_](?<![^\s>*_=-].)[ \t]*+(?:\n|\Z)")
"""The end of a line that may be a thematic break or a heading's underline."""


class Block(NamedTuple):
    """Holds one block of Markdown, with its first and last line."""

    kind: str
    """heading, paragraph, code, list, steps, item, quote, table, row, rule or comment. A row's cells are paragraphs."""
    first: int
    last: int
    text: str = ""
    children: tuple["Block", ...] = ()
    level: int = 0
    """A heading's level, or the number that a list of steps starts at."""


@cache
def _parser(unneeded: tuple[str, ...], comments: bool) -> "MarkdownIt":
    """Build a parser of blocks only. HTML and link definitions stay paragraphs, so that no line goes unseen."""
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import html_block

    def comment(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        opens = state.src.startswith("<!--", state.bMarks[line] + state.tShift[line])
        return opens and html_block(state, line, end, silent)

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 2}).enable("table")
    if comments:
        parser.block.ruler.before("html_block", "comment", comment, {"alt": ["paragraph", "blockquote"]})
    return parser.disable(["inline", "text_join", "normalize", "html_block", "reference", *unneeded])


def _unneeded(text: str) -> tuple[str, ...]:
    """Name the rules that cannot match anywhere in a text. The parser would try each on every line."""
    has_rule = RULE_END.search(text)
    needed = {
        "table": "|" in text,
        "blockquote": ">" in text,
        "fence": "```" in text or "~~~" in text,
        "hr": has_rule,
        "lheading": has_rule,
    }
    return tuple(rule for rule, possible in needed.items() if not possible)


def parse_blocks(path: str, text: str, *, comments: bool = False) -> tuple[Block, ...]:
    """Parse a text into its top-level blocks. With `comments`, an HTML comment that opens a line is a block."""
    stack: list[list[Block]] = [[]]
    opened: list[Token] = []
    for token in _parser(_unneeded(text), comments).parse(text):
        if token.type in WRAPPERS:
            continue
        if token.nesting == 1:
            if token.level >= MAX_NESTING:
                line = token.map[0] + 1 if token.map else None
                raise FileError(path, "lists or quotes are nested too deep to read. Flatten them.", line)
            opened.append(token)
            stack.append([])
        elif token.nesting == -1:
            children = stack.pop()
            stack[-1].append(_closed(opened.pop(), children))
        else:
            stack[-1].append(_leaf(token))
    return tuple(stack[0])


def _leaf(token: "Token") -> Block:
    start, end = token.map or (0, 0)
    if token.type == "html_block":
        return Block("comment", start + 1, end, token.content)
    if token.type in ("inline", "hr"):
        return Block("paragraph" if token.type == "inline" else "rule", start + 1, end, token.content)
    return Block("code", start + 1, end, fenced(token.content, token.info))


def _closed(token: "Token", children: list[Block]) -> Block:
    name = token.type.removesuffix("_open")
    start, end = token.map or (0, 0)
    if name == "heading":
        return Block(name, start + 1, end, " ".join(children[0].text.split()), level=int(token.tag[1]))
    last = children[-1].last if children else start + 1
    return Block(NAMES.get(name, name), start + 1, last, "", tuple(children), int(token.attrs.get("start", 1)))


def fenced(code: str, info: str = "") -> str:
    """Wrap code in a fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    body = code.rstrip("\n")
    return f"{fence}{info.strip().replace('`', '')}\n{body}\n{fence}"


def to_markdown(blocks: Sequence[Block]) -> str:
    """Write blocks as Markdown that can stand anywhere: fences are closed, and headings are bold lines."""
    if len(blocks) < 2:
        return _markdown(blocks[0]) if blocks else ""
    parts: list[str] = []
    previous = ""
    for block in blocks:
        if text := _markdown(block):
            tight = previous == "paragraph" and block.kind in ("list", "steps", "code") and block.level <= 1
            parts += ["\n" if tight else "\n\n", text]
            previous = block.kind
    return "".join(parts[1:])


def _markdown(block: Block) -> str:
    if block.kind in ("list", "steps"):
        return "\n".join(_items(block))
    if block.kind == "table":
        return _table(block.children)
    if block.kind == "quote":
        return "\n".join(f"> {line}".rstrip() for line in to_markdown(block.children).split("\n"))
    if block.kind == "heading":
        return f"**{unbolded(block.text)}**" if block.text else ""
    return to_markdown(block.children) if block.children else block.text


def _items(block: Block) -> Iterator[str]:
    for number, item in enumerate(block.children, block.level):
        marker = f"{number}. " if block.kind == "steps" else "- "
        yield (marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), to_markdown(item.children))).rstrip()


def _table(rows: Sequence[Block]) -> str:
    lines = ["| " + " | ".join(cell.text.replace("|", "\\|") for cell in row.children) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0].children), *lines[1:]])
