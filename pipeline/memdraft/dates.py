"""Work with days that are written as `YYYY-MM-DD`. They sort as text, and "" stands for no day."""

import datetime


def as_day(text: str) -> str:
    """Return the text as YYYY-MM-DD, or "" if it is no date."""
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        return ""


def days_after(day: str, count: int) -> str:
    """Return the day that is `count` days later, or earlier if negative, stopping at the calendar's ends."""
    if not as_day(day):
        return ""
    ordinal = min(max(_ordinal(day) + count, 1), datetime.date.max.toordinal())
    return datetime.date.fromordinal(ordinal).isoformat()


def days_between(first: str, last: str) -> int:
    """Count the days from one day to another."""
    return _ordinal(last) - _ordinal(first)


def _ordinal(day: str) -> int:
    return datetime.date.fromisoformat(day).toordinal()
