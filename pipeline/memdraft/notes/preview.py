"""Tell the writer of a new memory what `promote` will do with it, and what it may repeat or overturn.

The answer comes from planning that very draft.
"""

from typing import NamedTuple

from memdraft.canon.layout import PAGE, is_page
from memdraft.canon.store import Canon
from memdraft.encoder import open_encoder
from memdraft.errors import FileError, MemdraftError
from memdraft.ingest.places import named_places
from memdraft.markdown.inline import ellipsized
from memdraft.model import Classification, Json, Target, present
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import Plan, plan_promotion
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.screen import screen
from memdraft.similarity.profiles import Profile, profile
from memdraft.similarity.related import Match, Relations
from memdraft.similarity.v1.terms import WEAK

DISCARD_REASONS = {
    "status": "it is true only for now",
    "snapshot": "this figure drifts: store the command that gives it",
    "log": "it says what happened, but not why or what to do about it: add the cause or the lesson",
    "trivia": "it would change nothing that a developer does: say what is particular to this project",
    "scaffold": "it makes no claim: write a whole sentence",
}
MAX_RELATED = 2
MAX_NOTES = 500
"""How many of the waiting notes are compared, the newest first."""
SURE_SCORE = 2.0
QUOTE_WIDTH = 160


class Earlier(NamedTuple):
    """An entry or a waiting note that the new memory is compared with."""

    id: str
    title: str
    text: str
    path: str
    line: int
    reviewed: bool


def preview_promotion(project: Project, reading: NotesRead, path: str, first: int, last: int) -> Json:
    """Return the outcome of the memory on some lines of a note, with a sentence that explains it."""
    if not any(place.source.value == "agent-memory" for place in named_places(project.config)):
        return not_proposed("skipped", "the configuration does not read this folder")
    for problem in reading.problems:
        if problem.path == path:
            return _blocked(str(problem))
    written = [memory for memory in reading.memories if _overlaps_lines(memory, path, first, last)]
    if not written:
        return not_proposed("discarded", DISCARD_REASONS["scaffold"])
    memory = max(written, key=lambda memory: memory.worth)
    about: Json = {"id": memory.candidate.id, "kind": memory.kind, "route": memory.route}
    if memory.route == "discard":
        is_guess = not memory.origin.declared_value("kind")
        about |= not_proposed("discarded", DISCARD_REASONS[memory.kind], may_be_lesson=is_guess)
        if not is_guess:
            return about
    canon = Canon(project.tree, project.config)
    try:
        plan = plan_promotion(project, canon, reading.memories, project.config.limit)
    except FileError as error:
        return _blocked(str(error)) | about
    item = next(item for item in plan.items if item.memory.candidate is memory.candidate)
    if memory.route != "discard":
        about |= _outcome_of(project, plan, item)
    related = [] if item.replaces else _related_to(project, canon, plan, item)
    if related:
        about["related"] = related
        if item.outcome not in ("known", "duplicate"):
            about["answer"] += _replacement_advice(related, item)
    return about


def _replacement_advice(related: list[Json], item: PlanItem) -> str:
    """Name what is related, and say how to replace it or to take the new memory back."""
    lines = [""]
    for other in related:
        lines.append(f'Related {"entry" if other["reviewed"] else "note"}: "{other["text"]}" ({other["id"]})')
    lines.append("If this takes its place, remember the same text again, with that id as `replaces`.")
    return "\n".join([*lines, f"If it adds nothing, forget {item.id}."])


def _overlaps_lines(memory: Classification, path: str, first: int, last: int) -> bool:
    lines = memory.origin.lines
    return memory.candidate.raw_path == path and lines is not None and lines[0] <= last and first <= lines[1]


def not_proposed(outcome: str, reason: str, *, may_be_lesson: bool = False) -> Json:
    """Return the outcome and the sentence that says why a memory will not be proposed."""
    advice = " If it is a lesson, give its kind." if may_be_lesson else ""
    return {"outcome": outcome, "answer": f"It will not be proposed: {reason}.{advice}"}


def _blocked(problem: str) -> Json:
    return {"outcome": "queued", "answer": f"It cannot be proposed until this is mended: {problem}"}


def _outcome_of(project: Project, plan: Plan, item: PlanItem) -> Json:
    if item.outcome in ("proposed", "queued") and item.target:
        place = _place(project, item.target)
        instead = f', in place of "{item.replaces.title}"' if item.replaces else ""
        answer = f"It will be proposed for {place}{instead}."
        if item.outcome == "queued":
            answer = f"It is not in the next draft: {item.remark}. It is meant for {place}{instead}."
        return {"outcome": item.outcome, **present(target=item.target._asdict()), "answer": answer}
    if item.memory.kind == "governance" and item.outcome in ("redirected", "queued"):
        return not_proposed(item.outcome, "a rule on the agent's conduct is shown to a person, for AGENTS.md")
    if item.outcome == "duplicate":
        for other in plan.items:
            if other.id == item.duplicate_of and other.outcome != "duplicate":
                return not_proposed("duplicate", f"the note at {other.memory.place} already says this")
    if item.said_in:
        return not_proposed("known", item.remark)
    reasons = {"known": "the canon already says this", "duplicate": "another note already says this"}
    return not_proposed(item.outcome, reasons.get(item.outcome) or item.remark)


def _place(project: Project, target: Target) -> str:
    if is_page(project.config, target.file):
        return target.file
    return f"{target.file}/" if target.section == PAGE else f"{target.file} § {target.section}"


def _related_to(project: Project, canon: Canon, plan: Plan, item: PlanItem) -> list[Json]:
    """Return the entries and waiting notes that a memory repeats, contradicts or resembles, the closest first."""
    entries = canon.public(canon.by_id.values())
    earlier = [Earlier(entry.id, entry.title, entry.fact, entry.file, entry.first, True) for entry in entries]
    waiting = [other for other in plan.items if other.outcome in ("proposed", "queued") and other is not item]
    waiting.sort(key=lambda other: (other in item.contradictions, other.memory.origin.date))
    earlier += map(_as_earlier, waiting[-MAX_NOTES:])
    certain = {item.id, item.duplicate_of, *(opposite.id for opposite in item.contradictions)}
    found = [other for other in earlier if other.id in certain]
    if earlier and not found:
        profiles = [profile(other.text, other.title) for other in (*earlier, _as_earlier(item))]
        matches = [match for match in _matches_of_last(project, profiles) if _is_worth_naming(match, profiles)]
        found = [earlier[match.earlier] for match in matches]
    return [_as_json(project, other) for other in found[:MAX_RELATED]]


def _as_earlier(item: PlanItem) -> Earlier:
    candidate, origin = item.memory.candidate, item.memory.origin
    line = origin.lines[0] if origin.lines else 1
    return Earlier(item.id, origin.title, candidate.fact, candidate.raw_path, line, False)


def _matches_of_last(project: Project, profiles: list[Profile]) -> list[Match]:
    """Compare the last text with the others. The note is stored already, so a missing encoder is no error here."""
    last = len(profiles) - 1
    try:
        encoder = open_encoder(project.root, project.config, store=True)
        return Relations(profiles, encoder.encode if encoder else None).matches([last])[last]
    except MemdraftError:
        return Relations(profiles).matches([last])[last]


def _is_worth_naming(match: Match, profiles: list[Profile]) -> bool:
    """Tell whether a match rests on more than one word. An agent may replace whatever it is shown."""
    new, old = profiles[-1].terms, profiles[match.earlier].terms
    shared = [term for term, role in new.items() if term in old and not role & WEAK]
    return match.score >= SURE_SCORE or len(shared) > 1


def _as_json(project: Project, other: Earlier) -> Json:
    text = ellipsized(" ".join(screen(other.text, project.config.allow).text.split()), QUOTE_WIDTH)
    return {"id": other.id, "text": text, "path": other.path, "line": other.line, "reviewed": other.reviewed}
