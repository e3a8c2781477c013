"""Check the notes and the canon for faults: `check`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memdraft.api.memories import NotesRead, read_memories
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.forge.github_actions import files_url
from memdraft.ingest.find_notes import safe_path
from memdraft.markdown.escape import for_github
from memdraft.markdown.inline import counted
from memdraft.model import Json, Progress
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project
from memdraft.pull_request.body import Body
from memdraft.pull_request.proposal import proposals_of
from memdraft.tree import is_under
from memdraft.upkeep.check import Report
from memdraft.upkeep.check import check as find_faults

MAX_LISTED = 100


class Checked(NamedTuple):
    """The faults that were found, and whether they fail the check."""

    project: Project
    reading: NotesRead
    report: Report
    ok: bool

    def verdict(self) -> str:
        """Count the errors and the warnings in one line."""
        return f"{counted(len(self.report.errors), 'error')}, {counted(len(self.report.warnings), 'warning')}."

    def job_summary(self) -> str:
        """Return the page for a CI job: the faults, and what would be proposed."""
        project = self.project
        faults = [*self.report.errors, *self.report.warnings][:MAX_LISTED]
        lines = [f"- {for_github(str(fault))[:1000]}" for fault in faults]
        parts = [f"# memdraft check: {self.verdict()}", "\n".join(lines)]
        with suppress(FileError):  # It is already among the errors.
            canon = Canon(project.tree, project.config)
            plan = plan_promotion(project, canon, self.reading.memories, project.config.limit)
            parts += ["# What would be proposed", Body(proposals_of(plan), plan.items, files_url()).preview()]
        return "\n\n".join(filter(None, parts))

    def to_json(self) -> Json:
        """Return the document that `check --json` prints."""
        return {
            "ok": self.ok,
            "errors": [problem.to_json() for problem in self.report.errors],
            "warnings": [problem.to_json() for problem in self.report.warnings],
            "findings": [finding._asdict() for finding in self.report.findings],
        }


def check(project: Project, *, strict: bool = False, only: Sequence[str] = (), progress: Progress = None) -> Checked:
    """Find unsafe or unreadable notes and malformed entries. With `strict`, a warning fails the check too.

    `only` names the files or folders whose faults count; by default all do.
    """
    reading = read_memories(project, progress=progress)
    report = find_faults(project, reading)
    if only:
        report = _within(report, [_shown_path(project, path) for path in only])
    failed = report.errors or (strict and report.warnings)
    return Checked(project, reading, report, ok=not failed)


def _shown_path(project: Project, path: str) -> str:
    """Return a path, given from the repository's root, as a report would name it."""
    if not os.path.lexists(project.root / path):
        raise FileError(path, "there is no such file. Give its path from the repository's root.")
    relative = os.path.relpath(project.root / path, project.root).replace(os.sep, "/")
    return safe_path(relative)


def _within(report: Report, paths: list[str]) -> Report:
    def is_named(path: str) -> bool:
        return any(named == "." or is_under(path, named) for named in paths)

    return Report(
        [error for error in report.errors if is_named(error.path)],
        [warning for warning in report.warnings if is_named(warning.path)],
        [finding for finding in report.findings if is_named(finding.path)],
    )
