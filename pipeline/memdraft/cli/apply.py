from memdraft.canon.apply import apply_current
from memdraft.cli.options import json_option, project_command
from memdraft.cli.output import print_json, say
from memdraft.cli.reports import receipts
from memdraft.project import Project


@project_command("apply", "memdraft apply")
@json_option
def command(project: Project, as_json: bool) -> None:
    """Write the draft that `promote` made into the working tree. Edits made to the canon since then are kept."""
    draft = apply_current(project)
    if as_json:
        print_json({"ok": True, "changes": [change.to_json() for change in draft.changes]})
    elif draft.changes:
        say(f"**Persisted:**\n{receipts(draft.changes)}")
    else:
        say("No entries to apply. `memdraft promote` makes a draft.")
