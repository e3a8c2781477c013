"""Read keyed entries: their values over time, their parent links, and the place to resume."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.errors import FileError
from memdraft.ingest.find_notes import MAX_FILE
from memdraft.notes.bullets import Bullet, read_bullets
from memdraft.notes.keyed_rules import KeyedRules, load_keyed_rules
from memdraft.notes.local_records import TOOL_RESULT, read_records, records_path
from memdraft.notes.paths import date_of, in_notes, role_of
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.sources import is_clutter
from memdraft.tree import files_without


class KeyedValue(NamedTuple):
    """Holds one value of a key. These tuples sort from oldest to newest."""

    at: str
    """When it was written, in UTC."""
    number: int
    """Orders the values of one minute."""
    key: str
    value: str
    type: str
    parent: str
    """The key of the entry that it links to."""
    path: str
    line: int
    last_line: int
    priority: str = ""
    current: bool = True
    in_notes: bool = False
    """Whether it is still among the notes, and not in the history or a captured result."""
    local_day: str = ""

    @property
    def date(self) -> str:
        """Return the day on which the value was written, by its writer's clock."""
        return self.local_day or self.at[:10]


def keyed_history(project: Project) -> list[KeyedValue]:
    """Return every value that each key has had in the notes, oldest first and screened.

    At most one value of a key is `current`.
    """
    rules, values = load_keyed_rules(project), []
    for path in files_without(project.tree, in_notes(project.config, ""), is_clutter):
        if role := role_of(project.config, path):
            values += [_keyed(bullet, role, rules) for bullet in _bullets(project, path) if bullet.marks.get("key")]
    newest = {value.key.lower(): value for value in sorted(values) if value.current}
    return [value._replace(current=value is newest.get(value.key.lower())) for value in sorted(values)]


def _bullets(project: Project, path: str) -> list[Bullet]:
    """Return the bullets of a note that has keys. An unreadable note has none; `read_notes` reports it."""
    try:
        data = project.tree.read(path, MAX_FILE) or b""
        return read_bullets(path, data, project.config.allow) if b"key:" in data.replace(b"\0", b"") else []
    except FileError:
        return []


def _keyed(bullet: Bullet, role: str, rules: KeyedRules) -> KeyedValue:
    marks, number = bullet.marks, bullet.marks.get("n", "")[:12]
    return KeyedValue(
        at=bullet.moment or date_of(bullet.path),
        number=int(number) if number.isdecimal() else 0,
        key=marks["key"],
        value=bullet.text,
        type=marks.get("type") or rules.type_of(marks["key"]),
        parent=marks.get("parent", ""),
        path=bullet.path,
        line=bullet.first,
        last_line=bullet.last,
        priority=marks.get("priority", ""),
        current=role != "history",
        in_notes=role != "history",
        local_day=bullet.stamp[:10],
    )


def all_entries(project: Project) -> list[KeyedValue]:
    """Return the keyed values in the notes and the captured tool results, oldest first.

    Tool results are as stored, not screened: print them with `format_entry`.
    """
    return sorted([*keyed_history(project), *captured_results(project)])


def captured_results(project: Project) -> Iterator[KeyedValue]:
    """Yield the captured tool results as they are stored, oldest first."""
    for line, record in read_records(project, TOOL_RESULT):
        key, text, parent = (str(record.get(name, "")) for name in ("key", "text", "parent"))
        number = record["n"] if isinstance(record.get("n"), int) else 0
        yield KeyedValue(record["at"], number, key, text, TOOL_RESULT, parent, records_path(TOOL_RESULT), line, line)


def format_entry(project: Project, entry: KeyedValue) -> str:
    """Format an entry as `key = value`, screened."""
    return screen(f"{entry.key} = {entry.value}", project.config.allow).text


def next_number(entries: Sequence[KeyedValue]) -> int:
    """Return the sequence number for the next keyed entry."""
    return max((entry.number for entry in entries), default=0) + 1


def parent_for(entries: Sequence[KeyedValue], key: str, type: str, rules: KeyedRules) -> str:
    """Return the key that a new entry links to: the newest of its parent type, else the newest.

    An entry of a root type has no parent, and gets "".
    """
    others = [entry for entry in entries if entry.current and entry.key.lower() != key.lower()]
    wanted = rules.parents.get(type)
    candidates = [entry for entry in others if entry.type == wanted] or others
    return candidates[-1].key if candidates and wanted != "" else ""


def resume_chain(entries: Sequence[KeyedValue], rules: KeyedRules) -> list[KeyedValue]:
    """Return the entry to resume from, followed by its parents up to the root."""
    newest_first = [entry for entry in reversed(entries) if entry.current]
    unfinished = [entry for entry in newest_first if not rules.is_finished(entry.value)]
    start = next((entry for type in rules.resume for entry in unfinished if entry.type == type), None)
    if start is None:
        return []
    current = {entry.key.lower(): entry for entry in entries if entry.current}
    chain, wanted = {start.key.lower(): start}, start.parent.lower()
    # A link means the value that the key had then, so links only lead back in time and cannot loop.
    for entry in reversed(entries[: entries.index(start)]):
        if (key := entry.key.lower()) == wanted:
            if key in current:
                chain.setdefault(key, entry if entry.current else current[key])
            wanted = entry.parent.lower()
    return list(chain.values())


def open_error(entries: Sequence[KeyedValue], rules: KeyedRules) -> KeyedValue | None:
    """Return the newest error that is not resolved, if there is one."""
    errors = (entry for entry in reversed(entries) if entry.current and entry.type == "error")
    return next((error for error in errors if not rules.is_resolved(error.value)), None)
