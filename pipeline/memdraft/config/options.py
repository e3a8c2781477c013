"""Declare every setting once. The JSON Schema and the reference table are generated from this."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memdraft.kinds import KINDS
from memdraft.lazy_regex import lazy
from memdraft.model import Json
from memdraft.sources import ADAPTERS, DEFAULT_ADAPTERS, JOURNALS, OWN_NOTES

EXPORT_TARGETS = ("agents-md", "claude", "cursor", "copilot", "skills")
"""Each is a module of `memdraft.export`."""
UNSUPPORTED_ADAPTERS = ("session-export", "bootstrap-delta")
_SHARED_FILES = r"memory/(?:canon|runbooks)/.+|memory/policies\.md|guide(?:-archive)?\.md"
LAYOUT_FILES = {
    "canon": lazy(rf"{_SHARED_FILES}|MEMORY(?:-archive)?\.md"),
    "ddd": lazy(
        rf"{_SHARED_FILES}|Knowledge/Library/.+|(?:\.context/(?:MEMORY|EVOLUTION)"
        r"|Projects/[^/]+/(?:TECH|IMPROVEMENT|PROJECT|PRODUCT))(?:-archive)?\.md"
    ),
}
"""The files that `canon.layout` writes to for each layout, with their archives."""


class Config(NamedTuple):
    """The value of every setting, with its default. `OPTIONS` says what each means."""

    file: str = ""
    enabled: bool = True
    adapters: Sequence[str] = DEFAULT_ADAPTERS
    ingest_dirs: Sequence[str] = OWN_NOTES.paths
    exclude: Sequence[str] = ()
    rules: Sequence[Json] = ()
    disabled_rules: Sequence[str] = ()
    allow: Sequence[str] = ()
    layout: str = "canon"
    canon_root: str = "workspace"
    """Empty for the repository's root."""
    canon_file: str = ""
    project: str = ""
    destinations: Mapping[str, Json] = {}
    merge_driver: bool = True
    limit: int = 25
    min_confidence: float | None = None
    semantic: bool = False
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    forge: str = "github"
    export_targets: Sequence[str] = ()
    export_budget: int = 1500
    branch: str = "memdraft/rolling"
    base: str = ""
    remote: str = "origin"
    draft_pr: bool = True
    timeout: int = 60
    dormant_days: int = 60
    archive_days: int = 150
    grace_days: int = 7
    entities: bool = False
    keyed_rules: str = ""
    low_signal_limit: int = 200
    daily_days: int = 14

    @property
    def canon_place(self) -> str:
        """Return the file, or the folder with a closing `/`, in which a reader should look for the canon."""
        own_folder = "memory/canon" if self.layout == "canon" else "Projects"
        return self.canon_file or f"{self.canon_root or own_folder}/"

    @property
    def configured_files(self) -> list[str]:
        """List the files that `canon.file` and `canon.destinations` name."""
        files = {self.canon_file, *(destination["file"] for destination in self.destinations.values())}
        return sorted(files - {""})

    def in_canon(self, path: str) -> str:
        """Return the path, from the repository's root, of something in the canon's folder."""
        return f"{self.canon_root}/{path}" if self.canon_root else path

    def is_in_canon_folder(self, path: str) -> bool:
        """Tell whether the canon's folder holds a path. At the repository's root, only the layout's files count."""
        if self.canon_root:
            return path.startswith(f"{self.canon_root}/")
        return bool(LAYOUT_FILES[self.layout].fullmatch(path))


class Option(NamedTuple):
    """One setting: its key in the file, its field in `Config`, its JSON Schema and its line in the manual."""

    key: str
    field: str
    schema: Json
    help: str


def object_schema(properties: Json, *required: str) -> Json:
    """Return the schema of an object that allows only these keys."""
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def one_or_more(item: Json) -> Json:
    """Return the schema of a list, which may also be given as a single item."""
    return {"anyOf": [item, {"type": "array", "items": item}]}


FLAG = {"type": "boolean"}
TEXT = {"type": "string", "minLength": 1}
PATH = {**TEXT, "format": "repository-path"}
COUNT = {"type": "integer", "minimum": 1}
DAYS = {"type": "integer", "minimum": 0}
SHARE = {"type": "number", "minimum": 0, "maximum": 1}
ADAPTER = {"enum": [*ADAPTERS, JOURNALS]}
MARKDOWN_PATH = {**TEXT, "format": "markdown-path"}
CONDITIONS = ("text", "heading", "fields", "path", "shape", "unless")
RULE = object_schema(
    {"name": TEXT, "kind": {"enum": list(KINDS)}, **dict.fromkeys(CONDITIONS, TEXT), "maxWords": COUNT}, "name", "kind"
)
RULES = {"type": "array", "items": RULE}
DESTINATION = object_schema({"file": MARKDOWN_PATH, "section": TEXT}, "file", "section")
DESTINATIONS = object_schema({name: DESTINATION for name, kind in KINDS.items() if kind.entry_type})

OPTIONS = (
    Option("memory.enabled", "enabled", FLAG, "Whether notes are read at all."),
    Option("memory.adapters", "adapters", one_or_more(ADAPTER), "Which sources of notes are read."),
    Option("memory.ingestDir", "ingest_dirs", one_or_more(PATH), "The folder or folders that `playbook-memory` reads."),
    Option("memory.exclude", "exclude", one_or_more(TEXT), "Globs of notes to leave out, as in `.gitignore`."),
    Option("classify.rules", "rules", {"anyOf": [PATH, RULES]}, "The project's own rules, or a YAML file of them."),
    Option("classify.disable", "disabled_rules", one_or_more(TEXT), "Names of built-in rules to switch off."),
    Option("screen.allow", "allow", one_or_more(TEXT), "Fingerprints of findings that are false alarms."),
    Option("canon.layout", "layout", {"enum": ["canon", "ddd"]}, "How the canon is laid out: `canon` or `ddd`."),
    Option("canon.root", "canon_root", PATH, "The folder that holds the canon, or `.` for the repository's root."),
    Option("canon.file", "canon_file", MARKDOWN_PATH, "One file (a path from the root) for entries of every kind."),
    Option(
        "canon.mergeDriver", "merge_driver", FLAG, "Let `apply` set up this clone's git to merge the canon by entry id."
    ),
    Option(
        "canon.project",
        "project",
        TEXT,
        "In the `ddd` layout, the project for notes that name none. By default, the repository's name.",
    ),
    Option(
        "canon.destinations",
        "destinations",
        DESTINATIONS,
        "Sends a kind to a `file` (a path from the root) and `section` of your choice.",
    ),
    Option("promote.limit", "limit", COUNT, "How many entries one draft holds."),
    Option(
        "promote.minConfidence",
        "min_confidence",
        SHARE,
        "Kept memories with less `confidence` wait for `--all`. Unset, those unlikely to be merged wait.",
    ),
    Option("semantic.enabled", "semantic", FLAG, "Whether a local encoder helps search and finds related entries."),
    Option(
        "semantic.model", "semantic_model", TEXT, "The encoder: a folder, or a hub name with an optional `@revision`."
    ),
    Option(
        "pr.forge",
        "forge",
        {"enum": ["github", "git"]},
        "`github`, or `git` to keep only the branch, on any host, and open the request yourself.",
    ),
    Option(
        "export.targets",
        "export_targets",
        one_or_more({"enum": list(EXPORT_TARGETS)}),
        f"Where the canon is exported to: any of {', '.join(f'`{name}`' for name in EXPORT_TARGETS)}.",
    ),
    Option(
        "export.budget",
        "export_budget",
        {"type": "integer", "minimum": 200},
        "How many tokens an export that is always loaded may take.",
    ),
    Option("pr.branch", "branch", TEXT, "The branch of the rolling pull request."),
    Option("pr.base", "base", TEXT, "The branch to merge into. By default, the remote's default branch."),
    Option("pr.remote", "remote", TEXT, "The git remote."),
    Option("pr.draft", "draft_pr", FLAG, "Set to false where the GitHub plan offers no draft pull requests."),
    Option("pr.timeout", "timeout", COUNT, "Seconds to wait for one call of git or gh."),
    Option("decay.dormantDays", "dormant_days", COUNT, "Days unused before an entry is proposed as dormant."),
    Option("decay.archiveDays", "archive_days", COUNT, "Days unused before it is proposed for the archive."),
    Option("decay.graceDays", "grace_days", DAYS, "Days of notice before either step."),
    Option("index.knowledgeEntities.enabled", "entities", FLAG, "Whether JSON output carries `entityRelations`."),
    Option("working.rules", "keyed_rules", PATH, "A YAML file that replaces the rules for keyed entries."),
    Option("working.lowSignalLimit", "low_signal_limit", COUNT, "How many low-signal keyed entries are kept."),
    Option("working.dailyDays", "daily_days", DAYS, "Days before `consolidate` may archive a daily note."),
)


def config_schema() -> Json:
    """Return the JSON Schema of the configuration file."""
    root = object_schema({"$schema": TEXT})
    for option in OPTIONS:
        *parents, name = option.key.split(".")
        properties: dict[str, Any] = root["properties"]
        for parent in parents:
            properties = properties.setdefault(parent, object_schema({}))["properties"]
        properties[name] = {"description": option.help, **option.schema}
    root["properties"]["intelligence"] = object_schema({"memory": root["properties"]["memory"]})
    return root
