"""Decide whether a value is a secret or a placeholder, from its looks and from the name that it is given for."""

from functools import lru_cache

from .spans import pattern

_PLACEHOLDER_MARKS = (
    *("xxxx", "****", "...", "…", "••", "${", "{{", "$(", "[withheld]", "[email]", "example", "placeholder"),
    *("redacted", "changeme", "change_me", "change-me", "changeit", "replace", "dummy", "sample", "your_", "your-"),
    *("](", "_here", "-here", "0000000000", "abcdefghijklmnopqrstuvwxyz0", "abcdefghijklmnopqrstuvwxyz-"),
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
    r"|0x[0-9a-fA-F]{40}|sha\d+-.*|(?:%[A-Za-z][-:T/]?){3,}+Z?|[~.]{1,2}/.*|(?:/[A-Za-z]?[a-z0-9_.-]+){2,}/?|[A-Z]:\\.*|--[a-z-]+|![A-Z][a-z]+|\$2[aby]\$.*|\$argon2.*"
    r"|\(?\d+/[a-z]+(?:/\w+)?\)?|v?[\d.]+\.\d+|\d{4}-\d\d-\d\d.*|\d+-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?|min|ms|[smhdk])"
)
_ALGORITHM = (
    r"(?:(?:aes|sha|rsa|hmac|gcm|cbc|ctr|xts|oaep|pss|ecdsa|ecdhe?|x?chacha|poly|pbkdf|hkdf|scram|argon|bcrypt|tls"
    r"|ed|[hrep]s|p|x|with|md|blake)[-_/+]?\d{0,5}(?:id|b)?[-_/+]?){1,8}+"
)
_PHRASE = r"[A-Za-z]?[a-z]*+\d{0,4}(?:[-_./ ](?:[A-Z]{2,}+|[A-Za-z]?[a-z]*+)\d{0,4})++|[A-Z_]+"
_CODE = r"[&*@$(]?([A-Za-z_]\w*+(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*+)*+)(?:[(\[<].*|[!?])?"


def is_placeholder(value: str) -> bool:
    """Tell whether a value only stands for a secret, like `<token>`, `$API_KEY` or `changeme`."""
    low = value.lower()
    if len(set(low)) < 3 or any(mark in low for mark in _PLACEHOLDER_MARKS):
        return True
    if pattern(_ALGORITHM).fullmatch(low):
        return True
    return pattern(_REFERENCE).fullmatch(value) is not None


def looks_random(value: str) -> bool:
    """Tell whether less than half of a value reads as words."""
    pieces = pattern(_PIECE).findall(value[:256])
    if _has_scattered_capitals(value[:256]):
        return True
    if all(len(piece) > 1 and piece.isalpha() and piece[1:].islower() for piece in pieces) and len(pieces) > 1:
        return False
    return not reads_as_words(value[:256])


def reads_as_words(value: str) -> bool:
    """Tell whether a value is a number, or at least half of it is words."""
    pieces = pattern(_PIECE).findall(value)
    wordy = sum(len(piece) for piece in pieces if _is_word(piece))
    return all(piece.isdigit() for piece in pieces) or wordy * 2 >= sum(map(len, pieces))


def _has_scattered_capitals(value: str) -> bool:
    """Tell whether it has more capitals than a name in camel case, in several places."""
    capitals, small = sum(map(str.isupper, value)), sum(map(str.islower, value))
    return capitals + small >= 16 and capitals * 2.5 > small > 3 and len(pattern(r"[a-z]\d*[A-Z]").findall(value)) > 2


def _is_word(piece: str) -> bool:
    low = piece.lower()
    if low in _STOCK_WORDS:
        return len(low) > 1
    vowels = sum(map(low.count, "aeiouy"))
    return 3 < len(low) < 16 and vowels * 4 >= len(low) and low.strip("abcdef") != ""


def is_token_body(body: str) -> bool:
    """Tell whether what follows a provider's prefix is a token, and not a placeholder or a row of words."""
    low = body.lower()
    if len(set(low)) < 6 or "xxxxx" in low or "example" in low or low.startswith("your"):
        return False
    if body.isalpha() and body.islower():
        return False
    one_case = body.islower() or body.isupper() or body.istitle()
    return looks_random(body) or not (one_case and _is_phrase(body))


def _is_phrase(value: str) -> bool:
    return pattern(_PHRASE).fullmatch(value) is not None


def is_stock(value: str) -> bool:
    """Tell whether it is made of stock words alone, like `test-password-123` or `argon2id`."""
    words = [piece.lower() for piece in pattern(_PIECE).findall(value[:256]) if not piece.isdigit()]
    joined = "".join(words)
    short_number = sum(char.isdigit() for char in value[:256]) < 4
    stock = all(word in _STOCK_WORDS for word in words) or any(
        joined[:cut] in _STOCK_WORDS and joined[cut:] in _STOCK_WORDS for cut in range(2, 9)
    )
    return bool(words) and stock and short_number


def _is_code(value: str) -> bool:
    """Tell whether it is a call, an index or an attribute, like `get_token()` or `config.db.password`."""
    if not any(mark in value for mark in ("(", "[", "<", ".", "::", "->")):
        return False
    code = pattern(_CODE).fullmatch(value)
    if not code:
        return False
    is_wordy = pattern(r"(?:[A-Z]?[a-z]++|[^\w]|_)++").fullmatch(code[1]) is not None
    return is_wordy or not looks_random(code[1])


def is_password(value: str, certain: bool) -> bool:
    """Tell whether a value reads as a real password.

    With `certain`, the place holds a literal, as in a URL or between quotes, so even a plain word is one.
    """
    if len(value) < 4 or is_placeholder(value) or is_stock(value):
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
    """Tell whether a value reads as a generated key of at least `shortest` characters."""
    if len(value) < shortest or " " in value or not value.isascii() or is_placeholder(value) or _is_code(value):
        return False
    if is_stock(value):
        return False
    unbroken_with_digits = pattern(r"(?=.*\d\D+\d)[A-Za-z0-9+/=]{20,}").fullmatch(value[:256]) is not None
    return len(set(value)) > 5 and not _is_phrase(value) and (looks_random(value) or unbroken_with_digits)


_SUFFIXES = frozenset("prod production staging stage dev test live base value old new b data string".split())
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "pwd")
_SECRETS = ("secret", "token", "credential", "credentials", "authorization", "apikey", "accesskey", "secretkey")
_SECRET_KEYS = frozenset(
    """api access account secret private signing encryption master license app application auth client subscription
    service admin session deploy write hmac jwt shared""".split()
)
_STEPS = ("", "first", "second", "last", "next", "one", "single", "multi", "render", "test", "tests")
_HARMLESS = frozenset(
    """cache sort primary foreign public pub publishable idempotency partition object row map storage page next
    continuation cursor design host site gpg pgp lookup cancellation project issue s""".split()
)


@lru_cache(maxsize=256)
def kind_of(name: str) -> str | None:
    """Return what a name such as `DB_PASSWORD` holds: "password", "secret", "key" (of any kind) or None."""
    words = [word.lower() for word in pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    before, last = ["", "", *words][-2:]
    if last.endswith(_PASSWORDS) and last != "oldpwd":
        return "password"
    if last == "pw" or (last == "pass" and before not in _STEPS and " " not in name):
        return "password"
    if last == "pass":
        return None if before in _STEPS and before else "secret"
    if before in _HARMLESS:
        return None
    if last.endswith(_SECRETS) or (last == "key" and before in _SECRET_KEYS):
        return "secret"
    return "key" if last in ("key", "auth") else None


def rule_for(name: str, value: str, certain: bool = False) -> str | None:
    """Return the rule that `value` breaks by being given for `name`, if any."""
    match kind_of(name):
        case "password":
            is_folder = name == "PWD" and value.startswith("/")
            return "password" if is_password(value, certain) and not is_folder else None
        case "secret":
            may_be_chosen = certain or "secret" in name.lower()
            return "secret" if is_key(value) or (may_be_chosen and _is_chosen(value)) else None
        case "key":
            may_be_hash = pattern(r"[0-9a-f-]+").fullmatch(value) and not (name.isupper() and "_" in name)
            return "secret" if is_key(value, shortest=20) and not may_be_hash else None
    return None


def _is_chosen(value: str) -> bool:
    """Tell whether it reads as a secret that a person made up, rather than as the name of one."""
    is_slug = pattern(r"[a-z\d]+(?:[-_./:][a-z\d]+)+").fullmatch(value)
    return len(value) > 7 and " " not in value and not is_slug and is_password(value, certain=False)


def rule_for_link(name: str, joint: str, value: str, after: str) -> str | None:
    """Return the rule that `value` breaks, weighing how firmly `joint`, the text between, ties it to `name`."""
    sign = joint.strip(" \t\"'`*\\")
    if sign == "," and joint[0] not in "\"'":
        return None
    if sign in ("", ",", "\x7f") and not name.startswith("--"):
        return rule_for(name, value) if _speaks_for_itself(name, value, joint) else None
    if sign == "(":
        return rule_for(name, value) if "set" in name.lower() or "with" in name.lower() else None
    if sign == ">":
        return rule_for(name, value, certain=True) if after == "</" and " " not in value else None
    if joint[-1] in "\"'" and not _is_message(value):
        return rule_for(name, value, certain=" " not in value or sign in ("=", ":", "is"))
    is_setting = joint == "=" and (name.isupper() or name.startswith(("--", ";"))) and "(" not in value
    is_told = joint.endswith(("is `", "is: `", "is “")) and value.isalnum() and value.islower()
    return None if " " in value else rule_for(name, value, certain=is_setting or is_told)


def _speaks_for_itself(name: str, value: str, joint: str) -> bool:
    """Tell whether a value looks like a secret though only a space ties it to its name."""
    if kind_of(name) != "password" or name.lower().endswith("pass"):
        return is_key(value, shortest=20)
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and " " not in value
    return mixed and (joint[-1] != " " or "-" not in value or is_key(value))


def _is_message(value: str) -> bool:
    """Tell whether a quoted value is prose, as in `password: "Password is required"`."""
    words = value.lower().split()
    return not value.isascii() or (len(words) > 1 and (not value[0].islower() or "password" in words))
