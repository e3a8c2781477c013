"""Turn handoffs, captured results and the place to resume from into rows of the search index."""

from collections.abc import Iterator, Sequence

from memdraft.dates import days_after
from memdraft.notes.handoff import every_line, last_handoff
from memdraft.notes.keyed import KeyedValue, all_entries, captured_results, format_entry, open_error, resume_chain
from memdraft.notes.keyed_rules import load_keyed_rules
from memdraft.notes.local_records import HANDOFF, TOOL_RESULT, records_path
from memdraft.project import Project
from memdraft.recall.rows import Row, tags_of
from memdraft.screen import screen


def handoff_rows(project: Project) -> Iterator[Row]:
    """Yield a row for each thing that a handoff of any worktree said."""
    for said in every_line(project):
        place = records_path(HANDOFF), said.line, said.line
        state = "finished" if said.is_closed else ""
        yield Row(*place, "handoff", "", said.text, date=said.at, tags=tags_of("", said.text), state=state)


def captured_rows(project: Project) -> Iterator[Row]:
    """Yield a row for the latest of each captured tool result."""
    for entry in {entry.value: entry for entry in captured_results(project)}.values():
        line = " ".join(entry.value.split()).encode("utf-8", "replace").decode()
        text, date = (screen(part, project.config.allow).text for part in (line, ascii(entry.at)[1:-1]))
        yield Row(entry.path, entry.line, entry.line, "captured", "", text, date=date, tags=tags_of("", text))


def work_state_rows(project: Project, working: Sequence[Row]) -> Iterator[Row]:
    """Yield rows for the last handoff, the resume point with its parents, and the newest open error.

    `working` are the rows of the live working notes. No other keyed note is resumed from.
    """
    at, lines = last_handoff(project)
    for order, line in enumerate(lines):
        yield Row("", 0, 0, "", "handoff", line, date=at, strength=-order)
    live = {(row.path, row.line): row for row in working if row.is_live(project.today)}
    entries = [
        entry if entry.type == TOOL_RESULT or (entry.path, entry.line) in live else entry._replace(current=False)
        for entry in all_entries(project)
    ]

    def keyed_row(entry: KeyedValue, role: str, order: int = 0) -> Row:
        row = Row(entry.path, entry.line, entry.last_line, "", role, format_entry(project, entry), date=entry.date)
        note = live.get((entry.path, entry.line), row)
        return row._replace(strength=-order, lapses=note.lapses, same_as=note.identity)

    rules = load_keyed_rules(project)
    for order, entry in enumerate(resume_chain(entries, rules)):
        yield keyed_row(entry, "resume", order)
    if error := open_error(entries, rules):
        row = keyed_row(error, "error")  # An old error that tells a lesson lives on as a note, but heads no brief.
        yield row._replace(lapses=row.lapses or days_after(error.date, project.config.daily_days))
