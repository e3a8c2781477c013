"""Add memdraft's MCP server and hooks to each agent's own settings, keeping all that is there."""

import codecs
import json
import re
import tomllib
from typing import Any, NamedTuple

from memdraft.config.load import load_json
from memdraft.errors import FileError
from memdraft.model import Json
from memdraft.setup.json_insert import as_plain_json, with_value
from memdraft.tree import MIB, Folders, Tree

SERVER = {"command": "memdraft", "args": ["mcp"]}
EDITOR_SERVER = {"command": "memdraft", "args": ["mcp", "-C", "${workspaceFolder}"]}
"""An editor may start a server in any folder."""
CLAUDE_SETTINGS, CODEX_SETTINGS = ".claude/settings.json", ".codex/config.toml"
STRICT_JSON = (".mcp.json", CLAUDE_SETTINGS)
"""Claude Code does not read these if they have a comment. The editors and Gemini CLI allow comments in theirs."""
CODEX_SERVER = '[mcp_servers.memdraft]\ncommand = "memdraft"\nargs = ["mcp"]\n'
NEXT_STEPS = """\
Each agent asks once before it trusts a project's server. memdraft must be on its PATH, with the MCP SDK in
memdraft's environment: pip install 'mcp>=2.4,<3'
If the repository has a CLAUDE.md, the line @AGENTS.md in it makes Claude Code read AGENTS.md too."""
BY_HAND = "Nothing was written. Mend the file, or add memdraft by hand as `memdraft init --agents` shows."


class ServerList(NamedTuple):
    """Where one agent lists a project's MCP servers."""

    path: str
    key: str
    server: Json
    signs: tuple[str, ...] = ()
    """Paths that show the agent is used here. With none, the server is always added."""


class Hook(NamedTuple):
    """One of Claude Code's hooks."""

    event: str
    command: str
    matcher: str = ""

    def to_json(self) -> Json:
        """Return the item for the event's list in the settings."""
        matcher = {"matcher": self.matcher} if self.matcher else {}
        return matcher | {"hooks": [{"type": "command", "command": self.command}]}


SERVER_LISTS = (
    ServerList(".mcp.json", "mcpServers", SERVER),
    ServerList(".cursor/mcp.json", "mcpServers", EDITOR_SERVER),
    ServerList(".vscode/mcp.json", "servers", EDITOR_SERVER, (".vscode/mcp.json", ".github/copilot-instructions.md")),
    ServerList(".gemini/settings.json", "mcpServers", SERVER, (".gemini", "GEMINI.md")),
    ServerList(".kiro/settings/mcp.json", "mcpServers", SERVER, (".kiro",)),
)
HOOKS = (
    Hook("SessionStart", "memdraft brief --changed || exit 0"),
    Hook("PostToolUse", "memdraft remember --hook", "*"),
    Hook("PostToolUseFailure", "memdraft remember --hook", "*"),
)


def agent_settings(tree: Tree) -> dict[str, bytes]:
    """Return each settings file that lacks the server or a hook, with that added.

    A server or hook that already runs memdraft is left as its owner wrote it.
    """
    files = []
    for servers in SERVER_LISTS:
        if not servers.signs or any(_exists(tree, sign) for sign in servers.signs):
            files.append(settings := SettingsFile(tree, servers.path))
            if not _has_server(settings.value((servers.key,), dict)):
                settings.add((servers.key, "memdraft"), servers.server)
    files.append(settings := SettingsFile(tree, CLAUDE_SETTINGS))
    for hook in HOOKS:
        program_and_command = " ".join(hook.command.split()[:2])
        if program_and_command not in json.dumps(settings.value(("hooks", hook.event), list)):
            settings.add(("hooks", hook.event), [hook.to_json()])
    changed = {file.path: file.to_bytes() for file in files if file.changed}
    return changed | (_codex_settings(tree) if _exists(tree, ".codex") else {})


class SettingsFile:
    """A JSON file of an agent's settings, which may not exist yet."""

    def __init__(self, tree: Tree, path: str) -> None:
        self.path, self.changed = path, False
        self.bom, text = _read(tree, path)
        if not as_plain_json(text).strip():
            text = (f"{text.rstrip()}\n" if text.strip() else "") + "{}\n"
        self.text = text

    def value(self, keys: tuple[str, ...], expected: type) -> Any:
        """Return the object or list under nested keys, or an empty one. Refuse any other value there."""
        is_strict = self.path in STRICT_JSON
        try:
            value: Any = load_json(self.path, self.text if is_strict else as_plain_json(self.text))
        except FileError as error:
            fault = error.message if is_strict else error.message.partition(" It allows")[0]
            raise FileError(self.path, f"{fault} {BY_HAND}", error.line) from None
        for depth, key in enumerate(keys):
            self._require(keys[:depth], value, dict)
            if key not in value:
                return expected()
            value = value[key]
        self._require(keys, value, expected)
        return value

    def _require(self, keys: tuple[str, ...], value: object, expected: type) -> None:
        if not isinstance(value, expected):
            subject = repr(".".join(keys)) if keys else "the file"
            raise FileError(self.path, f"{subject} must be {'a list' if expected is list else 'an object'}. {BY_HAND}")

    def add(self, keys: tuple[str, ...], value: Any) -> None:
        """Add a member, or append to a list, as `with_value` does."""
        self.text, self.changed = with_value(self.text, keys, value), True

    def to_bytes(self) -> bytes:
        """Return the file's content."""
        return self.bom + self.text.encode()


def _codex_settings(tree: Tree) -> dict[str, bytes]:
    """Return Codex's settings with the server's table at the end, or nothing if they have it."""
    bom, text = _read(tree, CODEX_SETTINGS)
    table = ("\n" if text.endswith("\n") else "\n\n") + CODEX_SERVER if text else CODEX_SERVER
    extended = text + table.replace("\n", "\r\n" if "\r\n" in text else "\n")
    try:
        servers = tomllib.loads(text).get("mcp_servers", {})
        if isinstance(servers, dict) and _has_server(servers):
            return {}
        tomllib.loads(extended)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(CODEX_SETTINGS, f"a server cannot be added to this TOML ({error}). {BY_HAND}") from None
    return {CODEX_SETTINGS: bom + extended.encode()}


def _has_server(servers: Json) -> bool:
    """Tell whether a server is named memdraft, or is started by a command line with `memdraft mcp` in it."""
    started = (server for server in servers.values() if isinstance(server, dict))
    lines = (f"{server.get('command')} {server.get('args')}" for server in started)
    return "memdraft" in servers or any(re.search(r"\bmemdraft\W+mcp\b", line) for line in lines)


def _read(tree: Tree, path: str) -> tuple[bytes, str]:
    """Return a file's byte order mark, if it has one, and its text."""
    data = tree.read(path, MIB) or b""
    try:
        return codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b"", data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FileError(path, f"this is not UTF-8. {BY_HAND}") from None


def _exists(tree: Tree, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name in Folders(tree).entries(folder)
