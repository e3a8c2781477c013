"""What `promote` will make of a new note: where it will be proposed, or why it will not."""

from collections.abc import Sequence

from memdraft.canon.layout import PAGE, is_page
from memdraft.canon.store import Canon
from memdraft.classify.engine import Classifier
from memdraft.errors import FileError
from memdraft.ingest.note import read_note
from memdraft.ingest.sources import Note, note_places
from memdraft.model import Classification, Json, Target, present
from memdraft.project import Project
from memdraft.promote.outcomes import Case
from memdraft.promote.plan import plan_promotion

DISCARDED = {
    "status": "it is true only for now",
    "snapshot": "this figure drifts: store the command that gives it",
    "log": "it says what happened, but not why or what to do about it: add the cause or the lesson",
    "trivia": "it would change nothing that a developer does: say what is particular to this project",
    "scaffold": "it makes no claim: write a whole sentence",
}


def classified(project: Project, path: str, data: bytes) -> list[Classification]:
    memories, _ = read_note(Note(path, "agent-memory", data), project.config.allow)
    return Classifier(project.config).classify(memories)


def outlook(project: Project, items: Sequence[Classification], line: int) -> Json:
    """For the memory on a line of a note, given all that note's memories."""
    own = [item for item in items if item.origin.lines and item.origin.lines[1] >= line]
    if not own:
        return not_proposed("discarded", DISCARDED["scaffold"])
    item = max(own, key=lambda item: item.worth)
    about = {"id": item.candidate.id, "kind": item.kind, "route": item.route}
    if "agent-memory" not in dict(note_places(project.config)):
        return about | not_proposed("skipped", "the configuration does not read this folder")
    if item.route == "discard":
        return about | not_proposed("discarded", DISCARDED[item.kind])
    try:
        plan = plan_promotion(project, Canon(project.tree, project.config), items, len(items))
    except FileError as error:
        return about | {"outcome": "queued", "answer": f"It cannot be proposed until this is mended: {error}"}
    return about | _answer(project, next(case for case in plan.cases if case.item is item))


def not_proposed(outcome: str, reason: str) -> Json:
    return {"outcome": outcome, "answer": f"It will not be proposed: {reason}."}


def _answer(project: Project, case: Case) -> Json:
    if case.outcome in ("proposed", "queued") and case.target:
        when = "will be proposed" if case.outcome == "proposed" else "is doubtful, so only `promote --all` proposes it"
        instead = f', in place of "{case.replaces.title}"' if case.replaces else ""
        answer = f"It {when} for {_place(project, case.target)}{instead}."
        return {"outcome": case.outcome, **present(target=case.target._asdict()), "answer": answer}
    if case.item.kind == "governance":
        return not_proposed("redirected", "a rule on the agent's conduct is shown to a person, for AGENTS.md")
    reasons = {"known": "the canon already says this", "duplicate": "another note already says this"}
    return not_proposed(case.outcome, reasons.get(case.outcome) or case.remark)


def _place(project: Project, target: Target) -> str:
    if is_page(project.config, target.file):
        return target.file
    return f"{target.file}/" if target.section == PAGE else f"{target.file} § {target.section}"
