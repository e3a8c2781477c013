"""Whether a policy, a page or an entry bears on the work at hand."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.recall.query import STOP
from memdraft.recall.rows import Row
from memdraft.recall.terms import parts

LIGHT = STOP.union(
    """add adding before change changing doing edit editing fix fixing make making modify modifying new run runbook
    running steps touch touching update updating use using work working write writing""".split()
)
PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt")


class Work(NamedTuple):
    task: str
    files: Sequence[str]
    topic: str
    """The task without its paths and its light words, which any entry may share."""
    words: frozenset[str]


def work_on(task: str, files: Sequence[str]) -> Work:
    """Paths that the task names count as its files."""
    topic = " ".join(chunk for chunk in _without_paths(task).split() if chunk.lower() not in LIGHT)
    return Work(task, [*files, *_paths(task)], topic, _stems(task))


def _without_paths(text: str) -> str:
    return " ".join(chunk for chunk in text.split() if not _paths(chunk))


def _paths(text: str) -> list[str]:
    chunks = (chunk.rstrip(".,;:!?)`'\"").lstrip("(`'\"").removeprefix("./") for chunk in text.split())
    return [chunk for chunk in chunks if re.search(r"[/*]|\w\w\.[a-z]\w{0,5}$", chunk) and "://" not in chunk]


def _stems(text: str) -> frozenset[str]:
    if not (words := {word for chunk in text.split() for word in parts(chunk)} - LIGHT):
        return frozenset()
    from memdraft.similarity.stems import stem

    return frozenset(stem(word)[:6] for word in words)


def is_triggered(trigger: str, work: Work) -> bool:
    """One of its alternatives is a glob that covers a file, or words of which the task has at least half."""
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
    """For a runbook or a section of TOOLS.md: the task triggers its title, or it holds most of the task's words."""
    return is_triggered(row.title, work) or len(work.words & _stems(row.text)) * 2 > len(work.words)


def is_about(row: Row, files: Sequence[str]) -> bool:
    """Its scope covers one of the files, or it cites one, a folder above it or a file inside it."""
    cited = row.cites.split("\n") if row.cites else []
    named = any(f"/{path}/".endswith(f"/{c}/") or c.startswith(f"{path}/") for path in files for c in cited)
    scope = row.scope.split("\n") if row.scope else []
    within = any(glob.startswith(f"{path}/") for path in files for glob in scope)
    return named or within or _covers(scope, files) or _covers(cited, files)


def without_wide_scope(row: Row) -> Row:
    """Without the globs that name no folder or file, as `**/*.ts` does not."""
    scope, cites = (re.sub(r"(?m)^[*/]+(?:\.[\w{},*]+)?$", "", globs).split("\n") for globs in (row.scope, row.cites))
    return row._replace(scope="\n".join(filter(None, scope)), cites="\n".join(filter(None, cites)))


def is_local(row: Row) -> bool:
    """Whether it concerns certain files. Citing a document does not make it so."""
    return bool(row.scope) or any(path and not path.endswith(PROSE) for path in row.cites.split("\n"))


def _covers(globs: Sequence[str], files: Sequence[str]) -> bool:
    if not (globs and files):
        return False
    from memdraft.repository.globs import covers

    return any(covers(globs, path) for path in files)
