"""The configuration that `init` writes."""

from memdraft.tree import MARKDOWN, Tree

OTHER_FOLDERS = ("memory-bank", ".serena/memories", ".jules", ".learnings")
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
#   adapters: [playbook-memory, cursor-rules]   # also claude-memory, copilot-instructions, agents-md
#   ingestDir: .agent-memory                    # one folder, or a list"""
FOUND_SOURCES = """\
memory:
  adapters: [{adapters}]
  ingestDir: [{folders}]"""


def other_folders(tree: Tree) -> list[str]:
    """The well-known folders of other tools that hold notes here."""
    return [folder for folder in OTHER_FOLDERS if holds_notes(tree, folder)]


def holds_notes(tree: Tree, folder: str) -> bool:
    return any(path.lower().endswith(MARKDOWN) for path in tree.files(folder))


def starter_config(adapters: list[str], folders: list[str]) -> str:
    """`adapters` and `folders` are those to read besides the defaults."""
    if not (adapters or folders):
        return TEMPLATE.format(memory=DEFAULT_SOURCES)
    names, places = ", ".join(["playbook-memory", "cursor-rules", *adapters]), ", ".join([".agent-memory", *folders])
    return TEMPLATE.format(memory=FOUND_SOURCES.format(adapters=names, folders=places))
