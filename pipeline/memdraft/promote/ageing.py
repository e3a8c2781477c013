"""What age does to an entry that nobody uses, and which entries it leaves alone."""

import datetime
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.usage import as_day
from memdraft.config import Config
from memdraft.evidence.audit import citations
from memdraft.evidence.paths import Evidence
from memdraft.evidence.scope import covers
from memdraft.promote.uses import last_used, promoted_on

ALWAYS_LOADED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md")
"""Agents read these whole, so their entries are used though no search returns them."""


class Fate(NamedTuple):
    state: str
    """What it should be today: active, dormant or archived."""
    idle: int
    next_state: str = ""
    due: str = ""
    """The day on which it reaches `next_state` unless it is used."""


def is_spared(entry: Entry, evidence: Evidence) -> bool:
    """Age alone is not staleness."""
    lasting = {entry.type, entry.value("kind")} & {"decision", "principle"}
    if lasting or entry.value("pin").upper() == "P0" or entry.file.rpartition("/")[2] in ALWAYS_LOADED:
        return True
    states = {found.state for found in citations(evidence, entry)}
    if "missing" in states:
        return False
    globs = entry.scope
    return bool(states & {"resolves", "ambiguous"} or (globs and any(covers(globs, p) for p in evidence.listing.files)))


def fate(entry: Entry, config: Config, today: str) -> Fate:
    """Nothing is archived before it has been dormant for the days of grace, however seldom `decay` runs."""
    since = min(max(promoted_on(entry), last_used(entry)), today)
    idle = _number(today) - _number(since)
    if idle < min(config.dormant_days, config.archive_days):
        return Fate("active", idle, "dormant", days_after(since, min(config.dormant_days, config.archive_days)))
    marked = (as_day(entry.value("dormant")) or since) if entry.value("decay") == "dormant" else today
    due = max(days_after(since, config.archive_days), days_after(marked, config.grace_days))
    return Fate("archived", idle) if due <= today else Fate("dormant", idle, "archived", due)


def days_after(day: str, days: int) -> str:
    return datetime.date.fromordinal(min(_number(day) + days, datetime.date.max.toordinal())).isoformat()


def _number(day: str) -> int:
    return datetime.date.fromisoformat(day).toordinal()
