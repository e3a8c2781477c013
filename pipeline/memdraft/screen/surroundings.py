"""Find a value that looks like a secret near a word that means credentials, however the sentence goes.

The less a value looks like a secret, the plainer and the nearer the word must be. `NEEDS` holds that scale.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from . import credential_words as words
from .shapes import Shape, shape_of
from .spans import Span, pattern

RULE = "near-credential"


class Cue(IntEnum):
    """How plainly some text speaks of credentials."""

    NONE = 0
    ACCESS = 1
    KEY = 2
    LOGIN = 3


NEEDS = {
    Shape.GENERATED: Cue.ACCESS,
    Shape.STRONG_PASSWORD: Cue.ACCESS,
    Shape.ONE_CASE: Cue.KEY,
    Shape.HASH: Cue.KEY,
    Shape.PASSWORD: Cue.LOGIN,
    Shape.WEAK_PASSWORD: Cue.LOGIN,
}

_CHAR = r"[\w!@#$%^&*+~?./\\-]"
_CANDIDATE = rf"(?<!{_CHAR})(?={_CHAR}*?[\d!@#$%^&]|{_CHAR}{{16}}){_CHAR}{{6,}}+(?:==?+(?![\w$]|[\"'][\w$]))?"
_NAME_PART = r"[A-Z]?[a-zà-ÿ]+|[A-Z]+(?![a-z])"
_ENTRY_KEY = r"\| (?:key|type|parent):[\w :./@+#-]{0,99}$"
_NEW_ITEM = r"[-+ ]?[ \t>]*+(?:[-*+] |\d{1,9}[.)] |#{1,6} |\||<!--)"
_OWN_RECORD = r"""[-+]?\s*(?:<!-- ref:\d+ \| |\{"id": "[^"]{1,200}", "state": ")"""
_REPLACED_ID = r"\| replaces:(?:[a-z\d]+-){1,8}[\da-f]{8}$"
# What stands before a place or a user's name, and what stands before a value that is being given.
_PLACE = (
    r"(?i)(?:\b(?:on|in|at|of|for|after|since|before|against|via|inside|under|into|named|called|host|user|role)"
    r"|\b(?:field|column|name|file|variable|property|label|selector)(?: is)?|\s-[hdun]|--(?:host|user|name)"
    r"|(?:secret|credentials?)[-_]?(?:name|ref):|^\W*(?:user|username|host|name|database):)[ =][`\"']?$"
)
_GIVEN = (
    r"(?i)(?:[:=/|(,→]|[^\x00-\x7f]|\b(?:is|was|to|with|now|ist|est|es|use|using|try|enter|type|echo)|\s-\w+|^)"
    r"[\s*`\"']*$"
)
_USER_AND_PASSWORD = r"(?:[\w.-]+@[\w.-]+|(?!src|lib|feat|fix|docs|chore)[a-z_]+)[/%](?!\d\d)([^/]+)"
_PINNED_TO_COMMIT = r"[\w.-]++/[\w./-]++@[0-9a-f]{40}\.?"
_NUMBERED_NAME = r"[a-z-]+-\d{1,2}|[a-z]+_\d+|[A-Za-z]+\d|[a-z]+[A-Z][A-Za-z]+\d[A-Z][A-Za-z]+"
_SECRET_KEY = r"(?i)(?:api|signing|access|auth|master|encryption|admin|bot)[-_ ]?(?:key|token)(?: is|\W*[=:].*)\W*$"
_SECRET_URL = r"(?i)hook|/(?:token|key|secret|reset|invite)s?/"
_REACH = 160
_CLOSE = 40
_LINES_ABOVE = 8


def find_near_credentials(text: str) -> Iterator[Span]:
    """Yield each value whose looks and surroundings together make it a secret."""
    lines = text.split("\n")
    offset = 0
    for number, line in enumerate(lines):
        for start, end, shape in _values(line):
            if _is_secret(lines, number, start, end, shape):
                yield offset + start, offset + end, RULE, line[start:end]
        offset += len(line) + 1


def _values(line: str) -> Iterator[tuple[int, int, Shape]]:
    """Yield the bounds and the shape of each word in a line that could be a secret."""
    for match in pattern(_CANDIDATE).finditer(line):
        for value in _readings(line, *match.span()):
            if shape := shape_of(value):
                start = match.start() + match[0].index(value)
                yield start, start + len(value), shape
                break


def _readings(line: str, start: int, end: int) -> Iterator[str]:
    """Yield the parts of a word that could be the value, the most likely first."""
    word, following = line[start:end], line[end : end + 1]
    if following == "=":
        word = word.rpartition("&")[0]  # What follows is the name of a parameter.
    if following in ("(", "[") and pattern(r"[\w.]+").fullmatch(word):
        return
    if "@" in word and pattern(_PINNED_TO_COMMIT).fullmatch(word):
        return
    word = word.removeprefix("-p").removeprefix("-hp").lstrip("*_.").rstrip("*_.?\\")
    if "@" in word:
        word = pattern(r"@(?:tcp|localhost|[a-z\d-]++(?:\.[a-z\d-]++)+)(?:/.*)?$").sub("", word)
    if login := pattern(_USER_AND_PASSWORD).fullmatch(word):
        yield login[1]
    yield word
    if word[:1] in ("$", "!", "#", "@") and pattern(r"\w[!@#%^&*]").search(word):
        yield word[1:]
    if word.startswith("//") and pattern(_SECRET_URL).search(line, max(start - _CLOSE, 0), end):
        yield from (part for part in pattern(r"[/?]").split(word) if len(part) >= 20)


def _is_secret(lines: list[str], number: int, start: int, end: int, shape: Shape) -> bool:
    line = lines[number]
    before, after = line[max(start - _REACH, 0) : start], line[end : end + _REACH]
    if pattern(_OWN_RECORD).match(line) or _is_labelled_harmless(before, after, shape):
        return False
    if pattern(_REPLACED_ID).search(line, max(start - _CLOSE, 0), end):  # A memory's id, in a bullet's marks.
        return False
    if shape <= Shape.PASSWORD and _is_entry_key(before, line[start:end], after):
        return False
    is_given = pattern(_GIVEN).search(before[-12:]) or cue_in(before[-12:]) >= NEEDS[shape]
    is_often_a_name = _is_often_a_name(line[start:end], shape)
    if is_often_a_name and not is_given:
        return False
    needed = NEEDS[shape]
    if needed is Cue.LOGIN and _is_paired_with_user(before) and not is_often_a_name:
        needed = Cue.ACCESS if shape is Shape.PASSWORD else Cue.KEY
    if is_given and pattern(_SECRET_KEY).search(before[-32:]):
        return True
    is_like_an_id = is_often_a_name and shape is Shape.HASH
    if cue_in(before[-2 * _CLOSE :] if is_like_an_id else f"{before} {after}") >= needed:
        return True
    stands_alone = len(before.split()) + len(after.split()) < 8
    if shape < Shape.STRONG_PASSWORD and not stands_alone:
        return False
    return any(cue_in(other[-2 * _REACH :]) >= needed for other in _lines_around(lines, number))


def _is_entry_key(before: str, word: str, after: str) -> bool:
    """Tell whether a word is the name of a keyed entry, in a bullet's marks or before its value."""
    if "<!-- source:" in before:
        return pattern(_ENTRY_KEY).search(before) is not None
    return after.startswith(" = ") and before in ("", "- ") and not word.isalnum()


def _is_often_a_name(value: str, shape: Shape) -> bool:
    """Tell whether it is shaped like a commit, a UUID, `worker-02` or `address2`, which notes are full of."""
    if shape is Shape.HASH:
        return len(value) in (36, 40)
    return shape <= Shape.PASSWORD and pattern(_NUMBERED_NAME).fullmatch(value) is not None


def _is_paired_with_user(before: str) -> bool:
    """Tell whether the text ends like the first half of `admin / secret` or `("admin", "secret")`."""
    return pattern(r"""\w(?:[`"']? / [`"']?|:|["'], ?["'])$""").search(before[-8:]) is not None


def _is_labelled_harmless(before: str, after: str, shape: Shape) -> bool:
    """Tell whether the nearest word that names the value calls it an id, a hash or the like."""
    if shape is Shape.STRONG_PASSWORD or (shape is Shape.PASSWORD and _is_paired_with_user(before)):
        return False
    if pattern(r"(?:sha\d+[:-]|ssh-\w+ |[@#]|arn:\S*)$").search(before[-100:]):
        return True
    if shape < Shape.GENERATED and pattern(_PLACE).search(before[-24:]):
        return True
    nearest = _name_parts(before[-_CLOSE - 20 :])[::-1][:4]
    for index, word in enumerate(nearest):
        if cue_in(word) >= Cue.KEY:
            qualifier = nearest[index + 1 : index + 2]
            return word in ("key", "keys", "token") and bool(words.KINDS_OF_KEY.intersection(qualifier))
        if word in words.HARMLESS_WORDS:
            return "session" not in nearest and "secret" not in nearest
    return shape is Shape.HASH and not words.HARMLESS_WORDS.isdisjoint(_name_parts(after[:24])[:3])


def _lines_around(lines: list[str], number: int) -> Iterator[str]:
    """Yield the lines that tell what a line is about: its wrapped neighbours, parents, heading or table header."""
    new_item = pattern(_NEW_ITEM)
    if number + 1 < len(lines) and not new_item.match(lines[number + 1]):
        yield lines[number + 1][:_REACH]
    is_wrapped = not new_item.match(lines[number])
    indent = _indent(lines[number]) if len(lines[number].split(maxsplit=4)) < 5 else 0
    for index in range(number - 1, max(number - _LINES_ABOVE, 0) - 1, -1):
        line = lines[index].strip()
        if not line or line.startswith(("```", "~~~")):
            continue
        if line.startswith("<!--"):
            return
        if index and not line.strip("|-:= ") and len(line) > 2:  # It underlines a table's header or a heading.
            yield lines[index - 1]
        is_heading = line.startswith("#")
        is_label_of_list = _indent(lines[index]) < indent and line.count(" ") < 5
        indent = min(indent, _indent(lines[index]))
        if is_wrapped or is_heading or is_label_of_list or line.rstrip("*").endswith((":", "：", "?")):
            yield line
        if is_heading:
            return
        is_wrapped = False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _name_parts(text: str) -> list[str]:
    return [part.lower() for part in pattern(_NAME_PART).findall(text)]


@lru_cache(maxsize=1024)
def cue_in(text: str) -> Cue:
    """Return how plainly a text speaks of credentials."""
    low = pattern(words.OTHER_SENSES).sub(" ", text.lower())
    parts = {part for part in _name_parts(text) if part in low}
    parts.update(pattern(r"[a-z\d]+").findall(low))
    if pattern(words.USER_THEN_PASSWORD).search(low):
        return Cue.LOGIN
    scale = (
        (Cue.LOGIN, words.PASSWORD_STEMS, words.PASSWORD_WORDS),
        (Cue.LOGIN, words.LOGIN_STEMS, words.LOGIN_WORDS),
        (Cue.KEY, words.KEY_STEMS, words.KEY_WORDS),
        (Cue.ACCESS, words.ACCESS_STEMS, words.ACCESS_WORDS),
    )
    for cue, stems, whole_words in scale:
        if not parts.isdisjoint(whole_words) or any(stem in low for stem in stems):
            return cue
    return Cue.NONE
