"""Take a person's answers to a draft, entry by entry: `review`."""

from collections.abc import Callable
from typing import NamedTuple

from memdraft.api.export import Exported, export_after_change, exports_key
from memdraft.api.memories import ExternalCandidates, NotesRead, Progress, read_memories
from memdraft.canon.apply import apply_draft
from memdraft.canon.entry import entry_from_text
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.model import Change, Json
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.planning.review import ENTRY_KINDS as ENTRY_KINDS
from memdraft.planning.review import ReviewSession
from memdraft.project import Project
from memdraft.pull_request.body import why_proposed


class Question:
    """One proposal, which the person may change before answering."""

    def __init__(self, session: ReviewSession, item: PlanItem, change: Change | None) -> None:
        self.session, self.item = session, item
        self.change = change
        """None for a rule on the agent's conduct, which has no place in the canon."""

    def describe(self) -> str:
        """Return the entry with its destination and the reason for it, or the text of a rule."""
        if not self.change:
            return self.item.memory.candidate.text
        entry = entry_from_text(self.change.text)
        section = "" if entry.is_page else f" § {self.change.section}"
        return f"→ {self.change.file}{section}\n\n{entry.visible}\n\n{why_proposed(self.change)}"

    def edit(self, editor: Callable[[str], str]) -> None:
        """Replace the entry's text with what `editor` makes of it."""
        if not self.change:
            raise MemdraftError("this rule is not an entry. Give it a kind first.")
        text = editor(entry_from_text(self.change.text).visible + "\n")
        self.change = self.session.with_text(self.change, text)

    def set_kind(self, kind: str) -> None:
        """Give the entry another kind, and keep any edit that was made to it."""
        new = self.session.with_kind(self.item, kind)
        self.change = self.session.carry_over_edit(self.change, new) if self.change else new


class Reviewed(NamedTuple):
    """What a review wrote, rejected and left for later."""

    reading: NotesRead
    asked: int
    changes: list[Change]
    rejected: list[str]
    skipped: list[str]
    exported: Exported | None

    def to_json(self) -> Json:
        """Return the document that `review --json` prints."""
        changes = [change.to_json() for change in self.changes]
        answers = {"changes": changes, "rejected": self.rejected, "skipped": self.skipped}
        return {"ok": not self.reading.problems, **answers, **exports_key(self.exported)}


def review(
    project: Project,
    ask: Callable[[Question, int, int], str],
    external: ExternalCandidates | None = None,
    *,
    everything: bool = False,
    progress: Progress = None,
) -> Reviewed:
    """Ask about each proposal, then write the accepted ones into the canon and all answers into the ledger.

    `ask` gets a question, its number and the total. It returns accept, reject, skip or quit.
    """
    reading = read_memories(project, external, store=True, progress=progress)
    canon = Canon(project.tree, project.config)
    plan = plan_promotion(project, canon, reading.memories, None if everything else project.config.limit)
    session = ReviewSession(project, canon)
    questions = [Question(session, *pair) for pair in zip(plan.proposed, plan.draft.changes, strict=True)]
    questions += [Question(session, item, None) for item in plan.shown]
    for number, question in enumerate(questions, 1):
        answer = ask(question, number, len(questions))
        if answer == "accept":
            session.accept(question.item, question.change)
        elif answer == "reject":
            session.reject(question.item)
        elif answer == "quit":
            break
    if session.answers:
        apply_draft(project, session.draft)
    exported = export_after_change(project) if session.changes else None
    answered = {row.id for row in session.answers}
    skipped = [question.item.id for question in questions if question.item.id not in answered]
    return Reviewed(reading, len(questions), session.changes, session.rejected, skipped, exported)
