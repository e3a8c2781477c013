"""Read and classify all of a project's notes, through the cache and, in large runs, on several cores."""

from memdraft.reading.all_notes import NotesRead, read_external, read_notes

__all__ = ["NotesRead", "read_external", "read_notes"]
