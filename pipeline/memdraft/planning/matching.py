"""Duplicates and conflicts: against what is settled, and among the new memories."""

from collections.abc import Sequence

from memdraft.planning.items import PlanItem
from memdraft.planning.prior_decisions import PriorDecision, PriorDecisions
from memdraft.planning.ranking import best_first
from memdraft.similarity import Index

MAX_RIVALS = 3
MAX_SOURCES = 1000


def match(items: Sequence[PlanItem], history: PriorDecisions, enough: int | None) -> list[PlanItem]:
    """Close each case that repeats something, and link those that contradict. Returns those that were compared.

    Cases are taken in their order, until `enough` of them stand. The rest wait, and meet the others when their turn
    comes; only their exact repeats are closed now.
    """
    compared: list[PlanItem] = []
    index: Index[PriorDecision | PlanItem] = Index()
    for signature, decision in history.signatures() if items else ():
        index.add(signature, decision)
    replaced = {item.replaces.id for item in items if item.replaces}
    first_with_id: dict[str, PlanItem] = {}
    for item in sorted(items, key=lambda item: not item.replaces) if replaced else items:
        if (twin := first_with_id.setdefault(item.id, item)) is not item:
            _repeat(item, twin)
        elif enough is None or len(compared) < enough:
            _compare(item, index, history, replaced)
            compared += [] if item.outcome else [item]
    return compared


def _compare(
    item: PlanItem, index: Index[PriorDecision | PlanItem], history: PriorDecisions, replaced: set[str]
) -> None:
    signature = item.memory.signature
    found = [] if item.replaces else index.matches(signature)
    if same := [other for verdict, other in found if verdict == "same" and _counts(other, item, history)]:
        _repeat(item, min(same, key=lambda other: (isinstance(other, PlanItem), other.outcome != "known")))
        return
    for other in (other for verdict, other in found if verdict == "conflict"):
        _contradict(item, other, history, replaced)
    index.add(signature, item)


def group_duplicates(items: Sequence[PlanItem]) -> None:
    """Point each open case at the best one that says the same, with no regard to the canon."""
    index: Index[PlanItem] = Index()
    for item in best_first([item for item in items if not item.outcome]):
        signature = item.memory.signature
        if same := [other for verdict, other in index.matches(signature) if verdict == "same"]:
            _repeat(item, same[0])
        else:
            index.add(signature, item)


def _counts(other: PriorDecision | PlanItem, item: PlanItem, history: PriorDecisions) -> bool:
    """A reopened memory is not held back by its twin's rejection, nor one project's rule by another's."""
    if item.target and item.memory.origin.says("project"):
        home = other.target if isinstance(other, PlanItem) else history.canon.by_id.get(other.id)
        if home and not _same_project(item.target.file, home.file):
            return False
    return other.outcome != "rejected" or item.id not in history.answers


def _repeat(item: PlanItem, other: PriorDecision | PlanItem) -> None:
    if other.outcome:
        first = other.duplicate_of if isinstance(other, PlanItem) else other.id
        item.close(other.outcome, other.remark, first)
    elif isinstance(other, PlanItem):
        item.close("duplicate", duplicate_of=other.id)
        other.others += (item.memory,) if len(other.others) < MAX_SOURCES else ()


def _contradict(item: PlanItem, other: PriorDecision | PlanItem, history: PriorDecisions, replaced: set[str]) -> None:
    """Rules for different files may differ, and a rule on the agent's conduct never replaces an entry."""
    scope = set(item.memory.origin.scope)
    if not item.target:
        return
    if isinstance(other, PlanItem):
        if (
            other.target
            and scope == set(other.memory.origin.scope)
            and _same_project(item.target.file, other.target.file)
            and max(len(item.rivals), len(other.rivals)) < MAX_RIVALS
        ):
            item.rivals += (other,)
            other.rivals += (item,)
    elif other.outcome == "known" and not item.replaces and other.id not in replaced:
        entry = history.canon.by_id[other.id]
        if scope == set(entry.scope) and _same_project(item.target.file, entry.file):
            item.replaces = entry
            replaced.add(other.id)


def _same_project(*files: str) -> bool:
    one, other = (path.partition("/Projects/")[2].partition("/")[0] for path in files)
    return one == other or not (one and other)
