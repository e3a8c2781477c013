"""Write the merged canon in the formats of other tools.

To add a format, write a module with the members of `Format`, and name it in `FORMATS`.
"""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from memdraft.canon.store import Canon
from memdraft.model import Json

FORMATS = {
    "okf": "memdraft.export.okf",
}
"""The module of each format, which is imported only when it is used."""


class Format(Protocol):
    """What the module of a format provides."""

    FOLDER: str
    """The default folder, from the repository's root. memdraft makes git ignore it."""

    def render(self, canon: Canon, project_name: str) -> tuple[dict[str, bytes], list[Json]]:
        """Return the files by name, and a row that describes each exported entry."""

    def write(self, folder: Path, files: dict[str, bytes]) -> None:
        """Replace the last export in the folder, and leave every other file alone."""


def load_format(name: str) -> Format:
    """Import the module of a format."""
    return cast(Format, import_module(FORMATS[name]))
