"""Globs as rule files and `.gitignore` write them."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

MAX_CHOICES = 64


def covers(globs: Iterable[str], path: str) -> bool:
    """Whether a scope takes in a path. A glob with no `/` matches at any depth, a folder covers all that is in it,
    and a later glob that starts with `!` takes back."""
    parts, covered = path.removeprefix("./").strip("/").split("/"), False
    for glob in globs:
        if covered == glob.startswith("!") and any(_matches(steps, parts) for steps in _patterns(glob.lstrip("!"))):
            covered = not covered
    return covered


@lru_cache(maxsize=4096)
def _patterns(glob: str) -> list[list[str]]:
    choices = (choice.rstrip("/") for choice in _expanded(glob.strip()))
    anchored = (choice.removeprefix("./") if "/" in choice else f"**/{choice}" for choice in choices if choice)
    return [choice.lstrip("/").split("/") for choice in anchored]


def _expanded(glob: str) -> list[str]:
    """`*.{ts,tsx}` is two globs."""
    done, waiting = list[str](), [glob[:512]]
    while waiting and len(done) < MAX_CHOICES:
        text = waiting.pop()
        if braces := re.search(r"\{([^{}]*)\}", text):
            waiting += [text[: braces.start()] + part.strip() + text[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(text)
    return done


def _matches(steps: Sequence[str], parts: Sequence[str]) -> bool:
    """Whether the steps match the start of the path. All positions advance together, so nothing backtracks."""
    positions = {0}
    for step in steps:
        if step == "**":
            positions = set(range(min(positions), len(parts) + 1))
        elif not (positions := {n + 1 for n in positions if n < len(parts) and _fits(parts[n], step)}):
            return False
    return True


def _fits(name: str, step: str) -> bool:
    """A folder may be called `[id]`."""
    return name == step or (("*" in step or "?" in step or "[" in step) and fnmatchcase(name, step))
