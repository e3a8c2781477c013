"""Draft the best new memories as edits to the canon: `promote`, with or without `--pr`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from memdraft.api.json_output import promote_document
from memdraft.api.memories import ExternalCandidates, NotesRead, read_memories, reading_warnings
from memdraft.api.promote_report import Report, View
from memdraft.api.text_output import how_to_read, memory_title, nothing_found, receipts, what_was_read
from memdraft.canon.apply import CURRENT, DRAFTS, canon_patch, save_draft
from memdraft.canon.edit import Edits, edited_files
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.ingest.unread_notes import Unread, daily_notes_in_canon, unread_notes
from memdraft.markdown.inline import counted
from memdraft.memo import open_memo
from memdraft.model import Json, Progress
from memdraft.planning.items import PlanItem, count_outcomes, outcome_label
from memdraft.planning.missing_entries import draft_warnings
from memdraft.planning.promotion import Plan, plan_promotion
from memdraft.planning.reviewer_questions import with_questions
from memdraft.planning.wording import wording_fault
from memdraft.project import Project
from memdraft.pull_request.body import title_and_body

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published

__all__ = [
    "Promotion",
    "explain_outcomes",
    "promote",
    "promote_to_pull_request",
    "said_in_docs",
    "team_effects",
]

MAX_LISTED = 10
NEXT_STEP = f"The draft is in {DRAFTS}/. Next: `memdraft apply`, `memdraft review` or `memdraft promote --pr`."


class Promotion(NamedTuple):
    """A draft, with the notes and the plan behind it."""

    project: Project
    reading: NotesRead
    plan: Plan
    edits: Edits
    patch: bytes
    """The draft as a diff of the canon."""
    title: str
    body: str
    saved: Edits
    """The files of the drafts folder, as they were written."""
    is_external: bool = False
    """Whether another tool's candidates stood in for the notes."""

    def _about_sources(self) -> list[str]:
        """Say what was read, or where nothing was found, and what else could be read."""
        if self.is_external:
            return []
        config = self.project.config
        read = what_was_read(self.reading.places) if self.reading.memories else nothing_found(config)
        return [read, *how_to_read(config, self._unread())]

    def _advice_when_empty(self) -> str:
        """Say what to do when a draft is empty for want of notes or of good ones, or else return ""."""
        outcomes = {item.outcome for item in self.plan.items}
        if self.plan.draft.changes or self.is_external:
            return ""
        if "queued" in outcomes:
            return "Next: `memdraft promote --all` drafts those that wait, and `memdraft review --all` lets you pick."
        if outcomes == {"discarded"}:
            return "None of this reads as a lasting lesson. Next: `memdraft promote --explain` gives each reason."
        if outcomes or not self.project.config.enabled or self.reading.problems:
            return ""
        if folder := daily_notes_in_canon(self.project):
            return (
                f"The dated notes in {folder} lie in the canon's folder, so they count as reviewed. "
                f"Next: add {folder} to memory.ingestDir in memdraft.yaml to read them as notes."
            )
        if self._unread():
            return ""
        return (
            'Next: write a note with `memdraft remember "TEXT"`, or name your folder of notes as memory.ingestDir in '
            "memdraft.yaml. `memdraft init --agents` tells your agents to keep notes."
        )

    def _unread(self) -> list[Unread]:
        return [] if self.is_external else unread_notes(self.project, found_any=bool(self.reading.memories))

    def to_json(self) -> Json:
        """Return the document that `promote --json` prints."""
        document = promote_document(self.project, self.reading, self.plan, self.title, self.body)
        return document | {"unread": [place.to_json() for place in self._unread()]}

    def report(self, view: View) -> Report:
        """Return all that the command prints."""
        warnings = [*draft_warnings(self.project, self.plan.absences), *reading_warnings(self.reading)]
        errors = list(map(str, self.reading.problems))
        if view == "json":
            return Report(warnings, errors, self.to_json())
        text = "\n".join([*_summary(self.plan, explain=view == "explain"), *self._about_sources()])
        return Report(warnings, errors, None, self.patch, text, NEXT_STEP if self.edits else self._advice_when_empty())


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
    with open_memo(project.root, store=not dry_run):
        plan = plan_promotion(project, canon, reading.memories, limit, store=not dry_run)
        plan = with_questions(project, canon, plan, store=not dry_run)
        edits = edited_files(canon, plan.draft)
        patch = canon_patch(project.tree, edits, project.config.allow)
        title, body = title_and_body(plan)
        saved = {} if dry_run else save_draft(project, plan.draft, _with_exports(project, edits), body)
    return Promotion(project, reading, plan, edits, patch, title, body, saved, external is not None)


def _with_exports(project: Project, edits: Edits) -> Edits:
    """Add the exports to a draft's files, so that its patch gives all that `apply` would."""
    if not (edits and project.config.export_targets):
        return edits
    from memdraft.export.sync import plan_exports

    return edits | plan_exports(project, edits).edits


def _summary(plan: Plan, explain: bool) -> Iterator[str]:
    """Yield the lines that say what a plan proposes, asks and leaves out."""
    if changes := plan.draft.changes:
        unit = ("entry", "entries") if len(changes) == len(plan.proposed) else ("change", "changes")
        yield f"\nProposed {counted(len(changes), *unit)}:\n{receipts(changes)}\n"
    else:
        yield "Nothing to propose."
    if related := [item for item in plan.proposed if item.related]:
        yield "Related, to settle in `memdraft review` or the pull request:"
        for item in related:
            yield f"- {memory_title(item.memory)}"
            yield "\n".join(f"  {other.label}: {other.shortened(100)}" for other in item.relatives)
        yield ""
    if plan.shown:
        yield "Rules on the agent's conduct, to place by hand (in AGENTS.md, say):"
        yield "".join(f"- {memory_title(item.memory)} ({item.memory.place})\n" for item in plan.shown)
    if noticed := [absence for absence in plan.absences if not absence.is_missing]:
        yield "Taken as a no (`memdraft reopen ID` undoes that):"
        yield "".join(f"- {absence.title} ({absence.id}, {absence.cause})\n" for absence in noticed)
    if details := explain_outcomes(plan.items) if explain else said_in_docs(plan.items):
        yield details
    if counts := count_outcomes(plan.items):
        has_waiting = any(item.outcome == "queued" for item in plan.items)
        yield f"Not proposed: {counts}." + (" `--all` includes those waiting." if has_waiting else "")


def said_in_docs(items: Sequence[PlanItem]) -> str:
    """List the first few memories that the docs already say, each with the file and line, or return ""."""
    known = [item for item in items if item.said_in]
    lines = [f"- {memory_title(item.memory)} ({item.said_in})" for item in known[:MAX_LISTED]]
    if more := len(known) - len(lines):
        lines.append(f"- and {more} more, which `--explain` lists")
    return "\n".join(["Already in the docs:", *lines, ""]) if known else ""


def explain_outcomes(items: Sequence[PlanItem]) -> str:
    """Describe each memory's outcome, and what decided it."""
    lines = []
    for item in items:
        memory = item.memory
        merit = "" if memory.route == "discard" else f", merit {memory.merit:.2f}"
        repeats = f"it repeats {item.duplicate_of}" if item.duplicate_of else ""
        fault = wording_fault(memory) if item.waits_as == "doubtful" else ""
        reasons = "; ".join(filter(None, (item.reason, repeats, fault)))
        lines.append(f"{memory.place}: {memory_title(memory)[:200]}")
        lines.append(f"  {outcome_label(item)}: {memory.kind}{merit}; {reasons}")
    return "\n".join([*lines, ""])


def team_effects(project: Project, reading: NotesRead) -> list[str]:
    """Describe how the team's answers move the rank of each memory, with "" for one that they do not move."""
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
        with open_memo(project.root, store=not dry_run):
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
