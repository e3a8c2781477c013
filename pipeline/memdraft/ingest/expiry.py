"""Work out the last day on which a memory holds, from its `expires:` or from words such as "until 5 March".

A lasting lesson that is taken for a passing one is lost, so wording counts only where the end clearly
limits the whole claim.
"""

import calendar
import datetime
import re

from memdraft.ingest.citations import MONTHS, first_date
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import CODE_SPAN, bold_lead
from memdraft.model import Classification, Memory

NEVER = "never"
"""The value of `expires` that says there is no end, whatever the wording."""
UNKNOWN = datetime.date.min.isoformat()
"""The end of "until next Tuesday" in a note with no date. It counts as passed."""
DAYS_AHEAD_UNDATED = 120
DAYS_AHEAD_DATED = 300
"""A date with no year is the coming one if that is at most this far off, and else the one that has passed."""
MAX_CLAIM = 600
REMEDIES = frozenset(("root cause", "cause", "fix", "solution", "prevention", "lesson", "learning", "takeaway"))
"""A record with such a field teaches something, whatever day its story names."""

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
DAY = r"\d\d?(?:st|nd|rd|th)?\b"
SHORT_DATE = r"(?![123]/[234]\b|24/7)\d\d?/\d\d?(?!/)"
"""As in "3/27". A common fraction is none."""
CALENDAR_DATE = (
    rf"(?:{WEEKDAY},? )?(?:20\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.]20\d\d|q[1-4],? 20\d\d|{SHORT_DATE}"
    rf"|(?:{DAY} (?:of )?{MONTH}|{MONTH}\.? {DAY}|{MONTH})(?:,? 20\d\d)?)"
)
RELATIVE_DATE = rf"tomorrow|tonight|(?:next |this )?{WEEKDAY}|(?:next|this) (?:week|month|year)"
EVENT = "release|launch|cutover|deadline|audit|demo|freeze"
END = lazy(
    r"(?i)\b(?:(?:untill?|till?|(?:valid|frozen|paused|freeze|only) (?:through|thru)|expires:|(?<=\()expires) "
    r"|(?P<deadline>before|by|through|thru|no later than|due(?::| on| by)?|deadline(?::| is)) "
    r"|(?P<period>(?:for the rest of )?)(?=this (?:week|month)))"
    r"(?:after |at least )?(?:the )?(?:end of |eod )?"
    rf"(?:(?P<calendar>{CALENDAR_DATE})|(?P<relative>{RELATIVE_DATE})(?:['’]s(?= (?:{EVENT})))?)(?![\w'’-])"
)
"""Words that give an end, such as "until", "by" or "this week", with the date that follows them."""
CLAUSE_END = lazy(
    r"(?i)\s*(?:$|[.,;:!()—–-]|\d\d?(?::\d\d| ?[ap]m)"
    r"|(?:at|because|since|as|so|and|or|when|while|due|for|unless|without|inclusive|eod|to|per|by)\b"
    rf"|(?:{EVENT})\b)"
)
"""What may follow an end that closes its clause."""
CLAUSE_BREAK = lazy(r"(?i)[;:(—–]|,? \b(?:so|but)\b|, and\b")
SENTENCE_BREAK = lazy(r"(?<=[.!?])\s+(?=[A-Z`*])")
QUOTED = lazy(r'"[^"]*"|“[^”]*”')
PAST = lazy(
    r"(?i)\b(?:(?:was|were|had|did)(?:n['’]t)?|used to|ran|took|went|kept|sent|wrote|broke|made|got|came|left|lost"
    r"|threw|held|knew|saw|(?<!\bbe )(?<!\bis )(?<!\bare )[a-z]+[a-df-z]ed)\b"
)
"""A verb that is probably in the past tense."""
PRESENT = lazy(
    r"(?i)\b(?:(?:is|are|do|does|has|have)(?:n['’]t)?|must|should|will|won['’]t|can(?:not|['’]t)|stays?|remains?)\b"
    r"|^\W*(?:please|never|no|avoid|use|keep|hold|skip|wait|leave|pin|run|treat|ignore)\b"
)
CLEARLY_PAST = lazy(r"(?i)\b(?:(?:was|were|had|did)(?:n['’]t)?|used to)\b")
ON_HOLD = lazy(r"(?i)\b(?:paused|blocked|locked|limited|disabled|closed|pinned|postponed|deferred|suspended)\s*$")
PUT_OFF = lazy(r"(?i)\b(?:postponed|deferred|extended)\s*$")
RANGE_OF_DATA = lazy(r"(?i)\b(?:covers?|contains?|includes?|spans?|rows|records|data|history|up)\s+(?:\S+\s+){0,2}$")
"""What stands before a date that bounds data, as in "the export covers orders until 5 March"."""
RECURRING = lazy(rf"(?i)\b(?:if|when(?:ever)?|once|every|each|always|annually|yearly|weekends?|{WEEKDAY}s)\b")
SEQUEL = lazy(r"(?i)\b(?:then|after (?:that|which)|afterwards?|thereafter|now|since then)\b")
INSTRUCTION = lazy(
    r"(?i)\b(?:do not|don['’]t|no|hold|wait|avoid|frozen|freeze|paused|blocked|skip|down|offline|away|on leave)\b"
)
"""Words that tell of a stop or an absence, which a date can end."""
DEMAND = lazy(
    r"(?i)\b(?:do not|don['’]t|must|should|needs? to|ha(?:ve|s) to|please|remember to|make sure)\b"
    r"|^\W*(?:no|avoid|use|keep|skip|finish|send|ship|merge|migrate|move|renew|rotate|submit|upgrade|update|remove)\b"
)
"""Words that ask for an action, which a deadline can limit."""
DATED_THINGS = lazy(
    r"(?i)(?:(?<!\bbe )\b(?:[a-z]+[a-df-z]ed|made|sent|built|written|sold|paid|born)"
    r"|\b(?:for|from|in|on|with|of|to) (?:\S+ ){0,2}[a-z]+s|\b(?:dates?|timestamps?|to|for|of|as|is|by)"
    r"|\b(?:with|whose|having)(?: \S+){1,3}) $"
)
"""What stands before a date that picks out things, as in "rows written before 5 March"."""
LASTING = lazy(
    r"(?i)\b(?:always|never|whenever|every time|from now on|going forward|in future|in general|as a rule|next time"
    r"|lessons?|root cause|rule of thumb|takeaway)\b|(?:^|[.*] )\W*(?:fix|solution|prevention|learning|rule)\W*:"
)
"""Words that mark a lasting lesson, such as "always" or "Fix:"."""
MEANWHILE = lazy(r"(?i)\b(?:(?:until|till|before) then|meanwhile|meantime|during|for now)\b")
CUES = ("til", "thr", "expires", "before ", "by ", "later than", "due", "deadline", "this week", "this month")


def memory_end(memory: Memory | Classification, today: str) -> str:
    """Return the last day on which a memory holds, as YYYY-MM-DD, or "" if it has no end."""
    origin = memory.origin
    declared = origin.declared_value("expires")
    if declared == NEVER:
        return ""
    end = declared and declared_end(declared, origin.date, today)
    if end or REMEDIES.intersection(map(str.lower, origin.labels)):
        return end
    return worded_end(memory.candidate.fact, origin.date, today)


def stored_end(memory: Memory | Classification, today: str) -> str:
    """Return what the comment of a memory's entry keeps as `expires`: a day, "never" or nothing."""
    return NEVER if memory.origin.declared_value("expires") == NEVER else memory_end(memory, today)


def why_over(memory: Classification, today: str) -> str:
    """Say why a memory no longer holds, or return "" if it does."""
    end = memory_end(memory, today) if memory.may_end else ""
    if end == UNKNOWN:
        return "it holds only until a day that cannot be told, since its note has no date; `expires:` can name the day"
    return f"it held only until {end}" if "" < end < today else ""


def declared_end(value: str, written: str, today: str) -> str:
    """Return the day that a value of `expires` names, or "" if it names none."""
    if day := first_date(value):
        return day
    found = END.fullmatch(f"until {value}")
    return _resolved(found, written, today) if found else ""


def may_have_end(text: str) -> bool:
    """Tell quickly whether a text opens with words that could give it an end."""
    lowered = text[:MAX_CLAIM].lower()
    return any(cue in lowered for cue in CUES) and bool(END.search(" ".join(lowered.split())))


def worded_end(fact: str, written: str, today: str) -> str:
    """Return the end that a fact's words give it, or "". `written` is the note's date, if it has one."""
    if not may_have_end(fact):
        return ""
    sentences = _sentences(fact)
    claim = sentences if len(sentences) <= 3 else sentences[:2]  # A title and the first sentence, or both of two.
    others = (sentence for sentence in sentences if not (END.search(sentence) or MEANWHILE.search(sentence)))
    if any(map(LASTING.search, others)):
        return ""
    for number, sentence in enumerate(claim):
        for found in END.finditer(sentence):
            end = _resolved(found, written, today)
            if _limits_claim(found, " ".join(claim[number + 1 :])) and _is_ahead(found, written, end):
                return end
    return ""


def _is_ahead(found: re.Match[str], written: str, end: str) -> bool:
    """Tell whether words that may also speak of the past, as "before" and "this week" do, look ahead from the note."""
    if found["deadline"] is None and found["period"] is None:
        return True
    return written <= end if written else bool(re.search(r"20\d\d", found[0]) and INSTRUCTION.search(found.string))


def _sentences(fact: str) -> list[str]:
    """Return a fact's title, which may be empty, and its sentences, without code and quotations."""
    text = " ".join(fact.split())
    title, text = bold_lead(text) or ("", text)
    text = QUOTED.sub("X", CODE_SPAN.sub("X", text)).replace("**", "")
    return [title, *SENTENCE_BREAK.split(text)]


def _limits_claim(found: re.Match[str], following: str) -> bool:
    """Tell whether an end limits its sentence, and is not history, a range of data or a rule that recurs."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    if found[0].lower().startswith("expires"):
        return True
    clause = CLAUSE_BREAK.split(before)[-1]
    if not clause.strip():  # As in "Until 5 March, use the old registry."
        clause = CLAUSE_BREAK.split(after)[0].strip(", ") or before
    elif not CLAUSE_END.match(after) or RANGE_OF_DATA.search(clause):
        return False
    if _is_past(clause) or SEQUEL.search(f"{after} {following}"):
        return False
    if (found["deadline"] or found["period"] is not None) and not _is_demand(found, clause):
        return False
    has_year = bool(re.search(r"20\d\d", found[0]))
    if not has_year and RECURRING.search(before):
        return False
    is_bare_weekday = (found["relative"] or "").lower() in WEEKDAYS
    return not is_bare_weekday or bool(INSTRUCTION.search(clause))


def _is_demand(found: re.Match[str], clause: str) -> bool:
    """Tell whether a deadline or "this week" says when to act, and not which things are meant."""
    cue = (found["deadline"] or "").lower()
    if cue.startswith(("due", "deadline")):  # But "taxes are due 15 April" holds every year.
        return not re.search(r"(?i)\bare\b", clause) or bool(re.search(r"20\d\d", found[0]))
    if cue == "by" and INSTRUCTION.search(clause):  # As in "do not group by this week".
        return False
    if ON_HOLD.search(clause):
        return bool(PRESENT.search(clause))
    if found["period"] is not None and found.start() and (PAST.search(clause) or not INSTRUCTION.search(clause)):
        return False  # As in "The calendar should highlight this week."
    return bool(DEMAND.search(clause) or INSTRUCTION.search(clause)) and not DATED_THINGS.search(clause)


def _is_past(clause: str) -> bool:
    if CLEARLY_PAST.search(clause):
        return not PUT_OFF.search(clause)
    return bool(PAST.search(clause)) and not (PRESENT.search(clause) or ON_HOLD.search(clause))


def _resolved(found: re.Match[str], written: str, today: str) -> str:
    """Return the day that a match of END names, or "" if there is no such day."""
    try:
        if found["calendar"]:
            ahead = DAYS_AHEAD_DATED if written else DAYS_AHEAD_UNDATED
            return _calendar_day(found["calendar"].lower(), datetime.date.fromisoformat(written or today), ahead)
        if not written:
            return UNKNOWN
        return _relative_day(found["relative"].lower(), datetime.date.fromisoformat(written)).isoformat()
    except (ValueError, OverflowError):
        return ""


def _calendar_day(text: str, start: datetime.date, ahead: int) -> str:
    """Resolve "2026-03-05", "5 March", "March 2026" or "Q2 2026". A month or a quarter lasts to its end."""
    name = re.search(rf"\b{MONTH}", text)
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if name:
        month = MONTHS.index(name[0][:3]) + 1
    elif "q" in text:
        month = 3 * numbers.pop(0)
    elif numbers[0] >= 100:
        return first_date(text)
    elif len(numbers) == 2:
        readings = (pair for pair in (numbers, numbers[::-1]) if 0 < pair[0] <= 12)
        return max(_calendar_day(f"{day} {MONTHS[month - 1]}", start, ahead) for month, day in readings)
    else:  # "3/4/2026" is read both ways, and the later day counts.
        one, other, year = numbers
        month, day = max((pair for pair in ((one, other), (other, one)) if pair[0] <= 12), default=(0, 0))
        return datetime.date(year, month, day).isoformat()
    day = next((number for number in numbers if number < 100), 0)
    year = next((number for number in numbers if number >= 100), 0)
    if not year:
        latest = start + datetime.timedelta(ahead)
        year = latest.year - ((month, day) > (latest.month, latest.day))
    return datetime.date(year, month, day or calendar.monthrange(year, month)[1]).isoformat()


def _relative_day(text: str, start: datetime.date) -> datetime.date:
    """Resolve "tomorrow", "next Tuesday" or "next month". A week, month or year lasts to its end."""
    unit, step = text.rpartition(" ")[2], int(text.startswith("next "))
    if unit in WEEKDAYS:
        return start + datetime.timedelta((WEEKDAYS.index(unit) - start.weekday() - 1) % 7 + 1)
    if unit == "week":
        return start + datetime.timedelta(6 - start.weekday() + 7 * step)
    if unit == "month":
        year, month = divmod(start.year * 12 + start.month + step, 12)
        return datetime.date(year, month + 1, 1) - datetime.timedelta(1)
    if unit == "year":
        return datetime.date(start.year + step, 12, 31)
    return start + datetime.timedelta(unit == "tomorrow")
