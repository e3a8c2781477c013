"""Decide how urgent a memory is, from its words and its kind."""

import re
from collections.abc import Iterable

from memdraft.dates import days_after
from memdraft.ingest.expiry import SHORT_DATE, UNKNOWN, declared_end
from memdraft.kinds import KINDS

PRIORITIES = ("P0", "P1", "P2", "P3")
IN_ACTIVE_CONTEXT = ("P0", "P1")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DAY = (
    r"(?:(?:next |this )?(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|eod|next (?:week|month)"
    rf"|(?:the )?end of (?:the )?(?:day|week|month|sprint|quarter)|\d{{4}}-\d\d-\d\d|{MONTH} \d\d?|\d\d?\w* {MONTH}"
    rf"|{SHORT_DATE})\b"
)
COMMITMENT = re.compile(
    rf"(?i)\b(?:by|due|due on|no later than) {DAY}|\b(?:is|are) due\b(?! to)|\bdeadline(?::|\b.{{0,60}}\b{DAY})"
    r"|\b(?:I|we)(?: have|'ve)? (?:promised|committed to|owe)\b|^\W*(?:promised|commitment:)"
    rf"|\b(?:I|we)(?:'ll| will)\b[^.]{{0,80}}\b{DAY}|\b(?:must|need to|have to|has to)\b[^.]{{0,80}}\bbefore {DAY}"
    rf"|\b(?:I|we)(?:'d| would)\b[^.]{{0,80}}\b{DAY}|^\W*(?:don't forget|remember|remind me) to\b[^.]{{0,80}}\b{DAY}"
)
RECURRING = re.compile(r"(?i)\b(?:every|each|always|never|daily|weekly|monthly|quarterly|yearly|annually)\b")
TO_DO = re.compile(r"(?i)\[ \] |\W*(?:todo|to do|follow[ -]up|next step|action item)\W*:")
CHECKED = re.compile(r"(?i)\[x\] |~~[^~]+~~|✅|done:")
CHANGE = re.compile(
    r"(?i)\b(?:changed|switched|moved|rescheduled|reconfigured|updated|upgraded|downgraded|bumped|raised|lowered|enabled"
    r"|disabled|increased|reduced|turned (?:on|off)|now runs?|now uses?|is now|are now)\b"
)
SETTING = re.compile(
    r"(?i)\b(?:config|configuration|settings?|cron|cronjob|(?:re)?schedule[ds]?|env(?:ironment)? var(?:iable)?s?"
    r"|feature flag|llm|(?:default|language|embedding|chat|primary) model|model (?:from|to|changed|switched|is now))\b"
    r"|\b(?:to|at) \d\d?(?::\d\d|\s?[ap]m)\b|\b(?:to|runs?) (?:hourly|daily|nightly|weekly|monthly|every)\b"
    r"|\b(?:from|to) `?(?:gpt-|claude|gemini|llama|mistral|sonnet|opus|haiku)"
    r"|(?-i:\b[A-Z][A-Z0-9]*_[A-Z0-9_]+)`?(?:=| (?:from|to|is now) )"
)
LESSON_KINDS = ("failure", "trap", "correction", "procedure", "principle", "governance")
PROJECT_STATE_KINDS = ("status", "decision", "priority", "non-goal")


def priority_of(text: str, kind: str, *, is_declared: bool = False) -> str:
    """Choose P0, P1 or P2 for a memory. P3 is never chosen, since a wrong guess would lose the note.

    What its writer declares to be a lesson is no deadline, whatever days it names.
    """
    is_lesson = is_declared and KINDS[kind].route != "discard"
    if (COMMITMENT.search(text) and is_promise(text) and not is_lesson) or _is_change_of_setting(text, kind):
        return "P0"
    return "P1" if kind in PROJECT_STATE_KINDS else "P2"


def _is_change_of_setting(text: str, kind: str) -> bool:
    """Tell whether a text reports a change of configuration, schedule or model.

    A lesson that mentions a change is still a lesson, and "Set X=1" may be a rule as well as a report.
    """
    changed = CHANGE.search(text) or (kind != "convention" and re.match(r"(?i)(?:I |we )?set\b", text))
    return bool(changed and SETTING.search(text)) and kind not in LESSON_KINDS


def says_p0(headings: Iterable[str], text: str) -> bool:
    """Tell whether a person has typed `P0` in an item or in a heading above it."""
    return any("P0" in words and re.search(r"\bP0\b", words) for words in (*headings, text))


def is_open_commitment(text: str) -> bool:
    """Tell whether a text is a to-do or a promise that has not been ticked off."""
    return not CHECKED.match(text) and bool(TO_DO.match(text) or COMMITMENT.search(text))


def is_promise(text: str) -> bool:
    """Tell whether a text is a deadline, promise or to-do for one occasion, and not a rule that recurs."""
    is_term = re.search(r"(?i)\b(?:is|are) due (?:within|after|in|\d+ days)\b", text)
    return is_open_commitment(text) and not is_term and not RECURRING.search(text)


def due_date(text: str, written: str, today: str) -> str:
    """Return the last day that a commitment names, counted from the day it was written, or ""."""
    found = COMMITMENT.search(text)
    if not found or not is_promise(text):
        return ""
    days = [_day_meant(day[0].lower(), written, today) for day in re.finditer(rf"(?i)\b{DAY}", text[found.start() :])]
    return max(days) if days and all(days) and UNKNOWN not in days else ""


def _day_meant(words: str, written: str, today: str) -> str:
    if words == "eod" or words.endswith(" day"):
        return written
    words = re.sub(r"^(?:the )?end of (?:the )?", "this ", words)
    if written and words.startswith("next ") and words.endswith("day"):
        written = days_after(written, 6)  # It may mean this week's or next week's, so take the later.
    return declared_end(words, written, today)
