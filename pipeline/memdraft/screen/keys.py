"""Private keys: PEM, OpenSSH, PGP and PuTTY, whole or cut short, on many lines or escaped onto one."""

from collections.abc import Iterator

from .spans import Span, pattern

_BEGIN = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d{1,3}"
_GAP = r"""(?:[ \t\n>"',+]|\\{1,2}[rn]|\\\n|(?<=\n)(?:#|//) (?=\S{40})){0,80}+"""
_HEADER = r"(?:Proc-Type|DEK-Info): \S{1,80}?(?=[\s\\])|(?:Version|Comment|Hash|Charset): [^\n\\]{1,120}+"
_LINE = r"(?:[A-Za-z0-9+/=]|\\/){16,}+"
_LAST_LINE = r"""[A-Za-z0-9+/=]{1,15}+(?=[\n\\"']|\Z| -)"""
_END = r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY = (
    rf"(?:{_BEGIN})(?:{_GAP}(?:{_HEADER})){{0,6}}+(?:{_GAP}{_LINE})++"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=.]{{1,15}}+){{0,2}}{_GAP}{_END}|\n[ >]*+{_LAST_LINE})?"
)


def find_keys(text: str) -> Iterator[Span]:
    """A header with no key material after it is only a mention."""
    for match in pattern(_KEY).finditer(text):
        if pattern(r"[a-z][A-Z0-9]").search(match[0]):
            yield *match.span(), "private-key", "".join(match[0].replace(">", " ").split())
