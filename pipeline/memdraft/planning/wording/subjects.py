"""Find the headings that an entry needs: those that name its subject, and those that limit it.

At most one stands in front of the title. The others go on the entry's Context line.
"""

import re
from collections.abc import Iterator

from memdraft.ingest.citations import first_date
from memdraft.ingest.headings import INVERTING, TURNING, is_name, lacks_subject, plain_heading, topic_words
from memdraft.ingest.labels import label_in
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import WIDE, width, without_code
from memdraft.model import Origin
from memdraft.planning.wording import clutter
from memdraft.planning.wording.clutter import WARNS_OFF
from memdraft.planning.wording.phrases import (
    GOOD_WIDTH,
    LONG_TITLE,
    MAX_WIDTH,
    first_sentence,
    is_label,
    subject_words,
    without_asides,
    word_count,
)

POINTS_BACK = lazy(r"(?i)\b(?:there|here)\W*$|^\W*(?:this|these|those|it|they|both)\b")
"""A text that opens with a pronoun, or ends in "here" or "there"."""
UNNAMED = lazy(
    r"(?i)\b(?:this|the|that) (?:page|screen|view|feature|component|module|script|endpoint|hook|helper|job|flow|form"
    r"|modal|dialog|panel|plugin|package|service|tool|command|function|class|table|workflow|skill|mode)\b(?! `)"
)
"""A thing that the text takes as known, and that only a heading can name."""
DIARY_TITLE = lazy(
    r"(?i)\b(?:history|journal|diary|napkin|memory|lessons|learn(?:ed|ings)|context)(?:$| [—–(-])|记忆|記憶|日志"
)
"""The title of such a note names its owner or the project, and no subject."""
FORBIDS = lazy(r"(?i)(?:never|avoid|do not|don['’]t|no) ")
IDENTIFIER = lazy(r"[a-z][A-Z]|[`_]")
SHORT_FACT = 12
"""Words. A shorter fact that does not name its heading's subject gets that heading in front."""
MAX_PREFIX = 48
GLUE = lazy(r": | [—–|-]+ |：")
BROKEN_PHRASE = lazy(r"^[a-z]+(?: |$)|^\w+'s |(?:ed|n't|[Aa]lready)$")
"""What is left of "Key surfaces", "Path-scoped rules" or "Patterns That Don't Work" without its general words."""
COLON = lazy(r": |：")
OCCASION = lazy(r"(?i)\b(?:session|run)\b")
DIARY_HEADING = lazy(r"(?i)\b(?:lessons?|learnings|notes|log|memory|summary|session|daily|run)\b|日志|记录|记忆")
"""Such a heading names the occasion of what is below it, and no story."""


def with_headings(title: str, text: str, subject: str, origin: Origin) -> tuple[str, list[str]]:
    """Return a title with the heading that stands in front of it, and the headings for the Context line."""
    limits = [limit for limit in _limits(origin) if not _is_said(limit, title)]
    if front := _front(limits[0] if limits else subject, title, origin):
        colon = "：" if front[-1] >= WIDE and not title.isascii() else ": "
        title = front + colon + title
    context = [*limits, _condition_above(origin), _story(title, text, origin) or ("" if limits else subject)]
    return title, [heading for heading in dict.fromkeys(context) if heading.lower() not in title.lower()]


def _front(heading: str, title: str, origin: Origin) -> str:
    """Return a heading if it reads well in front of a title. A long prohibition is cut to a word such as "Never"."""
    if INVERTING.match(heading) or TURNING.match(heading) or (is_name(heading) and not origin.scope):
        if width(heading) + len(title) <= MAX_WIDTH:
            return heading
        ban = INVERTING.match(heading) and WARNS_OFF.search(heading)
        return ban[0] if ban else ""
    is_glued = GLUE.search(without_code(heading)) or COLON.search(without_code(title))
    is_long = width(heading) > MAX_PREFIX or (width(heading + title) > LONG_TITLE and not POINTS_BACK.search(title))
    return "" if is_glued or is_long else heading


def _story(title: str, text: str, origin: Origin) -> str:
    """Return the dated or numbered heading that a memory stands under, unless the memory names its own subject."""
    if IDENTIFIER.search(title):
        return ""
    for heading in filter(clutter.is_stamped, reversed(origin.headings)):
        named = without_asides(clutter.heading_words(heading))
        words = subject_words(named)
        if words and word_count(named) > 1 and not DIARY_HEADING.search(named):
            is_said = 3 * sum(word[:5] in f"{title} {text}".lower() for word in words) > len(words)
            return "" if is_said or width(named) > GOOD_WIDTH else named
    return ""


def _is_said(limit: str, title: str) -> bool:
    """Tell whether a title holds a heading's limit already, as "Never block" does that of "Anti-patterns"."""
    only_forbids = INVERTING.match(limit) and is_label(WARNS_OFF.sub("", limit))
    return limit.lower() in title.lower() or bool(only_forbids and FORBIDS.match(title))


def _condition_above(origin: Origin) -> str:
    """Return the lead-in of a memory's list, where that says when the list holds."""
    lead_in = origin.headings[-1].rstrip("*_ ") if origin.headings else ""
    plain = first_sentence(clutter.plain_title(lead_in))[0]
    return plain if lead_in.endswith(":") and TURNING.match(plain) and word_count(plain) > 3 else ""


def adds_to(claim: str, name: str) -> bool:
    """Tell whether a claim needs its topic in front. A full sentence that has half of the topic's words does not."""
    if mentions(claim, name):
        return False
    if word_count(claim) < 7 or lacks_subject(claim) or UNNAMED.search(claim) or TURNING.match(name):
        return True
    words = subject_words(name)
    missing = [word for word in words if word[:5] not in claim.lower()]
    names_something = IDENTIFIER.search(name) or re.search(r"[\d(]", name) or any(map(is_name, missing))
    return bool(names_something) or 2 * len(missing) > len(words)


def subjects_above(origin: Origin) -> Iterator[str]:
    """Yield the headings that name something, nearest first."""
    is_diary = bool(origin.headings) and DIARY_TITLE.search(origin.headings[0])
    for heading in reversed(origin.headings[1:] if is_diary else origin.headings):
        plain = clutter.heading_words(heading)
        is_occasion = first_date(heading) and OCCASION.search(plain)
        if not (is_label(plain) or is_occasion or label_in(heading).role) and width(plain) <= GOOD_WIDTH:
            yield plain


def subject_for(title: str, fact: str, origin: Origin, path: str) -> str:
    """Return the heading that a claim needs in front, because it is short or points at something unnamed."""
    subjects = [subject for subject in subjects_above(origin) if not _is_said(subject, title)]
    if (lacks_subject(title) and word_count(fact) < 2 * SHORT_FACT) or POINTS_BACK.search(title):
        return short_subject(subjects[:1], title) or ("" if subjects else note_subject(path, title))
    if subjects and UNNAMED.search(without_code(title)) and "`" not in title:
        return short_subject(subjects[:1], title)
    is_below_note_title = len(origin.headings) > 1 or not re.search(r"(?i)rules|lessons|memory", str(origin.headings))
    near = clutter.plain_title(origin.headings[-1]) if origin.headings and is_below_note_title else ""
    if near not in subjects or ": " in without_code(title) or touches(fact, near):
        return ""
    short = short_subject([near], title)
    if IDENTIFIER.search(short):
        return short
    only_files = re.search(r", | & | and ", short)  # "CI, alerts & deploy" names no one subject.
    return short if word_count(fact) < SHORT_FACT and not only_files else ""


def subject_for_topic(name: str, origin: Origin, path: str) -> str:
    """Return the heading that says whose topic this is: "Tailwind" for "Package changes"."""
    if len(subject_words(name)) > (1 if origin.shape == "record" else 2) or ": " in name or "：" in name:
        return ""
    subjects = [subject for subject in subjects_above(origin) if not touches(name, subject)]
    return short_subject(subjects, name) or ("" if len(subject_words(name)) > 1 else note_subject(path, name))


def short_subject(subjects: list[str], title: str) -> str:
    """Return the first of these headings that can stand in front of a title, without words such as "Guidelines"."""
    for subject in subjects:
        parts = GLUE.split(without_asides(subject))
        named = next((_topic(part) for part in parts if not is_label(part)), "")
        if named and width(named) <= MAX_PREFIX and not named.count("`") % 2 and not mentions(title, named):
            return named
    return ""


def _topic(heading: str) -> str:
    """Trim the words that name no subject from a heading's ends: "Testing Best Practices" gives "Testing"."""
    words = heading.split()
    named = [position for position, word in enumerate(words) if topic_words(word)]
    if not named or heading.lower().startswith("memory "):
        return heading
    trimmed = " ".join(words[named[0] : named[-1] + 1]).strip(":,")
    return heading if BROKEN_PHRASE.search(trimmed) else trimmed


def mentions(text: str, subject: str) -> bool:
    """Tell whether a text has all the words of a subject. An identifier must be there in full."""
    stem = None if IDENTIFIER.search(subject) else 5
    return all(word[:stem] in text.lower() for word in subject_words(subject))


def touches(text: str, subject: str) -> bool:
    """Tell whether a text has any word of a subject."""
    return any(word[:5] in text.lower() for word in subject_words(subject))


def _limits(origin: Origin) -> list[str]:
    """Return the headings that negate or limit a memory's meaning, the most important first."""
    left, found = f": {origin.context}: ", []
    for heading in sorted(map(plain_heading, origin.headings), key=len, reverse=True):
        if heading and f": {heading}: " in left:
            left = left.replace(f": {heading}: ", ": ")
            if heading != origin.title and (TURNING.match(heading) or INVERTING.match(heading) or is_name(heading)):
                found.append(clutter.plain_title(heading))
    found.append(left.strip(": "))
    return sorted(filter(None, found), key=lambda limit: (not INVERTING.match(limit), is_name(limit)))


def note_name(path: str) -> str:
    """Return a note's file name as words."""
    name = path.rpartition("/")[2].partition(".")[0] or path
    name = re.sub(r"^(?:feedback|project|reference|\d[\d-]*)[-_](?=[^\W\d])", "", name)
    return re.sub(r"[-_]+|(?<=[a-z])(?=[A-Z])", " ", name).capitalize()


def note_subject(path: str, title: str) -> str:
    """Return a note's name where that can stand in front of a title."""
    name = note_name(path)
    return "" if is_label(name) or "copilot" in name.lower() else short_subject([name], title)
