"""Report on the notes and the canon for a maintainer: `status`."""

from memdraft.api.memories import read_memories
from memdraft.canon.store import Canon
from memdraft.model import Json, Progress
from memdraft.planning.promotion import plan_promotion
from memdraft.planning.reviewer_questions import with_questions
from memdraft.project import Project
from memdraft.upkeep.status import TOPICS, acceptance, canon_counts, find_concerns, source_rows, waiting_counts

__all__ = ["TOPICS", "status"]


def status(project: Project, *, progress: Progress = None) -> Json:
    """Return the document that `status --json` prints. No remote is asked."""
    reading = read_memories(project, progress=progress)
    canon = Canon(project.tree, project.config)
    plan = plan_promotion(project, canon, reading.memories, project.config.limit)
    plan = with_questions(project, canon, plan, store=False)
    return {
        "ok": not reading.problems,
        "sources": source_rows(project, plan.items),
        "canon": canon_counts(canon, project.today),
        "waiting": waiting_counts(project, plan),
        "recentDrafts": acceptance(canon, plan),
        "needsPerson": [concern.to_json() for concern in find_concerns(project, canon, reading, plan)],
        "problems": [problem.to_json() for problem in reading.problems],
    }
