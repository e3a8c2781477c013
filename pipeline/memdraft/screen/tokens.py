"""Find secrets by their form: tokens that their provider marks with a prefix, and private keys."""

from collections.abc import Iterator

from .spans import Span, pattern
from .values import is_token_body

_ALNUM = "[A-Za-z0-9]"
_URLSAFE = r"[\w-]"
_BASE64 = r"[\w+/=-]"
_DOTTED = r"(?:\.?[\w-])"
_HEX = "[0-9a-fA-F]"

# Rule, prefixes, and what follows a prefix. Lengths are lower bounds, so that a token that is cut short still matches.
FORMATS = (
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", _DOTTED + "{30,}+"),
    ("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- glsoat- gloas- glft- glagent- GR1348941", _DOTTED + "{20,}+"),
    ("aws-access-key", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}(?![A-Za-z0-9]{2})[A-Z0-9]?"),
    ("aws-bedrock-key", "ABSK bedrock-api-key-", _BASE64 + "{60,}"),
    ("google-key", "AIza GOCSPX-", _URLSAFE + "{28,}"),
    ("google-oauth-token", "ya29. AQ.Ab", _DOTTED + "{30,}+"),
    ("anthropic-key", "sk-ant-", _URLSAFE + "{24,}"),
    ("openai-key", "sk-proj- sk-svcacct- sk-admin-", _URLSAFE + "{24,}"),
    ("openrouter-key", "sk-or-", _URLSAFE + "{32,}"),
    ("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", "[A-Za-z0-9+/=]{16,}"),
    ("api-key", "sk- sk_", r"(?:[a-z]{2,8}[-_])?(?:[A-Za-z0-9]{20}|[0-9a-f]{8}-[0-9a-f]{4}-)[\w-]*"),
    ("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xoxe.xoxp- xoxe.xoxb- xapp-", r"[\w%-]{16,}"),
    ("npm-token", "npm_", _ALNUM + "{32,}"),
    ("pypi-token", "pypi-Ag", _URLSAFE + "{40,}"),
    ("rubygems-key", "rubygems_", _HEX + "{40,}"),
    ("nuget-key", "oy2", "[a-z0-9]{43,}"),
    ("crates-token", "cio", _ALNUM + r"{32}\b"),
    ("docker-token", "dckr_pat_ dckr_oat_", _URLSAFE + "{24,}"),
    ("huggingface-token", "hf_ api_org_", _ALNUM + "{30,}"),
    ("model-provider-key", "gsk_ xai- pplx- r8_ csk- fw_ esecret_", _ALNUM + "{24,}"),
    ("model-provider-key", "nvapi- tvly- pcsk_ lsv2_pt_ lsv2_sk_ tgp_v1_ jina_ wandb_v1_", _URLSAFE + "{28,}"),
    ("sendgrid-key", "SG.", r"[\w-]{20,24}\.[\w-]{30,}"),
    ("mail-provider-key", "xkeysib- xsmtpsib- mlsn.", _URLSAFE + "{40,}"),
    ("mailgun-key", "key-", _HEX + r"{32}\b"),
    ("resend-key", "re_", _ALNUM + "{8,9}_" + _ALNUM + "{20,}"),
    ("twilio-key", "SK", _HEX + r"{32}\b"),
    ("shopify-token", "shpat_ shpss_ shpca_ shppa_", _HEX + "{30,}"),
    ("square-token", "sq0atp- sq0csp-", _URLSAFE + "{22,}"),
    ("meta-or-square-token", "EAA", _URLSAFE + "{60,}"),
    ("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _HEX + "{40,}"),
    ("vault-token", "hvs. hvb. hvr.", _URLSAFE + "{24,}"),
    ("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", _DOTTED + "{40,}+"),
    ("1password-token", "ops_eyJ", _BASE64 + "{40,}"),
    ("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    ("databricks-token", "dapi", _HEX + r"{32,}(?:-\d)?"),
    ("supabase-key", "sbp_ sb_secret_", _URLSAFE + "{28,}"),
    ("database-token", "pscale_tkn_ pscale_pw_ pscale_oauth_ AVNS_", _URLSAFE + "{18,}"),
    ("neon-secret", "napi_ npg_", _ALNUM + "{12,}"),
    ("grafana-token", "glsa_ glc_", _BASE64 + "{32,}"),
    ("sentry-token", "sntrys_ sntryu_", _BASE64 + "{40,}"),
    ("newrelic-key", "NRAK- NRII- NRAA-", _URLSAFE + "{26,}"),
    ("dynatrace-token", "dt0c01. dt0s01.", _DOTTED + "{60,}+"),
    ("atlassian-token", "ATATT ATCTT ATBB", _BASE64 + "{28,}"),
    ("workspace-token", "lin_api_ lin_oauth_ ntn_ secret_ phx_", _ALNUM + "{40,}"),
    ("figma-token", "figd_", _URLSAFE + "{36,}"),
    ("airtable-token", "pat", _ALNUM + r"{14}\.[0-9a-f]{60,}"),
    ("postman-key", "PMAK-", _URLSAFE + "{50,}"),
    ("hosting-token", "nfp_ rnd_ vcp_ vck_ cfut_ cfat_", _ALNUM + "{26,}"),
    ("hosting-token", "HRKU- fo1_ fm2_ fm1r_ fm1a_", _BASE64 + "{36,}"),
    ("tailscale-key", "tskey-", _URLSAFE + "{24,}"),
    ("ci-token", "CCIPAT_ CCIPRJ_ bkua_ squ_ sqp_ sqa_ pul- sgp_ AKCp cmVmdGtu", r"\w{36,}"),
    ("dropbox-token", "sl.", _DOTTED + "{130,}+"),
    ("hubspot-token", "pat-na1- pat-na2- pat-eu1-", "[0-9a-f-]{36,}"),
    ("alibaba-key", "LTAI", _ALNUM + "{16,}"),
    ("contentful-token", "CFPAT-", _URLSAFE + "{40,}"),
    ("mapbox-token", "sk.eyJ", _DOTTED + "{40,}+"),
    ("jwt", "eyJ", r"[\w-]{8,}+\.[\w-]*+(?:\.[\w-]{8,}+){1,3}"),
)

# Rule, a literal that every match holds, and the whole token.
UNPREFIXED = (
    ("terraform-token", ".atlasv1.", r"\b[A-Za-z0-9]{14}\.atlasv1\.([\w=-]{50,})"),
    ("azure-secret", "Q~", r"(?<![\w~.-])[\w~.-]{3}\dQ~([\w~.-]{30,})"),
    ("azure-key", "JQQJ99", r"\b([A-Za-z0-9]{52})JQQJ99[A-Za-z0-9]{18,}"),
    ("mailchimp-key", "-us", r"\b([0-9a-f]{32})-us\d{1,2}\b"),
    ("telegram-token", " AA", r"(?<!\d)\d{8,10}:AA([\w-]{30,})"),
    ("firebase-key", "APA91b", r"\bAAAA[\w-]{7}:APA91b([\w-]{100,})"),
    ("discord-token", ".", r"\b[MNO][\w-]{22,27}\.[\w-]{6}\.([\w-]{27,})"),
)


def find_tokens(text: str, words: str) -> Iterator[Span]:
    """Yield each provider token in a text.

    `words` are the text's long words, each after a space: a format is tried only if its prefix is among them.
    """
    for rule, prefixes, body in FORMATS:
        for prefix in prefixes.split():
            if prefix in words and (_is_distinctive(prefix) or " " + prefix in words):
                yield from _matches(text, rule, _source(prefix, body))
    if max(map(len, words.split()), default=0) >= 32:
        for rule, literal, source in UNPREFIXED:
            if literal in words:
                yield from _matches(text, rule, source)


def _is_distinctive(prefix: str) -> bool:
    """Tell whether a prefix counts in the middle of a word too, as after `%20`; `sk-` in `task-` does not."""
    return prefix == "eyJ" or (len(prefix) > 3 and prefix not in ("key-", "secret_", "dapi", "napi_", "ASIA", "ACCA"))


def _source(prefix: str, body: str) -> str:
    literal = prefix.replace(".", r"\.")
    boundary = "" if _is_distinctive(prefix) else f"(?<![A-Za-z0-9+/]{literal})"
    # The second branch steps over a long word that is no token, which would else be read again from each prefix in it.
    return rf"{literal}{boundary}(?:({body})|[\w-]{{200,}})"


def _matches(text: str, rule: str, source: str) -> Iterator[Span]:
    for match in pattern(source).finditer(text):
        if match[1] and is_token_body(match[1]):
            yield *match.span(), rule, match[0]


_KEY_BEGIN = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d{1,3}"
_GAP = r"""(?:[ \t\n>"',+]|\\{1,2}[rn]|\\\n|(?<=\n)(?:#|//) (?=\S{40})){0,80}+"""
_HEADER = r"(?:Proc-Type|DEK-Info): \S{1,80}?(?=[\s\\])|(?:Version|Comment|Hash|Charset): [^\n\\]{1,120}+"
_LINE = r"(?:[A-Za-z0-9+/=]|\\/){16,}+"
_LAST_LINE = r"""[A-Za-z0-9+/=]{1,15}+(?=[\n\\"']|\Z| -)"""
_KEY_END = r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_KEY = (
    rf"(?:{_KEY_BEGIN})(?:{_GAP}(?:{_HEADER})){{0,6}}+(?:{_GAP}{_LINE})++"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=.]{{1,15}}+){{0,2}}{_GAP}{_KEY_END}|\n[ >]*+{_LAST_LINE})?"
)


def find_private_keys(text: str) -> Iterator[Span]:
    """Yield each PEM, OpenSSH, PGP or PuTTY private key: whole or cut short, on many lines or on one.

    A header with no key material after it is only a mention.
    """
    for match in pattern(_KEY).finditer(text):
        if pattern(r"[a-z][A-Z0-9]").search(match[0]):
            yield *match.span(), "private-key", "".join(match[0].replace(">", " ").split())
