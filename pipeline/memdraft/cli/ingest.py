from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.cli.reports import finish, read
from memdraft.project import Project
from memdraft.promote.compose import title_and_description
from memdraft.promote.documents import ingest_document
from memdraft.text.inline import counted


@project_command("ingest", "memdraft ingest", "memdraft ingest --json")
@json_option
def command(project: Project, as_json: bool) -> None:
    """Split the notes into single memories, each with its lines."""
    reading = read(project, store=False)
    if as_json:
        print_json(ingest_document(reading))
    else:
        notes = len({item.candidate.raw_path for item in reading.items})
        lines = [f"{item.place}: {title_and_description(item)[0][:200]}" for item in reading.items]
        say("\n".join([*lines, f"{counted(len(lines), 'memory', 'memories')} in {counted(notes, 'note')}."]))
    finish(reading)
