"""Find what a heading gives a memory: a title, or the subject without which it makes no sense."""

import re
from collections.abc import Sequence
from functools import lru_cache

from memdraft.ingest.citations import WORDED
from memdraft.ingest.labels import first_word
from memdraft.ingest.word_lists import GENERIC, GENERIC_RUN, IMPERATIVES, NAMES, POINTERS, SUBJECTLESS
from memdraft.lazy_regex import lazy
from memdraft.markdown.front_matter import FrontMatter
from memdraft.markdown.inline import first_clause, unbolded

WHEN = rf"(?:20\d\d[-/.]\d\d?[-/.]\d\d?(?:[ T]\d\d:\d\d(?::\d\d)?)?|{WORDED})"
STAMP = lazy(rf"[\[(]{WHEN}[\])]|^\W*{WHEN}|[\s:,—–-]+{WHEN}$|\[[A-Z]+-[\dA-Z-]+\](?: \w+$)?")
"""A date or a ticket id in a heading."""
TURNING = lazy(
    r"(?i)(?:when|whenever|if|for|in|on|before|after|while|during|never|avoid|don'?ts?|do not|forbidden|prohibited"
    r"|banned|deprecated|anti-?patterns?|non-?goals?|out of scope|not)\b|.*\b(?:to avoid|not to|must not|mistakes)\b"
    r"|.*\bonly\W*$|only (?:for|in|on|when|if)\b|legacy\b|(?:target|intended) (?:users?|audience)|audience$|禁止"
)
"""A heading that limits or negates what is below it, such as "When deploying" or "Avoid"."""
INVERTING = lazy(
    r"(?i)(?:never|avoid|don'?ts?|do not|forbidden|prohibited|banned|deprecated|anti-?patterns?)\b"
    r"|.*\b(?:to avoid|not to|must not|never do)\b|禁止"
)
"""A heading that negates what is below it, such as "Never" or "Things to avoid"."""
RIGHT_WAY = lazy(r"(?i)(?:do|dos|good|correct|right|better|instead|fix|solution|prefer(?:red)?)\W*$|.*\binstead\b")
"""A heading such as "Do" or "Instead", which cancels a negating heading above it."""
NEGATED = frozenset(("never", "don't", "do", "avoid", "no"))
MAX_HEADING = 120


@lru_cache(maxsize=512)
def plain_heading(text: str) -> str:
    """Strip a heading of its date, number, emphasis and decoration."""
    text = STAMP.sub("", unbolded(text[: 4 * MAX_HEADING]))
    text = re.sub(r"^[^\w`\[(\"'.@/$-]+|^[-\s]+|[\s:：—–|-]+$", "", text.strip())
    text = re.sub(r"^\d{1,3}[.)、]\s*(?!\d)|^(?:Pattern|Lesson|Rule|Decision|Gotcha|Tip) #?\d{1,3}[:.] +", "", text)
    return text[1:-1] if re.fullmatch(r"\[[^\[\]]+\]", text) else text


@lru_cache(maxsize=512)
def topic_words(heading: str) -> tuple[str, ...]:
    """Return a heading's words that name a subject, in lower case."""
    words = re.findall(r"[^\W\d_][\w+#'-]*", heading.lower())
    return tuple(
        word for word in words if word not in GENERIC and (word.isascii() or not re.fullmatch(GENERIC_RUN, word))
    )


@lru_cache(maxsize=512)
def subject(headings: tuple[str, ...]) -> str:
    """Return the nearest heading that names a subject."""
    named = (plain for plain in map(plain_heading, reversed(headings)) if topic_words(plain))
    return next((plain for plain in named if len(plain) <= MAX_HEADING and not INVERTING.match(plain)), "")


def needed_context(fact: str, headings: Sequence[str]) -> str:
    """Return the headings that a fact must carry: those that turn or limit it, or name its missing subject."""
    if not headings:
        return ""
    above = tuple(headings)
    near = _turning(fact, above[-1]) or (subject(above) if lacks_subject(fact) else "")
    inverting, names = _outer_limits(above)
    opener = first_word(fact)
    advises = opener not in NEGATED and (opener in IMPERATIVES or opener.endswith("ing"))
    said = f"{near} {fact}".lower() if names else ""
    named = "" if any(name.lower() in said for name in names) else " ".join(names)
    return ": ".join(dict.fromkeys(filter(None, (inverting if advises else "", named, near))))


def is_name(heading: str) -> bool:
    """Tell whether a heading only names a language, a platform or a service."""
    return bool(words := topic_words(heading)) and NAMES.issuperset(words)


def lacks_subject(fact: str) -> bool:
    """Tell whether a fact leaves its subject unsaid, as "Needs a restart" does."""
    if (opener := first_word(fact)) in IMPERATIVES:
        return re.match(r"\w+ (?:it|them)\b", fact) is not None
    return opener in POINTERS or opener in SUBJECTLESS or (opener != "" and fact.count(" ") < 3 and fact.isascii())


def _turning(fact: str, heading: str) -> str:
    heading = plain_heading(heading)
    if not TURNING.match(heading) or (first_word(fact) in NEGATED and " " not in heading):
        return ""
    fits = len(heading) <= (MAX_HEADING // 2 if fact.startswith("**") else MAX_HEADING)
    return heading if fits or (INVERTING.match(heading) and not fact.startswith("**")) else ""


@lru_cache(maxsize=512)
def _outer_limits(headings: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """Return the heading that negates what is below it, and the words of the nearest that only names a platform."""
    plain = [plain_heading(heading) for heading in reversed(headings)]
    ruling = next((text for text in plain if INVERTING.match(text) or RIGHT_WAY.match(text)), "")
    names = topic_words(next(filter(is_name, plain), ""))
    spelled = re.findall(r"[\w+#'-]+", " ".join(plain))
    as_typed = tuple(next((word for word in spelled if word.lower() == name), name) for name in names)
    return "" if RIGHT_WAY.match(ruling) else ruling, as_typed


def file_title(header: FrontMatter) -> str:
    """Return the title of a one-memory file. A `name` that is only a slug gives way to a short description."""
    name = header.text("title", "name")
    if " " in name or not re.search("[a-z][-_]|[-_][a-z]", name):
        return name
    clause = first_clause(header.text("description"))[0]
    if clause and not clause.endswith("…") and len(clause) <= MAX_HEADING:
        return clause[0].upper() + clause[1:] if clause.split()[0].isalpha() else clause
    return re.sub("[-_]+", " ", re.sub("^(?:feedback|project|reference|user)[-_]", "", name)).capitalize()
