"""Find duplicates and conflicts, among new memories and against earlier decisions."""

from collections.abc import Container, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from memdraft.model import Classification
from memdraft.planning.items import PlanItem
from memdraft.planning.prior_decisions import PriorDecision, PriorDecisions
from memdraft.planning.ranking import best_first
from memdraft.similarity import Index
from memdraft.similarity.containment import headline, headline_key, tells_more_fully

MAX_CONFLICTS = 3
MAX_SOURCES = 1000
MAX_VERSIONS = 8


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
    if compared:
        _keep_the_fuller(compared, prior, replaced)
    return [item for item in compared if not item.outcome]


class Version(NamedTuple):
    """Holds the title and text of a new memory, or of something that was decided before."""

    words: tuple[str, str]
    owner: PriorDecision | PlanItem
    scope: frozenset[str]

    @property
    def key(self) -> frozenset[str]:
        """Return what the versions of one claim have in common."""
        return headline_key(headline(*self.words))


def _keep_the_fuller(items: Sequence[PlanItem], prior: PriorDecisions, replaced: set[str]) -> None:
    """Where a longer version says all that a short one does, close the short item or replace the short entry."""
    groups: dict[frozenset[str], list[Version]] = {}
    for version in (_version_of(item.memory, item) for item in items if item.target):
        groups.setdefault(version.key, []).append(version)
    for version in _earlier_versions(prior, groups):
        if group := groups.get(version.key):
            group.insert(0, version)
    for group in groups.values():
        for short, full in permutations(group[:MAX_VERSIONS], 2):
            is_open = any(isinstance(side.owner, PlanItem) for side in (short, full))
            if is_open and short.scope == full.scope and tells_more_fully(full.words, short.words):
                _prefer(full.owner, short.owner, prior, replaced)


def _version_of(memory: Classification, owner: PriorDecision | PlanItem) -> Version:
    """Return a memory as a version. One that needs its heading has that in its title."""
    origin, text = memory.origin, memory.candidate.text
    title = f"{origin.context}: {headline(origin.title, text)}" if origin.context else origin.title
    return Version((title, text), owner, frozenset(origin.scope))


def _earlier_versions(prior: PriorDecisions, keys: Container[frozenset[str]]) -> Iterator[Version]:
    """Yield each entry, in its note's words unless a person has edited it, and each rejected memory.

    One whose memory has none of these headline keys is passed over, which saves reading its entry.
    """
    for id, decision in prior.decisions.items():
        entry, items = prior.canon.by_id.get(id), prior.items_by_id.get(id)
        from_note = _version_of(items[0].memory, decision) if items else None
        if from_note and from_note.key not in keys:
            continue
        if from_note and not (entry and prior.was_edited(entry)):
            yield from_note
        elif entry:
            yield Version((entry.title, entry.body), decision, frozenset(entry.scope))


def _prefer(
    full: PriorDecision | PlanItem, short: PriorDecision | PlanItem, prior: PriorDecisions, replaced: set[str]
) -> None:
    """Close a short item as a repeat of the longer version, or let a longer item replace a short entry."""
    if isinstance(short, PlanItem):
        if not (short.outcome or short.needs_decision) and _applies_to(full, short, prior):
            _close_as_repeat(short, full)
            if isinstance(full, PlanItem):
                full.raise_to(short.memory.worth, short.memory.merit)
    elif isinstance(full, PlanItem) and not (full.outcome or full.replaces):
        is_live = short.outcome == "known" and short.id not in replaced
        if is_live and _applies_to(short, full, prior):
            full.replaces, full.fuller = prior.canon.by_id[short.id], True
            replaced.add(short.id)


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
    if item.target and item.memory.origin.declared_value("project"):
        place = other.target if isinstance(other, PlanItem) else prior.canon.by_id.get(other.id)
        if place and not same_project(item.target.file, place.file):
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
            and same_project(item.target.file, other.target.file)
            and max(len(item.contradictions), len(other.contradictions)) < MAX_CONFLICTS
        ):
            item.contradictions += (other,)
            other.contradictions += (item,)
    elif other.outcome == "known" and not item.replaces and other.id not in replaced:
        entry = prior.canon.by_id[other.id]
        written = item.memory.origin.written_scope
        same_files = scope == set(entry.scope) or (written and set(written) == set(entry.scope))
        if same_files and same_project(item.target.file, entry.file):
            item.replaces = entry
            replaced.add(other.id)


def same_project(*files: str) -> bool:
    """Tell whether two files of the canon can be about one project."""
    one, other = (f"/{path}".partition("/Projects/")[2].partition("/")[0] for path in files)
    return one == other or not (one and other)
