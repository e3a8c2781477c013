"""Find the memories in the notes that support each entry of the canon."""

from collections.abc import Sequence

from memdraft.canon.store import Canon
from memdraft.model import Classification
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project


def plan_items(project: Project, canon: Canon, memories: Sequence[Classification]) -> list[PlanItem]:
    """Return each memory with the outcome that `promote` would give it."""
    return plan_promotion(project, canon, memories, project.config.limit).items


def supporters(canon: Canon, items: Sequence[PlanItem]) -> dict[str, list[Classification]]:
    """Map each entry's id to its own memory and to the memories that say the same.

    A memory counts even if the classifier would discard it today.
    """
    found: dict[str, list[Classification]] = {}
    for item in items:
        id = item.duplicate_of if item.outcome == "known" and item.duplicate_of else item.id
        if id in canon.by_id and not item.memory.origin.unsafe:
            found.setdefault(id, []).append(item.memory)
    return found
