"""Tidy the working notes: raise open commitments, clear finished items and archive old daily notes."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.edit import Edits
from memdraft.canon.splice import Splice
from memdraft.canon.store import Canon
from memdraft.files.encoding import decode
from memdraft.files.patch import file_patch
from memdraft.files.writing import locked, write_files
from memdraft.markdown.front_matter import header_length
from memdraft.markdown.inline import counted, digest
from memdraft.model import Json, Problem
from memdraft.notes.bullets import Bullet, read_bullets
from memdraft.notes.edits import NoteEdits
from memdraft.notes.keyed_rules import KeyedRules, load_keyed_rules
from memdraft.notes.paths import active_path, archived_path, daily_path, date_of, in_notes, role_of
from memdraft.notes.priority import CHECKED, TO_DO, is_open_commitment, says_p0
from memdraft.notes.templates import ARCHIVED
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project
from memdraft.reading import NotesRead, read_notes
from memdraft.screen import screen


class Consolidation(NamedTuple):
    """Holds the planned file edits, the actions that describe them, and any unreadable notes."""

    edits: Edits
    actions: list[Json]
    problems: list[Problem]


def consolidate(project: Project, apply: bool) -> Json:
    """Plan the tidy-up, write it if `apply` is set, and return its actions and diff as JSON."""
    with locked(project.root) if apply else nullcontext():
        edits, actions, problems = _plan(project)
        moves = {action["path"]: action["to"] for action in actions if action["action"] == "archive"}
        pairs = sorted((path, moves.get(path, path)) for path in edits.keys() - moves.values())
        diff = "".join(_patch(project, path, target, edits[target]) for path, target in pairs)
        if apply:
            write_files(project.root, edits)
    listed = [problem.to_json() for problem in problems]
    return {"ok": not problems, "applied": apply and bool(edits), "actions": actions, "diff": diff, "problems": listed}


def _patch(project: Project, path: str, target: str, new: bytes | None) -> str:
    """Return one file's diff, made from screened text, since a line of context may hold a secret."""
    sides = (project.tree.read(path), new)
    screened = (data and screen(decode(path, data), project.config.allow).text.encode() for data in sides)
    patch = file_patch(path, *screened).decode()
    if target == path:
        return patch
    header = f"diff --git a/{path} b/{target}\nrename from {path}\nrename to {target}\n--- a/{path}\n+++ b/{target}\n"
    return header + patch.split("\n", 3)[3]


def _plan(project: Project) -> Consolidation:
    reading, config = read_notes(project, store=False), project.config
    broken, active = {problem.path for problem in reading.problems}, active_path(config)
    if broken & {active, daily_path(config, project.today)}:
        return Consolidation({}, [], reading.problems)
    readable = [path for path in project.tree.files(in_notes(config, "")) if path not in broken]
    paths = [path for path in readable if role_of(config, path) == "daily"]
    notes, edits = WorkingBullets(project, reading, paths), NoteEdits(project)
    actions = []
    for name, bullet, target in (*notes.to_raise(), *notes.to_finish()):
        edits.move(bullet.path, bullet.first, bullet.last, target)
        actions.append({"action": name, "path": bullet.path, "line": bullet.first, "to": target, "text": bullet.text})
    files: Edits = {**edits.result()}
    actions += _archive_old_notes(project, reading, paths, files)
    deletions_last = dict(sorted(files.items(), key=lambda pair: pair[1] is None))
    return Consolidation(deletions_last, actions, reading.problems)


class WorkingBullets:
    """Finds the bullets to move between the active context and the daily notes."""

    def __init__(self, project: Project, reading: NotesRead, paths: Sequence[str]) -> None:
        self.project, self.rules = project, load_keyed_rules(project)
        self.active = self._bullets(active_path(project.config))
        self.daily = [bullet for path in paths for bullet in self._bullets(path)]
        self.memories = {memory.place: memory for memory in reading.memories}

    def to_raise(self) -> Iterator[tuple[str, Bullet, str]]:
        """Yield the open commitments and P0 items to move into the active context.

        A commitment stays if the active context has it already, or if a note has ticked it off since.
        """
        ticked = {_text_key(bullet): _day(bullet) for bullet in self.daily if CHECKED.match(bullet.text)}
        seen = set(map(_text_key, self.active))
        for bullet in self.daily:
            is_open = is_open_commitment(bullet.text) and not self._is_finished(bullet)
            settled = _text_key(bullet) in seen or ticked.get(_text_key(bullet), "") >= _day(bullet)
            if (is_open and not settled) or bullet.marks.get("priority") == "P0":
                seen.add(_text_key(bullet))
                yield "raise", bullet, active_path(self.project.config)

    def to_finish(self) -> Iterator[tuple[str, Bullet, str]]:
        """Yield the finished items to move from the active context to today's note.

        From there a lesson in them is still proposed.
        """
        for bullet in self.active:
            memory = self.memories.get(f"{bullet.path}:{bullet.first}")
            pinned = bullet.marks.get("priority") == "P0" or (memory and memory.origin.says("pin"))
            if self._is_finished(bullet) and not pinned and not says_p0([bullet.section], bullet.text):
                yield "finish", bullet, daily_path(self.project.config, self.project.today)

    def _is_finished(self, bullet: Bullet) -> bool:
        if CHECKED.match(bullet.text) or TO_DO.match(bullet.text):
            return bool(CHECKED.match(bullet.text))
        key = bullet.marks.get("key")
        type = bullet.marks.get("type") or (self.rules.type_of(key) if key else "")
        if type == "error":
            return self.rules.is_resolved(bullet.text)
        memory = self.memories.get(f"{bullet.path}:{bullet.first}")
        is_transient = type in self.rules.resume or (memory is not None and memory.kind in ("status", "log"))
        return is_transient and _says_done(self.rules, bullet.text)

    def _bullets(self, path: str) -> list[Bullet]:
        return read_bullets(path, self.project.tree.read(path) or b"", self.project.config.allow)


def _says_done(rules: KeyedRules, text: str) -> bool:
    """Tell whether a text says that work is done, unlike "must be merged by Friday" or "half done"."""
    hedged = re.search(
        r"(?i)\b(?:be|not|never|yet|half|almost|nearly|partly|once|when|until|after|if|but|next)\b|n't", text
    )
    return rules.is_done(text) and (not hedged or "won't fix" in text.lower())


def _text_key(bullet: Bullet) -> str:
    """Hash a bullet's text without its checkbox, so that its open and ticked forms match."""
    return digest(re.sub(r"(?i)^(?:\[[ x]\] |todo:|done:|✅)|~~", "", bullet.text))


def _day(bullet: Bullet) -> str:
    return date_of(bullet.path)


def _archive_old_notes(project: Project, reading: NotesRead, paths: Sequence[str], files: Edits) -> Iterator[Json]:
    """Add to `files` the moves that archive old daily notes, and yield an action for each note.

    The archive is searched, and never proposed.
    """
    today = datetime.date.fromisoformat(project.today)
    oldest = (today - datetime.timedelta(project.config.daily_days)).isoformat()
    old = [path for path in paths if date_of(path) < oldest]
    obstacles = _obstacles(project, reading) if old else {}
    for path in old:
        target = archived_path(project.config, date_of(path))
        reason = obstacles.get(path)
        if not reason and project.tree.read(target) is not None:
            reason = f"{target} exists already"
        if reason:
            yield {"action": "keep", "path": path, "reason": reason}
        else:
            data = files.get(path) or project.tree.read(path) or b""
            files[target] = _as_archive(path, data)
            files[path] = None
            yield {"action": "archive", "path": path, "to": target}


def _obstacles(project: Project, reading: NotesRead) -> dict[str, str]:
    """Map each note that cannot be archived yet to the reason."""
    plan = plan_promotion(project, Canon(project.tree, project.config), reading.memories, None)
    waiting = [item for item in plan.items if item.outcome in ("proposed", "queued", "duplicate") or item in plan.shown]
    counts = Counter(item.memory.candidate.raw_path for item in waiting)
    cure = "neither merged nor rejected; `memdraft promote --all` proposes them"
    unsafe = {finding.path: f"line {finding.line} is unsafe; remove that text" for finding in reading.findings}
    return {path: f"{counted(count, 'lesson')} {cure}" for path, count in counts.items()} | unsafe


def _as_archive(path: str, data: bytes) -> bytes:
    """Give a note the front matter that discards its memories.

    A `kind` or `route` of its own would outrank that, so it is renamed.
    """
    document = Document(path, data)
    splice = Splice(document)
    length = header_length(document.lines)
    for number, line in enumerate(document.lines[:length], 1):
        if found := re.match(r"(?i)(\s*)((?:kind|route)\s*:.*)", line):
            splice.remove(number, number)
            splice.insert(number, f"{found[1]}former-{found[2]}")
    splice.insert(max(length - 1, 0), ARCHIVED if length else f"---\n{ARCHIVED}\n---\n")
    return splice.result()
