"""Tidy the working notes: raise open commitments, and archive what is no longer live and old daily notes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import count

from memdraft.canon.document import Document
from memdraft.canon.splice import Splice
from memdraft.canon.store import Canon
from memdraft.dates import days_after
from memdraft.files.encoding import decode
from memdraft.files.patch import file_patch
from memdraft.files.writing import locked
from memdraft.git import ask_git
from memdraft.markdown.front_matter import header_length
from memdraft.markdown.hidden import without_private
from memdraft.markdown.inline import counted
from memdraft.model import Json
from memdraft.notes.edits import NoteEdits
from memdraft.notes.paths import (
    active_path,
    archived_path,
    branch_of,
    branch_suffix,
    daily_path,
    date_of,
    role_of,
    working_files,
)
from memdraft.notes.priority import is_open_commitment
from memdraft.notes.states import LIVE, WorkingNote, text_key, working_notes
from memdraft.notes.templates import ARCHIVED, BRANCH_CONTEXT
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project
from memdraft.reading import NotesRead, read_notes
from memdraft.screen import screen


def consolidate(project: Project, apply: bool) -> Json:
    """Plan the tidy-up, write it if `apply` is set, and return its actions and diff as JSON."""
    with locked(project.root) if apply else nullcontext():
        reading, edits = read_notes(project, store=False), NoteEdits(project)
        actions = _Tidying(project, reading, edits).plan()
        files = edits.result()
        moves = {action["path"]: action["to"] for action in actions if action["action"] == "archive"}
        pairs = sorted((path, moves.get(path, path)) for path in files.keys() - moves.values())
        diff = "".join(_patch(project, path, target, files[target]) for path, target in pairs)
        if apply and files:
            edits.write()
    problems = [problem.to_json() for problem in reading.problems]
    applied = apply and bool(files)
    return {"ok": not problems, "applied": applied, "actions": actions, "diff": diff, "problems": problems}


def _patch(project: Project, path: str, target: str, new: bytes | None) -> str:
    """Return one file's diff, made from screened text, since a line of context may hold a secret."""
    sides = (project.tree.read(path), new)
    patch = file_patch(path, *(data and _screened(project, path, data) for data in sides)).decode()
    if target == path:
        return patch
    header = f"diff --git a/{path} b/{target}\nrename from {path}\nrename to {target}\n"
    return header + (f"--- a/{path}\n+++ b/{target}\n" + patch.split("\n", 3)[3] if patch else "")


def _screened(project: Project, path: str, data: bytes) -> bytes:
    """Return a note without its secrets and its private text."""
    text = screen(decode(path, data), project.config.allow).text
    public = without_private(text)
    return (text if public == text else f"{public}\n").encode()


class _Tidying:
    """Decides where each working note goes, and records the moves in `edits`."""

    def __init__(self, project: Project, reading: NotesRead, edits: NoteEdits) -> None:
        self.project, self.reading, self.edits = project, reading, edits
        self.active = active_path(project.config, edits.branch)
        self.todays_note = daily_path(project.config, project.today, edits.branch)
        self.broken = {problem.path for problem in reading.problems}
        self.paths = [path for path in working_files(project) if path not in self.broken]

    def plan(self) -> list[Json]:
        """Make the edits, and return an action for each."""
        if self.broken & {self.active, self.todays_note}:
            return []
        notes = working_notes(self.project, self.reading.memories)
        notes = [note for note in notes if note.bullet.path not in self.broken]
        oldest = days_after(self.project.today, -self.project.config.daily_days)
        old = [path for path in self.paths if "" < date_of(path) < oldest]
        kept_for = self._reasons_to_keep(notes) if old else {}
        leaving = {path for path in old if path not in kept_for}
        staying = [note for note in notes if note.bullet.path not in leaving]
        actions = [*self._move_up_commitments(notes), *self._archive_ended(staying)]
        actions += [self._archive_day(path) for path in old if path in leaving]
        actions += [{"action": "keep", "path": path, "reason": kept_for[path]} for path in old if path in kept_for]
        return [*actions, *self._remove_empty_contexts()]

    def _is_active(self, note: WorkingNote) -> bool:
        return role_of(self.project.config, note.bullet.path) == "active"

    def _move_up_commitments(self, notes: Sequence[WorkingNote]) -> Iterator[Json]:
        """Move the live commitments and P0 items of daily notes to the active context, unless it has them."""
        live = [note for note in notes if note.state_on(self.project.today) == LIVE]
        seen = {text_key(note.bullet) for note in live if self._is_active(note)}
        for note in live:
            bullet = note.bullet
            is_new_commitment = is_open_commitment(bullet.text) and text_key(bullet) not in seen
            is_urgent = is_new_commitment or bullet.marks.get("priority") == "P0"
            if is_urgent and note.is_bullet and not self._is_active(note):
                seen.add(text_key(bullet))
                self.edits.move(bullet, self.active)
                yield _action("raise", note, self.active)

    def _archive_ended(self, notes: Sequence[WorkingNote]) -> Iterator[Json]:
        """Archive each note that is not live.

        A finished item may hold a lesson that nobody has seen. That stays among the daily notes, from
        where it is still proposed. A journal that someone typed is not cut up, since what remained would
        read differently: it is archived whole, once it is old.
        """
        for note in notes:
            bullet = note.bullet
            is_item = note.is_bullet and (bullet.marks or bullet.stamp or is_open_commitment(bullet.text))
            if not (is_item or self._is_active(note)):
                continue
            state = note.state_on(self.project.today)
            if state == "finished" and (not note.has_lesson or is_open_commitment(note.bullet.text)):
                yield _action("finish", note, self.edits.archive(note.bullet, state))
            elif state == "finished" and self._is_active(note):
                self.edits.move(note.bullet, self.todays_note, note.bullet.section)
                yield _action("finish", note, self.todays_note)
            elif state not in (LIVE, "finished"):
                yield _action("clear", note, self.edits.archive(note.bullet, state)) | {"reason": state}

    def _reasons_to_keep(self, notes: Sequence[WorkingNote]) -> dict[str, str]:
        """Map each daily note that cannot be archived whole to the reason."""
        project = self.project
        plan = plan_promotion(project, Canon(project.tree, project.config), self.reading.memories, None)
        overturned = {id(memory.candidate) for note in notes if note.state == "overturned" for memory in note.memories}
        open_items = [item for item in plan.items if item.outcome in ("proposed", "queued", "duplicate")]
        waiting = [item.memory for item in (*open_items, *plan.shown) if id(item.memory.candidate) not in overturned]
        lessons = Counter(memory.candidate.raw_path for memory in waiting)
        cure = "neither merged nor rejected; `memdraft promote --all` proposes them"
        reasons = {path: f"{counted(number, 'lesson')} {cure}" for path, number in lessons.items()}
        for note in notes:
            is_fact = note.bullet.marks.get("key") and not is_open_commitment(note.bullet.text)
            if is_fact and note.state_on(project.today) == LIVE:
                reasons.setdefault(note.bullet.path, f"it holds the value of the key {note.bullet.marks['key']}")
        unsafe = {found.path: f"line {found.line} is unsafe; remove that text" for found in self.reading.findings}
        return reasons | unsafe

    def _archive_day(self, path: str) -> Json:
        """Move a whole daily note to the archive, under a name that no different note has there."""
        data = _as_archive(path, self.edits.edited(path))
        branch = branch_of(path)
        suffixes = (f"{branch}-{number}".lstrip("-") if number > 1 else branch for number in count(1))
        names = (archived_path(self.project.config, date_of(path), suffix) for suffix in suffixes)
        target = next(name for name in names if self._is_free(name, data))
        self.edits.whole_files |= {target: data, path: None}
        return {"action": "archive", "path": path, "to": target}

    def _is_free(self, path: str, data: bytes) -> bool:
        return path not in self.edits.whole_files and self.project.tree.read(path) in (None, data)

    def _remove_empty_contexts(self) -> Iterator[Json]:
        """Delete the emptied active context of each branch that is gone."""
        parts = [path for path in self.paths if branch_of(path) and not date_of(path) and path != self.active]
        empty = [path for path in parts if self.edits.edited(path).split() == BRANCH_CONTEXT.encode().split()]
        living = _living_branches(self.project) if empty else set()
        for path in empty:
            if branch_of(path) not in living:
                self.edits.whole_files[path] = None
                yield {"action": "remove", "path": path}


def _living_branches(project: Project) -> set[str]:
    """Return the file suffix of every local and remote branch."""
    refs = ask_git(project.root, project.config.timeout, "branch", "--all", "--format=%(refname)") or ""
    return {branch_suffix(re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref)) for ref in refs.split()}


def _action(name: str, note: WorkingNote, target: str) -> Json:
    return {"action": name, "path": note.bullet.path, "line": note.bullet.first, "to": target, "text": note.bullet.text}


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
