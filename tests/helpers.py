"""A real temporary git repository, and memdraft's commands run in it."""

import json
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

from click.testing import CliRunner

from memdraft.cli import main

TODAY = "2026-03-20"
CHECKOUT = Path(__file__).resolve().parents[1]
FACTS = "workspace/memory/canon/facts.md"
FAILURES = "workspace/memory/canon/failures.md"
LEDGER = ".memdraft/ledger.jsonl"
MEMDRAFT = [sys.executable, "-m", "memdraft"]

CANDIDATE = {
    "schemaVersion": 1,
    "id": "abort",
    "source": "manual",
    "fact": "Auth handlers must forward AbortSignal.",
    "suggestedType": "project",
    "confidence": 0.7,
    "references": [],
}


def distinct_rules(count):
    """Rules that neither repeat nor contradict each other."""
    return [f"Module `part_{n}` must call `setup_{n}()` before `run_{n}()`." for n in range(count)]


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root):
        Path(root).mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q", "-b", "main")
        return repo

    def write(self, path, content):
        """Text is dedented, and loses a leading newline; bytes are written as they are."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return file

    def note(self, content, name="notes.md"):
        return self.write(f".agent-memory/{name}", content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def files(self, *skip):
        """Every file's bytes, outside .git and the folders in `skip`."""
        paths = {path.relative_to(self.root).as_posix(): path for path in self.root.rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in paths.items() if not name.startswith((".git/", *skip))}

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def run(self, *arguments, code=0, input=None, today=None):
        """Run a command in this process. The result has `stdout`, `stderr` and `output`, which is both."""
        env = {"MEMDRAFT_DEBUG": None, **({"MEMDRAFT_TODAY": today} if today else {})}
        result = CliRunner().invoke(main, ["-C", str(self.root), *map(str, arguments)], input=input, env=env)
        assert "a fault of its own" not in result.output, "run the command with MEMDRAFT_DEBUG=1 to see the traceback"
        assert result.exit_code in (code if isinstance(code, tuple) else (code,)), result.output or result.exception
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def spawn(self, *arguments, **options):
        """Run a command as a process of its own."""
        return subprocess.run([*MEMDRAFT, *arguments], cwd=self.root, capture_output=True, **options)

    def outcomes(self, *arguments, **options):
        """Each memory's outcome under `promote --dry-run`, by its fact."""
        rows = self.json("promote", "--dry-run", *arguments, **options)["classifications"]
        return {row["candidate"]["fact"]: row["outcome"] for row in rows}

    def merge_all(self, **options):
        """Put every kept memory into the canon."""
        self.run("promote", "--all", **options)
        return self.run("apply", **options)


def doc_commands(page):
    """The arguments of each `memdraft ...` line in the sh fences of a page, such as "docs/agents.md"."""
    fences = re.findall(r"(?ms)^```sh\n(.*?)^```", (CHECKOUT / page).read_text("utf-8"))
    lines = "".join(fences).replace("\\\n", " ").split("\n")
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("memdraft ")]
