"""Find what would make an entry read badly, and that no choice of the note's words can mend."""

from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import unbolded, without_code
from memdraft.memo import memoized
from memdraft.model import Classification
from memdraft.planning.wording.phrases import VERB
from memdraft.planning.wording.titles import wording_of

GOES_ON = lazy(
    r"(?i)(?:(?:this|that|these|those|it|they|both)(?:'s| (?:is|are|was|were|also|will|would|can|has|have|means|makes"
    r"|ensures|allows|prevents|keeps|caused|gives|avoids))\b(?! (?:\w+ ){1,2}(?:to|that) )"
    r"|(?:but|however|then|also|instead(?! of)|otherwise|therefore|and|or|similarly|likewise"
    r"|same (?:as|for|with|goes|thing)|again|separately|yes)\b[ ,]"
    r"|why(?: is it| it's)? (?:bad|good|wrong|better)\W*:|另外|此外|因此|所以|但是|また|しかし)"
)
POINTS_ELSEWHERE = lazy(
    r"(?i)\b(?:see|as|described|shown|listed|mentioned|noted|the(?: \w+){0,2}) above\b(?! (?:the|a"
    r"|an|\d|x|it|all|each))"
    r"|\b(?:previous|preceding) (?:entry|lesson|bullet|section|rule|point)\b|上述|上記|同上"
)
LATER_STEP = lazy(r"(?!1\.)\d+\. ")
ANNOUNCES = lazy(r"(?i)[:：][*_]*$|\b(?:as follows|(?:see|listed|shown|described) below)\W*$")
CHANGE = lazy(
    r"(?:Added|Implemented|Created|Updated|Merged|Reviewed|Verified|Completed|Expanded|Refactored|Built|Wrote"
    r"|Shipped|Finished|Improved|Enhanced|Fixed|Removed|Changed|Modified) "
)
GIVES_REASON = lazy(r"(?i)\b(?:because|since|so|instead|rather|must|never|always|caus\w+|why|avoid|prevent)\b")
TO_DO = lazy(r"(?i)(?:todos?|to-dos?|next steps?|open questions?|follow-ups?|action items?)(?:[:,]| [—–-] |$)")
ABOUT_THE_NOTE = lazy(
    r"(?i)\[template\]|\b(?:example|sample) (?:lesson|entry)\b|\b(?:format|template) (?:of|for) (?:\w+ ){0,2}entr"
    r"|\b(?:entry|lesson|decision) (?:format|template)$"
    r"|\bthis (?:file|log|journal) (?:is|holds|records|tracks|contains)|\brunning log\b"
    r"|\b(?:goes|go|recorded|logged) here\b"
)
BLANK_ENTRY = lazy(r"(?m)^\s*#+ .*YYYY-MM-DD|^\s*#+ \[[^\]]*(?i:title)\]")
PLACEHOLDER = lazy(r"(?m)(?:^- |^|: |\*\* )\[[A-Z][\w ,'/-]{5,}\]$")
TURN = lazy(r"(?m)(?:^|[^\w\s,(] |\| )(?:user|assistant): \S|\[message_id: ")
"""Where a speaker's turn starts in a saved conversation."""


@memoized
def wording_fault(memory: Classification) -> str:
    """Say why a memory's entry could not be read alone, or return "" if it can."""
    wording, candidate = wording_of(memory), memory.candidate
    if wording.says_little:
        return "its note gives it no title"
    opening = without_code(f"{wording.title} {wording.opening}")
    starts_midway = not wording.opening and LATER_STEP.match(wording.below)
    if starts_midway or GOES_ON.match(opening) or POINTS_ELSEWHERE.search(opening):
        return "it leans on text that is not part of it"
    is_all = not (wording.below or candidate.why or candidate.how)
    if is_all and ANNOUNCES.search(candidate.fact):
        return "it announces something that does not follow"
    is_blank = BLANK_ENTRY.search(wording.below) or len(PLACEHOLDER.findall(candidate.text)) > 1
    if is_blank or any(map(ABOUT_THE_NOTE.search, (wording.title, memory.origin.title))):
        return "it describes the note, or is a template"
    if "Conversation Summary" in memory.origin.headings or TURN.search(candidate.fact.partition("```")[0]):
        return "it is a piece of a conversation"
    only_reports = (CHANGE.match(wording.title) and not VERB.search(wording.title)) or _lists_changes(wording.below)
    has_lesson = candidate.why or candidate.how or GIVES_REASON.search(candidate.fact)
    is_open_task = candidate.fact.startswith("[ ] ") and any(map(TO_DO.match, memory.origin.headings))
    if is_open_task or TO_DO.match(unbolded(candidate.fact[:80])) or (only_reports and not has_lesson):
        return "it reports work that was done or is to do"
    return ""


def _lists_changes(text: str) -> bool:
    """Tell whether most items of a list report an edit, as those of a changelog do."""
    items = [unbolded(line[2:40]) for line in text.split("\n") if line.startswith("- ")]
    return 2 * sum(bool(CHANGE.match(item)) for item in items) > len(items) > 1
