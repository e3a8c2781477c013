"""Find and read the configuration."""

import json
from typing import Any

from memdraft.config.options import OPTIONS, RULES, Config, config_schema, object_schema
from memdraft.config.validate import SettingsFile
from memdraft.errors import ConfigError, FileError
from memdraft.files.encoding import decode
from memdraft.markdown.fences import refuse_conflict_markers
from memdraft.model import Json
from memdraft.sources import FOLDER_ADAPTERS
from memdraft.tree import MIB, Tree

CONFIG_FILES = ("memdraft.yaml", "memdraft.yml", "memdraft.json")
DOC_BRIDGE = "doc-bridge.config.json"


def load_config(tree: Tree) -> Config:
    """Return the repository's configuration, with a default for every setting that it leaves out."""
    found = list(filter(None, (read_settings(tree, path) for path in CONFIG_FILES)))
    if len(found) > 1:
        first, second, *_ = (settings.path for settings, _ in found)
        raise ConfigError(f"{first} and {second} both exist. Keep one of them.")
    values = _doc_bridge_values(tree)
    for settings, data in found:
        values |= {"file": settings.path, **_values(settings, data)}
    if isinstance(values.get("rules"), str):
        values["rules"] = _rules_file(tree, values["file"], values["rules"])
    if "ingest_dirs" in values:
        values.setdefault("adapters", FOLDER_ADAPTERS)
    return Config(**values)


def read_settings(tree: Tree, path: str) -> tuple[SettingsFile, Any] | None:
    """Read a YAML or JSON file of settings, and return it with its data. Return None if it does not exist."""
    try:
        if (data := tree.read(path, MIB)) is None:
            return None
        text = decode(path, data)
        refuse_conflict_markers(path, text)
        parsed = _parse(path, text)
    except FileError as error:
        raise ConfigError(str(error)) from None
    return SettingsFile(path, text), {} if parsed is None else parsed


def _parse(path: str, text: str) -> Any:
    if path.endswith(".json"):
        return load_json(path, text)
    if all(line.lstrip()[:1] in ("", "#") for line in text.split("\n")):
        return None  # What `init` writes, which is not worth importing the parser for.
    from memdraft.files.safe_yaml import load_yaml

    return load_yaml(path, text)


def load_json(path: str, text: str) -> Any:
    """Parse strict JSON, or raise an error that names the file and the line."""
    try:
        return json.loads(text, parse_constant=int)  # `int` refuses NaN and Infinity, which JSON does not have.
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "nested too deep, or a number is NaN, infinite or too long")
        message = f"this is not valid JSON ({cause}). It allows no comment or trailing comma."
        raise FileError(path, message, getattr(error, "lineno", None)) from None


def _values(settings: SettingsFile, data: Any) -> Json:
    """Check a file's data, and return its values by their field in `Config`."""
    data = settings.checked(data, config_schema())
    data["memory"] = data.get("intelligence", {}).get("memory", {}) | data.get("memory", {})
    values = {}
    for option in OPTIONS:
        if (value := _lookup(data, option.key)) is not None:
            takes_list = "anyOf" in option.schema and option.field != "rules"
            values[option.field] = [value] if takes_list and not isinstance(value, list) else value
    return values


def _lookup(data: Any, key: str) -> Any:
    for part in key.split("."):
        data = data.get(part) if isinstance(data, dict) else None
    return data


def _doc_bridge_values(tree: Tree) -> Json:
    """Read the keys that memdraft shares with doc-bridge from that tool's file, and ignore the rest."""
    if not (found := read_settings(tree, DOC_BRIDGE)):
        return {}
    settings, data = found
    shared = {
        "memory": _without_unused(_lookup(data, "memory")),
        "intelligence": {"memory": _without_unused(_lookup(data, "intelligence.memory"))},
        "index": {"knowledgeEntities": {"enabled": _lookup(data, "index.knowledgeEntities.enabled")}},
    }
    return _values(settings, shared)


def _without_unused(memory: Any) -> Any:
    """Drop `classify` and `promote`, which doc-bridge accepts among its memory settings and does not act on."""
    if not isinstance(memory, dict):
        return memory
    return {key: value for key, value in memory.items() if key not in ("classify", "promote")}


def _rules_file(tree: Tree, config_file: str, path: str) -> Any:
    if not (found := read_settings(tree, path)):
        raise ConfigError(
            f"{config_file}: 'classify.rules' names {path}, which does not exist. Create it or remove the key."
        )
    settings, data = found
    if isinstance(data, list):
        data = {"rules": data}
    return settings.checked(data, object_schema({"rules": RULES})).get("rules", [])
