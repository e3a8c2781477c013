"""Find the entry that a person meant to change when they edited an export."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from memdraft.export.checksums import without_layout
from memdraft.export.entries import Item
from memdraft.markdown.export_marks import MARK

FORCE = "`memdraft export --force`"
ALIKE = 0.5


def describe_edit(found: str, wanted: str, items: Sequence[Item]) -> tuple[int, str]:
    """Return the index of the first edited line of an export, and a message that says what to edit instead.

    `wanted` is the export that the canon calls for, and `items` are its entries. The edit itself is never quoted.
    """
    opening = "this export was edited by hand, so it was left as it is."
    if not wanted:
        return 0, f"{opening} It is no longer called for: save what you need, and run {FORCE} to remove it."
    expected, present = without_layout(wanted), without_layout(found)
    lines = dict(enumerate(found.split("\n")))
    new = {index: line for index, line in lines.items() if MARK not in line and without_layout(line) not in expected}
    changed = [item for item in items if without_layout(_text(item)) not in present]
    for index, line in new.items():
        if item := _most_alike(line, items) or _entry_above(lines, index, items):
            return index, f"{opening} Edit {_named(item)} instead, and run {FORCE}."
    if new:
        return min(new), f"{opening} Put your text into the canon, or outside the export, and run {FORCE}."
    if changed:
        item = changed[0]
        return 0, f"{opening} Edit {_named(item)} instead, or run `memdraft retire {item.entry.id}`. Then run {FORCE}."
    return 0, f"{opening} Change the entries in the canon instead, and run {FORCE}."


def _text(item: Item) -> str:
    return item.body if item.entry.is_page else item.bullet


def _named(item: Item) -> str:
    return f'"{item.title}" at {item.entry.file}:{item.entry.first}'


def _most_alike(line: str, items: Sequence[Item]) -> Item | None:
    """Return the entry that has the line most like this one, if any is close."""
    words = re.findall(r"\w+", line)

    def likeness(item: Item) -> float:
        others = [item.title, *_text(item).split("\n")]
        return max(SequenceMatcher(None, words, re.findall(r"\w+", other)).ratio() for other in others)

    best = max(items, key=likeness, default=None)
    return best if best and likeness(best) >= ALIKE else None


def _entry_above(lines: dict[int, str], index: int, items: Sequence[Item]) -> Item | None:
    """Return the entry that a line continues: the page's only one, or the bullet that it is indented under."""
    if len(items) == 1 and items[0].is_runbook:
        return items[0]
    if not lines[index].startswith(" "):
        return None
    bullet = next((lines[above] for above in range(index, -1, -1) if lines[above].startswith("- ")), "")
    return _most_alike(bullet, items)
