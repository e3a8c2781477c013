"""List the places where agents keep notes. To add a source, add a row to `SOURCES`."""

from typing import NamedTuple

AGENT_MEMORY = "agent-memory"
"""The `source` of every note in a folder of `memory.ingestDir`."""


class Source(NamedTuple):
    """One tool's notes."""

    name: str
    """Its name in `memory.adapters`. With no name, it is read by listing its paths in `memory.ingestDir`."""
    value: str
    """The `source` of its candidates. Canon entries store this, so it must never change."""
    display_name: str
    paths: tuple[str, ...]
    """Folders or files, from the repository's root."""
    default: bool = False
    """Whether it is read when the configuration names no sources."""
    already_loaded: bool = False
    """Whether agents load these files by themselves, so that a copy in the canon is worth less."""
    follows_deletion: bool = False
    """Whether deleting a rule here makes `decay` propose retiring the entry that came from it."""


SOURCES = (
    Source("playbook-memory", AGENT_MEMORY, "Agent memory", (".agent-memory",), default=True),
    Source(
        "cursor-rules", "cursor", "Cursor", (".cursor/rules",), default=True, already_loaded=True, follows_deletion=True
    ),
    Source("", AGENT_MEMORY, "Memory Bank", ("memory-bank",)),
    Source("", AGENT_MEMORY, "Serena", (".serena/memories",)),
    Source("", AGENT_MEMORY, "Jules", (".jules",)),
    Source("", AGENT_MEMORY, "Learnings", (".learnings",)),
    Source("claude-memory", "claude", "Claude Code", (".claude/agent-memory", ".claude/memory")),
    Source(
        "copilot-instructions",
        "copilot",
        "Copilot",
        (".github/copilot-instructions.md", ".github/instructions"),
        already_loaded=True,
        follows_deletion=True,
    ),
    Source("agents-md", "codex", "Codex", ("AGENTS.md",), already_loaded=True),
)

ADAPTERS = {source.name: source for source in SOURCES if source.name}
"""The sources that `memory.adapters` can name."""
DEFAULT_ADAPTERS = tuple(source.name for source in SOURCES if source.default)
OWN_NOTES = ADAPTERS["playbook-memory"]
"""The source that `remember` writes to. `memory.ingestDir` replaces its paths."""
ALREADY_LOADED = frozenset(source.value for source in SOURCES if source.already_loaded)
RULE_SOURCES = {source.value: source.display_name for source in SOURCES if source.follows_deletion}
"""The display name of each source whose deleted rules retire their entries."""
