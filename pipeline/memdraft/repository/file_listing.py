"""List the repository's own files, without dependencies, build output or what git ignores."""

from collections.abc import Iterator
from functools import cached_property

from memdraft.errors import FileError
from memdraft.files.globs import covers
from memdraft.files.writing import is_safe_path
from memdraft.tree import MIB, Tree, WorkTree

NEVER_LISTED = frozenset(
    """.git .memdraft node_modules .venv venv site-packages __pycache__ .tox .nox .mypy_cache .pytest_cache .ruff_cache
    .next .nuxt .svelte-kit .turbo .gradle .terraform .cache""".split()
)


class FileListing:
    """Answers which files and folders exist. Nothing is listed or read until it is needed."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._rules: dict[str, list[str]] = {}

    def has(self, path: str) -> bool:
        """Tell whether there is such a file or folder."""
        if isinstance(self.tree, WorkTree):
            return is_safe_path(path) and self.tree.has(path)
        return path in self.paths

    def ending_with(self, path: str) -> list[str]:
        """List the files and folders whose path ends so. The extension may be left off."""
        tail = f"/{path}"
        named = self._by_name.get(path.rpartition("/")[2], ())
        return [found for found in named if f"/{found}".endswith(tail) or f"/{_stem(found)}".endswith(tail)]

    def is_ignored(self, path: str) -> bool:
        """Tell whether a path is ignored by git, or lies in a submodule or a tool's folder."""
        parts = path.split("/")
        if not NEVER_LISTED.isdisjoint(parts):
            return True
        for depth in range(len(parts)):
            folder, below = "/".join(parts[:depth]), "/".join(parts[depth:])
            may_have_rules = not depth or folder in self._with_rules
            if may_have_rules and covers(self._ignore_rules(folder), below):
                return True
        return False

    @cached_property
    def files(self) -> list[str]:
        """List every file, without entering ignored folders."""
        if isinstance(self.tree, WorkTree):
            return sorted(self._walk(self.tree, "", ()))
        return [path for path in self.tree.files("") if NEVER_LISTED.isdisjoint(path.split("/"))]

    @cached_property
    def folders(self) -> set[str]:
        """Return every folder that holds a listed file."""
        folders: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def paths(self) -> set[str]:
        """Return all listed files and folders."""
        return {*self.files, *self.folders}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            name = path.rpartition("/")[2]
            for key in {name, _stem(name)}:
                index.setdefault(key, []).append(path)
        return index

    @cached_property
    def _with_rules(self) -> set[str]:
        return {path.rpartition("/")[0] for path in self.files if path.endswith("/.gitignore")}

    def _ignore_rules(self, folder: str) -> list[str]:
        """Return a folder's `.gitignore` rules.

        A submodule counts as ignored, since its files may not be checked out.
        """
        if folder not in self._rules:
            rules = [line for line in self._lines(f"{folder}/.gitignore".lstrip("/")) if not line.startswith("#")]
            settings = (line.partition("=") for line in ([] if folder else self._lines(".gitmodules")))
            self._rules[folder] = rules + [f"/{value.strip()}" for key, _, value in settings if key.strip() == "path"]
        return self._rules[folder]

    def _lines(self, path: str) -> list[str]:
        try:
            data = self.tree.read(path, MIB) or b""
        except FileError:
            return []
        return list(filter(None, map(str.strip, data.decode("utf-8-sig", "replace").splitlines())))

    def _walk(self, tree: WorkTree, folder: str, above: tuple[str, ...]) -> Iterator[str]:
        """Yield the files under a folder, without following links or entering ignored folders.

        `above` are the folders that have a `.gitignore`.
        """
        entries = tree.entries(folder.rstrip("/"))
        above += (folder,) if ".gitignore" in entries or not folder else ()
        for name in sorted(entries.keys() - NEVER_LISTED):
            path = folder + name
            if not entries[name]:
                yield path
            elif not any(self._hides(top, path[len(top) :]) for top in above):
                yield from self._walk(tree, f"{path}/", above)

    def _hides(self, top: str, folder: str) -> bool:
        """Tell whether the rules in `top` ignore a folder, with no `!` rule for something in it."""
        rules = self._ignore_rules(top.rstrip("/"))
        return covers(rules, folder) and not any(
            rule.lstrip("!/").startswith(f"{folder}/") for rule in rules if rule[0] == "!"
        )


def _stem(path: str) -> str:
    stem, _, extension = path.rpartition(".")
    return stem if stem and "/" not in extension else path
