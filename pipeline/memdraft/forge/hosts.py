"""List the forges that memdraft knows, and choose the one for a git remote."""

from memdraft.forge.github import GitHub
from memdraft.forge.protocol import Forge
from memdraft.project import Project

FORGES: dict[str, type[Forge]] = {
    "github": GitHub,
}
DEFAULT = "github"
"""A GitHub Enterprise host can have any name, so a remote that no forge recognizes is taken for one."""


def open_forge(project: Project, remote_url: str) -> Forge:
    """Return the first forge that recognizes the remote's URL, or else the default."""
    for forge in FORGES.values():
        if forge.recognizes(remote_url):
            return forge(project, remote_url)
    return FORGES[DEFAULT](project, remote_url)
