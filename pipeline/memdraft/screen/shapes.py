"""Tell from its looks alone how much a word resembles a secret."""

from enum import IntEnum
from functools import lru_cache

from .spans import pattern
from .values import is_placeholder, is_stock, reads_as_words


class Shape(IntEnum):
    """What a word looks like."""

    HASH = 1
    """Hex digits or a UUID: a key, or as well a commit or an id."""
    WEAK_PASSWORD = 2
    """Small letters and a number, as in `otterpond42`: a password, or as well a host's name."""
    ONE_CASE = 3
    """Random digits and letters of one case."""
    PASSWORD = 4
    """Words with capitals and digits, as in `pageTurner91`, or a few random characters."""
    STRONG_PASSWORD = 5
    """Words with a sign that no name holds, as in `Kayak!Rapids7`."""
    GENERATED = 6
    """Many random letters of both cases."""


_NUMBERED_NAMES = """sha aes rsa md hs rs es ps ed utf base int uint float argon pbkdf oauth auth ipv tls ssl http
    pkcs rfc iso cve chacha poly curve secp nistp blake fido wpa saml ntlm win windows arm amd python node java
    ubuntu debian postgres postgresql pg mysql sqlite redis php gpt ec log neo web route fips soc office boto
    psycopg urllib krb socks pop fail net ios android phone pixel macos safari chrome firefox zxcvbn esp stm phase
    step sprint port error top level tier v x s r p q h""".split()
_TERM = (
    rf"(?:(?<![A-Za-z\d])|(?<=[a-z])(?=[A-Z]))(?:[A-Z]{{2,10}}-\d+|(?i:(?:{'|'.join(_NUMBERED_NAMES)})[-_.]?v?\d[\d.]*+"
    r"(?:id|url)?|[ikael]\d{1,2}[nsye](?![a-z])|1password|[23]fa|\d{4}-\d\d(?:-\d\d)?|\d{1,2}\.\d[\d.]*+b?"
    r"|\d+-?(?:bit|byte|char|digit|day|hour|min|sec|ms|px|[kmg]i?b)[a-z]*|(?:us|eu|ap|sa|ca)-[a-z]+-\d))"
)
_FILE_OR_HOST = (
    r".*\.(?:[a-z]{1,4}\d?|7z|local|internal|example|service|parquet|jsonl|swift|cloud|keystore|properties)"
    r"|[\w.-]*/[\w./@*~+-]*|/.*|.*\\.*|--?[a-z].*|[@#$%&*~^+!?].*"
    r"|[\w./-]+@[\^~v]?\d+\.[\w.-]+|.*[./-]\w*#L?\d+.*|[a-z]+\.[a-z]+[.-][A-Za-z_]\w*"
)
_PUBLIC_ID = (
    r"(?:pk|cus|req|price|prod|sub|ch|pi|pm|acct|evt|msg|org|user|usr|prj|team|dpl|run|txn|toolu|call)_(?!.*_.*_).*"
    r"|(?:i|vpc|sg|subnet|ami|vol|snap)-[0-9a-f]+|pk\..*|0x[0-9a-fA-F]{40}|[a-z\d-]*[g-z][a-z\d-]*-[0-9a-f]{8}"
    r"|GHSA(?:-[a-z\d]{4}){3}"
)
_SIGN = r"[!@#$%^&*]"


@lru_cache(maxsize=4096)
def shape_of(word: str) -> Shape | None:
    """Return what a word looks like, or None for a name, a path, a number or a placeholder."""
    if len(word) < 6 or is_placeholder(word) or not any(map(str.isalpha, word[:256])):
        return None
    word = word[:256]
    if pattern(_PUBLIC_ID).fullmatch(word):
        return None
    if pattern(r"(?:0x)?[0-9a-f-]+|(?:0x)?[0-9A-F-]+").fullmatch(word):
        return Shape.HASH if len(word) >= 16 and len(set(word)) > 7 else None
    if _is_generated(word):
        has_both_cases = word not in (word.lower(), word.upper())
        return Shape.GENERATED if has_both_cases else Shape.ONE_CASE
    if len(word) > 48 or pattern(_FILE_OR_HOST).fullmatch(word) or is_stock(word):
        return None
    return _chosen_shape(word)


def _is_generated(word: str) -> bool:
    """Tell whether a word is long, and changes between letters, capitals and digits as often as chance would."""
    if len(word) < 12 or word.startswith("//") or pattern(r"\.[a-z]{2,7}$").search(word):
        return False
    changes = len(pattern(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])").findall(word))
    if len(word) < 14 and changes * 2 < len(word):
        return False
    is_path = pattern(r"(?:^|/)[a-z]{3,}[/.-]|\.").search(word) and word.count("/") * 24 > len(word)
    is_camel_case = changes * 3 < len(word) and pattern(r"[a-z.]*+(?:[A-Z][a-z]++\d?)++").fullmatch(word)
    if changes < 4 or changes * 7 < len(word) or is_path or is_camel_case:
        return False
    rest = pattern(_TERM).sub(" ", word) if pattern(r"[-_]|[a-z]{4}").search(word) else word
    return len(rest) * 2 > len(word) and not reads_as_words(rest)


def _chosen_shape(word: str) -> Shape | None:
    """Return the shape of a word that a person may have made up, by what is left without its technical terms."""
    rest = pattern(_TERM).sub("_", word)
    has_both_cases = word not in (word.lower(), word.upper())
    has_digit = any(map(str.isdigit, rest))
    if len(word) > 7 and pattern(_SIGN).search(word) and has_digit and has_both_cases:
        return Shape.STRONG_PASSWORD
    if pattern(rf"{_SIGN}.").search(word) and (has_digit or has_both_cases):
        return Shape.PASSWORD
    if not has_digit or len(word) < 7 or not pattern(r"[a-z]").search(word):
        return None
    if has_both_cases or word.endswith("!"):
        return Shape.PASSWORD
    return Shape.WEAK_PASSWORD if word[0].isalpha() and word.count("_") < 2 else None
