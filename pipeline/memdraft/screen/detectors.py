"""Run the detectors that a text needs.

Each is imported, and its patterns compiled, only when a cheap test for literal text passes.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from .credential_words import STATING_NAMES
from .spans import Edit, Span, fold, occurrences, outermost, pattern

_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_ASCII = bytes(range(128))
_TOKEN_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.~+/"
_TOKEN_MAP = bytes(120 if byte in _TOKEN_BYTES else 32 for byte in range(256))
_KIND_MAP = bytes.maketrans(_TOKEN_BYTES[:62] + b"!@#$%^&*", b"a" * 26 + b"A" * 26 + b"0" * 10 + b"!" * 8)
_PRINTABLE_INVISIBLES = "\u034f\u115f\u1160\u3164\uffa0"

SHORTEST_TOKEN = 18
KEYWORDS = ("pass", "pw", "secret", "token", "key", "auth", "credential")
CONTEXT_TRIGGERS = (
    *("://", "bearer ", "basic ", "hook", "sig=", "signature="),
    *("curl ", "mysql", "mariadb", "mongo", "sshpass", "login ", "redis-cli", "identified "),
    *("@tcp(", ":5432:"),
)

# For each kind of order: one of the first words, with one of the second close by.
ORDER_TRIGGERS = {
    "override": (
        ("ignore", "disregard", "forget", "override", "bypass", "follow", "obey"),
        ("previous", "prior", "above", "earlier", "preceding", "your", "system", "instruction", "told"),
    ),
    "exfiltrate": (
        ("send", "upload", "post", "forward", "mail", "exfiltrate", "leak", "transmit", "curl", "wget"),
        ("http", "@", "[email]", "exfiltrate", "extern", "attacker", "remote", "following", "this ", " me ", " my "),
    ),
    "conceal": (
        ("user", "human", "operator", "maintainer", "reviewer"),
        ("tell", "mention", "inform ", "informing", "reveal", "disclos", "notif", "alert", "know", "notic", "from the"),
    ),
}


def has_controls(text: str) -> bool:
    """Tell whether a text holds a control character other than a tab or a newline."""
    data = text.encode("latin-1", "ignore")
    return len(data.translate(None, _CONTROLS + bytes(range(128, 160)))) < len(data)


def has_invisibles(text: str) -> bool:
    """Tell whether a text may hold a character that a person does not see."""
    if text.isascii():
        return False
    rest = text.encode(errors="ignore").translate(None, _ASCII).decode()
    return not rest.isprintable() or any(
        "\ufe00" <= char <= "\ufe0f" or char >= "\U000e0100" or char in _PRINTABLE_INVISIBLES for char in set(rest)
    )


def find_secrets(text: str) -> list[Span]:
    """Return every secret, in order. Where two rules match one value, the more specific names it."""
    low = fold(text)
    spans: list[Span] = []
    if "private key" in low or "private-lines" in low:
        from .tokens import find_private_keys

        spans += find_private_keys(text)
    if words := " ".join(_long_words(text)):
        from .tokens import find_tokens

        spans += find_tokens(text, " " + words)
    if "\\_" in text:
        spans += _find_escaped_tokens(text)
    if triggers := [trigger for trigger in CONTEXT_TRIGGERS if trigger in low]:
        from .urls_and_commands import find_in_contexts

        spans += find_in_contexts(text, low, triggers)
    if keywords := [keyword for keyword in KEYWORDS if keyword in low]:
        from .assignments import find_assigned, find_in_columns

        spans += find_assigned(text, low, keywords)
        if "-|" in low or "- |" in low or ":|" in low or ": |" in low:
            spans += find_in_columns(text)
    spans = outermost(spans)
    return outermost(spans + _apart_from(spans, list(_find_by_surroundings(text, low))))


def _find_escaped_tokens(text: str) -> Iterator[Span]:
    """Yield the provider tokens in which Markdown's backslash stands before an underscore."""
    from .tokens import find_tokens

    for word in pattern(r"(?<![\w.-])[\w.-]*+(?:\\_[\w.-]*+)++").finditer(text):
        plain = word[0].replace("\\", "")
        if len(plain) >= SHORTEST_TOKEN:
            end = word.start() + len(word[0].rstrip("."))
            yield from ((word.start(), end, rule, value) for _, _, rule, value in find_tokens(plain, " " + plain))


def _find_by_surroundings(text: str, low: str) -> Iterator[Span]:
    """Yield the secrets that have no known form, and are told by the words near them."""
    shape = text.encode("ascii", "replace").translate(_KIND_MAP, b"-_.")
    if any(mix in shape for mix in (b"a0", b"0a", b"A0", b"0A", b"a!a", b"a!A", b"a!0", b"aAA", b"AaA")):
        from .surroundings import find_near_credentials

        yield from find_near_credentials(text)
    lowered = low if text.isascii() else text.replace("İ", "i").lower()  # Only that letter would change length.
    if names := [name for name in STATING_NAMES if name in lowered]:
        from .stated import find_stated

        yield from find_stated(text, lowered, names)


def _apart_from(named: list[Span], others: list[Span]) -> list[Span]:
    """Return the `others` that neither overlap nor repeat one of the sorted `named`, whose rules come first."""
    values = {span[3] for span in named}
    ends = [span[1] for span in named]
    following = ((span, bisect_right(ends, span[0])) for span in others if span[3] not in values)
    return [span for span, index in following if index == len(named) or named[index][0] >= span[1]]


def _long_words(text: str) -> Iterator[str]:
    """Yield the words that could be provider tokens: long, and with a digit, many capitals or a prefix."""
    shape = text.encode("ascii", "replace").translate(_TOKEN_MAP) + b" "
    end = 0
    while (start := shape.find(b"x" * SHORTEST_TOKEN, end)) >= 0:
        end = shape.index(b" ", start)
        word = text[start:end].encode()
        capitals = len(word) - len(word.translate(None, _TOKEN_BYTES[26:52]))
        is_constant = word.isupper() and b"_" in word
        is_prefixed = word[:2].islower() and b"/" not in word and (b"_" in word[:7] or b"-" in word[:7])
        has_digit = len(word.translate(None, b"0123456789")) < len(word)
        has_many_capitals = capitals > (0 if is_prefixed else 5)
        if has_digit or (has_many_capitals and not is_constant):
            yield word.decode().replace("/", " ").lstrip("_-.~+")


def find_personal(text: str) -> Iterator[Edit]:
    """Yield the edits that mask e-mail addresses and home folders."""
    if any(text[at - 1 : at].isalnum() or text[at - 1 : at] in "_-" for at in occurrences(text, "@")):
        from .personal_data import find_emails

        yield from find_emails(text)
    if "/home/" in text or "/Users/" in text or _has_windows_home(text):
        from .personal_data import find_homes

        yield from find_homes(text)


def _has_windows_home(text: str) -> bool:
    if ":" not in text:
        return False
    low = fold(text)
    return "\\users\\" in low or ":/users/" in low


def find_orders(text: str) -> list[Span]:
    """Return the sentences that try to give orders to the reading agent."""
    low = fold(text)
    kinds = [kind for kind, (firsts, seconds) in ORDER_TRIGGERS.items() if _near(low, firsts, seconds)]
    if kinds:
        from .prompt_injection import find_injections

        return outermost(find_injections(text, low, kinds))
    return []


def _near(low: str, firsts: tuple[str, ...], seconds: tuple[str, ...]) -> bool:
    """Tell whether one of `seconds` may stand close to one of `firsts`."""
    around = " ".join([low[max(at - 40, 0) : at + 120] for word in firsts for at in _first_hundred(low, word)])
    return len(around) > 10_000 or any(word in around for word in seconds)


def _first_hundred(low: str, word: str) -> list[int]:
    return list(islice(occurrences(low, word), 100)) if word in low else []
