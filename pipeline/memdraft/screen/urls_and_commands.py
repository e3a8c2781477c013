"""Find secrets by where they stand: in a URL, a header or a command line."""

from collections.abc import Iterator

from .spans import Span, occurrences, pattern

_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`-][^\s"'`]*+))"""
_OPTIONS = r"(?:[ \t]++(?:\\\n *+)?[^\s`]{1,200}+){0,12}?[ \t]++(?:\\\n *+)?"
_URL_USER = r"(?:[^\s:/?#\"'`@]|@(?=[\w.-]{1,60}:[^\s/]{1,256}@)){0,100}+"
# People paste passwords with a raw slash. That is no path when no port, placeholder or dotted host stands before it.
_URL_PASSWORD = (
    r"(?!(?:\d{1,5}|port)/|\$[{(]|\$\w{1,64}@|[<{\[:]|[^\s/]{0,256}@[\w-]{1,64}+[.:])[^\s/\"`]{0,100}+/[^\s\"`?,]{0,200}(?<!/)(?=@)"
    r"|[^\s/\"`]{1,256}"
)
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks|hooks\.zapier\.com/hooks"
    r"|office(?:365)?\.com/webhook(?:b2)?|open-apis/bot/v2/hook)/([\w@/-]{12,})"
)

# Trigger: rule, a literal that closely follows the trigger, and a pattern over lower-case text that captures the value.
CONTEXTS = {
    "://": ("url-password", "@", rf"://{_URL_USER}(?::({_URL_PASSWORD})@|(?<=\w{{20}})@)(?=[\w\[${{<])"),
    "bearer ": ("authorization", "", r"bearer ++([\w.~+/|:-]{12,}+=*)"),
    "basic ": ("authorization", "", r"basic ++([\w+/]{8,}+=*)"),
    "curl ": ("password", "-u", rf"""curl{_OPTIONS}(?:-u ?|--user[ =])["']?[^\s:]{{0,100}}+:([^\s"'`]++)"""),
    "mysql": ("password", " -p", rf"mysql[a-z]{{0,8}}{_OPTIONS}-p{_ARGUMENT}"),
    "mariadb": ("password", " -p", rf"mariadb{_OPTIONS}-p{_ARGUMENT}"),
    "mongo": ("password", " -p", rf"mongo(?:sh|dump|restore|export|import)?{_OPTIONS}-p {_ARGUMENT}"),
    "sshpass": ("password", " -p", rf"sshpass -p ?{_ARGUMENT}"),
    "login ": ("password", " -p", rf"login{_OPTIONS}-p {_ARGUMENT}"),
    "redis-cli": ("password", " -a", rf"redis-cli{_OPTIONS}-a {_ARGUMENT}"),
    "identified ": ("password", "by '", r"identified (?:with \w{1,40} )?by '([^'\n]{1,200})'"),
    "@tcp(": ("password", "", r":([^\s:@]{1,100}+)@tcp\("),
    ":5432:": ("password", "", r":5432:[\w*-]{1,64}:[\w*-]{1,64}:([^\s`]++)"),
    "hook": ("webhook", "/", _WEBHOOK),
    "sig=": ("signed-url", "", r"sig=(?<=[?&;]sig=)([\w%+/=-]{24,})"),
    "signature=": ("signed-url", "", r"signature=([\w%+/=~-]{24,})"),
}


def find_in_contexts(text: str, low: str, triggers: list[str]) -> Iterator[Span]:
    """Yield the secrets that the `CONTEXTS` of these triggers capture. `low` is `fold(text)`."""
    for trigger in triggers:
        rule, literal, source = CONTEXTS[trigger]
        if any(low.find(literal, at, at + 400) >= 0 for at in occurrences(low, trigger)):
            for match in pattern(source).finditer(low):
                if match.lastindex:
                    start, end = match.span(match.lastindex)
                else:  # A token in place of the user's name, between "://" and "@".
                    start, end = match.start() + 3, match.end() - 1
                value = text[start:end] if rule == "url-password" else text[start:end].rstrip(".,;")
                if _is_secret(rule, value, text[match.start() : start], bool(match.lastindex)):
                    yield start, start + len(value), rule, value


def _is_secret(rule: str, value: str, lead: str, captured: bool) -> bool:
    if rule == "authorization" and value.isalpha() and value[1:].islower():
        return False
    from .values import is_key, is_password, is_token_body

    if lead.lower().startswith("basic"):
        return _is_login(value)
    if rule == "url-password" and captured:
        return lead != f"://{value}:" and is_password(value, certain=True)
    if rule == "password":
        is_port = lead.endswith(("-P", "-P ")) or pattern(r"[\d:]{1,11}").fullmatch(value)
        return not is_port and is_password(value, certain=True)
    return is_token_body(value.rstrip("/").rpartition("/")[2]) if rule == "webhook" else is_key(value)


def _is_login(encoded: str) -> bool:
    """Tell whether this is `user:password` in base64, as HTTP basic authentication sends it."""
    import binascii

    from .values import is_password

    try:
        user, colon, password = binascii.a2b_base64(encoded + "==").decode().partition(":")
    except ValueError:
        return False
    return bool(colon) and (user + password).isprintable() and is_password(password or user, certain=True)
