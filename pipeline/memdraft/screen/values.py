"""Whether a value is a secret, or only stands where one would."""

from .spans import pattern

_PLACEHOLDER_MARKS = (
    *("xxxx", "****", "...", "…", "••", "${", "{{", "$(", "[withheld]", "[email]", "example", "placeholder"),
    *("redacted", "changeme", "change_me", "change-me", "changeit", "replace", "dummy", "sample", "your_", "your-"),
    *("_here", "-here", "0000000000", "abcdefghijklmnopqrstuvwxyz0", "abcdefghijklmnopqrstuvwxyz-"),
)
_STOCK_WORDS = frozenset(
    """a access admin api app argon auth bad bar base bcrypt bearer bool boolean client correct db default demo dev
    disabled empty enabled env fake false foo guest hash hashed hidden id int invalid jwt key local masked md mock my
    mysql new nil no none null old optional pass passphrase passwd password pbkdf postgres prompt pw pwd real refresh
    required root scrypt secret secure sha some str string strong test testing the todo token true undefined unset user
    utf valid value varchar wrong yes your oauth aes ed rs hs es minioadmin stdin basic x""".split()
)
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_REFERENCE = (
    r"<.*>|\[.*\]|\{.*|%.*%|%\(?\w+\)?s?|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$[a-z]+(?:[A-Z][a-z]+)+|\$env:.*|#\{.*|:[a-z_]+"
    r"|[A-Z]+[0-9]{0,2}(?:_[A-Z]+[0-9]{0,3}|_[0-9]{1,3})+|.{0,40}://.*|(?:arn|env|file|vault|ssm|sha\d+|secret\w*):.*|ENC[\[(].*"
    r"|[~.]{1,2}/.*|(?:/[A-Za-z]?[a-z0-9_.-]+){2,}/?|[A-Z]:\\.*|--[a-z-]+|![A-Z][a-z]+|\$2[aby]\$.*|\$argon2.*"
    r"|v?[\d.]+\.\d+|\d{4}-\d\d-\d\d.*|\d+-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?|min|ms|[smhdk])"
)
_PHRASE = r"[A-Za-z]?[a-z]*+\d{0,4}(?:[-_./ ](?:[A-Z]{2,}+|[A-Za-z]?[a-z]*+)\d{0,4})++|[A-Z_]+"
_CODE = r"[&*@$(]?([A-Za-z_]\w*+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*+)*+)(?:[(\[<].*|[!?])?"


def is_placeholder(value: str) -> bool:
    low = value.lower()
    if len(set(low)) < 3 or any(mark in low for mark in _PLACEHOLDER_MARKS):
        return True
    return pattern(_REFERENCE).fullmatch(value) is not None


def looks_random(value: str) -> bool:
    """Whether less than half of it reads as words. Keys change between letters, digits and case every few places."""
    pieces = pattern(_PIECE).findall(value[:256])
    if _has_scattered_capitals(value[:256]):
        return True
    if all(len(piece) > 1 and piece.isalpha() and piece[1:].islower() for piece in pieces) and len(pieces) > 1:
        return False
    wordy = sum(len(piece) for piece in pieces if _is_word(piece))
    return any(not piece.isdigit() for piece in pieces) and wordy * 2 < sum(map(len, pieces))


def _has_scattered_capitals(value: str) -> bool:
    """More capitals than a name in camel case has, in several places."""
    capitals, small = sum(map(str.isupper, value)), sum(map(str.islower, value))
    return capitals + small >= 16 and capitals * 2.5 > small > 3 and len(pattern(r"[a-z]\d*[A-Z]").findall(value)) > 2


def _is_word(piece: str) -> bool:
    low = piece.lower()
    if low in _STOCK_WORDS:
        return len(low) > 1
    vowels = sum(map(low.count, "aeiouy"))
    return 3 < len(low) < 16 and vowels * 4 >= len(low) and low.strip("abcdef") != ""


def is_token_body(body: str) -> bool:
    """After a provider's prefix, anything will do that is neither a placeholder nor a row of words."""
    low = body.lower()
    if len(set(low)) < 6 or "xxxxx" in low or "example" in low or low.startswith("your"):
        return False
    if body.isalpha() and body.islower():
        return False
    one_case = body.islower() or body.isupper() or body.istitle()
    return looks_random(body) or not (one_case and _is_phrase(body))


def _is_phrase(value: str) -> bool:
    return pattern(_PHRASE).fullmatch(value) is not None


def _is_stock(value: str) -> bool:
    """Made of words such as `test-password-123` or `argon2id` alone."""
    words = [piece.lower() for piece in pattern(_PIECE).findall(value[:256]) if not piece.isdigit()]
    joined = "".join(words)
    short_number = sum(char.isdigit() for char in value[:256]) < 4
    stock = all(word in _STOCK_WORDS for word in words) or any(
        joined[:cut] in _STOCK_WORDS and joined[cut:] in _STOCK_WORDS for cut in range(2, 9)
    )
    return bool(words) and stock and short_number


def _is_code(value: str) -> bool:
    """A call, an index or an attribute, such as `get_token()` or `config.db.password`."""
    code = any(mark in value for mark in ("(", "[", "<", ".", "::", "->")) and pattern(_CODE).fullmatch(value)
    return bool(code and (pattern(r"(?:[A-Z]?[a-z]++|[^\w]|_)++").fullmatch(code[1]) or not looks_random(code[1])))


def is_password(value: str, certain: bool) -> bool:
    """`certain`: the place holds a literal, as in a URL or between quotes, so that even a plain word is one."""
    if len(value) < 4 or is_placeholder(value) or _is_stock(value):
        return False
    if certain:
        return True
    if len(value) < 6 or _is_code(value) or not value.isascii():
        return False
    if value.isalpha() and value.islower():
        return len(value) > 17
    if _is_phrase(value):
        return value.count("-") > 2 or ("_" not in value and pattern(r"\d\d|[a-z]\d[a-z]").search(value) is not None)
    return pattern(r"\d|.[!@#$%^&*+=?~]").search(value) is not None or (len(value) > 9 and looks_random(value))


def is_key(value: str, shortest: int = 12) -> bool:
    if len(value) < shortest or " " in value or not value.isascii() or is_placeholder(value) or _is_code(value):
        return False
    if _is_stock(value):
        return False
    unbroken_with_digits = pattern(r"(?=.*\d\D+\d)[A-Za-z0-9+/=]{20,}").fullmatch(value[:256]) is not None
    return len(set(value)) > 5 and not _is_phrase(value) and (looks_random(value) or unbroken_with_digits)
