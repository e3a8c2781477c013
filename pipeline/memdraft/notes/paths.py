"""Name the files of working memory, and tell which role a file has."""

import re

from memdraft.config import Config

CONTINUITY = ".memdraft/continuity"
TEMPLATES = ".memdraft/templates"


def in_notes(config: Config, name: str) -> str:
    """Return the path of a file in the first notes folder."""
    folder = config.ingest_dirs[0] if config.ingest_dirs else Config().ingest_dirs[0]
    return f"{folder}/{name}" if folder and name else folder or name


def active_path(config: Config) -> str:
    """Return the path of the active context."""
    return in_notes(config, "active-context.md")


def daily_path(config: Config, date: str) -> str:
    """Return the path of a day's note."""
    return in_notes(config, f"{date}.md")


def archived_path(config: Config, date: str) -> str:
    """Return the path that a day's note is archived to."""
    return in_notes(config, f"archive/{date}.md")


def history_path(config: Config, date: str) -> str:
    """Return the path of the file for the keyed values replaced or pruned in a date's month."""
    return in_notes(config, f"archive/keyed-{date[:7]}.md")


def role_of(config: Config, path: str) -> str:
    """Return a file's role: "active", "daily", "archived", "history", or "" for any other file."""
    folder = in_notes(config, "x")[:-1]
    name = path[len(folder) :] if path.startswith(folder) else ""
    roles = r"(?P<active>active-context)|(?P<daily>\d{4}-\d\d-\d\d)|archive/(?P<archived>\d{4}-\d\d-\d\d)"
    found = re.fullmatch(rf"(?:{roles}|archive/(?P<history>keyed-\d{{4}}-\d\d))\.md", name)
    return found.lastgroup or "" if found else ""


def date_of(path: str) -> str:
    """Return the date in a daily note's file name."""
    return path[-13:-3]
