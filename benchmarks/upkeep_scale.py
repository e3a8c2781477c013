"""Measure the CPU time of `status` and the other upkeep commands on generated canons of two sizes."""

import random
import resource
import string
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (1250, 5000)
PER_NOTE = 50
MEMDRAFT = (sys.executable, "-m", "memdraft")
GIT = ("git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")


def run(root: Path, *command: str) -> float:
    """Run a command, and return the CPU seconds that it and its children took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=root, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def commit_draft(root: Path, notes: range) -> None:
    """Write these notes, put all their rules into the canon, and commit."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(500)]
    for note in notes:
        chance.seed(note)
        rules = [
            f"- Module `part_{note}_{n}` must call `setup_{note}_{n}()` before {' '.join(chance.sample(words, 5))}.\n"
            for n in range(PER_NOTE)
        ]
        (root / f".agent-memory/note-{note}.md").write_text("---\nkind: convention\n---\n" + "".join(rules))
    for command in ((*MEMDRAFT, "promote", "--all"), (*MEMDRAFT, "apply"), (*GIT, "add", "-A")):
        run(root, *command)
    run(root, *GIT, "commit", "-m", "Draft")


def measure(root: Path, size: int) -> dict[str, float]:
    """Return the seconds of each job on a canon of this many entries."""
    (root / ".agent-memory").mkdir()
    run(root, *GIT, "init", "-b", "main")
    commit_draft(root, range(size // PER_NOTE))
    seconds = {"status": run(root, *MEMDRAFT, "status")}
    seconds["merge"] = run(root, *MEMDRAFT, "merge", "facts.md:5", "facts.md:9")
    for note, branch in enumerate(("ours", "theirs"), size):
        run(root, *GIT, "checkout", "-b", branch, "main")
        commit_draft(root, range(note, note + 1))
    seconds["git merge"] = run(root, *GIT, "merge", "--no-edit", "ours")
    run(root, *GIT, "rm", "-r", "workspace")
    seconds["restore --missing"] = run(root, *MEMDRAFT, "restore", "--missing", "--apply")
    return seconds


if __name__ == "__main__":
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            print(size, ", ".join(f"{job} {time:.1f} s" for job, time in measure(Path(folder), size).items()))
