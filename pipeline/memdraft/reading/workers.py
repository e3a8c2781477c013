"""Read and classify the notes that the cache does not have, in parallel where that pays."""

import os
from collections.abc import Iterator, Sequence
from itertools import repeat

from memdraft.classify.classifier import Classifier
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.ingest.find_notes import Note, problem
from memdraft.ingest.read_note import read_note
from memdraft.model import Settled
from memdraft.reading.cache import Result, pack

# Below this, starting processes costs more than it saves.
LARGE_BYTES = 200_000
BATCH = 20
MAX_WORKERS = 8


def classify_notes(notes: Sequence[Note], config: Config, settled: Settled) -> Iterator[bytes]:
    """Read and classify notes, and yield a packed result for each, in order."""
    large = sum(len(note.data) for note in notes) >= LARGE_BYTES
    workers = (os.cpu_count() or 1) if large and len(notes) > BATCH else 1
    if (chosen := os.environ.get("MEMDRAFT_WORKERS", "")).isdecimal():
        workers = int(chosen)
    if workers < 2:
        return _in_sequence(notes, config, settled)
    return _in_parallel(notes, config, settled, min(workers, MAX_WORKERS))


def _in_sequence(notes: Sequence[Note], config: Config, settled: Settled) -> Iterator[bytes]:
    classifier = Classifier(config)
    for note in notes:
        try:
            memories, findings = read_note(note, config.allow, settled)
        except FileError as error:
            yield pack(Result([], [], problem(error)))
        else:
            yield pack(Result(classifier.classify(memories), findings))


def _batch(notes: Sequence[Note], config: Config, settled: Settled) -> list[bytes]:
    return list(_in_sequence(notes, config, settled))


def _in_parallel(notes: Sequence[Note], config: Config, settled: Settled, workers: int) -> Iterator[bytes]:
    import signal
    from concurrent.futures import ProcessPoolExecutor

    batches = [notes[start : start + BATCH] for start in range(0, len(notes), BATCH)]
    try:
        pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from _in_sequence(notes, config, settled)
        return
    try:
        for results in pool.map(_batch, batches, repeat(config), repeat(settled)):
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)
