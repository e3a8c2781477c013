"""Talk to the git host that holds pull requests, one module for each host."""
