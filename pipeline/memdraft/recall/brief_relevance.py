"""Decide whether a policy, page or entry is relevant to the task and files of a brief."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memdraft.recall.rows import Row
from memdraft.recall.terms import STOP, folded, parts, stems

GENERIC_WORDS = STOP.union(
    """add adding before change changing doing edit editing fix fixing make making modify modifying new run runbook
    running steps touch touching update updating use using work working write writing""".split()
)
CHANGE_WORDS = re.compile(r"(?i)\b(?:chang|edit|modif|updat|switch|swap|replac|upgrad|bump)\w*")
ENDS_IN_CHANGE = re.compile(r"(?i)\w (?:change|edit|update)s?\W*$")
IDIOM = re.compile(r"(?i)\b(?:(\w+)[ -](?:to|by)[ -]\1|(?:front|back|dead|high|low)[ -]end|up[ -]to[ -]date)\b")
"""Words that mean one thing together: the "end" of "end to end" is not that of "Session end"."""
SHORT_TASK = 3
DOCUMENT_SUFFIXES = (".md", ".mdc", ".mdx", ".rst", ".txt")


class Work(NamedTuple):
    """Describes what a brief is for: the task, its files and its meaningful words."""

    task: str
    files: tuple[str, ...]
    topic: str
    """The task without the folders of its paths and its generic words, which any entry may share."""


def describe_work(task: str, files: Sequence[str]) -> Work:
    """Describe the work from a task and its files. Paths that the task names count as files."""
    chunks = [chunk for chunk in task.split() if chunk.lower().strip(".,:") not in GENERIC_WORDS]
    return Work(task, (*files, *_paths(task)), " ".join(map(_without_folders, chunks)))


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
    trigger, task = (IDIOM.sub(lambda idiom: re.sub("[ -]", "", idiom[0].lower()), text) for text in (trigger, task))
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
    return _held(words, f"{row.title} {row.text}") * 2 > len(words) or is_triggered(row.title, work)


def shared_words(row: Row, work: Work) -> int:
    """Count the task's telling words that a row has itself, and not by a synonym."""
    return _held(_stems(work.topic), f"{row.title} {row.context} {row.text}")


def words_needed(work: Work) -> int:
    """Return how many shared words show that a row bears on the task. One word of a long task is chance."""
    return 1 if len(_stems(work.topic)) <= SHORT_TASK else 2


def _held(wanted: frozenset[str], text: str) -> int:
    """Count the stems that begin a word of the text, or a part of an identifier."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", folded(text)).lower().replace("y", "i")
    spaced = " " + " ".join(re.findall(r"[^\W_]+", spaced))
    return sum((f" {stem}" if stem.isascii() else stem) in spaced for stem in wanted)


def is_about(row: Row, files: tuple[str, ...]) -> bool:
    """Tell whether a row's scope covers one of the files, or it cites one, its folder or its contents."""
    return _is_in_scope(row.scope, files) or bool(row.cites and _is_cited(row.cites.split("\n"), files))


@lru_cache(maxsize=1024)
def _is_in_scope(scope: str, files: tuple[str, ...]) -> bool:
    globs = scope.split("\n") if scope else []
    return any(glob.startswith(f"{path}/") for path in files for glob in globs) or _covers(globs, files)


def _is_cited(cited: Sequence[str], files: Sequence[str]) -> bool:
    if any(_names_path(citation, path) for path in files for citation in cited):
        return True
    is_glob = any(sign in citation for citation in cited for sign in "*?[{!")
    may_hold = any(citation.strip("/") in path for path in files for citation in cited)
    return (is_glob or may_hold) and _covers(cited, files)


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
