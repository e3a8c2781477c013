"""Define a row of the search index, with the layers and tags that a search can filter by."""

import re
from typing import NamedTuple

LAYERS = {
    **dict.fromkeys(("canon", "runbook", "library", "tools"), 1.0),
    **dict.fromkeys(("active", "note"), 0.9),
    "handoff": 0.8,
    "captured": 0.6,
    "archive": 0.4,
}
"""What a match in each layer counts for: reviewed, current knowledge comes before raw or retired text."""
REVIEWED = ("canon", "runbook", "library", "tools")


class Row(NamedTuple):
    """Holds one piece of text that a search or a brief can show."""

    path: str
    line: int
    last_line: int
    layer: str
    """Empty for a row that is not searched."""
    role: str
    """Its part in a brief: entry, dormant, policy, tools, active, daily, note, handoff, resume, error or answered."""
    text: str
    title: str = ""
    id: str = ""
    kind: str = ""
    date: str = ""
    context: str = ""
    """Its headings and other words that it is found by; for a policy, its trigger."""
    tags: str = ""
    scope: str = ""
    cites: str = ""
    """The paths that it names. This, `tags` and `scope` hold one value a line."""
    strength: float = 0.0
    """From PINNED up, a person marked it P0."""
    expires: str = ""
    """The last day on which it is served, if there is one."""
    lapses: str = ""
    """The last day on which a brief shows it, if there is one."""
    state: str = ""
    """Why no brief shows a note: merged, retired, rejected, overturned or finished."""
    same_as: str = ""
    """The id of the entry or note that a note repeats."""
    replaces: str = ""
    """The id of the entry that a note would replace."""
    shown: str = ""
    """An unreviewed text as a brief shows it, escaped and under its title, if that differs from `text`."""
    is_note: bool = False
    worth: float = 1.0
    """The chance that a note is worth keeping."""

    @property
    def identity(self) -> str:
        """Return a key that is equal for all the rows that say the same thing."""
        return self.same_as or (self.role != "policy" and self.id) or f"{self.place} {self.text}"

    def is_live(self, day: str) -> bool:
        """Tell whether a brief may still show the row on a day."""
        return not self.lapses or day <= self.lapses

    @property
    def place(self) -> str:
        """Return the row's location as `path:line`."""
        return f"{self.path}:{self.line}"


PINNED = 10.0
ANSWERS = ("merged", "retired", "rejected")
"""The states of a note that a person has decided on."""


KINDS_OF_TAG = {
    "decisions": ("decision", "priority", "non-goal"),
    "preferences": ("convention", "governance"),
    "problems": ("failure", "trap", "risk", "correction"),
    "milestones": ("success",),
    "emotional": (),
}
TAGS = tuple(KINDS_OF_TAG)
WORDS_OF_TAG = {
    "decisions": "decided decision decisions chose opted settled",
    "preferences": "prefer prefers preferred preference preferences likes dislikes favourite favorite",
    "problems": "bug bugs broke broken crash crashed crashes fails failed failing outage regression blocked blocker",
    "milestones": "milestone milestones shipped launched released completed finished breakthrough",
    "emotional": """frustrated frustrating frustration annoyed angry upset worried worries anxious nervous afraid scared
        stressed overwhelmed exhausted burnout tired sad disappointed excited thrilled delighted proud relieved
        grateful thankful loves hates feels feeling morale mood unhappy happy""",
}
TAG_OF_WORD = {word: tag for tag, words in WORDS_OF_TAG.items() for word in words.split()}


def tags_of(kind: str, text: str) -> str:
    """Return the search tags that a text earns by its kind or its words, one a line."""
    words = TAG_OF_WORD.keys() & re.findall("[a-z]+", text.lower().replace("happy path", ""))
    found = {TAG_OF_WORD[word] for word in words}
    return "\n".join(tag for tag, kinds in KINDS_OF_TAG.items() if tag in found or kind in kinds)
