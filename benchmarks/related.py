"""Measure, through the commands, how many repeats and reversals a draft merges or shows, and at what cost.

Usage: python benchmarks/related.py PAIRS.jsonl [--encoder] [--misses]
       python benchmarks/related.py --scale [--encoder]

The older text of a pair is merged, and the newer one then arrives in another note. That is done once
with a repository for each pair, and once with all pairs in one. Front matter fixes the kind and keeps
the classifier out of it; a third run, with no front matter and no `--all`, includes the classifier.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from click.testing import CliRunner

from memdraft.cli import main as memdraft
from pairs import bullets

Pair = dict[str, str]
LABELS = ("repeat", "reversal", "lookalike")
OUTCOMES = ("merged", "replaces", "shown", "missed", "no entry", "not proposed")
FIXED_KIND = "---\nkind: convention\n---\n"


def run(root: Path, *arguments: str) -> Any:
    """Run a command with `--json`, and return what it prints."""
    result = CliRunner().invoke(memdraft, ["-C", str(root), *arguments, "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def start(root: Path, encoder: bool) -> Path:
    """Set up a repository, and return its folder of notes."""
    (root / "memdraft.yaml").write_text(f"semantic:\n  enabled: {str(encoder).lower()}\npromote:\n  limit: 25\n")
    (root / ".agent-memory").mkdir()
    return root / ".agent-memory"


def write_notes(folder: Path, pairs: Sequence[Pair], side: str, header: str) -> None:
    """Write one side of each pair as a note of its own."""
    for number, pair in enumerate(pairs):
        heading = f"## {pair[f'{side}_heading']}\n\n" if pair.get(f"{side}_heading") else ""
        (folder / f"{side}{number}.md").write_text(f"{header}{heading}{pair[side]}\n", "utf-8")


def by_note(draft: Any) -> dict[str, list[Any]]:
    """Group a draft's classifications by the name of their note."""
    notes: dict[str, list[Any]] = {}
    for row in draft["classifications"]:
        notes.setdefault(Path(row["candidate"]["rawPath"]).stem, []).append(row)
    return notes


def outcomes(pairs: Sequence[Pair], encoder: bool, header: str) -> Iterator[str]:
    """Merge the older texts in one repository, add the newer ones, and yield what came of each pair."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        folder = start(root, encoder)
        write_notes(folder, pairs, "old", header)
        older = by_note(run(root, "promote", "--all"))
        run(root, "apply")
        write_notes(folder, pairs, "new", header)
        draft = run(root, "promote", "--dry-run", *(["--all"] if header else []))
    newer, changes = by_note(draft), {change["id"]: change for change in draft["changes"]}
    for number in range(len(pairs)):
        kept = [row for row in older.get(f"old{number}", []) if row["outcome"] in ("proposed", "duplicate")]
        old = {row.get("duplicateOf", row["candidate"]["id"]) for row in kept}
        rows = newer.get(f"new{number}", [])
        proposed = [changes[row["candidate"]["id"]] for row in rows if row["outcome"] == "proposed"]
        if not old:
            yield "no entry"
        elif any(change.get("replaces") in old for change in proposed):
            yield "replaces"
        elif any(old.intersection(change.get("related", ())) for change in proposed):
            yield "shown"
        elif any(row["outcome"] in ("known", "duplicate") for row in rows):
            yield "merged"
        else:
            yield "missed" if proposed else "not proposed"


def report(name: str, pairs: Sequence[Pair], found: Sequence[str], misses: bool) -> None:
    """Print the outcomes by label."""
    counts = Counter((pair["label"], outcome) for pair, outcome in zip(pairs, found, strict=True))
    print(f"\n{name:24}" + "".join(f"{outcome:>13}" for outcome in OUTCOMES) + "  merged or shown")
    for label in LABELS:
        cells = [counts[label, outcome] for outcome in OUTCOMES]
        share = f"{sum(cells[:3])} of {sum(cells)}, {sum(cells[:3]) / max(sum(cells), 1):.0%}"
        print(f"{label:24}" + "".join(f"{cell:13}" for cell in cells) + f"  {share}")
    for pair, outcome in zip(pairs, found, strict=True):
        if misses and (pair["label"] == "lookalike") == (outcome in OUTCOMES[:3]):
            print(f"{pair['label']}, {outcome}:\n  {pair['old']}\n  {pair['new']}")


def scale(count: int, encoder: bool) -> None:
    """Print the processor time of a draft that holds `count` entries, and of the next one against them."""
    texts = bullets(count + 25, 20_000)
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        folder = start(root, encoder)
        for first in range(0, count, 50):
            (folder / f"{first}.md").write_text(FIXED_KIND + "".join(f"- {t}\n" for t in texts[first : first + 50]))
        times = [time.process_time()]
        entries = len(run(root, "promote", "--all")["changes"])
        times.append(time.process_time())
        run(root, "apply")
        (folder / "new.md").write_text(FIXED_KIND + "".join(f"- {text}\n" for text in texts[count:]))
        times.append(time.process_time())
        run(root, "promote")
        times.append(time.process_time())
    print(f"{entries:6} entries: all at once {times[1] - times[0]:5.1f} s, 25 more {times[3] - times[2]:5.1f} s")


def main() -> None:
    """Run the measurements that the arguments ask for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="?")
    for flag in ("--encoder", "--misses", "--scale"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    for count in (1300, 2600, 5300) if options.scale else ():
        scale(count, options.encoder)
    if options.pairs:
        pairs = [json.loads(line) for line in options.pairs.read_text("utf-8").splitlines() if line.strip()]
        for name, header in (("one pair a repository", FIXED_KIND), ("with the classifier", "")):
            found = [outcome for pair in pairs for outcome in outcomes([pair], options.encoder, header)]
            report(name, pairs, found, options.misses and bool(header))
        report("all in one repository", pairs, list(outcomes(pairs, options.encoder, FIXED_KIND)), False)


if __name__ == "__main__":
    main()
