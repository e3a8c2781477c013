"""Printing. Results go to stdout and diagnostics to stderr, and neither can carry an escape or a CI command."""

import json
import sys
from typing import TextIO

import click

from memdraft.markdown.escape import for_terminal
from memdraft.model import Json

DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def say(text: str = "") -> None:
    _write(sys.stdout, for_terminal(text) + "\n")


def warn(text: str) -> None:
    _write(sys.stderr, for_terminal(text) + "\n")


def print_json(document: Json) -> None:
    """ASCII only, so that it arrives whole in any locale. Indented on a terminal."""
    text = json.dumps(document, indent=2 if sys.stdout.isatty() else None)
    _write(sys.stdout, text.replace("##[", "#\\u0023[") + "\n")


def print_diff(patch: bytes) -> None:
    text = for_terminal(patch.decode("utf-8", "replace"))
    if sys.stdout.isatty():
        click.echo("\n".join(click.style(line, fg=DIFF_COLOURS.get(line[:1])) for line in text.split("\n")), nl=False)
    else:
        _write(sys.stdout, text)


def show_progress(done: int, total: int) -> None:
    if total >= 300 and (done % 100 == 0 or done == total) and sys.stderr.isatty():
        line = f"Reading notes: {done} of {total}"
        _write(sys.stderr, f"\r{line if done < total else ' ' * len(line)}\r")


def _write(stream: TextIO, text: str) -> None:
    """A pipe gets UTF-8 whatever the locale; a terminal gets what it can show."""
    if stream.isatty():
        stream.write(text.encode(stream.encoding, "replace").decode(stream.encoding))
    else:
        stream.flush()
        stream.buffer.write(text.encode("utf-8", "replace"))
    stream.flush()
