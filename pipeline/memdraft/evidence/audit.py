"""The paths that the canon's entries cite, checked against the repository."""

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.evidence.paths import Citation, Evidence
from memdraft.evidence.renames import Renames
from memdraft.ingest.citations import references, with_plain_links
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.screen import screen


def citations(evidence: Evidence, entry: Entry) -> list[Citation]:
    """Its scope is no citation: a rule may be for files that are yet to be written."""
    text = with_plain_links(entry.visible, entry.file)
    return evidence.check([path for path in references(text) if path not in entry.scope], entry.file, text)


def dead_citations(project: Project, canon: Canon) -> list[Problem]:
    evidence = Evidence(project)
    cited = [(entry, found) for entry in canon.entries for found in citations(evidence, entry)]
    dead = [(entry, found) for entry, found in cited if found.state == "missing"]
    renames = Renames(project, evidence.listing)
    return [
        Problem(entry.file, entry.first, screen(_message(entry, found, renames.new_path(found.path))).text)
        for entry, found in dead
    ]


def _message(entry: Entry, found: Citation, new_path: str) -> str:
    if new_path:
        return f'"{entry.title}" cites `{found.reference}`, which was renamed to `{new_path}`. Correct the path.'
    cure = f"Correct the path, or run `memdraft retire {entry.id}`."
    return f'"{entry.title}" cites `{found.reference}`, which is not in the repository. {cure}'
