"""Find a password that looks like any other word, and is known only by being stated as one."""

import re
from collections.abc import Iterator

from .credential_words import CODE_NAMES, GROUPED_NAMES, SETTING_NAMES
from .spans import Span, occurrences, pattern
from .values import is_placeholder, is_stock, reads_as_words

RULE = "stated-password"

_OWNER = r"(?: \([^()\n]{1,40}\)| (?:for|of|on|in|to|at|für|de|del|do|da|du|voor|от|для)(?: [^\s.,;:]{1,30}+){1,7}?)?"
_IS = (
    r"(?: (?:is|was|ist|lautet|est|es|è|é|är|er|now|still|just|simply|literally|currently|always|remains"
    r"|(?:set|changed|reset) to)\b){1,3}:?|'s| ?[:=：是为は는은—→]|\n *value:"
    r"""|,? (?:just )?(?:type|enter|give it|answer(?: with)?)(?= [`"'])"""
)
_LINK = rf"(?:[ьяи]|o|(?<=code)s| codes?)?\**{_OWNER}(?:{_IS})\** ?"
_QUOTED = r"""[`"'“«「](?P<quoted>[^\W\d_][^`"'”»」\n]{4,200})[`"'”»」](?!\w)"""
_END = r"""(?=[.,;!)]?(?:\n|\Z)|[.,;] |[`"'&]| \(| and | for now| by the| です)"""
_WORDS = rf"(?P<bare>[A-Za-z][a-z]{{2,}}+(?:[- ][a-z]{{3,}}+){{0,6}}?){_END}"
_DIGITS = r"""[`"']?(?P<digits>\d{4,12}+)(?!\w|[.,]\d| (?:bit|byte|char|iter|sec))"""
_BLOCK = r"\**:\**\n{1,2}(?: {4}|```\w{0,9}\n)(?P<quoted>[A-Za-z][a-z -]{5,60})(?:\n```|\n\n|\n?\Z)"
_GROUP = r"[A-Za-z\d]{4,6}+"
_GROUPS = (
    rf"s?(?: seed| secret| key)?\**{_OWNER}(?:{_IS}|(?=\n))[\s*`]{{1,12}}+(?:text\n|- )?"
    rf"(?P<groups>{_GROUP}[- ]{_GROUP}(?:(?:[- ]|, |\n(?:- )?){_GROUP}){{0,60}})(?![\w-])"
)
_VALUE_FIRST = rf"{_QUOTED} (?:as|is|for) (?:the|its|your|our) (?:[\w-]{{1,20}} ){{0,3}}\Z"
_OTHER_THING = r"[\w-]| (?:field|input|column|policy|hash|manager|reset|prompt)"
_GRAMMAR = (
    r".*(?:ed|ly|ing|tion)|from|with|that|this|when|what\w*|only|never|always|into|than|then|your|their|each|every|same"
    r"|also|once|after|before|until|unless|kept|sent|read|must|least|most|more|both|very|just|over|under|through"
)
_DESCRIPTION = (
    r".*(?:ed|ing|ble|ive|al|(?<!f)ly|ory|ent|ant|ous|less|ful|ic|tion"
    r"|where|text|only|word|words|side|time|based|free|proof)"
    r"|unknown|written|chosen|forgotten|broken|stolen|hidden|shown|missing|strong|longer|shorter|weaker|simple|random"
    r"|unique|private|correct|incorrect|insecure|unsafe|enough|temporary|ordinary|unset|absent|string|number|varchar"
    r"|boolean|secure|secret|blank|expired|obsolete|complex|bcrypt|scrypt|keyring|keychain|bitwarden|lastpass|keepass"
    r"|opaque|rewritten|overwritten|unnecessary|necessary|redundant|separate|similar|legacy|current|reset|lowercase"
)


def find_stated(text: str, low: str, names: list[str]) -> Iterator[Span]:
    """Yield each word, phrase or number that is given for one of `names`. `low` is the text in lower case."""
    for name in names:
        for at in occurrences(low, name):
            if name in GROUPED_NAMES and (code := _after(_GROUPS, text, at + len(name))) and _is_code(code["groups"]):
                yield *code.span("groups"), RULE, code["groups"]
                continue
            match = _statement(text, name, at)
            kind = match.lastgroup if match else None
            if match and kind and (kind == "digits" or _could_be_password(match[kind], kind == "quoted")):
                yield *match.span(kind), RULE, match[kind]


def _statement(text: str, name: str, at: int) -> re.Match[str] | None:
    """Match the statement that gives a value for the name at `at`. Its last group is the value."""
    end = at + len(name)
    if name.isascii() and text[at - 1 : at].isalpha() and len(name) < 7:
        return None  # The name is the end of another word.
    if name in CODE_NAMES:
        is_hardware = text[at:end] in ("pin", "Pin") and not text.startswith((" code", ":"), end)
        return None if is_hardware else _after(_LINK + _DIGITS, text, end)
    if name in GROUPED_NAMES:
        return None
    if name in SETTING_NAMES:
        return _after(r"=(?P<bare>[a-z]{8,}+)(?![\w(\[]|\.\w)", text, end)
    if name == "pass:":
        return _after(f" {_WORDS}", text, end) if text[max(at - 3, 0) : at].endswith(("\n", "- ")) or not at else None
    if name == ".login(":
        return _after(rf"""["'][^"'\n]{{1,80}}["'], ?{_QUOTED}""", text, end)
    if match := _after(f"{_LINK}(?:{_QUOTED}|{_WORDS}|{_DIGITS})", text, end) or _after(_BLOCK, text, end):
        return match
    if match := _after(r"=(?P<bare>[a-z]{8,}+)(?= [a-z])", text, end):
        return match
    if pattern(r"(?:with|using|and|,) (?:the )?\Z").search(text, max(at - 12, 0), at):
        return _after(f" {_QUOTED}", text, end)
    if _after(_OTHER_THING, text, end):
        return None
    return pattern(_VALUE_FIRST, unicode=True).search(text, max(at - 120, 0), at)


def _after(source: str, text: str, at: int) -> re.Match[str] | None:
    return pattern(source, unicode=True).match(text, at)


def _is_code(value: str) -> bool:
    """Tell whether a row of short groups is a generated code, and not words, years or a placeholder."""
    groups = pattern(r"\w+").findall(value)[:4]
    if len(groups[0]) != len(groups[1]) or is_placeholder(value) or pattern(r"20\d\d.20\d\d\b").match(value):
        return False
    return all(group.isdigit() for group in groups[:2]) or not all(map(reads_as_words, groups))


def _could_be_password(value: str, is_quoted: bool) -> bool:
    """Tell whether a value is neither code, a message nor a word that describes a password."""
    if is_placeholder(value) or is_stock(value) or not pattern(r"[A-Za-z]?[a-z -]+").fullmatch(value):
        return False
    low = value.lower()
    if "password" in low:
        return False
    parts = low.replace("-", " ").split()
    if len(parts) == 1:
        return len(value) > 5 and not pattern(_DESCRIPTION).fullmatch(low)
    if " " in value and not is_quoted:
        return len(parts) > 3 and not any(_is_grammar(part) for part in parts)
    return value == low and len(parts) > 2


def _is_grammar(word: str) -> bool:
    """Tell whether a word shows that a row of words is a sentence, and not a passphrase of unrelated nouns."""
    return len(word) < 4 or pattern(_GRAMMAR).fullmatch(word) is not None
