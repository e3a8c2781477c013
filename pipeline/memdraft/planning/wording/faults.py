"""Find the faults that keep an entry from being read alone, and that no choice of title can mend."""

import re

from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import unbolded, without_code
from memdraft.memo import memoized
from memdraft.model import Classification, Memory
from memdraft.planning.wording.phrases import VERB
from memdraft.planning.wording.titles import Wording, without_position, wording_of

CONTINUES = lazy(
    r"(?i)(?:(?:this|that|these|those|it|they|both)(?:'s| (?:is|are|was|were|also|will|would|can|has|have|means|makes"
    r"|ensures|allows|prevents|keeps|caused|gives|avoids))\b(?! (?:\w+ ){1,2}(?:to|that) )"
    r"|(?:but|however|then|also|instead(?! of)|otherwise|therefore|and|or|similarly|likewise"
    r"|same (?:as|for|with|goes|thing)|again|separately|yes)\b[ ,]"
    r"|(?:under|in|with|for) (?:that|those) \w+,"
    r"|why(?: is it| it's)? (?:bad|good|wrong|better)\W*:|另外|此外|因此|所以|但是|また|しかし)"
)
"""An opening that continues an earlier sentence, such as "This means" or "However,"."""
POINTS_ELSEWHERE = lazy(
    r"(?i)\b(?:see|as|described|shown|listed|mentioned|noted|the(?: \w+){0,2}) above\b(?! (?:the|a"
    r"|an|\d|x|it|all|each))"
    r"|\b(?:previous|preceding) (?:entry|lesson|bullet|section|rule|point)\b|上述|上記|同上"
)
"""A reference to other text of the note, such as "see above"."""
LATER_STEP = lazy(r"(?!1\.)\d+\. ")
ANNOUNCES = lazy(
    r"(?i)[:：][*_]*$|\b(?:as follows|(?:see|listed|shown|described) below)\W*$"
    r"|\b(?:variants|options|examples?|list|table|steps|rules|sections?|patterns|template) below\b(?! [\d`])"
)
"""An ending that promises more, such as a colon or "as follows"."""
CHANGE = lazy(
    r"(?:Added|Implemented|Created|Updated|Merged|Reviewed|Verified|Completed|Expanded|Refactored|Built|Wrote"
    r"|Shipped|Finished|Improved|Enhanced|Fixed|Removed|Changed|Modified|Flagged|Ran|Checked) "
)
"""The verb that opens a line of a changelog."""
GIVES_REASON = lazy(r"(?i)\b(?:because|since|so|instead|rather|must|never|always|caus\w+|why|avoid|prevent)\b")
TO_DO = lazy(r"(?i)(?:todos?|to-dos?|next steps?|open questions?|follow-ups?|action items?|backlog)(?:[:,]| [—–/-] |$)")
MOMENT = lazy(r"(?i)\bthis (?:cycle|round|session|run|sprint|week|pr)\b|^(?:current blockers?|(?:the )?user asked)\b")
"""Words that tie a text to one session, such as "this sprint"."""
ABOUT_THE_NOTE = lazy(
    r"(?i)\[template\]|\b(?:example|sample) (?:lesson|entry)\b|\b(?:format|template) (?:of|for) (?:\w+ ){0,2}entr"
    r"|\b(?:entry|lesson|decision) (?:format|template)$"
    r"|\bthis (?:file|log|journal) (?:is|holds|records|tracks|contains)|\brunning log\b"
    r"|\b(?:goes|go|recorded|logged) here\b"
)
"""Words by which a note describes itself, such as "entry format" or "this file records"."""
FORMAT_OF_LOG = lazy(r"(?i)\b(?:lessons|learnings|errors|decisions|journal|log)\b.*\n(?:entry )?(?:format|template)$")
"""The headings above the sample entry of a journal, a line each."""
BLANK_ENTRY = lazy(r"(?m)^\s*#+ .*YYYY-MM-DD|^\s*#+ \[[^\]]*(?i:title)\]")
PLACEHOLDER = lazy(r"(?m)(?:^- |^|: |\*\* )\[[A-Z][\w ,'/-]{5,}\]$")
TURN = lazy(r"(?m)(?:^|[^\w\s,(-] )assistant: \S|[.?!。] user: |\[message_id: ")
"""Where a speaker's turn starts in a saved conversation."""


def wording_fault(memory: Classification) -> str:
    """Say why a memory's entry could not be read alone, or return "" if it can."""
    return _fault(Memory(memory.candidate._replace(confidence=0), without_position(memory.origin)))


@memoized
def _fault(memory: Memory) -> str:
    wording = wording_of(memory)
    if wording.says_little:
        return "its note gives it no title"
    return next((fault for has_fault, fault in FAULTS if has_fault(memory, wording)), "")


def _needs_other_text(memory: Memory, wording: Wording) -> bool:
    opening = without_code(f"{wording.title} {wording.opening}")
    starts_midway = not wording.opening and LATER_STEP.match(wording.below)
    return bool(starts_midway or CONTINUES.match(opening) or POINTS_ELSEWHERE.search(opening))


def _announces(memory: Memory, wording: Wording) -> bool:
    candidate = memory.candidate
    return not (wording.below or candidate.why or candidate.how) and bool(ANNOUNCES.search(candidate.fact))


def _is_template(memory: Memory, wording: Wording) -> bool:
    origin, text = memory.origin, memory.candidate.text
    is_blank = BLANK_ENTRY.search(wording.below) or len(PLACEHOLDER.findall(text)) > 1
    is_motto = len(origin.headings) == 1 and re.fullmatch(r"_[^_]+_|\*[^*]+\*", text)
    is_sample = FORMAT_OF_LOG.search("\n".join(origin.headings))
    return bool(is_blank or is_motto or is_sample) or any(map(ABOUT_THE_NOTE.search, (wording.title, origin.title)))


def _is_conversation(memory: Memory, wording: Wording) -> bool:
    prose = memory.candidate.fact.partition("```")[0]
    return memory.origin.in_chat or "Conversation Summary" in memory.origin.headings or bool(TURN.search(prose))


def _reports_work(memory: Memory, wording: Wording) -> bool:
    candidate = memory.candidate
    if any(TO_DO.match(unbolded(text[:80])) for text in (candidate.fact, *memory.origin.headings[-1:])):
        return True
    is_change = CHANGE.match(wording.title) and not VERB.search(wording.title)
    has_lesson = candidate.why or candidate.how or GIVES_REASON.search(candidate.fact)
    return bool(is_change or MOMENT.search(wording.title) or _lists_changes(wording.below)) and not has_lesson


def _lists_changes(text: str) -> bool:
    """Tell whether most items of a list report an edit, as those of a changelog do."""
    items = [unbolded(line[2:40]) for line in text.split("\n") if line.startswith("- ")]
    changes = sum(bool(CHANGE.match(item)) for item in items)
    return len(items) > 1 and 2 * changes > len(items)


FAULTS = (
    (_needs_other_text, "it leans on text that is not part of it"),
    (_announces, "it announces something that does not follow"),
    (_is_template, "it describes the note, or is a template"),
    (_is_conversation, "it is a piece of a conversation"),
    (_reports_work, "it reports work that was done or is to do"),
)
