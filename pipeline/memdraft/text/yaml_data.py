"""YAML that is safe to load whoever wrote it."""

from typing import Any

import yaml

from memdraft.errors import FileError

MAX_DEPTH = 40
MAX_ALIASES = 20
TYPED_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
TEXT_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_yaml(path: str, text: str) -> Any:
    try:
        refuse_bombs(text)
        return yaml.load(text, TYPED_LOADER)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "a value cannot be read"
        cure = "Check the indentation, and quote values that hold ':' or start with '*'."
        raise FileError(path, f"this is not valid YAML ({problem}). {cure}", mark.line + 1 if mark else None) from None


def refuse_bombs(text: str) -> None:
    """Deep nesting overflows the C loader's stack, and aliases multiply; the event stream shows both cheaply."""
    depth = aliases = 0
    for event in yaml.parse(text, TEXT_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_DEPTH or aliases > MAX_ALIASES:
            problem = f"more than {MAX_DEPTH} levels or {MAX_ALIASES} aliases"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]
