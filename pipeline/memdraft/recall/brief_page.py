"""Fit the sections of a brief into a token budget, and render them."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from memdraft.markdown.inline import counted, tokens
from memdraft.model import present
from memdraft.recall.rows import Row

LEFT_OUT_LABELS = {
    "active": "of the active context",
    "handoff": "of the handoff",
    "resume": "to resume from",
    "error": "unresolved error",
    "daily": "of the recent notes",
    "policies": "of the policies",
    "runbooks": "of the runbooks",
    "tools": "of TOOLS.md",
    "matched": "for this work",
    "notes": "of the matching notes",
    "rest": "more in the canon",
    "foreign": "about other files",
    "dormant": "dormant",
}
SHORTEST_CUT = 10
MORE = " […]"
CUTTABLE = ("active", "handoff", "resume", "error", "runbooks", "tools", "matched", "notes")
"""The sections whose first item is shortened if it does not fit."""
WORK_STATE = {"active": 0.12, "handoff": 0.12, "resume": 0.06, "error": 0.04}
ROUNDS = (
    WORK_STATE,
    {"policies": 0.2, "runbooks": 0.15, "tools": 0.08, "matched": 0.3, "notes": 0.3},
    {"matched": 0.45, "notes": 0.45, "policies": 1, "daily": 0.1},
    {"handoff": 0.25, "resume": 0.15, "error": 0.1, "matched": 1, "runbooks": 0.4, "rest": 0.1, "notes": 0.7},
    {"active": 0.25},
    {"rest": 0.35, "daily": 0.25},
    dict.fromkeys(("handoff", "resume", "error", "runbooks", "tools", "notes", "rest", "active", "daily"), 1),
)
"""The share of the room that each section may grow to, round by round. What one does not need is left for the next."""
LEAST_ROOM = 60
"""However small its share, a section of the work's state may take this many tokens, up to half the room."""
EMPTY = "No active context, handoff or canon entry yet. `memdraft remember` writes a note."


class Item(NamedTuple):
    """Holds one bullet of a brief and the index row that it came from."""

    text: str
    row: Row


class Section(NamedTuple):
    """Holds the items that one section of a brief could show, best first."""

    name: str
    heading: str
    items: Sequence[Item]
    unlisted: int = 0
    """How many more there are, with no chance of fitting."""


Chosen = dict[str, list[Item]]


def fit_page(sections: Sequence[Section], budget: int) -> tuple[str, Chosen]:
    """Render as many items as fit the budget together with the footer.

    The footer's length depends on what is left out, so the room shrinks until both fit.
    """
    room = budget
    while True:
        chosen = _fit_sections(sections, room)
        footer = _footer(left_out_counts(sections, chosen), budget)
        text = _render(sections, chosen, footer) or EMPTY
        if tokens(text + "\n") <= budget:
            return text, chosen
        room = min(room - 1, budget - tokens(footer) - 1)


def left_out_counts(sections: Sequence[Section], chosen: Chosen) -> dict[str, int]:
    """Count by section the items that are nowhere on the page, each once."""
    counts, seen = {}, _shown_elsewhere(chosen, "")
    for section in sections:
        missing = [item for item in section.items if _names(item.row).isdisjoint(seen)]
        seen.update(item.row.identity for item in missing)
        counts[section.name] = len(missing) + section.unlisted
    return present(**counts)


def _footer(left_out: dict[str, int], budget: int) -> str:
    """Say what was left out, in the longest wording that takes at most a fifth of the budget."""
    if not left_out:
        return ""
    listed = ", ".join(f"{count} {LEFT_OUT_LABELS[name]}" for name, count in left_out.items())
    wordings = (f"Left out: {listed}. `memdraft search` finds more.", f"Left out: {listed}.")
    shortest = f"Left out: {counted(sum(left_out.values()), 'item')}."
    return next((text for text in wordings if tokens(text) * 5 <= budget), shortest)


def _fit_sections(sections: Sequence[Section], room: int) -> Chosen:
    """Choose the items of each section that fit into `room` tokens. What one section has, no other takes."""
    by_name = {section.name: section for section in sections}
    chosen: Chosen = {name: [] for name in by_name}
    spent = dict.fromkeys(by_name, 0)
    for name, share in (pair for shares in ROUNDS for pair in shares.items()):
        least = min(LEAST_ROOM, room // 2) if name in WORK_STATE else 0
        allowed = min(room - sum(spent.values()) + spent[name], max(int(room * share), least))
        if allowed > spent[name] and chosen[name] != by_name[name].items:
            chosen[name] = _items_that_fit(by_name[name], allowed, _shown_elsewhere(chosen, name))
            spent[name] = _cost(by_name[name].heading, chosen[name])
    return chosen


@lru_cache(maxsize=4096)
def _names(row: Row) -> frozenset[str]:
    """Return what shows that two sections hold the same row: its identity, and its text without a label."""
    label = {"handoff": ": ", "resume": " = ", "error": " = "}.get(row.role)
    words = row.text.partition(label)[2] if label else row.text
    return frozenset([row.identity, words.casefold().rstrip(".")] if " " in words else [row.identity])


def _shown_elsewhere(chosen: Chosen, section: str) -> set[str]:
    return {name for other, items in chosen.items() if other != section for item in items for name in _names(item.row)}


def _items_that_fit(section: Section, room: int, shown: Collection[str]) -> list[Item]:
    """Take a section's items while they fit. A first item that is too long may be shortened."""
    room -= tokens(_heading_text(section.heading))
    taken: list[Item] = []
    for item in section.items:
        may_shorten = not taken and section.name in CUTTABLE and room >= SHORTEST_CUT
        if (may_shorten or len(item.text) < 4 * room) and _names(item.row).isdisjoint(shown):
            item = shortened(item, room) if may_shorten else item
            if (cost := tokens(_bullet_text(item))) <= room:
                taken.append(item)
                room -= cost
    return taken


def shortened(item: Item, room: int) -> Item:
    """Cut a longer item to `room` tokens, at the end of a line or word where possible."""
    if tokens(_bullet_text(item)) <= room:
        return item
    ending = f"\n```\n{MORE.strip()}" if "```" in item.text[: 4 * room] else MORE
    text = item.text[: 4 * room]
    while text and (excess := tokens(_bullet_text(item._replace(text=text + ending))) - room) > 0:
        text = text[:-excess]
    whole_words = text.rpartition("\n" if "\n" in text[len(text) * 3 // 4 :] else " ")[0]
    text = whole_words if len(whole_words) * 2 > len(text) else text
    is_in_fence = text.count("```") % 2
    return item._replace(text=text + (ending if is_in_fence else MORE))


def _cost(heading: str, items: Sequence[Item]) -> int:
    if not items:
        return 0
    return tokens(_heading_text(heading)) + sum(tokens(_bullet_text(item)) for item in items)


def _heading_text(heading: str) -> str:
    return f"\n## {heading}\n"


def _bullet_text(item: Item) -> str:
    return "- " + "\n  ".join(line for line in item.text.split("\n") if line.strip()) + "\n"


def _render(sections: Sequence[Section], chosen: Chosen, footer: str) -> str:
    """Render the chosen items and the footer as Markdown."""
    parts = []
    for section in sections:
        if items := chosen[section.name]:
            parts += [_heading_text(section.heading), *map(_bullet_text, items)]
    return f"{''.join(parts)}\n{footer}".strip()
