"""Log the entries that a search or a brief returned: one file a day, one id a line, ignored by git."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memdraft.dates import as_day
from memdraft.errors import FileError
from memdraft.files.writing import ignored_folder, writable
from memdraft.tree import WorkTree

USAGE = ".memdraft/usage"
SUFFIX = ".v1"


def log_uses(root: Path, ids: Iterable[str], today: str) -> None:
    """Record that these entries were used today, each at most once.

    One short append needs no lock, and a log that cannot be written is no error.
    """
    path = f"{USAGE}/{today}{SUFFIX}"
    with suppress(OSError, FileError):
        used = {id for id in ids if id and id.isprintable()}
        if new := sorted(used - _ids(WorkTree(root), path)):
            ignored_folder(root, USAGE)
            with open(writable(root, path), "ab") as file:
                file.write("".join(f"\n{id}" for id in new).encode())


def read_uses(root: Path) -> dict[str, list[str]]:
    """Return the days on which each entry was used, oldest first."""
    tree, uses = WorkTree(root), dict[str, list[str]]()
    for path in tree.files(USAGE):
        name = path.removeprefix(f"{USAGE}/")
        if name.endswith(SUFFIX) and (day := as_day(name.removesuffix(SUFFIX))):
            for id in _ids(tree, path):
                uses.setdefault(id, []).append(day)
    return uses


def _ids(tree: WorkTree, path: str) -> set[str]:
    return set((tree.read(path) or b"").decode("utf-8", "replace").splitlines()) - {""}
