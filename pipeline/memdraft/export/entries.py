"""Choose the entries that agents get: which ones, in what order, for which files, and in what words."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from memdraft.canon.entry import SCOPE, TRAILING_DATE, Entry
from memdraft.canon.layout import canon_folders, is_runbook, layout_files
from memdraft.canon.store import Canon
from memdraft.files.globs import expand_braces
from memdraft.ingest.citations import with_plain_links
from memdraft.kinds import KINDS
from memdraft.markdown.escape import for_canon, without_imports
from memdraft.markdown.fences import outside_fences
from memdraft.markdown.inline import outside_code
from memdraft.repository.cited_paths import PathChecker, citations, is_hypothetical
from memdraft.screen import screen
from memdraft.tree import is_under

DOCUMENTS = (".md", ".mdc", ".mdx", ".rst")
AGENT_FOLDERS = (".agents", ".claude", ".cursor", ".github/instructions", ".memdraft")
EVERY_FILE = {"**", "**/*", "**/*.*"}
USED_NOT_CHANGED = r"(?i)\b(?:run|use|using|call|via|through|import\w*|from|prefer)\b(?:\W+\w+){0,3}\W*$"
"""What stands before a path that a rule sends the reader to, as in "run `scripts/test`"."""
HAND_TYPED_VALUE = 0.9
"""A person took the trouble to type it, so it goes before most kinds."""


class Item:
    """An entry that may be exported. Its parts are worked out on first use, as most of a large canon never fits."""

    def __init__(self, entry: Entry, canon: Canon, checker: PathChecker) -> None:
        self.entry, self._config, self._checker = entry, canon.config, checker

    @property
    def is_runbook(self) -> bool:
        """Tell whether the entry is the steps of a task."""
        return is_runbook(self._config, self.entry)

    @cached_property
    def is_safe(self) -> bool:
        """Tell whether the entry is free of secrets and planted instructions. People edit it after it is screened."""
        return not screen(self.entry.visible, self._config.allow).hits

    @cached_property
    def title(self) -> str:
        """Return the entry's title, with any secret masked."""
        return screen(self.entry.title, self._config.allow).text

    @cached_property
    def heading(self) -> str:
        """Return the entry's section, with the name of its project where the canon has a folder for each."""
        heading = self.entry.section or "Other"
        if project := re.search(r"(?:^|/)Projects/([^/]+)/", self.entry.file):
            heading += f" ({project[1]})"
        return _safe_heading(heading, tuple(self._config.allow))

    @cached_property
    def bullet(self) -> str:
        """Return the entry as a bullet, without its type and date. Of its scope, only the exceptions stay.

        The file that holds it says the rest, and no agent documents a way to exclude files.
        """
        excluded = ", ".join(f"`{glob[1:]}`" for glob in self.entry.scope if glob.startswith("!"))
        text = SCOPE.sub(lambda _: f"  Does not apply to {excluded}." if excluded else "", self.entry.laid_out, 1)
        lines = text.split("\n")
        opening = re.sub(r"^[-*+]\s+(?:\\?\[[a-z-]{2,}\\?\]\s+)?", "- ", TRAILING_DATE.sub("", lines[0]))
        if len(lines) > 1 and re.match(r"\s+(?!1\b)\d+[.)] ", lines[1]):
            opening += "\n"  # Only a list that starts at 1 may follow text directly.
        return self._inert("\n".join([opening, *lines[1:]]))

    @cached_property
    def body(self) -> str:
        """Return all that follows the entry's title."""
        return self._inert(self.entry.body)

    @cached_property
    def globs(self) -> tuple[str, ...]:
        """Return the files that the entry is for, in globs that every agent reads alike. No glob means all files."""
        stated = [glob for glob in self.entry.scope if not glob.startswith("!")]
        if stated:
            globs = {self._anchored(choice) for glob in stated for choice in expand_braces(glob)}
        elif self.entry.scope or self.entry.type == "principle" or self.entry.is_pinned:
            globs = set()
        else:
            globs = set(map(self._cited_glob, self._cited_paths()))
        return () if globs & EVERY_FILE else _without_covered(globs)

    def _inert(self, markdown: str) -> str:
        """Return Markdown without comments, links that only work in the canon, or anything that pulls a file in."""
        lines = with_plain_links(markdown, self.entry.file).split("\n")
        return without_imports("\n".join(outside_fences(lines, _without_comments))).rstrip()

    def _anchored(self, glob: str) -> str:
        """Spell out what a glob leaves unsaid: that a bare name is at any depth, and that a folder has contents."""
        bare = glob.strip().rstrip("/")
        path = bare.removeprefix("./").lstrip("/") if "/" in bare else f"**/{bare}"
        name = path.rpartition("/")[2]
        is_folder = glob.endswith("/") or self._is_folder(path)
        if name == "**" or bare in ("", "."):
            return _portable(path) if "/" in bare else "**"
        return _portable(f"{path}/**" if is_folder else path)

    def _is_folder(self, path: str) -> bool:
        listing = self._checker.listing
        if "*" not in path:
            return path in listing.folders
        name = path.rpartition("/")[2]
        return "*" not in name and any(found in listing.folders for found in listing.ending_with(name))

    def _cited_paths(self) -> list[str]:
        """List the code that the entry is about. A document, an example or a tool to use says nothing of that."""
        text, listing = self.entry.unwrapped, self._checker.listing
        apart = (*canon_folders(self._config), *AGENT_FOLDERS)
        paths = []
        for cited in citations(self._checker, self.entry):
            path = cited.path
            if cited.state != "resolves" or path.lower().endswith(DOCUMENTS) or path not in listing.paths:
                continue
            if listing.is_ignored(path) or any(is_under(path, folder) or is_under(folder, path) for folder in apart):
                continue
            before = text.partition(cited.reference)[0][-80:]
            is_tool = self.entry.type != "pitfall" and re.search(USED_NOT_CHANGED, before.rpartition("\n")[2])
            if not is_tool and not is_hypothetical(cited.reference, text):
                paths.append(path)
        return paths

    def _cited_glob(self, path: str) -> str:
        glob = _portable(re.sub(r"\[[^/]*\]", "*", path))
        return f"{glob}/**" if path in self._checker.listing.folders else glob


def exportable(canon: Canon, checker: PathChecker, today: str) -> list[Item]:
    """List the merged, active entries, strongest first.

    A bullet in some other document that lies in the canon's folder is no entry that anybody reviewed as one.
    """
    lists = layout_files(canon.config, canon.paths)
    entries = [entry for entry in canon.by_id.values() if entry.meta or entry.is_page or entry.file in lists]
    active = [entry for entry in entries if entry.value("decay") in ("", "active") and not entry.is_expired(today)]
    by_place = sorted(canon.public(active), key=lambda entry: (entry.file, entry.first))
    return [Item(entry, canon, checker) for entry in sorted(by_place, key=_strength, reverse=True)]


def _strength(entry: Entry) -> tuple[bool, float, str]:
    """Rank by pin, then by kind and by how many notes said it, then by date.

    Use counts play no part: an entry that is always loaded is never searched for.
    """
    kind = KINDS.get(entry.value("kind"))
    repeats = min(max(len(entry.values("from")) - 1, 0), 3)
    value = kind.value if kind else HAND_TYPED_VALUE
    return entry.is_pinned, value * (1 + 0.15 * repeats), entry.date


@lru_cache(maxsize=1024)
def _safe_heading(text: str, allow: tuple[str, ...]) -> str:
    return for_canon(screen(text, allow).text)


def _without_comments(line: str) -> str:
    if "<!--" not in line:
        return line
    return outside_code(line, lambda part: re.sub(r" ?<!--.*?-->", "", part).replace("<!--", "&lt;!--"))


def _portable(glob: str) -> str:
    """Put a `*` for what would split a list of globs, end its quotes, or be a pattern to one agent only."""
    glob = re.sub(r"(?<=/)\[[^/]*\](?=/|$)|[^\w.*?/@+$~=\[\]-]+", "\0", glob)
    return re.sub(r"\**\0[\0*]*", "*", glob)


def _without_covered(globs: Iterable[str]) -> tuple[str, ...]:
    """Sort globs, and drop those that lie in a folder which another takes whole."""
    ordered = sorted(globs)
    folders = [glob for glob in ordered if glob.endswith("/**")]
    return tuple(glob for glob in ordered if not any(glob != top and glob.startswith(top[:-2]) for top in folders))
