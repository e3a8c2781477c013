"""The paths that the canon's entries cite, checked against the repository."""

from pathlib import Path

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.evidence.paths import Citation, Evidence
from memdraft.ingest.citations import references, with_plain_links
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.screen import screen

MAX_COMMITS = 2000


def citations(evidence: Evidence, entry: Entry) -> list[Citation]:
    """Its scope is no citation: a rule may be for files that are yet to be written."""
    text = with_plain_links(entry.visible, entry.file)
    return evidence.check([path for path in references(text) if path not in entry.scope], entry.file, text)


def dead_citations(project: Project, canon: Canon) -> list[Problem]:
    evidence = Evidence(project)
    cited = [(entry, found) for entry in canon.entries for found in citations(evidence, entry)]
    dead = [(entry, found) for entry, found in cited if found.state == "missing"]
    renames = _renames(project) if dead else []
    return [
        Problem(entry.file, entry.first, screen(_message(entry, found, _new_path(found.path, renames, evidence))).text)
        for entry, found in dead
    ]


def _message(entry: Entry, found: Citation, new_path: str) -> str:
    if new_path:
        return f'"{entry.title}" cites `{found.reference}`, which was renamed to `{new_path}`. Correct the path.'
    cure = f"Correct the path, or run `memdraft retire {entry.id}`."
    return f'"{entry.title}" cites `{found.reference}`, which is not in the repository. {cure}'


def _new_path(path: str, renames: list[tuple[str, str]], evidence: Evidence) -> str:
    """Follow a file, or a folder by its files, through each rename. The path may be cited from within a package."""
    current = path
    for old, new in renames:
        if old == current or (current == path and old.endswith(f"/{path}")):
            current = new
        elif old.startswith(f"{current}/") and new.endswith(inside := old[len(current) :]):
            current = current if evidence.listing.has(current) else new.removesuffix(inside)
    return current if current != path and evidence.listing.has(current) else ""


def _renames(project: Project) -> list[tuple[str, str]]:
    """Oldest first, and those not yet committed last."""
    options = ("--find-renames", "--diff-filter=R", "--name-status", "-z")
    log = _git(project.root, project.config.timeout, "log", "--reverse", "--format=", f"-{MAX_COMMITS}", *options)
    fields = (log + _git(project.root, project.config.timeout, "diff", *options, "HEAD", "--")).split("\0")
    return list(zip(fields[1::3], fields[2::3], strict=False))


def _git(root: Path, timeout: int, *arguments: str) -> str:
    """Nothing without git or without history: the new name is only a hint."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", *arguments], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode("utf-8", "replace")
