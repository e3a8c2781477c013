"""Which memories in the notes stand behind each entry of the canon."""

from collections.abc import Sequence

from memdraft.canon.store import Canon
from memdraft.model import Classification
from memdraft.project import Project
from memdraft.promote.outcomes import Case
from memdraft.promote.plan import plan_promotion


def cases_of(project: Project, canon: Canon, items: Sequence[Classification]) -> list[Case]:
    """What `promote` makes of each memory."""
    return plan_promotion(project, canon, items, project.config.limit).cases


def supporters(canon: Canon, cases: Sequence[Case]) -> dict[str, list[Classification]]:
    """By entry id: its own memory and those that say the same, even where the classifier would now discard them."""
    found: dict[str, list[Classification]] = {}
    for case in cases:
        id = case.duplicate_of if case.outcome == "known" and case.duplicate_of else case.id
        if id in canon.by_id and not case.item.origin.unsafe:
            found.setdefault(id, []).append(case.item)
    return found
