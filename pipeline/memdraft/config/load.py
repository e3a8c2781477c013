"""Find and read the configuration."""

import json
from typing import Any

from memdraft.config.options import OPTIONS, RULES, Config, config_schema, table
from memdraft.config.validate import Settings
from memdraft.errors import ConfigError, FileError
from memdraft.files.encoding import decode
from memdraft.markdown.fences import refuse_conflict_markers
from memdraft.model import Json
from memdraft.tree import MIB, Tree

CONFIG_FILES = ("memdraft.yaml", "memdraft.yml", "memdraft.json")
DOC_BRIDGE = "doc-bridge.config.json"


def load_config(tree: Tree) -> Config:
    found = [pair for path in CONFIG_FILES if (pair := read_settings(tree, path))]
    if len(found) > 1:
        raise ConfigError(f"{found[0][0].path} and {found[1][0].path} both exist. Keep one of them.")
    values = _doc_bridge_values(tree)
    for settings, data in found:
        values |= {"file": settings.path, **_values(settings, data)}
    if isinstance(values.get("rules"), str):
        values["rules"] = _rules_file(tree, values["file"], values["rules"])
    return Config(**values)


def read_settings(tree: Tree, path: str) -> tuple[Settings, Any] | None:
    """A YAML or JSON file of settings and its data, if it exists."""
    try:
        if (data := tree.read(path, MIB)) is None:
            return None
        text = decode(path, data)
        refuse_conflict_markers(path, text)
        parsed = _parse(path, text)
    except FileError as error:
        raise ConfigError(str(error)) from None
    return Settings(path, text), {} if parsed is None else parsed


def _parse(path: str, text: str) -> Any:
    if path.endswith(".json"):
        return load_json(path, text)
    if all(line.lstrip()[:1] in ("", "#") for line in text.split("\n")):
        return None  # What `init` writes, which is not worth importing the parser for.
    from memdraft.files.safe_yaml import load_yaml

    return load_yaml(path, text)


def load_json(path: str, text: str) -> Any:
    try:
        return json.loads(text, parse_constant=int)  # `int` refuses NaN and Infinity, which JSON does not have.
    except (ValueError, RecursionError) as error:
        problem, line = (
            getattr(error, "msg", "nested too deep, or a number is NaN, infinite or too long"),
            getattr(error, "lineno", None),
        )
        raise FileError(
            path, f"this is not valid JSON ({problem}). It allows no comment or trailing comma.", line
        ) from None


def _values(settings: Settings, data: Any) -> Json:
    data = settings.checked(data, config_schema())
    data["memory"] = data.get("intelligence", {}).get("memory", {}) | data.get("memory", {})
    values = {}
    for option in OPTIONS:
        if (value := _at(data, option.key)) is not None:
            alone = "anyOf" in option.schema and option.field != "rules" and not isinstance(value, list)
            values[option.field] = [value] if alone else value
    return values


def _at(data: Any, key: str) -> Any:
    for part in key.split("."):
        data = data.get(part) if isinstance(data, dict) else None
    return data


def _doc_bridge_values(tree: Tree) -> Json:
    """That file is another tool's: only the keys that both tools share are read."""
    if not (found := read_settings(tree, DOC_BRIDGE)):
        return {}
    settings, data = found
    shared = {
        "memory": _at(data, "memory"),
        "intelligence": {"memory": _at(data, "intelligence.memory")},
        "index": {"knowledgeEntities": {"enabled": _at(data, "index.knowledgeEntities.enabled")}},
    }
    return _values(settings, shared)


def _rules_file(tree: Tree, config_file: str, path: str) -> Any:
    if not (found := read_settings(tree, path)):
        raise ConfigError(
            f"{config_file}: 'classify.rules' names {path}, which does not exist. Create it or remove the key."
        )
    settings, data = found
    return settings.checked({"rules": data} if isinstance(data, list) else data, table({"rules": RULES})).get(
        "rules", []
    )
