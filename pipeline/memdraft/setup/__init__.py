"""Build the files that `memdraft init` creates."""
