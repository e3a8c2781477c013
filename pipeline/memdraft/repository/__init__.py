"""Check memories against the repository's own files: cited paths, globs and decision records."""
