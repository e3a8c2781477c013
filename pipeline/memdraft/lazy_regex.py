"""Compile regular expressions on first use.

Compiling them all at import takes longer than a cached run.
"""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str) -> None:
        self.source = source

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.source), name)
        setattr(self, name, value)
        return value


def lazy(source: str) -> re.Pattern[str]:
    """Return a pattern that compiles itself when it is first used."""
    return cast("re.Pattern[str]", _Lazy(source))
