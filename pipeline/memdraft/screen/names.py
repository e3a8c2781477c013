"""What a name such as `DB_PASSWORD`, `apiKey` or `cache_key` says about its value."""

from functools import lru_cache

from .spans import pattern
from .values import is_key, is_password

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
    """`password`, `secret`, `key` (which may be any kind of key), or None for a name that holds no secret."""
    words = [word.lower() for word in pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    before, last = ["", "", *words][-2:]
    if last.endswith(_PASSWORDS) and last != "oldpwd":
        return "password"
    if last == "pw" or (last == "pass" and before not in _STEPS and " " not in name):
        return "password"
    if last == "pass":
        return "secret"
    if before in _HARMLESS:
        return None
    if last.endswith(_SECRETS) or (last == "key" and before in _SECRET_KEYS):
        return "secret"
    return "key" if last in ("key", "auth") else None


def rule_for(name: str, value: str, certain: bool = False) -> str | None:
    """The rule that `value` breaks by being given for `name`, if any."""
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
    """Whether it reads as a secret that a person made up, rather than as the name of one."""
    is_slug = pattern(r"[a-z\d]+(?:[-_./:][a-z\d]+)+").fullmatch(value)
    return len(value) > 7 and " " not in value and not is_slug and is_password(value, certain=False)


def rule_for_link(name: str, joint: str, value: str, after: str) -> str | None:
    """As `rule_for`, weighing how firmly `joint`, the text between the two, says that the value is the name's."""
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
    """With only a space between them, the looks of the value must say that it is one."""
    if kind_of(name) != "password" or name.lower().endswith("pass"):
        return is_key(value, shortest=20)
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and " " not in value
    return mixed and (joint[-1] != " " or "-" not in value or is_key(value))


def _is_message(value: str) -> bool:
    """As in `password: "Password is required"`."""
    words = value.lower().split()
    return not value.isascii() or (len(words) > 1 and (not value[0].islower() or "password" in words))
