"""Duplicates and conflicts: against what is settled, and among the new memories."""

from collections.abc import Sequence

from memdraft.promote.history import History, Precedent
from memdraft.promote.outcomes import Case
from memdraft.promote.ranking import best_first
from memdraft.similar import Index

MAX_RIVALS = 3
MAX_SOURCES = 1000


def match(cases: Sequence[Case], history: History, enough: int | None) -> list[Case]:
    """Close each case that repeats something, and link those that contradict. Returns those that were compared.

    Cases are taken in their order, until `enough` of them stand. The rest wait, and meet the others when their turn
    comes; only their exact repeats are closed now.
    """
    compared: list[Case] = []
    index: Index[Precedent | Case] = Index()
    for signature, precedent in history.signatures() if cases else ():
        index.add(signature, precedent)
    replaced = {case.replaces.id for case in cases if case.replaces}
    first_with_id: dict[str, Case] = {}
    for case in sorted(cases, key=lambda case: not case.replaces) if replaced else cases:
        if (twin := first_with_id.setdefault(case.id, case)) is not case:
            _repeat(case, twin)
        elif enough is None or len(compared) < enough:
            _compare(case, index, history, replaced)
            compared += [] if case.outcome else [case]
    return compared


def _compare(case: Case, index: Index[Precedent | Case], history: History, replaced: set[str]) -> None:
    signature = case.item.signature
    found = [] if case.replaces else index.matches(signature)
    if same := [other for verdict, other in found if verdict == "same" and _counts(other, case, history)]:
        _repeat(case, min(same, key=lambda other: (isinstance(other, Case), other.outcome != "known")))
        return
    for other in (other for verdict, other in found if verdict == "conflict"):
        _contradict(case, other, history, replaced)
    index.add(signature, case)


def group_duplicates(cases: Sequence[Case]) -> None:
    """Point each open case at the best one that says the same, with no regard to the canon."""
    index: Index[Case] = Index()
    for case in best_first([case for case in cases if not case.outcome]):
        signature = case.item.signature
        if same := [other for verdict, other in index.matches(signature) if verdict == "same"]:
            _repeat(case, same[0])
        else:
            index.add(signature, case)


def _counts(other: Precedent | Case, case: Case, history: History) -> bool:
    """A reopened memory is not held back by its twin's rejection, nor one project's rule by another's."""
    if case.target and case.item.origin.says("project"):
        home = other.target if isinstance(other, Case) else history.canon.by_id.get(other.id)
        if home and not _same_project(case.target.file, home.file):
            return False
    return other.outcome != "rejected" or case.id not in history.answers


def _repeat(case: Case, other: Precedent | Case) -> None:
    if other.outcome:
        first = other.duplicate_of if isinstance(other, Case) else other.id
        case.close(other.outcome, other.remark, first)
    elif isinstance(other, Case):
        case.close("duplicate", duplicate_of=other.id)
        other.others += (case.item,) if len(other.others) < MAX_SOURCES else ()


def _contradict(case: Case, other: Precedent | Case, history: History, replaced: set[str]) -> None:
    """Rules for different files may differ, and a rule on the agent's conduct never replaces an entry."""
    scope = set(case.item.origin.scope)
    if not case.target:
        return
    if isinstance(other, Case):
        if (
            other.target
            and scope == set(other.item.origin.scope)
            and _same_project(case.target.file, other.target.file)
            and max(len(case.rivals), len(other.rivals)) < MAX_RIVALS
        ):
            case.rivals += (other,)
            other.rivals += (case,)
    elif other.outcome == "known" and not case.replaces and other.id not in replaced:
        entry = history.canon.by_id[other.id]
        if scope == set(entry.scope) and _same_project(case.target.file, entry.file):
            case.replaces = entry
            replaced.add(other.id)


def _same_project(*files: str) -> bool:
    one, other = (path.partition("/Projects/")[2].partition("/")[0] for path in files)
    return one == other or not (one and other)
