"""List the kinds of memory. A kind fixes the route and the type of the canon entry."""

from typing import NamedTuple


class Kind(NamedTuple):
    """One row of the table of kinds."""

    route: str
    entry_type: str
    value: float
    """How far ahead of other kinds it goes in a draft: a lesson that cost something comes before a style rule."""
    meaning: str


KINDS = {
    "status": Kind("discard", "", 0, "true only for now"),
    "snapshot": Kind("discard", "", 0, "a figure that drifts"),
    "log": Kind("discard", "", 0, "what happened, with no lesson in it"),
    "trivia": Kind("discard", "", 0, "changes nothing that a developer would do"),
    "scaffold": Kind("discard", "", 0, "not a claim"),
    "governance": Kind("human", "", 0.5, "a rule on how the agent conducts itself"),
    "convention": Kind("agent", "guideline", 0.7, "a rule for this codebase"),
    "trap": Kind("agent", "pitfall", 0.95, "something that behaves as one would not expect"),
    "failure": Kind("agent", "pitfall", 1.0, "something that went wrong, with its cause or fix"),
    "risk": Kind("agent", "pitfall", 0.8, "a known weakness to watch"),
    "success": Kind("agent", "guideline", 0.85, "an approach that paid off"),
    "architecture": Kind("agent", "model", 0.68, "how the system is built"),
    "decision": Kind("agent", "decision", 0.88, "a choice among alternatives"),
    "reference": Kind("agent", "model", 0.62, "a stable fact to look up"),
    "correction": Kind("agent", "correction", 0.95, "an agent's mistake, and what to do instead"),
    "priority": Kind("human", "decision", 0.6, "what the product is for"),
    "non-goal": Kind("human", "decision", 0.72, "out of scope on purpose"),
    "user-doc": Kind("human", "guideline", 0.62, "something the product's users need to be told"),
    "principle": Kind("playbook", "principle", 0.85, "a lesson that holds in any project"),
    "procedure": Kind("playbook", "process", 0.7, "steps for a task that recurs"),
}
ROUTES = ("agent", "human", "playbook", "discard")
WORK_STATE_TYPES = ("prompt", "purpose", "progress", "status", "result", "action", "thinking", "tool_result")
"""The types of keyed entry that say where a task stands. Their kind is `status`."""
ENTRY_KINDS = [name for name, kind in KINDS.items() if kind.entry_type]
"""The kinds that an entry of the canon can have."""
