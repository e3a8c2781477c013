"""Define `mcp`, which starts the MCP server."""

from importlib.util import find_spec

import click

from memdraft.cli.options import project_command
from memdraft.cli.output import print_json
from memdraft.errors import MemdraftError
from memdraft.project import Project


@project_command("mcp", "memdraft mcp", "memdraft mcp --json")
@click.option("--json", "as_json", is_flag=True, help="Print the tools as one JSON document, and do not serve.")
def mcp(project: Project, as_json: bool) -> None:
    """Serve agents over MCP on standard input and output. No tool writes the canon or opens a pull request."""
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise MemdraftError("this needs the MCP SDK. In memdraft's environment, run: pip install 'mcp>=2.4,<3'")
    from memdraft.mcp.server import Server

    server = Server(project.root)
    if as_json:
        print_json({"ok": True, "tools": server.described()})
    else:
        server.run()
