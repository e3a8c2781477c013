"""An entry on its way into an archive, and back out."""

import re

from memdraft.canon.entry import Entry
from memdraft.text.escape import for_canon

NOTICE = re.compile(r"\n+ *_Retired \d{4}-\d\d-\d\d\b.*\Z")


def archived(entry: Entry, date: str, reason: str = "", successor: str = "") -> Entry:
    """The whole entry with a line that says when and why it left. `successor` is the id that replaces it."""
    reason = for_canon(" ".join(reason.split()))
    notice = f"_Retired {date}{'' if entry.is_page else f' from {for_canon(entry.section)}'}._ {reason}".rstrip()
    visible = entry.visible + ("\n\n" if entry.is_page else "\n  ") + notice
    keys = {"id": entry.id, "retired": date, "section": entry.section, "replaced-by": successor or None}
    return entry._replace(visible=visible).changed(**keys)


def unarchived(entry: Entry) -> Entry:
    """The entry as it was, in its old section."""
    restored = entry._replace(visible=NOTICE.sub("", entry.visible), section=entry.value("section") or entry.section)
    return restored.changed(retired=None, section=None, **{"replaced-by": None})
