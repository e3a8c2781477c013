"""The tags that a search can be narrowed by. A text has a tag by its kind or by its words."""

import re

KINDS_OF_TAG = {
    "decisions": ("decision", "priority", "non-goal"),
    "preferences": ("convention", "governance"),
    "problems": ("failure", "trap", "risk", "correction"),
    "milestones": ("success",),
    "emotional": (),
}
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
    words = TAG_OF_WORD.keys() & re.findall("[a-z]+", text.lower().replace("happy path", ""))
    found = {TAG_OF_WORD[word] for word in words}
    return "\n".join(tag for tag, kinds in KINDS_OF_TAG.items() if tag in found or kind in kinds)
