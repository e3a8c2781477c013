"""Load YAML safely, whoever wrote it."""

import re
from typing import Any

import yaml

from memdraft.errors import FileError

MAX_DEPTH = 40
MAX_ALIASES = 20
TYPED_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
TEXT_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_yaml(path: str, text: str) -> Any:
    """Parse a YAML file, or raise FileError with the line and the cure."""
    try:
        _refuse_glued_values(text)
        refuse_bombs(text)
        _refuse_repeated_keys(yaml.compose(text, TEXT_LOADER))
        return yaml.load(text, TYPED_LOADER)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "a value cannot be read"
        cure = "Indent with plain spaces, and quote values that hold ':' or start with '*'."
        if text.lstrip().startswith("```"):
            cure = "Remove the ``` lines around it."
        elif "\xa0" in text:
            cure = "Replace each no-break space, as pasted from a web page, with a plain one."
        raise FileError(path, f"this is not valid YAML ({problem}). {cure}", mark.line + 1 if mark else None) from None


def refuse_bombs(text: str) -> None:
    """Raise on deep nesting, which overflows the C loader's stack, and on many aliases, which multiply."""
    depth = aliases = 0
    for event in yaml.parse(text, TEXT_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_DEPTH or aliases > MAX_ALIASES:
            problem = f"more than {MAX_DEPTH} levels or {MAX_ALIASES} aliases"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def _refuse_glued_values(text: str) -> None:
    """Raise on a no-break space after a key, which would make the key and its value one text."""
    if found := re.search(r"(?m)^[ -]*\w+:\xa0", text):
        mark = yaml.Mark("", 0, text.count("\n", 0, found.start()), 0, None, 0)
        raise yaml.MarkedYAMLError(problem="a key's colon needs a space", problem_mark=mark)


def _refuse_repeated_keys(root: yaml.Node | None) -> None:
    """Raise on a repeated key, of which PyYAML would silently keep the last."""
    nodes, visited = [root], set()
    while nodes:
        node = nodes.pop()
        if id(node) in visited or not isinstance(node, yaml.CollectionNode):
            continue
        visited.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            nodes += node.value
            continue
        keys = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in keys:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is there twice", problem_mark=key.start_mark)
            keys.add(key.value if isinstance(key, yaml.ScalarNode) else None)
            nodes.append(value)
