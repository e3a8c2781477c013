"""The playbook: what is routed to it, and what has been merged into it."""

from memdraft.canon.archive import latest_first, unarchived, was_moved
from memdraft.canon.entry import Entry
from memdraft.canon.layout import RUNBOOKS, destination
from memdraft.canon.store import Canon
from memdraft.planning.promotion import Plan, plan_promotion
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.tree import is_under


def plan_playbook(project: Project, canon: Canon, reading: NotesRead, limit: int | None) -> Plan:
    """Memories of other routes are held, not left out: a memory that is absent would look edited or deleted."""
    others = {memory.candidate.id for memory in reading.memories if memory.route != "playbook"}
    plan = plan_promotion(project, canon, reading.memories, limit, others)
    return plan._replace(items=[item for item in plan.items if item.memory.route == "playbook"])


def merged_playbook(canon: Canon) -> list[tuple[Entry, str, bool]]:
    """Each principle and runbook with its sort and whether it is retired. Of one id's versions, the latest."""
    retired = {copy.id: unarchived(copy) for copy in reversed(latest_first(canon.archived)) if not was_moved(copy)}
    entries = [(entry, False) for entry in canon.entries]
    entries += [(retired[id], True) for id in sorted(retired) if id not in canon.by_id]
    return [(entry, sort, gone) for entry, gone in entries if (sort := _sort(canon, entry))]


def _sort(canon: Canon, entry: Entry) -> str:
    if entry.type == "principle" or (entry.file, entry.section) == destination(canon.config, "principle", ""):
        return "principle"
    among_runbooks = entry.is_page and is_under(entry.file, f"{canon.config.canon_root}/{RUNBOOKS}")
    return "runbook" if among_runbooks or entry.type == "process" else ""
