"""The two local sinks of a draft: the drafts folder, and the working tree."""

import json
import shutil
from collections.abc import Callable

from memdraft.canon.backups import backups
from memdraft.canon.edit import OPERATIONS, Edits, edited_files
from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.files.patch import file_patch
from memdraft.files.writing import ignored_folder, locked, write_files
from memdraft.markdown.spans import SPAN_CACHE
from memdraft.model import Draft
from memdraft.project import Project
from memdraft.tree import Tree

DRAFTS = ".memdraft/drafts"
CURRENT = f"{DRAFTS}/draft.json"


def patch_of(tree: Tree, edits: Edits) -> bytes:
    return b"".join(file_patch(path, tree.read(path), edits[path]) for path in sorted(edits))


def canon_patch(tree: Tree, edits: Edits) -> bytes:
    """The diff that people read: without the ledger."""
    return patch_of(tree, {path: data for path, data in edits.items() if path != LEDGER})


def save_draft(project: Project, draft: Draft, edits: Edits, body: str) -> None:
    """Make this the current draft: the drafted files, `draft.patch`, `body.md`, and the data that `apply` plays."""
    files: Edits = {f"{DRAFTS}/files/{path}": data for path, data in edits.items() if data is not None}
    files[f"{DRAFTS}/draft.patch"] = patch_of(project.tree, edits)
    files[f"{DRAFTS}/body.md"] = body.encode()
    files[CURRENT] = (json.dumps(draft.to_json(), indent=1) + "\n").encode()
    with locked(project.root):
        shutil.rmtree(ignored_folder(project.root, DRAFTS) / "files", ignore_errors=True)
        write_files(project.root, files, durable=False)
    SPAN_CACHE.save(project.root)


def apply_draft(project: Project, draft: Draft) -> None:
    """Play a draft on the working tree as it is now."""
    with locked(project.root):
        write_files(project.root, edited_files(Canon(project.tree, project.config), draft))


def apply_built(project: Project, build: Callable[[Project, Canon], Draft]) -> tuple[Draft, bytes, list[str]]:
    """Build a draft and play it, with no other writer in between. Returns it with its diff and the backups."""
    with locked(project.root):
        canon = Canon(project.tree, project.config)
        draft = build(project, canon)
        edits = edited_files(canon, draft)
        patch, saved = canon_patch(project.tree, edits), backups(canon, draft, edits)
        write_files(project.root, saved | edits)
    return draft, patch, [path for path in saved if path.endswith(".bak")]


def apply_current(project: Project) -> Draft:
    """Play the current draft and clear it. Returns the part of it that still held."""
    if project.tree.read(CURRENT) is None:
        return Draft(project.today)
    with locked(project.root):
        canon = Canon(project.tree, project.config)
        draft = _unanswered(_current(project), canon)
        write_files(project.root, edited_files(canon, draft))
        write_files(project.root, dict.fromkeys([CURRENT, f"{DRAFTS}/draft.patch", f"{DRAFTS}/body.md"]))
        shutil.rmtree(ignored_folder(project.root, DRAFTS) / "files", ignore_errors=True)
    return draft


def _current(project: Project) -> Draft:
    if (data := project.tree.read(CURRENT)) is None:
        return Draft(project.today)
    try:
        draft = Draft.from_json(json.loads(data))
        texts = [draft.date, *(value for row in draft.changes for value in row)]
        texts += [value for answer in draft.answers for value in answer[:-1]]
        if all(isinstance(text, str) for text in texts) and all(change.op in OPERATIONS for change in draft.changes):
            return draft
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise FileError(CURRENT, "the draft is damaged. Run `memdraft promote` to make it again.")


def _unanswered(draft: Draft, canon: Canon) -> Draft:
    """Without the new entries that a person has answered since the draft was made."""
    new = [change.id for change in draft.changes if change.op in ("add", "replace") and change.id != change.replaces]
    answered = {id for id in new if (answer := canon.ledger.get(id)) and answer.state != "reopened"}
    dropped = answered | {change.replaces for change in draft.changes if change.id in answered}
    changes = tuple(change for change in draft.changes if change.id not in answered)
    return draft._replace(changes=changes, answers=tuple(a for a in draft.answers if a.id not in dropped))
