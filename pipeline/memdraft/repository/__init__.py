"""Check memories against the repository's own files: cited paths, its docs and its decision records."""
