"""Cache each note's classified memories in one file.

The key is the note's bytes, the rules, the ledger's boundaries and the installed code. A damaged file is a miss.
"""

import hashlib
import marshal
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memdraft.code_version import code_stamp
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.files.writing import CACHE, ignored_folder, writable
from memdraft.ingest.find_notes import Note
from memdraft.model import Candidate, Classification, Finding, Origin, Problem, Settled


class Result(NamedTuple):
    """Holds what came of reading one note."""

    memories: list[Classification]
    findings: list[Finding]
    problem: Problem | None = None


def pack(result: Result) -> bytes:
    """Serialise a note's result for the cache or for another process."""
    memories = [(tuple(candidate), tuple(origin), *verdict) for candidate, origin, *verdict in result.memories]
    return marshal.dumps((memories, list(map(tuple, result.findings)), tuple(result.problem or ())))


def unpack(data: bytes) -> Result:
    """Rebuild a note's result from the output of `pack`."""
    memories, findings, problem = marshal.loads(data)
    new = tuple.__new__  # Three times as fast as the constructors, which counts at 100,000 memories.
    classified = [
        new(Classification, (new(Candidate, candidate), new(Origin, origin), kind, reason, worth, merit, turns, ends))
        for candidate, origin, kind, reason, worth, merit, turns, ends in memories
    ]
    return Result(
        classified,
        list(map(Finding._make, findings)),
        Problem._make(problem) if problem else None,
    )


FOLDER = f"{CACHE}/notes"
CHECKSUM_BYTES = 32


class Cache:
    """Stores packed results under `.memdraft/cache/notes`."""

    def __init__(self, root: Path, config: Config, settled: Settled) -> None:
        self.root, self.ready, self.spans = root, False, settled.spans
        inputs = code_stamp(), config.rules, config.disabled_rules, config.allow, sorted(settled.ids), settled.by_rules
        self.key = hashlib.sha256(ascii(inputs).encode())
        try:
            self.folder = str(writable(root, FOLDER))
            with os.scandir(self.folder) as entries:
                self.names = {entry.name for entry in entries if entry.is_file(follow_symlinks=False)}
        except (OSError, FileError):
            self.names = set()

    def get(self, note: Note) -> bytes | None:
        """Return a note's packed result, or None if it is absent, stale or damaged."""
        if (name := _name(note)) in self.names:
            with suppress(OSError), open(os.path.join(self.folder, name), "rb", buffering=0) as file:
                content = file.read()
                checksum, data = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
                return data if checksum == self._checksum(note, data) else None
        return None

    def put(self, note: Note, data: bytes) -> None:
        """Store a note's packed result. A cache that cannot be written is no error.

        A torn write fails its checksum, so no lock is needed.
        """
        with suppress(OSError, FileError):
            if not self.ready:
                ignored_folder(self.root, CACHE)
                writable(self.root, FOLDER).mkdir(exist_ok=True)
                self.ready = True
            path = os.path.join(self.folder, _name(note))
            with suppress(FileNotFoundError):
                os.unlink(path)
            with open(path, "xb") as file:
                file.write(self._checksum(note, data) + data)

    def keep_only(self, notes: Sequence[Note]) -> None:
        """Delete the cached results of all other notes."""
        for name in self.names - set(map(_name, notes)):
            if name.endswith(".note"):
                with suppress(OSError):
                    os.unlink(os.path.join(self.folder, name))

    def _checksum(self, note: Note, data: bytes) -> bytes:
        checksum = self.key.copy()
        spans = ascii(sorted(self.spans.get(note.path, ())))
        for part in (_name(note).encode(), note.package.encode(), spans.encode(), note.data, data):
            checksum.update(part)
        return checksum.digest()


def _name(note: Note) -> str:
    return hashlib.sha256(f"{note.source}:{note.path}".encode()).hexdigest()[:24] + ".note"
