"""Build the first configuration and the empty canon."""

from collections import defaultdict

from memdraft.canon.layout import PAGE, destination, document_title
from memdraft.config import CONFIG_FILES, Config
from memdraft.kinds import KINDS
from memdraft.project import Project
from memdraft.sources import DEFAULT_ADAPTERS, OWN_NOTES

TEMPLATE = """\
# memdraft works without this file. Remove a # to change a default.

# memory:
#   adapters: [{adapters}]   # add claude-auto-memory, claude-md, agents-md, ...
#   ingestDir: {folders}   # one folder, or a list
#   exclude: []                # globs of notes to leave out

# canon:
#   layout: canon       # or ddd, with a folder for each project
#   root: workspace     # or file: docs/CANON.md, to keep every entry in one file
#   destinations:       # send a kind to a file and section of your own
#     convention: {{file: AGENTS.md, section: Conventions}}

# promote:
#   limit: 25           # entries in one draft
"""


def starter_config(project: Project) -> dict[str, bytes]:
    """Return the configuration file to write, or nothing if there is one."""
    text = TEMPLATE.format(adapters=", ".join(DEFAULT_ADAPTERS), folders=", ".join(OWN_NOTES.paths))
    return {} if project.config.file else {CONFIG_FILES[0]: text.encode()}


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
