"""Define `ingest` and `classify`, which show how the notes are read."""

from collections import Counter

import click

from memdraft.api.json_output import classify_document, ingest_document
from memdraft.api.memories import NotesRead, read_memories
from memdraft.api.text_output import memory_title, what_was_read
from memdraft.cli.options import auto_memory_option, external_candidates, from_option, json_option, project_command
from memdraft.cli.output import print_json, report_reading, say, show_progress
from memdraft.kinds import KINDS, ROUTES
from memdraft.markdown.inline import counted
from memdraft.model import Classification
from memdraft.project import Project


@project_command("ingest", "memdraft ingest", "memdraft ingest --json")
@auto_memory_option
@json_option
def ingest(project: Project, as_json: bool) -> None:
    """Split the notes into single memories, each with its lines."""
    reading = read_memories(project, progress=show_progress)
    if as_json:
        print_json(ingest_document(reading))
    else:
        notes = len({memory.candidate.raw_path for memory in reading.memories})
        lines = [_place_and_title(memory) for memory in reading.memories]
        say("\n".join([*lines, f"{counted(len(lines), 'memory', 'memories')} in {counted(notes, 'note')}."]))
        if reading.places:
            say(what_was_read(reading.places))
    report_reading(reading)


@project_command("classify", "memdraft classify --explain")
@from_option
@auto_memory_option
@click.option("--explain", is_flag=True, help="Show the rule that decided, or the features that weighed most.")
@json_option
def classify(project: Project, external: str | None, explain: bool, as_json: bool) -> None:
    """Give each memory a kind, which fixes its route: agent, human, playbook or discard."""
    reading = read_memories(project, external_candidates(external), progress=show_progress)
    if as_json:
        print_json(classify_document(project, reading))
    else:
        routes = Counter(memory.route for memory in reading.memories)
        counts = ", ".join(f"{routes[route]} {route}" for route in ROUTES)
        lines = _explained(project, reading) if explain else list(map(_classified, reading.memories))
        say("\n".join([*lines, f"Routes: {counts}."]))
    report_reading(reading)


def _place_and_title(memory: Classification) -> str:
    return f"{memory.place}: {memory_title(memory)[:200]}"


def _classified(memory: Classification) -> str:
    return f"{memory.route:8} {memory.kind:12} {_place_and_title(memory)}"


def _explained(project: Project, reading: NotesRead) -> list[str]:
    from memdraft.api.promote import team_effects

    lines = []
    for memory, effect in zip(reading.memories, team_effects(project, reading), strict=True):
        reasons = (KINDS[memory.kind].meaning, f"{memory.worth:.0%} worth keeping", memory.reason, effect)
        lines += [_classified(memory), " " * 9 + "; ".join(filter(None, reasons))]
    return lines
