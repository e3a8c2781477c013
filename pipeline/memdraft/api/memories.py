"""Read the notes, or candidates from another tool, as classified memories: `ingest` and `classify`."""

from typing import NamedTuple

from memdraft.errors import FileError
from memdraft.ingest.find_notes import MAX_RUN
from memdraft.model import MAX_FACT, Progress
from memdraft.project import Project
from memdraft.reading import NotesRead, read_external, read_notes

__all__ = ["MAX_RUN", "ExternalCandidates", "NotesRead", "read_memories", "reading_warnings"]


class ExternalCandidates(NamedTuple):
    """MemoryCandidate JSON to use in place of the notes."""

    name: str
    """What to call it in an error message."""
    data: bytes


def read_memories(
    project: Project, external: ExternalCandidates | None = None, *, store: bool = False, progress: Progress = None
) -> NotesRead:
    """Return every memory with its kind. Nothing is written, unless `store` allows updating the cache."""
    if external is None:
        return read_notes(project, store=store, progress=progress)
    if len(external.data) > MAX_RUN:
        raise FileError(external.name, "the input is over 64 MiB. Give it in parts.")
    return read_external(external.name, external.data, project.config)


def reading_warnings(reading: NotesRead) -> list[str]:
    """Return a warning for each memory that was unsafe or too long."""
    warnings = []
    for finding in reading.findings:
        cure = f"Remove it, or if it is harmless add '{finding.fingerprint}' to screen.allow."
        warnings.append(f"{finding.path}:{finding.line}: withheld as unsafe ({finding.rule}). {cure}")
    too_long = [memory.place for memory in reading.memories if memory.origin.shape == "over-long"]
    for place in dict.fromkeys(too_long):
        warnings.append(f"{place}: this block is too long for one memory ({MAX_FACT:,} characters). Shorten it.")
    return warnings
