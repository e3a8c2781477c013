"""Run the command line. A command parses its arguments, calls one function of `api` and prints the result.

A command's module is imported only when it runs, which keeps start-up short.
"""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any, NamedTuple

import click

from memdraft.cli import doc_bridge
from memdraft.cli.error_boundary import error_boundary, expect_json


class CommandRow(NamedTuple):
    """A command's row in the table below."""

    module: str
    """The module of this package that defines it, as a function of the command's name."""
    summary: str


GROUPS = {
    "Pipeline": {
        "init": CommandRow("init", "Write a configuration and the empty canon."),
        "ingest": CommandRow("memories", "Split the notes into single memories."),
        "classify": CommandRow("memories", "Give each memory a kind and a route."),
        "promote": CommandRow("promote", "Draft the best memories as edits to the canon."),
        "review": CommandRow("review", "Accept, edit or reject the draft, entry by entry."),
        "apply": CommandRow("changes", "Write the current draft into the working tree."),
        "export": CommandRow("export", "Write the canon to the files that agents load."),
        "check": CommandRow("check", "Fail on an unsafe note or a malformed entry."),
        "reopen": CommandRow("pull_request", "Let a rejected memory be proposed again."),
    },
    "Canon": {
        "status": CommandRow("status", "Show the canon's size, what waits and what needs a person."),
        "retire": CommandRow("upkeep", "Move an entry to its archive."),
        "move": CommandRow("upkeep", "Move an entry to another file or section."),
        "restore": CommandRow("upkeep", "Bring an entry back from its archive."),
        "merge": CommandRow("upkeep", "Join two entries into one."),
        "resolve": CommandRow("upkeep", "Settle git's conflicts in the canon by entry id."),
        "decay": CommandRow("upkeep", "Propose unused entries as dormant, then for the archive."),
        "playbook": CommandRow("playbook", "Draft or export principles and runbooks."),
    },
    "Recall": {
        "search": CommandRow("recall", "Search the canon, the notes and the archives."),
        "why": CommandRow("recall", "Show what the canon says about a file or an entry."),
        "facts": CommandRow("recall", "Show what is true now, or was before."),
        "brief": CommandRow("recall", "Print the page to start work with."),
        "mcp": CommandRow("mcp", "Serve agents over MCP."),
    },
    "Working memory": {
        "remember": CommandRow("working_memory", "Write a note, and say where it will be proposed."),
        "forget": CommandRow("working_memory", "Move a note to the archive."),
        "handoff": CommandRow("working_memory", "Leave the goal and next step for the next brief."),
        "consolidate": CommandRow("working_memory", "Tidy the active context and old daily notes."),
    },
}
COMMANDS = {name: row for commands in GROUPS.values() for name, row in commands.items()}
EXAMPLES = {
    "memdraft promote": "see what the notes would add to the canon",
    "memdraft apply": "write that into the working tree",
    "memdraft promote --pr": "or open it as a draft pull request",
    "memdraft brief --changed": "read what is known about the files being changed",
}


def _set_up_interpreter() -> None:
    """Restart Python in UTF-8 mode if need be, so that file names mean what they mean to git, and calm the collector.

    A run builds many small objects and few cycles. Looking for cycles would take a third of its time, and at the
    exit it would free nothing that is still wanted.
    """
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(500_000, 50, 100)
    atexit.register(gc.freeze)


class Commands(click.Group):
    """The group of all commands."""

    def main(self, args: Any = None, *rest: Any, **options: Any) -> Any:
        """Run a command line. Without `args` it is the process's own, and the interpreter is set up for it."""
        if args is None:
            _set_up_interpreter()
        return super().main(args, *rest, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the options before the command's name, and report a wrong one as any other refusal."""
        expect_json(ctx, args)
        with error_boundary(ctx):
            return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the commands' names."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import a command's module and return the command."""
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"memdraft.cli.{COMMANDS[cmd_name].module}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Find the command, or suggest the nearest name."""
        args = doc_bridge.translated(args)
        expect_json(ctx, args)
        if args[0] == "memory" and not ctx.resilient_parsing:
            ctx.fail("Use `memory ingest`, `memory classify` or `memory promote`.")
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from memdraft.errors import suggestion

            ctx.fail(f"No such command '{args[0]}'. {suggestion(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands in `--help` by group, and then the examples."""
        for title, rows in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(11), row.summary) for name, row in rows.items()])
        with formatter.section("Examples"):
            formatter.write_dl(list(EXAMPLES.items()))

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and turn any exception into a message."""
        with error_boundary(ctx):
            return super().invoke(ctx)


@click.group("memdraft", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C", "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False), help="Start in this folder."
)
@click.version_option(package_name="memdraft")
def main(folder: str | None) -> None:
    """Turn coding agents' notes into reviewed edits to the team's Markdown canon."""
