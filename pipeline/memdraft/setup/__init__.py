"""Write the files that `memdraft init` creates."""
