"""Tell a real edit of a note from a reformatting, and find what a person changed in an entry."""

import re

from memdraft.canon.entry import Entry
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import digest
from memdraft.memo import memoized
from memdraft.model import Classification, LedgerRow
from memdraft.similarity import compare, overlap, try_from_sketch
from memdraft.similarity.signatures import unpack

CODE = lazy(r"(?s)(?:```+|~~~+)[^\n]*\n(.*?)(?:```+|~~~+)|(`[^`\n]+`)")
"""A fenced block, whose code is group 1, or a code span, which is group 2."""
CODE_STYLE = lazy(r"['\"();]|,(?=\s*[\]})])|(?<![\w.])0(?=\.\d)")
"""What code formatters add or remove: quotes, brackets, semicolons, trailing commas and leading zeros."""
HEX_NUMBER = lazy(r"(?:#|\b0[xX])[0-9a-fA-F]{2,}\b")
PROSE_STYLE = lazy(r"(?m)^\s*(?:[-+*]|\d+[.)])\s|:?-{2,}:?|[*_\\]")
"""What Markdown formatters change: list markers, table rules, emphasis and escapes."""
MAX_QUOTED = 3


def unformatted(text: str) -> str:
    """Return a text without what a formatter may change: spacing, markers, and the punctuation of code blocks."""
    parts, position = [], 0
    for code in CODE.finditer(text):
        parts += [PROSE_STYLE.sub("", text[position : code.start()]), code[2] or _plain_code(code[1])]
        position = code.end()
    parts.append(PROSE_STYLE.sub("", text[position:]))
    return "".join("".join(parts).split())


def _plain_code(code: str) -> str:
    return HEX_NUMBER.sub(lambda number: number[0].lower(), CODE_STYLE.sub("", code))


def gist_hash(memory: Classification) -> str:
    """Hash all that a memory says, in a way that formatting its note does not change."""
    origin = memory.origin
    return _gist_hash(origin.declared_value("project"), origin.context, memory.candidate.text, sorted(origin.scope))


@memoized
def _gist_hash(project: str, context: str, text: str, scope: list[str]) -> str:
    return digest(project, context, unformatted(text), *scope)


def entry_hash(entry: Entry) -> str:
    """Hash an entry's words, so that a person's edit can be told from a formatter's."""
    return digest(unformatted(entry.title), unformatted(entry.body))


def is_reformatted(memory: Classification, row: LedgerRow, entry: Entry | None) -> bool:
    """Tell whether a memory differs from the one behind a ledger row in its formatting alone.

    An older row has no `gist`. Its sketch then vouches for the fact, and its entry for the rest.
    """
    if row.gist:
        return row.gist == gist_hash(memory)
    candidate = memory.candidate
    blocks = [code[0] for code in CODE.finditer(candidate.text) if code[1]]
    if not (entry and blocks) or set(entry.scope) != set(memory.origin.scope):
        return False
    written = unformatted(entry.visible)
    if not all(unformatted(part) in written for part in (*blocks, candidate.why, candidate.how)):
        return False
    sketch = try_from_sketch(row.sketch)
    return sketch is not None and overlap(memory.signature, sketch) == 1 and compare(memory.signature, sketch) == "same"


def reviewers_words(old: Entry, new: Entry, row: LedgerRow | None) -> list[str] | None:
    """Return the passages that a person wrote into an entry and its replacement lacks, or None if nobody edited it.

    The entry as first proposed is not kept, so a passage counts as the person's unless the sketch has all its terms.
    """
    from difflib import SequenceMatcher

    from memdraft.similarity.profiles import read_words

    if not row or row.written in ("", entry_hash(old)):
        return None
    if not (sketch := try_from_sketch(row.sketch)):
        return []
    noted = unpack(sketch).keys()
    before, after = (f"{entry.title} {entry.body}".split() for entry in (old, new))
    matcher = SequenceMatcher(None, list(map(_bare, before)), list(map(_bare, after)), autojunk=False)
    lost = (" ".join(before[start:end]) for tag, start, end, _, _ in matcher.get_opcodes() if tag != "equal")
    return [passage for passage in lost if not read_words(passage).keys() <= noted][:MAX_QUOTED]


def _bare(word: str) -> str:
    return re.sub(r"\W", "", word)
