"""Find a chat with an assistant that was pasted into a note."""

from collections.abc import Sequence

from memdraft.lazy_regex import lazy

TURN = lazy(r"(?i)(?:\*\*)?(?:(?P<asks>user|human|用户)|assistant|claude|chatgpt|助手)(?:\*\*)?[:：]")
MIN_TURNS = 3
"""One question and its answer are a quotation, and what follows them is the note's own text."""


def chat_lines(lines: Sequence[str]) -> range:
    """Return the numbers of the lines from a chat's first turn to the first heading after its last one."""
    turns = {number: turn for number, turn in enumerate(map(TURN.match, lines), 1) if turn}
    speakers = {bool(turn["asks"]) for turn in turns.values()}
    if len(turns) < MIN_TURNS or len(speakers) < 2:
        return range(0)
    last = max(turns)
    headings = (number for number, line in enumerate(lines[last:], last + 1) if line.startswith("#"))
    return range(min(turns), next(headings, len(lines) + 1))
