"""A value given for a secret's name: by assignment, flag, tag, table row or sentence."""

from collections.abc import Iterator

from .spans import Span, occurrences, pattern

_LINK = (
    r"""\w{0,24}+(?P<close>(?:\\?["'`*\]]){0,3}+)(?:"""
    r"(?P<sign>(?:: ?(?:str|string) )?[ \t]{0,40}+(?::=|=>|[:=|>]|\x7f)(?:\*\*)?[ \t]{0,40}+|\n *value: +)"
    r"|(?P<verb>(?: (?:for|of|on|to|in)(?: [^ \n]{1,40}+){1,4}?)?"
    r"(?:\s+(?:is|was|to|now|still|set|changed|reset|been|has|just)\b){1,4}:?\s+|(?: (?:for|of|on) [^:\n]{1,40}:|,)? +))"
)
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_BARE = r"""(?:[^\s"`&;,|<\\]|\\(?![n"])|[&;,](?![\w ]{1,24}=|\s)|[|<](?![/\s]))++"""
_NAME_CHARS = "abcdefghijklmnopqrstuvwxyz0123456789_-."


def find_assigned(text: str, low: str, keywords: list[str]) -> Iterator[Span]:
    for keyword in keywords:
        read_to = 0
        for at in occurrences(low, keyword):
            if at >= read_to and (link := pattern(_LINK).match(low, at)):
                start, end = _value_at(text, link.end())
                if text[start - 1] not in _QUOTES or end - start > 200:
                    read_to = end
                if end - start >= 4 and (rule := _judge(text, low, at, link.span("close"), start, end)):
                    yield start, end, rule, text[start:end]


def _value_at(text: str, start: int) -> tuple[int, int]:
    """The bounds of a quoted or bare value, less the punctuation of the sentence around it."""
    start += text.startswith("**", start) * 2 + text.startswith('\\"', start)
    if closer := _QUOTES.get(text[start : start + 1]):
        start += 1
        if quoted := pattern(rf"(?:[^{closer}\n\\]|\\(?!{closer}[,}}]).){{0,8000}}+(?=\\?{closer})").match(text, start):
            return quoted.span()
    word = text[start : start + 8].split(None, 1)[:1]
    if not word or len(word[0]) < 4 or not (bare := pattern(_BARE).match(text, start)):
        return start, start
    return start, start + len(trim(bare[0]))


def trim(value: str) -> str:
    value = value.rstrip(".,:;'").removesuffix("**").removesuffix("-->")
    while value[-1:] in (")", "]", "}", ">") and "([{<"[")]}>".index(value[-1])] not in value[:64] and len(value) < 512:
        value = value[:-1].rstrip(".,:;'")
    return value


def _judge(text: str, low: str, at: int, close: tuple[int, int], start: int, end: int) -> str | None:
    value, link = text[start:end], low[close[1] : start]
    quoted = text[start - 1] in _QUOTES
    if value.isalpha() and value[1:].islower() and len(value) < 16 and "pass" not in low[at : at + 4]:
        return None
    from .names import kind_of, rule_for
    from .values import is_key

    name = _name(text, low, at, close[0])
    sign = link.strip(" \t\"'`*\\")
    if sign in ("", ",", "\x7f") and not name.startswith("--"):
        # Nothing says that the next word is the value, so its looks must.
        if sign == "," and not (quoted and close[0] < close[1]):
            return None
        if kind_of(name) == "password" and name[-4:].lower() != "pass":
            spelt = any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and " " not in value
            return rule_for(name, value) if spelt and (quoted or "-" not in value or is_key(value)) else None
        return rule_for(name, value) if is_key(value, shortest=20) else None
    is_setting = link == "=" and (
        name.isupper() or name.startswith("--") or low[at - len(name) - 1 : at].count(";") > 0
    )
    is_literal = (
        quoted and text[start - 1] != "`" and sign in ("=", ":", ":=", "=>", "", "is") and not _is_message(value, sign)
    )
    certain = (
        is_literal
        or (is_setting and "(" not in value and "[" not in value)
        or link == ">"
        and text[end : end + 2] == "</"
    )
    if " " in value and not is_literal:
        return None
    return rule_for(name, value, certain)


def _is_message(value: str, sign: str) -> bool:
    """As in `password: "Password is required"`."""
    words = value.lower().split()
    return not value.isascii() or (len(words) > 1 and (value[0].isupper() or "password" in words or sign == ""))


def _name(text: str, low: str, at: int, end: int) -> str:
    """The name that the keyword at `at` is part of, with the word before it if it is a word alone: `API key`."""
    lead = low[max(at - 40, 0) : at]
    rest = lead.rstrip(_NAME_CHARS)
    if rest == lead and lead.endswith(" "):
        rest = lead[:-1].rstrip(_NAME_CHARS)
    return text[at - len(lead) + len(rest) : end].strip()
