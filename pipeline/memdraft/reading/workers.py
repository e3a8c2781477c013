"""Ingest and classify notes that the cache does not have."""

import os
from collections.abc import Iterator, Sequence
from itertools import repeat

from memdraft.classify.engine import Classifier
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.ingest.note import read_note
from memdraft.ingest.sources import Note, problem
from memdraft.reading.packed import Result, pack

# Below this, starting processes costs more than it saves.
WORKERS_FROM_BYTES = 1_000_000
BATCH = 100
MAX_WORKERS = 8


def classify_notes(notes: Sequence[Note], config: Config) -> Iterator[bytes]:
    """A packed result for each note, in order."""
    workers = _workers(notes)
    if workers < 2:
        return _in_turn(notes, config)
    return _in_parallel(notes, config, workers)


def _workers(notes: Sequence[Note]) -> int:
    if (chosen := os.environ.get("MEMDRAFT_WORKERS", "")).isdecimal():
        return min(int(chosen), MAX_WORKERS)
    if len(notes) <= BATCH or sum(len(note.data) for note in notes) < WORKERS_FROM_BYTES:
        return 1
    return min(os.cpu_count() or 1, MAX_WORKERS)


def _in_turn(notes: Sequence[Note], config: Config) -> Iterator[bytes]:
    classifier = Classifier(config)
    for note in notes:
        try:
            memories, findings = read_note(note, config.allow)
        except FileError as error:
            yield pack(Result([], [], problem(error)))
        else:
            yield pack(Result(classifier.classify(memories), findings))


def _batch(notes: Sequence[Note], config: Config) -> list[bytes]:
    return list(_in_turn(notes, config))


def _in_parallel(notes: Sequence[Note], config: Config, workers: int) -> Iterator[bytes]:
    import signal
    from concurrent.futures import ProcessPoolExecutor

    batches = [notes[start : start + BATCH] for start in range(0, len(notes), BATCH)]
    try:
        pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from _in_turn(notes, config)
        return
    try:
        for results in pool.map(_batch, batches, repeat(config)):
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)
