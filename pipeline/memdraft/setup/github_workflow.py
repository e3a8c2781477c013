"""Make the GitHub Actions workflow that `init --github` writes."""

import json
import re
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from memdraft.forge.remote_url import GITHUB, address_of
from memdraft.git import ask_git
from memdraft.ingest.find_notes import Note, find_notes, note_places
from memdraft.model import Json
from memdraft.project import Project

WORKFLOW = ".github/workflows/memdraft.yml"
PLACEHOLDER = "REPLACE__OWNER/memdraft@REPLACE__COMMIT"
"""No GitHub account can have this name, so a workflow that is left as it is runs nobody's code."""


def workflow_files(project: Project) -> dict[str, bytes]:
    """Return the workflow by its path, filled in with this project's branches."""
    config = project.config
    values = {
        "__ACTION__": _action_address(project)
        or f"{PLACEHOLDER} # Replace with the repository and commit of memdraft.",
        "__BRANCH__": _quoted(config.branch),
        "__BRANCH_PATTERN__": _quoted(re.sub(r"[+!]", r"\\\g<0>", config.branch)),
        "__BASE__": _quoted(config.base) if config.base else "github.event.repository.default_branch",
    }
    text = resources.files(__package__).joinpath("workflow.yml").read_text("utf-8")
    for name, value in values.items():
        text = text.replace(name, value)
    return {WORKFLOW: text.encode()}


def workflow_warnings(project: Project) -> list[str]:
    """List what would stop the workflow from working: ignored notes, or no address for the action."""
    warnings = [
        f"git ignores {place}, so CI will find no notes there. Commit them, or run "
        "`memdraft promote --pr --include-untracked` on the machine that has them."
        for place in _ignored_places(project)
    ]
    if not _action_address(project):
        warnings.append(
            f"{WORKFLOW} is not ready: this memdraft was not installed from GitHub, so its address is not known. "
            f"Replace {PLACEHOLDER}, in both places, with the repository and commit that hold memdraft."
        )
    return warnings


def _quoted(text: str) -> str:
    """Quote a string so that both YAML and a workflow expression read it."""
    return "'" + text.replace("'", "''") + "'"


def _ignored_places(project: Project) -> list[str]:
    """List the files and folders of notes that git ignores altogether."""
    found: dict[str, list[str]] = {place: [] for place in note_places(project.config)}
    for note in find_notes(project.tree, project.config):
        if isinstance(note, Note):
            found.setdefault(note.place, []).append(note.path)
    ignored = []
    for place, notes in found.items():
        probes = notes[:50] or [place if place.endswith(".md") else f"{place}/note.md".lstrip("/")]
        in_use = notes or place in project.config.ingest_dirs
        if in_use and len(_ask_git(project, "check-ignore", "--", *probes).splitlines()) == len(probes):
            ignored.append(place)
    return ignored


def _action_address(project: Project) -> str:
    """Return the `uses:` value for the commit that memdraft was installed from, if that is on GitHub."""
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
    host, _, name = address_of(url, project.root).partition("/")
    return f"{name}@{commit}" if host == GITHUB and commit else ""


def installed_from() -> Json:
    """Return the installer's record of where memdraft came from (PEP 610)."""
    try:
        return dict(json.loads(metadata.distribution("memdraft").read_text("direct_url.json") or "{}"))
    except (metadata.PackageNotFoundError, ValueError):
        return {}


def _ask_git(project: Project, *arguments: str) -> str:
    """Return git's output, or an empty string if it fails or the folder is not a repository's root."""
    if not (project.root / ".git").exists():
        return ""
    return (ask_git(project.root, project.config.timeout, *arguments) or "").strip()
