"""Ask git what a missing path was renamed to."""

from functools import cached_property

from memdraft.project import Project
from memdraft.repository.file_listing import FileListing

MAX_COMMITS = 2000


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
