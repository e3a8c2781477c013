"""Check settings against the part of JSON Schema that `options` uses.

The jsonschema library takes longer to import than a whole run may, and cannot name a line or a nearest key.
"""

import posixpath
import re
from typing import Any, NamedTuple

from memdraft.config.options import UNSUPPORTED_ADAPTERS
from memdraft.errors import ConfigError, place, suggestion
from memdraft.files.writing import is_safe_path
from memdraft.model import Json
from memdraft.tree import MARKDOWN

TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "object": ((dict,), "a table of keys"),
    "array": ((list,), "a list"),
    "string": ((str,), "text (put it in quotes)"),
    "boolean": ((bool,), "true or false"),
    "integer": ((int,), "a whole number, with no quotes or decimal point"),
    "number": ((int, float), "a number, with no quotes"),
}
Keys = tuple[str, ...]


class SettingsFile(NamedTuple):
    """A settings file. Its text is kept so that an error can name the line."""

    path: str
    text: str

    def error(self, keys: Keys, message: str) -> ConfigError:
        """Return an error that points at the line of these nested keys."""
        return ConfigError(f"{place(self.path, self._line(keys))}: {message}")

    def checked(self, value: Any, schema: Json, keys: Keys = ()) -> Any:
        """Check a value against a schema, and return it with paths normalised and empty keys dropped."""
        if "anyOf" in schema:
            return self.checked(value, schema["anyOf"][isinstance(value, list)], keys)
        if "enum" in schema:
            return self._choice(value, schema["enum"], keys)
        types, wording = TYPES[schema["type"]]
        if value == "":
            raise self._wrong(keys, "is empty. Give it a value, or remove it")
        if type(value) not in types:
            raise self._wrong(keys, f"must be {wording}")
        if isinstance(value, dict):
            return self._table(value, schema, keys)
        if isinstance(value, list):
            return [self.checked(item, schema["items"], keys) for item in value]
        if "minimum" in schema and not schema["minimum"] <= value <= schema.get("maximum", 10**6):
            raise self._wrong(keys, f"must be from {schema['minimum']} to {schema.get('maximum', 10**6)}")
        return self._path(value, schema["format"], keys) if "format" in schema else value

    def _table(self, value: dict[Any, Any], schema: Json, keys: Keys) -> Json:
        known = schema["properties"]
        for key in map(str, value):
            if key not in known:
                nested = [f"{name}.{key}" for name, child in known.items() if key in child.get("properties", ())]
                cure = f"Did you mean '{nested[0]}'?" if nested else suggestion(key, known)
                raise self.error((*keys, key), f"unknown key '{'.'.join((*keys, key))}'. {cure}")
        for key in schema["required"]:
            if value.get(key) is None:
                raise self._wrong(keys, f"needs a '{key}'")
        return {key: self.checked(item, known[key], (*keys, key)) for key, item in value.items() if item is not None}

    def _choice(self, value: Any, choices: list[str], keys: Keys) -> str:
        if not isinstance(value, str):
            raise self._wrong(keys, f"must be one of: {', '.join(choices)}")
        if value in UNSUPPORTED_ADAPTERS:
            cure = "Remove it; `promote --from FILE` takes candidates made by another tool."
            raise self.error((*keys, value), f"unsupported adapter '{value}'. {cure}")
        if value not in choices:
            raise self.error((*keys, value), f"'{'.'.join(keys)}' cannot be '{value}'. {suggestion(value, choices)}")
        return value

    def _path(self, value: str, form: str, keys: Keys) -> str:
        path = posixpath.normpath(value.replace("\\", "/"))
        if path == "." and keys[-1] in ("ingestDir", "root"):
            return ""
        if path == ".":
            raise self._wrong(keys, "must name something below the repository's root, not the root itself")
        if not is_safe_path(path) or path.startswith("~") or path.lower().split("/")[0] == ".memdraft":
            raise self._wrong(keys, f"must be a path inside the repository, outside .git and .memdraft, not {value!r}")
        if form == "markdown-path" and not path.lower().endswith(MARKDOWN):
            raise self._wrong(keys, "must name a Markdown file")
        return path

    def _wrong(self, keys: Keys, complaint: str) -> ConfigError:
        subject = repr(".".join(keys)) if keys else "the file"
        return self.error(keys, f"{subject} {complaint}.")

    def _line(self, keys: Keys) -> int:
        """Return the line of the last key, looking for each key after the one before it."""
        position = 0
        for key in keys:
            if match := re.compile(rf"(?m)^[^#\n]*?(?<!\w)({re.escape(key)})(?!\w)").search(self.text, position):
                position = self.text.rfind("\n", 0, match.start(1)) + 1
        return self.text.count("\n", 0, position) + 1
