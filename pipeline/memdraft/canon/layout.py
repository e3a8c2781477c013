"""Say in which file and section each kind of entry goes, for each layout."""

from collections.abc import Iterable

from memdraft.canon.entry import Entry
from memdraft.config import Config
from memdraft.markdown.inline import slug
from memdraft.model import Target
from memdraft.tree import is_under

RUNBOOKS = "memory/runbooks"
LIBRARY = "Knowledge/Library"
PAGE = ""
"""The section of a kind whose entries are pages: its file is then their folder."""

Table = dict[str, tuple[str, str]]

SHARED: Table = {"procedure": (RUNBOOKS, PAGE), "user-doc": ("guide.md", "For the Manual")}
CANON: Table = SHARED | {
    "convention": ("memory/canon/facts.md", "Conventions"),
    "success": ("memory/canon/facts.md", "What Worked"),
    "reference": ("memory/canon/facts.md", "Reference"),
    "trap": ("memory/canon/failures.md", "Runtime Traps"),
    "failure": ("memory/canon/failures.md", "What Failed"),
    "risk": ("memory/canon/failures.md", "What to Watch For"),
    "correction": ("memory/canon/failures.md", "Corrections Captured"),
    "architecture": ("memory/canon/decisions.md", "Architecture"),
    "decision": ("memory/canon/decisions.md", "Recent Decisions"),
    "priority": ("memory/canon/decisions.md", "Strategic Priorities"),
    "non-goal": ("memory/canon/decisions.md", "Non-Goals"),
    "principle": ("MEMORY.md", "Principles"),
}
DDD_SHARED: Table = SHARED | {
    "reference": (LIBRARY, PAGE),
    "correction": (".context/EVOLUTION.md", "Corrections Captured"),
    "principle": (".context/MEMORY.md", "Principles"),
}
DDD_PROJECT: Table = DDD_SHARED | {
    "convention": ("Projects/{}/TECH.md", "Conventions"),
    "trap": ("Projects/{}/TECH.md", "Runtime Traps"),
    "architecture": ("Projects/{}/TECH.md", "Architecture"),
    "failure": ("Projects/{}/IMPROVEMENT.md", "What Failed"),
    "risk": ("Projects/{}/IMPROVEMENT.md", "What to Watch For"),
    "success": ("Projects/{}/IMPROVEMENT.md", "What Worked"),
    "decision": ("Projects/{}/PROJECT.md", "Recent Decisions"),
    "priority": ("Projects/{}/PRODUCT.md", "Strategic Priorities"),
    "non-goal": ("Projects/{}/PRODUCT.md", "Non-Goals"),
}
DDD_GENERAL: Table = DDD_SHARED | {
    "convention": (".context/MEMORY.md", "Guidelines"),
    "trap": (".context/MEMORY.md", "Guidelines"),
    "architecture": (".context/MEMORY.md", "Models"),
}


def destination(config: Config, kind: str, project: str) -> Target | None:
    """Return the file and section for a kind, or None where the layout has no place for it.

    `project` is empty for a memory that is about no project.
    """
    if own := config.destinations.get(kind):
        return Target(own["file"], " ".join(own["section"].split()))
    if config.canon_file and kind in CANON:
        return Target(config.canon_file, CANON[kind][1] or "Runbooks")
    table = CANON
    if config.layout != "canon":
        table = DDD_PROJECT if project else DDD_GENERAL
    if kind not in table:
        return None
    file, section = table[kind]
    return Target(config.in_canon(file.format(project)), section)


def layout_files(config: Config, paths: Iterable[str]) -> set[str]:
    """List the documents that entries can go to, for no project and for each project among `paths`."""
    prefix = config.in_canon("Projects/")
    projects = {"", *(path.removeprefix(prefix).partition("/")[0] for path in paths if path.startswith(prefix))}
    targets = (destination(config, kind, project) for kind in CANON for project in projects)
    return {target.file for target in targets if target and target.section != PAGE}


def canon_folders(config: Config) -> list[str]:
    """List where the canon's documents lie: its folder, or at the repository's root the layout's own places."""
    if config.canon_root:
        return [config.canon_root]
    at_top = ["MEMORY.md"] if config.layout == "canon" else [".context", "Projects", LIBRARY]
    places = ["memory/canon", RUNBOOKS, "memory/policies.md", "guide.md", *at_top]
    return [*places, *(archive_path(place) for place in places if place.endswith(".md"))]


def is_runbook(config: Config, entry: Entry) -> bool:
    """Tell whether an entry is the steps of a task: by its type, or as a page in the runbooks' folder."""
    return entry.type == "process" or (entry.is_page and is_under(entry.file, config.in_canon(RUNBOOKS)))


def configured_files_and_archives(config: Config) -> list[str]:
    """List the files that `canon.file` and `canon.destinations` name, each with its archive."""
    return [path for file in config.configured_files for path in (file, archive_path(file))]


def is_page(config: Config, path: str) -> bool:
    """Tell whether a file is one entry (a runbook or a library page) and not a list of them."""
    folder, _, name = path.rpartition("/")
    in_folder = folder in (config.in_canon(RUNBOOKS), config.in_canon(LIBRARY))
    return in_folder and name != "README.md" and live_path(path) not in config.configured_files


def page_name(title: str) -> str:
    """Make a page's file name, without its extension, from its title."""
    return slug(title, words=8, width=60) or "page"


def archive_path(path: str) -> str:
    """Return the path of a document's archive."""
    return f"{path.rpartition('.')[0]}-archive.md"


def is_archive(path: str) -> bool:
    """Tell whether a path is that of an archive."""
    return path.endswith("-archive.md")


def live_path(path: str) -> str:
    """Return the document that an archive belongs to. Any other path comes back as it is."""
    return path.removesuffix("-archive.md") + ".md" if is_archive(path) else path


def document_title(path: str) -> str:
    """Return the heading for a file that memdraft creates."""
    name = path.rpartition("/")[2].rpartition(".")[0]
    return "Runbooks" if name == "README" else name.replace("-", " ").capitalize()
