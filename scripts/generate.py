"""Write the files that are derived from the code: the JSON Schemas and the two reference pages."""

import json
import re
from pathlib import Path

import click

from memdraft.cli import GROUPS, main
from memdraft.config.options import OPTIONS, TEXT, Config, config_schema, object_schema
from memdraft.ingest.declarations import SUGGESTED_TYPES
from memdraft.kinds import KINDS, ROUTES
from memdraft.model import MAX_FACT, MAX_FIELD, Json
from memdraft.planning.items import OUTCOME_LABELS, WAITS
from memdraft.sources import ADAPTERS, JOURNALS, SOURCES

CHECKOUT = Path(__file__).resolve().parents[1]
GENERATED = "<!-- Written by scripts/generate.py. -->"
STRING = {"type": "string"}
LINE = {"type": "integer", "minimum": 1}


def text(longest: int, shortest: int = 0) -> Json:
    """Return the schema of a string of limited length."""
    return {**STRING, "minLength": shortest, "maxLength": longest}


def listing(item: Json, **limits: int) -> Json:
    """Return the schema of a list."""
    return {"type": "array", "items": item, **limits}


def record(required: Json, **optional: Json) -> Json:
    """Return the schema of an object with required and optional keys."""
    return object_schema(required | optional, *required)


CANDIDATE = record(
    {
        "schemaVersion": {"const": 1},
        "id": text(256, 1),
        "source": {"enum": [*dict.fromkeys(source.value for source in ADAPTERS.values()), "manual"]},
        "fact": text(MAX_FACT, 1),
        "suggestedType": {"enum": [*SUGGESTED_TYPES, "unknown"]},
        "confidence": {"type": "number", "minimum": 0, "maximum": 1},
        "references": listing(text(512), maxItems=64),
    },
    rawPath=text(512),
    why=text(MAX_FIELD),
    howToApply=text(MAX_FIELD),
)
CLASSIFICATION = record(
    {"candidate": CANDIDATE, "route": {"enum": list(ROUTES)}, "kind": {"enum": list(KINDS)}, "reason": TEXT},
    lines=listing(LINE, minItems=2, maxItems=2),
    target=record({"file": TEXT, "section": STRING}),
    duplicateOf=TEXT,
    knownFrom=record({"path": TEXT, "line": LINE}),
    outcome={"enum": list(OUTCOME_LABELS)},
)
CHANGE = record(
    {"op": {"enum": ["add", "replace", "retire", "move", "restore", "merge", "mark"]}, "id": TEXT, "file": TEXT}
    | dict.fromkeys(("section", "title", "text", "reason"), STRING),
    replaces=TEXT,
    related=listing(TEXT),
)
RELATION = record(
    {
        "type": {"const": "memory-supports"},
        "candidateId": TEXT,
        "factHash": {**STRING, "pattern": "^[0-9a-f]{64}$"},
        "entity": record({"id": TEXT, "kind": {"enum": ["decision", "concept", "change"]}, "path": TEXT}),
        "matched": TEXT,
    }
)
DRAFT = record(
    {
        "ok": {"type": "boolean"},
        "title": STRING,
        "body": STRING,
        "changes": listing(CHANGE),
        "classifications": listing(CLASSIFICATION),
        "findings": listing(record({"path": TEXT, "line": LINE, "rule": TEXT, "fingerprint": TEXT})),
        "problems": listing(record({"path": STRING, "message": TEXT}, line=LINE)),
    },
    sources=listing(record({"path": TEXT, "source": TEXT, "notes": LINE})),
    unread=listing(record({"path": TEXT, "adapter": TEXT})),
    waiting=record({key: {"type": "integer", "minimum": 0} for key in WAITS}),
    entityRelations=listing(RELATION),
    pr={"type": "object"},
)
SCHEMAS = {
    "candidate": ("MemoryCandidate v1", CANDIDATE),
    "classification": ("A candidate with its kind and route", CLASSIFICATION),
    "draft": ("What `memdraft promote --json` prints", DRAFT),
    "configuration": ("memdraft.yaml or memdraft.json", config_schema()),
}


def schema_file(title: str, schema: Json) -> str:
    """Return a schema as the text of its file."""
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
    return json.dumps(header | schema, indent=2) + "\n"


def commands_page() -> str:
    """Return the page that holds every command's help."""
    parts = [
        f"# Commands\n\n{GENERATED}",
        "Each command finds the repository's root from any folder inside it. `-C DIR` starts elsewhere, and outside\n"
        "git the folder itself is the root. Results go to stdout and diagnostics to stderr.",
        "| exit code | meaning |\n|---|---|\n| 0 | done, also with nothing to do |\n"
        "| 1 | an input was refused, a check failed or an outside tool failed |\n| 2 | wrong usage or configuration |",
    ]
    root = click.Context(main, info_name="memdraft", terminal_width=100, help_option_names=[])
    for group, names in GROUPS.items():
        parts += [f"## {group}", *(part for name in names for part in _help(root, name))]
    return "\n\n".join(parts) + "\n"


def _help(parent: click.Context, name: str) -> list[str]:
    assert isinstance(parent.command, click.Group)
    command = parent.command.get_command(parent, name)
    assert command
    context = click.Context(command, parent, name)
    if isinstance(command, click.Group):
        return [part for child in command.list_commands(context) for part in _help(context, child)]
    return [f"### {context.command_path.removeprefix('memdraft ')}", f"```text\n{command.get_help(context)}\n```"]


def with_table(path: str, table: str) -> str:
    """Return a page of the manual with its generated table brought up to date."""
    marked_table = rf"{re.escape(GENERATED)}\n\n(?:\|.*\n)+"
    return re.sub(marked_table, lambda _: f"{GENERATED}\n\n{table}\n", (CHECKOUT / path).read_text("utf-8"))


def _settings_table() -> str:
    rows = ["| key | default | meaning |", "|---|---|---|"]
    for option in OPTIONS:
        default = getattr(Config(), option.field)
        unquoted = json.dumps(default).replace('"', "")
        shown = f"`{unquoted}`" if default or default is False else ""
        rows.append(f"| `{option.key}` | {shown} | {option.help} |")
    return "\n".join(rows)


def _sources_table() -> str:
    rows = ["| source | paths | adapter | by default | in packages | `source` in JSON |", "|---|---|---|---|---|---|"]
    for source in SOURCES:
        paths = ", ".join(f"`{path}`" for path in source.paths)
        adapters = ", ".join(f"`{name}`" for name in (source.name, source.default and JOURNALS) if name)
        marks = " | ".join("yes" if mark else "no" for mark in (source.default, source.in_packages))
        rows.append(f"| {source.display_name} | {paths} | {adapters} | {marks} | `{source.value}` |")
    return "\n".join(rows)


def schema_files() -> dict[str, str]:
    """Return the text of each JSON Schema by its path."""
    return {f"schemas/{name}.schema.json": schema_file(*schema) for name, schema in SCHEMAS.items()}


def generated_files() -> dict[str, str]:
    """Return the text of every generated file by its path."""
    tables = {"docs/configuration.md": _settings_table(), "docs/sources.md": _sources_table()}
    pages = {path: with_table(path, table) for path, table in tables.items()}
    return schema_files() | pages | {"docs/commands.md": commands_page()}


if __name__ == "__main__":
    for path, content in generated_files().items():
        (CHECKOUT / path).write_text(content, "utf-8", newline="\n")
