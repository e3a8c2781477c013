"""Fit the sections of a brief into a budget of tokens."""

from collections.abc import Sequence
from typing import NamedTuple

from memdraft.recall.rows import Row

SHORTEST_CUT = 10
MORE = " […]"


class Item(NamedTuple):
    text: str
    row: Row


class Section(NamedTuple):
    name: str
    heading: str
    items: Sequence[Item]
    unlisted: int = 0
    """How many more there are, with no chance of fitting."""


def tokens(text: str) -> int:
    """An estimate that needs no model: four ASCII characters make a token, and any other character makes one."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain


# Each turn lets a section grow to a share of the room, so that one long section cannot starve those that matter too.
TURNS = (
    *(("active", 0.5), ("handoff", 0.5), ("active", 1), ("handoff", 1), ("resume", 0.25), ("error", 0.25)),
    *(("daily", 0.3), ("policies", 1), ("runbooks", 0.3), ("tools", 0.2), ("matched", 1)),
    *((name, 1) for name in ("resume", "error", "daily", "runbooks", "tools", "rest")),
)
CUTTABLE = ("active", "handoff", "resume", "error", "runbooks", "tools")


def fitted(sections: Sequence[Section], room: int) -> dict[str, list[Item]]:
    """The items of each section that go on the page."""
    by_name = {section.name: section for section in sections}
    chosen: dict[str, list[Item]] = {name: [] for name in by_name}
    spent = dict.fromkeys(by_name, 0)
    for name, share in TURNS:
        if name in by_name:
            allowed = min(room - sum(spent.values()) + spent[name], int(room * share))
            chosen[name] = _taken(by_name[name], allowed)
            spent[name] = _cost(by_name[name].heading, chosen[name])
    return chosen


def _taken(section: Section, room: int) -> list[Item]:
    room -= tokens(_title(section.heading))
    taken: list[Item] = []
    for item in section.items:
        if tokens(_line(item)) > room and not taken and section.name in CUTTABLE and room >= SHORTEST_CUT:
            item = _cut(item, room)
        if (cost := tokens(_line(item))) <= room:
            taken.append(item)
            room -= cost
    return taken


def _cut(item: Item, room: int) -> Item:
    text = item.text[: 4 * room]
    while (excess := tokens(_line(item._replace(text=text + MORE))) - room) > 0:
        text = text[:-excess]
    whole_words = text.rpartition("\n" if "\n" in text[len(text) // 2 :] else " ")[0]
    return item._replace(text=(whole_words if len(whole_words) * 2 > len(text) else text) + MORE)


def _cost(heading: str, items: Sequence[Item]) -> int:
    return tokens(_title(heading)) + sum(tokens(_line(item)) for item in items) if items else 0


def _title(heading: str) -> str:
    return f"\n## {heading}\n"


def _line(item: Item) -> str:
    return "- " + "\n  ".join(line for line in item.text.split("\n") if line.strip()) + "\n"


def rendered(sections: Sequence[Section], chosen: dict[str, list[Item]], footer: str) -> str:
    parts = (_title(s.heading) + "".join(map(_line, chosen[s.name])) for s in sections if chosen[s.name])
    return f"{''.join(parts)}\n{footer}".strip()
