"""Count what `memdraft status` shows: the sources, the canon, what waits and how recent drafts fared."""

from collections import Counter
from collections.abc import Sequence

from memdraft.canon.archive import was_moved
from memdraft.canon.history import History
from memdraft.canon.layout import is_archive
from memdraft.canon.store import Canon
from memdraft.ingest.find_notes import Note, find_notes
from memdraft.markdown.inline import tokens
from memdraft.model import Json
from memdraft.planning.items import PlanItem, waiting_by_cause
from memdraft.planning.promotion import Plan
from memdraft.project import Project

RECENT_DRAFTS = 10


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
