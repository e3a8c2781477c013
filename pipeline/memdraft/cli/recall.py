"""Define `search`, `brief`, `why` and `facts`, which look things up in the canon and the notes."""

import datetime
import os
from collections.abc import Iterator

import click

from memdraft.api import recall as api
from memdraft.cli.options import from_root, json_option, project_command, typed_path
from memdraft.cli.output import print_json, report_problems, say, show_progress
from memdraft.errors import place
from memdraft.kinds import KINDS
from memdraft.model import Json
from memdraft.project import Project

DATE = click.DateTime(["%Y-%m-%d"])
TOKENS = click.IntRange(api.SMALLEST_BUDGET, api.LARGEST_BUDGET)
FACT_WIDTH, MEMORY_WIDTH = 300, 200
VIA = {
    "id": "",
    "cites": "cites it",
    "renamed": "cites its old name",
    "scope": "its scope covers it",
    "folder": "cites a folder above it",
}


@project_command(
    "search",
    'memdraft search "why does the login test hang"',
    "memdraft search src/auth/session.ts --layer canon",
    "memdraft search database --tag decisions --since 2026-01-01",
    "memdraft search -- --force-with-lease",
)
@click.argument("query", nargs=-1, required=True)
@click.option("--layer", "layers", multiple=True, type=click.Choice(api.LAYERS), help="Only this layer. Repeatable.")
@click.option(
    "--kind", "kinds", multiple=True, metavar="KIND", type=click.Choice(KINDS), help="Only this kind. Repeatable."
)
@click.option("--tag", "tags", multiple=True, type=click.Choice(api.TAGS), help="Only text with this tag. Repeatable.")
@click.option("--since", metavar="DATE", type=DATE, help="Only text dated this day (YYYY-MM-DD) or later.")
@click.option("--until", metavar="DATE", type=DATE, help="Only text dated this day or earlier.")
@click.option(
    "--limit", type=click.IntRange(1, api.MAX_LIMIT), default=api.LIMIT, show_default=True, help="How many hits."
)
@json_option
def search(
    project: Project,
    query: tuple[str, ...],
    layers: tuple[str, ...],
    kinds: tuple[str, ...],
    tags: tuple[str, ...],
    since: datetime.datetime | None,
    until: datetime.datetime | None,
    limit: int,
    as_json: bool,
) -> None:
    """Search the active context, TOOLS.md, the canon, the notes, handoffs, captured results and the archives.
    QUERY is plain text."""
    document = api.search(
        project,
        " ".join(query),
        layers=layers,
        kinds=kinds,
        tags=tags,
        since=_date(since),
        until=_date(until),
        limit=limit,
        progress=show_progress,
    )
    if as_json:
        print_json(document)
    elif document["hits"]:
        say("\n\n".join(map(_hit_text, document["hits"])))
    elif layers or kinds or tags or since or until:
        say("No hits. Try other words, or fewer filters.")
    else:
        say("No hits. Try other words.")
    report_problems(document)


def _date(moment: datetime.datetime | None) -> datetime.date | None:
    return moment.date() if moment else None


def _hit_text(hit: Json) -> str:
    labels = [hit["layer"], _hit_state(hit), hit.get("kind"), hit.get("date")]
    lines = hit["text"].split("\n")
    title = hit.get("title", "")
    if title[:40] not in hit["text"]:
        lines.insert(0, title)
    body = "".join(f"\n  {line}" for line in lines if line.strip())
    return f"{hit['path']}:{hit['lines'][0]} [{', '.join(filter(None, labels))}]{body}"


def _hit_state(hit: Json) -> str:
    if hit.get("answered"):
        return str(hit["answered"])
    if "challengedBy" in hit:
        return f"an unreviewed note would replace this: {hit['challengedBy']}"
    for state in ("dormant", "overturned", "finished"):
        if state in hit:
            return state
    return "" if hit["reviewed"] or hit["layer"] == "archive" else "unreviewed"


@project_command(
    "brief",
    'memdraft brief --task "add refunds to checkout"',
    "memdraft brief --files src/pay.ts src/cart.ts --budget 800",
    "memdraft brief --changed",
)
@click.option("--task", default="", metavar="TEXT", help="What you are about to do.")
@click.option("--files", multiple=True, metavar="PATH...", help="The files that you are about to work on.")
@click.argument("more", nargs=-1, metavar="")
@click.option("--changed", is_flag=True, help="Take the files with uncommitted changes.")
@click.option(
    "--budget", type=TOKENS, default=api.BUDGET, metavar="TOKENS", show_default=True, help="The longest page."
)
@json_option
def brief(
    project: Project,
    task: str,
    files: tuple[str, ...],
    more: tuple[str, ...],
    changed: bool,
    budget: int,
    as_json: bool,
) -> None:
    """Print the page to start work with: where work stands, then what the canon and the notes say about the task
    and its files."""
    if more and not files:
        raise click.UsageError("Put --task before the task, or --files before the paths.")
    if files and changed:
        raise click.UsageError("Give --files or --changed, not both.")
    paths = [_brief_path(project, path) for path in (*files, *more)]
    document = api.brief(project, task, paths, changed=changed, budget=budget, progress=show_progress)
    if as_json:
        print_json(document)
    else:
        say(document["text"])
    report_problems(document)


def _brief_path(project: Project, text: str) -> str:
    """Read a path from the start folder, unless it exists only from the root."""
    typed = typed_path(text)
    only_from_root = os.path.exists(project.root / text) and not os.path.exists(typed)
    return text if only_from_root else str(typed)


@project_command("why", "memdraft why src/auth/session.ts", "memdraft why ADR-0007 --json")
@click.argument("target", metavar="PATH|ID")
@json_option
def why(project: Project, target: str, as_json: bool) -> None:
    """Why is this file like this? Show the entries and decisions that cite it or cover it, the notes behind them,
    and what each replaced. An id shows that entry or decision, and what cites it."""
    if not target.strip() or (typed := typed_path(target)) == project.root:
        raise click.UsageError("Give an id, or a file or folder within the repository.")
    path = from_root(project, typed) if os.path.lexists(typed) else ""
    document = api.why(project, path or target)
    if as_json:
        print_json(document)
    else:
        say("\n".join(_why_lines(document)).rstrip())
    report_problems(document)


def _why_lines(document: Json) -> Iterator[str]:
    name = document.get("path", document["target"])
    if not any(document[key] for key in ("entries", "entities", "memories")):
        unknown = "" if document["exists"] else " It is neither a path in the repository nor an id."
        yield f"Nothing in the canon, the decision records or the notes is about {name}.{unknown}"
    elif not document["exists"]:
        yield f"{name} is not in the repository.\n"
    for row in document["entries"]:
        yield from _entry_lines(row)
    for row in document["entities"]:
        yield f"- [{row['kind']}] {row['id']}: {row['title']}"
        yield _where_line(row["path"], row, row.get("status", ""))
        yield from _support_lines(row)
        yield from (f"    replaced {name}" for name in row["replaces"])
        yield ""
    if document["memories"]:
        yield "In the notes, unreviewed:"
    yield from (f"- {_memory_text(row)}" for row in document["memories"])


def _entry_lines(row: Json) -> Iterator[str]:
    retired = f"retired {row.get('retired', '')}".strip()
    status = {"active": "", "dormant": "dormant", "expired": "expired", "retired": retired}[row["status"]]
    yield row["text"]
    yield _where_line(row["file"], row, status, row.get("reason", ""))
    if row["from"]:
        yield f"    from {', '.join(row['from'])}"
    yield from _support_lines(row)
    for old in row["replaces"]:
        when = f" on {old['retired']}" if "retired" in old else ""
        yield f'    replaced "{old["title"]}"{when} ({old["file"]}:{old["line"]})'
    yield ""


def _where_line(path: str, row: Json, *remarks: str) -> str:
    return "    " + "; ".join(filter(None, (f"in {path}:{row['line']}", VIA[row["via"]], *remarks)))


def _support_lines(row: Json) -> Iterator[str]:
    """List the memories behind a row. An entry's own memory gets only its place, since the entry has its words."""
    for memory in row["supportedBy"]:
        yield f"    supported by {_memory_place(memory) if memory['id'] == row['id'] else _memory_text(memory)}"


def _memory_text(row: Json) -> str:
    fact = " ".join(row["fact"].split())
    return f"{_memory_place(row)}: {_shortened(fact, MEMORY_WIDTH)}"


def _memory_place(row: Json) -> str:
    return place(row["path"], row["lines"] and row["lines"][0])


@project_command("facts", "memdraft facts", "memdraft facts database --history", "memdraft facts --as-of 2026-01-31")
@click.argument("topic", nargs=-1)
@click.option("--history", is_flag=True, help="Also show what was true before, and what replaced it.")
@click.option("--as-of", type=DATE, metavar="YYYY-MM-DD", help="Show what held on that day.")
@json_option
def facts(
    project: Project, topic: tuple[str, ...], history: bool, as_of: datetime.datetime | None, as_json: bool
) -> None:
    """Show what is true now, from the canon and from keyed working memory, which is marked as unreviewed."""
    document = api.facts(project, " ".join(topic), history=history, as_of=_date(as_of))
    if as_json:
        print_json(document)
    elif document["facts"]:
        say("\n".join(map(_fact_text, document["facts"])))
    else:
        about = f" about {document['topic']}" if "topic" in document else ""
        when = f" on {as_of.date()}" if as_of else ""
        hint = "" if history else " `--history` includes those that no longer hold."
        say(f"No facts{about}{when}.{hint}")


def _fact_text(fact: Json) -> str:
    unreviewed = "" if fact["reviewed"] else "[unreviewed] "
    past = "" if fact["current"] else "[past] "
    period = " ".join(f"{word} {fact[word]}" for word in ("since", "until") if word in fact)
    where = f"{fact['path']}:{fact['line']}"
    lines = [f"- {unreviewed}{past}{_shortened(fact['text'], FACT_WIDTH)}", f"{period}; {where}" if period else where]
    if "replacedBy" in fact:
        lines.append(f"replaced by: {_shortened(fact['replacedBy']['text'], FACT_WIDTH)}")
    elif "reason" in fact:
        lines.append(f"retired: {fact['reason']}")
    return "\n    ".join(lines)


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]} …"
