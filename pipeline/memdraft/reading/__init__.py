"""Ingest and classify all of a project's notes, through the cache and, in large runs, on several cores."""

from memdraft.reading.notes import Reading, read_external, read_notes

__all__ = ["Reading", "read_external", "read_notes"]
