"""Every note's classified memories, in a fixed order."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memdraft.config import Config
from memdraft.ingest.sources import Note, find_notes
from memdraft.model import Classification, Finding, Problem
from memdraft.project import Project
from memdraft.reading.cache import Cache
from memdraft.reading.packed import Result, unpack

Progress = Callable[[int, int], None]


class Reading(NamedTuple):
    items: list[Classification]
    findings: list[Finding]
    problems: list[Problem]


def read_notes(project: Project, *, store: bool = True, progress: Progress | None = None) -> Reading:
    """`store=False` leaves the cache as it is, for a run that must write nothing."""
    found = list(find_notes(project.tree, project.config))
    notes = [note for note in found if isinstance(note, Note)]
    cache = Cache(project.root, project.config)
    packed = [cache.get(note) for note in notes]
    if missing := [position for position, data in enumerate(packed) if data is None]:
        from memdraft.reading.workers import classify_notes

        fresh = classify_notes([notes[position] for position in missing], project.config)
        for done, (position, data) in enumerate(zip(missing, fresh, strict=True), 1):
            packed[position] = data
            if store:
                cache.put(notes[position], data)
            if progress:
                progress(done, len(missing))
    if store:
        cache.keep_only(notes)
    problems = [problem for problem in found if isinstance(problem, Problem)]
    return _joined((unpack(data) for data in packed if data), problems)


def read_external(name: str, data: bytes, config: Config) -> Reading:
    from memdraft.classify.engine import Classifier
    from memdraft.ingest.external import read_candidates

    memories, findings = read_candidates(name, data, config.allow)
    return Reading(Classifier(config).classify(memories), findings, [])


def _joined(results: Iterable[Result], problems: list[Problem]) -> Reading:
    reading = Reading([], [], problems)
    owners: dict[str, str] = {}
    for items, findings, problem in results:
        if len(items) == 1 and (name := items[0].origin.says("id")):
            path = items[0].candidate.raw_path
            if owners.setdefault(name, path) != path:
                items, problem = [], Problem(path, 1, f"{owners[name]} has the id '{name}' too. Give each its own.")
        reading.items.extend(items)
        reading.findings.extend(findings)
        reading.problems.extend([problem] if problem else [])
    return reading
