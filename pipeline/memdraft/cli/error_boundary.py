"""Turn every exception into a message and an exit code, in this one place."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from memdraft.errors import MemdraftError


@contextmanager
def error_boundary() -> Iterator[None]:
    """Catch what the block raises, print it and exit. MEMDRAFT_DEBUG lets the traceback through."""
    try:
        yield
        sys.stdout.flush()
    except (click.ClickException, click.exceptions.Exit):
        raise
    except (KeyboardInterrupt, click.Abort):
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        if os.environ.get("MEMDRAFT_DEBUG"):
            raise
        from memdraft.cli.output import warn

        warn(f"error: {_message(error)}")
        sys.exit(error.exit_code if isinstance(error, MemdraftError) else 1)


def _message(error: Exception) -> str:
    if isinstance(error, MemdraftError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'output'}: {error.strerror}. Mend that, and run again."
    return f"memdraft met a fault of its own ({type(error).__name__}). Set MEMDRAFT_DEBUG=1 for details to report."
