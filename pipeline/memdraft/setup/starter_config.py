"""Build the first configuration and the empty canon, and find notes that the configuration leaves out."""

from collections import defaultdict
from typing import NamedTuple

from memdraft.canon.layout import PAGE, destination, document_title
from memdraft.config import CONFIG_FILES, Config
from memdraft.ingest.find_notes import note_places
from memdraft.kinds import KINDS
from memdraft.project import Project
from memdraft.sources import ADAPTERS, DEFAULT_ADAPTERS, OWN_NOTES, SOURCES
from memdraft.tree import MARKDOWN, Tree

TEMPLATE = """\
# memdraft works without this file. Remove a # to change a default.

{memory}

# canon:
#   layout: canon       # or ddd, with a folder for each project
#   root: workspace
#   destinations:       # send a kind to a file and section of your own
#     convention: {{file: AGENTS.md, section: Conventions}}

# promote:
#   limit: 25           # entries in one draft
"""
DEFAULT_SOURCES = """\
# memory:
#   adapters: [{adapters}]   # also {others}
#   ingestDir: {folders}                    # one folder, or a list"""
FOUND_SOURCES = """\
memory:
  adapters: [{adapters}]
  ingestDir: [{folders}]"""


class UnreadFolder(NamedTuple):
    """A well-known folder that holds notes here, and is not read."""

    path: str
    adapter: str
    """The adapter that reads it. Empty if it belongs in `memory.ingestDir`."""

    @property
    def warning(self) -> str:
        """Say that the folder is not read, and how to change that."""
        cure = f"Add {self.adapter} to memory.adapters." if self.adapter else "Add it to memory.ingestDir."
        return f"{self.path}/ holds notes that are not read. {cure}"


def unread_folders(project: Project) -> list[UnreadFolder]:
    """Return the folders of notes that neither memdraft nor the agents read."""
    read = {place for _, place in note_places(project.config)}
    optional = [source for source in SOURCES if not (source.default or source.already_loaded)]
    folders = [UnreadFolder(path, source.name) for source in optional for path in source.paths]
    return [folder for folder in folders if _holds_notes(project.tree, folder.path) and folder.path not in read]


def starter_config(project: Project) -> dict[str, bytes]:
    """Return the configuration file to write, or nothing if there is one.

    It names the unread folders as sources, unless another tool's file has already chosen the sources.
    """
    if project.config.file:
        return {}
    has_default_sources = note_places(project.config) == note_places(Config())
    unread = unread_folders(project) if has_default_sources else []
    return {CONFIG_FILES[0]: TEMPLATE.format(memory=_memory_section(unread)).encode()}


def empty_canon(config: Config) -> dict[str, bytes]:
    """Return each file of the canon, with its headings and no entries."""
    sections: dict[str, dict[str, None]] = defaultdict(dict)
    for kind in KINDS:
        target = destination(config, kind, "")
        if target and target.section == PAGE:
            sections[f"{target.file}/README.md"] = {}
        elif target:
            sections[target.file][f"## {target.section}"] = None
    texts = {path: "\n\n".join([f"# {document_title(path)}", *headings]) for path, headings in sections.items()}
    return {path: f"{text}\n".encode() for path, text in texts.items() if not path.endswith("Library/README.md")}


def _holds_notes(tree: Tree, folder: str) -> bool:
    return any(path.lower().endswith(MARKDOWN) for path in tree.files(folder))


def _memory_section(unread: list[UnreadFolder]) -> str:
    adapters = dict.fromkeys([*DEFAULT_ADAPTERS, *(folder.adapter for folder in unread if folder.adapter)])
    folders = [*OWN_NOTES.paths, *(folder.path for folder in unread if not folder.adapter)]
    others = [name for name in ADAPTERS if name not in adapters]
    template = FOUND_SOURCES if unread else DEFAULT_SOURCES
    return template.format(adapters=", ".join(adapters), folders=", ".join(folders), others=", ".join(others))
