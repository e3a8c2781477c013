"""Switch on the export targets that a repository shows signs of, by adding them to its configuration."""

import json
import re

from memdraft.config import load_config
from memdraft.config.load import read_settings
from memdraft.errors import ConfigError
from memdraft.export.sync import TARGETS
from memdraft.files.encoding import decode_exact
from memdraft.project import Project
from memdraft.repository.file_listing import FileListing
from memdraft.tree import Overlay, Tree


def likely_targets(tree: Tree) -> list[str]:
    """List the targets of the agents that have files here, and `agents-md`, whose file `init --agents` writes."""
    listing = FileListing(tree)
    found = {name for name, target in TARGETS.items() if any(map(listing.has, target.SIGNS))}
    return [name for name in TARGETS if name in found | {"agents-md"}]


def with_targets(project: Project, targets: list[str]) -> tuple[dict[str, bytes], list[str]]:
    """Return the configuration file with these targets added, or a warning if it cannot be changed safely.

    A file that has `export.targets`, even an empty list, has made its choice and stays as it is.
    """
    path = project.config.file
    found = read_settings(project.tree, path)
    settings = found[1] if found else {}
    if "targets" in (settings.get("export") or {}):
        return {}, []
    text, encoding = decode_exact(path, project.tree.read(path) or b"")
    add = _in_json if path.endswith(".json") else _in_yaml
    files = {path: add(text, targets).encode(encoding)}
    if _adds_only_targets(project, Overlay(project.tree, files), targets):
        return files, []
    return {}, [f"{path} was left as it is. Set export.targets to [{', '.join(targets)}], and run `memdraft export`."]


def _in_yaml(text: str, targets: list[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    others = ", ".join(name for name in TARGETS if name not in targets)
    line = f"targets: [{', '.join(targets)}]" + (f"   # also {others}" if others else "") + newline
    if section := re.search(r"(?m)^export:[ \t]*(?:#.*?)?\r?\n(?=(?:[ \t]*(?:#.*)?\r?\n)*( +)[^\s#])?", text):
        return f"{text[: section.end()]}{section[1] or '  '}{line}{text[section.end() :]}"
    gap = newline * (1 if text.endswith("\n") else 2) if text.strip() else ""
    return f"{text}{gap}export:{newline}  {line}"


def _in_json(text: str, targets: list[str]) -> str:
    """Put the key first in its object, indented like the key that follows it."""
    member = f'"targets": {json.dumps(targets)}'
    opening = re.search(r'"export"\s*:\s*\{(\s*)', text)
    if not opening:
        opening, member = re.search(r"\{(\s*)", text), f'"export": {{{member}}}'
    if not opening:
        return text
    rest = text[opening.end() :]
    return text[: opening.end()] + member + ("" if rest.startswith("}") else f",{opening[1] or ' '}") + rest


def _adds_only_targets(project: Project, edited: Tree, targets: list[str]) -> bool:
    try:
        return load_config(edited) == project.config._replace(export_targets=targets)
    except ConfigError:
        return False
