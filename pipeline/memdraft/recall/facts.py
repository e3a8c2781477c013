"""List what is true today and what was true before, from the canon, its archives and keyed notes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memdraft.canon.archive import retirement_reason, unarchived, was_moved
from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.dates import as_day, days_after
from memdraft.model import Json, present
from memdraft.notes.keyed import KeyedValue, keyed_history
from memdraft.project import Project
from memdraft.recall.terms import folded
from memdraft.screen import screen


class Fact(NamedTuple):
    """Holds one version of an entry or keyed value, and the days on which it was true."""

    id: str
    """An entry's id, or a key."""
    text: str
    reviewed: bool
    path: str
    line: int
    section: str
    since: str
    current: bool
    until: str = ""
    replaced_by: "Fact | None" = None
    reason: str = ""

    def holds_on(self, day: str) -> bool:
        """Tell whether the fact was true on a day. One with no date held from the start."""
        return self.since <= day and (self.current or day < self.until)


def facts_document(project: Project, topic: str = "", *, history: bool = False, as_of: str = "") -> Json:
    """Return the facts on a topic as JSON: the current ones, those of one day, or all versions.

    A fact is on the topic if it has all the topic's words, or if it replaced or was replaced by one
    that does.
    """
    facts = [*_from_canon(Canon(project.tree, project.config), project.today), *_from_keys(keyed_history(project))]
    chosen = _on_topic(facts, topic) if topic.strip() else facts
    if history:
        chosen = [fact for fact in chosen if not as_of or fact.since <= as_of]
    else:
        chosen = [fact for fact in chosen if (fact.holds_on(as_of) if as_of else fact.current)]
    chosen.sort(key=lambda fact: (not fact.reviewed, not fact.current))
    rows = [_fact_json(project, fact) for fact in chosen]
    topic = screen(topic, project.config.allow).text
    return {"ok": True, **present(topic=topic, asOf=as_of), "count": len(rows), "facts": rows}


def _from_canon(canon: Canon, today: str) -> list[Fact]:
    """Turn the canon's entries and archived entries into facts.

    Archived entries are read newest first, so that each finds the version that followed it.
    """
    facts = [_ended(_fact(entry, entry, True), entry, today) for entry in canon.public(canon.entries)]
    following = {fact.id: fact for fact in reversed(facts)}
    stored = [copy for copy in canon.public(canon.archived) if not was_moved(copy)]
    stored.sort(key=lambda copy: (copy.value("retired"), not copy.value("replaced-by")), reverse=True)
    for copy in stored:
        successor = following.get(copy.value("replaced-by"))
        fact = _fact(unarchived(copy), copy, False)
        following[fact.id] = fact._replace(
            until=copy.value("retired"), replaced_by=successor, reason=retirement_reason(copy)
        )
        facts.append(_ended(following[fact.id], copy, today))
    return facts


def _ended(fact: Fact, entry: Entry, today: str) -> Fact:
    """End an expired fact on the day after its `expires`, unless it was retired earlier."""
    if not (entry.is_expired(today) and as_day(entry.expires)):
        return fact
    until = days_after(entry.expires, 1)
    return fact._replace(current=False, until=min(until, fact.until or until), reason=fact.reason or "It expired.")


def _fact(entry: Entry, stored: Entry, current: bool) -> Fact:
    """Make a fact of an entry.

    A replacement holds from the day that its predecessor left, and anything else from its note's date.
    """
    since = as_day(entry.value("replaces") and entry.value("added")) or as_day(entry.date)
    text = entry.title if entry.is_page else entry.negating_heading + _claim(entry)
    section = "" if entry.is_page else entry.section
    return Fact(entry.id, text, True, stored.file, stored.first, section, since, current)


def _claim(entry: Entry) -> str:
    """Return an entry's text on one line, with the dash that follows a bold title."""
    fact, title = entry.fact, entry.title
    if f"**{title}**" in entry.visible and fact.startswith(f"{title}. "):
        fact = f"{title} — {fact.removeprefix(f'{title}. ')}"
    return " ".join(fact.split())


def _from_keys(values: Sequence[KeyedValue]) -> Iterator[Fact]:
    by_key: dict[str, list[KeyedValue]] = {}
    for value in values:
        by_key.setdefault(value.key.lower(), []).append(value)
    for key in sorted(by_key):
        newest, *older = sorted(by_key[key], key=lambda value: (value.current, value), reverse=True)
        fact = _keyed(newest)
        yield fact
        for after, value in pairwise([newest, *older]):
            fact = _keyed(value)._replace(until=after.date, replaced_by=fact)
            yield fact


def _keyed(value: KeyedValue) -> Fact:
    return Fact(value.key, f"{value.key} = {value.value}", False, value.path, value.line, "", value.date, value.current)


def _on_topic(facts: Sequence[Fact], topic: str) -> list[Fact]:
    """Keep the facts that match the topic, and all their other versions.

    A word matches the start of a word in the text, in the singular or plural. Scripts without spaces
    match anywhere.
    """
    words = [word.removesuffix("s") if len(word) > 3 else word for word in folded(topic).casefold().split()]
    patterns = [re.compile(("(?<![a-z0-9])" if word[0].isascii() else "") + re.escape(word)) for word in words]

    def matches(fact: Fact) -> bool:
        text = folded(f"{fact.section} {fact.text}").casefold()
        return fact.id == topic or all(pattern.search(text) for pattern in patterns)

    places = {_latest_place(fact) for fact in facts if matches(fact)}
    return [fact for fact in facts if _latest_place(fact) in places]


def _latest_place(fact: Fact) -> tuple[str, int]:
    while fact.replaced_by:
        fact = fact.replaced_by
    return fact.path, fact.line


def _fact_json(project: Project, fact: Fact) -> Json:
    def safe(text: str) -> str:
        return screen(text, project.config.allow).text

    successor = fact.replaced_by and {"id": fact.replaced_by.id, "text": safe(fact.replaced_by.text)}
    return {
        "id": fact.id,
        "text": safe(fact.text),
        "reviewed": fact.reviewed,
        "current": fact.current,
        "path": fact.path,
        "line": fact.line,
        **present(section=safe(fact.section), since=fact.since, until=fact.until, replacedBy=successor),
        **present(reason=not successor and fact.reason and safe(fact.reason)),
    }
