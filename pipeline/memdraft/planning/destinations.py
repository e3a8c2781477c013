"""Where each memory goes: its project, its file and its section."""

import re
import unicodedata
from functools import cache, cached_property

from memdraft.canon.layout import PAGE, destination, is_archive, page_name
from memdraft.canon.store import Canon
from memdraft.files.writing import is_safe_path
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import digest
from memdraft.model import Classification, Target
from memdraft.project import Project

MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
PACKAGE_FOLDERS = ("packages", "apps", "services", "crates")
RESERVED = lazy(r"(?i)readme|con|prn|aux|nul|(?:com|lpt)\d")


class Destinations:
    def __init__(self, project: Project, canon: Canon) -> None:
        self.project, self.canon = project, canon
        self.taken = {path.casefold() for path in canon.paths}
        self._destination = cache(lambda kind, name: destination(project.config, kind, name))
        self._is_package = cache(self._has_manifest)

    def target(self, memory: Classification) -> Target | None:
        """For a page this is its folder, until `page` names it."""
        in_projects = self.project.config.layout == "ddd" and not memory.origin.says("general")
        return self._destination(memory.kind, self._project_of(memory) if in_projects else "")

    def page(self, folder: Target, title: str, id: str) -> Target:
        assert folder.section == PAGE
        name = page_name(title)
        path = f"{folder.file}/{name}.md"
        if path.casefold() in self.taken or is_archive(path) or RESERVED.fullmatch(name):
            path = f"{folder.file}/{name}-{digest(id)}.md"
        self.taken.add(path.casefold())
        return Target(path, title)

    @cached_property
    def existing(self) -> dict[str, str]:
        """The folders under `Projects/`, by their names in lower case."""
        prefix = f"{self.project.config.canon_root}/Projects/"
        paths = (path[len(prefix) :] for path in self.canon.tree.files(prefix[:-1]))
        return {name.lower(): name for name, slash, _ in (path.partition("/") for path in paths) if slash}

    @cached_property
    def default(self) -> str:
        return self.project.config.project or self.project.name

    def _project_of(self, memory: Classification) -> str:
        name = memory.origin.says("project") or self._named(memory) or self._package(memory) or self.default
        name = re.sub(r"[^\w.@+ -]+", "-", unicodedata.normalize("NFC", name)).strip(".- ")[:60].strip(". ")
        return self.existing.get(name.lower(), name) if is_safe_path(name) else "project"

    def _named(self, memory: Classification) -> str:
        folders = memory.candidate.raw_path.lower().split("/")[:-1]
        words = re.findall(r"[\w.-]*\w", " ".join([*memory.origin.headings, memory.candidate.text]).lower())
        return next((word for word in [*folders, *words] if word in self.existing), "")

    def _package(self, memory: Classification) -> str:
        packages = set()
        for path in (*memory.origin.scope, *memory.candidate.references):
            parts = path.removeprefix("./").split("/")
            depth = next((n for n in (3, 2, 1) if n < len(parts) and self._is_package("/".join(parts[:n]))), 0)
            packages |= {parts[depth - 1]} if depth else set()
        return packages.pop() if len(packages) == 1 else ""

    def _has_manifest(self, folder: str) -> bool:
        if "*" in folder or not is_safe_path(folder):
            return False
        usual = folder.count("/") == 1 and folder.startswith(tuple(f"{name}/" for name in PACKAGE_FOLDERS))
        return usual or any(self.project.tree.files(f"{folder}/{name}") for name in MANIFESTS)
