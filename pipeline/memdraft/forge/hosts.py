"""List the forges that memdraft knows, and open the one that `pr.forge` names."""

from memdraft.forge.github import GitHub
from memdraft.forge.protocol import Forge
from memdraft.project import Project

FORGES: dict[str, type[Forge]] = {
    "github": GitHub,
}


def open_forge(project: Project, remote_url: str) -> Forge | None:
    """Return the project's forge, or None under `pr.forge: git`, where only the branch is kept."""
    name = project.config.forge
    return None if name == "git" else FORGES[name](project, remote_url)
