"""Set up a repository: `init`."""

from typing import NamedTuple

from memdraft.api.export import Exported, export_after_change, exports_key
from memdraft.files.writing import locked, write_files
from memdraft.ingest.find_notes import Note, find_notes, note_places, safe_path
from memdraft.ingest.unread_notes import unread_places
from memdraft.model import Json
from memdraft.project import Project
from memdraft.setup.export_targets import likely_targets, with_targets
from memdraft.setup.starter_config import empty_canon, starter_config
from memdraft.sources import AUTO_MEMORY, JOURNALS
from memdraft.tree import Overlay, WorkTree


class Initialized(NamedTuple):
    """What `init` wrote, and what is left for a person to do."""

    written: list[str]
    sources: list[str]
    warnings: list[str]
    instructions: str
    """How to connect the agents, if their files were asked for."""
    exported: Exported | None

    def to_json(self) -> Json:
        """Return the document that `init --json` prints."""
        document = {"ok": True, "written": self.written, "sources": self.sources, "warnings": self.warnings}
        return document | exports_key(self.exported)


def init(project: Project, *, github: bool = False, agents: bool = False, connect: bool = False) -> Initialized:
    """Write the configuration and the empty canon, and if asked the workflow and the agents' files and settings."""
    instructions = ""
    with locked(project.root):
        files = starter_config(project)
        project = project.at(Overlay(project.tree, dict(files)))
        files |= _missing(project, empty_canon(project.config))
        unread = unread_places(project, (JOURNALS, AUTO_MEMORY.name))
        warnings = [f"{path} holds notes that are not read. Add {name} to memory.adapters." for path, name in unread]
        if github:
            from memdraft.setup.github_workflow import workflow_files, workflow_warnings

            files |= _missing(project, workflow_files(project))
            warnings += workflow_warnings(project)
        if agents:
            from memdraft.setup.agent_files import SETUP_TEXT, agent_files

            files |= agent_files(project)
            settings, problems = with_targets(project, likely_targets(WorkTree(project.root)))
            files |= settings
            warnings += problems
            instructions = SETUP_TEXT
        if connect:
            from memdraft.setup.agent_settings import NEXT_STEPS, agent_settings

            files |= agent_settings(project.tree)
            instructions = NEXT_STEPS
        write_files(project.root, files)
    exported = export_after_change(project.at(WorkTree(project.root))) if agents else None
    return Initialized(sorted(files), _sources(project), warnings, instructions, exported)


def _sources(project: Project) -> list[str]:
    """List the places that the configuration names, and those that a search finds notes in."""
    named = note_places(project.config)
    found = [note.place for note in find_notes(project.tree, project.config) if isinstance(note, Note)]
    return list(map(safe_path, dict.fromkeys([*named, *found])))


def _missing(project: Project, files: dict[str, bytes]) -> dict[str, bytes]:
    return {path: data for path, data in files.items() if project.tree.read(path) is None}
