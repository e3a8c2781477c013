"""Export the merged canon in another tool's format: `playbook pattern`."""

from pathlib import Path
from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.errors import ConfigError
from memdraft.export import load_format
from memdraft.files.writing import ignored_folder
from memdraft.ingest.find_notes import note_places
from memdraft.model import Json
from memdraft.project import Project
from memdraft.tree import is_under


class OutputFolder(NamedTuple):
    """The folder that a person chose for an export."""

    path: Path
    typed: str
    """The path as they typed it, for messages."""


def default_folder(format_name: str) -> str:
    """Return the folder that a format is written to when none is chosen."""
    return load_format(format_name).FOLDER


def export(project: Project, format_name: str, out: OutputFolder | None = None) -> Json:
    """Write the canon in one of `export.FORMATS`, and return the document that lists what was written."""
    exporter = load_format(format_name)
    files, rows = exporter.render(Canon(project.tree, project.config), project.name)
    folder = _checked(project, out) if out else ignored_folder(project.root, exporter.FOLDER)
    exporter.write(folder, files)
    return {"ok": True, "out": out.typed if out else exporter.FOLDER, "count": len(rows), "files": rows}


def _checked(project: Project, out: OutputFolder) -> Path:
    folder = out.path.resolve()
    if ".git" in map(str.lower, folder.parts) or _is_read_back(project, folder):
        raise ConfigError(f"--out {out.typed} is inside .git, the canon or the notes. Export to another folder.")
    if folder.is_file():
        raise ConfigError(f"--out {out.typed} is a file. Export to a folder.")
    return folder


def _is_read_back(project: Project, folder: Path) -> bool:
    if not folder.is_relative_to(project.root):
        return False
    path = folder.relative_to(project.root).as_posix()
    places = [project.config.canon_root, *(place for _, place in note_places(project.config))]
    return any(is_under(path, place) for place in places)
