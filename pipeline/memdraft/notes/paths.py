"""Name the files of working memory, and tell which role a file has.

A branch other than the default one writes to files of its own, such as `2026-03-20.fix-login.md`,
so that merging branches never meets two changes to one file.
"""

import re

from memdraft.config import Config
from memdraft.markdown.inline import digest
from memdraft.project import Project
from memdraft.sources import is_clutter
from memdraft.tree import files_without

CONTINUITY = ".memdraft/continuity"
TEMPLATES = ".memdraft/templates"
USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk")
MAX_BRANCH = 40
DATE = r"\d{4}-\d\d-\d\d"
ROLES = re.compile(
    rf"(?:(?P<active>active-context)|(?P<daily>{DATE})|archive/(?P<archived>{DATE})"
    r"|archive/(?P<history>[a-z]+-\d{4}-\d\d))(?:\.[a-z0-9-]+)?\.md"
)


def in_notes(config: Config, name: str) -> str:
    """Return the path of a file in the first notes folder."""
    folder = config.ingest_dirs[0] if config.ingest_dirs else Config().ingest_dirs[0]
    return f"{folder}/{name}" if folder and name else folder or name


def own_branch(project: Project) -> str:
    """Return the name that this checkout adds to the files that it writes, or "" on the default branch."""
    from memdraft.git import checked_out, default_branch

    branch, config = checked_out(project.root), project.config
    if branch in ("", config.base, default_branch(project.root, config.remote), *USUAL_DEFAULT_BRANCHES):
        return ""
    return branch_suffix(branch)


def branch_suffix(branch: str) -> str:
    """Turn a branch's name into a short, safe part of a file name."""
    from memdraft.screen import screen

    name = "-".join(re.findall(r"[a-z0-9]+", branch.lower()))
    if screen(f"{branch}\n{name}").hits:
        return digest(branch)
    if branch.isascii() and 0 < len(name) <= MAX_BRANCH:
        return name
    return f"{name[:MAX_BRANCH]}-{digest(branch)}".lstrip("-")


def _file(config: Config, name: str, branch: str) -> str:
    return in_notes(config, f"{name}.{branch}.md" if branch else f"{name}.md")


def active_path(config: Config, branch: str = "") -> str:
    """Return the path of the active context, or of a branch's part of it."""
    return _file(config, "active-context", branch)


def daily_path(config: Config, date: str, branch: str = "") -> str:
    """Return the path of a day's note."""
    return _file(config, date, branch)


def archived_path(config: Config, date: str, branch: str = "") -> str:
    """Return the path that a day's note is archived to."""
    return _file(config, f"archive/{date}", branch)


def history_path(config: Config, reason: str, date: str, branch: str = "") -> str:
    """Return the path of the file for the notes that were taken out for one reason in a date's month."""
    return _file(config, f"archive/{reason}-{date[:7]}", branch)


def role_of(config: Config, path: str) -> str:
    """Return a file's role: "active", "daily", "archived", "history", or "" for any other file."""
    folder = in_notes(config, "")
    prefix = f"{folder}/" if folder else ""
    found = path.startswith(prefix) and ROLES.fullmatch(path.removeprefix(prefix))
    return (found and found.lastgroup) or ""


def working_files(project: Project) -> list[str]:
    """List the active context and the daily notes, of every branch that has been merged into this one."""
    paths = files_without(project.tree, in_notes(project.config, ""), is_clutter)
    return [path for path in paths if role_of(project.config, path) in ("active", "daily")]


def date_of(path: str) -> str:
    """Return the date in the name of a daily note, or "" for another file."""
    found = re.match(DATE, path.rpartition("/")[2])
    return found[0] if found else ""


def branch_of(path: str) -> str:
    """Return the branch in the name of a working file, or "" for a file of the default branch."""
    return path.rpartition("/")[2].removesuffix(".md").partition(".")[2]
