"""Export the merged principles and runbooks as an Open Knowledge Format bundle."""

import re
import textwrap
from pathlib import Path

from memdraft.canon.entry import Entry
from memdraft.canon.layout import page_name
from memdraft.canon.store import Canon
from memdraft.errors import FileError
from memdraft.files.writing import write_files
from memdraft.markdown.inline import digest, unbolded
from memdraft.model import Json
from memdraft.planning.destinations import RESERVED
from memdraft.planning.playbook import merged_playbook
from memdraft.screen import screen
from memdraft.tree import WorkTree

INDEX = "index.md"
MARK = "<!-- memdraft:pattern version:1 -->"
LISTED_PAGE = r"(?m)^- \[(?:\\.|[^\]\\])*\]\(([\w-]+\.md)\)"


def render(canon: Canon, project_name: str) -> tuple[dict[str, bytes], list[Json]]:
    """Return the bundle's files, index first, and each page's front matter with its `file`."""
    import yaml

    files, rows = {INDEX: b""}, []
    for stored, page_type, retired in merged_playbook(canon):
        entry = stored._replace(visible=screen(stored.visible, canon.config.allow).text)
        header, file = _header(entry, page_type, retired), _file_name(entry, files)
        front = yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=10_000)
        files[file] = f"---\n{front}---\n\n# {entry.title}\n\n{entry.body}".rstrip().encode() + b"\n"
        rows.append({"file": file, **header})
    return files | {INDEX: _index(project_name, rows).encode()}, rows


def write(folder: Path, files: dict[str, bytes]) -> None:
    """Replace the bundle in a folder. A file that its index does not list is never overwritten or removed."""
    try:
        _replace_bundle(folder, files)
    except FileError as error:
        raise FileError(str(folder / error.path), error.message) from None


def _replace_bundle(folder: Path, files: dict[str, bytes]) -> None:
    tree = WorkTree(folder)
    index = (tree.read(INDEX) or b"").decode("utf-8", "replace")
    ours = {INDEX, *re.findall(LISTED_PAGE, index)} if MARK in index else set()
    if foreign := [name for name in files if name not in ours and tree.read(name) is not None]:
        raise FileError(foreign[0], "memdraft did not write this file. Export to another folder.")
    write_files(folder, dict.fromkeys(sorted(ours - files.keys())) | files)


def _header(entry: Entry, page_type: str, retired: bool) -> Json:
    return {
        "type": page_type,
        "title": entry.title,
        "description": _summary(entry),
        "tags": ["playbook", page_type],
        "sources": [{"resource": path} for path in (entry.file, *entry.values("from"))],
        "status": "deprecated" if retired else "stable",
    }


def _summary(entry: Entry) -> str:
    """Return an entry's opening prose, or its title if it opens with steps or code."""
    opening = re.split(r"\n\s*(?:\n|\d+[.)] |[-*+>|#] |```|How:|See `|Applies to `)", f"\n{entry.body}")[0]
    return textwrap.shorten(unbolded(opening), 240, placeholder=" …") or entry.title


def _file_name(entry: Entry, taken: dict[str, bytes]) -> str:
    name = page_name(entry.title)
    while f"{name}.md" in taken or name == "log" or RESERVED.fullmatch(name):
        name = f"{name}-{digest(entry.id)}"
    return f"{name}.md"


def _index(name: str, rows: list[Json]) -> str:
    groups: dict[str, list[str]] = {"Principles": [], "Runbooks": [], "Deprecated": []}
    for row in rows:
        title = re.sub(r"[\[\]\\]", r"\\\g<0>", row["title"])
        summary = "" if row["description"] == row["title"] else f" - {row['description']}"
        group = "Deprecated" if row["status"] == "deprecated" else f"{row['type'].title()}s"
        groups[group].append(f"- [{title}]({row['file']}){summary}")
    sections = ["\n".join([f"## {group}", "", *lines]) for group, lines in groups.items() if lines]
    return "\n\n".join([f"# Playbook of {name}", *sections, MARK]) + "\n"
