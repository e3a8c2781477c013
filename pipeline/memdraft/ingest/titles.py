"""What a heading gives a memory: a title, or the subject without which it makes no sense."""

import re
from collections.abc import Sequence
from functools import lru_cache

from memdraft.ingest.labels import first_word
from memdraft.ingest.words import GENERIC, IMPERATIVES, POINTERS, SUBJECTLESS
from memdraft.text.front_matter import FrontMatter
from memdraft.text.inline import first_clause, unbolded
from memdraft.text.patterns import lazy

WHEN = r"20\d\d[-/.]\d\d?[-/.]\d\d?(?:[ T]\d\d:\d\d(?::\d\d)?)?"
STAMP = lazy(rf"[\[(]{WHEN}[\])]|^\W*{WHEN}|[\s:,—–-]+{WHEN}$|\[[A-Z]+-[\dA-Z-]+\](?: \w+$)?")
TURNING = lazy(
    r"(?i)(?:when|whenever|if|for|in|on|before|after|while|during|never|avoid|don'?ts?|do not|forbidden|prohibited"
    r"|banned|deprecated|anti-?patterns?|non-?goals?|out of scope|not)\b|.*\b(?:to avoid|not to|must not|mistakes)\b"
    r"|禁止"
)
NEGATED = frozenset(("never", "don't", "do", "avoid", "no"))
MAX_HEADING = 120


@lru_cache(maxsize=512)
def plain_heading(text: str) -> str:
    """Without its date, number, emphasis and decoration."""
    text = STAMP.sub("", unbolded(text[: 4 * MAX_HEADING]))
    text = re.sub(r"^[^\w`\[(\"'.@/$-]+|^[-\s]+|[\s:：—–|-]+$", "", text.strip())
    text = re.sub(r"^\d{1,3}[.)、]\s*(?!\d)", "", text)
    return text[1:-1] if re.fullmatch(r"\[[^\[\]]+\]", text) else text


def topic(heading: str) -> str:
    """A heading without the words at its ends that name no subject: "Testing" of "Testing Best Practices"."""
    words = heading.split()
    named = [position for position, word in enumerate(words) if topic_words(word)]
    return " ".join(words[named[0] : named[-1] + 1]).strip(":,") if named and "(" not in heading else heading


@lru_cache(maxsize=512)
def topic_words(heading: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[^\W\d_][\w+#'-]*", heading.lower()) if word not in GENERIC)


@lru_cache(maxsize=512)
def subject(headings: tuple[str, ...]) -> str:
    """The nearest heading that names something."""
    named = (plain for plain in map(plain_heading, reversed(headings)) if topic_words(plain))
    return next((plain for plain in named if len(plain) <= MAX_HEADING), "")


def needed_context(fact: str, headings: Sequence[str]) -> str:
    """The heading that a fact must carry: one that turns its meaning, or names the subject that it lacks."""
    if not headings:
        return ""
    nearest, opener = plain_heading(headings[-1]), first_word(fact)
    fits = len(nearest) <= (MAX_HEADING // 2 if fact.startswith("**") else MAX_HEADING)
    if TURNING.match(nearest) and fits and (opener not in NEGATED or " " in nearest):
        return nearest
    if opener in IMPERATIVES:
        leans = re.match(r"\w+ (?:it|them)\b", fact) is not None
    else:
        leans = opener in POINTERS or opener in SUBJECTLESS or (opener != "" and fact.count(" ") < 3 and fact.isascii())
    return subject(tuple(headings)) if leans else ""


def file_title(header: FrontMatter) -> str:
    """The title of a one-memory file. A `name` that is only a slug gives way to a short description."""
    name = header.text("title", "name")
    if " " in name or not re.search("[a-z][-_]|[-_][a-z]", name):
        return name
    clause = first_clause(header.text("description"))[0]
    if clause and not clause.endswith("…") and len(clause) <= MAX_HEADING:
        return clause[0].upper() + clause[1:] if clause.split()[0].isalpha() else clause
    return re.sub("[-_]+", " ", re.sub("^(?:feedback|project|reference|user)[-_]", "", name)).capitalize()
