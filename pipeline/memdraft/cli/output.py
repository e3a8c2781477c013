"""Print results to stdout and diagnostics to stderr, with terminal escapes and CI commands made harmless."""

import json
import sys
from typing import TYPE_CHECKING, TextIO

import click

from memdraft.cli.error_boundary import OWES_JSON
from memdraft.errors import place
from memdraft.markdown.escape import for_terminal
from memdraft.model import Json

if TYPE_CHECKING:
    from memdraft.api.memories import NotesRead

DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def say(text: str = "") -> None:
    """Print a line to stdout."""
    _write(sys.stdout, for_terminal(text) + "\n")


def warn(text: str) -> None:
    """Print a line to stderr."""
    _write(sys.stderr, for_terminal(text) + "\n")


def print_json(document: Json) -> None:
    """Print a document as ASCII, so that it arrives whole in any locale. A terminal gets it indented."""
    if context := click.get_current_context(silent=True):
        context.meta[OWES_JSON] = False
    text = json.dumps(document, indent=2 if sys.stdout.isatty() else None)
    _write(sys.stdout, text.replace("##[", "#\\u0023[") + "\n")


def print_diff(patch: bytes) -> None:
    """Print a diff, in colour on a terminal."""
    text = for_terminal(patch.decode("utf-8", "replace"))
    if sys.stdout.isatty():
        lines = [click.style(line, fg=DIFF_COLOURS.get(line[:1])) for line in text.split("\n")]
        click.echo("\n".join(lines), nl=False)
    else:
        _write(sys.stdout, text)


def show_progress(done: int, total: int) -> None:
    """Show how many notes have been read, on a terminal and in a long run only."""
    if total >= 300 and (done % 100 == 0 or done == total) and sys.stderr.isatty():
        line = f"Reading notes: {done} of {total}"
        _write(sys.stderr, f"\r{line if done < total else ' ' * len(line)}\r")


def report_reading(reading: "NotesRead") -> None:
    """Name each note that was unsafe, too long or unreadable, and exit with 1 if one was unreadable."""
    from memdraft.api.memories import reading_warnings

    for warning in reading_warnings(reading):
        warn(f"warning: {warning}")
    for problem in reading.problems:
        warn(f"error: {problem}")
    if reading.problems:
        sys.exit(1)


def report_problems(document: Json) -> None:
    """Name each file in a document's `problems`, and exit with 1 if there is one."""
    for problem in document["problems"]:
        warn(f"error: {place(problem['path'], problem.get('line'))}: {problem['message']}")
    if document["problems"]:
        sys.exit(1)


def _write(stream: TextIO, text: str) -> None:
    """Write UTF-8 to a pipe whatever the locale, and to a terminal what it can show."""
    if stream.isatty():
        stream.write(text.encode(stream.encoding, "replace").decode(stream.encoding))
    else:
        stream.flush()
        stream.buffer.write(text.encode("utf-8", "replace"))
    stream.flush()
