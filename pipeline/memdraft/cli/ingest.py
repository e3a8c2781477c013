from memdraft.api.json_output import ingest_document
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.cli.reports import finish, read
from memdraft.markdown.inline import counted
from memdraft.planning.wording import title_and_description
from memdraft.project import Project


@project_command("ingest", "memdraft ingest", "memdraft ingest --json")
@json_option
def command(project: Project, as_json: bool) -> None:
    """Split the notes into single memories, each with its lines."""
    reading = read(project, store=False)
    if as_json:
        print_json(ingest_document(reading))
    else:
        notes = len({item.candidate.raw_path for item in reading.memories})
        lines = [f"{item.place}: {title_and_description(item)[0][:200]}" for item in reading.memories]
        say("\n".join([*lines, f"{counted(len(lines), 'memory', 'memories')} in {counted(notes, 'note')}."]))
    finish(reading)
