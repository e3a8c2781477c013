"""Decide whether a policy, page or entry is relevant to the task and files of a brief."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.recall.rows import Row
from memdraft.recall.terms import STOP, parts

GENERIC_WORDS = STOP.union(
    """add adding before change changing doing edit editing fix fixing make making modify modifying new run runbook
    running steps touch touching update updating use using work working write writing""".split()
)
DOCUMENT_SUFFIXES = (".md", ".mdc", ".mdx", ".rst", ".txt")


class Work(NamedTuple):
    """Describes what a brief is for: the task, its files and its meaningful words."""

    task: str
    files: Sequence[str]
    topic: str
    """The task without its paths and its generic words, which any entry may share."""
    words: frozenset[str]


def describe_work(task: str, files: Sequence[str]) -> Work:
    """Describe the work from a task and its files. Paths that the task names count as files."""
    topic = " ".join(chunk for chunk in _without_paths(task).split() if chunk.lower() not in GENERIC_WORDS)
    return Work(task, [*files, *_paths(task)], topic, _stems(task))


def _without_paths(text: str) -> str:
    return " ".join(chunk for chunk in text.split() if not _paths(chunk))


def _paths(text: str) -> list[str]:
    chunks = (chunk.rstrip(".,;:!?)`'\"").lstrip("(`'\"").removeprefix("./") for chunk in text.split())
    return [chunk for chunk in chunks if re.search(r"[/*]|\w\w\.[a-z]\w{0,5}$", chunk) and "://" not in chunk]


def _stems(text: str) -> frozenset[str]:
    words = {word for chunk in text.split() for word in parts(chunk)} - GENERIC_WORDS
    if not words:
        return frozenset()
    from memdraft.similarity.stems import stem

    return frozenset(stem(word)[:6] for word in words)


def is_triggered(trigger: str, work: Work) -> bool:
    """Tell whether the work matches one of a trigger's comma-separated alternatives.

    A glob matches if it covers a file, and words match if the task has at least half of them.
    """
    for choice in re.findall(r"(?:\{[^{}]*\}|[^,;])+", trigger.replace(" or ", ",")):
        globs = _paths(choice)
        if _covers(globs or [choice.strip("` ")], work.files):
            return True
        if work.words and _shares_half(_stems(_without_paths(choice)), work.words):
            return True
    return False


def _shares_half(words: frozenset[str], others: frozenset[str]) -> bool:
    return bool(words) and len(words & others) * 2 >= len(words)


def is_for_task(row: Row, work: Work) -> bool:
    """Tell whether a runbook or a section of TOOLS.md fits the task.

    It does if the task triggers its title, or if it holds most of the task's words.
    """
    return is_triggered(row.title, work) or len(work.words & _stems(row.text)) * 2 > len(work.words)


def is_about(row: Row, files: Sequence[str]) -> bool:
    """Tell whether a row's scope covers one of the files, or it cites one, its folder or its contents."""
    cited = row.cites.split("\n") if row.cites else []
    named = any(_names_path(citation, path) for path in files for citation in cited)
    scope = row.scope.split("\n") if row.scope else []
    within = any(glob.startswith(f"{path}/") for path in files for glob in scope)
    return named or within or _covers(scope, files) or _covers(cited, files)


def _names_path(citation: str, path: str) -> bool:
    return f"/{path}/".endswith(f"/{citation}/") or citation.startswith(f"{path}/")


def without_wide_scope(row: Row) -> Row:
    """Return the row without the globs that name no folder or file, such as `**/*.ts`."""
    return row._replace(scope=_narrow_globs(row.scope), cites=_narrow_globs(row.cites))


def _narrow_globs(globs: str) -> str:
    lines = re.sub(r"(?m)^[*/]+(?:\.[\w{},*]+)?$", "", globs).split("\n")
    return "\n".join(filter(None, lines))


def is_local(row: Row) -> bool:
    """Tell whether a row concerns particular files. Citing a document does not count."""
    return bool(row.scope) or any(path and not path.endswith(DOCUMENT_SUFFIXES) for path in row.cites.split("\n"))


def _covers(globs: Sequence[str], files: Sequence[str]) -> bool:
    if not (globs and files):
        return False
    from memdraft.files.globs import covers

    return any(covers(globs, path) for path in files)
