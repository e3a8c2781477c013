"""Serve agents over MCP on stdio, with the same functions of `api` as the commands call."""
