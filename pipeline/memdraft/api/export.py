"""Export the merged canon: to the files that agents load (`export`), and as a bundle (`playbook pattern`)."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memdraft.canon.layout import canon_folders
from memdraft.canon.store import Canon
from memdraft.errors import ConfigError, FileError
from memdraft.export.agent_loading import Readers
from memdraft.export.sync import Exports, loading_obstacles, plan_exports
from memdraft.export.target import Rendered
from memdraft.files.writing import ignored_folder, locked, write_files
from memdraft.ingest.find_notes import is_note, note_places, problem
from memdraft.model import Json
from memdraft.project import Project
from memdraft.tree import is_under

BUNDLE = ".memdraft/pattern"
"""The bundle's default folder, which memdraft makes git ignore."""
NO_TARGETS = "No agent loads the canon yet. Run `memdraft init --agents`, or set export.targets, to change that."


class Exported(NamedTuple):
    """What a run did to the exports, or found wrong with them."""

    exports: Exports
    wrote: bool
    warnings: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        """Tell whether the exports are in step with the canon."""
        return not self.exports.blocked and (self.wrote or not self.exports.edits)

    @property
    def written(self) -> list[str]:
        """List the files that were written."""
        return sorted(path for path, data in self.exports.edits.items() if self.wrote and data is not None)

    @property
    def removed(self) -> list[str]:
        """List the files that were deleted."""
        return sorted(path for path, data in self.exports.edits.items() if self.wrote and data is None)

    def to_json(self) -> Json:
        """Return the document that `export --json` prints."""
        drift = [*([] if self.wrote else self.exports.behind), *self.exports.blocked]
        targets = [_target_json(name, rendered) for name, rendered in self.exports.rendered.items()]
        return {
            "ok": self.ok,
            "written": self.written,
            "removed": self.removed,
            "drift": [found.to_json() for found in drift],
            "warnings": list(self.warnings),
            "targets": targets,
        }


def _target_json(name: str, rendered: Rendered) -> Json:
    files = [{"path": page.path, "entries": [item.entry.id for item in page.items]} for page in rendered.pages]
    left_out = [{"id": item.entry.id, "reason": reason} for item, reason in rendered.left_out.items()]
    return {"name": name, "files": files, "leftOut": left_out}


def export(project: Project, *, check: bool = False, force: bool = False) -> Exported:
    """Bring the exports in step with the canon. With `check` only compare, and with `force` write over hand edits."""
    if check:
        exports = plan_exports(project)
        return Exported(exports, wrote=False, warnings=loading_obstacles(project, exports))
    with locked(project.root):
        exports = plan_exports(project, force=force)
        write_files(project.root, exports.edits)
        for path in exports.edits:
            _remove_empty_folder(project.root, path)
    return Exported(exports, wrote=True, warnings=loading_obstacles(project, exports))


def export_after_change(project: Project) -> Exported:
    """Bring the exports in step after the canon was written. A failure is reported, as the change itself stands."""
    try:
        return export(project)
    except FileError as error:
        return Exported(Exports({}, {}, [], [problem(error)]), wrote=False)


def exports_key(exported: Exported | None) -> Json:
    """Return the key that a command's JSON gains when it has brought exports in step."""
    return {"exports": exported.to_json()} if exported and any(exported.exports) else {}


def reaches_no_agent(project: Project, files: list[str]) -> bool:
    """Tell whether no target is set, and no agent loads one of these files of the canon by itself."""
    return not project.config.export_targets and not any(map(Readers(project.tree).of_file, files))


def _remove_empty_folder(root: Path, path: str) -> None:
    """Remove the folder of a deleted export, such as a skill's, if nothing else is in it."""
    with suppress(OSError):
        if "/" in path:
            os.rmdir((root / path).parent)


class OutputFolder(NamedTuple):
    """The folder that a person chose for an export."""

    path: Path
    typed: str
    """The path as they typed it, for messages."""


def export_bundle(project: Project, out: OutputFolder | None = None) -> Json:
    """Write the playbook as an Open Knowledge Format bundle, and return the document that lists its pages."""
    from memdraft.export import okf

    files, rows = okf.render(Canon(project.tree, project.config), project.name)
    okf.write(_usable_folder(project, out) if out else ignored_folder(project.root, BUNDLE), files)
    return {"ok": True, "out": out.typed if out else BUNDLE, "count": len(rows), "files": rows}


def _usable_folder(project: Project, out: OutputFolder) -> Path:
    folder = out.path.resolve()
    if ".git" in map(str.lower, folder.parts) or _is_read_back(project, folder):
        raise ConfigError(f"--out {out.typed} is inside .git, the canon or the notes. Export to another folder.")
    if folder.is_file():
        raise ConfigError(f"--out {out.typed} is a file. Export to a folder.")
    return folder


def _is_read_back(project: Project, folder: Path) -> bool:
    """Tell whether files in a folder would be read as the canon or as notes."""
    if not folder.is_relative_to(project.root):
        return False
    path = folder.relative_to(project.root).as_posix()
    places = [*canon_folders(project.config), *note_places(project.config)]
    return any(is_under(path, place) for place in places) or is_note(project.config, f"{path}/index.md")
