"""Find and remove what a model reads and a person does not see: invisible characters and terminal escapes."""

from collections import Counter
from collections.abc import Iterator

from .detectors import find_secrets
from .spans import WITHHELD, Span, line_ranges, pattern, replace

_INVISIBLE = (
    "[\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0"
    "\U000e0000-\U000e01ef]"
)
_RUN = _INVISIBLE + "+"
_FLAG_TAGS = "[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f\ufe0f?"
_RIGHT_TO_LEFT = "[\u05d0-\u05ff\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_OVERRIDES = frozenset("\u202d\u202e")
_EMBEDDINGS = frozenset("\u202a\u202b\u202c\u2066\u2067\u2068\u2069")
_DIRECTION_MARKS = _EMBEDDINGS | frozenset("\u061c\u200e\u200f")
_LONGEST_HONEST_RUN = 3


def find_hidden(text: str) -> Iterator[Span]:
    """Yield each run of invisible characters that could hide or reorder text."""
    right_to_left = any(char in text for char in _EMBEDDINGS) and pattern(_RIGHT_TO_LEFT).search(text) is not None
    for match in pattern(_RUN).finditer(text):
        start, run = match.start(), match[0]
        if text[start - 1 : start] == "\U0001f3f4" and (flag := pattern(_FLAG_TAGS).match(run)):
            start, run = start + flag.end(), run[flag.end() :]
        if rule := _hidden_rule(run, right_to_left):
            yield start, match.end(), rule, run


def _hidden_rule(run: str, right_to_left: bool) -> str | None:
    if any("\U000e0000" <= char <= "\U000e007f" for char in run):
        return "hidden-tags"
    if not _OVERRIDES.isdisjoint(run) or not (right_to_left or _EMBEDDINGS.isdisjoint(run)):
        return "hidden-direction"
    zero_width = sum(char not in _DIRECTION_MARKS for char in run.removeprefix("\ufe0f"))
    return "hidden-zero-width" if zero_width > 1 or len(run) > _LONGEST_HONEST_RUN else None


def remove_hidden(text: str, spans: list[Span]) -> str:
    """Return the text without the runs that `find_hidden` found."""
    return replace(text, ((start, end, _stand_in(text, start, end)) for start, end, _, _ in spans))


def _stand_in(text: str, start: int, end: int) -> str:
    """Return what replaces a run: nothing, unless that leaves a blank line or uncovers markup such as `# `."""
    starts_line = text[start - 1 : start] in ("", "\n")
    return WITHHELD if starts_line and not text[end : end + 1].isalpha() else ""


def drop_splitters(text: str) -> str:
    """Drop a lone invisible character from within ASCII text, where all it can do is cut a word in two."""
    runs = pattern(_RUN).finditer(text)
    return replace(text, ((*run.span(), "") for run in runs if _splits(text, *run.span())))


def _splits(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1 : start], text[end : end + 1]
    if before in ("", "\n", "@", "#") or after in ("", "\n") or not (before + after).isascii():
        return False
    in_word = before.isalnum() or after.isalnum() or (before in "_-./+" and after in "_-./+")
    return in_word and _hidden_rule(text[start:end], right_to_left=False) is None


_SEQUENCE = (
    r"(?:\x1b\[|\x9b)[0-?]{0,64}+[!-/]{0,2}[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[()*+#%][0-~]"
)
_SHORT_ESCAPE = r"\x1b[0-Z\\^-~]"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def drop_controls(text: str) -> str:
    """Return the text without terminal escapes and other control characters.

    ESC and one more character is either a whole escape or a stray ESC before real text. Each line takes
    the reading that uncovers more of a secret.
    """
    if not text.isascii() or "\x1b" in text:
        text = pattern(_SEQUENCE).sub("", text)
    as_stray = pattern(_CONTROL).sub("", text)
    if "\x1b" not in text:
        return as_stray
    as_escape = pattern(_CONTROL).sub("", pattern(_SHORT_ESCAPE).sub("", text))
    stray_wins = _secret_lengths(as_stray) - _secret_lengths(as_escape)
    readings = zip(as_escape.split("\n"), as_stray.split("\n"), strict=True)
    return "\n".join(stray if number in stray_wins else escape for number, (escape, stray) in enumerate(readings, 1))


def _secret_lengths(text: str) -> Counter[int]:
    lengths: Counter[int] = Counter()
    for line, _, _, value in line_ranges(text, find_secrets(text)):
        lengths[line] += len(value)
    return lengths
