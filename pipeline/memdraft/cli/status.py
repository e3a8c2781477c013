"""Define `status`, the page that a maintainer reads weekly."""

import sys
from collections.abc import Iterator, Sequence

import click

from memdraft.api import status as api
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say, show_progress
from memdraft.errors import place
from memdraft.markdown.inline import counted
from memdraft.model import Json
from memdraft.project import Project

MAX_ROWS = 12
MAX_CONCERNS = 5


@project_command("status", "memdraft status", "memdraft status --all")
@click.option("--all", "everything", is_flag=True, help="List every row, not only the first few of each kind.")
@json_option
def status(project: Project, everything: bool, as_json: bool) -> None:
    """Show the sources, the canon's size, what waits, how recent drafts fared and what needs a person.

    Nothing is changed, and the pull request is not read.
    """
    document = api.status(project, progress=show_progress)
    if as_json:
        print_json(document)
    else:
        rows, concerns = (None, None) if everything else (MAX_ROWS, MAX_CONCERNS)
        sections = [
            _sources(document["sources"], rows),
            _canon(document["canon"], rows),
            _waiting(document["waiting"]),
            _drafts(document["recentDrafts"]),
            _concerns(document["needsPerson"], concerns),
        ]
        say("\n\n".join(filter(None, map("\n".join, sections))))
    sys.exit(0 if document["ok"] else 1)


def _sources(sources: list[Json], limit: int | None) -> Iterator[str]:
    if not sources:
        yield "Sources: no notes were found. `memdraft remember` writes one."
        return
    notes, memories = (sum(row[key] for row in sources) for key in ("notes", "memories"))
    yield f"Sources: {counted(notes, 'note')}, {counted(memories, 'memory', 'memories')}"
    largest_first = sorted(sources, key=lambda row: -row["memories"])
    yield from _table(largest_first, {"notes": "notes", "memories": "memories", "inCanon": "in canon"}, limit)


def _canon(canon: Json, limit: int | None) -> Iterator[str]:
    states = [f"{canon[state]:,} {state}" for state in ("dormant", "expired") if canon[state]]
    among = f" ({', '.join(states)})" if states else ""
    size = f"{counted(canon['entries'], 'entry', 'entries')}{among}, about {canon['tokens']:,} tokens"
    archived = f"; {canon['archived']:,} archived" if canon["archived"] else ""
    yield f"Canon: {size if canon['entries'] else 'empty'}{archived}"
    largest_first = sorted(canon["documents"], key=lambda row: -row["tokens"])
    yield from _table(largest_first, {"entries": "entries", "tokens": "tokens"}, limit)


def _table(rows: Sequence[Json], columns: dict[str, str], limit: int | None) -> Iterator[str]:
    """Yield counts under their headings, each row's path last so that a long one moves nothing."""
    if rows:
        yield "".join(f"{heading:>10}" for heading in columns.values())
    for row in rows[:limit]:
        yield "".join(f"{row[key]:>10,}" for key in columns) + f"  {row['path']}"
    yield from _left_out(rows, limit)


def _left_out(rows: Sequence[Json], limit: int | None) -> Iterator[str]:
    if limit and len(rows) > limit:
        yield f"  … and {len(rows) - limit:,} more: memdraft status --all"


def _waiting(waiting: Json) -> Iterator[str]:
    reasons = {
        "nextDraft": "in the next draft: memdraft promote",
        "toPlaceByHand": "about the agent's conduct, to place by hand: memdraft promote",
        "overBudget": f"over the budget of {waiting['limit']} a draft, so in later drafts",
        "doubtful": "doubtful, and proposed only on request: memdraft promote --all",
    }
    lines = [f"{waiting[key]:>10,}  {reason}" for key, reason in reasons.items() if waiting[key]]
    yield "Waiting" if lines else "Waiting: nothing"
    yield from lines


def _drafts(recent: Json) -> Iterator[str]:
    if offered := recent["offered"]:
        drafts = "The last draft" if recent["drafts"] == 1 else f"The last {recent['drafts']} drafts"
        share = recent["accepted"] * 100 // offered
        yield f"{drafts}: {recent['accepted']:,} of {counted(offered, 'entry', 'entries')} accepted ({share}%)"


def _concerns(concerns: list[Json], limit: int | None) -> Iterator[str]:
    yield f"Needs a person: {len(concerns):,}" if concerns else "Nothing needs a person."
    for topic, heading in api.TOPICS.items():
        rows = [row for row in concerns if row["topic"] == topic]
        if rows:
            yield f"\n{heading} ({len(rows):,})"
        for row in rows[:limit]:
            where = f"{place(row['file'], row.get('line'))}: " if "file" in row else ""
            yield f"  {where}" + row["message"].replace("\n", "\n  ")
            yield from (f"      {command['to']}: {command['run']}" for command in row["commands"])
        yield from _left_out(rows, limit)
