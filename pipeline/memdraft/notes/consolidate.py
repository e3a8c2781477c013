"""The weekly tidy-up of the active context and the daily notes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from memdraft.canon.edit import Edits
from memdraft.files.encoding import decode
from memdraft.files.patch import file_patch
from memdraft.files.writing import locked, write_files
from memdraft.markdown.inline import digest
from memdraft.model import Json, Problem
from memdraft.notes.archiving import archive_old_notes
from memdraft.notes.bullets import Bullet, read_bullets
from memdraft.notes.edits import NoteEdits
from memdraft.notes.keyed_rules import Rules, load_keyed_rules
from memdraft.notes.paths import active_path, daily_path, date_of, in_notes, role_of
from memdraft.notes.priority import CHECKED, TO_DO, is_open_commitment, says_p0
from memdraft.project import Project
from memdraft.reading import NotesRead, read_notes
from memdraft.screen import screen


class Tidying(NamedTuple):
    edits: Edits
    actions: list[Json]
    problems: list[Problem]


def consolidate(project: Project, apply: bool) -> Json:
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
    """Of the screened texts, since a line of context may hold a secret."""
    sides = (project.tree.read(path), new)
    screened = (data and screen(decode(path, data), project.config.allow).text.encode() for data in sides)
    patch = file_patch(path, *screened).decode()
    if target == path:
        return patch
    header = f"diff --git a/{path} b/{target}\nrename from {path}\nrename to {target}\n--- a/{path}\n+++ b/{target}\n"
    return header + patch.split("\n", 3)[3]


def _plan(project: Project) -> Tidying:
    reading, config = read_notes(project, store=False), project.config
    broken, active = {problem.path for problem in reading.problems}, active_path(config)
    if broken & {active, daily_path(config, project.today)}:
        return Tidying({}, [], reading.problems)
    paths = [p for p in project.tree.files(in_notes(config, "")) if role_of(config, p) == "daily" and p not in broken]
    notes, edits = Notes(project, reading, paths), NoteEdits(project)
    actions = []
    for name, bullet, target in (*notes.rising(), *notes.finished()):
        edits.move(bullet.path, bullet.first, bullet.last, target)
        actions.append({"action": name, "path": bullet.path, "line": bullet.first, "to": target, "text": bullet.text})
    files: Edits = {**edits.result()}
    actions += archive_old_notes(project, reading, paths, files)
    return Tidying(dict(sorted(files.items(), key=lambda pair: pair[1] is None)), actions, reading.problems)


class Notes:
    """The bullets of the active context and the daily notes."""

    def __init__(self, project: Project, reading: NotesRead, paths: Sequence[str]) -> None:
        self.project, self.rules = project, load_keyed_rules(project)
        self.active = self._bullets(active_path(project.config))
        self.daily = [bullet for path in paths for bullet in self._bullets(path)]
        self.items = {item.place: item for item in reading.memories}

    def rising(self) -> Iterator[tuple[str, Bullet, str]]:
        """Not one that the active context has already, or that a note has ticked off since."""
        ticked = {_gist(b): _day(b) for b in self.daily if CHECKED.match(b.text)}
        seen = set(map(_gist, self.active))
        for bullet in self.daily:
            is_open = is_open_commitment(bullet.text) and not self._is_finished(bullet)
            settled = _gist(bullet) in seen or ticked.get(_gist(bullet), "") >= _day(bullet)
            if (is_open and not settled) or bullet.marks.get("priority") == "P0":
                seen.add(_gist(bullet))
                yield "raise", bullet, active_path(self.project.config)

    def finished(self) -> Iterator[tuple[str, Bullet, str]]:
        """They go to today's note, from which a lesson in them is still proposed."""
        for bullet in self.active:
            item = self.items.get(f"{bullet.path}:{bullet.first}")
            pinned = bullet.marks.get("priority") == "P0" or (item and item.origin.says("pin"))
            if self._is_finished(bullet) and not pinned and not says_p0([bullet.section], bullet.text):
                yield "finish", bullet, daily_path(self.project.config, self.project.today)

    def _is_finished(self, bullet: Bullet) -> bool:
        if CHECKED.match(bullet.text) or TO_DO.match(bullet.text):
            return bool(CHECKED.match(bullet.text))
        key, item = bullet.marks.get("key"), self.items.get(f"{bullet.path}:{bullet.first}")
        type = bullet.marks.get("type") or (self.rules.type_of(key) if key else "")
        passing = type in self.rules.resume or (item is not None and item.kind in ("status", "log"))
        return (
            self.rules.is_resolved(bullet.text) if type == "error" else passing and _says_done(self.rules, bullet.text)
        )

    def _bullets(self, path: str) -> list[Bullet]:
        return read_bullets(path, self.project.tree.read(path) or b"", self.project.config.allow)


def _says_done(rules: Rules, text: str) -> bool:
    """ "Must be merged by Friday" and "half done" have the marker too."""
    hedged = re.search(
        r"(?i)\b(?:be|not|never|yet|half|almost|nearly|partly|once|when|until|after|if|but|next)\b|n't", text
    )
    return rules.is_done(text) and (not hedged or "won't fix" in text.lower())


def _gist(bullet: Bullet) -> str:
    return digest(re.sub(r"(?i)^(?:\[[ x]\] |todo:|done:|✅)|~~", "", bullet.text))


def _day(bullet: Bullet) -> str:
    return date_of(bullet.path)
