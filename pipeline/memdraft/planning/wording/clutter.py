"""Remove what served the note and says nothing in an entry: stamps, counters, ids, bookkeeping and diary framing."""

import re
from functools import lru_cache

from memdraft.ingest.citations import WORDED, first_date
from memdraft.ingest.headings import lacks_subject
from memdraft.ingest.labels import field_name, role_of
from memdraft.lazy_regex import lazy
from memdraft.markdown.fences import code_lines
from memdraft.markdown.inline import bold_lead, outside_code, unbolded, without_code
from memdraft.planning.wording.phrases import DIARY_WORDS, WIDE_LETTER, capitalized, is_label, word_count

TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{1,2}[SD]?T)\b)?"
DAY = (
    rf"(?:20\d\d[-/.年]\d\d?[-/.月](?:\d\d?|XX)日?(?:[ T]{TIME})?|{WORDED}"
    r"|\$\(date\b[^)]*\)|`date \+[^`]*`|\$\{?(?:DATE|TODAY)\b\}?"
    r"|(?:\{\{ ?|^)(?i:date|today)[^{}]{0,40}\}\}|YYYY-MM-DD)"
)
"""A date in figures or words, or the placeholder that a shell or a template left for one."""
ISO_DAY = r"20\d\d-\d\d-\d\d"
"""For the rarer stamps, since each use of `DAY` is slow to compile."""
STAMP_TAIL = (
    r"(?:[T:]?\d\d(?::\d\d){0,2}(?:\.\d+)?|\.\d+)(?:(?<=...)Z|[+-](?:0\d|1[0-4]):[03]0(?<!\d\d:\d\d-\d\d:\d\d))"
)
"""What is left of an ISO timestamp whose date was read, as in "23.732-07:00". A span of hours is none."""
MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
LIMITING = r"(?i:until|till|since|before|after|by|from|expires?|deadline|due|through|as of)\b"
"""A word that makes the date after it part of the claim."""
BRACKETED_STAMP = lazy(
    rf" ?(?:(?<= )([*_]))?[(\[（【](?![^()\[\]]{{0,30}}{LIMITING})"
    rf"[^()\[\]（）`]{{0,24}}?(?<![\w/-])(?:{DAY}|20\d\d-\d\d)"
    r"(?![\w/-])[^()\[\]（）`]{0,24}[)\]）】](?!\()(?(1)\1)"
)
"""Brackets with a date and a few words, such as "(added 2026-03-04)", but not "(until 2026-03-04)"."""
BRACKET_TAIL = r"[^\[\]`\n]{1,24}\]:? +"
"""What is left of "[2026-03-04 10:22 UTC]" or "[2026-03-04 mobile]" once its date was read."""
LEADING_STAMP = lazy(
    rf"^(?:{BRACKET_TAIL}|`{ISO_DAY}`:? +|\[{ISO_DAY}/[\w-]+\] +"
    rf"|\*\*{DAY}(?:, [^*]{{0,28}}|[^*]{{0,16}})\*\*[\s:：—–-]*|(?:On )?{DAY}(?:\s*(?!:\d)[,:：|—–]\s*| +- +"
    rf"| +(?=[A-Z`]|{WIDE_LETTER}))"
    rf"|(?:On|As of) {DAY},? +|\[{TIME}\] *|20\d\d-\d\d-\d\dT{TIME} +(?=\w)|{STAMP_TAIL}(?:\s*[:—–-])? +)"
)
"""A date or time that opens a paragraph, such as "**2026-03-04**:" or "On 4 March 2026,"."""
HEADING_STAMP = lazy(
    rf"^\W*{DAY}(?:/[\w-]+\]|[\]`])?|^\d\d?/\d\d?/20\d\d [—–-] "
    rf"|(?:[\s:,—–-]+(?:on )?){DAY}$|^{STAMP_TAIL}(?!\w)|^{TIME}\s*(?:[—–|-]|: |$)"
    rf"|[(（]~?{TIME}[^()（）]{{0,12}}[)）]| [—–-] {TIME}$|^(?:{MONTH}) 20\d\d [—–-] "
    rf"| [—–-] {ISO_DAY}(?= [—–-] )| ?\((?:(?:found|added) {ISO_DAY},|{ISO_DAY}, (?:user-)?confirmed) [^()]*\)$"
)
"""A date or time at either end of a heading, or set off inside it."""
DATED_EVENT = lazy(rf"(\b[A-Za-z]+ed\b[^.;:]{{0,60}}?) on {DAY}(?=[\s,.;:]|$)")
""""Fixed the build on 2026-03-04". Group 1 is the text without the date."""
EMOJI = r"[\u2600-\u27bf\u2b00-\u2bff\u23e9-\u23fa\u2139\U0001f000-\U0001faff\ufe0f\u200d\u20e3]"
CROSS = lazy(r"[❌✗✘🚫⛔]")
NEGATION = lazy(r"(?i)\b(?:no|not|never|avoid|wrong|bad|forbidden|\w+n['’]t)\b|禁止|不|勿|ない")
NOT_AN_ID = r"(?!(?:UTF|SHA|ISO|RFC|CVE|CWE|AES|GPT|TLS|PEP|HTTP|ES)\b|(?:R2|D1|D3)\b)"
COUNTER = lazy(
    r"^(?:\[(?:hits?|seen|count|x)\b[^\]]{0,12}\]|\[(?:P\d|(?i:gotcha|convention|pitfall|pattern|critical"
    r"|high|medium|low|bug|lesson|"
    r"decision|fix|rule|new|important|resolved|fixed))\](?!\()|\[[A-Z]+(?:-[\dA-Z-]+|\d{3,})\](?!\()|[①-⑳]"
    r"|\[[^\[\]`]{2,24}\](?= (?:\*\*)?[A-Z`])|[a-z]+(?:-[a-z]+){3,}:(?= )|\([\w ]{2,30}\):(?= )"
    r"|\((?i:wave|phase|round|session|sprint|day) \d+\)|\d\d?\.\d\d?\.(?= [A-Z])|[A-E]\)(?= )|(?:RESOLVED|FIXED):"
    r"|\[[ xX]\](?= )"
    rf"|{NOT_AN_ID}(?:[A-Z]{{1,8}}(?:-[A-Z]{{1,8}})?-\d[\d-]*(?:(?<=-0\d\d)\.\d+)?[a-z]?(?: Task \d+)?"
    r"|Bug [A-Z]|[LDRGPQFB]{1,2}\d{1,4}[a-z]?|#\d+)"
    r"(?:\s*[:：.·|—–]| +-)(?!\d)"
    r"|(?:(?i:pattern|lesson|learning|rule|decision|gotcha|tip|issue|bug|mistake|pitfall|problem|finding|session|trap"
    r"|insight|fix|error|failure|entry|adr|pr|le[cç]on|lecci[oó]n)|踩?坑|教训|教訓|问题|問題|规则"
    r"|经验|决策|決策|修复问题) ?#?\d{1,4}[a-z]?(?:\s*[:：.—–]| +-)(?!\d))\s*"
)
"""An id, a tag or a number that opens a text, such as "[P1]", "L-007:" or "Lesson 3."."""
NUMBERING = lazy(
    r"^(?:\d{1,3}(?:\.\d{1,2})*[a-z]?(?:[.)、](?!\d)| [—–-] )|\d{1,2}\.\d{1,2} (?=[A-Z])"
    r"|[一二三四五六七八九十]+、)\s*"
)
"""The number of a heading, such as "2.1 " or "三、"."""
CLOSING_MARK = lazy(
    r"(?: [—–-] ✅? ?| ?[(\[（]✅? ?| ?[✅⚠]\ufe0f? ?)"
    r"(?:RESOLVED|FIXED|DONE|CLOSED|NEW|CRITICAL|IMPORTANT|APPLIED|SOLVED|APPROVED|COMPLETED?"
    r"|Resolved|Fixed|Done|Completed?|已?完成|已修复?|已解决)[)\]）]?$"
    r"| · 已完成$|[【（](?:重要|严重|轻微|已修复|已完成|[-！])+[】）]"
)
"""A status that ends a heading, such as "— RESOLVED" or "(Done)"."""
TRACKING_ASIDE = lazy(
    r"(?: \(|（)(?:(?:(?i:(?:issue|pr|ticket|bug|session|phase|round|sprint|plan|iter|attempt|lesson)s?"
    r" ?[#-]?\d+(?:/\d+)*[a-z]?"
    r"|\d+(?:st|nd|rd|th) (?:attempt|try|time|occurrence)|(?:hit|seen) (?:twice|again|\d+ ?(?:x|times))"
    r"|critical|important|done|fixed|resolved|solved|corrected|confirmed|verified|high(?:est)? priority)"
    r"|#\d+|(?!ADR)[A-Z]{1,8}-0\d+|(?:L|LL|NEW)-\d+|(?:commit )?(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,10})"
    r"\b[\s,;/!]*+)++[)）](?=$|:| [—–] )"
)
"""Brackets that hold only ids, counts and marks of progress, such as "(L-007)" and "(Phase 4 DONE)"."""
SELF_LINK = lazy(r"\[(https?://[^\]\s]+)\]\(\1\)")
FRAMING = lazy(
    r"(?i)^(?:also|additionally|separately), +(?=\S+ \S+ \S)|^(?:另外|此外)，"
    r"|^(?:the )?user (?:told|asked|reminded|wants) (?:me|us) to (?=always|never)"
    r"|^(?:(?:(?:the )?user|I|we)(?: has| have)?(?: explicitly| also| just)? (?:said|says|noted|stated|clarified"
    r"|confirmed|explained|pointed out|mentioned|corrected(?: [\w ]{2,24}(?=:))?|told me|reminded me"
    r"|learn(?:ed|t)|found(?: out)?"
    r"|discovered|reali[sz]ed|noticed)|(?:today I )?learn(?:ed|t)|discovered|(?:please )?note|remember"
    r"|(?:it )?turn(?:s|ed) out"
    r"|keep in mind)(?: that(?! (?:is|was)\b)|:) +(?=\S+ \S+ \S)"
)
"""An opening that only says how something was learned, such as "The user said that" or "Turns out that"."""
NAME = rf"(?:(?-i:[@A-Z]|{WIDE_LETTER})[^.`]{{0,60}}|\w+)"
OPENING_CREDIT = lazy(rf"^(?:Decided|Requested|Reported|Approved|Proposed) by: {NAME}\. +")
BOOKKEEPING = lazy(
    r"(?i)(?:- )?\W{0,3}(?:"
    rf"(?:date\w*(?: \w+)?|logged|created|added|(?:last )?updated|when|discovered|timestamp|recorded|fecha|data|datum"
    rf"|дата|日期|日付|时间|時間|날짜)\s*[:：]\W*{DAY}.{{0,60}}"
    rf"|(?:authors?|by|deciders|participants|(?:decided|requested|reported|approved|proposed|made"
    rf"|found) by)\s*[:：]\s*{NAME}"
    r"|(?:status|estado|statut|状态|狀態)\s*[:：]\W*(?:accepted|approved|active|adopted|implemented"
    r"|resolved|fixed|done|decided"
    r"|completed?|applied|confirmed|verified|final|已\w+)\b[^.`]{0,30}"
    r"|(?:severity|priority|confidence|importance)\s*[:：]\W*(?:critical|high|medium|low|p\d|[\d.]+)\W*"
    r"|(?:(?:decision |entry )?id|session|commit|pr|issue|task|ticket)\s*[:：]\s*(?=\S*[\d-])\S+"
    r"|(?:tags|keywords|category)\s*[:：]\s*[\w#/-]+(?:(?:,| #)[\w /-]++)*+"
    r"|(?:related|see also|see|links?)\W*(?:\[\[[^\]]+\]\]\W*(?:and )?)+"
    r")\.?$"
)
"""A whole line that gives only a date, an author, a status, a priority, an id, tags or links to other notes."""
ROW_BOOKKEEPING = lazy(r"(?:;| —) (?:ID|Tags|Date|Added|Author|Severity): [^;]*(?=;|$)")
WIKI_LINK = lazy(r"(?<![#!])\[\[(?=\w)(?:[^\[\]|]+\|([^\[\]]+)|([^\[\]|]*[-_ ][^\[\]|]*\w))\]\]")
""""[[note|label]]", whose label is group 1, or "[[some-note]]", whose name is group 2."""
CLOSING_LINKS = lazy(r"(?<=[.。)]) +(?:See(?: also)?|Related|Links?):? (?:\[\[[^\]]+\]\][\s,;.]*(?:and )?)+$")
ANY_LABEL = lazy(r"([^\W\d][\w' /&-]{0,40}?(?: \([^()]{0,40}\))?)(?:: +| [—–] |：)")
"""A few words before a colon or a dash."""
WARNS_OFF = lazy(r"(?i)\b(?:bad|wrong|incorrect|avoid|never|don'?t|do not|anti-?patterns?|forbidden|before|old)\b|禁止")
"""A label with one of these words turns the meaning of what follows, so it stays."""


@lru_cache(maxsize=1024)
def plain_title(text: str) -> str:
    """Return a heading or a bold lead without its date, number, id, emphasis and emoji."""
    text, before = unbolded(text).strip(), ""
    while text != before:
        before, text = text, without_emoji(text)
        text = outside_code(HEADING_STAMP.sub("", text), lambda part: BRACKETED_STAMP.sub("", part))
        text = without_tracking(text)
        text = CLOSING_MARK.sub("", COUNTER.sub("", NUMBERING.sub("", text)))
        text = re.sub(r"^(?:[\s:：,—–|·]|-(?![\w-]))+|[\s:：,—–|·。-]+$|(?<!\.)\.$", "", text)
        text = re.sub(r"^\[([^\[\]]+)\]$|^[*_]([^*_]+)[*_]$", r"\1\2", text)
    return text


@lru_cache(maxsize=1024)
def heading_words(heading: str) -> str:
    """Return what a heading says, without its stamps and its bare labels."""
    return without_labels(plain_title(heading))[0]


@lru_cache(maxsize=1024)
def is_stamped(heading: str) -> bool:
    """Tell whether a heading has a date or an id, as that of one entry in a journal does."""
    return bool(first_date(heading) or COUNTER.match(without_emoji(heading)))


def without_tracking(title: str) -> str:
    """Remove the brackets that give a title's ticket, number or progress."""
    for aside in reversed(list(TRACKING_ASIDE.finditer(without_code(title)))):
        title = title[: aside.start()] + title[aside.end() :]
    return title


def without_emoji(text: str) -> str:
    """Remove the emoji that decorate a title. A cross stays where it alone says "do not"."""
    if text.isascii():
        return text
    if CROSS.search(text) and not NEGATION.search(text):
        return text
    decoration = rf"^(?:{EMOJI}++ ?)++|(?: ?{EMOJI}++)++$|(?<=[:—] ){EMOJI}+ "
    return re.sub(decoration, "", text)


def tidied_opening(line: str) -> tuple[str, str]:
    """Return a paragraph without stamps, counters and diary framing, and the date of its first stamp."""
    line = SELF_LINK.sub(r"\1", _with_bold_reopened(re.sub(r"^(?:&#x20;|&nbsp;)\s*", "", line)))
    date = first_date(*(stamp[0] for stamp in _stamps(without_code(line)))) if "20" in line else ""
    bold = "**" if line.startswith("**") and not LEADING_STAMP.match(line) else ""
    text = outside_code(line.removeprefix(bold), lambda part: DATED_EVENT.sub(r"\1", BRACKETED_STAMP.sub("", part)))
    shorter = FRAMING.sub("", _without_counters(LEADING_STAMP.sub("", text.lstrip())))
    shorter = OPENING_CREDIT.sub("", shorter)
    tidy = bold + (shorter if shorter == text and line.startswith(bold + text[:8]) else capitalized(shorter))
    tidy = re.sub(r"^\*\*[:.]?\*\*[\s:—–-]*", "", tidy).strip()
    return (tidy, date) if re.search(r"\w", tidy) else (line, "")


def _without_counters(text: str) -> str:
    while counter := COUNTER.match(text):
        text = text[counter.end() :]
    return text


def _stamps(line: str) -> list[re.Match[str]]:
    found = (LEADING_STAMP.match(line), BRACKETED_STAMP.search(line), DATED_EVENT.search(line))
    return [stamp for stamp in found if stamp]


def _with_bold_reopened(line: str) -> str:
    """Give back the opening `**` that went with a date stamp in front of it."""
    marks = without_code(line).split("**")
    is_orphan = len(marks) % 2 == 0 and re.search(r"[\w.:)!。]$", marks[0]) and re.match(r"[\s:：]|$", marks[1])
    return f"**{line}" if is_orphan else line


def without_bookkeeping(text: str) -> str:
    """Remove the lines that give a date, an author, a status or links to other notes, unless nothing else is left."""
    lines = text.split("\n")
    kept = []
    for line, is_code in zip(lines, code_lines(lines), strict=True):
        if is_code:
            kept.append(line)
        elif not _is_bookkeeping(line) and (line or kept[-1:] != [""]):
            kept.append(_with_plain_wiki_links(line) if "[[" in line else line)
    return "\n".join(kept).strip("\n") or text


def _is_bookkeeping(line: str) -> bool:
    return all(map(BOOKKEEPING.match, unbolded(line).split(" | "))) or bool(BOOKKEEPING.match(unbolded(line)))


def row_without_bookkeeping(sentence: str) -> str:
    """Remove the cells that give an id, a date or tags from a table row that was worded as a sentence."""
    return ROW_BOOKKEEPING.sub("", sentence)


def _with_plain_wiki_links(line: str) -> str:
    """Write a link to another note as that note's name, since it leads nowhere from the canon."""
    line = CLOSING_LINKS.sub("", line)
    return outside_code(line, lambda part: WIKI_LINK.sub(lambda link: link[1] or f"`{link[2]}`", part))


def without_labels(text: str) -> tuple[str, str]:
    """Remove labels such as "CRITICAL:" and "Problem:" from the start of a text, and return the last one too."""
    label = ""
    while True:
        plain = ANY_LABEL.match(without_emoji(text))
        lead = bold_lead(text) or (plain and (plain[1], plain.string[plain.end() :]))
        if not lead or not is_label(plain_title(lead[0])) or _turns_meaning(lead[0]):
            return text, label
        if 0 < word_count(lead[1]) < 2:  # A lone value, as in "Scope: global", needs its label.
            return text, label
        if lead[0].lower() in DIARY_WORDS and lacks_subject(lead[1]):  # "Reviewer: must not be the author"
            return text, label
        text, label = capitalized(tidied_opening(lead[1])[0]), lead[0]


def _turns_meaning(label: str) -> bool:
    is_field = role_of(label) in ("main", "why", "how")
    sets_condition = field_name(label) in ("when", "exception", "after", "next", "expected", "actual", "option")
    return sets_condition or (not is_field and bool(WARNS_OFF.search(label) or CROSS.search(label)))
