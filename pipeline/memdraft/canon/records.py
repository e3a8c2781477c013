"""Tell which hand-typed bullets are one entry together, and which are only a template for entries."""

import re
from collections.abc import Iterator, Sequence

from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import unbolded

CLAIMS = frozenset("decision rule lesson learning fact convention principle title summary what insight".split())
REASONS = frozenset(["why", "reason", "reasoning", "rationale", "because", "how", "how to apply", "since"])
DETAILS = frozenset(
    """context, problem, issue, symptom, symptoms, error, mistake, what happened, cause, root cause, fix, solution,
    resolution, remedy, workaround, prevention, impact, consequence, consequences, alternatives, trade-off, trade-offs,
    tradeoffs, alternatives considered, result, outcome, evidence, status, date, when, owner, source, scope, trigger,
    action""".replace("\n    ", " ").split(", ")
)
FIELDS = CLAIMS | REASONS | DETAILS

LABEL = lazy(r"[-*+]\s+([^\W\d][\w /-]{0,30}?)\s*[:：](?:\s|$)")
WARNING = lazy(r"(?i)(?:avoid|never|always|do|don['’]?t|do not|prefer)s?")
TEMPLATE = lazy(
    r"(?i)\W*(?:(?:new|the|an?|use this|use the following|suggested)\s+)*(?:"
    r"(?:entry|entries|record|decision|lesson|memory|note|adr)\s+(?:format|template|structure|schema)"
    r"|(?:format|template|structure)\s+(?:of|for|per)\s+(?:(?:an?|each|new|the)\s+)*(?:entr|record|decision|lesson)\w*"
    r"|(?:example|sample)\s+entr(?:y|ies)|template"
    r"|how to (?:add|write)\s+(?:an?\s+)?(?:new\s+)?entr(?:y|ies)"
    r"|(?:each|every)\s+entry\s+(?:should|must|has|needs|follows|uses|includes|contains)\b[\w ]*"
    r")\s*(?:\([^()]*\))?\W*"
)
BLANK = r"(?:<[a-zA-Z][\w ,/|'?-]*>|\[[a-zA-Z][\w ,/|'?-]+\]|\{\{[\w ]+\}\}|\(?YYYY-MM-DD\)?)"
NOTHING_YET = r"[_*(]*(?i:todo|tbd|(?:none|nothing|no entries)(?: here)? yet)[.)_*]*"
PLACEHOLDER = lazy(rf"[-*+]\s+(?:(?:[\w /-]{{1,30}}:\s+)?{BLANK}(?:[ :—–-]+{BLANK})*|{NOTHING_YET})")


def names_template(text: str) -> bool:
    """Tell whether a heading or a lead-in, such as "Entry format", says how entries are to be written."""
    return len(text) < 200 and bool(TEMPLATE.fullmatch(" ".join(text.split())))


def is_placeholder(bullet: str) -> bool:
    """Tell whether a bullet only shows where to write, as `- Why: <reason>` does."""
    return len(bullet) < 200 and bool(PLACEHOLDER.fullmatch(" ".join(unbolded(bullet).replace("\\", "").split())))


def is_lead_in(paragraph: str) -> bool:
    """Tell whether a paragraph, such as "Avoid:", is completed by the bullets below it."""
    text = paragraph.strip().strip("*_")
    return text.endswith((":", "：")) or bool(WARNING.fullmatch(text))


def label_of(bullet: str) -> str:
    """Return the label that opens a bullet, in lower case: "why" for `- **Why:** ...`."""
    found = LABEL.match(" ".join(bullet[:80].split()).replace("**", "").replace("__", ""))
    return found[1].lower() if found else ""


def record_lengths(bullets: Sequence[str]) -> Iterator[int]:
    """Cut neighbouring bullets into entries, and yield how many bullets each takes."""
    labels = [label_of(bullet) for bullet in bullets]
    start = 0
    while start < len(labels):
        length = _record_length(labels[start : start + len(FIELDS)])
        yield length
        start += length


def _record_length(labels: Sequence[str]) -> int:
    """Count the fields of the record that starts here. `Database: ...` and `Cache: ...` are two facts."""
    taken = [labels[0]]
    for label in labels[1:]:
        second_claim = label in CLAIMS and not CLAIMS.isdisjoint(taken)
        belongs = bool(label) if labels[0] in FIELDS else label in REASONS
        if label in taken or second_claim or not belongs:
            break
        taken.append(label)
    return len(taken) if FIELDS.intersection(taken[1:]) else 1


def record_text(bullets: Sequence[str]) -> str:
    """Write a record as one bullet: its claim, with the other fields below."""
    claim = next((bullet for bullet in bullets if label_of(bullet) in CLAIMS), bullets[0])
    fields = [bullet for bullet in bullets if bullet is not claim]
    if fields[0][2:].startswith("Why:"):
        claim += "\n  " + fields.pop(0)[2:]
    return "\n".join([claim, *map(_indented, fields)])


def lead_in_text(paragraph: Sequence[str], bullets: Sequence[str]) -> str:
    """Write a lead-in and its bullets, as they were typed, as one bullet."""
    opening = "\n  ".join(line.strip() for line in paragraph)
    return "\n".join([f"- {opening}", *map(_indented, bullets)])


def _indented(text: str) -> str:
    return re.sub(r"(?m)^(?=.)", "  ", text)
