"""Gather the classified memories of every note, in a fixed order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memdraft.canon.ledger import read_ledger
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.ingest.find_notes import Note, PlaceRead, find_notes, places_read
from memdraft.model import NOTHING_SETTLED, Classification, Finding, Problem, Progress, Settled
from memdraft.project import Project
from memdraft.reading.cache import Cache, Result, unpack


class NotesRead(NamedTuple):
    """Holds the memories that were read, the unsafe text that was found, and the unreadable files."""

    memories: list[Classification]
    findings: list[Finding]
    problems: list[Problem]
    places: Sequence[PlaceRead] = ()
    """Where the notes were found."""


def read_notes(
    project: Project, *, store: bool = True, progress: Progress = None, settled: Settled | None = None
) -> NotesRead:
    """Read and classify every note, taking unchanged ones from the cache.

    `store=False` leaves the cache as it is, for a run that must write nothing. The `settled` memories, by default
    those of the tree's ledger, keep their boundaries.
    """
    found = list(find_notes(project.tree, project.config))
    notes = [note for note in found if isinstance(note, Note)]
    settled = settled or _settled_memories(project)
    cache = Cache(project.root, project.config, settled)
    packed = [cache.get(note) for note in notes]
    if missing := [position for position, data in enumerate(packed) if data is None]:
        from memdraft.reading.workers import classify_notes

        fresh = classify_notes([notes[position] for position in missing], project.config, settled)
        for done, (position, data) in enumerate(zip(missing, fresh, strict=True), 1):
            packed[position] = data
            if store:
                cache.put(notes[position], data)
            if progress:
                progress(done, len(missing))
    if store:
        cache.keep_only(notes)
    problems = [problem for problem in found if isinstance(problem, Problem)]
    return _joined((unpack(data) for data in packed if data), problems)._replace(places=places_read(notes))


def _settled_memories(project: Project) -> Settled:
    """Return the memories that the ledger has rows for. A damaged ledger is for its other readers to report."""
    try:
        return read_ledger(project.tree).settled()
    except FileError:
        return NOTHING_SETTLED


def read_external(name: str, data: bytes, config: Config) -> NotesRead:
    """Read and classify MemoryCandidate JSON that another tool supplies."""
    from memdraft.classify.classifier import Classifier
    from memdraft.ingest.json_candidates import read_candidates

    memories, findings = read_candidates(name, data, config.allow)
    return NotesRead(Classifier(config).classify(memories), findings, [])


def _joined(results: Iterable[Result], problems: list[Problem]) -> NotesRead:
    """Join the notes' results, refusing a note whose declared id another note has."""
    reading = NotesRead([], [], problems)
    owners: dict[str, str] = {}
    for memories, findings, problem in results:
        if len(memories) == 1 and (name := memories[0].origin.declared_value("id")):
            path = memories[0].candidate.raw_path
            if owners.setdefault(name, path) != path:
                memories, problem = [], Problem(path, 1, f"{owners[name]} has the id '{name}' too. Give each its own.")
        reading.memories.extend(memories)
        reading.findings.extend(findings)
        if problem:
            reading.problems.append(problem)
    return reading
