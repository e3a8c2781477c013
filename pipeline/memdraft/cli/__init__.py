"""The command line. A command's module is imported only when it runs, which keeps start-up short."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from memdraft.cli.boundary import error_boundary

# Each command is the function `command` of the module of its name.
GROUPS = {
    "Pipeline": {
        "init": "Write a configuration and the empty canon.",
        "ingest": "Split the notes into single memories.",
        "classify": "Give each memory a kind and a route.",
        "promote": "Draft the best memories as edits to the canon.",
        "review": "Accept, edit or reject the draft, entry by entry.",
        "apply": "Write the current draft into the working tree.",
        "check": "Fail on an unsafe note or a malformed entry.",
        "reopen": "Let a rejected memory be proposed again.",
    },
    "Canon": {
        "retire": "Move an entry to its archive.",
        "move": "Move an entry to another file or section.",
        "restore": "Bring an entry back from its archive.",
        "decay": "Propose unused entries as dormant, then for the archive.",
        "playbook": "Draft or export principles and runbooks.",
    },
    "Recall": {
        "search": "Search the canon, the notes and the archives.",
        "why": "Show what the canon says about a file or an entry.",
        "facts": "Show what is true now, or was before.",
        "brief": "Print the page to start work with.",
        "mcp": "Serve agents over MCP.",
    },
    "Working memory": {
        "remember": "Write a note, and say where it will be proposed.",
        "handoff": "Leave the goal and next step for the next brief.",
        "consolidate": "Tidy the active context and old daily notes.",
    },
}
COMMANDS = {name: summary for commands in GROUPS.values() for name, summary in commands.items()}
EXAMPLES = {
    "memdraft promote": "see what the notes would add to the canon",
    "memdraft apply": "write that into the working tree",
    "memdraft promote --pr": "or open it as a draft pull request",
    "memdraft brief --changed": "read what is known about the files being changed",
}


class Commands(click.Group):
    def main(self, args: Any = None, *rest: Any, **options: Any) -> Any:
        """File names and arguments are UTF-8 in any locale, as they are to git. Python agrees only on a restart."""
        if args is None and sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        return super().main(args, *rest, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"memdraft.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from memdraft.errors import suggestion

            ctx.fail(f"No such command '{args[0]}'. {suggestion(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, rows in (*GROUPS.items(), ("Examples", EXAMPLES)):
            with formatter.section(title):
                formatter.write_dl([(name.ljust(11), text) for name, text in rows.items()])

    def invoke(self, ctx: click.Context) -> Any:
        with error_boundary():
            return super().invoke(ctx)


@click.group("memdraft", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C", "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False), help="Start in this folder."
)
@click.version_option(package_name="memdraft")
def main(folder: str | None) -> None:
    """Turn coding agents' notes into reviewed edits to the team's Markdown canon."""
