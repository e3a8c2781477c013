"""Plan additions to the playbook, and list the principles and runbooks already in it."""

from memdraft.canon.archive import latest_first, unarchived, was_moved
from memdraft.canon.entry import Entry
from memdraft.canon.layout import destination, is_runbook
from memdraft.canon.store import Canon
from memdraft.planning.promotion import Plan, plan_promotion
from memdraft.project import Project
from memdraft.reading import NotesRead


def plan_playbook(project: Project, canon: Canon, reading: NotesRead, limit: int | None) -> Plan:
    """Plan a draft of only the memories that are routed to the playbook.

    Memories of other routes are held, not left out: an absent memory would look edited or deleted.
    """
    others = {memory.candidate.id for memory in reading.memories if memory.route != "playbook"}
    plan = plan_promotion(project, canon, reading.memories, limit, others)
    return plan._replace(items=[item for item in plan.items if item.memory.route == "playbook"])


def merged_playbook(canon: Canon) -> list[tuple[Entry, str, bool]]:
    """List the playbook's entries as (entry, "principle" or "runbook", whether it is retired).

    Where an id has several versions, the latest is listed.
    """
    oldest_first = reversed(latest_first(canon.public(canon.archived)))
    retired = {copy.id: unarchived(copy) for copy in oldest_first if not was_moved(copy)}
    entries = [(entry, False) for entry in canon.public(canon.entries)]
    entries += [(retired[id], True) for id in sorted(retired) if id not in canon.by_id]
    labelled = [(entry, _category(canon, entry), is_retired) for entry, is_retired in entries]
    return [(entry, category, is_retired) for entry, category, is_retired in labelled if category]


def _category(canon: Canon, entry: Entry) -> str:
    """Return "principle" or "runbook", or "" for an entry outside the playbook."""
    if entry.type == "principle" or (entry.file, entry.section) == destination(canon.config, "principle", ""):
        return "principle"
    return "runbook" if is_runbook(canon.config, entry) else ""
