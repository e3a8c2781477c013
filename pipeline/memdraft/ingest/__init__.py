"""Turn notes into memories: find them (`find_notes`), split them (`splitting`), read their fields (`read_note`)."""
