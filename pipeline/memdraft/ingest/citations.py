"""Find the paths, links, decision records and dates that a memory names."""

import datetime
import posixpath
import re
from functools import partial

from memdraft.lazy_regex import lazy
from memdraft.markdown.fences import outside_fences, prose_lines
from memdraft.markdown.inline import CODE_SPAN

MAX_REFERENCES = 64
MAX_REFERENCE = 512
LINK = lazy(r"(?<![\w!\]])\[([^\[\]\n]{1,200})\]\((?:mdc:)?([^\s()]{1,500})\)")
"""A Markdown link: its label and its target."""
BARE = lazy(r"https?://[^\s<>()`\"']+|\b(?:ADR|RFC)-\d+|(?<![\w./@:-])(?:[\w.-]++/)++[\w.-]+\.[a-z]{1,5}\b")
"""A URL, a decision record such as "ADR-7", or a path with a folder, outside code."""
FILE_NAME = lazy(r"[\w@.~*/{}\[\]()+-]+(?::\d+(?:-\d+)?|#[\w-]+)?")
EXTENSION = lazy(
    r"\w\.(?:mdx?|mdc|txt|json|ya?ml|toml|ini|cfg|lock|xml|html|css|sql|sh|py|rb|go|rs|[cm]?[jt]sx?|vue|svelte|java"
    r"|kts?|swift|cs|php|c|h|[ch]pp|proto|tf|gradle)(?::[\d-]+)?$|^(?:Dockerfile|Makefile)$"
)
DATE = lazy(r"(?<!\d)(20\d\d)[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)")
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
WORDED = rf"\b(?:{MONTH} \d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? {MONTH}),? 20\d\d\b"
WORDED_DATE = lazy(WORDED)
LEADING_DATE = lazy(r"(?:\*\*)?[\[(]?20\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?[\])]?:?(?:\*\*)?\s*[-–—:|]?\s+")
"""A date that opens a text, with the marks around it."""


def references(text: str) -> tuple[str, ...]:
    """Return the paths, addresses and decision records that a text names, in order."""
    prose = "\n".join(prose_lines(text)) if "```" in text else text
    parts = CODE_SPAN.split(prose)
    found, plain = list(filter(_is_path, parts[2::3])), " ".join(parts[::3])
    if "/" in plain or "ADR-" in plain or "RFC-" in plain:
        found += [match.rstrip(".,;:") for match in BARE.findall(plain)]
    return tuple(dict.fromkeys(item for item in found if len(item) <= MAX_REFERENCE))[:MAX_REFERENCES]


def _is_path(code: str) -> bool:
    return code.startswith("http") or bool(FILE_NAME.fullmatch(code) and ("/" in code or EXTENSION.search(code)))


def with_plain_links(text: str, note_path: str) -> str:
    """Rewrite each relative link, which would break in the canon, as a path from the root."""
    if "](" not in text:
        return text
    plain = partial(LINK.sub, partial(_plain_link, note_path=note_path))
    return "\n".join(outside_fences(text.split("\n"), plain))


def _plain_link(link: re.Match[str], note_path: str) -> str:
    label, target = link[1], link[2]
    if re.match(r"\w+:|//", target) or link.string.count("`", 0, link.start()) % 2:
        return link[0]
    if target.startswith("#"):
        return label
    if target.startswith("../"):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(note_path), target))
    return f"`{target}`" if label.strip("`") in target else f"{label} (`{target}`)"


def first_date(*texts: str) -> str:
    """Return the first valid date in any of the texts, as YYYY-MM-DD, or ""."""
    for text in texts:
        if "20" in text and (numbers := _year_month_day(text)):
            try:
                return datetime.date(*numbers).isoformat()
            except ValueError:
                continue
    return ""


def _year_month_day(text: str) -> tuple[int, int, int] | None:
    if match := DATE.search(text):
        return int(match[1]), int(match[2]), int(match[3])
    if not (match := WORDED_DATE.search(text)):
        return None
    day, year = map(int, re.findall(r"\d+", match[0]))
    return year, MONTHS.index(re.findall("[A-Z]..", match[0])[0].lower()) + 1, day
