"""Say which agent loads which file by itself, so that none is given an entry twice."""

import posixpath
import re
from functools import cached_property

from memdraft.canon.entry import Entry
from memdraft.errors import FileError
from memdraft.markdown.export_marks import without_exports
from memdraft.markdown.fences import prose_lines
from memdraft.markdown.inline import without_code
from memdraft.tree import Tree, real_path

CLAUDE, CODEX, COPILOT, CURSOR = "Claude Code", "Codex", "Copilot", "Cursor"
AGENTS_MD = "AGENTS.md"
CLAUDE_MD = ("CLAUDE.md", ".claude/CLAUDE.md")
RULE_FILES = {
    CLAUDE: r"(?:^|/)(?:CLAUDE\.md$|\.claude/rules/)",
    CODEX: r"(?:^|/)AGENTS(?:\.override)?\.md$",
    COPILOT: r"(?:^|/)AGENTS\.md$|^\.github/(?:copilot-instructions\.md$|instructions/)",
    CURSOR: r"(?:^|/)(?:AGENTS\.md$|\.cursorrules$|\.cursor/rules/)",
}
MAX_HOPS = 4
"""How far Claude Code follows `@path` imports."""


class Readers:
    """Answers which agents load a file of one repository."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._of_file: dict[str, frozenset[str]] = {}

    def of_file(self, path: str) -> frozenset[str]:
        """Return the agents that load this file, or would if it existed."""
        if path not in self._of_file:
            real = self.real(path)
            names = {path, *(name for name, target in self._links.items() if target == real)}
            agents = {agent for agent, rule in RULE_FILES.items() if any(re.search(rule, name) for name in names)}
            falls_back = not self.has_claude_md and any(posixpath.basename(name) == AGENTS_MD for name in names)
            if falls_back or real in self._imported:
                agents.add(CLAUDE)
            self._of_file[path] = frozenset(agents)
        return self._of_file[path]

    def of_entry(self, entry: Entry) -> frozenset[str]:
        """Return the agents that have an entry already: from its file in the canon, or from the note it came from."""
        notes = [path for path in entry.values("from") if self.of_file(path) and self.text(path) is not None]
        return frozenset().union(*map(self.of_file, [entry.file, *notes]))

    @cached_property
    def has_claude_md(self) -> bool:
        """Tell whether there is a `CLAUDE.md`, which keeps Claude Code from loading `AGENTS.md` by itself."""
        return any(self.text(path) is not None for path in CLAUDE_MD)

    def text(self, path: str) -> str | None:
        """Return a file's text, or None if an agent could not read it either."""
        try:
            data = self.tree.read(real_path(self.tree, path))
        except FileError:
            return None
        return None if data is None else data.decode("utf-8-sig", "replace")

    @cached_property
    def _links(self) -> dict[str, str]:
        """Return the file that each of the names which agents look for stands for."""
        return {name: self.real(name) for name in (AGENTS_MD, *CLAUDE_MD)}

    @cached_property
    def _imported(self) -> set[str]:
        """Return the files that `CLAUDE.md` imports, directly or through others."""
        found: set[str] = set()
        importers = set(CLAUDE_MD)
        for _ in range(MAX_HOPS):
            importers = {self.real(path) for importer in importers for path in self._imports(importer)} - found
            found |= importers
        return found

    def _imports(self, path: str) -> list[str]:
        prose = "\n".join(prose_lines(without_exports(self.text(path) or "")))
        words = re.findall(r"(?<![^\s*_(])@([\w./-]*\w)", re.sub(r"(?s)<!--.*?-->", "", without_code(prose)))
        return [posixpath.normpath(posixpath.join(posixpath.dirname(path), word)) for word in words]

    def real(self, path: str) -> str:
        """Return a path with its links resolved, or as it is if they lead out of the repository."""
        try:
            return real_path(self.tree, path)
        except FileError:
            return path
