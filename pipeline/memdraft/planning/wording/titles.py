"""Choose a memory's title: a whole claim, or the note's own heading where that says something.

At most one heading stands in front of it. The words are the note's, and what the title takes is not said again below.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memdraft.ingest.headings import INVERTING, TURNING, is_name, lacks_subject, plain_heading, topic
from memdraft.ingest.labels import field_name, label_in, role_of
from memdraft.lazy_regex import lazy
from memdraft.markdown.escape import for_title
from memdraft.markdown.inline import bold_lead, digest, unbolded, without_code
from memdraft.model import Classification, Origin
from memdraft.planning.wording import clutter
from memdraft.planning.wording.phrases import (
    DIARY_WORDS,
    GOOD_WIDTH,
    MAX_WIDTH,
    WIDE,
    capitalized,
    first_sentence,
    is_claim,
    is_label,
    is_open_ended,
    opening_claim,
    subject_words,
    width,
    without_asides,
    word_count,
)

BLOCK_START = lazy(r"```|- |\d+\. |> |\| ")
PLAIN_PARAGRAPH = lazy(r"\n(?!```|\d+\. )[\w`][^\n]*[.。](?:\n\n|$)")
ANY_LABEL = lazy(r"([^\W\d][\w' /&-]{0,40}?(?: \([^()]{0,40}\))?)(?:: +| [—–] |：)")
WARNS_OFF = lazy(r"(?i)\b(?:bad|wrong|incorrect|avoid|never|don'?t|do not|anti-?patterns?|forbidden|before|old)\b|禁止")
"""A label with one of these words turns the meaning of what follows, so it stays."""
POINTS_BACK = lazy(r"(?i)\b(?:there|here)\W*$|^\W*(?:this|these|those|it|they|both)\b")
UNNAMED = lazy(
    r"(?i)\b(?:this|the|that) (?:page|screen|view|feature|component|module|script|endpoint|hook|helper|job|flow|form"
    r"|modal|dialog|panel|plugin|package|service|tool|command|function|class|table|workflow|skill|mode)\b(?! `)"
)
"""A thing that the text takes as known, and that only a heading can name."""
DIARY_TITLE = lazy(r"(?i)\b(?:history|journal|diary|napkin|memory|lessons|learn(?:ed|ings)|context)(?:$| [—–(-])")
"""The title of such a note names its owner or the project, and no subject."""
FORBIDS = lazy(r"(?i)(?:never|avoid|do not|don['’]t|no) ")
BACKGROUND = lazy(r"(?i)conte[xs]t|kontext|background|situation|背景|контекст")
IDENTIFIER = lazy(r"[a-z][A-Z]|[`_]")
SHORT_FACT = 12
"""Words. A shorter fact that does not name its heading's subject gets that heading in front."""
MAX_PREFIX = 48
LONG_TITLE = GOOD_WIDTH + 20


class Wording(NamedTuple):
    """Holds the words of a memory's entry, but for its Why and How."""

    title: str
    opening: str
    """What follows the title on its line."""
    below: str
    """The further lines."""
    date: str
    """That of a stamp which was taken out of the text."""
    says_little: bool
    """Whether no claim or subject could be found for the title."""


class _Text(NamedTuple):
    """Holds a fact without its clutter."""

    name: str
    """The memory's own heading or bold lead, if that is more than a label."""
    opening: str
    below: str
    date: str
    label: str
    """The bare label that the opening had, such as "Problem"."""


def wording_of(memory: Classification) -> Wording:
    """Split a memory into a title and a text that does not repeat it."""
    return _wording(memory.candidate.fact, memory.origin, memory.candidate.raw_path or memory.candidate.id)


@lru_cache(maxsize=4096)
def _wording(fact: str, origin: Origin, path: str) -> Wording:
    text = _read(fact, origin)
    if given := origin.says("title"):
        opening, below = _split(fact)
        return Wording(for_title(given), _without_title(given, opening), below, "", False)
    title, opening, subject = _title(text, origin, path)
    limits = [limit for limit in _limits(origin) if not _is_said(limit, title)]
    title = title.strip().rstrip(":：.。 ") or _note_name(path)
    front = _front(limits[0] if limits else subject, title)
    others = [limit for limit in (*limits, _condition_above(origin)) if limit not in front and limit not in title]
    below = text.below
    if not opening and PLAIN_PARAGRAPH.match(below):
        opening, below = _split(below.lstrip("\n"))
    below = "\n\n".join(filter(None, [below, f"Context: {'; '.join(dict.fromkeys(others))}" if others else ""]))
    if front:
        title = f"{front}{'：' if front[-1] >= WIDE and not title.isascii() else ': '}{title}"
    title = title if title == text.name or front else capitalized(title)
    says_little = is_label(title) or (word_count(title) < 2 and "`" not in title) or _is_stopgap(title, text, opening)
    return Wording(for_title(title), opening, below, text.date, says_little)


def _is_said(limit: str, title: str) -> bool:
    """Tell whether a title holds a heading's limit already, as "Never block" does that of "Anti-patterns"."""
    only_forbids = INVERTING.match(limit) and is_label(WARNS_OFF.sub("", limit))
    return limit.lower() in title.lower() or bool(only_forbids and FORBIDS.match(title))


def _is_stopgap(title: str, text: _Text, opening: str) -> bool:
    """Tell whether a sentence that could not be cut got a heading that has nothing to do with it."""
    is_uncut = not text.name and width(opening) > MAX_WIDTH and opening == _unshouted(text.opening)
    return is_uncut and not is_claim(title) and not _touches(opening, title)


def _front(heading: str, title: str) -> str:
    """Return a heading if it fits in front of a title. Of a longer one, only a word such as "Never" stands there."""
    if width(heading) + len(title) <= MAX_WIDTH:
        return heading
    ban = WARNS_OFF.search(heading) if INVERTING.match(heading) else None
    return ban[0] if ban else ""


def _condition_above(origin: Origin) -> str:
    """Return the lead-in of a memory's list, where that says when the list holds."""
    lead_in = origin.headings[-1].rstrip("*_ ") if origin.headings else ""
    plain = clutter.plain_title(lead_in)
    return plain if lead_in.endswith(":") and TURNING.match(plain) and word_count(plain) > 3 else ""


def _split(fact: str) -> tuple[str, str]:
    """Split a fact into its opening paragraph, if it has one, and the lines below."""
    if BLOCK_START.match(fact):
        return "", fact
    opening, _, below = fact.partition("\n")
    return opening, below


def _read(fact: str, origin: Origin) -> _Text:
    """Take the clutter and the bare labels off a fact, and find the name that the note gives it."""
    lead = bold_lead(fact)
    has_own_heading = bool(origin.title) and not (lead and lead[0] == origin.title)
    name = _without_labels(clutter.plain_title(origin.title))[0] if has_own_heading else ""
    name = "" if is_label(name) or width(name) > MAX_WIDTH else name
    fact = clutter.row_without_bookkeeping(fact) if origin.shape == "row" else clutter.without_bookkeeping(fact)
    fact = _with_details_last(fact) if origin.shape == "record" else fact
    opening, below = _split(_without_lone_bullet(_without_dangling_label(fact)))
    opening, date = clutter.tidied_opening(opening)
    opening, label = _without_labels(opening)
    if label and not opening:
        opening, below = _split(below.lstrip("\n"))
    lead = bold_lead(opening) or _claim_before_code(opening)
    if lead and not (is_claim(name) or (name and origin.shape == "steps")) and not WARNS_OFF.fullmatch(lead[0]):
        own = clutter.plain_title(lead[0])
        is_better = not name or (is_claim(own) and not is_open_ended(own))
        if is_better and not is_label(own) and width(own) <= LONG_TITLE:
            name, opening = _without_labels(own)[0], lead[1]
    return _Text(name, opening, below, date, label)


def _claim_before_code(opening: str) -> tuple[str, str] | None:
    """Split off a whole claim in bold that has no full stop, where the next sentence opens with code."""
    found = re.match(r"\*\*([^*]+)\*\* (`.*)", opening)
    if not found or word_count(found[1]) < 5 or is_open_ended(found[1]) or not is_claim(found[1]):
        return None
    return (found[1], found[2]) if word_count(first_sentence(found[2])[0]) > 5 else None


def _with_details_last(fact: str) -> str:
    """Move a short field that opens a record, such as "Component: `api`", below the record's text."""
    first, gap, rest = fact.partition("\n\n")
    lead = bold_lead(first) if gap and "\n" not in first else None
    is_detail = lead and not role_of(lead[0]) and word_count(lead[0]) < 3 and 0 < word_count(lead[1]) < 5
    return f"{rest}\n\n{first}" if is_detail else fact


def _without_dangling_label(fact: str) -> str:
    """Remove a last line that only introduces something which is not part of the memory."""
    above, _, last = fact.rpartition("\n")
    is_dangling = above and re.fullmatch(r"\*\*[^*]{1,60}(?:[:：]\*\*|\*\*[:：])|\w[^.`]{1,60}[:：]", last)
    return above.rstrip("\n") if is_dangling else fact


def _without_lone_bullet(fact: str) -> str:
    """Make a paragraph of a list of one line that a fact opens with."""
    first, _, below = fact.partition("\n")
    if not first.startswith("- ") or re.match(r"\n*(?:- | )", below) or first.startswith("- [ ]"):
        return fact
    return fact[2:]


def _without_labels(text: str) -> tuple[str, str]:
    """Remove labels such as "CRITICAL:" and "Problem:" from the start of a text, and return the last one too."""
    label = ""
    while True:
        plain = ANY_LABEL.match(clutter.without_emoji(text))
        lead = bold_lead(text) or (plain and (plain[1], plain.string[plain.end() :]))
        if not lead or not is_label(clutter.plain_title(lead[0])) or _turns_meaning(lead[0]):
            return text, label
        if 0 < word_count(lead[1]) < 2:  # A lone value, as in "Scope: global", needs its label.
            return text, label
        if lead[0].lower() in DIARY_WORDS and lacks_subject(lead[1]):  # "Reviewer: must not be the author"
            return text, label
        text, label = capitalized(clutter.tidied_opening(lead[1])[0]), lead[0]


def _turns_meaning(label: str) -> bool:
    is_field = role_of(label) in ("main", "why", "how")
    sets_condition = field_name(label) in ("when", "exception", "after", "next", "expected", "actual", "option")
    return sets_condition or (not is_field and bool(WARNS_OFF.search(label) or clutter.CROSS.search(label)))


def _title(text: _Text, origin: Origin, path: str) -> tuple[str, str, str]:
    """Return the title, the text that follows it on its line, and the heading that would help in front of it."""
    name, opening = text.name, text.opening
    if not name and text.label:
        name = _claim_above(origin)
    claim = _claim(opening, text.below)
    if name and claim and _repeats(claim[0], name):
        return claim[0], claim[1], ""
    if name and _says_enough(name, origin):
        needs_subject = POINTS_BACK.search(name) or (not opening and not text.below and not origin.labels)
        subject = _subject_for(name, name, origin, path) if needs_subject else ""
        return name, _unshouted(_without_title(name, opening)), subject
    if name:
        if claim and _can_follow(name, claim[0]) and not BACKGROUND.match(text.label):
            return claim[0], claim[1], name if _adds_to(claim[0], name) else ""
        return name, _unshouted(opening), _subject_for_topic(name, origin, path)
    subject = next(_subjects(origin), "")
    if claim and not (subject and width(subject) > MAX_PREFIX and lacks_subject(opening)):
        if field_name(text.label) in ("where", "who", "how"):  # The answer to a question whose subject is above.
            return claim[0], claim[1], _short_subject([subject], claim[0]) or _note_subject(path, claim[0])
        return claim[0], claim[1], _subject_for(claim[0], opening, origin, path)
    return _fallback(opening, subject, origin, path)


def _repeats(claim: str, name: str) -> bool:
    """Tell whether a claim says all that a heading says. A long one replaces only a heading that is a claim too."""
    return _words(name) <= _words(claim) and width(claim) <= (LONG_TITLE if is_claim(name) else GOOD_WIDTH)


def _adds_to(claim: str, name: str) -> bool:
    """Tell whether a claim gains by its topic in front. A full sentence that has half of the topic's words does not."""
    if _mentions(claim, name):
        return False
    if word_count(claim) < 7 or lacks_subject(claim) or UNNAMED.search(claim) or TURNING.match(name):
        return True
    words = subject_words(name)
    missing = [word for word in words if word[:5] not in claim.lower()]
    names_something = IDENTIFIER.search(name) or re.search(r"[\d(]", name) or any(map(is_name, missing))
    return bool(names_something) or 2 * len(missing) > len(words)


def _claim_above(origin: Origin) -> str:
    """Return the heading above a record's field, where it is a claim and not the name of the note."""
    heading = _without_labels(clutter.plain_title(origin.headings[-1]))[0] if len(origin.headings) > 1 else ""
    is_record = origin.shape == "record" or bool(origin.labels)
    return heading if is_record and is_claim(heading) and width(heading) <= GOOD_WIDTH else ""


def _says_enough(name: str, origin: Origin) -> bool:
    """Tell whether a heading can be the title. That of a story or of steps needs only to name its subject well."""
    needed = {"steps": 2, "record": 3, "file": 3}.get(origin.shape, 4)
    return is_claim(name) or (len(subject_words(name)) >= needed and word_count(name) > 2)


def _claim(opening: str, below: str) -> tuple[str, str] | None:
    """Return the claim that a paragraph opens with, as a title, and the rest."""
    found = opening_claim(clutter.without_emoji(unbolded(opening))) if opening else None
    if not found:
        return None
    title, rest = found
    if width(title) > LONG_TITLE and _topic_lead(opening):
        return None
    only_announces = bool(below) and not rest and (is_open_ended(title) or not is_claim(title))
    if only_announces or is_label(title) or title.count("`") % 2:
        return None
    return clutter.without_tracking(clutter.without_emoji(title)), rest


def _topic_lead(opening: str) -> bool:
    """Tell whether a paragraph opens with a topic that could be its title, as in "Python bridge: The searcher ..."."""
    label = ANY_LABEL.match(opening)
    return bool(label and word_count(label[1]) < 6 and len(subject_words(label[1])) > 1 and not TURNING.match(label[1]))


def _can_follow(name: str, claim: str) -> bool:
    """Tell whether a topic and a claim make one title of a fair length, which reads as a sentence."""
    is_glued = ": " in name or (": " in without_code(claim) and not _mentions(claim, name))
    in_front = width(name) if _adds_to(claim, name) else 0
    could_stand_alone = in_front and len(subject_words(name)) > 1
    fits = in_front + width(claim) <= (GOOD_WIDTH if could_stand_alone else LONG_TITLE)
    is_better = word_count(name) < 2 or (word_count(claim) > 3 and _mentions(claim, name))
    return fits and not is_glued and (is_claim(claim) or is_better)


def _fallback(opening: str, subject: str, origin: Origin, path: str) -> tuple[str, str, str]:
    """Title a list, a table, code or an overlong sentence by what it is about."""
    sentence, rest = first_sentence(unbolded(opening))
    lead_in = sentence.rstrip(":： ")
    if lead_in and not rest and width(lead_in) <= GOOD_WIDTH and not is_label(lead_in):
        if not is_open_ended(lead_in):
            return lead_in, "", _subject_for_topic(lead_in, origin, path)
        if not subject:
            return lead_in, "", ""
    label = ANY_LABEL.match(opening)
    if label and word_count(label[1]) < 6 and not is_label(label[1]) and opening[label.end() :]:
        return label[1], opening[label.end() :], _subject_for_topic(label[1], origin, path)
    if subject:
        return subject, _unshouted(opening), "" if is_claim(subject) else _subject_for_topic(subject, origin, path)
    return _note_name(path), opening, ""


def _without_title(title: str, opening: str) -> str:
    """Remove a first sentence or clause that only says the title again."""
    plain = unbolded(opening)
    for said, rest in filter(None, [first_sentence(plain), opening_claim(plain) if plain else None]):
        if digest(said.rstrip(":： ")) == digest(title) or (said and _words(said) <= _words(title)):
            return rest
    return opening


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+|[<>=≠]", text.lower())) - {"a", "an", "the", "is", "are", "always"}


def _unshouted(opening: str) -> str:
    """Remove the bold that opens a text, which would run on from the bold title."""
    if not opening.startswith("**"):
        return opening
    closing = without_code(opening).find("**", 2) + 2
    return unbolded(opening[:closing]) + opening[closing:]


def _subjects(origin: Origin) -> Iterator[str]:
    """Yield the headings that name something, nearest first."""
    is_diary = bool(origin.headings) and DIARY_TITLE.search(origin.headings[0])
    for heading in reversed(origin.headings[1:] if is_diary else origin.headings):
        plain = _without_labels(clutter.plain_title(heading))[0]
        if not is_label(plain) and width(plain) <= GOOD_WIDTH and not label_in(heading).role:
            yield plain


def _subject_for(title: str, fact: str, origin: Origin, path: str) -> str:
    """Return the heading that a claim needs in front, because it is short or points at something unnamed."""
    subjects = [subject for subject in _subjects(origin) if not _is_said(subject, title)]
    if (lacks_subject(title) and word_count(fact) < 2 * SHORT_FACT) or POINTS_BACK.search(title):
        return _short_subject(subjects[:1], title) or ("" if subjects else _note_subject(path, title))
    if subjects and UNNAMED.search(without_code(title)) and "`" not in title:
        return _short_subject(subjects[:1], title)
    is_below_note_title = len(origin.headings) > 1 or not re.search(r"(?i)rules|lessons|memory", str(origin.headings))
    near = clutter.plain_title(origin.headings[-1]) if origin.headings and is_below_note_title else ""
    if near not in subjects or ": " in without_code(title) or _touches(fact, near):
        return ""
    short = _short_subject([near], title)
    if IDENTIFIER.search(short):
        return short
    only_files = re.search(r", | & | and ", short)  # "CI, alerts & deploy" names no one subject.
    return short if word_count(fact) < SHORT_FACT and not only_files else ""


def _subject_for_topic(name: str, origin: Origin, path: str) -> str:
    """Return the heading that says whose topic this is: "Tailwind" for "Package changes"."""
    if len(subject_words(name)) > (1 if origin.shape == "record" else 2) or ": " in name or "：" in name:
        return ""
    subjects = [subject for subject in _subjects(origin) if not _touches(name, subject)]
    return _short_subject(subjects, name) or ("" if len(subject_words(name)) > 1 else _note_subject(path, name))


def _short_subject(subjects: list[str], title: str) -> str:
    """Return the first of these headings that can stand in front of a title, without words such as "Guidelines"."""
    for subject in subjects:
        parts = re.split(r": | [—–|-]+ |：", without_asides(subject))
        named = next((topic(part) for part in parts if not is_label(part)), "")
        if named and width(named) <= MAX_PREFIX and not named.count("`") % 2 and not _mentions(title, named):
            return named
    return ""


def _mentions(text: str, subject: str) -> bool:
    """Tell whether a text has all the words of a subject. An identifier must be there in full."""
    stem = None if IDENTIFIER.search(subject) else 5
    return all(word[:stem] in text.lower() for word in subject_words(subject))


def _touches(text: str, subject: str) -> bool:
    return any(word[:5] in text.lower() for word in subject_words(subject))


def _limits(origin: Origin) -> list[str]:
    """Return the headings that turn or limit a memory's meaning, the weightiest first."""
    left, found = f": {origin.context}: ", []
    for heading in sorted(map(plain_heading, origin.headings), key=len, reverse=True):
        if heading and f": {heading}: " in left:
            left = left.replace(f": {heading}: ", ": ")
            if heading != origin.title and (TURNING.match(heading) or INVERTING.match(heading) or is_name(heading)):
                found.append(clutter.plain_title(heading))
    found.append(left.strip(": "))
    return sorted(filter(None, found), key=lambda limit: (not INVERTING.match(limit), is_name(limit)))


def _note_name(path: str) -> str:
    name = path.rpartition("/")[2].partition(".")[0] or path
    name = re.sub(r"^(?:feedback|project|reference|\d[\d-]*)[-_](?=[^\W\d])", "", name)
    return re.sub(r"[-_]+|(?<=[a-z])(?=[A-Z])", " ", name).capitalize()


def _note_subject(path: str, title: str) -> str:
    name = _note_name(path)
    return "" if is_label(name) or "copilot" in name.lower() else _short_subject([name], title)
