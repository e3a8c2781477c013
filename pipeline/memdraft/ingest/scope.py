"""Work out which files a note applies to, reading its globs as its own agent does.

Agents disagree on what a glob means, so each is rewritten into the one form that entries store and
`files.globs.covers` matches: Cursor's `*.py` becomes `./*.py`.
"""

from collections.abc import Iterable

from memdraft.markdown.front_matter import FrontMatter, split_commas
from memdraft.sources import source_of

EVERYTHING = {"*", "**", "**/*", "*.*", "**/*.*"}
KEYS = ("globs", "applyto", "paths")


def note_scope(path: str, package: str, header: FrontMatter) -> tuple[str, ...]:
    """Return the globs of the files that a note applies to, or none if it applies to all.

    A note in a package applies to nothing outside that package.
    """
    source = source_of(path)
    own_key = source.scope_key if source else ""
    if _ignores_globs(header, own_key):
        globs = []
    elif own_key:
        globs = _from_top(_globs(header.values.get(own_key, ())))
    else:
        globs = _written(header)
    excluded = [glob for glob in globs if glob.startswith("!")]
    if len(excluded) == len(globs) or EVERYTHING.intersection(globs):
        globs = ["**", *excluded] if excluded or package else []
    return tuple(dict.fromkeys(_in_package(glob, package) for glob in globs))


def written_scope(header: FrontMatter) -> tuple[str, ...]:
    """Return the globs as they are written, which is what version 0.1 stored and hashed."""
    globs = _written(header)
    return () if EVERYTHING.intersection(globs) else tuple(globs)


def _written(header: FrontMatter) -> list[str]:
    items = [item for key in KEYS for item in header.values.get(key, ())]
    return _globs([*items, *(item for item in header.values.get("scope", ()) if "*" in item)])


def _globs(items: Iterable[str]) -> list[str]:
    globs = dict.fromkeys(glob.strip("'\"`") for item in items for glob in split_commas(item))
    return [glob for glob in globs if glob not in ("", "null", "~")]


def _ignores_globs(header: FrontMatter, own_key: str) -> bool:
    """Tell whether a rule's mode makes its agent pass over its globs: Cursor's, Windsurf's or Kiro's."""
    if own_key == "filematchpattern":
        return header.text("inclusion").lower() != "filematch"
    always = header.text("alwaysapply").lower().partition("#")[0].strip() == "true"
    return (always and own_key in ("", "globs")) or (not own_key and header.text("trigger") == "always_on")


def _from_top(globs: list[str]) -> list[str]:
    """Rewrite globs in which `*` never reaches into a subfolder.

    A stored `src/*` covers the folders in `src` whole, so it gains `!src/*/*`. Such pairs go first,
    where they cannot exclude what another glob includes.
    """
    one_level = [glob for glob in globs if glob.endswith("/*") and "**" not in glob and glob[0] != "!"]
    pairs = [part for glob in sorted(one_level, key=lambda glob: glob.count("/")) for part in (glob, f"!{glob}/*")]
    return [*pairs, *(_anchored(glob) for glob in globs if glob not in one_level)]


def _anchored(glob: str) -> str:
    sign, pattern = _signed(glob)
    if "/" in pattern.rstrip("/") or pattern in EVERYTHING:
        return glob
    if pattern.startswith("**"):  # `**.py` is a common way to write `**/*.py`.
        return f"{sign}**/*{pattern.lstrip('*')}"
    return f"{sign}./{pattern}"


def _in_package(glob: str, package: str) -> str:
    """Put a package's folder before a glob, unless its writer already did."""
    sign, pattern = _signed(glob)
    relative = pattern.removeprefix("./").lstrip("/")
    if not package or relative.startswith(f"{package}/"):
        return glob
    at_any_depth = "/" not in pattern.rstrip("/") and pattern != "**"
    return f"{sign}{package}/**/{relative}" if at_any_depth else f"{sign}{package}/{relative}"


def _signed(glob: str) -> tuple[str, str]:
    return ("!", glob[1:]) if glob.startswith("!") else ("", glob)
