"""An entry of the canon, and the comment that tracks it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from memdraft.markdown.fences import code_lines
from memdraft.markdown.inline import CODE_SPAN, bold_lead, first_clause, memory_id

BULLETS = ("- ", "* ", "+ ", "-\t", "*\t", "+\t")
OPENING = re.compile(r"(?:[-*+]\s+|#+\s+)?(?:\[([a-z-]{2,})\]\s+)?")
TRAILING_DATE = re.compile(r" ?\((\d{4}-\d\d-\d\d)\)\s*$")
SCOPE = re.compile(r"(?m)^[ \t]*Applies to (`.*`)\.$")
AFTER_FACT = re.compile(r"(?m)^[ \t]*(?:Why:|How:|See `|Applies to `|_Retired )")


class Entry(NamedTuple):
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
        return not self.visible.startswith(BULLETS)

    @property
    def text(self) -> str:
        return with_comment(self.visible, self.meta)

    @property
    def id(self) -> str:
        return self.value("id") or _typed_id(self.fact)

    @property
    def type(self) -> str:
        return self._opening()[0]

    @property
    def title(self) -> str:
        line = self._opening()[1]
        return line if self.is_page else (bold_lead(line) or first_clause(line))[0]

    @property
    def date(self) -> str:
        found = TRAILING_DATE.search(self.visible.partition("\n")[0])
        return found[1] if found else self.value("added")

    @property
    def fact(self) -> str:
        """What it claims, without its type, date, reason and scope."""
        line, rest = self._opening()[1], AFTER_FACT.split(self.visible.partition("\n")[2], 1)[0]
        lead = bold_lead(line)
        return "\n".join([". ".join(filter(None, lead)) if lead else line, rest]).strip()

    @property
    def body(self) -> str:
        """All that follows its title, with no indent."""
        line, rest = self._opening()[1], self.visible.partition("\n")[2]
        if self.is_page:
            return rest.strip()
        return "\n".join([(bold_lead(line) or first_clause(line))[1], re.sub(r"(?m)^  ?", "", rest)]).strip()

    @property
    def scope(self) -> tuple[str, ...]:
        found = SCOPE.search(self.visible)
        return tuple(span[2] for span in CODE_SPAN.finditer(found[1])) if found else ()

    def value(self, key: str) -> str:
        return decoded(self.meta.get(key, ""))

    def values(self, key: str) -> list[str]:
        """A key that lists several values, as `from` does."""
        return [decoded(value.strip()) for value in self.meta.get(key, "").split(",") if value.strip()]

    def changed(self, **values: str | None) -> "Entry":
        """With these keys of the comment set, or with None removed."""
        meta = self.meta | {key: encoded(value or "") for key, value in values.items()}
        return self._replace(meta={key: value for key, value in meta.items() if values.get(key, "") is not None})

    def _opening(self) -> tuple[str, str]:
        line = self.visible.partition("\n")[0]
        opening = OPENING.match(line)
        assert opening
        return opening[1] or "", TRAILING_DATE.sub("", line[opening.end() :])


@lru_cache(maxsize=65_536)
def _typed_id(fact: str) -> str:
    """An id is made of words and goes into the ledger, so a secret that a person typed is screened out first."""
    from memdraft.screen import screen

    return memory_id("", screen(fact).text)


def parse_comment(line: str) -> dict[str, str] | None:
    """The keys of a line that is a tracking comment. Any other comment is a person's own."""
    if "<!--" not in line or not (line := line.strip()).startswith("<!--") or line.find("-->") != len(line) - 3:
        return None
    pairs = [part.partition(":") for part in line[4:-3].split("|")]
    meta = {key.strip(): value.strip() for key, _, value in pairs if key.strip()}
    return meta if pairs[0][1] and ("ref" in meta or "id" in meta) else None


def entry_from_text(text: str, file: str = "", section: str = "") -> Entry:
    """The entry that a change carries as its text."""
    visible, _, last = text.rstrip("\n").rpartition("\n")
    meta = None if code_lines([*visible.split("\n"), last])[-1] else parse_comment(last)
    return Entry(file, section, 0, 0, (visible if meta else text).rstrip("\n"), meta or {})


def with_comment(visible: str, meta: Mapping[str, str]) -> str:
    if not meta:
        return visible
    gap = "\n  " if visible.startswith(BULLETS) else "\n\n"
    return f"{visible}{gap}<!-- {' | '.join(f'{key}:{value}' for key, value in meta.items())} -->"


def encoded(value: str) -> str:
    """A value that cannot end its comment or its key."""
    return re.sub(r"[%|,<>\r\n]|^\s|\s$", lambda match: "%" + match[0].encode().hex("%").upper(), value)


def decoded(value: str) -> str:
    return re.sub(r"(?:%[0-9A-F]{2})+", _unescaped, value) if "%" in value else value


def _unescaped(match: re.Match[str]) -> str:
    return bytes.fromhex(match[0].replace("%", "")).decode("utf-8", "replace")
