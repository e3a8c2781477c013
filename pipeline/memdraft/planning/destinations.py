"""Choose the project, file and section that each memory goes to."""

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
    """Chooses places in the canon for one draft, and keeps its new page names distinct."""

    def __init__(self, project: Project, canon: Canon) -> None:
        self.project, self.canon = project, canon
        self.taken = {path.casefold() for path in canon.paths}
        self._destination = cache(lambda kind, name: destination(project.config, kind, name))
        self._is_package = cache(self._has_manifest)

    def target(self, memory: Classification) -> Target | None:
        """Return the file and section for a memory, or None if the layout has no place for it.

        For a page this is its folder, until `page` names the file.
        """
        in_projects = self.project.config.layout == "ddd" and not memory.origin.declared_value("general")
        return self._destination(memory.kind, self._project_of(memory) if in_projects else "")

    def page(self, folder: Target, title: str, id: str) -> Target:
        """Reserve an unused file name in the folder for a new page."""
        assert folder.section == PAGE
        name = page_name(title)
        path = f"{folder.file}/{name}.md"
        if path.casefold() in self.taken or is_archive(path) or RESERVED.fullmatch(name):
            path = f"{folder.file}/{name}-{digest(id)}.md"
        self.taken.add(path.casefold())
        return Target(path, title)

    @cached_property
    def existing(self) -> dict[str, str]:
        """Map the lower-case name of each folder under `Projects/` to its real name."""
        prefix = self.project.config.in_canon("Projects/")
        paths = (path[len(prefix) :] for path in self.canon.tree.files(prefix[:-1]))
        folders = [path.partition("/")[0] for path in paths if "/" in path]
        return {name.lower(): name for name in folders}

    @cached_property
    def default(self) -> str:
        """Return the project for memories that point to none."""
        return self.project.config.project or self.project.name

    def _project_of(self, memory: Classification) -> str:
        """Return the name of the memory's project, made safe for use as a folder."""
        name = (
            memory.origin.declared_value("project")
            or self._mentioned_project(memory)
            or self._cited_package(memory)
            or self.default
        )
        name = re.sub(r"[^\w.@+ -]+", "-", unicodedata.normalize("NFC", name))
        name = name.strip(".- ")[:60].strip(". ")
        return self.existing.get(name.lower(), name) if is_safe_path(name) else "project"

    def _mentioned_project(self, memory: Classification) -> str:
        """Return the first existing project that the note's path, headings or text mentions."""
        folders = memory.candidate.raw_path.lower().split("/")[:-1]
        words = re.findall(r"[\w.-]*\w", " ".join([*memory.origin.headings, memory.candidate.text]).lower())
        return next((word for word in [*folders, *words] if word in self.existing), "")

    def _cited_package(self, memory: Classification) -> str:
        """Return the package that the memory's globs and references lie in, if there is only one."""
        packages = set()
        for path in (*memory.origin.scope, *memory.candidate.references):
            parts = path.removeprefix("./").split("/")
            for depth in (3, 2, 1):
                if depth < len(parts) and self._is_package("/".join(parts[:depth])):
                    packages.add(parts[depth - 1])
                    break
        return packages.pop() if len(packages) == 1 else ""

    def _has_manifest(self, folder: str) -> bool:
        if "*" in folder or not is_safe_path(folder):
            return False
        usual = folder.count("/") == 1 and folder.startswith(tuple(f"{name}/" for name in PACKAGE_FOLDERS))
        return usual or any(self.project.tree.files(f"{folder}/{name}") for name in MANIFESTS)
