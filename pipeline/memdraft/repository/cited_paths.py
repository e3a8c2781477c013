"""Check whether the paths that a memory or entry cites are in the repository, or what they were renamed to.

A path that is in doubt is "unchecked", never "missing".
"""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.ingest.citations import references, with_plain_links
from memdraft.markdown.inline import CODE_SPAN
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.repository.file_listing import FileListing
from memdraft.screen import screen

State = Literal["resolves", "missing", "ambiguous", "unchecked"]
FILE = r"\w\.(?:[a-z][a-z0-9]{1,6}|[chmrR])$"
USUAL_FOLDERS = frozenset("src lib app apps packages services tests test docs scripts cmd internal pkg crates".split())
MAX_COMMITS = 2000
OUTPUT_FOLDERS = frozenset(
    "build dist out output target coverage htmlcov tmp temp logs generated gen vendor _build obj".split()
)
PLACEHOLDER_NAME = (
    r"(?i)(?:^|[/_.-])(?:foo|bar|baz|qux|xxx+|xyz|your|my|some|example|sample|nnn+|yyyy\w*)(?:[/_.-]|$)"
    r"|path/to/|(?-i:(?:^|/)(?:My|Your|Foo|New|Some)[A-Z]|Name\b|[/_][A-Z]\.)|(?:^|[/_])new[_-]|[_-]name\b|\[|\(\)"
)
HYPOTHETICAL_BEFORE = (
    r"(?i)\b(?:e\.g|for (?:example|instance)|examples?:|such as|no longer|formerly|used to)"
    r"|\b(?:like|say|creat\w+|generat\w+|written|writes|outputs?|removed|deleted|renamed|moved from|there is no)\b"
    r"(?:\W+\w+){0,4}\W*$|\b(?:old|former|not in)\W*$"
)
HYPOTHETICAL_AFTER = (
    r"(?i)\W*(?:(?:was|were|is|has been) (?:removed|deleted|renamed|moved|gone|generated|created)"
    r"|no longer|does not exist)"
)


class Citation(NamedTuple):
    """Holds a cited path and whether it was found."""

    reference: str
    state: State
    path: str = ""
    """From the root: where it is, or where it would be."""


class PathChecker:
    """Checks cited paths and remembers the results. It lists files only when a path is not found."""

    def __init__(self, project: Project) -> None:
        self.listing = FileListing(project.tree)
        self._from_root: dict[str, Citation] = {}

    def missing(self, references: Iterable[str], note_path: str = "", text: str = "") -> tuple[str, ...]:
        """Return the references that the repository certainly lacks."""
        return tuple(found.reference for found in self.check(references, note_path, text) if found.state == "missing")

    def check(self, references: Iterable[str], note_path: str = "", text: str = "") -> list[Citation]:
        """Look up each reference, from the root and from beside the note.

        `text` is what the memory says: a path that it gives as an example, or as gone, is not missing.
        """
        return [self._citation(reference, note_path, text) for reference in references]

    def _citation(self, reference: str, note_path: str, text: str) -> Citation:
        if reference not in self._from_root:
            self._from_root[reference] = self._check_from_root(reference, plain_path(reference))
        found = self._from_root[reference]
        if found.state == "resolves" or not found.path:
            return found
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(note_path), found.path))
        if (found.state != "unchecked" or found.path.startswith("../")) and self.listing.has(beside):
            return Citation(reference, "resolves", beside)
        if found.state == "missing" and is_hypothetical(reference, text):
            return found._replace(state="unchecked")
        return found

    def _check_from_root(self, reference: str, path: str) -> Citation:
        if not path:
            return Citation(reference, "unchecked")
        if self.listing.has(path):
            return Citation(reference, "resolves", path)
        if reference.startswith(("/", "@", "../")):
            return Citation(reference, "unchecked", path)
        matches = self.listing.ending_with(path)
        if len(matches) > 1:
            return Citation(reference, "ambiguous", path)
        if matches:
            return Citation(reference, "resolves", matches[0])
        gone = looks_real(path) and self._belongs_here(reference, path) and not self.listing.is_ignored(path)
        return Citation(reference, "missing" if gone else "unchecked", path)

    def _belongs_here(self, reference: str, path: str) -> bool:
        """Tell whether a path starts in this repository, unlike `and/or` or `owner/repo`."""
        first, _, rest = path.partition("/")
        folder = path.rpartition("/")[0]
        if not folder or (not self.listing.has(first) and first not in USUAL_FOLDERS and self.listing.has(rest)):
            return False  # A name alone may be anybody's file, and a path may start with the repository's own name.
        if any(self.listing.is_ignored(f"{candidate}/{rest}") for candidate in self._folders(first)):
            return False
        if re.search(FILE, path):
            return bool(self._folders(first)) or first in USUAL_FOLDERS
        return bool(self._folders(folder)) and (reference.endswith("/") or "/" in folder)

    def _folders(self, ending: str) -> list[str]:
        return [path for path in self.listing.ending_with(ending) if path in self.listing.folders]


def plain_path(reference: str) -> str:
    """Strip the line, anchor or symbol from a reference to get its path.

    An address, a glob, a placeholder or a home folder gives "".
    """
    path = re.split(r"::|:\d|#|:(?=[A-Za-z_][\w.]*$)", reference, maxsplit=1)[0]
    if re.search(r"[*?{}<>$%:~\\|=,\s]|\.\.\.|…|^//", path) or not re.search(r"[./]|file$", path):
        return ""
    path = posixpath.normpath(path.lstrip("@/") or ".")
    return "" if path in (".", "..") else path


def citations(checker: PathChecker, entry: Entry) -> list[Citation]:
    """Check the paths that an entry cites.

    Its scope is left out: a rule may be for files that are yet to be written.
    """
    text = with_plain_links(entry.visible, entry.file)
    return checker.check(references_beside_scope(entry, text), entry.file, text)


def references_beside_scope(entry: Entry, text: str) -> list[str]:
    """List what an entry's text refers to, without the globs that say which files it applies to."""
    globs = {glob.lstrip("!").removeprefix("./") for glob in entry.scope}
    return [path for path in references(text) if path.lstrip("!").removeprefix("./") not in globs]


def dead_citations(project: Project, canon: Canon) -> list[Problem]:
    """Report each path that an entry cites and the repository lacks, with its new name if renamed."""
    checker = PathChecker(project)
    cited = [(entry, found) for entry in canon.public(canon.entries) for found in citations(checker, entry)]
    dead = [(entry, found) for entry, found in cited if found.state == "missing"]
    renames = Renames(project, checker.listing)
    return [
        Problem(entry.file, entry.first, screen(_message(entry, found, renames.new_path(found.path))).text)
        for entry, found in dead
    ]


def _message(entry: Entry, found: Citation, new_path: str) -> str:
    if new_path:
        return f'"{entry.title}" cites `{found.reference}`, which was renamed to `{new_path}`. Correct the path.'
    cure = f"Correct the path, or run `memdraft retire {entry.id}`."
    return f'"{entry.title}" cites `{found.reference}`, which is not in the repository. {cure}'


def looks_real(path: str) -> bool:
    """Tell whether a path is neither build output nor a placeholder such as `path/to/my_file.py`."""
    return OUTPUT_FOLDERS.isdisjoint(path.split("/")) and not re.search(PLACEHOLDER_NAME, path)


def is_hypothetical(reference: str, text: str) -> bool:
    """Tell whether a text gives a path as an example, as something to create, or as gone."""
    before, found, after = text.partition(reference)
    words = CODE_SPAN.sub("", before[before.rfind("\n\n") + 1 :])[-100:]
    sentence = re.split(r"(?<!e\.g)[.;!?]\s|\n\s*[-*\d]", words)[-1]
    return bool(found and (re.search(HYPOTHETICAL_BEFORE, sentence) or re.match(HYPOTHETICAL_AFTER, after[:60])))


class Renames:
    """The renames in a repository's history. git is started only when the first path is looked up."""

    def __init__(self, project: Project, listing: FileListing) -> None:
        self.project, self.listing = project, listing

    def new_path(self, path: str) -> str:
        """Return the present name of a renamed file or folder, or an empty string if none is known.

        A folder is followed by way of its files. `path` may lack its leading folders, as when a note
        cites a file from within a package.
        """
        current = path
        for old, new in self._renames:
            if old == current or (current == path and old.endswith(f"/{path}")):
                current = new
            elif old.startswith(f"{current}/"):
                inside = old.removeprefix(current)
                if new.endswith(inside) and not self.listing.has(current):
                    current = new.removesuffix(inside)
        return current if current != path and self.listing.has(current) else ""

    @cached_property
    def _renames(self) -> list[tuple[str, str]]:
        """List each old and new path, oldest first. Without git there are none, as they are only hints."""
        from memdraft.git import ask_git

        root, timeout = self.project.root, self.project.config.timeout
        options = ("--find-renames", "--diff-filter=R", "--name-status", "-z")
        committed = ask_git(root, timeout, "log", "--reverse", "--format=", f"-{MAX_COMMITS}", *options) or ""
        uncommitted = ask_git(root, timeout, "diff", *options, "HEAD", "--") or ""
        printable = (committed + uncommitted).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
        fields = printable.split("\0")  # status, old path, new path, status, ...
        return list(zip(fields[1::3], fields[2::3], strict=False))
