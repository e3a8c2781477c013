"""Secrets made up from a seed, so that no secret-looking literal is committed.

In a template, `<a36>` is 36 random characters of alphabet `a`, and `«…»` marks the secret where it is not the whole.
"""

import base64
import random
import re
import string

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "_-",
    "c": string.ascii_uppercase + "234567",
    "l": string.ascii_lowercase + string.digits,
    "w": string.ascii_letters,
    "h": "0123456789abcdef",
    "d": "123456789",
}

TOKENS = {
    "github-classic": "ghp_<a36>",
    "github-oauth": "gho_<a36>",
    "github-app": "ghs_<a36>",
    "github-fine-grained": "github_pat_<a22>_<a59>",
    "gitlab": "glpat-<u20>",
    "gitlab-runner": "glrt-<u20>",
    "aws-access-key": "AKIA<c16>",
    "aws-session-key": "ASIA<c16>",
    "google-api": "AIza<u35>",
    "google-client-secret": "GOCSPX-<u28>",
    "google-oauth": "ya29.<u120>",
    "anthropic": "sk-ant-api03-<u93>AA",
    "openai-legacy": "sk-<a20>T3BlbkFJ<a20>",
    "openai-project": "sk-proj-<u74>T3BlbkFJ<u74>",
    "openrouter": "sk-or-v1-<h64>",
    "deepseek": "sk-<h32>",
    "groq": "gsk_<a52>",
    "xai": "xai-<a80>",
    "perplexity": "pplx-<a48>",
    "replicate": "r8_<a37>",
    "huggingface": "hf_<w34>",
    "langsmith": "lsv2_pt_<h32>_<h10>",
    "stripe": "sk_live_<a24>",
    "stripe-restricted": "rk_live_<a99>",
    "stripe-webhook": "whsec_<a32>",
    "slack-bot": "xoxb-<d12>-<d13>-<a24>",
    "slack-app": "xapp-1-A<c10>-<d13>-<h64>",
    "npm": "npm_<a36>",
    "pypi": "pypi-AgEIcHlwaS5vcmc<u120>",
    "rubygems": "rubygems_<h48>",
    "docker": "dckr_pat_<u27>",
    "sendgrid": "SG.<u22>.<u43>",
    "mailgun": "key-<h32>",
    "mailchimp": "<h32>-us14",
    "resend": "re_<a8>_<a24>",
    "twilio": "SK<h32>",
    "shopify": "shpat_<h32>",
    "square": "sq0csp-<u43>",
    "digitalocean": "dop_v1_<h64>",
    "vault": "hvs.<u95>",
    "terraform": "<a14>.atlasv1.<a67>",
    "doppler": "dp.pt.<a43>",
    "databricks": "dapi<h32>",
    "supabase": "sbp_<h40>",
    "planetscale": "pscale_tkn_<u43>",
    "grafana": "glsa_<a32>_<h8>",
    "sentry": "sntryu_<h64>",
    "atlassian": "ATATT3<u186>",
    "linear": "lin_api_<a40>",
    "notion": "ntn_<d11><a35>",
    "postman": "PMAK-<h24>-<h34>",
    "tailscale": "tskey-auth-<a12>-<a32>",
    "azure-client-secret": "<a3>8Q~<u34>",
    "telegram": "<d10>:AA<u33>",
    "discord": "M<a25>.<u6>.<u38>",
    "fly": "fm2_<b200>",
    "age": "AGE-SECRET-KEY-1<c58>",
    "jwt": "eyJhbGciOiJIUzI1NiJ9.eyJzdWIi<a40>.<u43>",
}

IN_CONTEXT = {
    "url-password": "Connect to postgres://app:«<pw>»@db.internal:5432/app first.",
    "url-empty-user": "The queue is at redis://:«<a20>»@cache.internal:6379.",
    "url-token": "Clone https://«<h40>»@git.internal/team/app.git to build.",
    "url-query": "Poll https://api.internal/v1/jobs?api_key=«<a32>»&page=2 for it.",
    "env": "Set DB_PASSWORD=«<pw>» before the tests.",
    "env-aws": "export AWS_SECRET_ACCESS_KEY=«<b40>»",
    "env-hex": "DATADOG_API_KEY=«<h32>»",
    "yaml": "client_secret: «<u32>»",
    "json": 'Send {"apiKey": "«<a32>»", "retries": 3} to it.',
    "python": "password = '«<pw>»'",
    "xml": "It has <password>«<pw>»</password> in it.",
    "connection-string": "Use Server=db;User Id=sa;Password=«<pw>»;Encrypt=true for it.",
    "azure-storage": "Use AccountName=logs;AccountKey=«<b86>==»;EndpointSuffix=core.windows.net here.",
    "flag": "Run `deploy --token «<a30>»` from the root.",
    "flag-password": "Run `migrate --password=«<pw>»` from the root.",
    "mysql": "Run `mysql -u root -p«<pw>» app` to look.",
    "curl-user": "Run `curl -s -u deploy:«<pw>» https://ci.internal/job`.",
    "table-row": "| Setting | Value |\n|---|---|\n| Password | «<pw>» |",
    "table-column": "| Host | Password |\n|---|---|\n| staging | `«<pw>»` |",
    "prose": "The password is «<pw>».",
    "prose-for": "The password for the staging database is `«<pw>»` now.",
    "bold-label": "**API key:** «<a32>»",
    "bearer": "Send `Authorization: Bearer «<u40>»` with each call.",
    "basic": "Send `Authorization: Basic «<login>»` with each call.",
    "slack-webhook": "Alerts go to https://hooks.slack.com/services/«T<c9>/B<c9>/<a24>» at night.",
    "discord-webhook": "Alerts go to https://discord.com/api/webhooks/«<d18>/<u68>» at night.",
    "next-line": "Admin password:\n\n    «<pw>»",
    "setter": 'source.setPassword("«<pw>»");',
    "go-dsn": "The DSN is app:«<a16>»@tcp(db:3306)/app.",
    "login-pair": "Staging login: admin / «<pw>»",
    "rsa-key": "<begin> RSA <key>\n«<b64>»\n<b64>\n<b20>==\n<end> RSA <key>",
    "openssh-key": "<begin> OPENSSH <key>\n<b70>\n«<b70>»\n<b6>==\n<end> OPENSSH <key>",
    "pgp-key": "<begin> PGP <block>\n\n«<b64>»\n<b12>\n=<b4>\n<end> PGP <block>",
    "escaped-key": '"private_key": "<begin> <key>\\n«<b64>»\\n<b64>\\n<end> <key>\\n"',
}

Secret = tuple[str, str, str]


def made_up_secrets(seed: int) -> list[Secret]:
    """Each format's name, a text to put in a note, and the secret in that text."""
    return fill(as_sentences(TOKENS) | IN_CONTEXT, seed)


def as_sentences(tokens: dict[str, str]) -> dict[str, str]:
    return {name: f"The nightly job uses «{token}» when it deploys." for name, token in tokens.items()}


def fill(templates: dict[str, str], seed: int) -> list[Secret]:
    chance = random.Random(seed)
    texts = {name: expand(template, chance) for name, template in templates.items()}
    return [(name, re.sub("[«»]", "", text), re.split("[«»]", text)[1]) for name, text in texts.items()]


def expand(template: str, chance: random.Random) -> str:
    def draw(alphabet: str, length: int) -> str:
        return "".join(chance.choices(ALPHABETS[alphabet], k=length))

    password = chance.choice(["Otter", "maple", "Granite"]) + draw("d", 2) + chance.choice("!%+") + draw("a", 4)
    named = {
        "<login>": base64.b64encode(f"deploy:{password}".encode()).decode(),
        "<begin>": "-----BEGIN",
        "<end>": "-----END",
        "<key>": "PRIVATE KEY-----",
        "<block>": "PRIVATE KEY BLOCK-----",
        "<pw>": password,
    }
    text = re.sub(r"<([a-z])(\d+)>", lambda match: draw(match[1], int(match[2])), template)
    return re.sub(r"<\w+>", lambda match: named.get(match[0], match[0]), text)
