"""Turn every exception into a message and an exit code, in this one place."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from memdraft.errors import MemdraftError

OWES_JSON = "memdraft.owes_json"
"""The key in click's `Context.meta` that is true from `--json` until a document is printed."""


@contextmanager
def error_boundary(context: click.Context) -> Iterator[None]:
    """Catch what the block raises, print it and exit. MEMDRAFT_DEBUG lets the traceback through."""
    try:
        yield
        sys.stdout.flush()
    except click.exceptions.Exit:
        raise
    except click.ClickException as error:
        _print_refusal(context, error.format_message(), error.exit_code)
        raise
    except (KeyboardInterrupt, click.Abort):
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        if os.environ.get("MEMDRAFT_DEBUG"):
            raise
        from memdraft.cli.output import print_errors

        print_errors(_message(error))
        code = error.exit_code if isinstance(error, MemdraftError) else 1
        _print_refusal(context, _message(error), code)
        sys.exit(code)


def expect_json(context: click.Context, arguments: list[str]) -> None:
    """Note whether a command line asks for JSON. It is read as it stands, since it may not parse."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    context.meta[OWES_JSON] = "--json" in options


def _print_refusal(context: click.Context, message: str, code: int) -> None:
    """Print an error as the run's one JSON document, if one was asked for and none has been printed."""
    if context.meta.get(OWES_JSON):
        from memdraft.cli.output import print_json

        with suppress(OSError):  # The message is on stderr too.
            print_json({"ok": False, "error": {"message": message, "exitCode": code}})


def _message(error: Exception) -> str:
    if isinstance(error, MemdraftError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'output'}: {error.strerror}. Mend that, and run again."
    return f"memdraft met a fault of its own ({type(error).__name__}). Set MEMDRAFT_DEBUG=1 for details to report."
