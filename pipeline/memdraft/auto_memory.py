"""Find this repository's folder in Claude Code's auto memory, and read it without showing where it is."""

import json
import os
import re
import unicodedata
from pathlib import Path

from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.git import ask_git, main_worktree
from memdraft.sources import AUTO_MEMORY
from memdraft.tree import MIB, Skip, WorkTree

STAND_IN = AUTO_MEMORY.paths[0]
MAX_NAME = 200
SHARED_SETTINGS, LOCAL_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"
GIT_TIMEOUT = 60


class AutoMemory:
    """Reads a folder outside the repository as if it were `claude-auto-memory/` at the root."""

    def __init__(self, root: Path) -> None:
        self.root, self.main = root, main_worktree(root)
        folder = _chosen_folder(root, self.main) or _default_folder(self.main)
        self.tree = WorkTree(Path(os.path.realpath(folder))) if folder and os.path.isdir(folder) else None

    def on_disk(self, path: str) -> str | None:
        """Return where a stand-in path really is. The result must not be shown or stored."""
        return os.path.join(self.tree.root, _inner(path)) if self.tree else None

    def read(self, path: str, limit: int) -> bytes | None:
        """Return a note's text with no home folder in it, or None if there is no such note."""
        try:
            data = self.tree.read(_inner(path), limit) if self.tree else None
        except FileError as error:
            raise FileError(path, error.message.replace("the repository", "the auto memory")) from None
        return data and self._without_home(decode(path, data)).encode()

    def files(self, path: str, skip: Skip | None) -> list[str]:
        """List the files at or below a stand-in path."""
        try:
            return [f"{STAND_IN}/{name}" for name in self.tree.files(_inner(path), skip)] if self.tree else []
        except FileError as error:
            raise FileError(path, error.message) from None

    def _without_home(self, text: str) -> str:
        """Make the repository's paths relative, and write `~` for the home folder.

        Claude Code cites files by their absolute paths, which name the user and mean nothing to others.
        """
        for root in sorted({str(self.root), str(self.main)}, key=len, reverse=True):
            text = re.sub(rf"{_whole_path(root)}(/(?=[\w.]))?", lambda found: "" if found[1] else ".", text)
        text = text.replace(_project_name(self.main), "PROJECT") if len(self.main.parts) > 2 else text
        home = os.path.expanduser("~")
        for folder in {home, os.path.realpath(home)} - {"/", "~"}:
            text = re.sub(_whole_path(folder), "~", text)
        return text


def _whole_path(path: str) -> str:
    """Return a pattern for a path where it is not part of a longer name."""
    return rf"(?<![\w.~-]){re.escape(path)}(?![\w-]|\.\w)"


def _inner(path: str) -> str:
    return path.removeprefix(STAND_IN).lstrip("/")


def _claude_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def _chosen_folder(root: Path, main: Path) -> Path | None:
    """Return the folder that `autoMemoryDirectory` names, in the settings that Claude Code ranks highest.

    Anyone who can commit can write a repository's settings, so those may only name a folder inside it.
    """
    for top, name in ((root, LOCAL_SETTINGS), (main, LOCAL_SETTINGS), (root, SHARED_SETTINGS)):
        if folder := _setting(WorkTree(top), name):
            inside = Path(os.path.realpath(folder))
            if inside.is_relative_to(top) and ".git" not in inside.relative_to(top).parts:
                return inside
            if name == LOCAL_SETTINGS and _is_users_own(top):
                return folder
    settings = Path(os.path.realpath(_claude_folder() / "settings.json"))
    return _setting(WorkTree(settings.parent), settings.name)


def _setting(tree: WorkTree, path: str) -> Path | None:
    """Return a settings file's `autoMemoryDirectory`. Claude Code takes only an absolute one, or one from `~`."""
    try:
        value = json.loads(tree.read(path, MIB) or b"{}").get("autoMemoryDirectory")
    except (FileError, ValueError, AttributeError, RecursionError):
        return None
    if not (isinstance(value, str) and value.isprintable()):
        return None
    folder = Path(os.path.expanduser(value))
    return folder if folder.is_absolute() else None


def _is_users_own(root: Path) -> bool:
    """Tell whether git confirms that the local settings did not come with the repository."""
    tracked = ask_git(root, GIT_TIMEOUT, "ls-files", "-z", "--", ":(icase).claude")
    return tracked is not None and {".claude", LOCAL_SETTINGS}.isdisjoint(tracked.lower().split("\0"))


def _default_folder(main: Path) -> Path | None:
    """Return `projects/<project>/memory` in Claude Code's folder.

    A long name is cut and gains a hash that is not documented, so it is found only if one folder fits.
    """
    projects = _claude_folder() / "projects"
    if name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME"):
        return projects / name / "memory" if name == Path(name).name and name != ".." else None
    name = _project_name(main)
    if len(name) <= MAX_NAME:
        return projects / name / "memory"
    fitting = list(projects.glob(f"{name[:MAX_NAME]}?*"))
    return fitting[0] / "memory" if len(fitting) == 1 else None


def _project_name(main: Path) -> str:
    """Name a repository as Claude Code does, which counts a character beyond U+FFFF twice."""
    path = unicodedata.normalize("NFC", str(main))
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", path)
