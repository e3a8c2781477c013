"""What `promote` will make of a new note: where it will be proposed, or why it will not."""

from collections.abc import Sequence

from memdraft.canon.layout import PAGE, is_page
from memdraft.canon.store import Canon
from memdraft.classify.classifier import Classifier
from memdraft.errors import FileError
from memdraft.ingest.find_notes import Note, note_places
from memdraft.ingest.note import read_note
from memdraft.model import Classification, Json, Target, present
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project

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


def outlook(project: Project, memories: Sequence[Classification], line: int) -> Json:
    """For the memory on a line of a note, given all that note's memories."""
    own = [memory for memory in memories if memory.origin.lines and memory.origin.lines[1] >= line]
    if not own:
        return not_proposed("discarded", DISCARDED["scaffold"])
    memory = max(own, key=lambda memory: memory.worth)
    about = {"id": memory.candidate.id, "kind": memory.kind, "route": memory.route}
    if "agent-memory" not in dict(note_places(project.config)):
        return about | not_proposed("skipped", "the configuration does not read this folder")
    if memory.route == "discard":
        return about | not_proposed("discarded", DISCARDED[memory.kind])
    try:
        plan = plan_promotion(project, Canon(project.tree, project.config), memories, len(memories))
    except FileError as error:
        return about | {"outcome": "queued", "answer": f"It cannot be proposed until this is mended: {error}"}
    return about | _answer(project, next(item for item in plan.items if item.memory is memory))


def not_proposed(outcome: str, reason: str) -> Json:
    return {"outcome": outcome, "answer": f"It will not be proposed: {reason}."}


def _answer(project: Project, item: PlanItem) -> Json:
    if item.outcome in ("proposed", "queued") and item.target:
        when = "will be proposed" if item.outcome == "proposed" else "is doubtful, so only `promote --all` proposes it"
        instead = f', in place of "{item.replaces.title}"' if item.replaces else ""
        answer = f"It {when} for {_place(project, item.target)}{instead}."
        return {"outcome": item.outcome, **present(target=item.target._asdict()), "answer": answer}
    if item.memory.kind == "governance":
        return not_proposed("redirected", "a rule on the agent's conduct is shown to a person, for AGENTS.md")
    reasons = {"known": "the canon already says this", "duplicate": "another note already says this"}
    return not_proposed(item.outcome, reasons.get(item.outcome) or item.remark)


def _place(project: Project, target: Target) -> str:
    if is_page(project.config, target.file):
        return target.file
    return f"{target.file}/" if target.section == PAGE else f"{target.file} § {target.section}"
