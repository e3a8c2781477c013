"""Find the entries whose last day has passed, and build the changes that retire them."""

from collections.abc import Iterator, Sequence

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.dates import as_day
from memdraft.ingest.expiry import UNKNOWN, may_have_end, memory_end, worded_end
from memdraft.model import Change, Classification
from memdraft.planning.items import PlanItem
from memdraft.planning.retracted import was_kept


def ended_on(entry: Entry, memories: Sequence[Classification], today: str) -> str:
    """Return an entry's last day if that has passed, or else "".

    Where its comment does not say, the `expires` of its own note counts, and then its wording.
    """
    end = entry.expires
    if "expires" not in entry.meta:
        own = [
            memory for memory in memories if memory.candidate.id == entry.id and memory.origin.declared_value("expires")
        ]
        if own:
            end = memory_end(own[0], today)
        elif may_have_end(entry.visible) and not _has_remedy(entry):
            end = worded_end(entry.fact, as_day(entry.date), today)
    return end if UNKNOWN < end < today else ""


def _has_remedy(entry: Entry) -> bool:
    """Tell whether an entry is a failure with its fix, which lasts whatever day its story names."""
    return entry.type == "pitfall" and "How:" in entry.body


def expiry_reason(end: str) -> str:
    """Return the reason for retiring an entry after its last day."""
    return f"It held only until {end}."


def expired_retirements(canon: Canon, items: Sequence[PlanItem], today: str) -> Iterator[Change]:
    """Yield the retirement of each expired entry that has a comment, unless a person has turned that down."""
    own = {item.id: [item.memory] for item in items if item.outcome == "known"}
    # A note whose edit gives it an end that has passed proposes no replacement.
    cut_short = {item.replaces.id: item.memory for item in items if item.replaces and item.outcome == "discarded"}
    for id, entry in sorted(canon.by_id.items()):
        end = ended_on(entry, own.get(id, ()), today) if entry.meta else ""
        if not end and id in cut_short:
            end = memory_end(cut_short[id], today)
        if end > UNKNOWN and not was_kept(canon, id):
            yield Change("retire", id, entry.file, entry.section, entry.title, entry.text, expiry_reason(end))
