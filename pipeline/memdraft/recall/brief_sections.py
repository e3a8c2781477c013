"""What each section of a brief could hold, best first."""

import datetime
from collections.abc import Iterable, Iterator
from itertools import islice

from memdraft.markdown.escape import for_canon
from memdraft.notes.paths import active_path, daily_path
from memdraft.project import Project, now
from memdraft.recall.brief_budget import Item, Section
from memdraft.recall.freshness import SECOND, stamps
from memdraft.recall.index import Index
from memdraft.recall.ranking import ranked
from memdraft.recall.relevance import Work, is_about, is_for_task, is_local, is_triggered, without_wide_scope
from memdraft.recall.rows import ANSWERED, PINNED, Row

BEST_FIRST = "strength DESC, date DESC, path, line"
URGENT_FIRST = "strength DESC, date DESC, CASE date WHEN '' THEN line ELSE -line END"
"""Then the newest. What has no date was typed by a person, and keeps their order."""
DAY = datetime.timedelta(days=1)
MAX_PAGES = 2
MAX_MATCHES = 8
NEAR_THE_BEST = 0.4
MAX_CHAIN = 6


def working_sections(project: Project, index: Index) -> list[Section]:
    handoff, chain, error = (index.rows(_role(name), order=BEST_FIRST) for name in ("handoff", "resume", "error"))
    chain = chain[: MAX_CHAIN - 1] + chain[MAX_CHAIN - 1 :][-1:]
    active = index.rows(_role("active"), order=URGENT_FIRST)
    daily = _recent_notes(project, index) if _is_stale(project, active) else []
    elsewhere = {row.place for row in (*chain, *error)}
    return [
        Section("active", "Active context (unreviewed)", [_noted(row, dated=True) for row in active]),
        Section("handoff", f"Last handoff, {handoff[0].date if handoff else ''} (unreviewed)", [*map(_noted, handoff)]),
        Section("resume", "Resume from (unreviewed)", [_noted(row, "↳ " * bool(n)) for n, row in enumerate(chain)]),
        Section("error", "Unresolved error (unreviewed)", [_noted(row, dated=True) for row in error]),
        Section("daily", "Recent notes (unreviewed)", [_noted(row) for row in daily if row.place not in elsewhere]),
    ]


def _role(name: str) -> str:
    return f"role != '' AND role = '{name}'"  # The first part lets SQLite use its partial index.


def _noted(row: Row, lead: str = "", dated: bool = False) -> Item:
    title = f"{row.title}: " if row.title and row.title not in row.text else ""
    text = title + row.text
    text = lead + ("P0: " if row.strength >= PINNED and "P0" not in text else "") + text
    if dated and row.date:
        opening, newline, rest = text.partition("\n")
        text = f"{opening} ({row.date[:10]}){newline}{rest}"
    return Item(for_canon(text) if "\n" in text or "<" in text or text.startswith("#") else text, row)


def _is_stale(project: Project, active: list[Row]) -> bool:
    """By its newest dated item. Only a file with no dates goes by its time on disk, which a checkout resets."""
    moment = now()
    if dates := [row.date for row in active if row.date and row.date[:10] <= project.today]:
        limit = (moment - DAY).strftime("%Y-%m-%d %H:%M")
        return max(dates) < limit
    modified = stamps(project.root, [active_path(project.config)])[0][0] / SECOND
    return not active or modified < (moment - DAY).timestamp()


def _recent_notes(project: Project, index: Index) -> list[Row]:
    paths = [daily_path(project.config, (now() - days * DAY).date().isoformat()) for days in (0, 1)]
    rows = index.rows("path IN (?, ?) AND +role = 'daily'", paths, order="path DESC, line DESC")
    return [row for row in rows if not index.count(ANSWERED, [row.id])]


def reviewed_sections(index: Index, work: Work, budget: int) -> list[Section]:
    policies = [row for row in index.rows(_role("policy")) if is_triggered(row.context, work)]
    local = index.rows(f"{_role('entry')} AND scope || cites != ''", order=BEST_FIRST) if work.files else []
    about = [row for row in local if is_about(row, work.files)]
    runbooks = [*_for_task(index, work, "runbook"), *(row for row in about if row.layer == "runbook")]
    runbooks = list(dict.fromkeys(runbooks))[:MAX_PAGES]
    matched = [row for row in _closest_first(about, _like_task(index, work), work) if row not in runbooks]
    repeated = index.rows(f"{_role('entry')} AND id IN (SELECT id FROM rows WHERE {_role('active')})")
    taken = {*runbooks, *matched, *repeated}
    foreign = {row for row in local if is_local(row) and row.strength < PINNED} - taken
    most = budget // 4 + len(taken) + len(foreign)
    strongest = index.rows(_role("entry"), order=f"{BEST_FIRST} LIMIT {most}")
    rest = [_entry(row, whole=False) for row in strongest if row not in taken and row not in foreign]
    return [
        Section("policies", "Policies", [Item(f"{r.title} ({r.context}): {r.text}", r) for r in policies]),
        Section("runbooks", "Runbook", [*map(_page, runbooks)]),
        Section("tools", "Tools", [*map(_page, _for_task(index, work, "tools"))]),
        Section("matched", "Canon for this work", [_entry(row, whole=True) for row in matched]),
        Section("rest", "More from the canon", rest, index.count(_role("entry")) - len({*taken, *foreign}) - len(rest)),
        Section("foreign", "", [], len(foreign)),
        Section("dormant", "", [], index.count(_role("dormant"))),
    ]


def _live(matches: Iterable[tuple[float, Row]]) -> Iterator[tuple[float, Row]]:
    return islice((match for match in matches if match[1].role in ("entry", "tools")), MAX_MATCHES)


def _for_task(index: Index, work: Work, layer: str) -> list[Row]:
    return [row for _, row in _live(ranked(index, work.task, [layer])) if is_for_task(row, work)][:MAX_PAGES]


def _like_task(index: Index, work: Work) -> list[Row]:
    matches = list(_live(ranked(index, work.topic, ["canon", "library"], loosely=False)))
    return [row for score, row in matches if score >= matches[0][0] * NEAR_THE_BEST]


def _closest_first(about: list[Row], like: list[Row], work: Work) -> list[Row]:
    """A rule for every `*.ts` says least about this work, and there may be a pageful of those."""
    near = [row for row in about if is_about(without_wide_scope(row), work.files)]
    return list(dict.fromkeys([*(row for row in like if row in about), *near, *like, *about]))


def _page(row: Row) -> Item:
    return Item(f"**{row.title or row.path}** ({row.place})\n{row.text}", row)


def _entry(row: Row, whole: bool) -> Item:
    if row.layer == "canon":
        return Item(row.text, row)
    return _page(row if whole else row._replace(text=""))
