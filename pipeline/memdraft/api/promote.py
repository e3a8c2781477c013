"""Draft the best new memories as edits to the canon: `promote`, with or without `--pr`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memdraft.api.json_output import promote_document
from memdraft.api.memories import ExternalCandidates, NotesRead, Progress, read_memories
from memdraft.api.sources_output import how_to_read, nothing_found, what_was_read
from memdraft.api.text_output import memory_title
from memdraft.canon.apply import CURRENT, DRAFTS, canon_patch, save_draft
from memdraft.canon.edit import Edits, edited_files
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.ingest.unread import Unread, unread_notes
from memdraft.model import Json
from memdraft.planning.absences import draft_warnings
from memdraft.planning.items import PlanItem, outcome_label, tally
from memdraft.planning.promotion import Plan, plan_promotion
from memdraft.planning.questions import with_questions
from memdraft.project import Project
from memdraft.pull_request.body import title_and_body

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published

__all__ = [
    "DRAFTS",
    "Promotion",
    "explain_outcomes",
    "promote",
    "promote_to_pull_request",
    "said_in_docs",
    "team_effects",
]

MAX_LISTED = 10


class Promotion(NamedTuple):
    """A draft, with the notes and the plan behind it."""

    project: Project
    reading: NotesRead
    plan: Plan
    edits: Edits
    title: str
    body: str
    is_external: bool = False
    """Whether another tool's candidates stood in for the notes."""

    def patch(self) -> bytes:
        """Return the draft as a diff of the canon."""
        return canon_patch(self.project.tree, self.edits, self.project.config.allow)

    def not_proposed(self) -> str:
        """Count the other memories by outcome, as in "3 waiting, 2 discarded"."""
        return tally(self.plan.items)

    def warnings(self) -> list[str]:
        """Word what the draft could not take into account, such as entries that are missing."""
        return draft_warnings(self.project, self.plan.absences)

    def about_sources(self) -> list[str]:
        """Say what was read, or where nothing was found, and what else could be read."""
        if self.is_external:
            return []
        config = self.project.config
        read = what_was_read(self.reading.places) if self.reading.memories else nothing_found(config)
        return [read, *how_to_read(config, self._unread())]

    def _unread(self) -> list[Unread]:
        return [] if self.is_external else unread_notes(self.project, found_any=bool(self.reading.memories))

    def to_json(self) -> Json:
        """Return the document that `promote --json` prints."""
        document = promote_document(self.project, self.reading, self.plan, self.title, self.body)
        return document | {"unread": [place.to_json() for place in self._unread()]}


def promote(
    project: Project,
    external: ExternalCandidates | None = None,
    *,
    everything: bool = False,
    dry_run: bool = False,
    progress: Progress = None,
) -> Promotion:
    """Plan a draft and save it as the current one. The canon is not changed, and a dry run writes nothing."""
    reading = read_memories(project, external, store=not dry_run, progress=progress)
    canon = Canon(project.tree, project.config)
    limit = None if everything else project.config.limit
    plan = plan_promotion(project, canon, reading.memories, limit, store=not dry_run)
    plan = with_questions(project, canon, plan, store=not dry_run)
    edits = edited_files(canon, plan.draft)
    title, body = title_and_body(plan)
    if not dry_run:
        save_draft(project, plan.draft, _with_exports(project, edits), body)
    return Promotion(project, reading, plan, edits, title, body, external is not None)


def _with_exports(project: Project, edits: Edits) -> Edits:
    """Add the exports to a draft's files, so that its patch gives all that `apply` would."""
    if not (edits and project.config.export_targets):
        return edits
    from memdraft.export.sync import plan_exports

    return edits | plan_exports(project, edits).edits


def said_in_docs(items: Sequence[PlanItem]) -> str:
    """List the first few memories that the docs already say, each with the file and line, or return ""."""
    known = [item for item in items if item.said_in]
    lines = [f"- {memory_title(item.memory)} ({item.said_in})" for item in known[:MAX_LISTED]]
    if more := len(known) - len(lines):
        lines.append(f"- and {more} more, which `--explain` lists")
    return "\n".join(["Already in the docs:", *lines, ""]) if known else ""


def explain_outcomes(items: Sequence[PlanItem]) -> str:
    """Word each memory's outcome, and what decided it."""
    lines = []
    for item in items:
        memory = item.memory
        merit = "" if memory.route == "discard" else f", merit {memory.merit:.2f}"
        repeats = f"; it repeats {item.duplicate_of}" if item.duplicate_of else ""
        lines.append(f"{memory.place}: {memory_title(memory)[:200]}")
        lines.append(f"  {outcome_label(item)}: {memory.kind}{merit}; {item.reason}{repeats}")
    return "\n".join([*lines, ""])


def team_effects(project: Project, reading: NotesRead) -> list[str]:
    """Word how the team's answers move the rank of each memory, with "" for one that they do not move."""
    canon = Canon(project.tree, project.config)
    if not canon.ledger.rows:
        return [""] * len(reading.memories)
    return [item.learned for item in plan_promotion(project, canon, reading.memories, project.config.limit).items]


def promote_to_pull_request(
    project: Project,
    external: ExternalCandidates | None = None,
    *,
    everything: bool = False,
    untracked: bool = False,
    dry_run: bool = False,
    as_json: bool = False,
    progress: Progress = None,
) -> "Published":
    """Open or update the rolling pull request. If that fails, leave a local draft to go on with."""
    from memdraft.api.pull_request import publish_memories

    given = read_memories(project, external) if external else None
    try:
        return publish_memories(
            project, given, everything=everything, untracked=untracked, dry_run=dry_run, as_json=as_json
        )
    except MemdraftError as error:
        if not dry_run:
            with suppress(MemdraftError):
                if project.tree.read(CURRENT) is None:
                    promote(project, external, everything=everything, progress=progress)
                error.args = (f"{error}\nThe local draft is in {DRAFTS}/, for `memdraft review` or `memdraft apply`.",)
        raise
