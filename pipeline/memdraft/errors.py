"""Define the exceptions that reach a user, each as one message and an exit code."""

from collections.abc import Iterable


class MemdraftError(Exception):
    """An input was refused, a check failed or an outside tool failed."""

    exit_code = 1


class ConfigError(MemdraftError):
    """Wrong usage or configuration."""

    exit_code = 2


class FileError(MemdraftError):
    """One file cannot be used. The message says what is wrong and the cure."""

    def __init__(self, path: str, message: str, line: int | None = None) -> None:
        super().__init__(f"{place(path, line)}: {message}")
        self.path, self.message, self.line = path, message, line


class ConcurrentUpdate(Exception):
    """Someone else changed the branch or the pull request during this run, which must plan again."""


def place(path: str, line: int | None) -> str:
    """Write a location as `path:line`, or as the path alone."""
    return f"{path}:{line}" if line else path


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest choice, or lists them all."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold()[:80], by_folded, n=1, cutoff=0.55)
    return f"Did you mean '{by_folded[nearest[0]]}'?" if nearest else f"Use one of: {', '.join(by_folded.values())}."
