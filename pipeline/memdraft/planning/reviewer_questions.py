"""Add to a plan what only a reviewer can decide: related entries, and retiring retracted or expired entries."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from memdraft.canon.entry import entry_from_text
from memdraft.canon.store import Canon
from memdraft.markdown.inline import digest, ellipsized, unbolded
from memdraft.model import Change, LedgerRow
from memdraft.planning.expired import expired_retirements
from memdraft.planning.items import PlanItem
from memdraft.planning.note_edits import entry_hash, reviewers_words
from memdraft.planning.promotion import Plan, ledger_rows_for
from memdraft.planning.related import Relatives, relate
from memdraft.planning.retracted import Retraction, find_retractions
from memdraft.project import Project
from memdraft.screen import screen

MAX_RETIREMENTS = 10
QUOTE_WIDTH = 200
TAKEN_BACK = "Its note no longer says this."


def with_questions(project: Project, canon: Canon, plan: Plan, *, store: bool, pending: Collection[str] = ()) -> Plan:
    """Return the plan with `related` on its new entries, and with retirements after them.

    `store=False` leaves the cache as it is. No retirement is proposed for the `pending` ids, which are under review.
    """
    _record_hashes(plan)
    retirements = _proposed_retirements(project, canon, plan, pending)
    relate(project, canon, plan.proposed, plan.items, store)
    leaving = {change.id for change in retirements}
    changes = []
    for item, change in zip(plan.proposed, plan.draft.changes, strict=False):
        item.related = tuple(id for id in item.related if id not in leaving)
        changes.append(change._replace(related=item.related, reason=change.reason + _lost_edit(canon, item, change)))
    changes += [*plan.draft.changes[len(changes) :], *retirements]
    relatives = Relatives(canon, plan.items, changes)
    for item, change in zip(plan.proposed, changes, strict=False):
        item.relatives = relatives.of(change)
    hashed_rows = {row.id: row for item in plan.proposed for row in ledger_rows_for(item)}
    rows = [row if row.op else hashed_rows.get(row.id, row) for row in plan.draft.answers]
    rows += [LedgerRow(change.id, "retired") for change in retirements]
    return plan._replace(draft=plan.draft._replace(changes=tuple(changes), answers=tuple(rows)))


def retirements_of(plan: Plan) -> Sequence[Change]:
    """Return the plan's changes that come from no memory."""
    return plan.draft.changes[len(plan.proposed) :]


def _proposed_retirements(project: Project, canon: Canon, plan: Plan, pending: Collection[str]) -> list[Change]:
    """Return the changes that retire the first few retracted entries, and the first few expired ones."""
    dropped = [found for found in find_retractions(project.tree, canon, plan.items) if found.entry.id not in pending]
    retirements = [_retirement(canon, found) for found in dropped[:MAX_RETIREMENTS]]
    busy = {*pending, *(change.replaces for change in plan.draft.changes), *(change.id for change in retirements)}
    expired = [change for change in expired_retirements(canon, plan.items, project.today) if change.id not in busy]
    return retirements + expired[:MAX_RETIREMENTS]


def _record_hashes(plan: Plan) -> None:
    """Record on each proposed item the hashes of its entry and of its whole note, for its ledger row."""
    notes: dict[str, list[str]] = defaultdict(list)
    for item in plan.items if plan.proposed else ():
        notes[item.memory.candidate.raw_path].append(item.id)
    paths = {item.memory.candidate.raw_path for item in plan.proposed if item.memory.origin.lines}
    hashes = {path: digest(path, *notes[path]) for path in paths}
    for item, change in zip(plan.proposed, plan.draft.changes, strict=False):
        item.note_hash = hashes.get(item.memory.candidate.raw_path, "")
        item.entry_hash = entry_hash(entry_from_text(change.text))


def _retirement(canon: Canon, found: Retraction) -> Change:
    """Build the change that retires an entry. Its reason quotes what the note says in its place."""
    entry, successor = found.entry, found.successor
    note = f"`{found.path.replace('`', '')}`"
    if successor:
        reason = f"{TAKEN_BACK} {note} now says: {_quoted(canon, successor.candidate.fact)}"
    else:
        reason = f"{TAKEN_BACK} It was taken out of {note}."
    related = (successor.candidate.id,) if successor else ()
    return Change("retire", entry.id, entry.file, entry.section, entry.title, entry.text, reason, "", related)


def _lost_edit(canon: Canon, item: PlanItem, change: Change) -> str:
    """Warn, as the end of a reason, that a replacement would undo a person's edit."""
    old = item.replaces
    passages = reviewers_words(old, entry_from_text(change.text), canon.ledger.get(old.id)) if old else None
    if passages is None:
        return ""
    lost = ", ".join(_quoted(canon, passage) for passage in passages)
    return "; a person had edited that entry" + (f", and this drops {lost}" if lost else "")


def _quoted(canon: Canon, text: str) -> str:
    line = " ".join(unbolded(screen(text, canon.config.allow).text).split())
    return f'"{ellipsized(line, QUOTE_WIDTH)}"'
