"""Register the tools under their names, and turn exceptions into tool errors."""

import asyncio
import functools
import inspect
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import ValidationError

from memdraft.errors import MemdraftError
from memdraft.mcp.tools import Tools
from memdraft.model import Json
from memdraft.screen import screen

INSTRUCTIONS = """This project's memory. Start with memory_brief, use memory_search before asking a person, write down \
lessons with memory_remember, and end with memory_handoff."""
ALIASES = {"memory.classify": "memory_classify", "memory.promoteDraft": "memory_promoteDraft"}
"""Other names that work. They are not listed, because common clients reject a name with a dot."""


class Server(MCPServer[Any]):
    """The MCP server for one repository."""

    def __init__(self, root: Path) -> None:
        super().__init__("memdraft", instructions=INSTRUCTIONS, version=version("memdraft"), log_level="WARNING")
        self.parameters: dict[str, list[str]] = {}
        tools = Tools(root)
        self._register("memory_classify", tools.classify)
        self._register("memory_promoteDraft", tools.promote_draft, writes=True)
        self._register("memory_search", tools.search)
        self._register("memory_brief", tools.brief)
        self._register("memory_why", tools.why)
        self._register("memory_remember", tools.remember, writes=True)
        self._register("memory_handoff", tools.handoff, writes=True)

    def _register(self, name: str, tool: Callable[..., Json], writes: bool = False) -> None:
        hints = ToolAnnotations(read_only_hint=not writes, destructive_hint=False, open_world_hint=False)
        description = " ".join((inspect.getdoc(tool) or "").split())
        self.add_tool(_with_tool_errors(tool), name, description=description, annotations=hints)
        self.parameters[name] = list(inspect.signature(tool).parameters)

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """Run a tool by its name or an alias, and report wrong arguments without quoting them."""
        name = ALIASES.get(name, name)
        self._refuse_unknown(name, arguments)
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            cause = error.__cause__
            if not isinstance(cause, ValidationError):
                raise
            # The library's own message quotes the arguments, which may hold a secret.
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in cause.errors())
            raise ToolError(f"Wrong arguments. {' '.join(faults).replace('tuple', 'list')}") from None

    def _refuse_unknown(self, name: str, arguments: dict[str, Any]) -> None:
        """Refuse an argument that the tool does not take. The MCP library would drop it in silence."""
        known = self.parameters.get(name, [])
        unknown = [key for key in arguments if key not in known]
        if known and unknown:
            raise ToolError(screen(f"{name} has no argument '{unknown[0]}'. It takes: {', '.join(known)}.").text)

    def described(self) -> list[Json]:
        """Return each tool's name, description and schema, as a client would get them."""
        return [tool.model_dump(by_alias=True, exclude_none=True) for tool in asyncio.run(self.list_tools())]


def _with_tool_errors(tool: Callable[..., Json]) -> Callable[..., Json]:
    @functools.wraps(tool)
    def call(**arguments: Any) -> Json:
        try:
            return tool(**arguments)
        except (MemdraftError, OSError) as error:
            raise ToolError(str(error)) from None

    return call
