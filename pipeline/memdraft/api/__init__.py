"""One function for each use case. The command line and the MCP server call nothing else."""
