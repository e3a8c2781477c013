"""Store and read back the handoffs that agents leave for each other.

A handoff is stored as it was given. What carries over from earlier ones is worked out when they are
read, so that handoffs made side by side in several worktrees add up.
"""

from collections.abc import Sequence
from typing import NamedTuple

from memdraft.dates import days_after
from memdraft.errors import ConfigError
from memdraft.files.writing import locked
from memdraft.markdown.inline import digest
from memdraft.model import MAX_FIELD, Json, present
from memdraft.notes.bullets import in_utc, stamp_now
from memdraft.notes.local_records import HANDOFF, add_record, all_handoffs, read_records, records_path, share_handoff
from memdraft.notes.paths import own_branch
from memdraft.notes.validate import validate_texts
from memdraft.project import Project, now
from memdraft.screen import screen

LABELS = {"goal": "Goal", "next": "Next step", "constraints": "Constraint", "open": "Open", "reflection": "Reflection"}
"""In the order of a brief, which cuts from the end."""
MAX_OTHER_BRANCHES = 3


class HandoffInput(NamedTuple):
    """The arguments of `handoff`."""

    goal: str = ""
    threads: Sequence[str] = ()
    """The threads that this handoff opens."""
    constraints: Sequence[str] = ()
    next_step: str = ""
    reflection: str = ""
    done: Sequence[str] = ()
    """A few words of each earlier thread that it closes."""


def hand_off(project: Project, given: HandoffInput) -> Json:
    """Store a handoff, and return it as JSON with the earlier threads that are still open."""
    goal, next_step, reflection = validate_texts(project, [given.goal, given.next_step, given.reflection], MAX_FIELD)
    threads, constraints, done = (
        _validated(project, texts) for texts in (given.threads, given.constraints, given.done)
    )
    fields = present(goal=goal, open=threads, constraints=constraints, next=next_step, reflection=reflection)
    if not fields and not done:
        raise ConfigError("a handoff needs something to say. Give at least its goal or its next step.")
    with locked(project.root):
        earlier = all_handoffs(project)
        closed = [_thread_named(project, words, earlier) for words in done]
        record = {"at": stamp_now(), **fields, **present(done=closed, branch=own_branch(project))}
        number = max((old["n"] for old in earlier if isinstance(old.get("n"), int)), default=0) + 1
        stored = record | {"utc": in_utc(now()), "n": number}
        still_open = open_threads(project, [*earlier, stored])
        wanted = set(map(digest, still_open))

        def has_open_thread(old: Json) -> bool:
            return any(digest(thread) in wanted for thread in _texts(old, "open"))

        add_record(project, HANDOFF, stored, is_needed=has_open_thread)
        share_handoff(project, stored)
    carried = [thread for thread in _screened(project, still_open) if digest(thread) not in map(digest, threads)]
    return {"ok": True, "path": records_path(HANDOFF), "handoff": record, **present(carried=carried)}


def _validated(project: Project, texts: Sequence[str]) -> list[str]:
    return [text for text in validate_texts(project, texts, MAX_FIELD) if text] if texts else []


def _thread_named(project: Project, words: str, records: Sequence[Json]) -> str:
    """Return the one open thread that is, or else holds, these words."""
    threads = open_threads(project, records)
    named = [thread for thread in threads if digest(thread) == digest(words)]
    named = named or [thread for thread in threads if words.casefold() in thread.casefold()]
    if len(named) == 1:
        return named[0]
    listed = "; ".join(_screened(project, named or threads)[:10]) or "none"
    fault = "several open threads have" if named else "no open thread has"
    raise ConfigError(f"nothing was stored: {fault} the words '{words}'. Give words of just one of: {listed}.")


def open_threads(project: Project, records: Sequence[Json]) -> list[str]:
    """Return the threads that no later handoff has closed, those of the newest first.

    One that nobody has named in the `working.dailyDays` before the last handoff is left out too.
    """
    oldest = days_after(records[-1]["at"][:10], -project.config.daily_days) if records else ""
    closed: set[str] = set()
    threads: dict[str, str] = {}
    for record in reversed(records):
        for thread in _texts(record, "open"):
            if digest(thread) not in closed and record["at"] >= oldest:
                threads.setdefault(digest(thread), thread)
        closed.update(map(digest, _texts(record, "done")))
    return list(threads.values())


def _texts(record: Json, name: str) -> list[str]:
    value = record.get(name, [])
    return [str(text) for text in value] if isinstance(value, list) else [str(value)]


def last_handoff(project: Project) -> tuple[str, list[str]]:
    """Return the time and the lines of this branch's latest handoff, or else of the latest of any branch.

    Every open thread carries over, and so do the goal and its constraints until a handoff has another goal.
    """
    records, branch = all_handoffs(project), own_branch(project)
    if not records:
        return "", []
    if branch not in map(_branch, records):
        branch = _branch(records[-1])
    state: Json = {}
    for record in records:
        if _branch(record) == branch:
            state = _carried_over(state, record) | record
    state["open"] = open_threads(project, records)
    at, *lines = _screened(project, [state["at"], *_lines(state), *_other_branches(project, records, branch)])
    return at[:16], lines


def _carried_over(state: Json, record: Json) -> Json:
    """Return the fields of earlier handoffs that outlast a new one. One that only closes threads keeps them all."""
    if "goal" in record and record["goal"] != state.get("goal"):
        return {}
    only_closes = LABELS.keys().isdisjoint(record)
    lasting = LABELS if only_closes else ("goal", "constraints")
    return {name: state[name] for name in lasting if name in state}


class HandoffLine(NamedTuple):
    """Holds one screened line of a handoff."""

    text: str
    at: str
    line: int
    """Where this checkout stores its handoff, or 1 if another worktree does."""
    is_closed: bool


def every_line(project: Project) -> list[HandoffLine]:
    """List the distinct lines of all worktrees' handoffs, each from the latest handoff that has it."""
    stored_at = {ascii(record): line for line, record in read_records(project, HANDOFF)}
    said: dict[str, HandoffLine] = {}
    for record in all_handoffs(project):
        for key in (digest(f"{LABELS['open']}: {thread}") for thread in _texts(record, "done")):
            if key in said:
                said[key] = said[key]._replace(is_closed=True)
        at, *lines = _screened(project, [record["at"], *_lines(record)])
        said |= {digest(text): HandoffLine(text, at[:16], stored_at.get(ascii(record), 1), False) for text in lines}
    return list(said.values())


def _branch(record: Json) -> str:
    return str(record.get("branch", ""))


def _lines(record: Json) -> list[str]:
    return [f"{label}: {text}" for name, label in LABELS.items() for text in _texts(record, name)]


def _other_branches(project: Project, records: Sequence[Json], branch: str) -> list[str]:
    """Say in a line each where the work of a few other branches recently stood."""
    oldest = days_after(records[-1]["at"][:10], -project.config.daily_days)
    recent = [record for record in reversed(records) if record["at"] >= oldest and _branch(record) != branch]
    lines: dict[str, str] = {}
    for record in recent:
        if said := "; next: ".join([*_texts(record, "goal"), *_texts(record, "next")]):
            lines.setdefault(_branch(record), f"On {_branch(record) or 'the default branch'}: {said}")
    return list(lines.values())[:MAX_OTHER_BRANCHES]


def _screened(project: Project, texts: Sequence[str]) -> list[str]:
    """Put each text on one line and screen it again, since anyone can edit the files."""
    lines = (" ".join(text.split()).encode("utf-8", "replace").decode() for text in texts)
    return [screen(line, project.config.allow).text for line in lines]
