"""Keep the results of pure functions from one run to the next, so that a plan works only on what is new.

A result is found by a hash of the function's name and all its arguments, so it cannot be stale. The memo holds
no argument. A result may hold the words of a memory, which were screened, but never those of the canon or the docs.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from memdraft.files.sealed import read_sealed, write_sealed

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

FILE = "memo"


class Memo:
    """Holds the results that a repository's cache has, and those that this run has used."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.used: dict[bytes, Any] = {}

    @cached_property
    def stored(self) -> dict[bytes, Any]:
        """Return the results of the last run that stored any."""
        return read_sealed(self.root, FILE) or {}

    def result(self, call: str, compute: Callable[[], Any]) -> Any:
        """Return the result of a call, and compute it only if it is new."""
        key = hashlib.sha256(call.encode("utf-8", "surrogatepass")).digest()[:16]
        if key not in self.used:
            self.used[key] = self.stored[key] if key in self.stored else compute()
        return self.used[key]


_OPEN: ContextVar[Memo | None] = ContextVar("memo", default=None)


@contextmanager
def open_memo(root: Path, *, store: bool) -> Iterator[None]:
    """Let memoized functions use a repository's memo. With `store`, it then keeps what they used and no more.

    Inside another such block, this does nothing.
    """
    if _OPEN.get():
        yield
        return
    memo = Memo(root)
    token = _OPEN.set(memo)
    try:
        yield
    finally:
        _OPEN.reset(token)
    if store and memo.used.keys() != memo.stored.keys():
        write_sealed(root, FILE, memo.used)


def memoized(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a pure function use the open memo. Its arguments must show whole in `repr`, and its result be plain data."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if not (memo := _OPEN.get()):
            return function(*arguments, **options)
        spelled = repr((function.__module__, function.__name__, arguments, options))
        return cast(Result, memo.result(spelled, lambda: function(*arguments, **options)))

    return call
