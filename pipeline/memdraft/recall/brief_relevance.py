"""Decide whether a policy, page or entry is relevant to the task and files of a brief."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memdraft.recall.rows import Row
from memdraft.recall.terms import STOP, parts, stems

GENERIC_WORDS = STOP.union(
    """add adding before change changing doing edit editing fix fixing make making modify modifying new run runbook
    running steps touch touching update updating use using work working write writing""".split()
)
CHANGE_WORDS = re.compile(r"(?i)\b(?:chang|edit|modif|updat|switch|swap|replac|upgrad|bump)\w*")
ENDS_IN_CHANGE = re.compile(r"(?i)\w (?:change|edit|update)s?\W*$")
DOCUMENT_SUFFIXES = (".md", ".mdc", ".mdx", ".rst", ".txt")


class Work(NamedTuple):
    """Describes what a brief is for: the task, its files and its meaningful words."""

    task: str
    files: Sequence[str]
    topic: str
    """The task without the folders of its paths and its generic words, which any entry may share."""


def describe_work(task: str, files: Sequence[str]) -> Work:
    """Describe the work from a task and its files. Paths that the task names count as files."""
    chunks = [chunk for chunk in task.split() if chunk.lower().strip(".,:") not in GENERIC_WORDS]
    return Work(task, [*files, *_paths(task)], " ".join(map(_without_folders, chunks)))


def _without_folders(chunk: str) -> str:
    """Reduce a path such as `src/pay/card.py` to its name. A pair of words such as "CI/CD" stays."""
    file = re.search(r"/([^/]+)\.\w{1,6}\W*$", chunk)
    return file[1] if file else chunk


def _without_paths(text: str) -> str:
    return " ".join(chunk for chunk in text.split() if not _paths(chunk))


def _paths(text: str) -> list[str]:
    chunks = (chunk.rstrip(".,;:!?)`'\"").lstrip("(`'\"").removeprefix("./") for chunk in text.split())
    return [chunk for chunk in chunks if re.search(r"[/*]|\w\w\.[a-z]\w{0,5}$", chunk) and "://" not in chunk]


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    """Return the starts of the stems of a text's telling words, so that "deploy" meets "deployment"."""
    words = {word for chunk in text.split() for word in parts(chunk)} - GENERIC_WORDS
    return frozenset(stem[:6].replace("y", "i") for stem in stems(words)) if words else frozenset()


def is_triggered(trigger: str, work: Work) -> bool:
    """Tell whether the work matches one of a trigger's comma-separated alternatives, by a glob or by its words."""
    for choice in re.findall(r"(?:\{[^{}]*\}|[^,;])+", trigger.replace(" or ", ",")):
        globs = _paths(choice)
        if _covers(globs or [choice.strip("` ")], work.files):
            return True
        if work.task and _has_words_of(_without_paths(choice), work.task):
            return True
    return False


def _has_words_of(trigger: str, task: str) -> bool:
    """Tell whether a task has half of a trigger's words, and never just one of several.

    "Model change" has one telling word, but is about changing a model and not about any work with one.
    """
    wanted = _stems(trigger)
    if len(wanted) == 1 and ENDS_IN_CHANGE.search(trigger) and not CHANGE_WORDS.search(task):
        return False
    shared = len(wanted & _stems(task))
    return shared * 2 >= len(wanted) and shared >= (2 if len(wanted) > 1 else 1)


def is_for_task(row: Row, work: Work) -> bool:
    """Tell whether a runbook or a section of TOOLS.md fits the task.

    It does if the task triggers its title, or if it holds most of the task's words.
    """
    words = _stems(work.task)
    return is_triggered(row.title, work) or len(words & _stems(f"{row.title} {row.text}")) * 2 > len(words)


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
