"""Offer one function for each use case. The command line, the MCP server and `import memdraft` call nothing else.

A function takes an open `Project`, prints nothing and returns data. There is a module for each topic, so that a
command imports only what it needs. This package is internal: `memdraft.library` is the public part.
"""
