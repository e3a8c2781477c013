"""Write a unified diff that `git apply` accepts, whatever the files' line ends and encoding."""

import difflib
import io
from collections.abc import Iterator


def file_patch(path: str, old: bytes | None, new: bytes | None) -> bytes:
    """Return the diff of one file. None stands for a file that does not exist."""
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    header = [f"diff --git {before} {after}"]
    if old is None or new is None:
        header.append(f"{'new' if old is None else 'deleted'} file mode 100644")
    header += [f"--- {'/dev/null' if old is None else before}", f"+++ {'/dev/null' if new is None else after}", ""]
    return "\n".join(header).encode() + "".join(_hunks(old or b"", new or b"")).encode("latin-1")


def _hunks(old: bytes, new: bytes) -> Iterator[str]:
    before, after = ([line.decode("latin-1") for line in io.BytesIO(data)] for data in (old, new))
    for line in list(difflib.unified_diff(before, after))[2:]:
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '\\"') + '"' if " " in name or '"' in name else name
