"""Return what a local `promote` prints, from the last run if nothing has changed.

This module imports the planner only when it has to plan, since the import alone takes longer than the rest.
"""

from typing import TYPE_CHECKING, Literal, NamedTuple

from memdraft.last_run import LastRun, RecordingCheckout
from memdraft.memo import open_memo
from memdraft.model import Json
from memdraft.project import Project

if TYPE_CHECKING:
    from memdraft.api.memories import ExternalCandidates
    from memdraft.api.promote import Promotion
    from memdraft.model import Progress

View = Literal["text", "explain", "json"]


class Report(NamedTuple):
    """Holds a promotion as it is shown: a JSON document, or else a diff and the text below it."""

    warnings: list[str]
    errors: list[str]
    document: Json | None = None
    patch: bytes = b""
    text: str = ""
    next_step: str = ""
    """What to do with the draft, once it is saved."""


def promote_report(
    project: Project,
    external: "ExternalCandidates | None",
    view: View,
    *,
    everything: bool,
    dry_run: bool,
    progress: "Progress",
) -> Report:
    """Plan a draft and save it, unless the saved one is still right, and report on it."""

    def plan(project: Project) -> "Promotion":
        from memdraft.api.promote import promote

        return promote(project, external, everything=everything, dry_run=dry_run, progress=progress)

    def plan_and_record(tree: RecordingCheckout) -> tuple[object, ...]:
        with open_memo(project.root, store=True):
            promotion = plan(project._replace(tree=tree))
            tree.expect(promotion.saved)
            return tuple(promotion.report(view))

    if external or project.config.semantic:  # Neither other candidates nor the encoder's model come from the tree.
        return plan(project).report(view)
    last_run = LastRun(project, (view, everything))
    if stored := last_run.result():
        return Report._make(stored)
    if dry_run:
        return plan(project).report(view)
    return Report._make(last_run.replace(plan_and_record))
