"""Name the entries and notes that a new memory probably repeats or overturns, so that its writer can replace them."""

from typing import NamedTuple

from memdraft.canon.store import Canon
from memdraft.encoder import open_encoder
from memdraft.errors import MemdraftError
from memdraft.model import Json
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import Plan
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.similarity.profiles import Profile, profile
from memdraft.similarity.related import Match, Relations
from memdraft.similarity.v1.terms import WEAK

MAX_RELATED = 2
MAX_NOTES = 500
"""How many of the waiting notes are compared, the newest first."""
SURE = 2.0
WIDTH = 160


class Earlier(NamedTuple):
    """Holds an entry or a waiting note."""

    id: str
    title: str
    text: str
    path: str
    line: int
    reviewed: bool


def related_to(project: Project, canon: Canon, plan: Plan, item: PlanItem) -> list[Json]:
    """Return the entries and waiting notes that a memory repeats, contradicts or resembles, the closest first."""
    entries = canon.public(canon.by_id.values())
    earlier = [Earlier(entry.id, entry.title, entry.fact, entry.file, entry.first, True) for entry in entries]
    waiting = [other for other in plan.items if other.outcome in ("proposed", "queued") and other is not item]
    waiting.sort(key=lambda other: (other in item.rivals, other.memory.origin.date))
    earlier += map(_of_note, waiting[-MAX_NOTES:])
    certain = {item.id, item.duplicate_of, *(rival.id for rival in item.rivals)}
    found = [other for other in earlier if other.id in certain]
    if earlier and not found:
        profiles = [profile(other.text, other.title) for other in (*earlier, _of_note(item))]
        matches = [match for match in _matches(project, profiles) if _is_worth_naming(match, profiles)]
        found = [earlier[match.earlier] for match in matches]
    return [_as_json(project, other) for other in found[:MAX_RELATED]]


def _of_note(item: PlanItem) -> Earlier:
    candidate, origin = item.memory.candidate, item.memory.origin
    line = origin.lines[0] if origin.lines else 1
    return Earlier(item.id, origin.title, candidate.fact, candidate.raw_path, line, False)


def _matches(project: Project, profiles: list[Profile]) -> list[Match]:
    """Compare the last text with the others. The note is stored already, so a missing encoder is no error here."""
    last = len(profiles) - 1
    try:
        encoder = open_encoder(project.root, project.config, store=True)
        return Relations(profiles, encoder.encode if encoder else None).matches([last])[last]
    except MemdraftError:
        return Relations(profiles).matches([last])[last]


def _is_worth_naming(match: Match, profiles: list[Profile]) -> bool:
    """Leave out two short texts that share just a word. An agent, unlike a reviewer, may replace what it is shown."""
    new, old = profiles[-1].terms, profiles[match.earlier].terms
    return match.score >= SURE or sum(term in old and not role & WEAK for term, role in new.items()) > 1


def _as_json(project: Project, other: Earlier) -> Json:
    text = " ".join(screen(other.text, project.config.allow).text.split())
    text = text if len(text) <= WIDTH else f"{text[:WIDTH].rsplit(' ', 1)[0]} …"
    return {"id": other.id, "text": text, "path": other.path, "line": other.line, "reviewed": other.reviewed}
