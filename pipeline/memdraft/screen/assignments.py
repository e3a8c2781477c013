"""Find values that are given for a secret's name: by assignment, flag, tag, sentence or table column."""

from collections.abc import Callable, Iterator
from functools import cache

from .detectors import KEYWORDS
from .spans import Span, occurrences, pattern

# From a keyword to its value: the rest of the name, closing quotes, then a sign, a verb or only a space.
_LINK = (
    r"""\w{0,24}+((?:\\?["'`*\]]){0,3}+)(?:"""
    r":\**\n{1,2}(?: {4}|```\w{0,9}\n)(?=\S{1,200}+(?:\n|\Z))|\((?=[\"'])"
    r"|(?:: ?(?:str|string) )?[ \t]{0,40}+(?::=|=>|[:=|>]|\x7f)(?:\*\*)?[ \t]{0,40}+|\n *value: +"
    r"|(?: (?:for|of|on|to|in)(?: [^ \n]{1,40}+){1,4}?)?"
    r"(?:\s+(?:is|ist|was|to|now|still|set|changed|reset|been|has)\b){1,4}:?\s+"
    r"|(?: (?:for|of|on) [^:\n]{1,40}:|,)? +)"
)
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_BARE = r"""(?:[^\s"`&;,|<\\]|\\(?![n"])|[&;,](?![\w ]{1,24}=|\s)|[|<](?![/\s]))++"""
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_NAME_CHARS = "abcdefghijklmnopqrstuvwxyz0123456789_-."
_SHORTEST = 4
_LONGEST_READ_TWICE = 200


def find_assigned(text: str, low: str, keywords: list[str]) -> Iterator[Span]:
    """Yield each secret that follows a name with one of `keywords` in it. `low` is `fold(text)`."""
    for keyword in keywords:
        read_to = 0
        for at in occurrences(low, keyword):
            if at < read_to or not (link := pattern(_LINK).match(low, at)):
                continue
            start, end = _value_at(text, link.end())
            if end - start > _LONGEST_READ_TWICE or text[start - 1] in "=:>|":
                read_to = end
            opening_quote = text[link.end() : start].lstrip("br")
            joint = low[link.start(1) : link.end()] + opening_quote
            value = text[start:end]
            if _is_worth_judging(keyword, value, joint):
                name = _name(text, low, at, link.start(1))
                if rule := _judge()(name, joint, value, text[end : end + 2]):
                    yield start, end, rule, value


@cache
def _judge() -> Callable[[str, str, str, str], str | None]:
    """Return `rule_for_link`, which is imported only once a value is worth judging."""
    from .values import rule_for_link

    return rule_for_link


def _is_worth_judging(keyword: str, value: str, joint: str) -> bool:
    """Tell whether a value could be a secret. An ordinary word can at most be a password."""
    if len(value) < _SHORTEST:
        return False
    ordinary = len(value) < 16 and value.replace("-", "").replace("_", "").replace("/", "").isalpha()
    may_be_password = keyword in ("pass", "pw") and not joint.isspace()
    has_inner_capital = value[1:] != value[1:].lower()
    return not ordinary or may_be_password or has_inner_capital


def _value_at(text: str, start: int) -> tuple[int, int]:
    """Return the bounds of the quoted or bare value at `start`."""
    start += next((len(mark) for mark in ("**", "\\", "b", "r") if _opens(text, start, mark)), 0)
    if closer := _QUOTES.get(text[start : start + 1]):
        start += 1
        inside = rf"(?:[^{closer}\n\\]|\\(?!{closer}[,}}]).){{0,8000}}+(?=\\?{closer})"
        if quoted := pattern(inside).match(text, start):
            return quoted.span()
    word = text[start : start + 40].partition(" ")[0]
    if word.isalpha() and len(word) < 40:
        return start, start + len(word)
    bare = pattern(_BARE).match(text, start)
    return start, start + len(_trim(bare[0]) if bare else "")


def _opens(text: str, at: int, mark: str) -> bool:
    return text.startswith(mark if mark == "**" else (mark + '"', mark + "'"), at)


def _trim(value: str) -> str:
    """Leave out the punctuation of the sentence around a bare value."""
    value = value.rstrip(".,:;'").removesuffix("**").removesuffix("-->")
    unopened = "".join(closer for closer, opener in _OPENERS.items() if opener not in value)
    return value.rstrip(".,:;'" + unopened)


def _name(text: str, low: str, at: int, end: int) -> str:
    """Return the name that holds the keyword at `at`, with the word before it if it stands alone: `API key`."""
    lead = low[max(at - 40, 0) : at]
    rest = lead.removesuffix(" ").rstrip(_NAME_CHARS)
    start = at - len(lead) + len(rest)
    return text[start - rest.endswith(";") : end].strip()


def find_in_columns(text: str) -> Iterator[Span]:
    """Yield each secret in a table column headed "Password", "API key" or the like."""
    columns: dict[int, str] = {}
    previous, start = "", 0
    for line in text.split("\n"):
        if "|" not in line:
            columns = {}
        elif "-" in line and not line.strip("|-: \t>"):
            columns = _secret_columns(previous)
        elif columns:
            yield from _secret_cells(line, start, columns)
        previous, start = line, start + len(line) + 1


def _secret_columns(header: str) -> dict[int, str]:
    return {
        index: cell.strip()
        for index, cell in enumerate(header.split("|"))
        if len(cell) < 200 and any(keyword in cell.lower() for keyword in KEYWORDS)
    }


def _secret_cells(row: str, start: int, columns: dict[int, str]) -> Iterator[Span]:
    from .values import rule_for

    for index, cell in enumerate(row.replace("\\|", "\\/").split("|")):
        value = cell.strip(" \t").removeprefix("**").removesuffix("**").strip("`\"'")
        is_candidate = index in columns and len(value) > 3 and " " not in value
        if is_candidate and (rule := rule_for(columns[index], value)):
            at = cell.index(value)
            yield start + at, start + at + len(value), rule, value
        start += len(cell) + 1
