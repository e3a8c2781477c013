"""Read the signs and symbols that version 1 drops, though they carry meaning: `< 2`, `-5`, `$5`, a cross."""

from binascii import crc32

from memdraft.lazy_regex import lazy
from memdraft.similarity.v1.terms import Terms, term

SPELLINGS = {"&lt;": "<", "&gt;": ">", "\\": "", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-"}
OPERATORS = ("<", "<=", ">", ">=", "==", "===", "!=", "!==", "~=", "^", "~")
OPERATOR_TERMS = frozenset(map(term, OPERATORS))
MAX_SIGNS = 8

ANY = lazy(r"[<>=^~$€£¥≤≥≠−±&]|[-+]\d")
COMPARISON = lazy(r"(?<=[\w)`'\"*]) ?(<=?|>=?|[=!]==?|~=) ?`?(v?-?\d[\w.]*)|(?<=[\w)`]) (<=?|>=?|[=!]==?) ([a-z_]\w*)")
"""An operator and its right side, as in "count < 2" or "a != b"."""
PREFIX = lazy(r"(?:(?<![\w.)/-])|(?<=UTC)|(?<=GMT))([-+±$€£¥])(\d[\d.]*)|(?<![\w~])([~^])(\d+\.\d+\.[\d.]+)")
"""A sign or currency before a number, or "^" or "~" before a version."""
RANGE_STYLE = lazy(r"(?<=[a-z] )`?([~^])`? ([a-z]{3,})")
""""^" or "~" named in a sentence, as in "use ^ ranges"."""


def read_signs(text: str) -> str:
    """Return each sign with a hash of what it stands before, such as "<:1ad5 -:84b1"."""
    if not ANY.search(text):
        return ""
    for spelling, plain in SPELLINGS.items():
        text = text.replace(spelling, plain)
    found = [[part for part in groups if part] for groups in COMPARISON.findall(text) + PREFIX.findall(text)]
    found += [list(pair) for pair in RANGE_STYLE.findall(text)]
    signs = {f"{sign}:{crc32(operand.lower().rstrip('.').encode()) & 0xFFFF:04x}" for sign, operand in found}
    return " ".join(sorted(signs)[:MAX_SIGNS])


def are_opposed(one: str, other: str) -> bool:
    """Tell whether two results of `read_signs` have different signs before the same thing."""
    left, right = set(one.split()), set(other.split())
    return not _operands(left - right).isdisjoint(_operands(right - left))


def only_one_narrows(one: str, other: str) -> bool:
    """Tell whether one text has a bound or a minus that the other lacks."""
    return any(sign.startswith(("<", ">", "!", "-", "^")) for sign in set(one.split()) ^ set(other.split()))


def without_operators(terms: Terms) -> Terms:
    """Return terms without the comparisons that version 1 reads inside code."""
    return {hashed: role for hashed, role in terms.items() if hashed not in OPERATOR_TERMS}


def _operands(signs: set[str]) -> set[str]:
    return {sign.rpartition(":")[2] for sign in signs}
