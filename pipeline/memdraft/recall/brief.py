"""Build the brief that an agent starts work with: collect its sections, and fit them to a token budget."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memdraft.canon.usage_log import log_uses
from memdraft.markdown.escape import for_canon
from memdraft.markdown.inline import counted, tokens
from memdraft.model import Json, Problem, present
from memdraft.notes.paths import active_path, daily_path
from memdraft.project import Project, now
from memdraft.recall.brief_relevance import (
    Work,
    describe_work,
    is_about,
    is_for_task,
    is_local,
    is_triggered,
    without_wide_scope,
)
from memdraft.recall.index import SECOND, Index, file_stamps, with_index
from memdraft.recall.ranking import ranked
from memdraft.recall.rows import DECIDED, PINNED, REVIEWED, Progress, Row

BUDGET, SMALLEST_BUDGET, LARGEST_BUDGET = 2000, 40, 1_000_000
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
    "rest": "more in the canon",
    "foreign": "about other files",
    "dormant": "dormant",
}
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


def brief_document(
    project: Project, task: str = "", files: Sequence[str] = (), budget: int = BUDGET, progress: Progress = None
) -> Json:
    """Build the brief for a task and its files within a token budget, and return it as JSON.

    Each canon entry that it shows is logged as used.
    """

    def gather(index: Index) -> tuple[list[Section], list[Problem]]:
        reviewed = reviewed_sections(index, describe_work(task, files), budget)
        return [*working_sections(project, index), *reviewed], index.problems()

    sections, problems = with_index(project, gather, progress)
    text, chosen = _fit_page(sections, budget)
    canon_sections = ("policies", "runbooks", "matched", "rest")
    if used := [item.row.id for name in canon_sections for item in chosen[name]]:
        log_uses(project.root, used, project.today)
    listed = [{"name": name, "items": [_item_json(item) for item in items]} for name, items in chosen.items() if items]
    return {
        "ok": not problems,
        "text": text,
        "tokens": tokens(text + "\n"),
        "budget": budget,
        "sections": listed,
        "leftOut": _left_out(sections, chosen),
        "problems": [problem.to_json() for problem in problems],
    }


def _fit_page(sections: Sequence[Section], budget: int) -> tuple[str, Chosen]:
    """Render as many items as fit the budget together with the footer.

    The footer's length depends on what is left out, so the room shrinks until both fit.
    """
    room = budget
    while True:
        chosen = fit_sections(sections, room)
        footer = _footer(_left_out(sections, chosen), budget)
        text = render_sections(sections, chosen, footer) or EMPTY
        if tokens(text + "\n") <= budget:
            return text, chosen
        room = min(room - 1, budget - tokens(footer) - 1)


def _left_out(sections: Sequence[Section], chosen: Chosen) -> dict[str, int]:
    totals = {section.name: len(section.items) + section.unlisted for section in sections}
    return present(**{name: total - len(chosen[name]) for name, total in totals.items()})


def _footer(left_out: dict[str, int], budget: int) -> str:
    """Say what was left out, in the longest wording that takes at most a fifth of the budget."""
    if not left_out:
        return ""
    listed = ", ".join(f"{count} {LEFT_OUT_LABELS[name]}" for name, count in left_out.items())
    wordings = (f"Left out: {listed}. `memdraft search` finds more.", f"Left out: {listed}.")
    shortest = f"Left out: {counted(sum(left_out.values()), 'item')}."
    return next((text for text in wordings if tokens(text) * 5 <= budget), shortest)


def _item_json(item: Item) -> Json:
    row = item.row
    where = present(path=row.path, line=row.line, id=row.id)
    return {"text": item.text, "reviewed": row.layer in REVIEWED, **where}


SHORTEST_CUT = 10
MORE = " […]"


# Each turn lets a section grow to a share of the room, so that one long section cannot starve those that matter too.
FILL_ORDER = (
    *(("active", 0.5), ("handoff", 0.5), ("active", 1), ("handoff", 1), ("resume", 0.25), ("error", 0.25)),
    *(("daily", 0.3), ("policies", 1), ("runbooks", 0.3), ("tools", 0.2), ("matched", 1)),
    *((name, 1) for name in ("resume", "error", "daily", "runbooks", "tools", "rest")),
)
CUTTABLE = ("active", "handoff", "resume", "error", "runbooks", "tools")


def fit_sections(sections: Sequence[Section], room: int) -> dict[str, list[Item]]:
    """Choose the items of each section that fit into `room` tokens."""
    by_name = {section.name: section for section in sections}
    chosen: dict[str, list[Item]] = {name: [] for name in by_name}
    spent = dict.fromkeys(by_name, 0)
    for name, share in FILL_ORDER:
        if name in by_name:
            allowed = min(room - sum(spent.values()) + spent[name], int(room * share))
            chosen[name] = _items_that_fit(by_name[name], allowed)
            spent[name] = _cost(by_name[name].heading, chosen[name])
    return chosen


def _items_that_fit(section: Section, room: int) -> list[Item]:
    """Take a section's items while they fit. A first item that is too long may be shortened."""
    room -= tokens(_heading_text(section.heading))
    taken: list[Item] = []
    for item in section.items:
        may_shorten = not taken and section.name in CUTTABLE and room >= SHORTEST_CUT
        if may_shorten and tokens(_bullet_text(item)) > room:
            item = _shortened(item, room)
        if (cost := tokens(_bullet_text(item))) <= room:
            taken.append(item)
            room -= cost
    return taken


def _shortened(item: Item, room: int) -> Item:
    """Cut an item to `room` tokens, at the end of a line or word where possible."""
    text = item.text[: 4 * room]
    while (excess := tokens(_bullet_text(item._replace(text=text + MORE))) - room) > 0:
        text = text[:-excess]
    whole_words = text.rpartition("\n" if "\n" in text[len(text) // 2 :] else " ")[0]
    return item._replace(text=(whole_words if len(whole_words) * 2 > len(text) else text) + MORE)


def _cost(heading: str, items: Sequence[Item]) -> int:
    if not items:
        return 0
    return tokens(_heading_text(heading)) + sum(tokens(_bullet_text(item)) for item in items)


def _heading_text(heading: str) -> str:
    return f"\n## {heading}\n"


def _bullet_text(item: Item) -> str:
    return "- " + "\n  ".join(line for line in item.text.split("\n") if line.strip()) + "\n"


def render_sections(sections: Sequence[Section], chosen: dict[str, list[Item]], footer: str) -> str:
    """Render the chosen items and the footer as Markdown."""
    parts = []
    for section in sections:
        if items := chosen[section.name]:
            parts += [_heading_text(section.heading), *map(_bullet_text, items)]
    return f"{''.join(parts)}\n{footer}".strip()


BEST_FIRST = "strength DESC, date DESC, path, line"
URGENT_FIRST = "strength DESC, date DESC, CASE date WHEN '' THEN line ELSE -line END"
"""Then the newest. What has no date was typed by a person, and keeps their order."""
DAY = datetime.timedelta(days=1)
MAX_PAGES = 2
MAX_MATCHES = 8
NEAR_THE_BEST = 0.4
MAX_CHAIN = 6


def working_sections(project: Project, index: Index) -> list[Section]:
    """Collect the unreviewed sections: active context, handoff, resume point, error, recent notes."""
    handoff = index.rows(_has_role("handoff"), order=BEST_FIRST)
    chain = index.rows(_has_role("resume"), order=BEST_FIRST)
    if len(chain) > MAX_CHAIN:
        chain = [*chain[: MAX_CHAIN - 1], chain[-1]]  # The root is always shown.
    error = index.rows(_has_role("error"), order=BEST_FIRST)
    active = index.rows(_has_role("active"), order=URGENT_FIRST)
    daily = _recent_notes(project, index) if _is_stale(project, active) else []
    shown_elsewhere = {row.place for row in (*chain, *error)}
    daily = [row for row in daily if row.place not in shown_elsewhere]
    handoff_date = handoff[0].date if handoff else ""
    resume_items = [_note_item(row, "↳ " if depth else "") for depth, row in enumerate(chain)]
    return [
        Section("active", "Active context (unreviewed)", [_note_item(row, dated=True) for row in active]),
        Section("handoff", f"Last handoff, {handoff_date} (unreviewed)", [*map(_note_item, handoff)]),
        Section("resume", "Resume from (unreviewed)", resume_items),
        Section("error", "Unresolved error (unreviewed)", [_note_item(row, dated=True) for row in error]),
        Section("daily", "Recent notes (unreviewed)", [*map(_note_item, daily)]),
    ]


def _has_role(name: str) -> str:
    """Return the SQL condition for rows with a role."""
    return f"role != '' AND role = '{name}'"  # The first part lets SQLite use its partial index.


def _note_item(row: Row, lead: str = "", dated: bool = False) -> Item:
    """Make a bullet of a working note's row, with its title, P0 mark and optional date."""
    title = f"{row.title}: " if row.title and row.title not in row.text else ""
    text = title + row.text
    if row.strength >= PINNED and "P0" not in text:
        text = f"P0: {text}"
    text = lead + text
    if dated and row.date:
        opening, newline, rest = text.partition("\n")
        text = f"{opening} ({row.date[:10]}){newline}{rest}"
    if "\n" in text or "<" in text or text.startswith("#"):
        text = for_canon(text)
    return Item(text, row)


def _is_stale(project: Project, active: list[Row]) -> bool:
    """Tell whether the active context's newest dated item is over a day old.

    Only a file with no dates goes by its time on disk, which a checkout resets.
    """
    moment = now()
    if dates := [row.date for row in active if row.date and row.date[:10] <= project.today]:
        limit = (moment - DAY).strftime("%Y-%m-%d %H:%M")
        return max(dates) < limit
    modified = file_stamps(project.root, [active_path(project.config)])[0][0] / SECOND
    return not active or modified < (moment - DAY).timestamp()


def _recent_notes(project: Project, index: Index) -> list[Row]:
    """Return today's and yesterday's notes, without those already merged, retired or rejected."""
    paths = [daily_path(project.config, (now() - days * DAY).date().isoformat()) for days in (0, 1)]
    rows = index.rows("path IN (?, ?) AND +role = 'daily'", paths, order="path DESC, line DESC")
    return [row for row in rows if not index.count(DECIDED, [row.id])]


def reviewed_sections(index: Index, work: Work, budget: int) -> list[Section]:
    """Collect the sections from the canon: policies, runbooks, tools, matching entries, the rest."""
    policies = [row for row in index.rows(_has_role("policy")) if is_triggered(row.context, work)]
    local = index.rows(f"{_has_role('entry')} AND scope || cites != ''", order=BEST_FIRST) if work.files else []
    about = [row for row in local if is_about(row, work.files)]
    runbooks = [*_pages_for_task(index, work, "runbook"), *(row for row in about if row.layer == "runbook")]
    runbooks = list(dict.fromkeys(runbooks))[:MAX_PAGES]
    matched = [row for row in _closest_first(about, _entries_like_task(index, work), work) if row not in runbooks]
    repeated = index.rows(f"{_has_role('entry')} AND id IN (SELECT id FROM rows WHERE {_has_role('active')})")
    taken = {*runbooks, *matched, *repeated}
    about_other_files = {row for row in local if is_local(row) and row.strength < PINNED} - taken
    most = budget // 4 + len(taken) + len(about_other_files)
    strongest = index.rows(_has_role("entry"), order=f"{BEST_FIRST} LIMIT {most}")
    rest = [_entry_item(row, whole=False) for row in strongest if row not in taken and row not in about_other_files]
    unlisted = index.count(_has_role("entry")) - len(taken | about_other_files) - len(rest)
    policy_items = [Item(f"{row.title} ({row.context}): {row.text}", row) for row in policies]
    return [
        Section("policies", "Policies", policy_items),
        Section("runbooks", "Runbook", [*map(_page_item, runbooks)]),
        Section("tools", "Tools", [*map(_page_item, _pages_for_task(index, work, "tools"))]),
        Section("matched", "Canon for this work", [_entry_item(row, whole=True) for row in matched]),
        Section("rest", "More from the canon", rest, unlisted),
        Section("foreign", "", [], len(about_other_files)),
        Section("dormant", "", [], index.count(_has_role("dormant"))),
    ]


def _top_active(matches: Iterable[tuple[float, Row]]) -> Iterator[tuple[float, Row]]:
    return islice((match for match in matches if match[1].role in ("entry", "tools")), MAX_MATCHES)


def _pages_for_task(index: Index, work: Work, layer: str) -> list[Row]:
    matches = _top_active(ranked(index, work.task, [layer]))
    return [row for _, row in matches if is_for_task(row, work)][:MAX_PAGES]


def _entries_like_task(index: Index, work: Work) -> list[Row]:
    matches = list(_top_active(ranked(index, work.topic, ["canon", "library"], loosely=False)))
    return [row for score, row in matches if score >= matches[0][0] * NEAR_THE_BEST]


def _closest_first(about: list[Row], like: list[Row], work: Work) -> list[Row]:
    """Order entries by how closely they match the files and the task.

    Rules with a scope as wide as `*.ts` come last: they say least, and there may be a pageful.
    """
    near = [row for row in about if is_about(without_wide_scope(row), work.files)]
    both = [row for row in like if row in about]
    return list(dict.fromkeys([*both, *near, *like, *about]))


def _page_item(row: Row) -> Item:
    return Item(f"**{row.title or row.path}** ({row.place})\n{row.text}", row)


def _entry_item(row: Row, whole: bool) -> Item:
    if row.layer == "canon":
        return Item(row.text, row)
    return _page_item(row if whole else row._replace(text=""))
