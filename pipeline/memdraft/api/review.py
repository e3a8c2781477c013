"""Take a person's answers to a draft, entry by entry: `review`."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from memdraft.api.export import Exported, export_after_change, exports_key
from memdraft.api.memories import ExternalCandidates, NotesRead, read_memories
from memdraft.canon.apply import apply_draft
from memdraft.canon.entry import Entry, entry_from_text
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.kinds import ENTRY_KINDS as ENTRY_KINDS
from memdraft.model import Change, Json, Progress
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.planning.related import one_line, related_pairs
from memdraft.planning.review import ReviewSession
from memdraft.planning.reviewer_questions import retirements_of, with_questions
from memdraft.project import Project
from memdraft.pull_request.body import why_proposed
from memdraft.upkeep.retire_move_restore import change_of

FOR_RULES = "A rule on the agent's conduct: place it by hand (in AGENTS.md, say), then accept. Or give it a kind."
FOR_RELATED = "These are related. Accept to keep both, reject to keep the other, or take this one instead of it."
FOR_RETIREMENTS = "Accept to move it to the archive, or reject to keep it. You are asked once."


class Question(Protocol):
    """Something that a person answers with one of `choices`. Skipping and quitting are always possible."""

    @property
    def id(self) -> str:
        """Return the id of the entry that it is about."""

    @property
    def choices(self) -> tuple[str, ...]:
        """Return the answers that can be given now. There are none once other answers have settled it."""

    def describe(self) -> str:
        """Return a line that says what it is about, and below that all that the person needs to answer."""

    def answer(self, choice: str) -> None:
        """Add the answer to the session's draft."""


Ask = Callable[[Question, int, int], str]
"""Gets a question, its number and the total. Returns one of its choices, skip or quit."""


class ProposalQuestion:
    """One proposal, which the person may change before answering. `others` are all the proposed items, by id."""

    def __init__(
        self, session: ReviewSession, item: PlanItem, change: Change | None, others: Mapping[str, PlanItem]
    ) -> None:
        self.session, self.item, self.others, self.id = session, item, others, item.id
        self.change = change
        """None for a rule on the agent's conduct, which has no place in the canon."""

    @property
    def choices(self) -> tuple[str, ...]:
        if self.id in self.session.rejected:
            return ()
        return ("accept", "reject", *self._replaceable(), "edit", "kind")

    def _replaceable(self) -> dict[str, PlanItem | Entry]:
        """Return what the entry may take the place of, by the answer that chooses it."""
        session = self.session
        ids = [other.id for other in session.current_relatives(self.item) if other.state in ("entry", "new")]
        related = [self.others.get(id) or session.canon.by_id[id] for id in ids[:2]]
        return dict(zip(("instead", "2nd instead"), related, strict=False))

    def describe(self) -> str:
        memory = self.item.memory
        origin = f"{memory.kind}, from {memory.place}"
        if not self.change:
            return f"{origin}\n\n{memory.candidate.text}\n\n{FOR_RULES}"
        entry = entry_from_text(self.change.text)
        section = "" if entry.is_page else f" § {self.change.section}"
        parts = [f"{origin}\n→ {self.change.file}{section}", entry.visible, why_proposed(self.change)]
        shown = self.session.current_relatives(self.item)
        parts += [f"{other.label}:\n  {other.shortened(2000)}" for other in shown]
        return "\n\n".join([*parts, FOR_RELATED] if self._replaceable() else parts)

    def answer(self, choice: str) -> None:
        if choice == "accept":
            self.session.accept(self.item, self.change)
        elif choice == "reject":
            self.session.reject(self.item)
        elif self.change:
            self.session.accept_instead(self.item, self.change, self._replaceable()[choice])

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


class RetirementQuestion:
    """Whether to retire an entry that its note no longer supports."""

    def __init__(self, session: ReviewSession, change: Change) -> None:
        self.session, self.change, self.id = session, change, change.id

    @property
    def choices(self) -> tuple[str, ...]:
        return () if self.session.is_gone(self.id) else ("accept", "reject")

    def describe(self) -> str:
        words = one_line(self.session.canon, entry_from_text(self.change.text))
        return f"retire from {self.change.file}\n\n  {words}\n\n{self.change.reason}\n\n{FOR_RETIREMENTS}"

    def answer(self, choice: str) -> None:
        if choice == "accept":
            self.session.retire(self.change)
        else:
            self.session.keep(self.change)


class PairQuestion:
    """Which of two related entries of the canon to keep."""

    def __init__(self, session: ReviewSession, old: Entry, new: Entry) -> None:
        self.session, self.old, self.new, self.id = session, old, new, new.id

    @property
    def choices(self) -> tuple[str, ...]:
        return () if any(map(self.session.is_gone, (self.old.id, self.new.id))) else ("both", "old", "new")

    def describe(self) -> str:
        sides = (("Old", self.old), ("New", self.new))
        shown = [f"{name}, {e.file}:{e.first}:\n  {one_line(self.session.canon, e)}" for name, e in sides]
        return "\n\n".join(["two related entries", *shown, "Which do you keep?"])

    def answer(self, choice: str) -> None:
        if choice == "both":
            self.session.keep_both(self.old, self.new)
        else:
            kept, other = (self.old, self.new) if choice == "old" else (self.new, self.old)
            self.session.retire(change_of("retire", other, f"A person kept **{kept.title}** in its place."))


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
    ask: Ask,
    external: ExternalCandidates | None = None,
    *,
    everything: bool = False,
    progress: Progress = None,
) -> Reviewed:
    """Ask about each proposal, then write the accepted ones into the canon and all answers into the ledger."""
    reading = read_memories(project, external, store=True, progress=progress)
    canon = Canon(project.tree, project.config)
    plan = plan_promotion(project, canon, reading.memories, None if everything else project.config.limit)
    plan = with_questions(project, canon, plan, store=True)
    session = ReviewSession(project, canon)
    proposed = {item.id: item for item in plan.proposed}
    pairs = [*zip(plan.proposed, plan.draft.changes, strict=False), *((item, None) for item in plan.shown)]
    questions: list[Question] = [ProposalQuestion(session, item, change, proposed) for item, change in pairs]
    questions += [RetirementQuestion(session, change) for change in retirements_of(plan)]
    return _ask_all(session, questions, ask, reading)


def review_related(project: Project, ask: Ask) -> Reviewed:
    """Ask about each related pair of merged entries, then write the answers."""
    session = ReviewSession(project, Canon(project.tree, project.config))
    questions = [PairQuestion(session, *pair) for pair in related_pairs(project, session.canon)]
    return _ask_all(session, questions, ask, NotesRead([], [], []))


def _ask_all(session: ReviewSession, questions: Sequence[Question], ask: Ask, reading: NotesRead) -> Reviewed:
    for number, question in enumerate(questions, 1):
        answer = ask(question, number, len(questions)) if question.choices else "skip"
        if answer == "quit":
            break
        if answer != "skip":
            question.answer(answer)
    project = session.project
    if session.answers:
        apply_draft(project, session.draft)
    exported = export_after_change(project) if session.changes else None
    answered = {row.id for row in session.answers}
    skipped = [question.id for question in questions if question.id not in answered]
    return Reviewed(reading, len(questions), session.changes, session.rejected, skipped, exported)
