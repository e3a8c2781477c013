"""Read front matter as it was typed: every value stays text, and a header that is not YAML is still read."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.lazy_regex import lazy
from memdraft.markdown.hidden import without_private

KEY = lazy(r"""\s*["']?([^\W\d][\w .-]{0,60}?|\d+)["']?\s*:(?:\s+(.*)|(?<=globs:)(.*))?$""")
"""A line `key: value`. Cursor also writes `globs:` with no space before the value."""
MAX_LINES = 300
TEXT_KEYS = frozenset(("name", "title", "description", "summary", "fact", "why", "how", "howtoapply", "how_to_apply"))
"""Their values are prose, in which ` #` opens a colour or an issue number, and no YAML comment."""
HASH_STAND_IN = "\ue023"


class FrontMatter(NamedTuple):
    """Holds the values of a file's front matter."""

    values: dict[str, tuple[str, ...]]
    """Keys in lower case. Those of a nested table (`metadata:`) are lifted to the top."""
    length: int
    """How many lines it takes."""

    def text(self, *keys: str) -> str:
        """Return the value of the first of these keys that has one."""
        return next((", ".join(self.values[key]) for key in keys if self.values.get(key)), "")


def header_length(lines: Sequence[str]) -> int:
    """Count the lines that front matter takes. A file that merely opens with a `---` rule has none."""
    start = next((n for n, line in enumerate(lines[:5]) if line.strip("\ufeff \t\r\n")), 0)
    if not lines or lines[start].strip("\ufeff \t\r\n") != "---":
        return 0
    body = [line.rstrip() for line in lines[start + 1 : MAX_LINES]]
    end = next((n for n, line in enumerate(body) if line in ("---", "...")), None)
    return start + end + 2 if end is not None and _looks_like_keys(body[:end]) else 0


def _looks_like_keys(lines: list[str]) -> bool:
    top = [line for line in lines if line and line[0] not in " \t#"]
    if not top:
        return not any(line.startswith("#") for line in lines)
    if not (first := KEY.match(top[0])):
        return False
    key = first[1]
    is_known = key.lower() in ("title", "name", "description", "date", "type", "kind", "id", "tags", "globs")
    is_lower_word = key[0].islower() and " " not in key
    all_are_keys = len(top) > 1 and all(map(KEY.match, top))
    return is_known or is_lower_word or all_are_keys


def read_front_matter(lines: Sequence[str]) -> FrontMatter:
    """Read a file's front matter as YAML, or line by line where it is not valid YAML."""
    length = header_length(lines)
    body = [line for line in lines[: max(length - 1, 0)] if line.strip() != "---"]
    if not body:
        return FrontMatter({}, length)
    return FrontMatter(_as_yaml("\n".join(_with_hashes_hidden(body))) or _line_by_line(body), length)


def _with_hashes_hidden(lines: list[str]) -> Iterator[str]:
    """Yield the lines with a stand-in for each `#` in an unquoted text value, also where that is wrapped."""
    text_indent = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if text_indent is None or (line.strip() and indent <= text_indent):
            key = KEY.match(line)
            is_text = key and key[1].lower() in TEXT_KEYS and not (key[2] or "").startswith(tuple("\"'|>[{"))
            text_indent = indent if is_text else None
        yield line if text_indent is None else line.replace("#", HASH_STAND_IN)


def _as_yaml(text: str) -> dict[str, tuple[str, ...]]:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    from memdraft.files.safe_yaml import TEXT_LOADER, refuse_bombs

    try:
        refuse_bombs(text)
        data = YAMLHandler().load(text, Loader=TEXT_LOADER)
    except (yaml.YAMLError, ValueError):
        return {}
    if not isinstance(data, dict):
        return {}
    tables = [*(value for value in data.values() if isinstance(value, dict)), data]
    return {str(key).lower(): _texts(value) for table in tables for key, value in table.items()}


def _texts(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    texts = (without_private(item.replace(HASH_STAND_IN, "#")) for item in items if isinstance(item, str))
    return tuple(" ".join(text.split()) for text in texts if text.strip())


def _line_by_line(lines: list[str]) -> dict[str, tuple[str, ...]]:
    values: dict[str, list[str]] = {}
    current: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if line.startswith("- "):
            current.append(_unquoted(line[2:]))
        elif match := KEY.match(line):
            current = values[match[1].lower()] = _inline_values((match[2] or match[3] or "").strip())
        elif not line.startswith("#"):
            current[-1:] = [" ".join([*current[-1:], line])]
    return {key: _texts(items) for key, items in values.items()}


def _inline_values(value: str) -> list[str]:
    if value.startswith("[") and value.endswith("]"):
        return [_unquoted(item) for item in split_commas(value[1:-1])]
    return [] if value in ("", ">", ">-", "|", "|-") else [_unquoted(value)]


def split_commas(text: str) -> list[str]:
    """Split a list of globs, whose braces may hold commas too."""
    return [item.strip() for item in re.findall(r"(?:\{[^{}]*\}|[^,])+", text) if item.strip()]


def _unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
