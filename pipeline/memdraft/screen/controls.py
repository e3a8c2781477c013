"""Terminal escapes and other control characters."""

from collections import Counter

from .detect import find_secrets
from .spans import line_ranges, pattern

_SEQUENCE = (
    r"(?:\x1b\[|\x9b)[0-?]{0,64}+[!-/]{0,2}[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[()*+#%][0-~]"
)
_SHORT_ESCAPE = r"\x1b[0-Z\\^-~]"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def drop_controls(text: str) -> str:
    """The text without them.

    ESC and one more character is either a whole escape or a stray ESC before real text. Each line takes the reading
    that uncovers more of a secret.
    """
    if not text.isascii() or "\x1b" in text:
        text = pattern(_SEQUENCE).sub("", text)
    as_stray = pattern(_CONTROL).sub("", text)
    if "\x1b" not in text:
        return as_stray
    as_escape = pattern(_CONTROL).sub("", pattern(_SHORT_ESCAPE).sub("", text))
    stray_wins = _secret_lengths(as_stray) - _secret_lengths(as_escape)
    readings = zip(as_escape.split("\n"), as_stray.split("\n"), strict=True)
    return "\n".join(pair[number in stray_wins] for number, pair in enumerate(readings, 1))


def _secret_lengths(text: str) -> Counter[int]:
    lengths: Counter[int] = Counter()
    for line, _, _, value in line_ranges(text, find_secrets(text)):
        lengths[line] += len(value)
    return lengths
