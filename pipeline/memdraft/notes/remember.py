"""Write one memory into the working notes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.errors import ConfigError
from memdraft.files.writing import locked, write_files
from memdraft.model import MAX_FIELD, Json, present
from memdraft.notes.bullets import bullet_text, read_bullets
from memdraft.notes.capture import store_result
from memdraft.notes.edits import NoteEdits
from memdraft.notes.keyed import Keyed, all_entries, next_number, parent_for
from memdraft.notes.keyed_rules import Rules, load_keyed_rules
from memdraft.notes.local_records import TOOL_RESULT, records_path
from memdraft.notes.paths import active_path, daily_path, history_path
from memdraft.notes.preview import classified, not_proposed, outlook
from memdraft.notes.priority import IN_ACTIVE_CONTEXT, priority_of
from memdraft.notes.validate import accepted
from memdraft.project import Project

NAME = r"\w[\w :./@+#-]{0,99}"


class Remark(NamedTuple):
    text: str
    why: str = ""
    how: str = ""
    key: str = ""
    type: str = ""
    priority: str = ""


def remember(project: Project, given: Remark) -> Json:
    remark = _checked(project, given)
    rules = load_keyed_rules(project) if remark.key else Rules()
    remark = remark._replace(type=remark.type or (rules.type_of(remark.key) if remark.key else ""))
    remark = remark._replace(priority=remark.priority or _priority(project, remark, rules))
    head = {"ok": True, "priority": remark.priority, **present(key=remark.key, type=remark.type)}
    if remark.priority == "P3":
        return head | {"stored": False} | not_proposed("discarded", "P3 is kept nowhere")
    if remark.type == TOOL_RESULT:
        line = store_result(project, rules, remark.key, " ".join(remark[:3]))
        stored = {"stored": True, "path": records_path(TOOL_RESULT), "line": line}
        return head | stored | not_proposed("skipped", "a tool's result stays local")
    path = _path(project, remark.priority)
    with locked(project.root):
        data, line, changes = _write(project, remark, rules, path)
    answer = outlook(project, classified(project, path, data), line)
    if remark.key and answer["outcome"] == "discarded" and answer.get("kind") != "snapshot":
        answer |= not_proposed("discarded", "it is working state, with no lesson in it")
    return head | {"path": path, "line": line} | changes | answer


def _checked(project: Project, remark: Remark) -> Remark:
    remark = Remark(*accepted(project, remark, MAX_FIELD))
    if remark.key:
        accepted(project, [f"{remark.key} = {remark.text}"], 2 * MAX_FIELD)  # The key may name a password.
    if not remark.text:
        raise ConfigError("there is nothing to remember. Give the text.")
    if remark.type and not remark.key:
        raise ConfigError("only a keyed entry has a type. Give its key too.")
    if not all(re.fullmatch(NAME, name) for name in (remark.key, remark.type) if name):
        raise ConfigError("a key or type is up to 100 letters, digits and _ : . / @ + # -, as in build_status.")
    return remark


def _priority(project: Project, remark: Remark, rules: Rules) -> str:
    if remark.type in rules.resume:
        return priority_of(remark.text, "status")
    bullet = bullet_text(remark.text, remark.why, remark.how, {"source": "manual"})
    items = classified(project, daily_path(project.config, project.today), bullet.encode())
    return priority_of(remark.text, max(items, key=lambda item: item.worth).kind if items else "")


def _path(project: Project, priority: str) -> str:
    return active_path(project.config) if priority in IN_ACTIVE_CONTEXT else daily_path(project.config, project.today)


def _write(project: Project, remark: Remark, rules: Rules, path: str) -> tuple[bytes, int, Json]:
    """The note as it then is, the memory's line in it, and what else changed."""
    edits, marks, changes = NoteEdits(project), {"source": "manual", "priority": remark.priority}, {}
    if remark.key:
        entries = all_entries(project)
        parent = parent_for(entries, remark.key, remark.type, rules)
        marks |= {"key": remark.key, "type": remark.type, "parent": parent, "n": str(next_number(entries))}
        changes = present(parent=parent) | _make_room(project, edits, entries, remark, rules)
    bullet = bullet_text(remark.text, remark.why, remark.how, marks)
    if not remark.key and (line := _twin(project, path, bullet)):
        return project.tree.read(path) or b"", line, {"stored": False}
    edits.append(path, bullet)
    files = edits.result()
    write_files(project.root, files)
    return files[path], len(Document(path, files[path]).lines) - bullet.count("\n"), {"stored": True, **changes}


def _twin(project: Project, path: str, bullet: str) -> int:
    """The line of a bullet in the note that says just this."""
    said = [(new.text, new.marks) for new in read_bullets(path, bullet.encode(), project.config.allow)]
    present_ones = read_bullets(path, project.tree.read(path) or b"", project.config.allow)
    return next((old.first for old in present_ones if (old.text, old.marks) in said), 0)


def _make_room(project: Project, edits: NoteEdits, entries: Sequence[Keyed], remark: Remark, rules: Rules) -> Json:
    """Move the key's old value, and the oldest low-signal entries beyond the limit, to the history."""
    history = history_path(project.config, project.today)
    live = [entry for entry in entries if entry.in_notes]
    replaced = [entry for entry in live if entry.key.lower() == remark.key.lower()]
    weak = [entry for entry in live if entry.type in rules.low_signal and entry not in replaced]
    excess = len(weak) + (remark.type in rules.low_signal) - project.config.low_signal_limit
    pruned = [entry for entry in weak if entry.priority != "P0"][: max(excess, 0)]
    for entry in (*replaced, *pruned):
        edits.move(entry.path, entry.line, entry.last_line, history)
    return present(replaced=replaced and replaced[-1].value, pruned=[entry.key for entry in pruned])
