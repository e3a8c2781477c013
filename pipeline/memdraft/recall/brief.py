"""The page that an agent starts work with."""

from collections.abc import Sequence

from memdraft.canon.usage_log import log_uses
from memdraft.markdown.inline import counted
from memdraft.model import Json, Problem, present
from memdraft.project import Project
from memdraft.recall.brief_budget import Item, Section, fitted, rendered, tokens
from memdraft.recall.brief_sections import reviewed_sections, working_sections
from memdraft.recall.index import Index, with_index
from memdraft.recall.relevance import work_on
from memdraft.recall.rows import REVIEWED, Progress

BUDGET, SMALLEST_BUDGET, LARGEST_BUDGET = 2000, 40, 1_000_000
LEFT_OUT = {
    "active": "of the active context",
    "handoff": "of the handoff",
    "resume": "to resume from",
    "error": "unresolved error",
    "daily": "of the recent notes",
    "policies": "of the policies",
    "runbooks": "of the runbooks",
    "tools": "of TOOLS.md",
    "matched": "for this work",
    "rest": "more in the canon",
    "foreign": "about other files",
    "dormant": "dormant",
}
EMPTY = "No active context, handoff or canon entry yet. `memdraft remember` writes a note."
Chosen = dict[str, list[Item]]


def brief_document(
    project: Project, task: str = "", files: Sequence[str] = (), budget: int = BUDGET, progress: Progress = None
) -> Json:
    def gather(index: Index) -> tuple[list[Section], list[Problem]]:
        reviewed = reviewed_sections(index, work_on(task, files), budget)
        return [*working_sections(project, index), *reviewed], index.problems()

    sections, problems = with_index(project, gather, progress)
    text, chosen = _page(sections, budget)
    if used := [item.row.id for name in ("policies", "runbooks", "matched", "rest") for item in chosen[name]]:
        log_uses(project.root, used, project.today)
    return {
        "ok": not problems,
        "text": text,
        "tokens": tokens(text + "\n"),
        "budget": budget,
        "sections": [{"name": name, "items": list(map(_item, items))} for name, items in chosen.items() if items],
        "leftOut": _left_out(sections, chosen),
        "problems": [problem.to_json() for problem in problems],
    }


def _page(sections: Sequence[Section], budget: int) -> tuple[str, Chosen]:
    """The footer needs room too, and its length depends on what is left out."""
    room = budget
    while True:
        chosen = fitted(sections, room)
        footer = _footer(_left_out(sections, chosen), budget)
        text = rendered(sections, chosen, footer) or EMPTY
        if tokens(text + "\n") <= budget:
            return text, chosen
        room = min(room - 1, budget - tokens(footer) - 1)


def _left_out(sections: Sequence[Section], chosen: Chosen) -> dict[str, int]:
    return present(**{s.name: len(s.items) + s.unlisted - len(chosen[s.name]) for s in sections})


def _footer(left_out: dict[str, int], budget: int) -> str:
    listed = ", ".join(f"{count} {LEFT_OUT[name]}" for name, count in left_out.items())
    wordings = (f"Left out: {listed}. `memdraft search` finds more.", f"Left out: {listed}.")
    shortest = f"Left out: {counted(sum(left_out.values()), 'item')}."
    return next((text for text in wordings if tokens(text) * 5 <= budget), shortest) if left_out else ""


def _item(item: Item) -> Json:
    row = item.row
    where = present(path=row.path, line=row.line, id=row.id)
    return {"text": item.text, "reviewed": row.layer in REVIEWED, **where}
