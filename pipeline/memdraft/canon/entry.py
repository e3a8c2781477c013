"""Read the parts of one canon entry: its id, type, title, date, fact and scope, however it is wrapped."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from memdraft.canon.comments import format_comment, parse_comment
from memdraft.markdown.fences import code_lines, outside_fences
from memdraft.markdown.hidden import without_private
from memdraft.markdown.inline import CODE_SPAN, bold_lead, digest, first_clause, memory_id
from memdraft.markdown.wrapping import unescaped, unwrapped

BULLETS = ("- ", "* ", "+ ", "-\t", "*\t", "+\t")
OPENING = re.compile(r"(?:[-*+]\s+|#+\s+)?(?:\\?\[([a-z-]{2,})\\?\]\s+)?")
TRAILING_DATE = re.compile(r" ?\((\d{4}-\d\d-\d\d)\)\s*$")
SCOPE = re.compile(r"(?m)^[ \t]*Applies to (`.*`)\.$")
AFTER_FACT = re.compile(r"(?m)^[ \t]*(?:Why:|How:|See `|Applies to `|_Retired )")
CODES = r"`[^`]+`(?:, `[^`]+`)*\."
FIELD = rf"(?:Why:|How:|_Retired \d{{4}}-|(?:See|Applies to) {CODES}(?= Applies to `| _Retired |$))"
"""How a line that memdraft writes below an entry's first line starts."""
OWN_LINE = re.compile(r"\s*(?:Why:|How:|See `|Applies to `|_Retired )")
DATE = r"\(\d{4}-\d\d-\d\d\)"
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
NEGATING_HEADING = re.compile(
    r"(?i)\W*((?:(?:things|what|patterns|mistakes) (?:to |we )?)?(?:avoid|never(?: do)?|don['’]?ts?|do not|not to do)"
    r"|(?:things|what) (?:we |you )?(?:never|do not|don['’]t|must not|should not|shouldn['’]t) do|(?:must|should) not"
    r"|(?:common |known )?(?:anti-?patterns?|bad practices?)(?: to avoid)?"
    r"|forbidden|banned|prohibited|not allowed)\W*"
)
OWN_BAN = re.compile(r"(?i)\W*(?:never|avoid|no|do not|don['’]t)\b")
NOTHING = re.compile(r"(?!)")


class Entry(NamedTuple):
    """One memory as it stands in the canon: a bullet, or a whole page."""

    file: str
    section: str
    first: int
    last: int
    """Its lines, counted from 1, both ends included."""
    visible: str
    """Its Markdown with LF line ends, without the comment."""
    meta: dict[str, str]
    """The comment's keys in their order, values as stored; empty for an entry that a person typed without one."""

    @property
    def is_page(self) -> bool:
        """Tell whether the entry is a whole file, and not a bullet."""
        return not self.visible.startswith(BULLETS)

    @property
    def text(self) -> str:
        """Return its Markdown with its comment."""
        return with_comment(self.visible, self.meta)

    @property
    def unwrapped(self) -> str:
        """Return its Markdown as it was before any formatter: a line to each paragraph and field."""
        return _plain(self.visible)

    @property
    def laid_out(self) -> str:
        """Return its Markdown with a line to each paragraph and field. Its escapes stay, so it can be written out."""
        return _laid_out(self.visible)

    @property
    def id(self) -> str:
        """Return the id in its comment, or else one that is made from its fact."""
        return self.value("id") or _typed_id(self.visible)

    @property
    def type(self) -> str:
        """Return the word in brackets that opens it, such as "guideline"."""
        return _opening(self.unwrapped)[0]

    @property
    def title(self) -> str:
        """Return a page's heading, or a bullet's bold lead or first clause, without any private text."""
        line = _opening(_public(self.visible))[1]
        return line if self.is_page else _title_and_rest(line)[0]

    @property
    def date(self) -> str:
        """Return the date that ends its opening line, or else the day it was added."""
        found = TRAILING_DATE.search(self.unwrapped.partition("\n")[0])
        return found[1] if found else self.value("added")

    @property
    def fact(self) -> str:
        """Return what it claims, without its type, date, reason, scope and private text."""
        return _fact(_public(self.visible))

    @property
    def negating_heading(self) -> str:
        """Return the heading, such as "Avoid: ", without which a typed bullet says the opposite, or else ""."""
        found = NEGATING_HEADING.fullmatch(self.section)
        if not found or self.type or self.is_page or OWN_BAN.match(self.visible):
            return ""
        return f"{found[1]}: "

    @property
    def body(self) -> str:
        """Return all that follows its title, with no indent."""
        if self.is_page:
            return self.visible.partition("\n")[2].strip()
        text = _laid_out(self.visible)  # A body is written out as Markdown, so its escapes stay.
        below = re.sub(r"(?m)^  ?", "", text.partition("\n")[2])
        return "\n".join([_title_and_rest(_opening(text)[1])[1], below]).strip()

    @property
    def scope(self) -> tuple[str, ...]:
        """Return the globs of the files that it applies to."""
        found = SCOPE.search(self.unwrapped)
        return tuple(span[2] for span in CODE_SPAN.finditer(found[1])) if found else ()

    @property
    def expires(self) -> str:
        """Return the last day on which it holds, or "" if its comment gives none."""
        day = self.meta.get("expires", "")
        return day if day and ISO_DAY.fullmatch(day) else ""

    @property
    def is_pinned(self) -> bool:
        """Tell whether its comment has `pin:P0`, which keeps it from ageing and puts it first."""
        return self.value("pin").upper() == "P0"

    @property
    def is_dormant(self) -> bool:
        """Tell whether `decay` has marked it as unused."""
        return self.value("decay") == "dormant"

    def is_expired(self, today: str) -> bool:
        """Tell whether its last day has passed. An expired entry is not served."""
        return "" < self.expires < today

    def value(self, key: str) -> str:
        """Return the decoded value of a key of its comment, or "" if it has none."""
        return decoded(self.meta.get(key, ""))

    def values(self, key: str) -> list[str]:
        """Return the values of a key that lists several, as `from` does."""
        return [decoded(value.strip()) for value in self.meta.get(key, "").split(",") if value.strip()]

    def changed(self, **values: str | None) -> "Entry":
        """Return a copy with these keys of the comment set, or with None removed."""
        meta = dict(self.meta)
        for key, value in values.items():
            if value is None:
                meta.pop(key, None)
            else:
                meta[key] = encoded(value)
        return self._replace(meta=meta)

    def with_values(self, key: str, values: Iterable[str]) -> "Entry":
        """Return a copy in which a key of the comment lists these values."""
        return self._replace(meta=self.meta | {key: ",".join(map(encoded, values))})


def _opening(text: str) -> tuple[str, str]:
    """Return the type on an entry's first line, and the rest of that line without its date."""
    line = text.partition("\n")[0]
    opening = OPENING.match(line)
    assert opening
    return opening[1] or "", TRAILING_DATE.sub("", line[opening.end() :])


def _title_and_rest(line: str) -> tuple[str, str]:
    return bold_lead(line) or first_clause(line)


def _fact(text: str) -> str:
    line = _opening(text)[1]
    if lead := bold_lead(line):
        line = ". ".join(filter(None, lead))
    below = AFTER_FACT.split(text.partition("\n")[2], 1)[0]
    return f"{line}\n{below}".strip()


@lru_cache(maxsize=65_536)
def _plain(visible: str) -> str:
    return unescaped(_laid_out(visible))


@lru_cache(maxsize=65_536)
def _public(visible: str) -> str:
    return _plain(without_private(visible))


@lru_cache(maxsize=65_536)
def _laid_out(visible: str) -> str:
    """Join wrapped lines, and give the date and each field back the line end that a formatter took."""
    visible = visible.replace("\u00a0", " ").replace("\u202f", " ")
    text = unwrapped(visible, OWN_LINE)
    if not visible.startswith(BULLETS):
        return text
    first_line, _, other_lines = visible.partition("\n")
    paragraph, *below = unwrapped(visible, NOTHING).split("\n")
    end = _end_of_date(paragraph, first_line)
    if not end:
        if _is_heading_line(first_line, other_lines):
            return f"{first_line}\n{unwrapped(other_lines, OWN_LINE)}"
        return text
    opening, after_date = paragraph[:end], paragraph[end:].strip()
    if text.partition("\n")[0].rstrip() == opening:
        below = text.split("\n")[1:]  # The date ends its line already, so the fields keep their lines too.
    elif after_date:
        below.insert(0, f"  {after_date}")
    return "\n".join([opening, *outside_fences(below, _one_field_a_line)])


def _one_field_a_line(line: str) -> str:
    return re.sub(rf"(?<=[^\s>*+-]) (?={FIELD})", "\n  ", line)


def _is_heading_line(first_line: str, other_lines: str) -> bool:
    """Tell whether a bold title was given a line of its own, and was not merely wrapped after its last word."""
    lead = bold_lead(_opening(first_line)[1])
    return bool(lead and not lead[1] and re.match(r"\s*[^\s—–:-]", other_lines))


def _end_of_date(paragraph: str, first_line: str) -> int:
    """Return where the entry's own date ends in its joined first paragraph, or 0 if it has none."""
    found = re.search(rf"{DATE}(?= {FIELD}|\s*$)", paragraph)
    has_type = bool(_opening(paragraph)[0])
    ends_paragraph = has_type and found and found.end() == len(paragraph)
    if TRAILING_DATE.search(first_line) and not ends_paragraph:
        return len(first_line.rstrip())
    if has_type and not found:
        found = re.search(rf"{DATE}(?= )", paragraph)
    return found.end() if found else 0


@lru_cache(maxsize=65_536)
def _typed_id(visible: str) -> str:
    """Make the id of an entry that has none. It goes into the ledger, so secrets and private text are left out."""
    from memdraft.screen import screen

    return memory_id("", screen(_fact(_laid_out(without_private(visible))) or digest(visible)).text)


def entry_from_text(text: str, file: str = "", section: str = "") -> Entry:
    """Read the entry that a change carries as its text."""
    visible, _, last = text.rstrip("\n").rpartition("\n")
    in_code = code_lines([*visible.split("\n"), last])[-1]
    meta = None if in_code else parse_comment(last)
    return Entry(file, section, 0, 0, (visible if meta else text).rstrip("\n"), meta or {})


def with_comment(visible: str, meta: Mapping[str, str]) -> str:
    """Return an entry's Markdown with a tracking comment below it."""
    if not meta:
        return visible
    gap = "\n  " if visible.startswith(BULLETS) else "\n\n"
    return f"{visible}{gap}{format_comment(meta)}"


def encoded(value: str) -> str:
    """Percent-encode a value, so that it cannot end its comment or its key."""
    return re.sub(r"[%|,<>\r\n]|^\s|\s$", lambda match: "%" + match[0].encode().hex("%").upper(), value)


def decoded(value: str) -> str:
    """Undo the percent-encoding of a comment's value."""
    return re.sub(r"(?:%[0-9A-F]{2})+", _unescaped, value) if "%" in value else value


def _unescaped(match: re.Match[str]) -> str:
    return bytes.fromhex(match[0].replace("%", "")).decode("utf-8", "replace")
