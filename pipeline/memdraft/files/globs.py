"""Match paths against globs, as rule files and `.gitignore` write them."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import dropwhile

MAX_CHOICES = 64


def covers(globs: Iterable[str], path: str) -> bool:
    """Tell whether a list of globs matches a path.

    A glob with no `/` matches at any depth, a folder covers all that is in it, and a later glob that
    starts with `!` excludes again.
    """
    parts, covered = path.removeprefix("./").strip("/").split("/"), False
    for glob in globs:
        includes = not glob.startswith("!")
        if includes != covered and any(_matches(steps, parts) for steps in _patterns(glob.lstrip("!"))):
            covered = includes
    return covered


def united(scopes: Sequence[Sequence[str]]) -> list[str]:
    """Join lists of globs into one. What a list without exclusions covers stays covered."""
    with_exclusions = [scope for scope in scopes if any(glob.startswith("!") for glob in scope)]
    plain = dict.fromkeys(glob for scope in scopes if scope not in with_exclusions for glob in scope)
    first = dict.fromkeys(glob for scope in with_exclusions for glob in scope if glob not in plain)
    return list(dropwhile(lambda glob: glob.startswith("!"), [*first, *plain]))


@lru_cache(maxsize=4096)
def _patterns(glob: str) -> list[list[str]]:
    """Return the steps of each pattern that a glob stands for. One with no `/` matches at any depth."""
    choices = (choice.rstrip("/") for choice in expand_braces(glob.strip()))
    anchored = (choice.removeprefix("./") if "/" in choice else f"**/{choice}" for choice in choices if choice)
    return [choice.lstrip("/").split("/") for choice in anchored]


def expand_braces(glob: str) -> list[str]:
    """Expand braces: `*.{ts,tsx}` gives two globs."""
    done, waiting = list[str](), [glob[:512]]
    while waiting and len(done) < MAX_CHOICES:
        text = waiting.pop()
        if braces := re.search(r"\{([^{}]*)\}", text):
            waiting += [text[: braces.start()] + part.strip() + text[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(text)
    return done


def _matches(steps: Sequence[str], parts: Sequence[str]) -> bool:
    """Tell whether a glob's steps match the start of a path, without backtracking."""
    positions = {0}
    for step in steps:
        if step == "**":
            positions = set(range(min(positions), len(parts) + 1))
            continue
        positions = {n + 1 for n in positions if n < len(parts) and _fits(parts[n], step)}
        if not positions:
            return False
    return True


def _fits(name: str, step: str) -> bool:
    """Tell whether one step of a glob matches a name. A folder may be called `[id]`."""
    return name == step or (("*" in step or "?" in step or "[" in step) and fnmatchcase(name, step))
