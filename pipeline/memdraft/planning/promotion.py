"""Plan a draft from classified memories, against the canon and the ledger."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from memdraft.canon.edit import edited_files
from memdraft.canon.entry import Entry
from memdraft.canon.layout import LIBRARY, PAGE, RUNBOOKS
from memdraft.canon.ledger import Ledger
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.ingest.expiry import memory_end, why_over
from memdraft.kinds import ENTRY_KINDS, KINDS
from memdraft.markdown.inline import counted
from memdraft.memo import memoized, open_memo
from memdraft.model import Change, Classification, Draft, LedgerRow, Target
from memdraft.planning.already_in_docs import close_documented
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import WAITS, PlanItem
from memdraft.planning.matching import match
from memdraft.planning.missing_entries import Absence, find_absences, mark_missing, noticed_rows
from memdraft.planning.prior_decisions import PriorDecisions
from memdraft.planning.ranking import comparison_order, is_doubtful, ranked
from memdraft.planning.related import is_guessed_noise, overturning
from memdraft.planning.team_feedback import learn_from_team
from memdraft.planning.wording import entry_text, title_and_description
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.tree import Overlay

MAX_SHOWN = 10
COMPARED_BEYOND_BUDGET = 2000
"""How far beyond the budget the queue is searched for rewordings and conflicts."""


class Plan(NamedTuple):
    """Holds a draft and the outcome of every memory that was considered for it."""

    draft: Draft
    items: list[PlanItem]
    """One for each memory, in the order read."""
    proposed: list[PlanItem]
    """Those behind `draft.changes`, in the same order. Any further changes are retirements."""
    shown: list[PlanItem]
    """Rules on the agent's conduct, for a person to place by hand."""
    absences: Sequence[Absence] = ()
    """The entries that are missing, and the deletions and reverts that this draft records."""


def plan_promotion(
    project: Project,
    canon: Canon,
    memories: Sequence[Classification],
    limit: int | None,
    held: Collection[str] = (),
    *,
    merged: Ledger | None = None,
    store: bool = False,
) -> Plan:
    """Choose which memories to propose, and build the draft that adds them to the canon.

    At most `limit` are proposed. With no `limit`, doubtful memories go in too. The ids in `held` stay
    queued whatever their rank. Where `canon` holds an open pull request's changes, `merged` is the ledger
    without them. Nothing is written, unless `store` allows updating the cache.
    """
    with open_memo(project.root, store=store):
        overturned: dict[str, Entry] = {}
        while True:
            plan = _plan(project, canon, memories, limit, held, merged, store, overturned)
            found = _overturned_once_merged(project, canon, plan) if limit is None else {}
            if found.keys() <= overturned.keys():
                return plan
            overturned |= found


def _overturned_once_merged(project: Project, canon: Canon, plan: Plan) -> dict[str, Entry]:
    """Return, by the id of a discarded memory, the entry of the draft that it overturns.

    The next run would raise such a memory, and a draft of everything must leave nothing for the next.
    """
    noise = _guessed_noise(plan.items)
    if not (noise and plan.proposed):
        return {}
    try:
        edits = edited_files(canon, plan.draft)
    except FileError:  # A command that writes the draft reports it, and one that only plans has no need to.
        return {}
    after = Canon(Overlay(canon.tree, dict(edits)), canon.config)
    undecided = [item for item in noise if not after.ledger.get(item.id)]
    return {item.id: entry for item, entry in overturning(after, undecided, project.today)}


def _plan(
    project: Project,
    canon: Canon,
    memories: Sequence[Classification],
    limit: int | None,
    held: Collection[str],
    merged: Ledger | None,
    store: bool,
    overturned: Mapping[str, Entry],
) -> Plan:
    destinations = Destinations(project, canon)
    items = open_items(memories, destinations)
    prior = PriorDecisions(canon, items)
    _settle(project, prior, items, destinations, overturned)
    max_compared = None if limit is None else COMPARED_BEYOND_BUDGET + limit + len(held)
    compared = match(comparison_order(_still_open(items), max_compared), prior, max_compared)
    close_documented(project, compared, items, store)
    compared = _still_open(compared)
    absences = find_absences(canon, items)
    learn_from_team(compared, canon, merged or canon.ledger, absences, prior.renamed)
    _check_citations(project, compared)
    order = ranked(compared)
    for item in order:
        if item.id in held:
            item.close("queued", "it waits for --all")
        elif limit is not None and is_doubtful(item, project.config):
            item.close("queued", WAITS["doubtful"])
    with_target = [item for item in _still_open(order) if item.target]
    proposed = _close_first(_safe_as_entries(project, with_target), limit, "proposed")
    conduct_rules = [item for item in _still_open(order) if not item.target]
    shown = _close_first(conduct_rules, limit and MAX_SHOWN, "redirected")
    for item in _still_open(items):  # Those beyond `max_compared` may be many, and are not worded until their turn.
        in_doubt = limit is not None and is_doubtful(item, project.config, by_wording=False)
        item.close("queued", WAITS["doubtful" if in_doubt else "overBudget"])
    changes = tuple(change_for(item, destinations, project.today) for item in proposed)
    rows = [row for item in proposed for row in ledger_rows_for(item)]
    rows += [item.to_ledger_row("shown") for item in shown]
    mark_missing(items, absences)
    return Plan(Draft(project.today, changes, (*rows, *noticed_rows(absences))), items, proposed, shown, absences)


def open_items(memories: Sequence[Classification], destinations: Destinations) -> list[PlanItem]:
    """Make a plan item with a destination for each memory, closing those that can have none."""
    items = [PlanItem(memory) for memory in memories]
    for item in items:
        _place(item, destinations)
    return items


def _place(item: PlanItem, destinations: Destinations) -> None:
    memory = item.memory
    if memory.route == "discard":
        item.close("withheld" if memory.origin.unsafe else "discarded")
    elif memory.candidate.suggested_type == "user":
        item.close("skipped", "a note about a person stays local")
    elif memory.kind != "governance":
        item.target = destinations.target(memory)
        if not item.target:
            item.close("skipped", "the layout has no place for this kind outside a project")


def _settle(
    project: Project,
    prior: PriorDecisions,
    items: Sequence[PlanItem],
    destinations: Destinations,
    overturned: Mapping[str, Entry],
) -> None:
    """Close the decided and the expired items, and mark those that overturn an entry, even discarded ones.

    "Moved the docs off Netlify" is worth nothing alone, and a great deal beside an entry that says Netlify.
    `overturned` adds what `_overturned_once_merged` found.
    """
    canon = prior.canon
    noise = _guessed_noise(items)
    for item in noise:
        if entry := canon.by_id.get(item.id):
            _reopen_like(entry, item, destinations)
    for item in _still_open(items):
        prior.settle(item)
        if not item.outcome and (over := why_over(item.memory, project.today)):
            item.close("discarded", over)
    undecided = [item for item in _still_open(items) if item.target and not item.replaces]
    undecided += [item for item in noise if item.id not in prior.decisions]
    foreseen = [(item, overturned[item.id]) for item in noise if item.id in overturned]
    for item, entry in [*foreseen, *overturning(canon, undecided, project.today)]:
        if item.outcome:
            _reopen_like(entry, item, destinations)
        item.overturns = entry.id
        item.raise_to(1, 1)


def _guessed_noise(items: Sequence[PlanItem]) -> list[PlanItem]:
    return [item for item in items if item.outcome == "discarded" and is_guessed_noise(item.memory)]


def _reopen_like(entry: Entry, item: PlanItem, destinations: Destinations) -> None:
    """Open a discarded item again, with the kind of an entry. One that was typed by hand counts as a decision."""
    kind = entry.value("kind")
    if kind not in KINDS or KINDS[kind].route == "discard" or kind == "governance":
        kind = "decision"
    item.memory = item.memory._replace(kind=kind, reason=f"it bears on the entry {entry.id}")
    item.close("")
    _place(item, destinations)


def _still_open(items: Sequence[PlanItem]) -> list[PlanItem]:
    return [item for item in items if not item.outcome]


def _check_citations(project: Project, items: Sequence[PlanItem]) -> None:
    """Record on each item the paths that it cites and the repository lacks."""
    if citing := [item for item in items if item.memory.candidate.references]:
        from memdraft.repository.cited_paths import PathChecker

        checker = PathChecker(project)
        for item in citing:
            candidate = item.memory.candidate
            item.missing = checker.missing(candidate.references, candidate.raw_path, candidate.text)


def _safe_as_entries(project: Project, items: Iterable[PlanItem]) -> Iterator[PlanItem]:
    """Yield the items whose entry would pass `check`, and withhold the others.

    An entry joins lines and headings that stood apart in its note, and together they can tell of a secret.
    """
    for item in items:
        assert item.target
        section = item.replaces.section if item.replaces else item.target.section
        text = entry_text(_with_settled_kind(item), item.duplicates, project.today, page=item.target.section == PAGE)
        if objection := _objection(f"## {section}\n\n{text}", project.config.allow):
            item.close("withheld", objection)
        else:
            yield item


@memoized
def _objection(entry: str, allow: Sequence[str]) -> str:
    """Say why the screen would refuse an entry, with the cure, or return ""."""
    hits = screen(entry, allow).hits
    if not hits:
        return ""
    return f"its entry would be unsafe ({hits[0].rule}); if it is harmless add '{hits[0].fingerprint}' to screen.allow"


def _close_first(items: Iterable[PlanItem], limit: int | None, outcome: str) -> list[PlanItem]:
    """Close the first `limit` items with the outcome, and return them."""
    taken = list(islice(items, limit))
    for item in taken:
        item.close(outcome)
    return taken


def change_for(item: PlanItem, destinations: Destinations, today: str) -> Change:
    """Build the change that adds a memory to the canon, and set the item's final target.

    A new page gets its file name here. A replacement takes the place of the entry that it replaces.
    """
    assert item.target
    old = item.replaces
    title, _ = title_and_description(item.memory)
    page = old.is_page if old and item.edited else item.target.section == PAGE
    if old and old.is_page == page:
        item.target = Target(old.file, title if page else old.section)
    elif page:
        item.target = destinations.page(item.target, title, item.id)
    op, replaces = ("replace", old.id) if old else ("add", "")
    text = entry_text(_with_settled_kind(item), item.duplicates, today, page=page, replaces=replaces)
    return Change(op, item.id, *item.target, title, text, _reason(item, today), replaces)


def _with_settled_kind(item: PlanItem) -> Classification:
    """Give a replacement the kind of the entry whose section it takes, unless its note or a rule states one."""
    kind = item.replaces.value("kind") if item.replaces else ""
    is_guessed = item.memory.reason.startswith("model")
    return item.memory._replace(kind=kind) if is_guessed and kind in ENTRY_KINDS else item.memory


def ledger_rows_for(item: PlanItem) -> list[LedgerRow]:
    """Return the ledger rows that mark an item as proposed and the entry it replaces as retired."""
    file = item.target.file if item.target else ""
    folder = file.rpartition("/")[0]  # A page's name would put the words of its title into the ledger.
    place = f"{folder}/" if folder.endswith((RUNBOOKS, LIBRARY)) else file
    rows = [item.to_ledger_row("proposed")._replace(file=place)]
    if item.replaces and item.replaces.id != item.id:
        rows.append(LedgerRow(item.replaces.id, "retired"))
    return rows


def _replacement_cause(item: PlanItem, entry: Entry) -> str:
    """Say why an item replaces an entry, in words that the entry's title can follow."""
    if item.fuller:
        return "it tells more fully, and would replace,"
    if entry.id == item.memory.origin.declared_value("replaces"):
        return "its note says that it replaces"
    return "its note was edited, so it replaces" if item.edited else "it contradicts, and would replace,"


def _reason(item: PlanItem, today: str) -> str:
    """Explain to the reviewer why an item is proposed."""
    reasons = [KINDS[item.memory.kind].meaning]
    if item.replaces:
        reasons.append(f'{_replacement_cause(item, item.replaces)} "{item.replaces.title}"')
    elif item.overturns:
        reasons.append("it seems to overturn an entry")
    reasons += [f'it contradicts "{title_and_description(other.memory)[0]}"' for other in item.contradictions]
    if item.duplicates:
        reasons.append(f"noted {counted(len(item.duplicates) + 1, 'time')}")
    if end := memory_end(item.memory, today):
        reasons.append(f"it expires after {end}")
    elif item.edited and item.replaces and item.replaces.expires:
        reasons.append("it no longer expires")
    if item.missing:
        paths = ", ".join(f"`{path}`" for path in item.missing[:3])
        reasons.append(f"it cites {paths}, not found in the repository")
    return "; ".join(reasons)
