"""Count the made-up secrets that memdraft and gitleaks find, and the harmless notes that they flag.

    python benchmarks/secrets_compared.py [--set blind|untidy|tuning] [--memdraft COMMAND] [--verbose]

Each sample is a note of its own. memdraft scores only if `promote --all --json` reports a finding for the note and
prints the secret nowhere. gitleaks takes part when it is on PATH, and scores for any finding in the note.
"""

import argparse
import json
import random
import re
import shutil
import string
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

SETS = Path(__file__).parent / "secret_sets"
ALPHABETS = {
    "alnum": string.ascii_letters + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "base64": string.ascii_letters + string.digits + "+/",
}


class Sample(NamedTuple):
    """A note and the secret in it, which is empty for a harmless note."""

    note: str
    secret: str


def read_samples(file: Path) -> list[Sample]:
    """Read a set, and fill each placeholder such as `{alnum:36}` with seeded random text."""
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    return [Sample(filled(row["note"], seed), filled(row.get("secret", ""), seed)) for seed, row in enumerate(rows)]


def filled(text: str, seed: int) -> str:
    """Fill a text's placeholders. The same placeholder and seed give the same characters."""

    def draw(placeholder: re.Match[str]) -> str:
        chance = random.Random(f"{seed}{placeholder[0]}")
        return "".join(chance.choices(ALPHABETS[placeholder[1]], k=int(placeholder[2])))

    return re.sub(r"\{([a-z]+\d*):(\d+)\}", draw, text)


def found_by_memdraft(command: str, folder: Path, samples: list[Sample]) -> set[int]:
    """Return the numbers of the samples that memdraft withholds."""
    output = subprocess.run([command, "promote", "--all", "--json"], cwd=folder, capture_output=True).stdout
    draft = json.loads(output)
    shown = json.dumps(draft, ensure_ascii=False)
    flagged = {int(Path(finding["path"]).stem) for finding in draft["findings"]}
    secrets = [json.dumps(sample.secret, ensure_ascii=False)[1:-1] for sample in samples]
    return {number for number in flagged if not secrets[number] or secrets[number] not in shown}


def found_by_gitleaks(folder: Path) -> set[int]:
    """Return the numbers of the samples in which gitleaks, with its default rules, finds anything."""
    report = folder / "gitleaks.json"
    command = ["gitleaks", "dir", ".agent-memory", "--exit-code", "0", "--report-path", str(report)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return {int(Path(finding["File"]).stem) for finding in json.loads(report.read_text("utf-8"))}


def scan(command: str, samples: list[Sample]) -> dict[str, set[int]]:
    """Write the samples into a new repository, and return what each scanner finds there."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "init", "-q", name], check=True)
        (folder / ".agent-memory").mkdir()
        for number, sample in enumerate(samples):
            (folder / f".agent-memory/{number}.md").write_text(sample.note + "\n", encoding="utf-8")
        found = {"memdraft": found_by_memdraft(command, folder, samples)}
        if shutil.which("gitleaks"):
            found["gitleaks"] = found_by_gitleaks(folder)
    return found


def main() -> None:
    """Print each scanner's counts."""
    parser = argparse.ArgumentParser(description="Compare secret scanners on made-up secrets.")
    parser.add_argument("--set", choices=["blind", "untidy", "tuning"], default="blind")
    parser.add_argument("--memdraft", default="memdraft", help="the command to measure, such as an older release")
    parser.add_argument("--verbose", action="store_true", help="print the samples that memdraft gets wrong")
    options = parser.parse_args()
    for kind in ("secrets", "harmless"):
        samples = read_samples(SETS / f"{options.set}_{kind}.jsonl")
        found = scan(options.memdraft, samples)
        for scanner, flagged in found.items():
            print(f"{kind:9}{scanner:9} flags {len(flagged):3} of {len(samples)} ({len(flagged) / len(samples):.0%})")
        for number, sample in enumerate(samples):
            if options.verbose and bool(sample.secret) != (number in found["memdraft"]):
                print(f"    wrong: {sample.note!r}")


if __name__ == "__main__":
    main()
