"""Find duplicates and conflicts, among new memories and against earlier decisions."""

from collections.abc import Sequence

from memdraft.planning.items import PlanItem
from memdraft.planning.prior_decisions import PriorDecision, PriorDecisions
from memdraft.planning.ranking import best_first
from memdraft.similarity import Index

MAX_CONFLICTS = 3
MAX_SOURCES = 1000


def match(items: Sequence[PlanItem], prior: PriorDecisions, max_compared: int | None) -> list[PlanItem]:
    """Close the items that repeat something, link those that conflict, and return the rest.

    Items are compared in order until `max_compared` of them have stayed open. Later ones are not
    returned: they wait for another run, and only their exact repeats are closed.
    """
    compared: list[PlanItem] = []
    index: Index[PriorDecision | PlanItem] = Index()
    for signature, decision in prior.signatures() if items else ():
        index.add(signature, decision)
    replaced = {item.replaces.id for item in items if item.replaces}
    first_with_id: dict[str, PlanItem] = {}
    if replaced:
        items = sorted(items, key=lambda item: not item.replaces)
    for item in items:
        first = first_with_id.setdefault(item.id, item)
        if first is not item:
            _close_as_repeat(item, first)
        elif max_compared is None or len(compared) < max_compared:
            _compare(item, index, prior, replaced)
            if not item.outcome:
                compared.append(item)
    return compared


def _compare(item: PlanItem, index: Index[PriorDecision | PlanItem], prior: PriorDecisions, replaced: set[str]) -> None:
    """Close an item that repeats something in the index; otherwise link its conflicts and index it."""
    signature = item.memory.signature
    found = [] if item.replaces else index.matches(signature)
    same = [other for verdict, other in found if verdict == "same"]
    same = [other for other in same if _applies_to(other, item, prior)]
    if same:
        # An entry of the canon comes first, then any other decision, then a new memory.
        original = min(same, key=lambda other: (isinstance(other, PlanItem), other.outcome != "known"))
        _close_as_repeat(item, original)
        return
    for verdict, other in found:
        if verdict == "conflict":
            _link_conflict(item, other, prior, replaced)
    index.add(signature, item)


def group_duplicates(items: Sequence[PlanItem]) -> None:
    """Close each open item that repeats a stronger one, without looking at the canon."""
    index: Index[PlanItem] = Index()
    for item in best_first([item for item in items if not item.outcome]):
        signature = item.memory.signature
        if same := [other for verdict, other in index.matches(signature) if verdict == "same"]:
            _close_as_repeat(item, same[0])
        else:
            index.add(signature, item)


def _applies_to(other: PriorDecision | PlanItem, item: PlanItem, prior: PriorDecisions) -> bool:
    """Tell whether `other`, which says the same as `item`, should close it.

    It does not if it belongs to another project, or if it was rejected and `item` has been reopened.
    """
    if item.target and item.memory.origin.says("project"):
        place = other.target if isinstance(other, PlanItem) else prior.canon.by_id.get(other.id)
        if place and not _same_project(item.target.file, place.file):
            return False
    return other.outcome != "rejected" or item.id not in prior.rows


def _close_as_repeat(item: PlanItem, other: PriorDecision | PlanItem) -> None:
    """Close an item with the outcome of what it repeats, or as a duplicate of an open item."""
    if other.outcome:
        first = other.duplicate_of if isinstance(other, PlanItem) else other.id
        item.close(other.outcome, other.remark, first)
    elif isinstance(other, PlanItem):
        item.close("duplicate", duplicate_of=other.id)
        if len(other.duplicates) < MAX_SOURCES:
            other.duplicates += (item.memory,)


def _link_conflict(item: PlanItem, other: PriorDecision | PlanItem, prior: PriorDecisions, replaced: set[str]) -> None:
    """Link two conflicting memories, or mark a memory as replacing the entry it contradicts.

    Rules for different files may differ, and a rule on the agent's conduct never replaces an entry.
    """
    scope = set(item.memory.origin.scope)
    if not item.target:
        return
    if isinstance(other, PlanItem):
        if (
            other.target
            and scope == set(other.memory.origin.scope)
            and _same_project(item.target.file, other.target.file)
            and max(len(item.rivals), len(other.rivals)) < MAX_CONFLICTS
        ):
            item.rivals += (other,)
            other.rivals += (item,)
    elif other.outcome == "known" and not item.replaces and other.id not in replaced:
        entry = prior.canon.by_id[other.id]
        written = item.memory.origin.written_scope
        same_files = scope == set(entry.scope) or (written and set(written) == set(entry.scope))
        if same_files and _same_project(item.target.file, entry.file):
            item.replaces = entry
            replaced.add(other.id)


def _same_project(*files: str) -> bool:
    one, other = (f"/{path}".partition("/Projects/")[2].partition("/")[0] for path in files)
    return one == other or not (one and other)
