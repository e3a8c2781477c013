import datetime

import click

from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.model import Json
from memdraft.project import Project
from memdraft.recall.facts import facts_document

WIDTH = 300


@project_command("facts", "memdraft facts", "memdraft facts database --history", "memdraft facts --as-of 2026-01-31")
@click.argument("topic", nargs=-1)
@click.option("--history", is_flag=True, help="Also show what was true before, and what replaced it.")
@click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Show what held on that day.")
@json_option
def command(
    project: Project, topic: tuple[str, ...], history: bool, as_of: datetime.datetime | None, as_json: bool
) -> None:
    """Show what is true now, from the canon and from keyed working memory, which is marked as unreviewed."""
    day = as_of.date().isoformat() if as_of else ""
    document = facts_document(project, " ".join(topic), history=history, as_of=day)
    if as_json:
        print_json(document)
    elif document["facts"]:
        say("\n".join(map(_lines, document["facts"])))
    else:
        about, when = f" about {document['topic']}" if "topic" in document else "", f" on {day}" if day else ""
        say(f"No facts{about}{when}." + ("" if history else " `--history` includes those that no longer hold."))


def _lines(fact: Json) -> str:
    marks = ("" if fact["reviewed"] else "[unreviewed] ") + ("" if fact["current"] else "[past] ")
    period = " ".join(f"{word} {fact[word]}" for word in ("since", "until") if word in fact)
    lines = [f"- {marks}{_short(fact['text'])}", "; ".join(filter(None, (period, f"{fact['path']}:{fact['line']}")))]
    if "replacedBy" in fact:
        lines.append(f"replaced by: {_short(fact['replacedBy']['text'])}")
    elif "reason" in fact:
        lines.append(f"retired: {fact['reason']}")
    return "\n    ".join(lines)


def _short(text: str) -> str:
    return text if len(text) <= WIDTH else f"{text[:WIDTH]} …"
