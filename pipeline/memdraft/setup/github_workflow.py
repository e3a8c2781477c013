"""The workflow file that `init --github` writes."""

import json
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from memdraft.errors import MemdraftError
from memdraft.forge.github import repository_of
from memdraft.git import open_git
from memdraft.ingest.find_notes import note_places
from memdraft.model import Json
from memdraft.project import Project
from memdraft.tree import MARKDOWN

WORKFLOW = ".github/workflows/memdraft.yml"
PLACEHOLDER = "REPLACE__OWNER/memdraft@REPLACE__COMMIT"
"""No GitHub account can have this name, so a workflow that is left as it is runs nobody's code."""


def workflow_files(project: Project) -> dict[str, bytes]:
    config = project.config
    values = {
        "__ACTION__": _action(project) or f"{PLACEHOLDER} # Replace with the repository and commit of memdraft.",
        "__BRANCH__": _literal(config.branch),
        "__BASE__": _literal(config.base) if config.base else "github.event.repository.default_branch",
    }
    text = resources.files(__package__).joinpath("workflow.yml").read_text("utf-8")
    for name, value in values.items():
        text = text.replace(name, value)
    return {WORKFLOW: text.encode()}


def workflow_warnings(project: Project) -> list[str]:
    warnings = [
        f"git ignores {place}, so CI will find no notes there. Commit them, or run "
        "`memdraft promote --pr --include-untracked` on the machine that has them."
        for place in _ignored_places(project)
    ]
    if not _action(project):
        warnings.append(
            f"{WORKFLOW} is not ready: this memdraft was not installed from GitHub, so its address is not known. "
            f"Replace {PLACEHOLDER}, in both places, with the repository and commit that hold memdraft."
        )
    return warnings


def _literal(text: str) -> str:
    """A string for YAML and for an expression alike."""
    return "'" + text.replace("'", "''") + "'"


def _ignored_places(project: Project) -> list[str]:
    ignored = []
    for _, place in note_places(project.config):
        notes = [path for path in project.tree.files(place) if path.endswith(MARKDOWN)]
        probes = notes[:50] or [place if place.endswith(".md") else f"{place}/note.md".lstrip("/")]
        in_use = notes or place in project.config.ingest_dirs
        if in_use and len(_ask_git(project, "check-ignore", "--", *probes).splitlines()) == len(probes):
            ignored.append(place)
    return ignored


def _action(project: Project) -> str:
    """The `uses:` of the very commit that this copy was installed from, if that is known to be on GitHub."""
    source = installed_from()
    url, commit = source.get("url", ""), source.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:"):
        checkout = project._replace(root=Path(url2pathname(urlsplit(url).path)).resolve())
        if not (checkout.root / "action.yml").is_file():
            return ""
        if checkout.root.is_relative_to(project.root) and not _ask_git(project, "check-ignore", str(checkout.root)):
            return "./" + "/".join(checkout.root.relative_to(project.root).parts)
        url = _ask_git(checkout, "config", "--get", "remote.origin.url")
        commit = commit or _ask_git(checkout, "merge-base", "HEAD", "origin/HEAD")
    host, _, name = repository_of(url).partition("/")
    return f"{name}@{commit}" if host == "github.com" and commit else ""


def installed_from() -> Json:
    """What the installer recorded (PEP 610)."""
    try:
        return dict(json.loads(metadata.distribution("memdraft").read_text("direct_url.json") or "{}"))
    except (metadata.PackageNotFoundError, ValueError):
        return {}


def _ask_git(project: Project, *arguments: str) -> str:
    try:
        with open_git(project) as git:
            return git.answer(*arguments)
    except MemdraftError:
        return ""
