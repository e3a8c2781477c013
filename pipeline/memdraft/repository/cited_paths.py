"""Whether the repository has a path that a memory cites. When in doubt, it cannot be checked."""

import posixpath
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.ingest.citations import references, with_plain_links
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.repository.example_paths import is_hypothetical, looks_real
from memdraft.repository.file_listing import FileListing
from memdraft.repository.renames import Renames
from memdraft.screen import screen

State = Literal["resolves", "missing", "ambiguous", "unchecked"]
FILE = r"\w\.(?:[a-z][a-z0-9]{1,6}|[chmrR])$"
USUAL_FOLDERS = frozenset("src lib app apps packages services tests test docs scripts cmd internal pkg crates".split())


class Citation(NamedTuple):
    reference: str
    state: State
    path: str = ""
    """From the root: where it is, or where it would be."""


class PathChecker:
    """The repository is listed only when a path is not where it says, and each answer is kept."""

    def __init__(self, project: Project) -> None:
        self.listing = FileListing(project.tree)
        self._from_root: dict[str, Citation] = {}

    def missing(self, references: Iterable[str], note_path: str = "", text: str = "") -> tuple[str, ...]:
        return tuple(found.reference for found in self.check(references, note_path, text) if found.state == "missing")

    def check(self, references: Iterable[str], note_path: str = "", text: str = "") -> list[Citation]:
        """`text` is what the memory says: a path that it gives as an example, or as gone, is not missing."""
        return [self._citation(reference, note_path, text) for reference in references]

    def _citation(self, reference: str, note_path: str, text: str) -> Citation:
        if reference not in self._from_root:
            self._from_root[reference] = self._judge(reference, plain_path(reference))
        found = self._from_root[reference]
        if found.state == "resolves" or not found.path:
            return found
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(note_path), found.path))
        if (found.state != "unchecked" or found.path.startswith("../")) and self.listing.has(beside):
            return Citation(reference, "resolves", beside)
        return (
            found._replace(state="unchecked")
            if found.state == "missing" and is_hypothetical(reference, text)
            else found
        )

    def _judge(self, reference: str, path: str) -> Citation:
        if not path:
            return Citation(reference, "unchecked")
        if self.listing.has(path):
            return Citation(reference, "resolves", path)
        if reference.startswith(("/", "@", "../")):
            return Citation(reference, "unchecked", path)
        if matches := self.listing.ending_with(path):
            return Citation(reference, *(("ambiguous", path) if matches[1:] else ("resolves", matches[0])))
        gone = looks_real(path) and self._belongs_here(reference, path) and not self.listing.is_ignored(path)
        return Citation(reference, "missing" if gone else "unchecked", path)

    def _belongs_here(self, reference: str, path: str) -> bool:
        """Whether it starts in this repository. `and/or`, `owner/repo` and another project's files do not."""
        (first, _, rest), folder = path.partition("/"), path.rpartition("/")[0]
        if not folder or (not self.listing.has(first) and first not in USUAL_FOLDERS and self.listing.has(rest)):
            return False  # A name alone may be anybody's file, and a path may start with the repository's own name.
        if any(self.listing.is_ignored(f"{home}/{rest}") for home in self._folders(first)):
            return False
        if re.search(FILE, path):
            return bool(self._folders(first)) or first in USUAL_FOLDERS
        return bool(self._folders(folder)) and (reference.endswith("/") or "/" in folder)

    def _folders(self, ending: str) -> list[str]:
        return [path for path in self.listing.ending_with(ending) if path in self.listing.folders]


def plain_path(reference: str) -> str:
    """The path without its line, anchor or symbol. Nothing for an address, a glob, a placeholder or a home folder."""
    path = re.split(r"::|:\d|#|:(?=[A-Za-z_][\w.]*$)", reference, maxsplit=1)[0]
    if re.search(r"[*?{}<>$%:~\\|=,\s]|\.\.\.|…|^//", path) or not re.search(r"[./]|file$", path):
        return ""
    path = posixpath.normpath(path.lstrip("@/") or ".")
    return "" if path in (".", "..") else path


def citations(evidence: PathChecker, entry: Entry) -> list[Citation]:
    """Its scope is no citation: a rule may be for files that are yet to be written."""
    text = with_plain_links(entry.visible, entry.file)
    return evidence.check([path for path in references(text) if path not in entry.scope], entry.file, text)


def dead_citations(project: Project, canon: Canon) -> list[Problem]:
    evidence = PathChecker(project)
    cited = [(entry, found) for entry in canon.entries for found in citations(evidence, entry)]
    dead = [(entry, found) for entry, found in cited if found.state == "missing"]
    renames = Renames(project, evidence.listing)
    return [
        Problem(entry.file, entry.first, screen(_message(entry, found, renames.new_path(found.path))).text)
        for entry, found in dead
    ]


def _message(entry: Entry, found: Citation, new_path: str) -> str:
    if new_path:
        return f'"{entry.title}" cites `{found.reference}`, which was renamed to `{new_path}`. Correct the path.'
    cure = f"Correct the path, or run `memdraft retire {entry.id}`."
    return f'"{entry.title}" cites `{found.reference}`, which is not in the repository. {cure}'
