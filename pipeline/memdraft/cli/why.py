import os
from collections.abc import Iterator

import click

from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.cli.places import from_root, typed_path
from memdraft.cli.problems import report_problems
from memdraft.errors import place
from memdraft.model import Json
from memdraft.project import Project
from memdraft.recall.why import why_document

VIA = {
    "id": "",
    "cites": "cites it",
    "renamed": "cites its old name",
    "scope": "its scope covers it",
    "folder": "cites a folder above it",
}


@project_command("why", "memdraft why src/auth/session.ts", "memdraft why ADR-0007 --json")
@click.argument("target", metavar="PATH|ID")
@json_option
def command(project: Project, target: str, as_json: bool) -> None:
    """Why is this file like this? Show the entries and decisions that cite it or cover it, the notes behind them,
    and what each replaced. An id shows that entry or decision, and what cites it."""
    if not target.strip() or (typed := typed_path(target)) == project.root:
        raise click.UsageError("Give an id, or a file or folder within the repository.")
    document = why_document(project, (os.path.lexists(typed) and from_root(project, typed)) or target)
    if as_json:
        print_json(document)
    else:
        say("\n".join(_report(document)).rstrip())
    report_problems(document)


def _report(document: Json) -> Iterator[str]:
    name = document.get("path", document["target"])
    if not any(document[key] for key in ("entries", "entities", "memories")):
        unknown = "" if document["exists"] else " It is neither a path in the repository nor an id."
        yield f"Nothing in the canon, the decision records or the notes is about {name}.{unknown}"
    elif not document["exists"]:
        yield f"{name} is not in the repository.\n"
    for row in document["entries"]:
        yield from _entry(row)
    for row in document["entities"]:
        yield f"- [{row['kind']}] {row['id']}: {row['title']}"
        yield _where(row["path"], row, row.get("status", ""))
        yield from (*_support(row), *(f"    replaced {name}" for name in row["replaces"]), "")
    if document["memories"]:
        yield "In the notes, unreviewed:"
    yield from (f"- {_memory(row)}" for row in document["memories"])


def _entry(row: Json) -> Iterator[str]:
    status = {"active": "", "dormant": "dormant", "retired": f"retired {row.get('retired', '')}".strip()}[row["status"]]
    yield from (row["text"], _where(row["file"], row, status, row.get("reason", "")))
    if row["from"]:
        yield f"    from {', '.join(row['from'])}"
    yield from _support(row)
    for old in row["replaces"]:
        when = f" on {old['retired']}" if "retired" in old else ""
        yield f'    replaced "{old["title"]}"{when} ({old["file"]}:{old["line"]})'
    yield ""


def _where(path: str, row: Json, *remarks: str) -> str:
    return "    " + "; ".join(filter(None, (f"in {path}:{row['line']}", VIA[row["via"]], *remarks)))


def _support(row: Json) -> Iterator[str]:
    """An entry's own memory is only pointed to, since the entry has its words."""
    for memory in row["supportedBy"]:
        yield f"    supported by {_place(memory) if memory['id'] == row['id'] else _memory(memory)}"


def _memory(row: Json) -> str:
    fact = " ".join(row["fact"].split())
    return f"{_place(row)}: {fact if len(fact) <= 200 else fact[:200] + ' …'}"


def _place(row: Json) -> str:
    return place(row["path"], row["lines"] and row["lines"][0])
