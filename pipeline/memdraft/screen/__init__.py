"""Withhold secrets, hidden text and prompt injection, and mask personal data. Lines keep their numbers.

detectors           cheap tests that decide which of the next eight a text needs; each loads only then
tokens              provider tokens and private keys, known by their form
urls_and_commands   secrets in a URL, a header or a command line
assignments         values given for a name such as `password`
surroundings        values that look like secrets, near a word that means credentials
stated              plain words and numbers that a sentence gives as a password
hidden_text         invisible characters and terminal escapes
prompt_injection    orders aimed at the agent that reads the text
personal_data       e-mail addresses and home folders
values              tells a secret from a placeholder
shapes              tells how much a word resembles a secret
credential_words    the words that mean credentials, in several languages
repeats             finds the other copies of a secret
spans               finds and replaces stretches of text
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from .detectors import find_orders, find_personal, find_secrets, has_controls, has_invisibles
from .spans import Span, fingerprint, line_ranges, replace, withhold

__all__ = ["Hit", "Screened", "screen"]

MAX_ROUNDS = 6
GENERAL_RULES = ("near-credential", "stated-password")
VALUE_RULES = (*GENERAL_RULES, "password", "prose-password", "secret", "cookie", "authorization", "url-password")


class Hit(NamedTuple):
    """Something unsafe on `line` to `last_line`, counted from 1. It never holds the text."""

    line: int
    last_line: int
    rule: str
    fingerprint: str


class Screened(NamedTuple):
    """A text made safe, and what was unsafe in it."""

    text: str
    hits: tuple[Hit, ...]


def screen(text: str, allow: Collection[str] = ()) -> Screened:
    """Return `text` made safe, and what was unsafe in it. A match whose fingerprint is in `allow` is left alone."""
    allowed = frozenset(allow)
    hits: set[Hit] = set()
    if has_controls(text):
        from .hidden_text import drop_controls

        text = drop_controls(text)
    # A replacement can bring the parts of another match together, so a changed text is read again.
    for _ in range(MAX_ROUNDS):
        before, text = text, _screen_once(text, allowed, hits)
        if text == before:
            break
    return Screened(text, tuple(sorted(hits)))


def _screen_once(text: str, allowed: frozenset[str], hits: set[Hit]) -> str:
    if has_invisibles(text):
        from .hidden_text import drop_splitters, find_hidden, remove_hidden

        hidden = _refused(find_hidden(text), allowed)
        hits.update(_hits(text, hidden))
        text = drop_splitters(remove_hidden(text, hidden))
    if secrets := _refused(find_secrets(text), allowed):
        from .repeats import with_repeats

        secrets = with_repeats(text, secrets)
        hits.update(_hits(text, secrets))
        text = withhold(text, secrets)
    text = replace(text, sorted(find_personal(text)))
    if orders := _refused(find_orders(text), allowed):
        hits.update(_hits(text, orders))
        text = withhold(text, orders)
    return text


def _refused(spans: Iterable[Span], allowed: frozenset[str]) -> list[Span]:
    if not allowed:
        return list(spans)
    return [span for span in spans if allowed.isdisjoint(_fingerprints(*span[2:]))]


def _fingerprints(rule: str, value: str) -> list[str]:
    """Return the fingerprints that allow a value: under a general rule, that of any rule about values."""
    rules = (rule, *VALUE_RULES) if rule in GENERAL_RULES else (rule,)
    return [fingerprint(name, value) for name in rules]


def _hits(text: str, spans: list[Span]) -> Iterable[Hit]:
    return (Hit(first, last, rule, fingerprint(rule, value)) for first, last, rule, value in line_ranges(text, spans))
