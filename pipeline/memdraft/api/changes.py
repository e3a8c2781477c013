"""Show, apply or publish changes to the canon: `apply`, and the `--apply` and `--pr` of other commands."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from memdraft.api.export import Exported, export_after_change, exports_key, reaches_no_agent
from memdraft.api.text_output import screened_diff
from memdraft.canon.apply import apply_built, apply_current, canon_patch
from memdraft.canon.edit import edited_files
from memdraft.canon.store import Canon
from memdraft.model import Change, Draft, Json
from memdraft.project import Project
from memdraft.screen import screen

if TYPE_CHECKING:
    from memdraft.api.pull_request import Published

Mode = Literal["preview", "apply", "pr"]


class LocalChanges(NamedTuple):
    """Changes that were previewed, or written into the working tree. Secrets in them are masked."""

    applied: bool
    changes: list[Change]
    diff: str
    backups: list[str]
    document: Json
    """What `--json` prints."""
    exported: Exported | None = None


class Applied(NamedTuple):
    """The changes that `apply` made, and what became of the exports."""

    changes: tuple[Change, ...]
    exported: Exported | None = None
    reaches_no_agent: bool = False


def apply(project: Project) -> Applied:
    """Write the current draft and its exports into the working tree."""
    if not (changes := apply_current(project).changes):
        return Applied(changes)
    files = [change.file for change in changes]
    return Applied(changes, export_after_change(project), reaches_no_agent(project, files))


def carry_out(project: Project, build: Callable[[Project, Canon], Draft], mode: Mode) -> "LocalChanges | Published":
    """Preview, apply or publish the draft that `build` returns."""
    if mode == "pr":
        from memdraft.api.pull_request import publish_changes

        return publish_changes(project, build)
    applied = mode == "apply"
    if applied:
        draft, patch, backups = apply_built(project, build)
    else:
        canon = Canon(project.tree, project.config)
        draft = build(project, canon)
        patch, backups = canon_patch(project.tree, edited_files(canon, draft), project.config.allow), []
    changes = [_screened(project, change) for change in draft.changes]
    diff = screened_diff(project, patch)
    rows = [change.to_json() for change in changes]
    document = {"ok": True, "applied": applied, "changes": rows, "diff": diff, "backups": backups}
    exported = export_after_change(project) if applied and changes else None
    return LocalChanges(applied, changes, diff, backups, document | exports_key(exported), exported)


def _screened(project: Project, change: Change) -> Change:
    """Mask secrets in a change. An entry may be retired because somebody typed one into it."""
    allow = project.config.allow
    return change._replace(
        section=screen(change.section, allow).text,
        title=screen(change.title, allow).text,
        text=screen(change.text, allow).text,
    )
