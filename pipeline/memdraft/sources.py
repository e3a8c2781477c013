"""List the places where agents keep notes, and tell which of them a path lies in.

To add a source, add a row to `SOURCES`.
"""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

AGENT_MEMORY = "agent-memory"
"""The `source` of every note whose tool has no value of its own in MemoryCandidate JSON."""
JOURNALS = "journals"
"""The adapter that looks for every source marked `default`, in any letter case and in packages."""


class Source(NamedTuple):
    """One tool's notes."""

    name: str
    """Its name in `memory.adapters`. One with no name is read only by `journals`."""
    value: str
    """The `source` of its candidates. Canon entries store this, so it must never change."""
    display_name: str
    paths: tuple[str, ...]
    """Folders or files. `folder/**/pattern` takes only the files whose name fits the pattern."""
    default: bool = False
    """Whether `journals` reads it, as happens when the configuration names no sources."""
    in_packages: bool = True
    """Whether its paths count in a package's folder too."""
    exact: bool = False
    """Whether its own name reads just these paths from the root, with no search."""
    already_loaded: bool = False
    """Whether agents load these files by themselves, so that a copy in the canon is worth less."""
    follows_deletion: bool = False
    """Whether deleting a rule here makes `decay` propose retiring the entry that came from it."""
    scope_key: str = ""
    """The one key of the front matter whose globs its agent follows. There, `*.py` means one folder."""


def _journal(display_name: str, *paths: str, in_packages: bool = True) -> Source:
    return Source("", AGENT_MEMORY, display_name, paths, default=True, in_packages=in_packages)


def _rules(name: str, value: str, display_name: str, *paths: str, scope_key: str = "") -> Source:
    return Source(name, value, display_name, paths, already_loaded=True, scope_key=scope_key)


OWN_NOTES = Source("playbook-memory", AGENT_MEMORY, "Agent memory", (".agent-memory",), default=True, exact=True)
"""The source that `remember` writes to. `memory.ingestDir` replaces its paths."""
CURSOR = _rules("cursor-rules", "cursor", "Cursor", ".cursor/rules", scope_key="globs")._replace(
    default=True, exact=True, follows_deletion=True
)
AUTO_MEMORY = Source(
    "claude-auto-memory", "claude", "Claude Code's auto memory", ("claude-auto-memory",), in_packages=False, exact=True
)
"""It lies outside the repository. Its path is a stand-in, so that nothing shows a home folder."""

SOURCES = (
    OWN_NOTES,
    CURSOR,
    Source(
        "claude-memory", "claude", "Claude Code", (".claude/agent-memory", ".claude/memory"), default=True, exact=True
    ),
    Source(
        "",
        "claude",
        "Claude Code's journals",
        (".claude/learnings.md", ".claude/lessons.md", ".claude/napkin.md", ".claude/gotchas.md"),
        default=True,
    ),
    _journal("Memory Bank", "memory-bank", "docs/memory-bank"),
    _journal("Serena", ".serena/memories"),
    _journal("Jules", ".jules"),
    _journal("Learnings", ".learnings", "LEARNINGS.md", "docs/LEARNINGS.md", "tasks/lessons.md"),
    _journal("Daily notes", "memory/**/????-??-??*.md"),
    _journal("Long-term notes", "MEMORY.md", "LESSONS.md", in_packages=False),
    _journal("Shared agent folders", ".agent/memory", ".agents/memory"),
    _journal("WorkBuddy, CodeBuddy", ".workbuddy/memory", ".codebuddy/memory"),
    _journal("Squad", ".squad/agents/**/history*.md", ".squad/decisions.md", ".squad/decisions"),
    AUTO_MEMORY,
    _rules("claude-md", "claude", "Claude Code", "CLAUDE.md", ".claude/CLAUDE.md"),
    _rules("claude-rules", "claude", "Claude Code", ".claude/rules", scope_key="paths"),
    _rules(
        "copilot-instructions",
        "copilot",
        "Copilot",
        ".github/copilot-instructions.md",
        ".github/instructions",
        scope_key="applyto",
    )._replace(in_packages=False, exact=True, follows_deletion=True),
    _rules("agents-md", "codex", "Codex", "AGENTS.md")._replace(in_packages=False, exact=True),
    _rules("nested-agents-md", "codex", "Codex", "AGENTS.md", "AGENTS.override.md"),
    _rules("cursorrules", "cursor", "Cursor", ".cursorrules"),
    _rules("cline-rules", AGENT_MEMORY, "Cline", ".clinerules", scope_key="paths"),
    _rules("windsurf-rules", AGENT_MEMORY, "Windsurf", ".windsurf/rules", ".devin/rules", ".windsurfrules"),
    _rules("kiro-steering", AGENT_MEMORY, "Kiro", ".kiro/steering", scope_key="filematchpattern"),
    _rules("gemini-md", AGENT_MEMORY, "Gemini CLI", "GEMINI.md"),
)

ADAPTERS = {source.name: source for source in SOURCES if source.name}
"""The sources that `memory.adapters` can name, besides `journals`."""
FOLDER_ADAPTERS = (OWN_NOTES.name, CURSOR.name)
"""What is read when the configuration sets `memory.ingestDir` and no adapters."""
DEFAULT_ADAPTERS = (*FOLDER_ADAPTERS, JOURNALS)
RULE_VALUES = frozenset(source.value for source in SOURCES) - {AGENT_MEMORY, AUTO_MEMORY.value}
"""The values of `source` that only rule files have, by which another tool's candidates are known."""

MAX_PACKAGE_DEPTH = 4
PACKAGE_FOLDERS = ("packages", "apps", "services", "libs", "crates")
MANIFESTS = frozenset(
    """package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle build.gradle.kts composer.json
    Gemfile mix.exs pubspec.yaml Package.swift deno.json""".split()
)
DEPENDENCIES = frozenset("node_modules bower_components site-packages venv __pycache__".split())
NOT_PACKAGES = frozenset(
    """doc docs documentation example examples sample samples template templates assets fixtures __fixtures__ test
    tests testdata vendor vendors third_party third-party external deps pods build dist out target tmp trash
    archive backup backups""".split()
)
"""Notes below these folders are samples, copies or someone else's."""
CLUTTER = DEPENDENCIES | frozenset(
    """trash _trash .deleted .obsidian .logseq .foam .history .stversions .vscode .idea .vs __macosx .venv .tox .nox
    $recycle.bin .ipynb_checkpoints bak .bak .recycle version-files
    .yarn .pnpm-store .cache .pytest_cache .mypy_cache .ruff_cache""".split()
)
CLUTTER_STARTS = (".trash", ".#", "._", "~$")
"""Besides the trash: the lock files and shadow copies that editors and macOS put beside a note."""


class Place(NamedTuple):
    """A folder or file that holds one source's notes."""

    source: Source
    path: str
    package: str = ""
    """The folder below the root that it lies in."""
    names: str = ""
    """A pattern for the names of its notes, where not every Markdown file is one."""

    def takes(self, path: str) -> bool:
        """Tell whether a file in this place has the name of a note."""
        return not self.names or fnmatchcase(path.rpartition("/")[2].lower(), self.names)


def is_auto_memory(path: str) -> bool:
    """Tell whether a path stands in for Claude Code's auto memory, or for a note in it."""
    return path.partition("/")[0] == AUTO_MEMORY.paths[0]


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder among notes belongs to the trash, an editor or a dependency."""
    name = name.lower()
    return name in CLUTTER or name.startswith(CLUTTER_STARTS)


def may_be_package(parent: str, name: str) -> bool:
    """Tell whether a folder with this name, in the folder `parent`, is searched for notes."""
    if name.startswith(".") or name in DEPENDENCIES:
        return False
    return name.lower() not in NOT_PACKAGES or parent.rpartition("/")[2] in PACKAGE_FOLDERS


def steps_of(pattern: str) -> tuple[list[str], str]:
    """Split one of a source's paths into the steps to its folder or file, and the pattern for names."""
    path, _, names = pattern.partition("/**/")
    return path.split("/"), names


def is_step(source: Source, name: str, step: str) -> bool:
    """Tell whether a name is this step of a source's path.

    Agents load their rule files by exact name, and `gemini.md` is as likely a page of a manual.
    """
    return name.lower() == step.lower() if source.default else name == step


def _by_first_step() -> dict[str, list[tuple[Source, str]]]:
    paths: dict[str, list[tuple[Source, str]]] = {}
    for source in SOURCES:
        for path in source.paths:
            paths.setdefault(path.partition("/")[0].lower(), []).append((source, path))
    return paths


BY_FIRST_STEP = _by_first_step()
"""Each source's paths, by the lower-case name that a folder must hold for them to be in it."""


def places_of(path: str) -> Iterator[Place]:
    """Yield each known place that a path lies in, outermost first, whether or not it is read."""
    parts = path.split("/")
    for depth, name in enumerate(parts[: MAX_PACKAGE_DEPTH + 1]):
        package = "/".join(parts[:depth])
        yield from (place for place in _places_at(package, parts[depth:]) if place.takes(path))
        if not may_be_package(package, name):
            return


def _places_at(package: str, parts: Sequence[str]) -> Iterator[Place]:
    for source, pattern in BY_FIRST_STEP.get(parts[0].lower(), ()):
        steps, names = steps_of(pattern)
        found = parts[: len(steps)]
        fits = len(found) == len(steps) and all(is_step(source, *pair) for pair in zip(found, steps, strict=True))
        if fits and (source.in_packages or not package):
            yield Place(source, "/".join([package, *found]).lstrip("/"), package, names)


@lru_cache(maxsize=16384)
def source_of(path: str) -> Source | None:
    """Return the source whose place a note lies in, or None if that is no known place."""
    return next((place.source for place in places_of(path)), None)


def is_already_loaded(path: str) -> bool:
    """Tell whether an agent loads the note at this path by itself."""
    source = source_of(path)
    return bool(source and source.already_loaded)
