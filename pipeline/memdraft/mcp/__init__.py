"""The MCP server: the same functions as the commands, over stdio."""
