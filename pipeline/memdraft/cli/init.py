from collections import defaultdict

import click

from memdraft.canon.layout import PAGE, destination, document_title
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say, warn
from memdraft.config import CONFIG_FILES, Config
from memdraft.files.writing import locked, write_files
from memdraft.ingest.find_notes import ADAPTERS, note_places
from memdraft.kinds import KINDS
from memdraft.project import Project
from memdraft.setup.starter_config import holds_notes, other_folders, starter_config
from memdraft.tree import Overlay


@project_command("init", "memdraft init", "memdraft init --github --agents")
@click.option("--github", is_flag=True, help="Also write the workflow that keeps the pull request.")
@click.option("--agents", is_flag=True, help="Also add the memory protocol to AGENTS.md, and the templates.")
@json_option
def command(project: Project, github: bool, agents: bool, as_json: bool) -> None:
    """Write a short configuration and the empty canon. No existing file is overwritten."""
    with locked(project.root):
        files = _configuration(project)
        project = project.at(Overlay(project.tree, dict(files)))
        files |= _absent(project, _empty_canon(project.config))
        warnings = [f"{place}/ holds notes that are not read. {cure}" for place, cure in _unread(project)]
        if github:
            from memdraft.setup.github_workflow import workflow_files, workflow_warnings

            files |= _absent(project, workflow_files(project))
            warnings += workflow_warnings(project)
        if agents:
            from memdraft.setup.agent_files import SETUP_TEXT, agent_files

            files |= agent_files(project)
        write_files(project.root, files)
    for warning in warnings:
        warn(f"warning: {warning}")
    sources = [place for _, place in note_places(project.config)]
    if as_json:
        print_json({"ok": True, "written": sorted(files), "sources": sources, "warnings": warnings})
        return
    say("\n".join(f"Wrote {path}" for path in sorted(files)) or "Everything is in place.")
    say(f"Notes are read from: {', '.join(sources) or 'nowhere'}. Next: `memdraft promote`.")
    if agents:
        say(f"\n{SETUP_TEXT}")


def _configuration(project: Project) -> dict[str, bytes]:
    """Where another tool's file already chooses the sources, they stay as it says."""
    if project.config.file:
        return {}
    unread = [] if note_places(project.config) != note_places(Config()) else [place for place, _ in _unread(project)]
    folders = [place for place in unread if place not in ADAPTERS["claude-memory"].places]
    adapters = ["claude-memory"] if len(folders) < len(unread) else []
    return {CONFIG_FILES[0]: starter_config(adapters, folders).encode()}


def _unread(project: Project) -> list[tuple[str, str]]:
    """(folder, cure) for the well-known folders of notes that the configuration leaves out."""
    found = [(folder, "Add it to memory.ingestDir.") for folder in other_folders(project.tree)]
    claude = [place for place in ADAPTERS["claude-memory"].places if holds_notes(project.tree, place)]
    found += [(place, "Add claude-memory to memory.adapters.") for place in claude]
    return [row for row in found if row[0] not in {place for _, place in note_places(project.config)}]


def _empty_canon(config: Config) -> dict[str, bytes]:
    sections: dict[str, dict[str, None]] = defaultdict(dict)
    for target in filter(None, (destination(config, kind, "") for kind in KINDS)):
        if target.section == PAGE:
            sections[f"{target.file}/README.md"] = {}
        else:
            sections[target.file][f"## {target.section}"] = None
    texts = {path: "\n\n".join([f"# {document_title(path)}", *headings]) for path, headings in sections.items()}
    return {path: f"{text}\n".encode() for path, text in texts.items() if not path.endswith("Library/README.md")}


def _absent(project: Project, files: dict[str, bytes]) -> dict[str, bytes]:
    return {path: data for path, data in files.items() if project.tree.read(path) is None}
