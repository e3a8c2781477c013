"""Plan a draft from classified memories, against the canon and the ledger."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memdraft.canon.layout import PAGE
from memdraft.canon.store import Canon
from memdraft.kinds import KINDS
from memdraft.model import Answer, Change, Classification, Draft, Target
from memdraft.project import Project
from memdraft.promote.compose import entry_text, title_and_description
from memdraft.promote.history import History
from memdraft.promote.homes import Homes
from memdraft.promote.matching import match
from memdraft.promote.outcomes import Case
from memdraft.promote.ranking import confidence_bar, in_turn, is_doubtful, ranked
from memdraft.text.inline import counted

MAX_SHOWN = 10
COMPARED = 2000
"""How far beyond the budget the queue is searched for rewordings and conflicts."""


class Plan(NamedTuple):
    draft: Draft
    cases: list[Case]
    """One for each memory, in the order read."""
    proposed: list[Case]
    """Those behind `draft.changes`, in the same order."""
    shown: list[Case]
    """Rules on the agent's conduct, for a person to place by hand."""


def plan_promotion(
    project: Project, canon: Canon, items: Sequence[Classification], limit: int | None, held: Collection[str] = ()
) -> Plan:
    """With no `limit` doubtful memories go in too. The ids in `held` wait whatever their rank."""
    homes = Homes(project, canon)
    cases = open_cases(items, homes)
    history = History(canon, cases)
    for case in _open(cases):
        history.settle(case)
    enough = None if limit is None else COMPARED + limit + len(held)
    compared = match(in_turn(_open(cases), enough), history, enough)
    _check_citations(project, compared)
    order = ranked(compared)
    bar = 0 if limit is None else confidence_bar(project.config, cases)
    for case in order:
        if case.id in held:
            case.close("queued", "it waits for --all")
        elif is_doubtful(case, bar):
            case.close("queued", "it is doubtful, and waits for --all")
    proposed = _take([case for case in _open(order) if case.target], limit, "proposed")
    shown = _take([case for case in _open(order) if not case.target], limit and MAX_SHOWN, "redirected")
    for case in _open(cases):
        case.close("queued", "it is over the budget")
    changes = tuple(change_for(case, homes, project.today) for case in proposed)
    answers = [answer for case in proposed for answer in answers_for(case)]
    return Plan(Draft(project.today, changes, (*answers, *(c.answer("shown") for c in shown))), cases, proposed, shown)


def open_cases(items: Sequence[Classification], homes: Homes) -> list[Case]:
    """Each memory with its destination. Those that can have none are closed."""
    cases = [Case(item) for item in items]
    for case in cases:
        item = case.item
        if item.route == "discard":
            case.close("withheld" if item.origin.unsafe else "discarded")
        elif item.candidate.suggested_type == "user":
            case.close("skipped", "a note about a person stays local")
        elif item.kind != "governance":
            case.target = homes.target(item)
            if not case.target:
                case.close("skipped", "the layout has no place for this kind outside a project")
    return cases


def _open(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if not case.outcome]


def _check_citations(project: Project, cases: Sequence[Case]) -> None:
    if citing := [case for case in cases if case.item.candidate.references]:
        from memdraft.evidence.paths import Evidence

        evidence = Evidence(project)
        for case in citing:
            candidate = case.item.candidate
            case.missing = evidence.missing(candidate.references, candidate.raw_path, candidate.text)


def _take(cases: list[Case], limit: int | None, outcome: str) -> list[Case]:
    taken = cases[:limit]
    for case in taken:
        case.close(outcome)
    return taken


def change_for(case: Case, homes: Homes, today: str) -> Change:
    """The change that adds a memory. It fixes the name of a page, and a replacement takes its predecessor's place."""
    assert case.target
    old, title = case.replaces, title_and_description(case.item)[0]
    page = old.is_page if old and case.edited else case.target.section == PAGE
    if old and old.is_page == page:
        case.target = Target(old.file, title if page else old.section)
    elif page:
        case.target = homes.page(case.target, title, case.id)
    text = entry_text(case.item, case.others, today, page=page, replaces=old.id if old else "")
    return Change("replace" if old else "add", case.id, *case.target, title, text, _why(case), old.id if old else "")


def answers_for(case: Case) -> list[Answer]:
    old = case.replaces
    return [case.answer("proposed"), *([Answer(old.id, "retired")] if old and old.id != case.id else [])]


def _why(case: Case) -> str:
    reasons = [KINDS[case.item.kind].meaning]
    if case.replaces:
        cause = "its note was edited, so it replaces" if case.edited else "it contradicts, and would replace,"
        reasons.append(f'{cause} "{case.replaces.title}"')
    reasons += [f'it contradicts "{title_and_description(rival.item)[0]}"' for rival in case.rivals]
    if case.others:
        reasons.append(f"noted {counted(len(case.others) + 1, 'time')}")
    if case.missing:
        reasons.append(f"it cites {', '.join(f'`{path}`' for path in case.missing[:3])}, not found in the repository")
    return "; ".join(reasons)
