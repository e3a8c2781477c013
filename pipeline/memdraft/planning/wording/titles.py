"""Choose a memory's title: a whole claim, or the note's own heading where that says something.

At most one heading stands in front of it. The words are the note's, and what the title takes is not said again below.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from memdraft.ingest.headings import TURNING, lacks_subject
from memdraft.ingest.labels import field_name, role_of
from memdraft.lazy_regex import lazy
from memdraft.markdown.escape import for_title
from memdraft.markdown.inline import bold_lead, digest, unbolded, width, without_code
from memdraft.memo import memoized
from memdraft.model import Classification, Memory, Origin
from memdraft.planning.wording import clutter
from memdraft.planning.wording.clutter import ANY_LABEL, WARNS_OFF
from memdraft.planning.wording.phrases import (
    GOOD_WIDTH,
    LONG_TITLE,
    MAX_WIDTH,
    capitalized,
    first_sentence,
    is_claim,
    is_label,
    is_open_ended,
    opening_claim,
    subject_words,
    word_count,
)
from memdraft.planning.wording.subjects import (
    MAX_PREFIX,
    POINTS_BACK,
    adds_to,
    mentions,
    note_name,
    note_subject,
    short_subject,
    subject_for,
    subject_for_topic,
    subjects_above,
    touches,
    with_headings,
)

BLOCK_START = lazy(r"```|- |\d+\. |> |\| ")
PLAIN_PARAGRAPH = lazy(r"\n(?!```|\d+\. )[\w`][^\n]*[.。](?:\n\n|$)")
BACKGROUND = lazy(r"(?i)conte[xs]t|kontext|background|situation|背景|контекст")


class Wording(NamedTuple):
    """Holds the words of a memory's entry, except its Why and How."""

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


def wording_of(memory: Memory | Classification) -> Wording:
    """Split a memory into a title and a text that does not repeat it."""
    candidate = memory.candidate
    return Wording._make(
        _memoized_wording(candidate.fact, without_position(memory.origin), candidate.raw_path or candidate.id)
    )


def without_position(origin: Origin) -> Origin:
    """Return an origin without what an edit elsewhere in its note changes. Wording depends on none of that."""
    return origin._replace(lines=None, margins=(), note_size=0)


@memoized
def _memoized_wording(fact: str, origin: Origin, path: str) -> tuple[object, ...]:
    return tuple(_wording(fact, origin, path))


@lru_cache(maxsize=4096)
def _wording(fact: str, origin: Origin, path: str) -> Wording:
    text = _read(fact, origin)
    if given := origin.declared_value("title"):
        opening, below = _split(fact)
        return Wording(for_title(given), _without_title(given, opening), below, "", False)
    title, opening, subject = _title(text, origin, path)
    own = title.strip().rstrip(":：.。 ") or note_name(path)
    title, context = with_headings(own, opening or text.below[:200], subject, origin)
    if title == own and title != text.name:
        title = capitalized(title)
    says_little = (
        is_label(title) or (word_count(title) < 2 and "`" not in title) or _has_unrelated_heading(title, text, opening)
    )
    opening, below = _laid_out(opening, text.below)
    below = "\n\n".join(filter(None, [below, f"Context: {'; '.join(context)}" if context else ""]))
    return Wording(for_title(title), opening, below, text.date, says_little)


def _laid_out(opening: str, below: str) -> tuple[str, str]:
    """Put a paragraph on the title's line, but a lead-in on the next, so that the date does not follow its colon."""
    if not opening and PLAIN_PARAGRAPH.match(below):
        opening, below = _split(below.lstrip("\n"))
    if below and opening.endswith((":", "：")):
        sentence, rest = first_sentence(opening)
        if rest:
            return opening.removesuffix(rest).rstrip(), f"{rest}\n{below}"
        return "", f"{capitalized(sentence)}\n{below}"
    return opening.removeprefix("→ "), below


def _has_unrelated_heading(title: str, text: _Text, opening: str) -> bool:
    """Tell whether a sentence that could not be cut got a heading that has nothing to do with it."""
    is_uncut = not text.name and width(opening) > MAX_WIDTH and opening == _without_opening_bold(text.opening)
    return is_uncut and not is_claim(title) and not touches(opening, title)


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
    name = clutter.heading_words(origin.title) if has_own_heading else ""
    name = "" if is_label(name) or width(name) > MAX_WIDTH else name
    fact = clutter.row_without_bookkeeping(fact) if origin.shape == "row" else clutter.without_bookkeeping(fact)
    fact = _with_details_last(fact) if origin.shape == "record" or has_own_heading else fact
    opening, below = _split(_without_lone_bullet(_without_dangling_label(fact)))
    opening, date = clutter.tidied_opening(opening)
    opening, label = clutter.without_labels(opening)
    if label and not opening:  # Under a heading, a list needs a label such as "When to use".
        keeps_label = name and below.lstrip("\n").startswith("- ") and not role_of(label)
        opening, below = (f"{label}:", below) if keeps_label else _split(below.lstrip("\n"))
    lead = bold_lead(opening) or _claim_before_code(opening)
    if lead and not (is_claim(name) or (name and origin.shape == "steps")) and not WARNS_OFF.fullmatch(lead[0]):
        own = clutter.plain_title(lead[0])
        is_better = not name or (is_claim(own) and not is_open_ended(own))
        if is_better and not is_label(own) and width(own) <= LONG_TITLE:
            name, opening = clutter.without_labels(own)[0], lead[1]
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
    """Turn the one-item list that a fact opens with into a paragraph."""
    first, _, below = fact.partition("\n")
    if not first.startswith("- ") or re.match(r"\n*(?:- | )", below) or first.startswith("- [ ]"):
        return fact
    return fact[2:]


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
        subject = subject_for(name, name, origin, path) if needs_subject else ""
        return name, _without_opening_bold(_without_title(name, opening)), subject
    if name:
        if claim and _can_follow(name, claim[0]) and not BACKGROUND.match(text.label):
            return claim[0], claim[1], name if adds_to(claim[0], name) else ""
        return name, _without_opening_bold(opening), subject_for_topic(name, origin, path)
    subject = next(subjects_above(origin), "")
    if claim and not (subject and width(subject) > MAX_PREFIX and lacks_subject(opening)):
        if field_name(text.label) in ("where", "who", "how"):  # The answer to a question whose subject is above.
            return claim[0], claim[1], short_subject([subject], claim[0]) or note_subject(path, claim[0])
        return claim[0], claim[1], subject_for(claim[0], opening, origin, path)
    return _fallback(opening, subject, origin, path)


def _repeats(claim: str, name: str) -> bool:
    """Tell whether a claim says all that a heading says. A long one replaces only a heading that is a claim too."""
    return _words(name) <= _words(claim) and width(claim) <= (LONG_TITLE if is_claim(name) else GOOD_WIDTH)


def _claim_above(origin: Origin) -> str:
    """Return the heading above a record's field, where it is a claim and not the name of the note."""
    heading = clutter.heading_words(origin.headings[-1]) if len(origin.headings) > 1 else ""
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
    title = clutter.without_tracking(clutter.without_emoji(title))
    return clutter.without_labels(title)[0], rest


def _topic_lead(opening: str) -> bool:
    """Tell whether a paragraph opens with a topic that could be its title, as in "Python bridge: The searcher ..."."""
    label = ANY_LABEL.match(opening)
    return bool(label and word_count(label[1]) < 7 and len(subject_words(label[1])) > 1 and not TURNING.match(label[1]))


def _can_follow(name: str, claim: str) -> bool:
    """Tell whether a topic and a claim make one title of a fair length, which reads as a sentence."""
    is_glued = ": " in name or (": " in without_code(claim) and not mentions(claim, name))
    in_front = width(name) if adds_to(claim, name) else 0
    could_stand_alone = in_front and len(subject_words(name)) > 1
    fits = in_front + width(claim) <= (GOOD_WIDTH if could_stand_alone else LONG_TITLE)
    is_better = word_count(name) < 2 or (word_count(claim) > 3 and mentions(claim, name))
    return fits and not is_glued and (is_claim(claim) or is_better)


def _fallback(opening: str, subject: str, origin: Origin, path: str) -> tuple[str, str, str]:
    """Title a list, a table, code or an overlong sentence by what it is about."""
    sentence, rest = first_sentence(unbolded(opening))
    lead_in = sentence.rstrip(":： ")
    if lead_in and not rest and width(lead_in) <= GOOD_WIDTH and not is_label(lead_in):
        if not is_open_ended(lead_in):
            return lead_in, "", subject_for_topic(lead_in, origin, path)
        if not subject:
            return lead_in, "", ""
    label = ANY_LABEL.match(opening)
    if label and word_count(label[1]) < 6 and not is_label(label[1]) and opening[label.end() :]:
        return label[1], opening[label.end() :], subject_for_topic(label[1], origin, path)
    if subject:
        return (
            subject,
            _without_opening_bold(opening),
            "" if is_claim(subject) else subject_for_topic(subject, origin, path),
        )
    return note_name(path), opening, ""


def _without_title(title: str, opening: str) -> str:
    """Remove a first sentence or clause that only says the title again."""
    plain = unbolded(opening)
    for said, rest in filter(None, [first_sentence(plain), opening_claim(plain) if plain else None]):
        if digest(said.rstrip(":： ")) == digest(title) or (said and _words(said) <= _words(title)):
            return rest
    return opening


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+|[<>=≠]", text.lower())) - {"a", "an", "the", "is", "are", "always"}


def _without_opening_bold(opening: str) -> str:
    """Remove the bold that opens a text, which would run on from the bold title."""
    if not opening.startswith("**"):
        return opening
    closing = without_code(opening).find("**", 2) + 2
    return unbolded(opening[:closing]) + opening[closing:]
