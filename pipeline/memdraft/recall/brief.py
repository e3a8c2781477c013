"""Build the brief that an agent starts work with: where work stands, and what is known about its task and files."""

import datetime
from collections.abc import Iterable, Sequence
from itertools import islice

from memdraft.canon.usage_log import log_uses
from memdraft.kinds import KINDS
from memdraft.markdown.inline import tokens
from memdraft.model import Json, Problem, Progress, present
from memdraft.project import Project, now
from memdraft.recall.brief_page import Item, Section, fit_page, left_out_counts, shortened
from memdraft.recall.brief_relevance import (
    Work,
    describe_work,
    is_about,
    is_for_task,
    is_local,
    is_triggered,
    shared_words,
    without_wide_scope,
    words_needed,
)
from memdraft.recall.index import SECOND, Index, file_stamps, with_index
from memdraft.recall.ranking import Query, entry_for, ranked
from memdraft.recall.rows import PINNED, REVIEWED, Row
from memdraft.recall.semantic import Meaning, open_meaning

BUDGET, SMALLEST_BUDGET, LARGEST_BUDGET = 2000, 40, 1_000_000
BEST_FIRST = "strength DESC, date DESC, path, line"
URGENT_FIRST = "strength DESC, date DESC, CASE date WHEN '' THEN line ELSE -line END"
"""Pinned rows first, then the newest. Undated rows were typed by a person, and keep their order."""
DAY = datetime.timedelta(days=1)
MAX_PAGES = 2
MAX_CHAIN = 6
MAX_MATCHES = 50
MATCHED_LAYERS = ("canon", "runbook", "library", "active", "note")
NOTE_ROLES = ("active", "daily", "note")
NEAR_THE_BEST, FEW = 0.33, 5
"""The share of the best match's score that another needs, once there are a few."""
CLOSE, MAX_CLOSE = 0.6, 5
"""The share of that score from which, and the number of matches up to which, a match is close."""
SURE = 0.35
"""The fused score from which a match needs no word of the task to be close."""
LONG, SHORT = 250, 100
"""The tokens that a close match and any other may take, for each default budget."""
LESSON_KINDS = ", ".join(f"'{name}'" for name, kind in KINDS.items() if kind.route != "discard")


def brief_document(
    project: Project, task: str = "", files: Sequence[str] = (), budget: int = BUDGET, progress: Progress = None
) -> Json:
    """Build the brief for a task and its files within a token budget, and return it as JSON.

    An entry is logged as used if it is shown for this work, and not if it only fills the page.
    """
    work = describe_work(task, files)
    meaning, encoder_problems = open_meaning(project) if work.topic else (None, [])

    def gather(index: Index) -> tuple[list[Section], set[str], list[Problem]]:
        knowledge = RelevantKnowledge(index, work, budget, meaning)
        sections = [*working_sections(project, index), *knowledge.sections()]
        return sections, knowledge.relevant_ids(), index.problems() + encoder_problems

    sections, relevant, problems = with_index(project, gather, progress)
    text, chosen = fit_page(sections, budget)
    shown = [item.row for items in chosen.values() for item in items]
    if used := [row.id for row in shown if row.layer in REVIEWED and row.id in relevant]:
        log_uses(project.root, used, project.today)
    listed = [{"name": name, "items": [_item_json(item) for item in items]} for name, items in chosen.items() if items]
    return {
        "ok": not problems,
        "text": text,
        "tokens": tokens(text + "\n"),
        "budget": budget,
        "sections": listed,
        "leftOut": left_out_counts(sections, chosen),
        "problems": [problem.to_json() for problem in problems],
    }


def _item_json(item: Item) -> Json:
    row = item.row
    where = present(path=row.path, line=row.line, id=row.id)
    return {"text": item.text, "reviewed": row.layer in REVIEWED, **where}


def _has_role(name: str) -> str:
    """Return the SQL condition for rows with a role."""
    return f"role != '' AND role = '{name}'"  # The first part lets SQLite use its partial index.


def _live_rows(index: Index, role: str, order: str = BEST_FIRST) -> list[Row]:
    return index.rows(f"{_has_role(role)} AND (lapses = '' OR lapses >= ?)", [index.today], order)


def _without_repeats(rows: Iterable[Row]) -> list[Row]:
    """Keep the first of the rows that say one thing."""
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(row.identity, row)
    return list(first.values())


def working_sections(project: Project, index: Index) -> list[Section]:
    """Collect where the work stands: active context, handoff, resume point, error, recent notes."""
    handoff = index.rows(_has_role("handoff"), order=BEST_FIRST)
    chain = _live_rows(index, "resume")
    if chain and chain[0].strength < 0:
        chain = []  # The place to resume from has lapsed, and only its parents are left.
    if len(chain) > MAX_CHAIN:
        chain = [*chain[: MAX_CHAIN - 1], chain[-1]]  # The root is always shown.
    in_chain = {row.place for row in chain}
    error = [row for row in _live_rows(index, "error") if row.place not in in_chain]
    active = _live_rows(index, "active", URGENT_FIRST)
    daily = _recent_notes(project, index, everything=_is_stale(project, active))
    keyed = {row.place for row in (*chain, *error)}
    active, daily = (_without_repeats(row for row in rows if row.place not in keyed) for rows in (active, daily))
    handoff_date = handoff[0].date if handoff else ""
    resume_items = [_note_item(row, "↳ " if depth else "") for depth, row in enumerate(chain)]
    return [
        Section("active", "Active context (unreviewed)", [_note_item(row, remark=row.date[:10]) for row in active]),
        Section("handoff", f"Last handoff, {handoff_date} (unreviewed)", [*map(_note_item, handoff)]),
        Section("resume", "Resume from (unreviewed)", resume_items),
        Section("error", "Unresolved error (unreviewed)", [_note_item(row, remark=row.date[:10]) for row in error]),
        Section("daily", "Recent notes (unreviewed)", [*map(_note_item, daily)]),
    ]


def _note_item(row: Row, lead: str = "", remark: str = "") -> Item:
    """Make a bullet of a note's row, with its P0 mark and a remark at the end of its first line."""
    text = row.shown or row.text
    if row.strength >= PINNED and "P0" not in text:
        text = f"P0: {text}"
    text = lead + text
    if remark:
        opening, newline, rest = text.partition("\n")
        text = f"({remark})\n{text}" if "```" in opening else f"{opening} ({remark}){newline}{rest}"
    return Item(text, row)


def _is_stale(project: Project, active: list[Row]) -> bool:
    """Tell whether the active context's newest dated item is over a day old.

    Only a file with no dates goes by its time on disk, which a checkout resets.
    """
    moment = now()
    if dates := [row.date for row in active if row.date and row.date[:10] <= project.today]:
        return max(dates) < (moment - DAY).strftime("%Y-%m-%d %H:%M")
    stamps = file_stamps(project.root, list({row.path for row in active}))
    return all(stamp[0] / SECOND < (moment - DAY).timestamp() for stamp in stamps)


def _recent_notes(project: Project, index: Index, *, everything: bool) -> list[Row]:
    """Return the daily notes' lessons that await review, newest first, and with `everything` all since yesterday."""
    since = (now() - DAY).date().isoformat() if everything else "never"
    condition = f"{_has_role('daily')} AND (kind IN ({LESSON_KINDS}) OR date >= ?) AND substr(date, 1, 10) <= ?"
    order = f"date DESC, path DESC, line DESC LIMIT {5 * MAX_MATCHES}"
    return [row for row in index.rows(condition, [since, project.today], order) if row.is_live(index.today)]


class RelevantKnowledge:
    """Finds the policies, pages, entries and notes that concern a task and its files."""

    def __init__(self, index: Index, work: Work, budget: int, meaning: Meaning | None) -> None:
        self.index, self.work, self.budget = index, work, budget
        self.max_items = max(budget // 12, MAX_MATCHES)
        """How many notes or other entries could fit the page."""
        self.policies = [row for row in index.rows(_has_role("policy")) if is_triggered(row.context, work)]
        has_paths = "role != '' AND role IN ('entry', 'active', 'daily', 'note') AND scope || cites != ''"
        order = "strength DESC, worth DESC, date DESC, path"
        self.with_paths = index.rows(has_paths, order=order) if work.files else []
        self.about_files = [row for row in self.with_paths if row.is_live(index.today) and is_about(row, work.files)]
        self.matches, self.close = self._task_matches(meaning)
        runbooks = [*self._pages_for_task("runbook"), *(row for row in self.about_files if row.layer == "runbook")]
        self.runbooks = _without_repeats(runbooks)[:MAX_PAGES]
        self.replacing = index.replacing()
        """The live notes that would replace an entry, by its id."""

    def relevant_ids(self) -> set[str]:
        """Return the ids of the rows that surely concern the work, without loose matches and filler."""
        return {row.id for row in (*self.policies, *self.runbooks, *self.about_files, *self.close)}

    def sections(self) -> list[Section]:
        """Collect the sections: policies, runbooks, tools, matching entries, matching notes and the other entries."""
        found = [row for row in self._closest_first() if row not in self.runbooks]
        entries = [row for row in found if not row.is_note]
        challenging = [self.replacing[row.id] for row in entries if row.id in self.replacing]
        notes = _without_repeats([*challenging, *(row for row in found if row.is_note)])
        notes, beyond = notes[: self.max_items], notes[self.max_items :]
        notes = [row for row in notes if not (row.same_as and entry_for(self.index, row))]
        policy_items = [Item(f"{row.title} ({row.context}): {row.text}", row) for row in self.policies]
        return [
            Section("policies", "Policies", policy_items),
            Section("runbooks", "Runbook", [*map(_page_item, self.runbooks)]),
            Section("tools", "Tools", [*map(_page_item, self._pages_for_task("tools"))]),
            Section("matched", "Canon for this work", [*map(self._match_item, entries)]),
            Section("notes", "Notes for this work (unreviewed)", [*map(self._match_item, notes)], len(beyond)),
            *self._other_entries({*self.runbooks, *entries}),
        ]

    def _task_matches(self, meaning: Meaning | None) -> tuple[list[Row], list[Row]]:
        """Return the entries and live notes that match the task, best first, and those of them that are close.

        A merged note stands for its entry.
        """
        found: dict[str, Row] = {}
        close, best = [], 0.0
        query = Query(self.work.topic, MATCHED_LAYERS, sentence=self.work.task)
        for score, matched in ranked(self.index, query, meaning):
            if len(found) == MAX_MATCHES or (len(found) >= FEW and score < NEAR_THE_BEST * best):
                break
            may_be_merged = matched.state == "merged" or matched.same_as
            row = (may_be_merged and entry_for(self.index, matched)) or matched
            if row.identity in found or row.role not in ("entry", *NOTE_ROLES) or not row.is_live(self.index.today):
                continue
            if len(found) < MAX_CLOSE:
                shared = shared_words(matched, self.work)
                if not (shared or meaning or found):
                    continue  # A synonym alone is too little for the best match.
                best = best or score
                is_sure = shared >= words_needed(self.work) or (meaning and score >= SURE)
                if is_sure and score >= CLOSE * best:
                    close.append(row)
            found[row.identity] = row
        return list(found.values()), close

    def _pages_for_task(self, layer: str) -> list[Row]:
        rows = (row for _, row in ranked(self.index, Query(self.work.task, [layer])) if row.role in ("entry", "tools"))
        return [row for row in islice(rows, 4 * MAX_PAGES) if is_for_task(row, self.work)][:MAX_PAGES]

    def _closest_first(self) -> list[Row]:
        """Order entries and notes by how closely they match the files and the task.

        Rules with a scope as wide as `*.ts` come last: they say least, and there may be a pageful.
        """
        about = set(self.about_files)
        near = [row for row in self.about_files if is_about(without_wide_scope(row), self.work.files)]
        both = [row for row in self.matches[: 2 * MAX_CLOSE] if row in about]
        return _without_repeats([*both, *near[:MAX_CLOSE], *self.close, *near, *self.matches, *self.about_files])

    def _match_item(self, row: Row) -> Item:
        """Make the bullet of a match. A long one is cut, and says where the rest is."""
        if row.is_note:
            lead = "In place of an entry: " if row.replaces else ""
            item = _note_item(row, lead, row.date[:10])
        else:
            item = _page_item(row) if row.layer != "canon" else Item(row.text, row)
        room = LONG if row in self.close or not self.matches else SHORT
        cut = shortened(item, max(room * self.budget // BUDGET, SHORT))
        if cut is not item:
            item = cut._replace(text=f"{cut.text} ({row.place})")
        return self._with_replacement_warning(item)

    def _with_replacement_warning(self, item: Item) -> Item:
        note = not item.row.is_note and self.replacing.get(item.row.id)
        return item._replace(text=f"{item.text}\nAn unreviewed note would replace this: {note.place}") if note else item

    def _other_entries(self, taken: set[Row]) -> list[Section]:
        """List the entries that fill the page, and count those that are about other files or dormant."""
        index = self.index
        taken |= {entry for policy in self.policies if (entry := entry_for(index, policy._replace(same_as=policy.id)))}
        taken = {row for row in taken if row.role == "entry"}
        local = {row for row in self.with_paths if not row.is_note and is_local(row) and row.strength < PINNED}
        foreign = local - taken
        most = self.max_items + len(taken) + len(foreign)
        strongest = index.rows(_has_role("entry"), order=f"{BEST_FIRST} LIMIT {most}")
        rest = [row for row in strongest if row not in taken and row not in foreign]
        unlisted = index.count(_has_role("entry")) - len(taken | foreign) - len(rest)
        items = [Item(row.text, row) if row.layer == "canon" else _page_item(row._replace(text="")) for row in rest]
        return [
            Section("rest", "More from the canon", [*map(self._with_replacement_warning, items)], unlisted),
            Section("foreign", "", [], len(foreign)),
            Section("dormant", "", [], index.count(_has_role("dormant"))),
        ]


def _page_item(row: Row) -> Item:
    return Item(f"**{row.title or row.path}** ({row.place})\n{row.text}", row)
