"""Keep the canon's entries current: `retire`, `move`, `restore`, `merge`, `decay` and `resolve`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memdraft.api.changes import LocalChanges, Mode, carry_out
from memdraft.api.memories import NotesRead, read_memories
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.model import Draft, Json, Progress, Target, present
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.upkeep.find_entry import EntryName, section_name
from memdraft.upkeep.missing import named_absences, plan_confirmation, plan_return
from memdraft.upkeep.retire_move_restore import plan_move, plan_restoration, plan_retirement

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published
    from memdraft.canon.three_way_merge import Side
    from memdraft.upkeep.decay import Decay

__all__ = ["DecayReport", "EntryName", "decay", "merge", "move", "resolve", "restore", "retire", "section_name"]


class DecayReport(NamedTuple):
    """What `decay` found, besides its changes."""

    reading: NotesRead
    use_logged: bool
    waiting: int
    notices: list[Json]
    """The entries that are soon due to become dormant or to be archived."""

    def to_json(self) -> Json:
        """Return the keys that `decay --json` adds to the document of its changes."""
        problems = [problem.to_json() for problem in self.reading.problems]
        details = {"useLogged": self.use_logged, "waiting": self.waiting, "notices": self.notices}
        return {"ok": not problems, **details, "problems": problems}


def retire(project: Project, name: EntryName, reason: str, mode: Mode) -> "LocalChanges | Published":
    """Move one entry to its archive, or confirm the no to entries that are missing."""

    def build(project: Project, canon: Canon) -> Draft:
        absences = named_absences(project, canon, name)
        if absences or name.missing:
            return plan_confirmation(project, absences)
        return plan_retirement(project, canon, name, reason)

    return _carry_out_with_answers(project, build, mode)


def move(project: Project, name: EntryName, to: Target, mode: Mode) -> "LocalChanges | Published":
    """Move one entry to another file or section."""
    return carry_out(project, partial(plan_move, name=name, to=to), mode)


def restore(project: Project, name: EntryName, mode: Mode) -> "LocalChanges | Published":
    """Bring one entry back from its archive, or bring back entries that are missing."""

    def build(project: Project, canon: Canon) -> Draft:
        absences = named_absences(project, canon, name)
        if absences or name.missing:
            return plan_return(project, canon, absences)
        return plan_restoration(project, canon, name)

    return _carry_out_with_answers(project, build, mode)


def merge(project: Project, first: EntryName, second: EntryName, mode: Mode) -> "LocalChanges | Published":
    """Join the second entry to the first, and move it to its archive."""
    from memdraft.upkeep.merge import plan_merge

    def build(project: Project, canon: Canon) -> Draft:
        draft = plan_merge(project, canon, first, second)
        merged = _without_pending(canon)
        for change in draft.changes:
            _refuse_if_under_review(canon, merged, change.id)
            _refuse_if_under_review(canon, merged, change.replaces)
        return draft

    return carry_out(project, build, mode)


def _refuse_if_under_review(canon: Canon, merged: Canon, id: str) -> None:
    entry, old = canon.by_id[id], merged.by_id.get(id)
    if not old or (old.file, old.section, old.visible) != (entry.file, entry.section, entry.visible):
        raise MemdraftError(f"a change to '{id}' is still under review. Merge the pull request first.")


def resolve(project: Project, prefer: "Side | None" = None) -> Json:
    """Settle git's conflicts in the canon and the ledger by entry id. Return what `resolve --json` prints."""
    from memdraft.upkeep.resolve import resolve_conflicts

    resolved, left = resolve_conflicts(project, prefer)
    return {"ok": not left, "resolved": resolved, "problems": [problem.to_json() for problem in left]}


def merge_for_git(project: Project, ancestor: Path, ours: Path, theirs: Path, path: str) -> None:
    """Act as git's merge driver for the file at `path`: write the merge of three versions over ours."""
    from memdraft.upkeep.resolve import merged_file

    if not project.config.merge_driver:
        raise MemdraftError("canon.mergeDriver is false, so this is left to git.")
    ours.write_bytes(merged_file(project, path, (ancestor.read_bytes(), ours.read_bytes(), theirs.read_bytes())))


def set_up_merges(project: Project) -> bool:
    """Have this clone's git merge the canon by entry id. Return whether that had yet to be done."""
    from memdraft.upkeep.resolve import set_up_merge_driver

    return set_up_merge_driver(project)


def _carry_out_with_answers(
    project: Project, build: Callable[[Project, Canon], Draft], mode: Mode
) -> "LocalChanges | Published":
    """Carry out a draft, and add to its document the missing entries that it only rejects or reopens."""
    answered: dict[str, list[str]] = {}

    def build_and_note(project: Project, canon: Canon) -> Draft:
        draft = build(project, canon)
        for state in ("rejected", "reopened"):
            answered[state] = [row.id for row in draft.answers if row.state == state and not row.op]
        if mode == "pr" and any(answered.values()) and not draft.changes:
            raise MemdraftError(f"this changes only {LEDGER}. Run it with --apply, and commit that file.")
        return draft

    result = carry_out(project, build_and_note, mode)
    if isinstance(result, LocalChanges):
        return result._replace(document=result.document | present(**answered))
    return result


def decay(
    project: Project, mode: Mode, *, everything: bool = False, progress: Progress = None
) -> "tuple[LocalChanges | Published, DecayReport | None]":
    """Propose unused entries as dormant, and later for the archive.

    There is no report if the pull request took no new changes, since nothing was planned then.
    """
    from memdraft.upkeep.decay import plan_decay

    report: DecayReport | None = None

    def build(project: Project, canon: Canon) -> Draft:
        nonlocal report
        reading = read_memories(project, progress=progress)
        merged = _without_pending(canon) if mode == "pr" else canon
        planned = plan_decay(project, canon, merged, reading, everything=everything)
        report = DecayReport(reading, planned.use_logged, planned.waiting, _notices(planned))
        return planned.draft

    result = carry_out(project, build, mode)
    if report and isinstance(result, LocalChanges):
        result = result._replace(document=result.document | report.to_json())
    return result, report


def _without_pending(canon: Canon) -> Canon:
    """Return the base commit's canon. Under `--pr`, `canon` also holds the changes that are under review."""
    from memdraft.pull_request.commit_tree import CommitTree

    tree = canon.tree
    return Canon(CommitTree(tree.git, tree.commit), canon.config) if isinstance(tree, CommitTree) else canon


def _notices(planned: "Decay") -> list[Json]:
    return [
        {
            "id": entry.id,
            "title": screen(entry.title).text,
            "file": entry.file,
            "state": state.next_state,
            "on": state.due,
        }
        for entry, state in planned.notices
    ]
