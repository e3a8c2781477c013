"""Find the e-mail addresses and home folders that name a person."""

from collections.abc import Iterator

from .spans import Edit, occurrences, pattern

_DOMAIN = r"@((?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)(?![\w(-]|:[\w~/])"
_ROLES = frozenset(
    """git hg svn admin administrator root postmaster webmaster hostmaster abuse security support help info contact
    hello sales billing team dev devs ops oncall alerts notifications privacy legal press office feedback bot ci
    actions action test user username name email you your me someone foo conduct opensource maintainers engineering
    ubuntu ec2-user deploy first.last firstname.lastname your.email your.name your-email""".split()
)
_NOT_DOMAINS = frozenset(
    """example test invalid localhost local internal png jpg jpeg gif svg webp js mjs ts tsx jsx json css md txt yml
    yaml service socket timer patch tgz gz zip lock x""".split()
)
_EXAMPLE_NAMES = frozenset("example domain yourdomain yourcompany gserviceaccount openssh libssh".split())

_HOME = (
    r"(?:(?<![\w./~}\]>)*:-])(?:/mnt/[a-z]|/[a-z](?=/U)|/var|/usr)?/(?:home|Users)/|(?<=file://)/(?:home|Users)/"
    r"|(?:(?<=[^\w/]-[A-Za-z])|(?<=:)|(?<=\\n))/(?:home|Users)/"
    r"|\b[A-Za-z]:(?:\\{1,2}|/)[Uu](?:sers|SERS)(?:\\{1,2}|/)(?:([A-Z][a-z]+(?: [A-Z][a-z]+){1,2})(?=[\\/]))?)"
)
_ACCOUNT = r"[\w\x80-\u1fff\u3040-\ud7ff](?:\.?[\w\x80-\u1fff\u3040-\ud7ff-]){0,40}+"
_BEFORE_ROUTE = r"\b(?:GET|POST|PUT|DELETE|PATCH|(?i:route|page|endpoint|(?:redirects?|navigates?) to)):? [`\"']?\Z"
_AFTER_ROUTE = r"[`\"']? (?:route|page|endpoint|screen)\b"
_NOT_PEOPLE = frozenset(
    """user username users name me you yourname your-name your_name yourusername your-username your_username
    youruser myuser someone example foo xxx runner runneradmin circleci travis jenkins gitlab-runner vsts buildkite
    node app appuser ubuntu debian ec2-user vagrant vscode codespace linuxbrew git www www-data deploy docker
    nonroot postgres jovyan admin administrator shared public default guest site index page dashboard settings
    profile about feed""".split()
)


def find_emails(text: str) -> Iterator[Edit]:
    """Yield an edit to `[email]` for each address, except those of roles and examples."""
    for at in occurrences(text, "@"):
        if (domain := pattern(_DOMAIN).match(text, at)) and (local := _local_part(text, at)):
            start = at - len(local)
            in_url = pattern(r"://[^\s/]*\Z").search(text, max(start - 100, 0), start) is not None
            if not in_url and _is_personal(local.lower(), domain[1].lower()):
                yield start, domain.end(), "[email]"


def _local_part(text: str, at: int) -> str:
    start = at
    while start and at - start < 64 and (_is_letter(text[start - 1]) or text[start - 1] in "._%+-"):
        start -= 1
    return text[start:at].lstrip("._%+-")


def _is_letter(char: str) -> bool:
    return char.isalnum() and char < "\u0250"


def _is_personal(local: str, domain: str) -> bool:
    labels = domain.split(".")
    if "noreply" in (local + domain).replace("-", "").replace("_", "") or "donotreply" in local.replace("-", ""):
        return False
    is_version = labels[0].removeprefix("v").isdigit() and labels[1][0].isdigit()
    is_example = labels[-1] in _NOT_DOMAINS or not _EXAMPLE_NAMES.isdisjoint(labels[:-1])
    return not (is_version or is_example or local.partition("+")[0] in _ROLES)


def find_homes(text: str) -> Iterator[Edit]:
    """Yield an edit to `~` for each home folder, except those of stock accounts and web routes."""
    for home in pattern(_HOME).finditer(text):
        if home[1]:
            yield *home.span(), "~"
        elif (account := pattern(_ACCOUNT).match(text, home.end())) and _is_person(account[0]):
            before = pattern(_BEFORE_ROUTE).search(text, max(home.start() - 20, 0), home.start())
            if not (before or pattern(_AFTER_ROUTE).match(text, account.end())):
                yield home.start(), account.end(), "~"


def _is_person(account: str) -> bool:
    is_file = account.endswith((".html", ".tsx", ".jsx", ".ts", ".js", ".vue", ".php", ".md", ".py"))
    return not (is_file or account.isdigit() or account.lower() in _NOT_PEOPLE)
