"""Print results to stdout and diagnostics to stderr, with terminal escapes and CI commands made harmless."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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


def say_on_stderr(text: str) -> None:
    """Print a line to stderr."""
    _write(sys.stderr, for_terminal(text) + "\n")


def print_warnings(*warnings: object) -> None:
    """Print each warning to stderr."""
    for warning in warnings:
        say_on_stderr(f"warning: {warning}")


def print_errors(*errors: object) -> None:
    """Print each error to stderr."""
    for error in errors:
        say_on_stderr(f"error: {error}")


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


class _StatusLine:
    """The last line of a terminal, which says what a run is doing and is wiped before the result is printed."""

    task = ""
    shown = ""

    def show(self, text: str) -> None:
        """Write over the line. Anything but a terminal gets nothing."""
        if text != self.shown and sys.stderr.isatty():
            _write(sys.stderr, f"\r{text.ljust(len(self.shown))}\r")
            self.shown = text


_STATUS = _StatusLine()


@contextmanager
def status_line(task: str) -> Iterator[None]:
    """Name a task on the terminal for as long as the block runs, whenever no notes are being counted."""
    _STATUS.task = f"{task}..."
    _STATUS.show(_STATUS.task)
    try:
        yield
    finally:
        _STATUS.task = ""
        _STATUS.show("")


def show_progress(done: int, total: int) -> None:
    """Show on a terminal how many notes have been read, in at most a hundred steps or so."""
    if done == total:
        _STATUS.show(_STATUS.task)
    elif done % (total // 100 or 1) == 0:
        _STATUS.show(f"Reading notes: {done} of {total}")


def report_reading(reading: "NotesRead") -> None:
    """Name each note that was unsafe, too long or unreadable, and exit with 1 if one was unreadable."""
    from memdraft.api.memories import reading_warnings

    report_messages(reading_warnings(reading), list(map(str, reading.problems)))


def report_messages(warnings: Sequence[str], errors: Sequence[str]) -> None:
    """Print warnings and errors, and exit with 1 if there is an error."""
    print_warnings(*warnings)
    print_errors(*errors)
    if errors:
        sys.exit(1)


def report_problems(document: Json) -> None:
    """Name each file in a document's `problems`, and exit with 1 if there is one."""
    report_messages([], [f"{place(row['path'], row.get('line'))}: {row['message']}" for row in document["problems"]])


def _write(stream: TextIO, text: str) -> None:
    """Write UTF-8 to a pipe whatever the locale, and to a terminal what it can show."""
    if stream.isatty():
        stream.write(text.encode(stream.encoding, "replace").decode(stream.encoding))
    else:
        stream.flush()
        stream.buffer.write(text.encode("utf-8", "replace"))
    stream.flush()
