"""Turn coding agents' notes into reviewed edits to a Markdown canon.

The commands and the names in `__all__` are the public interface. Every submodule is internal.
"""

from typing import TYPE_CHECKING

__all__ = [
    "Applied",
    "Brief",
    "Change",
    "Hit",
    "MemdraftError",
    "Plan",
    "SearchResult",
    "apply",
    "brief",
    "plan",
    "search",
]

if TYPE_CHECKING:
    from memdraft.errors import MemdraftError
    from memdraft.library import Applied, Brief, Change, Hit, Plan, SearchResult, apply, brief, plan, search
else:

    def __getattr__(name):
        """Import a public name on first use, so that the command line does not pay for it."""
        if name not in __all__:
            raise AttributeError(f"module 'memdraft' has no attribute {name!r}")
        from memdraft import library

        return getattr(library, name)

    def __dir__():
        """List the public names too, although they are not imported yet."""
        return sorted({*globals(), *__all__})
