"""Work on one line of Markdown: code spans, bold leads, first clauses, widths, token counts, ids and hashes."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from itertools import islice

from memdraft.lazy_regex import lazy

CODE_SPAN = lazy(r"(`(?<![`\\]`)`{0,3}+)(?!`)([^\n]{1,2000}?)(?<!`)\1(?!`)")
"""A code span: its backticks and its code."""
BOLD = lazy(r"(?<![A-Za-z0-9/\\])\*\*(?!\s|/[^*]{0,1000}/\*\*|[/.]\*)(?:[^*]|\*(?!\*)){1,1000}+(?<!\s)\*\*")
"""Text between a pair of `**` that is not a glob or a power."""
BOLD_LEAD = lazy(
    r"[^\w*`\[(\"']{0,4}\*\*(?=\S)((?>`[^`\n]{1,200}`|.){1,200}?)\*\*(?!\*)"
    r"(\s*[:：]|\s*[—–]|\s+--?(?=\s)|\.(?=\s|$))?\s*"
)
"""Bold text that opens a line, and the colon, dash or full stop after it."""
CAPITAL_FLAG = lazy(r"-(?<![\w-]-)[A-Z]\b")
CLAUSE_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\.\.)[.;!?] |: | [—–] | --? |—|[。；！：]"
SOFT_END = r",? (?=(?:because|since|so|but|otherwise|which|causing|allowing) )|，"
WORD = lazy(r"[^\W_]+")
STOP_WORDS = frozenset("a an and are as at be by for in is it of on or that the this to we with".split())
TITLE_WIDTH = 100
WIDE = "\u2e80"
"""The first of the Chinese, Japanese and Korean characters."""


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """Apply `change` to the text between code spans."""
    parts, position = [], 0
    for span in CODE_SPAN.finditer(text):
        parts += [change(text[position : span.start()]), span[0]]
        position = span.end()
    return "".join([*parts, change(text[position:])])


def unbolded(text: str) -> str:
    """Remove bold marks. Only pairs go: the stars of `2**8`, `**kwargs` and `**/dist` stay."""
    if "**" not in text:
        return text
    parts, position = [], 0
    for pair in BOLD.finditer(without_code(text)):
        parts += [text[position : pair.start()], text[pair.start() + 2 : pair.end() - 2]]
        position = pair.end()
    return "".join([*parts, text[position:]])


def without_code(text: str) -> str:
    """Replace each code span with as many letters, so that offsets stay the same."""
    return CODE_SPAN.sub(lambda match: "x" * len(match[0]), text) if "`" in text else text


def bold_lead(text: str) -> tuple[str, str] | None:
    """Split text that opens with a bold label or sentence into (lead, rest). A stressed word gives None."""
    match = BOLD_LEAD.match(text) if "**" in text[:6] else None
    if not match or match[1].count("`") % 2:
        return None
    lead, rest = match[1].strip(), text[match.end() :]
    is_punctuated = match[2] or lead[-1] in ":：.。!?"
    ends_line = not rest or "\n" in match[0]
    if is_punctuated or ends_line or (rest[0].isupper() and " " in lead):
        return lead.rstrip(":：.。 "), rest
    return None


def first_clause(text: str) -> tuple[str, str]:
    """Split a paragraph into (title, rest). No word is lost, and no cut falls in code, brackets or quotes."""
    head = _masked(text[: 4 * TITLE_WIDTH])
    whole = len(text) <= TITLE_WIDTH * 1.3
    for pattern, shortest, longest in ((CLAUSE_END, 18, 1.3), (SOFT_END, 30, 0 if whole else 1.2)):
        for match in re.finditer(pattern, head):
            title = text[: match.start()].rstrip()
            if width(title) >= shortest and len(title) <= TITLE_WIDTH * longest and _balanced(title):
                return title, text[match.end() :].lstrip()
    cut = head.rfind(" ", 0, TITLE_WIDTH)
    if len(text) <= TITLE_WIDTH * 1.8 or cut < 20:
        return text if text.endswith("..") else text.rstrip(".。:：; "), ""
    return text[:cut] + " …", text[cut + 1 :]


def _masked(text: str) -> str:
    whole = r'\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|“[^”]*”|（[^（）]*）|&#?\w+;'
    return re.sub(whole, lambda match: "x" * len(match[0]), without_code(text))


def _balanced(text: str) -> bool:
    return text.count("{") <= text.count("}") and text.count("(") <= text.count(")")


def width(text: str) -> int:
    """Count the columns that a text takes: a Chinese, Japanese or Korean character takes two."""
    return len(text) if text.isascii() else len(text) + sum(char >= WIDE for char in text)


def ellipsized(text: str, length: int) -> str:
    """Cut a longer text at the last space within `length` characters, and end it with an ellipsis."""
    return text if len(text) <= length else f"{text[:length].rsplit(' ', 1)[0]} …"


def slug(text: str, words: int = 6, width: int = 48) -> str:
    """Make a safe file name of lower-case words joined by hyphens. Accents go; other scripts stay."""
    text = text[:300].lower().replace("'", "").replace("’", "")
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))
    telling = (match[0] for match in WORD.finditer(text) if match[0] not in STOP_WORDS)
    found = list(islice(telling, words))
    while len(found) > 1 and len("-".join(found)) > width:
        found.pop()
    return "-".join(found)[:width]


def digest(*texts: str) -> str:
    """Hash texts so that wrapping, bold, a final full stop and case (except `-d` and `-D`) do not count.

    Stored ids and ledgers hold this hash, so it must never change.
    """
    normal = "\n".join("".join(unbolded(text).casefold().split()).rstrip(".。") for text in texts)
    normal += "".join(CAPITAL_FLAG.findall(" ".join(texts)))
    if not normal.isascii():
        normal = unicodedata.normalize("NFKC", normal)
        normal = normal.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')
    return hashlib.sha256(normal.encode("utf-8", "replace")).hexdigest()[:8]


def memory_id(context: str, fact: str, project: str = "") -> str:
    """Make a memory's id from a slug and a hash of its fact. Ids are stored, so this must never change."""
    return f"{slug(f'{context} {fact}', words=5, width=40) or 'memory'}-{digest(project + context, fact)}"


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun, as in "1 entry" or "2 entries"."""
    return f"{count} {one if count == 1 else many or one + 's'}"


def tokens(text: str) -> int:
    """Estimate the tokens in a text: four ASCII characters make one, and so does any other character."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain
