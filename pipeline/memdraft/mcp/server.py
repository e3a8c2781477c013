"""Register the tools under their names, and turn exceptions into tool errors."""

import asyncio
import functools
import inspect
from collections.abc import Callable, Mapping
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

INSTRUCTIONS = """This project's memory. Start with memory_brief, and use memory_search before asking a person. \
Write down each lesson at once with memory_remember, giving its kind, title, why and files. Replace a note that is \
wrong, and do not add beside it. End with memory_handoff."""
LONGEST_ERROR = 4000
ALIASES = {"memory.classify": "memory_classify", "memory.promoteDraft": "memory_promoteDraft"}
"""Other names that work. They are not listed, because common clients reject a name with a dot."""


class Server(MCPServer[Any]):
    """The MCP server for one repository."""

    def __init__(self, root: Path) -> None:
        super().__init__("memdraft", instructions=INSTRUCTIONS, version=version("memdraft"), log_level="WARNING")
        self.parameters: dict[str, Mapping[str, inspect.Parameter]] = {}
        tools = Tools(root)
        self._register("memory_classify", tools.classify)
        self._register("memory_promoteDraft", tools.promote_draft, writes=True)
        self._register("memory_search", tools.search)
        self._register("memory_brief", tools.brief)
        self._register("memory_why", tools.why)
        self._register("memory_facts", tools.facts)
        self._register("memory_status", tools.status)
        self._register("memory_remember", tools.remember, writes=True)
        self._register("memory_forget", tools.forget, writes=True)
        self._register("memory_handoff", tools.handoff, writes=True)

    def _register(self, name: str, tool: Callable[..., Json], writes: bool = False) -> None:
        hints = ToolAnnotations(read_only_hint=not writes, destructive_hint=False, open_world_hint=False)
        description = " ".join((inspect.getdoc(tool) or "").split())
        self.add_tool(_with_tool_errors(tool), name, description=description, annotations=hints)
        self.parameters[name] = inspect.signature(tool).parameters

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """Run a tool by its name or an alias, and report wrong arguments without quoting them."""
        name = ALIASES.get(name, name)
        self._refuse_unknown(name, arguments)
        arguments = self._without_blanks(name, arguments)
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            cause = error.__cause__
            if not isinstance(cause, ValidationError):
                raise
            # The library's own message quotes the arguments, which may hold a secret.
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in cause.errors())
            raise ToolError(f"Wrong arguments. {' '.join(faults)[:LONGEST_ERROR].replace('tuple', 'list')}") from None

    def _refuse_unknown(self, name: str, arguments: dict[str, Any]) -> None:
        """Refuse an argument that the tool does not take. The MCP library would drop it in silence."""
        known = self.parameters.get(name, {})
        unknown = [key for key in arguments if key not in known]
        if known and unknown:
            raise ToolError(screen(f"{name} has no argument '{unknown[0][:80]}'. It takes: {', '.join(known)}.").text)

    def _without_blanks(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Leave out each optional argument that is null or "", which is how many models say "not given"."""
        known = self.parameters.get(name, {})
        optional = {key for key, parameter in known.items() if parameter.default is not parameter.empty}
        given = {key: value for key, value in arguments.items() if key not in optional or value not in (None, "")}
        for key, value in given.items():
            if key in optional and known[key].default == ():
                given[key] = _as_texts(value)
        return given

    def described(self) -> list[Json]:
        """Return each tool's name, description and schema, as a client would get them."""
        return [tool.model_dump(by_alias=True, exclude_none=True) for tool in asyncio.run(self.list_tools())]


def _as_texts(value: Any) -> Any:
    """Take one text for a list of it, and drop a list's blanks. The MCP library parses a list sent as JSON text."""
    if isinstance(value, str) and not value.startswith('["') and value != "[]":
        return [value]
    return [item for item in value if item not in (None, "")] if isinstance(value, list) else value


def _with_tool_errors(tool: Callable[..., Json]) -> Callable[..., Json]:
    @functools.wraps(tool)
    def call(**arguments: Any) -> Json:
        try:
            return tool(**arguments)
        except (MemdraftError, OSError) as error:
            raise ToolError(str(error)[:LONGEST_ERROR]) from None

    return call
