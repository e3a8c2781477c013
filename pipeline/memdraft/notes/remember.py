"""Write one memory into the working notes, and say what `promote` will do with it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.layout import PAGE, is_page
from memdraft.canon.store import Canon
from memdraft.classify.classifier import Classifier
from memdraft.errors import ConfigError, FileError
from memdraft.files.writing import locked, write_files
from memdraft.ingest.find_notes import Note, note_places
from memdraft.ingest.note import read_note
from memdraft.model import MAX_FIELD, Classification, Json, Target, present
from memdraft.notes.bullets import bullet_text, read_bullets
from memdraft.notes.capture import store_result
from memdraft.notes.edits import NoteEdits
from memdraft.notes.keyed import KeyedValue, all_entries, next_number, parent_for
from memdraft.notes.keyed_rules import KeyedRules, load_keyed_rules
from memdraft.notes.local_records import TOOL_RESULT, records_path
from memdraft.notes.paths import active_path, daily_path, history_path
from memdraft.notes.priority import IN_ACTIVE_CONTEXT, priority_of
from memdraft.notes.validate import validate_texts
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project

NAME = r"\w[\w :./@+#-]{0,99}"


class MemoryInput(NamedTuple):
    """Holds the arguments of `remember`: the text, and its optional reason, key and priority."""

    text: str
    why: str = ""
    how: str = ""
    key: str = ""
    type: str = ""
    priority: str = ""


def remember(project: Project, given: MemoryInput) -> Json:
    """Store a memory in the note that its priority calls for, and return the result as JSON."""
    request = _validated(project, given)
    rules = load_keyed_rules(project) if request.key else KeyedRules()
    if request.key and not request.type:
        request = request._replace(type=rules.type_of(request.key))
    request = request._replace(priority=request.priority or _priority(project, request, rules))
    summary = {"ok": True, "priority": request.priority, **present(key=request.key, type=request.type)}
    if request.priority == "P3":
        return summary | {"stored": False} | not_proposed("discarded", "P3 is kept nowhere")
    if request.type == TOOL_RESULT:
        line = store_result(project, rules, request.key, " ".join(request[:3]))
        stored = {"stored": True, "path": records_path(TOOL_RESULT), "line": line}
        return summary | stored | not_proposed("skipped", "a tool's result stays local")
    path = _path(project, request.priority)
    with locked(project.root):
        data, line, changes = _write(project, request, rules, path)
    preview = preview_promotion(project, classify_note(project, path, data), line)
    if request.key and preview["outcome"] == "discarded" and preview.get("kind") != "snapshot":
        preview |= not_proposed("discarded", "it is working state, with no lesson in it")
    return summary | {"path": path, "line": line} | changes | preview


def _validated(project: Project, request: MemoryInput) -> MemoryInput:
    request = MemoryInput(*validate_texts(project, request, MAX_FIELD))
    if request.key:
        validate_texts(project, [f"{request.key} = {request.text}"], 2 * MAX_FIELD)  # The key may name a password.
    if not request.text:
        raise ConfigError("there is nothing to remember. Give the text.")
    if request.type and not request.key:
        raise ConfigError("only a keyed entry has a type. Give its key too.")
    if not all(re.fullmatch(NAME, name) for name in (request.key, request.type) if name):
        raise ConfigError("a key or type is up to 100 letters, digits and _ : . / @ + # -, as in build_status.")
    return request


def _priority(project: Project, request: MemoryInput, rules: KeyedRules) -> str:
    if request.type in rules.resume:
        return priority_of(request.text, "status")
    bullet = bullet_text(request.text, request.why, request.how, {"source": "manual"})
    memories = classify_note(project, daily_path(project.config, project.today), bullet.encode())
    kind = max(memories, key=lambda memory: memory.worth).kind if memories else ""
    return priority_of(request.text, kind)


def _path(project: Project, priority: str) -> str:
    return active_path(project.config) if priority in IN_ACTIVE_CONTEXT else daily_path(project.config, project.today)


def _write(project: Project, request: MemoryInput, rules: KeyedRules, path: str) -> tuple[bytes, int, Json]:
    """Append the memory, and return the note's new bytes, the memory's line and what else changed."""
    edits = NoteEdits(project)
    marks = {"source": "manual", "priority": request.priority}
    changes: Json = {}
    if request.key:
        entries = all_entries(project)
        parent = parent_for(entries, request.key, request.type, rules)
        marks |= {"key": request.key, "type": request.type, "parent": parent, "n": str(next_number(entries))}
        changes = present(parent=parent) | _move_old_values(project, edits, entries, request, rules)
    bullet = bullet_text(request.text, request.why, request.how, marks)
    if not request.key and (line := _line_of_duplicate(project, path, bullet)):
        return project.tree.read(path) or b"", line, {"stored": False}
    edits.append(path, bullet)
    files = edits.result()
    write_files(project.root, files)
    line = len(Document(path, files[path]).lines) - bullet.count("\n")
    return files[path], line, {"stored": True, **changes}


def _line_of_duplicate(project: Project, path: str, bullet: str) -> int:
    """Return the line of an identical bullet in the note, or 0."""
    wanted = [(new.text, new.marks) for new in read_bullets(path, bullet.encode(), project.config.allow)]
    existing = read_bullets(path, project.tree.read(path) or b"", project.config.allow)
    return next((old.first for old in existing if (old.text, old.marks) in wanted), 0)


def _move_old_values(
    project: Project, edits: NoteEdits, entries: Sequence[KeyedValue], request: MemoryInput, rules: KeyedRules
) -> Json:
    """Move the key's old value, and the oldest low-signal entries beyond the limit, to the history."""
    history = history_path(project.config, "keyed", project.today)
    live = [entry for entry in entries if entry.in_notes]
    replaced = [entry for entry in live if entry.key.lower() == request.key.lower()]
    low_signal = [entry for entry in live if entry.type in rules.low_signal and entry not in replaced]
    excess = len(low_signal) + (request.type in rules.low_signal) - project.config.low_signal_limit
    pruned = [entry for entry in low_signal if entry.priority != "P0"][: max(excess, 0)]
    for entry in (*replaced, *pruned):
        edits.move(entry.path, entry.line, entry.last_line, history)
    return present(replaced=replaced and replaced[-1].value, pruned=[entry.key for entry in pruned])


DISCARD_REASONS = {
    "status": "it is true only for now",
    "snapshot": "this figure drifts: store the command that gives it",
    "log": "it says what happened, but not why or what to do about it: add the cause or the lesson",
    "trivia": "it would change nothing that a developer does: say what is particular to this project",
    "scaffold": "it makes no claim: write a whole sentence",
}


def classify_note(project: Project, path: str, data: bytes) -> list[Classification]:
    """Read the bytes of a note into classified memories."""
    memories, _ = read_note(Note(path, "agent-memory", data), project.config.allow)
    return Classifier(project.config).classify(memories)


def preview_promotion(project: Project, memories: Sequence[Classification], line: int) -> Json:
    """Predict what `promote` will do with the memory on a line, given all of its note's memories."""
    on_line = [memory for memory in memories if memory.origin.lines and memory.origin.lines[1] >= line]
    if not on_line:
        return not_proposed("discarded", DISCARD_REASONS["scaffold"])
    memory = max(on_line, key=lambda memory: memory.worth)
    about = {"id": memory.candidate.id, "kind": memory.kind, "route": memory.route}
    if "agent-memory" not in dict(note_places(project.config)):
        return about | not_proposed("skipped", "the configuration does not read this folder")
    if memory.route == "discard":
        return about | not_proposed("discarded", DISCARD_REASONS[memory.kind])
    try:
        plan = plan_promotion(project, Canon(project.tree, project.config), memories, len(memories))
    except FileError as error:
        return about | {"outcome": "queued", "answer": f"It cannot be proposed until this is mended: {error}"}
    return about | _describe_outcome(project, next(item for item in plan.items if item.memory is memory))


def not_proposed(outcome: str, reason: str) -> Json:
    """Return the outcome and the sentence that says why a memory will not be proposed."""
    return {"outcome": outcome, "answer": f"It will not be proposed: {reason}."}


def _describe_outcome(project: Project, item: PlanItem) -> Json:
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
