"""Settle git's conflicts in the canon, the ledger and the exports: on request, or as this clone's merge driver."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.canon.layout import LIBRARY, RUNBOOKS, archive_path, configured_files_and_archives, is_page, layout_files
from memdraft.canon.ledger import LEDGER
from memdraft.canon.policies import POLICIES
from memdraft.canon.three_way_merge import Conflict, EntriesConflict, Side, Sides, merge_branches, merge_ledger
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.export.agent_loading import Readers
from memdraft.export.sync import exported_paths, plan_exports
from memdraft.files.writing import locked, write_files
from memdraft.git import Git, ask_git, open_repository
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.tree import MARKDOWN, MAX_STORED

DRIVER = "memdraft"
BY_HAND = "Settle it by hand, and `git add` it."


class Resolution(NamedTuple):
    """Holds the files whose conflicts were settled and staged, and those that are left."""

    resolved: list[str]
    left: list[Problem]


def resolve_conflicts(project: Project, prefer: Side | None) -> Resolution:
    """Merge by entry id each file of the canon in which git left conflict markers, export anew, and stage both."""
    result = Resolution([], [])
    if not (project.root / ".git").exists():
        return result
    with locked(project.root), open_repository(project.root, project.config.timeout) as git:
        stages: dict[str, list[bytes | None]] = {}
        unmerged = set()
        for row in filter(None, git.output("ls-files", "--unmerged", "-z").split("\0")):
            details, _, path = row.partition("\t")
            _, blob, stage = details.split()
            unmerged.add(path)
            if _is_canon_or_ledger(project.config, path):
                stages.setdefault(path, [None, None, None])[int(stage) - 1] = git.read_blob(blob, MAX_STORED)
        for path, (old, ours, theirs) in stages.items():
            try:
                if ours is None or theirs is None:
                    raise FileError(path, f"one branch deleted this file and the other changed it. {BY_HAND}")
                if b"<<<<<<< " not in (project.tree.read(path) or b""):
                    raise FileError(path, "this has been edited since the conflict, so it is left. `git add` it.")
                write_files(project.root, {path: merged_file(project, path, (old, ours, theirs), prefer)})
            except FileError as error:
                result.left.append(Problem(error.path, None, error.message))
            else:
                git.output("add", "--", f":(literal){path}")
                result.resolved.append(path)
        if unmerged and not result.left:
            _export_anew(project, git, unmerged - stages.keys(), result)
    return result


def _export_anew(project: Project, git: Git, unmerged: set[str], result: Resolution) -> None:
    """Write the exports from the merged canon, and stage each in which that leaves no conflict."""
    conflicted = unmerged.intersection(map(Readers(project.tree).real, exported_paths(project.tree)))
    if not (conflicted or result.resolved):
        return
    exports = plan_exports(project)
    write_files(project.root, exports.edits)
    result.left.extend(exports.blocked)
    for path in sorted({*conflicted, *exports.edits} - {problem.path for problem in exports.blocked}):
        if b"<<<<<<< " in (project.tree.read(path) or b""):
            result.left.append(Problem(path, None, f"both branches changed the text around the export. {BY_HAND}"))
        elif not git.run("add", "--", f":(literal){path}").code and path not in result.resolved:
            result.resolved.append(path)


def merged_file(project: Project, path: str, sides: Sides, prefer: Side | None = None) -> bytes:
    """Merge one file of the canon, or the ledger. Raise FileError with the cure if a person must choose."""
    if path == LEDGER:
        return merge_ledger(project.tree, sides)
    try:
        merge = _merge_page if is_page(project.config, path) else merge_branches
        return merge(path, sides, prefer)
    except EntriesConflict as conflict:
        cure = "Edit the file, or run `memdraft resolve --prefer ours` or `--prefer theirs`."
        raise FileError(path, f"both branches changed {', '.join(conflict.ids[:10])}. {cure}") from None
    except Conflict:
        raise FileError(path, f"both branches changed a line that is no entry's. {BY_HAND}") from None


def _merge_page(path: str, sides: Sides, prefer: Side | None) -> bytes:
    """Choose between two versions of a page, which is one entry. Two that differ only in their comments agree."""
    ours, theirs = (Document(path, data or b"", page=True).entries for data in sides[1:])
    if not (ours and theirs) or ours[0].id != theirs[0].id:
        raise FileError(path, "the branches have different pages of this name. Give each a file of its own.")
    if not prefer and ours[0].visible != theirs[0].visible:
        raise EntriesConflict([ours[0].id])
    return sides[2 if prefer == "theirs" else 1] or b""


def _is_canon_or_ledger(config: Config, path: str) -> bool:
    in_folder = config.is_in_canon_folder(path) and path.lower().endswith(MARKDOWN)
    return path == LEDGER or in_folder or path in configured_files_and_archives(config)


def set_up_merge_driver(project: Project) -> bool:
    """Have this clone's git merge the canon by entry id where its own merge fails. Return whether that is new.

    Nothing tracked is written. git's `union` driver would need no set-up, but it brings back an entry
    that one branch deleted next to the other's new one. A `merge` attribute of the team's is left in charge.
    """
    root, config = project.root, project.config
    if not (root / ".git").exists():
        return False
    found = ask_git(root, config.timeout, "rev-parse", "--git-path", "info/attributes")
    if not found:
        return False
    file, key = root / found.strip("\n"), f"merge.{DRIVER}.driver"
    with suppress(OSError):
        old = file.read_bytes().decode("utf-8", "surrogateescape") if file.exists() else ""
        if not config.merge_driver:
            _remove_driver(project, file, old)
            return False
        new = [line for line in _attribute_lines(config) if line not in old.splitlines()]
        if new and _has_other_driver(project):
            return False
        if not _set_config(project, key, _driver_command()):
            return False
        if new:
            file.parent.mkdir(exist_ok=True)
            _append(file, old, new)
        return bool(new)
    return False


def _set_config(project: Project, key: str, value: str) -> bool:
    """Give a key of this clone's git configuration a value, and return whether it has that value now."""
    git_config = partial(ask_git, project.root, project.config.timeout, "config", "--local")
    return git_config("--get", key) == f"{value}\n" or git_config(key, value) is not None


def _remove_driver(project: Project, file: Path, attributes: str) -> None:
    lines = attributes.splitlines(keepends=True)
    kept = [line for line in lines if not line.rstrip().endswith(f" merge={DRIVER}")]
    if kept != lines:
        file.write_bytes("".join(kept).encode("utf-8", "surrogateescape"))
        ask_git(project.root, project.config.timeout, "config", "--local", "--remove-section", f"merge.{DRIVER}")


def _append(file: Path, old: str, lines: list[str]) -> None:
    gap = "\n" if old and not old.endswith("\n") else ""
    with open(file, "ab") as opened:
        opened.write((gap + "".join(f"{line}\n" for line in lines)).encode("utf-8", "surrogateescape"))


def _attribute_lines(config: Config) -> Iterator[str]:
    """Name only the files that drafts write to, since git hides `-X ours` from a driver."""
    lists = sorted(layout_files(config, [config.in_canon("Projects/*/")]))
    others = map(config.in_canon, (POLICIES, f"{RUNBOOKS}/*.md", f"{LIBRARY}/*.md"))
    for pattern in (LEDGER, *lists, *map(archive_path, lists), *others):
        yield f"/{pattern.replace(' ', '[[:space:]]')} merge={DRIVER}"


def _has_other_driver(project: Project) -> bool:
    paths = [LEDGER, project.config.in_canon("memory/canon/facts.md"), *configured_files_and_archives(project.config)]
    rows = ask_git(project.root, project.config.timeout, "check-attr", "merge", "--", *paths) or ""
    return any(row.rpartition(": ")[2] not in ("unspecified", "set", DRIVER) for row in rows.splitlines())


def _driver_command() -> str:
    """Return the shell command for git. If memdraft fails or is gone, git's own merge marks the conflict.

    `-P` keeps Python from importing a `memdraft` folder of the repository that is being merged.
    """
    python = shlex.quote(sys.executable).replace("%", "%%")
    by_id = f"{python} -P -m memdraft resolve --driver %O %A %B %P 2>/dev/null"
    by_line = "git merge-file --marker-size=%L -L ours -L base -L theirs"
    return f"{{ ! {by_line} -p %A %O %B >/dev/null && {by_id}; }} || {by_line} %A %O %B"
