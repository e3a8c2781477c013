"""Save a draft in the drafts folder, or apply it to the working tree."""

import json
import shutil
from collections.abc import Callable, Collection

from memdraft.canon.edit import OPERATIONS, Edits, edited_files
from memdraft.canon.ledger import LEDGER, is_valid_row
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.files.patch import file_patch
from memdraft.files.writing import ignored_folder, locked, write_files
from memdraft.markdown.spans import SPAN_CACHE
from memdraft.memo import memoized
from memdraft.model import Draft
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.tree import Tree

DRAFTS = ".memdraft/drafts"
CURRENT = f"{DRAFTS}/draft.json"
BACKUP_GLOB = b"*.????-??-??.bak"


def patch_of(tree: Tree, edits: Edits, allow: Collection[str]) -> bytes:
    """Return the diff of all the edits, in the order of their paths and without secrets."""
    return b"".join(
        file_patch(path, _masked(path, tree.read(path), allow), _masked(path, edits[path], allow))
        for path in sorted(edits)
    )


def canon_patch(tree: Tree, edits: Edits, allow: Collection[str]) -> bytes:
    """Return the diff that people read, which leaves out the ledger."""
    return patch_of(tree, {path: data for path, data in edits.items() if path != LEDGER}, allow)


def _masked(path: str, data: bytes | None, allow: Collection[str]) -> bytes | None:
    """Mask the unsafe lines of a file, since a person may have typed a secret into the canon.

    The whole file is screened: the words that give a secret away may lie outside a diff's context.
    """
    if not data or path == LEDGER or _is_safe(data, sorted(allow)):
        return data
    text, hits = screen(data.decode("utf-8", "replace"), allow)
    lines, safe_lines = data.split(b"\n"), text.split("\n")
    for index in {number - 1 for hit in hits for number in range(hit.line, hit.last_line + 1)}:
        lines[index] = safe_lines[index].encode() + b"\r" * lines[index].endswith(b"\r")
    return b"\n".join(lines)


@memoized
def _is_safe(data: bytes, allow: list[str]) -> bool:
    """Tell whether a file needs no mask. A draft shows each file several times, and most are as they were."""
    return not screen(data.decode("utf-8", "replace"), allow).hits


def save_draft(project: Project, draft: Draft, edits: Edits, body: str) -> Edits:
    """Save the current draft, and return what was written: its files, patch, body and the data that `apply` reads."""
    allow = project.config.allow
    files: Edits = {
        f"{DRAFTS}/files/{path}": _masked(path, data, allow) for path, data in edits.items() if data is not None
    }
    files[f"{DRAFTS}/draft.patch"] = patch_of(project.tree, edits, allow)
    files[f"{DRAFTS}/body.md"] = body.encode()
    files[CURRENT] = (json.dumps(draft.to_json(), indent=1) + "\n").encode()
    with locked(project.root):
        shutil.rmtree(ignored_folder(project.root, DRAFTS) / "files", ignore_errors=True)
        write_files(project.root, files, durable=False)
    SPAN_CACHE.save(project.root)
    return files


def apply_draft(project: Project, draft: Draft) -> None:
    """Apply a draft to the working tree as it is now."""
    with locked(project.root):
        write_files(project.root, edited_files(Canon(project.tree, project.config), draft))


def apply_built(project: Project, build: Callable[[Project, Canon], Draft]) -> tuple[Draft, bytes, list[str]]:
    """Build a draft and apply it with no other writer in between. Return it, its diff and the backups made."""
    with locked(project.root):
        canon = Canon(project.tree, project.config)
        draft = build(project, canon)
        edits = edited_files(canon, draft)
        patch = canon_patch(project.tree, edits, project.config.allow)
        saved = _backups(canon, draft, edits)
        write_files(project.root, saved | edits)
    return draft, patch, [path for path in saved if path.endswith(".bak")]


def apply_current(project: Project) -> Draft:
    """Apply the saved draft and delete it. Return the part of it that was still to do."""
    if project.tree.read(CURRENT) is None:
        return Draft(project.today)
    with locked(project.root):
        canon = Canon(project.tree, project.config)
        draft = _unanswered(_read_current(project), canon)
        write_files(project.root, edited_files(canon, draft))
        write_files(project.root, dict.fromkeys([CURRENT, f"{DRAFTS}/draft.patch", f"{DRAFTS}/body.md"]))
        shutil.rmtree(ignored_folder(project.root, DRAFTS) / "files", ignore_errors=True)
    return draft


def _read_current(project: Project) -> Draft:
    if (data := project.tree.read(CURRENT)) is None:
        return Draft(project.today)
    try:
        draft = Draft.from_json(json.loads(data))
        if _is_well_formed(draft):
            return draft
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise FileError(CURRENT, "the draft is damaged. Run `memdraft promote` to make it again.")


def _is_well_formed(draft: Draft) -> bool:
    """Tell whether a draft that was read from JSON has known operations, valid ledger rows and text where text goes."""
    texts = [draft.date]
    for change in draft.changes:
        fields = change._asdict()
        related = fields.pop("related")
        texts += [*fields.values(), *related]
    return (
        all(isinstance(text, str) for text in texts)
        and all(change.op in OPERATIONS for change in draft.changes)
        and all(is_valid_row(row._asdict()) for row in draft.answers)
    )


def _unanswered(draft: Draft, canon: Canon) -> Draft:
    """Leave out the new entries that a person has answered since the draft was made."""
    new = [change.id for change in draft.changes if change.op in ("add", "replace") and change.id != change.replaces]
    answered = {id for id in new if (answer := canon.ledger.get(id)) and answer.state != "reopened"}
    dropped = answered | {change.replaces for change in draft.changes if change.id in answered}
    dropped |= {row.id for row in draft.answers if row.state == "rejected" and _is_back(canon, row.id)}
    changes = tuple(change for change in draft.changes if change.id not in answered)
    return draft._replace(changes=changes, answers=tuple(a for a in draft.answers if a.id not in dropped))


def _is_back(canon: Canon, id: str) -> bool:
    """Tell whether an entry whose deletion a draft would record has been put back or reopened."""
    row = canon.ledger.get(id)
    return id in canon.by_id or bool(row and row.state in ("reopened", "retired"))


def _backups(canon: Canon, draft: Draft, edited: Collection[str]) -> dict[str, bytes | None]:
    """Return each new `<doc>.<date>.bak`, after the rule that makes git ignore it.

    The day's first copy is never replaced.
    """
    leaving = {change.id for change in draft.changes if change.op in ("retire", "move", "merge")}
    leaving |= {change.replaces for change in draft.changes if change.op == "merge"}
    files: dict[str, bytes | None] = {}
    for path in sorted({entry.file for entry in canon.entries if entry.file in edited and entry.id in leaving}):
        copy = f"{path.rpartition('.')[0]}.{draft.date}.bak"
        if canon.tree.read(copy) is None:
            files |= _ignore_rule(canon.tree, path.split("/")[:-1]) | {copy: canon.tree.read(path)}
    return files


def _ignore_rule(tree: Tree, folder: list[str]) -> dict[str, bytes | None]:
    """Return the `.gitignore` that hides backups. A new one ignores itself too, except at the root."""
    paths = ["/".join([*folder[:depth], ".gitignore"]) for depth in range(len(folder) + 1)]
    if any({BACKUP_GLOB, b"*.bak"} & set((tree.read(path) or b"").splitlines()) for path in paths):
        return {}
    if (old := tree.read(paths[-1])) is None:
        old = b"/.gitignore\n" if folder else b""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    if old and not old.endswith(b"\n"):
        old += newline
    return {paths[-1]: old + BACKUP_GLOB + newline}
