"""Turn an entry into its archived form, and back."""

import re
from collections.abc import Sequence

from memdraft.canon.entry import Entry
from memdraft.canon.layout import live_path
from memdraft.markdown.escape import for_canon
from memdraft.markdown.fences import code_lines
from memdraft.markdown.wrapping import unescaped

NOTICE = re.compile(r"\n\n? *_Retired \d{4}-\d\d-\d\d\b.*?\._ ?(.*)\Z")
WRAPPED_NOTICE = re.compile(
    r"\s(?<!\s\s)\s*+[_*]Retired\s+\d{4}-\d\d-\d\d\b(?s:.{0,500}?)\.[_*](?!\S)((?:.|\n(?!\s*\n))*+)\Z"
)
KEYS = ("retired", "section", "file", "replaced-by")
"""What an archive adds to an entry's comment."""


def archived(entry: Entry, path: str, date: str, reason: str = "", successor: str = "") -> Entry:
    """Return the entry with a line that says when and why it left. `successor` is the id that replaces it."""
    origin = f" from {_inert(entry.section)}" if entry.section and not entry.is_page else ""
    notice = f"_Retired {date}{origin}._ {_inert(reason)}".rstrip()
    gap = _gap_above_notice(entry)
    stored = entry._replace(file=path, section=entry.section or "Unsorted", visible=entry.visible + gap + notice)
    file = None if live_path(path) == entry.file else entry.file
    keys = {"id": entry.id, "retired": date, "section": entry.section, "file": file, "replaced-by": successor or None}
    return stored.changed(**keys)


def _gap_above_notice(entry: Entry) -> str:
    if entry.is_page:
        return "\n\n"
    return "\n\n  " if _ends_in_block(entry.visible) else "\n  "


def unarchived(entry: Entry) -> Entry:
    """Return an archived entry as it was, in its old file and section."""
    section = entry.value("section") if "section" in entry.meta else entry.section
    file = entry.value("file") or live_path(entry.file)
    notice = _notice(entry)
    visible = entry.visible[: notice.start()] if notice else entry.visible
    old = entry._replace(file=file, section=section, visible=visible).changed(**dict.fromkeys(KEYS))
    typed = old.changed(id=None)
    return typed if typed.id == old.id and list(old.meta)[-1:] == ["id"] else old


def retirement_reason(entry: Entry) -> str:
    """Return the reason that an archived entry's notice gives."""
    found = _notice(entry)
    return unescaped(" ".join(found[1].split())) if found else ""


def _notice(entry: Entry) -> re.Match[str] | None:
    """Find the line that says when and why an entry left, even if a formatter has re-wrapped it."""
    return NOTICE.search(entry.visible) or WRAPPED_NOTICE.search(entry.visible)


def was_moved(entry: Entry) -> bool:
    """Tell whether this is only the copy that `move` leaves in the archive of the old file."""
    return entry.value("replaced-by") == entry.id and retirement_reason(entry).startswith("Moved to ")


def latest_first(entries: Sequence[Entry]) -> list[Entry]:
    """Sort archived entries by the day they left, latest first."""
    return sorted(entries, key=lambda entry: entry.value("retired"), reverse=True)


def predecessors(entry: Entry, stored: Sequence[Entry]) -> list[Entry]:
    """Return the archived entries that this one replaced, and those that they replaced."""
    ids, found = {entry.id}, list[Entry]()
    waiting = [old for old in stored if old.value("replaced-by") and old is not entry and not was_moved(old)]
    while earlier := [old for old in waiting if old.value("replaced-by") in ids]:
        waiting = [old for old in waiting if old.value("replaced-by") not in ids]
        found += latest_first(earlier)
        ids |= {old.id for old in earlier}
    return found


def _inert(text: str) -> str:
    """Escape text for the middle of a line. The `x` keeps its start from being escaped as a line's would be."""
    return for_canon("x" + " ".join(text.split()))[1:]


def _ends_in_block(visible: str) -> bool:
    """Tell whether a line added below would become part of a sub-bullet, a quote or a table."""
    lines = visible.split("\n")
    return len(lines) > 1 and not code_lines(lines)[-1] and bool(re.match(r"\s+(?:[-*+>|]|\d+[.)])\s", lines[-1]))
