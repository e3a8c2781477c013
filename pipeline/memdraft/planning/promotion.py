"""Plan a draft from classified memories, against the canon and the ledger."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memdraft.canon.layout import PAGE
from memdraft.canon.store import Canon
from memdraft.kinds import KINDS
from memdraft.markdown.inline import counted
from memdraft.model import Change, Classification, Draft, LedgerRow, Target
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import PlanItem
from memdraft.planning.matching import match
from memdraft.planning.prior_decisions import PriorDecisions
from memdraft.planning.ranking import confidence_bar, in_turn, is_doubtful, ranked
from memdraft.planning.wording import entry_text, title_and_description
from memdraft.project import Project

MAX_SHOWN = 10
COMPARED = 2000
"""How far beyond the budget the queue is searched for rewordings and conflicts."""


class Plan(NamedTuple):
    draft: Draft
    items: list[PlanItem]
    """One for each memory, in the order read."""
    proposed: list[PlanItem]
    """Those behind `draft.changes`, in the same order."""
    shown: list[PlanItem]
    """Rules on the agent's conduct, for a person to place by hand."""


def plan_promotion(
    project: Project, canon: Canon, memories: Sequence[Classification], limit: int | None, held: Collection[str] = ()
) -> Plan:
    """With no `limit` doubtful memories go in too. The ids in `held` wait whatever their rank."""
    destinations = Destinations(project, canon)
    items = open_items(memories, destinations)
    history = PriorDecisions(canon, items)
    for item in _open(items):
        history.settle(item)
    enough = None if limit is None else COMPARED + limit + len(held)
    compared = match(in_turn(_open(items), enough), history, enough)
    _check_citations(project, compared)
    order = ranked(compared)
    bar = 0 if limit is None else confidence_bar(project.config, items)
    for item in order:
        if item.id in held:
            item.close("queued", "it waits for --all")
        elif is_doubtful(item, bar):
            item.close("queued", "it is doubtful, and waits for --all")
    proposed = _take([item for item in _open(order) if item.target], limit, "proposed")
    shown = _take([item for item in _open(order) if not item.target], limit and MAX_SHOWN, "redirected")
    for item in _open(items):
        item.close("queued", "it is over the budget")
    changes = tuple(change_for(item, destinations, project.today) for item in proposed)
    answers = [answer for item in proposed for answer in ledger_rows_for(item)]
    return Plan(Draft(project.today, changes, (*answers, *(c.answer("shown") for c in shown))), items, proposed, shown)


def open_items(memories: Sequence[Classification], destinations: Destinations) -> list[PlanItem]:
    """Each memory with its destination. Those that can have none are closed."""
    items = [PlanItem(memory) for memory in memories]
    for item in items:
        memory = item.memory
        if memory.route == "discard":
            item.close("withheld" if memory.origin.unsafe else "discarded")
        elif memory.candidate.suggested_type == "user":
            item.close("skipped", "a note about a person stays local")
        elif memory.kind != "governance":
            item.target = destinations.target(memory)
            if not item.target:
                item.close("skipped", "the layout has no place for this kind outside a project")
    return items


def _open(items: Sequence[PlanItem]) -> list[PlanItem]:
    return [item for item in items if not item.outcome]


def _check_citations(project: Project, items: Sequence[PlanItem]) -> None:
    if citing := [item for item in items if item.memory.candidate.references]:
        from memdraft.repository.cited_paths import PathChecker

        evidence = PathChecker(project)
        for item in citing:
            candidate = item.memory.candidate
            item.missing = evidence.missing(candidate.references, candidate.raw_path, candidate.text)


def _take(items: list[PlanItem], limit: int | None, outcome: str) -> list[PlanItem]:
    taken = items[:limit]
    for item in taken:
        item.close(outcome)
    return taken


def change_for(item: PlanItem, destinations: Destinations, today: str) -> Change:
    """The change that adds a memory. It fixes the name of a page, and a replacement takes its predecessor's place."""
    assert item.target
    old, title = item.replaces, title_and_description(item.memory)[0]
    page = old.is_page if old and item.edited else item.target.section == PAGE
    if old and old.is_page == page:
        item.target = Target(old.file, title if page else old.section)
    elif page:
        item.target = destinations.page(item.target, title, item.id)
    text = entry_text(item.memory, item.others, today, page=page, replaces=old.id if old else "")
    return Change("replace" if old else "add", item.id, *item.target, title, text, _why(item), old.id if old else "")


def ledger_rows_for(item: PlanItem) -> list[LedgerRow]:
    old = item.replaces
    return [item.answer("proposed"), *([LedgerRow(old.id, "retired")] if old and old.id != item.id else [])]


def _why(item: PlanItem) -> str:
    reasons = [KINDS[item.memory.kind].meaning]
    if item.replaces:
        cause = "its note was edited, so it replaces" if item.edited else "it contradicts, and would replace,"
        reasons.append(f'{cause} "{item.replaces.title}"')
    reasons += [f'it contradicts "{title_and_description(rival.memory)[0]}"' for rival in item.rivals]
    if item.others:
        reasons.append(f"noted {counted(len(item.others) + 1, 'time')}")
    if item.missing:
        reasons.append(f"it cites {', '.join(f'`{path}`' for path in item.missing[:3])}, not found in the repository")
    return "; ".join(reasons)
