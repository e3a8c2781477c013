"""Reading the notes for a command, and the reports that several commands print."""

import sys
from collections.abc import Sequence

import click

from memdraft.canon.entry import entry_from_text
from memdraft.cli.output import show_progress, warn
from memdraft.errors import FileError
from memdraft.ingest.find_notes import MAX_RUN
from memdraft.model import MAX_FACT, Change
from memdraft.project import Project
from memdraft.reading import NotesRead, read_external, read_notes
from memdraft.screen import screen


def read(project: Project, external: str | None = None, *, store: bool = True) -> NotesRead:
    if external is None:
        return read_notes(project, store=store, progress=show_progress)
    name = "standard input" if external == "-" else external
    with click.open_file(external, "rb") as file:
        data = file.read(MAX_RUN + 1)
    if len(data) > MAX_RUN:
        raise FileError(name, "the input is over 64 MiB. Give it in parts.")
    return read_external(name, data, project.config)


def finish(reading: NotesRead) -> None:
    """Name what was unsafe, too long or unreadable. A file that could not be read makes the exit code 1."""
    for finding in reading.findings:
        cure = f"Remove it, or if it is harmless add '{finding.fingerprint}' to screen.allow."
        warn(f"warning: {finding.path}:{finding.line}: withheld as unsafe ({finding.rule}). {cure}")
    for place in dict.fromkeys(item.place for item in reading.memories if item.origin.shape == "over-long"):
        warn(f"warning: {place}: this block is too long for one memory ({MAX_FACT:,} characters). Shorten it.")
    for problem in reading.problems:
        warn(f"error: {problem}")
    if reading.problems:
        sys.exit(1)


def screened_diff(project: Project, patch: bytes) -> str:
    """A line of the canon may hold a secret that a person typed."""
    return screen(patch.decode("utf-8", "replace").replace("\r\n", "\n"), project.config.allow).text


def receipts(changes: Sequence[Change]) -> str:
    """One line a change: its type, title, place and reason."""
    return "\n".join(map(_receipt, changes))


def _receipt(change: Change) -> str:
    entry = entry_from_text(change.text)
    sort = entry.type or ("process" if entry.value("kind") == "procedure" else "model" if entry.is_page else "entry")
    verb = "" if change.op == "add" else f"{change.op} "
    place = change.file if entry.is_page else f"{change.file} § {change.section}"
    way = {"retire": "← ", "mark": "in "}.get(change.op, "→ ")
    return f"- {verb}[{sort}] {change.title} {way}{place}" + (f" ({change.reason})" if change.reason else "")
