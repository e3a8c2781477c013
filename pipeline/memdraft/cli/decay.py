import click

from memdraft.canon.store import Canon
from memdraft.cli.options import project_command
from memdraft.cli.output import say, warn
from memdraft.cli.reports import finish, read
from memdraft.cli.sinks import Sink, carry_out, sink_options
from memdraft.model import Draft, Json
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.screen import screen
from memdraft.upkeep.decay import Decay, plan_decay

NO_USE = "No use has ever been logged here, so nothing is proposed for its age. `search` and `brief` log uses."


@project_command("decay", "memdraft decay", "memdraft decay --pr")
@click.option("--all", "everything", is_flag=True, help="Lift the budget, and also propose what a person has refused.")
@sink_options
def command(project: Project, everything: bool, sink: Sink) -> None:
    """Count each entry's uses, and propose unused entries as dormant and later for the archive.

    Pinned entries, decisions, principles and entries whose cited files still exist do not age. An entry whose Cursor
    or Copilot rule was deleted is proposed for retirement.
    """
    runs: list[tuple[Decay, NotesRead]] = []

    def build(project: Project, canon: Canon) -> Draft:
        reading = read(project, store=False)
        merged = _merged(canon) if sink.pr else canon
        runs.append((plan_decay(project, canon, merged, reading, everything=everything), reading))
        return runs[-1][0].draft

    carry_out(project, build, sink, "Nothing to propose.", lambda usual: usual | _details(*runs[-1]))
    for decay, reading in runs[-1:]:
        if not sink.as_json or sink.pr:
            _announce(decay, sink)
        finish(reading)


def _merged(canon: Canon) -> Canon:
    """Under `--pr` the canon is an edited copy of the base commit, which holds all that is pending."""
    from memdraft.pull_request.commit_tree import CommitTree

    tree = canon.tree
    return Canon(CommitTree(tree.git, tree.commit), canon.config) if isinstance(tree, CommitTree) else canon


def _details(decay: Decay, reading: NotesRead) -> Json:
    problems = [problem.to_json() for problem in reading.problems]
    details = {"useLogged": decay.use_logged, "waiting": decay.waiting, "notices": _notices(decay)}
    return {"ok": not problems, **details, "problems": problems}


def _notices(decay: Decay) -> list[Json]:
    return [
        {
            "id": entry.id,
            "title": screen(entry.title).text,
            "file": entry.file,
            "state": fate.next_state,
            "on": fate.due,
        }
        for entry, fate in decay.notices
    ]


def _announce(decay: Decay, sink: Sink) -> None:
    write = warn if sink.as_json else say
    if not decay.use_logged:
        write(NO_USE)
    if decay.waiting:
        write(f"{decay.waiting} more waiting, over promote.limit. `--all` includes those.")
    if decay.notices:
        write("Due soon, unless used or pinned (`pin:P0` in the entry's comment):")
    for notice in _notices(decay):
        write("- {state} from {on}: {title} ({file})".format_map(notice))
