"""One note's result as bytes, for the cache and for the way back from a worker process."""

import marshal
from typing import NamedTuple

from memdraft.model import Candidate, Classification, Finding, Origin, Problem


class Result(NamedTuple):
    items: list[Classification]
    findings: list[Finding]
    problem: Problem | None = None


def pack(result: Result) -> bytes:
    items = [(tuple(item.candidate), tuple(item.origin), *item[2:]) for item in result.items]
    return marshal.dumps((items, list(map(tuple, result.findings)), tuple(result.problem or ())))


def unpack(data: bytes) -> Result:
    items, findings, problem = marshal.loads(data)
    new = tuple.__new__  # Three times as fast as the constructors, which counts at 100,000 memories.
    return Result(
        [new(Classification, (new(Candidate, item[0]), new(Origin, item[1]), *item[2:])) for item in items],
        list(map(Finding._make, findings)),
        Problem._make(problem) if problem else None,
    )
