import datetime

import click

from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say, show_progress
from memdraft.cli.problems import report_problems
from memdraft.kinds import KINDS
from memdraft.model import Json
from memdraft.project import Project
from memdraft.recall.rows import LAYERS, TAGS
from memdraft.recall.search import LIMIT, MAX_LIMIT, Filters, search_document

DATE = click.DateTime(["%Y-%m-%d"])


@project_command(
    "search",
    'memdraft search "why does the login test hang"',
    "memdraft search src/auth/session.ts --layer canon",
    "memdraft search database --tag decisions --since 2026-01-01",
    "memdraft search -- --force-with-lease",
)
@click.argument("query", nargs=-1, required=True)
@click.option("--layer", "layers", multiple=True, type=click.Choice(LAYERS), help="Only this layer. Repeatable.")
@click.option(
    "--kind", "kinds", multiple=True, metavar="KIND", type=click.Choice(KINDS), help="Only this kind. Repeatable."
)
@click.option("--tag", "tags", multiple=True, type=click.Choice(TAGS), help="Only text with this tag. Repeatable.")
@click.option("--since", metavar="DATE", type=DATE, help="Only text dated this day (YYYY-MM-DD) or later.")
@click.option("--until", metavar="DATE", type=DATE, help="Only text dated this day or earlier.")
@click.option("--limit", type=click.IntRange(1, MAX_LIMIT), default=LIMIT, show_default=True, help="How many hits.")
@json_option
def command(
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
    """Search the active context, TOOLS.md, the canon, the notes and the archives. QUERY is plain text."""
    filters = Filters(layers, kinds, tags, *(day.date().isoformat() if day else "" for day in (since, until)))
    document = search_document(project, " ".join(query), filters, limit, show_progress)
    if as_json:
        print_json(document)
    else:
        advice = "Try other words, or fewer filters." if any(filters) else "Try other words."
        say("\n\n".join(map(_shown, document["hits"])) or f"No hits. {advice}")
    report_problems(document)


def _shown(hit: Json) -> str:
    unreviewed = "unreviewed" * (hit["layer"] in ("active", "note"))
    state = hit.get("answered") or "dormant" * ("dormant" in hit) or unreviewed
    labels = [hit["layer"], state, hit.get("kind"), hit.get("date")]
    title = hit.get("title", "")
    lines = [title * (title[:40] not in hit["text"]), *hit["text"].split("\n")]
    body = "".join(f"\n  {line}" for line in lines if line.strip())
    return f"{hit['path']}:{hit['lines'][0]} [{', '.join(filter(None, labels))}]{body}"
