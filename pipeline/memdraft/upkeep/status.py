"""Work out what `memdraft status` shows: the counts, and what needs a person with the commands that settle it."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.canon.archive import was_moved
from memdraft.canon.entry import Entry
from memdraft.canon.history import History
from memdraft.canon.layout import is_archive
from memdraft.canon.store import Canon
from memdraft.export.sync import drift
from memdraft.ingest.find_notes import Note, find_notes
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import tokens
from memdraft.model import Classification, Json, present
from memdraft.planning.expired import ended_on
from memdraft.planning.items import PlanItem, waiting_by_cause
from memdraft.planning.missing_entries import missing_groups
from memdraft.planning.promotion import Plan
from memdraft.planning.related import related_pairs
from memdraft.planning.retracted import find_retractions, was_kept
from memdraft.planning.supporting_notes import supporters
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.repository.cited_paths import PathChecker, Renames, citations
from memdraft.screen import screen
from memdraft.sources import is_auto_memory

RECENT_DRAFTS = 10
TOPICS = {
    "missing": "Missing, and nobody said no",
    "expired": "Expired",
    "takenBack": "Its note no longer says this",
    "related": "May repeat or overturn each other",
    "citedFileGone": "Cites a file that is gone",
    "noteGone": "Its note is gone",
    "export": "Exports adrift",
    "note": "Notes that are withheld or unreadable",
}
"""The heading of each topic, most urgent first."""
DATED_NAME = lazy(r"\d{4}-\d\d(?:-\d\d)?[^/]*$")


def source_rows(project: Project, items: Sequence[PlanItem]) -> list[Json]:
    """Count the notes and memories of each place that has notes, and how many of those the canon has."""
    places = {note.path: note.place for note in find_notes(project.tree, project.config) if isinstance(note, Note)}
    notes = Counter(places.values())
    memories = Counter(places.get(item.memory.candidate.raw_path) for item in items)
    known = Counter(places.get(item.memory.candidate.raw_path) for item in items if item.is_in_canon)
    return [
        {"path": place or ".", "notes": count, "memories": memories[place], "inCanon": known[place]}
        for place, count in notes.items()
    ]


def canon_counts(canon: Canon, today: str) -> Json:
    """Count the entries and tokens of each document. The pages of one folder count as one document."""
    entries, sizes = Counter[str](), Counter[str]()
    per_file = Counter(entry.file for entry in canon.entries)
    for path, document in canon.documents.items():
        if per_file[path] and not is_archive(path):
            name = path.rpartition("/")[0] + "/" if document.is_page else path
            entries[name] += per_file[path]
            sizes[name] += tokens("\n".join(document.lines))
    return {
        "entries": entries.total(),
        "tokens": sizes.total(),
        "dormant": sum(entry.is_dormant for entry in canon.entries),
        "expired": sum(entry.is_expired(today) for entry in canon.entries),
        "archived": sum(not was_moved(entry) for entry in canon.archived),
        "documents": [{"path": name, "entries": count, "tokens": sizes[name]} for name, count in entries.items()],
    }


def waiting_counts(project: Project, plan: Plan) -> Json:
    """Count what the next draft would hold, and what waits behind it for each reason."""
    return {
        "nextDraft": len(plan.draft.changes),
        "toPlaceByHand": len(plan.shown),
        **waiting_by_cause(plan.items),
        "limit": project.config.limit,
    }


def acceptance(canon: Canon, plan: Plan) -> Json:
    """Count the entries that recent drafts offered, and those that people kept.

    A draft is a commit that added memories to the ledger, or what is not committed yet. An entry that was
    retired later was still accepted. One that is missing has no answer, so it is left out.
    """
    drafts = History(canon.tree, canon.config.timeout).drafts(canon.ledger, RECENT_DRAFTS)
    missing = {absence.id for absence in plan.absences if absence.is_missing}
    offered = {id for ids in drafts for id in ids if canon.ledger.get(id)} - missing
    kept = {*canon.by_id, *(entry.id for entry in canon.archived)}
    return {"drafts": len(drafts), "offered": len(offered), "accepted": len(offered & kept)}


class Concern(NamedTuple):
    """Describes one thing that a person should decide or mend."""

    topic: str
    message: str
    commands: dict[str, str]
    """Each command by what it achieves."""
    file: str = ""
    line: int | None = None
    ids: Sequence[str] = ()

    def to_json(self) -> Json:
        """Return the concern as JSON."""
        commands = [{"to": purpose, "run": command} for purpose, command in self.commands.items()]
        place = present(file=self.file, line=self.line)
        return {"topic": self.topic, "message": self.message, **place, "ids": list(self.ids), "commands": commands}


def find_concerns(project: Project, canon: Canon, reading: NotesRead, plan: Plan) -> list[Concern]:
    """List all that needs a person, in the order of TOPICS, without secrets and private entries."""
    checker, support = PathChecker(project), supporters(canon, plan.items)
    found = [
        *_missing(project, plan),
        *_expired(project, canon, support),
        *_taken_back(project, canon, plan),
        *_related(project, canon),
        *_dead_citations(project, canon, checker),
        *_notes_gone(canon, support, checker),
        *_exports(project),
        *_faulty_notes(reading),
    ]
    private = canon.by_id.keys() - {entry.id for entry in canon.public(canon.entries)}
    shown = (concern for concern in found if private.isdisjoint(concern.ids))
    return [concern._replace(message=screen(concern.message, project.config.allow).text) for concern in shown]


def _about(entry: Entry, topic: str, remark: str, commands: dict[str, str]) -> Concern:
    return Concern(topic, f'"{entry.title}" {remark}', commands, entry.file, entry.first, [entry.id])


def _retire(entry: Entry) -> dict[str, str]:
    return {"retire it": f"memdraft retire {shlex.quote(entry.id)} --apply"}


def _missing(project: Project, plan: Plan) -> Iterator[Concern]:
    for group in missing_groups(project.config, plan.absences):
        commands = {"bring back": group.restore} if group.restore else {}
        commands["confirm the no"] = group.confirm
        message = f"{group.what}. {group.cure}".strip()
        yield Concern("missing", message, commands, ids=[absence.id for absence in group.absences])


def _expired(project: Project, canon: Canon, support: dict[str, list[Classification]]) -> Iterator[Concern]:
    for entry in canon.entries:
        if end := ended_on(entry, support.get(entry.id, ()), project.today):
            remark = f"held only until {end}. If it still holds, put `expires:never` or a later day in its comment."
            if entry.is_expired(project.today) or not was_kept(canon, entry.id):
                yield _about(entry, "expired", remark, _retire(entry))


def _taken_back(project: Project, canon: Canon, plan: Plan) -> Iterator[Concern]:
    for entry, path, _ in find_retractions(project.tree, canon, plan.items):
        commands = {"compare, then keep or retire it": "memdraft review"} | _retire(entry)
        yield _about(entry, "takenBack", f"was taken out of {path}.", commands)


def _related(project: Project, canon: Canon) -> Iterator[Concern]:
    for old, new in related_pairs(project, canon):
        first, second = (old, new) if old.is_page and not new.is_page else (new, old)
        commands = {
            "keep both, or one": "memdraft review --related",
            "join them": f"memdraft merge {shlex.quote(first.id)} {shlex.quote(second.id)} --apply",
        }
        message = f'"{new.title}" and "{old.title}" ({old.file}:{old.first})'
        yield Concern("related", message, commands, new.file, new.first, [new.id, old.id])


def _dead_citations(project: Project, canon: Canon, checker: PathChecker) -> Iterator[Concern]:
    renames = Renames(project, checker.listing)
    for entry in canon.public(canon.entries):
        dead = {found.reference: found.path for found in citations(checker, entry) if found.state == "missing"}
        names = []
        for reference, path in dead.items():
            new_path = renames.new_path(path)
            names.append(f"`{reference}` (renamed to `{new_path}`)" if new_path else f"`{reference}`")
        if names:
            yield _about(entry, "citedFileGone", f"cites {', '.join(names)}. Correct that, or:", _retire(entry))


def _notes_gone(canon: Canon, support: dict[str, list[Classification]], checker: PathChecker) -> Iterator[Concern]:
    """Report the entries that no note says any more because their note was deleted.

    Daily notes are meant to be cleared away, and a note that git ignores may be on another machine.
    """
    is_gone: dict[str, bool] = {}
    for path in {path for entry in canon.entries for path in entry.values("from")}:
        is_passing = DATED_NAME.search(path) or is_auto_memory(path)
        is_gone[path] = not (is_passing or checker.listing.has(path) or checker.listing.is_ignored(path))
    for entry in canon.entries:
        notes = entry.values("from")
        if notes and all(is_gone[path] for path in notes) and entry.id not in support and not was_kept(canon, entry.id):
            remark = f"came from {notes[0]}. If it still holds, delete `from:` in its comment."
            yield _about(entry, "noteGone", remark, _retire(entry))


def _exports(project: Project) -> Iterator[Concern]:
    for problem in drift(project):
        yield Concern("export", problem.message, {"update it": "memdraft export"}, problem.path, problem.line)


def _faulty_notes(reading: NotesRead) -> Iterator[Concern]:
    commands = {"see the cure": "memdraft check"}
    for problem in reading.problems:
        yield Concern("note", problem.message, commands, problem.path, problem.line)
    for finding in reading.findings:
        yield Concern("note", f"withheld as unsafe ({finding.rule}).", commands, finding.path, finding.line)
