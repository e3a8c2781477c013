"""The copy of a document that is saved before an entry leaves it."""

from collections.abc import Collection

from memdraft.canon.store import Canon
from memdraft.model import Draft
from memdraft.tree import Tree

PATTERN = b"*.????-??-??.bak"


def backups(canon: Canon, draft: Draft, edited: Collection[str]) -> dict[str, bytes | None]:
    """Each new `<doc>.<date>.bak`, after the rule that makes git ignore it. The day's first copy is never replaced."""
    leaving = {change.id for change in draft.changes if change.op in ("retire", "move")}
    files: dict[str, bytes | None] = {}
    for path in sorted({entry.file for entry in canon.entries if entry.file in edited and entry.id in leaving}):
        copy = f"{path.rpartition('.')[0]}.{draft.date}.bak"
        if canon.tree.read(copy) is None:
            files |= _ignore_rule(canon.tree, path.split("/")[:-1]) | {copy: canon.tree.read(path)}
    return files


def _ignore_rule(tree: Tree, folder: list[str]) -> dict[str, bytes | None]:
    """A new `.gitignore` ignores itself too, unless it is the repository's own."""
    paths = ["/".join([*folder[:depth], ".gitignore"]) for depth in range(len(folder) + 1)]
    if any({PATTERN, b"*.bak"} & set((tree.read(path) or b"").splitlines()) for path in paths):
        return {}
    if (old := tree.read(paths[-1])) is None:
        old = b"/.gitignore\n" if folder else b""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    return {paths[-1]: old + (newline if old and not old.endswith(b"\n") else b"") + PATTERN + newline}
