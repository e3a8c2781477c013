"""Find the folders and files that hold notes: those that are named, and those that are searched for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.sources import (
    ADAPTERS,
    BY_FIRST_STEP,
    JOURNALS,
    MANIFESTS,
    MAX_PACKAGE_DEPTH,
    OWN_NOTES,
    PACKAGE_FOLDERS,
    SOURCES,
    Place,
    Source,
    is_step,
    may_be_package,
    steps_of,
)
from memdraft.tree import MIB, Folders, Tree, work_tree

FOREIGN_MARKS = frozenset((".git", "pyvenv.cfg", "CACHEDIR.TAG"))
"""A folder that holds one of these is another repository, a virtual environment or a cache."""


def named_places(config: Config) -> list[Place]:
    """Return the places that the configuration names exactly, in its order, whether or not they exist."""
    places = []
    for name in config.adapters if config.enabled else ():
        if (source := ADAPTERS.get(name)) and source.exact:
            paths = config.ingest_dirs if source is OWN_NOTES else source.paths
            places += [Place(source, path) for path in paths]
    return places


def searched_sources(config: Config) -> list[Source]:
    """Return the sources that the configuration asks to search for."""
    names = config.adapters if config.enabled else ()
    return [
        source
        for source in SOURCES
        if (source.default and JOURNALS in names) or (source.name in names and not source.exact)
    ]


class Search:
    """Searches the root and the packages for the places of some sources.

    It lists each folder once, down to `MAX_PACKAGE_DEPTH`, and never enters a hidden one, a dependency's or
    the canon's.
    """

    def __init__(self, tree: Tree, config: Config, sources: Sequence[Source]) -> None:
        self.tree, self.config, self.sources = tree, config, sources
        self.folders = Folders(tree)
        found = list(self._walk("", 0, frozenset())) if sources else []
        ignored = self._ignored({place.package for place in found if place.package})
        self.places = [place for place in found if place.package not in ignored]

    def is_package(self, folder: str) -> bool:
        """Tell whether a folder is built or published by itself, and does not merely hold notes."""
        parent = folder.rpartition("/")[0]
        return parent in PACKAGE_FOLDERS or any(name in MANIFESTS for name in self.folders.entries(folder))

    def _walk(self, folder: str, depth: int, ignored: frozenset[str]) -> Iterator[Place]:
        entries = self.folders.entries(folder)
        if folder and not FOREIGN_MARKS.isdisjoint(entries):
            return
        if not BY_FIRST_STEP.keys().isdisjoint(map(str.lower, entries)):
            yield from self._places_in(folder)
        if depth == MAX_PACKAGE_DEPTH:
            return
        if ".gitignore" in entries:
            ignored |= self._plain_ignore_rules(folder)
        for name in sorted(name for name, is_folder in entries.items() if is_folder):
            path = f"{folder}/{name}" if folder else name
            skipped = name in ignored or f"/{path}" in ignored or path == self.config.canon_root
            if not skipped and may_be_package(folder, name):
                yield from self._walk(path, depth + 1, ignored)

    def _places_in(self, package: str) -> Iterator[Place]:
        for source in self.sources:
            if source.in_packages or not package:
                for steps, names in map(steps_of, source.paths):
                    yield from (Place(source, path, package, names) for path in self._resolved(source, package, steps))

    def _resolved(self, source: Source, folder: str, steps: Sequence[str]) -> list[str]:
        """Return each path below a folder that spells these steps. `.Jules` and `.jules` may both exist."""
        paths = [folder]
        for step in steps:
            entries = ((path, name) for path in paths for name in self.folders.entries(path))
            paths = sorted(f"{path}/{name}".lstrip("/") for path, name in entries if is_step(source, name, step))
        return paths

    def _plain_ignore_rules(self, folder: str) -> frozenset[str]:
        """Return the names, and the paths from `/`, that a folder's `.gitignore` lists with no wildcard.

        They spare the search most ignored folders at no cost. git is asked about the rest, and only if
        they hold notes. A commit holds nothing that is ignored.
        """
        if not work_tree(self.tree):
            return frozenset()
        data = b""
        with suppress(FileError):
            data = self.tree.read(f"{folder}/.gitignore".lstrip("/"), MIB) or b""
        rules = [line.strip().rstrip("/") for line in data.decode("utf-8-sig", "replace").splitlines()]
        included_again = {step for rule in rules if rule.startswith("!") for step in rule[1:].split("/")}
        plain = [rule for rule in rules if rule.rpartition("/")[2] not in included_again]
        top = f"/{folder}" if folder else ""
        return frozenset(f"{top}/{rule.lstrip('/')}" if "/" in rule else rule for rule in plain)

    def _ignored(self, packages: set[str]) -> set[str]:
        if not (packages and (on_disk := work_tree(self.tree))):
            return set()
        from memdraft.git import ignored_paths

        return ignored_paths(Path(on_disk.root), self.config.timeout, packages)
