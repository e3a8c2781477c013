"""Fold an entry's uses into its comment. Folding the same uses again changes nothing."""

import re
from collections.abc import Sequence

from memdraft.canon.entry import Entry, encoded
from memdraft.canon.usage import as_day
from memdraft.model import Classification


def promoted_on(entry: Entry) -> str:
    """Nothing where the entry does not say."""
    return as_day(entry.value("added")) or as_day(entry.date)


def last_used(entry: Entry) -> str:
    return as_day(entry.value("last"))


def use_count(entry: Entry) -> int:
    count = entry.value("ref")
    return int(count) if count.isdecimal() and len(count) < 10 else 0


def with_uses(entry: Entry, days: Sequence[str], memories: Sequence[Classification], today: str) -> Entry:
    """`days` are from the log, and `memories` are those that say the same as the entry.

    A note joins `from` when it is counted, on its own date or else today. Its later memories count by their dates.
    A note from before the entry's promotion is no use of it.
    """
    known, promoted = entry.values("from"), promoted_on(entry)
    notes = {item.candidate.raw_path: min(item.origin.date or today, today) for item in memories}
    new = {path: day for path, day in notes.items() if path not in known and _unarchived(path) not in known}
    dated = [item.origin.date for item in memories if item.origin.date > promoted]
    fresh = {day for day in (*days, *dated) if last_used(entry) < day <= today}
    if uses := [*fresh, *(day for day in new.values() if day > promoted and day not in fresh)]:
        entry = entry.changed(ref=str(use_count(entry) + len(uses)), last=max(last_used(entry), *uses))
    return entry._replace(meta=entry.meta | {"from": ",".join(map(encoded, [*known, *sorted(new)]))}) if new else entry


def _unarchived(path: str) -> str:
    """Where a daily note was before `consolidate` moved it."""
    return re.sub(r"(?<![^/])archive/(?=\d{4}-\d\d-\d\d\.md$)", "", path)
