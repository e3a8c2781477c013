"""What a name such as `DB_PASSWORD`, `apiKey` or `cache_key` says about its value."""

from .spans import pattern
from .values import is_key, is_password

_SUFFIXES = frozenset("prod production staging stage dev test live base value old new b data string".split())
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd")
_SECRETS = ("secret", "token", "credential", "credentials", "authorization", "apikey", "accesskey", "secretkey")
_SECRET_KEYS = frozenset(
    """api access account secret private signing encryption master license app application auth client subscription
    service admin session deploy write hmac jwt shared""".split()
)
_HARMLESS = frozenset(
    """cache sort primary foreign public pub publishable idempotency partition object row map storage page next
    continuation cursor design host site gpg pgp lookup cancellation project issue s""".split()
)


def kind_of(name: str) -> str | None:
    """`password`, `secret`, `key` (which may be any kind of key), or None for a name that holds no secret."""
    words = [word.lower() for word in pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    before, last = ["", "", *words][-2:]
    if last.endswith(_PASSWORDS) and last != "oldpwd":
        return "password"
    if last in ("pass", "pw"):
        return "password" if (before and " " not in name) or last == "pw" else "secret"
    if before in _HARMLESS:
        return None
    if last.endswith(_SECRETS) or (last == "key" and before in _SECRET_KEYS):
        return "secret"
    return "key" if last in ("key", "auth") else None


def rule_for(name: str, value: str, certain: bool = False) -> str | None:
    """The rule that `value` breaks by being given for `name`, if any."""
    match kind_of(name):
        case "password":
            return "password" if is_password(value, certain) else None
        case "secret":
            chosen = len(value) > 7 and ("secret" in name.lower() or certain) and is_password(value, certain=False)
            return (
                "secret"
                if is_key(value) or (chosen and not pattern(r"[a-z\d]+(?:[-_./:][a-z\d]+)+").fullmatch(value))
                else None
            )
        case "key":
            may_be_hash = pattern(r"[0-9a-f-]+").fullmatch(value) and not (name.isupper() and "_" in name)
            return "secret" if is_key(value, shortest=20) and not may_be_hash else None
    return None
