"""Replay the history of a repository's notes with a reviewer who takes each offer, and print the final canon.

Usage: python benchmarks/replay.py GIT_DIR NOTE... [--steps N] [--limit N] [--encoder] [--command MEMDRAFT]

Only the named files are read from git, and nothing of that repository is run. At each step the
reviewer accepts the default draft whole, and lets each new entry replace the first one that it is
related to. An entry that resembles something rejected is accepted too.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memdraft.canon.entry import Entry
from memdraft.canon.store import Canon
from memdraft.project import open_project

PROMPT = re.compile(r"\[q\]uit\? $")


def git(directory: Path, *arguments: str) -> bytes:
    """Return git's output, which is empty for a file that a commit lacks."""
    return subprocess.run(["git", "--git-dir", str(directory), *arguments], capture_output=True).stdout


def steps(directory: Path, notes: Sequence[str], count: int) -> list[list[str]]:
    """Return `count` evenly spaced commits that changed the notes, oldest first, each with its date."""
    log = git(directory, "log", "--first-parent", "--reverse", "--format=%H %cs", "HEAD", "--", *notes)
    commits = [line.split() for line in log.decode().splitlines()]
    return [commits[place] for place in sorted({(len(commits) * (n + 1) - 1) // count for n in range(count)})]


def review(command: Sequence[str], environment: dict[str, str]) -> Any:
    """Run `review`, answering "instead" where that is offered and "accept" elsewhere."""
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile() as result:
        arguments = [*command, "review", "--json"]
        with subprocess.Popen(arguments, stdin=pipe, stdout=result, stderr=pipe, env=environment) as process:
            assert process.stdin and process.stderr
            said = ""
            while chunk := os.read(process.stderr.fileno(), 65_536):
                said += chunk.decode(errors="replace")
                if PROMPT.search(said):
                    os.write(process.stdin.fileno(), b"i\n" if "[i]nstead" in said.rpartition("\n")[2] else b"a\n")
                    said = ""
        result.seek(0)
        return json.loads(result.read() or sys.exit(said))


def shown(entry: Entry) -> str:
    """Return an entry as a reader sees it."""
    return entry.visible.removeprefix("- ")


def main() -> None:
    """Replay the history, then print the entries and the questions that were asked on the way."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("notes", nargs="+")
    parser.add_argument("--steps", type=int, default=12)
    parser.add_argument("--limit", type=int, default=25)
    parser.add_argument("--encoder", action="store_true")
    parser.add_argument("--command", help="another memdraft, such as an earlier release")
    options = parser.parse_args()
    titles: dict[str, str] = {}
    questions = []
    commits = steps(options.directory, options.notes, options.steps)
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        semantic = "semantic:\n  enabled: true\n" if options.encoder else ""
        (root / "memdraft.yaml").write_text(f"{semantic}promote:\n  limit: {options.limit}\n")
        command = [*([options.command] if options.command else [sys.executable, "-m", "memdraft"]), "-C", name]
        for commit, date in commits:
            for note in options.notes:
                file = root / ".agent-memory" / note.lstrip(".")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(git(options.directory, "show", f"{commit}:{note}"))
            environment = os.environ | {"MEMDRAFT_TODAY": date}
            draft = subprocess.run([*command, "promote", "--json"], capture_output=True, env=environment)
            changes = json.loads(draft.stdout or sys.exit(draft.stderr.decode()))["changes"]
            titles |= {change["id"]: change["title"] for change in changes}
            questions += [(date, change) for change in changes]
            review(command, environment)
        project = open_project(root)
        entries = sorted(Canon(project.tree, project.config).entries, key=lambda entry: entry.value("added"))
    print(f"{len(entries)} entries after {len(commits)} steps, oldest first\n")
    for number, entry in enumerate(entries, 1):
        print(f"{number}. (merged {entry.value('added')}) {shown(entry)}\n")
    numbers = {entry.id: f"entry {number}" for number, entry in enumerate(entries, 1)}
    named = {id: f'"{title}" ({numbers.get(id, "not in the canon")})' for id, title in titles.items()}
    print("Questioned on the way:\n")
    for date, change in questions:
        others = [named.get(id, id) for id in (change.get("replaces"), *change.get("related", ())) if id]
        if others or change["op"] == "retire" or "it contradicts" in change["reason"]:
            print(f"- {date} {change['op']} {named[change['id']]}, beside {'; '.join(others) or change['reason']}")


if __name__ == "__main__":
    main()
