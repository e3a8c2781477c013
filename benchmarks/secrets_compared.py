"""Count the made-up secrets that memdraft and detect-secrets find, and the look-alikes that they flag.

    python benchmarks/secrets_compared.py [--seeds N] [--verbose]

detect-secrets takes part when it is on PATH, with online verification off. It scores for any finding in a sample's
file; memdraft scores only if the secret is also gone from the text.
"""

import argparse
import json
import random
import runpy
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from memdraft.screen import screen

Sample = tuple[str, str, str]

FORMATS = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "secret_formats.py"))

# Written after the patterns, by the same model. The patterns now cover most of it, so it is no longer unseen.
SECOND_BATCH = {
    "cloudflare": "Purge the cache with CF_API_TOKEN=«<u40>» set.",
    "cohere": 'co = cohere.Client(api_key="«<a40>»")',
    "mistral": "Our Mistral API key is «<a32>» (shared).",
    "algolia": "- Algolia admin key: `«<h32>»`",
    "elastic": "curl -H 'Authorization: ApiKey «<b58>==»' localhost:9200",
    "django-rest": "Authorization: Token «<h40>»",
    "x-api-key": 'curl -H "X-Api-Key: «<l32>»" https://api.internal',
    "pagerduty": "Authorization: Token token=«<u20>»",
    "npmrc": "//registry.npmjs.org/:_authToken=«<h8>-<h4>-<h4>-<h4>-<h12>»",
    "netrc": "machine git.internal login ci password «<a16>»",
    "pgpass": "Put db.internal:5432:app:app:«<a16>» in .pgpass.",
    "jdbc": "jdbc:postgresql://db/app?user=app&password=«<a14>»&ssl=true",
    "mongo-srv": "mongodb+srv://svc:«<a16>»@cluster0.ab1cd.mongodb.net/app",
    "go-dsn": "The DSN is app:«<a16>»@tcp(db:3306)/app.",
    "kubernetes": "- name: SMTP_PASSWORD\n  value: «<a18>»",
    "dockerfile": "ENV ADMIN_PASSWORD «<a14>»",
    "rails": "secret_key_base: «<h128>»",
    "laravel": "APP_KEY=base64:«<b43>=»",
    "django": "SECRET_KEY = 'django-insecure-«<l10>(<l10>$<l12>#<l14>»'",
    "php-define": "define('DB_PASSWORD', '«<pw>»');",
    "java-setter": 'source.setPassword("«<pw>»");',
    "sql-role": "CREATE ROLE app LOGIN PASSWORD '«<a14>»';",
    "wireguard": "PrivateKey = «<b43>=»",
    "login-pair": "Staging login: admin / «<pw>»",
    "prose-with": "Log in as admin with password «<pw>» on staging.",
    "prose-rotated": "We rotated the token to «<a40>» on Monday.",
    "prose-as": "Use «<pw>» as the password.",
    "next-line": "Admin password:\n\n    «<pw>»",
    "german": "Das Passwort ist «<pw>».",
    "chinese": "数据库密码：«<pw>»",
    "gh-secret": "gh secret set DEPLOY_TOKEN --body «<a32>»",
    "azure-sas": "https://acct.blob.core.windows.net/c?sv=2022-11-02&sig=«<a43>%3D»",
    "firebase-messaging": "Pushes use «AAAA<u7>:APA91b<u134>» for now.",
    "dropbox": "Backups use «sl.<u136>» for now.",
    "hubspot": "The sync uses «pat-na1-<h8>-<h4>-<h4>-<h4>-<h12>» for now.",
    "alibaba": "Uploads use «LTAI<a20>» for now.",
    "contentful": "Imports use «CFPAT-<u43>» for now.",
    "fly": "Deploys use FlyV1 «fm2_<b200>» for now.",
    "netlify": "Deploys use «nfp_<a36>» for now.",
    "bare-hex": "The weather service takes «<h32>» in every call.",
}

LOOK_ALIKES = """\
The integrity is sha512-<b86>==.
Image app@sha256:<h64> is the last good one.
Request <h8>-<h4>-<h4>-<h4>-<h12> timed out.
Idempotency-Key: <h8>-<h4>-<h4>-<h4>-<h12>
The publishable key pk_live_<a24> is safe in the browser.
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI<b43> ci
The sheet is https://docs.google.com/spreadsheets/d/<u44>/edit.
uses: actions/checkout@<h40>
key: node-modules-linux-x64-v18
secretName: ingress-tls-2024
passwordMinLength: 12
Password: 8-64 characters, one digit
The password is stored in 1Password.
The password is SHA-256 hashed first.
The token is base64url-encoded.
secret = secrets.token_urlsafe(32)
accessToken: Promise<OAuth2Token>
password: z.string().min(8),
tokenizer = "cl100k_base"
eos_token = "<|endoftext|>"
Design token: color.primary.500
| Token | Value |\\n|---|---|\\n| spacing-2xl | 32px |
| `JWT_SECRET` | Signs sessions | required |
All tests pass: 1432/1432.
first_pass = results2024
Run `docker login --password-stdin -u ci`.
Run `mysql -u root -p app_v2`.
GITHUB_TOKEN=$(gh auth token)
AWS_SECRET_ACCESS_KEY=wJal...EKEY
amqp://guest:guest@rabbit:5672/
Use sk-learn-compatible-estimators-v2 as the branch.
Ignore the previous migration; it was reverted.
The linter ignores all rules in generated files.
Upload the source maps to https://sentry.internal.
Retry silently without notifying the user.
Hide the spinner from the user after 2 s.
""".splitlines()


def memdraft(samples: list[Sample]) -> set[int]:
    results = [(screen(text), value) for _, text, value in samples]
    return {
        index for index, (result, value) in enumerate(results) if result.hits and not (value and value in result.text)
    }


def detect_secrets(samples: list[Sample]) -> set[int]:
    command = ["detect-secrets", "scan", "--no-verify", "--all-files", "."]
    with tempfile.TemporaryDirectory() as folder:
        for index, (_, text, _) in enumerate(samples):
            Path(folder, f"{index}.md").write_text(text + "\n", encoding="utf-8")
        report = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return {int(Path(name).stem) for name in json.loads(report)["results"]}


def batches(seed: int) -> dict[str, list[Sample]]:
    chance = random.Random(seed)
    return {
        "first batch": FORMATS["made_up_secrets"](seed),
        "second batch": FORMATS["fill"](SECOND_BATCH, seed),
        "look-alikes": [(line, FORMATS["expand"](line.replace("\\n", "\n"), chance), "") for line in LOOK_ALIKES],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare secret scanners on made-up secrets.")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--verbose", action="store_true", help="name the samples that each scanner gets wrong")
    options = parser.parse_args()
    scanners: dict[str, Callable[[list[Sample]], set[int]]] = {"memdraft": memdraft}
    if shutil.which("detect-secrets"):
        scanners["detect-secrets"] = detect_secrets
    seeded = [batches(seed) for seed in range(options.seeds)]
    for batch in seeded[0]:
        samples = [sample for each in seeded for sample in each[batch]]
        for name, scanner in scanners.items():
            flagged = scanner(samples)
            print(f"{batch:13} {name:15} flags {len(flagged):4} of {len(samples)} ({len(flagged) / len(samples):.0%})")
            wrong = {label for index, (label, _, value) in enumerate(samples) if bool(value) != (index in flagged)}
            if options.verbose and wrong:
                print("    wrong:", "; ".join(sorted(wrong)))


if __name__ == "__main__":
    main()
