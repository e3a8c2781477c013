"""Draft the principles and runbooks in the notes: `playbook draft`."""

from typing import TYPE_CHECKING, NamedTuple

from memdraft.api.changes import LocalChanges, Mode, carry_out
from memdraft.api.json_output import promote_document
from memdraft.api.memories import NotesRead, read_memories
from memdraft.canon.store import Canon
from memdraft.model import Draft, Progress
from memdraft.planning.playbook import plan_playbook
from memdraft.planning.promotion import Plan
from memdraft.project import Project
from memdraft.pull_request.body import title_and_body

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published


class PlaybookDraft(NamedTuple):
    """The playbook's changes, with the notes behind them."""

    result: "LocalChanges | Published"
    reading: NotesRead
    waiting: int


def draft_playbook(
    project: Project, mode: Mode, *, everything: bool = False, as_json: bool = False, progress: Progress = None
) -> PlaybookDraft:
    """Draft the principles and runbooks and nothing else. `as_json` asks for a document like that of `promote`."""
    reading = NotesRead([], [], [])
    plan = Plan(Draft(project.today), [], [], [])

    def build(project: Project, canon: Canon) -> Draft:
        nonlocal reading, plan
        reading = read_memories(project, progress=progress)
        plan = plan_playbook(project, canon, reading, None if everything else project.config.limit)
        return plan.draft

    result = carry_out(project, build, mode)
    if as_json and isinstance(result, LocalChanges):
        routed = reading._replace(memories=[item.memory for item in plan.items])
        result = result._replace(document=promote_document(project, routed, plan, *title_and_body(plan)))
    return PlaybookDraft(result, reading, sum(item.outcome == "queued" for item in plan.items))
