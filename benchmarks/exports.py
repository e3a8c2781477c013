"""Check that exports settle: `python benchmarks/exports.py REPOSITORY...`.

In a copy of each repository, with every target on, this runs `promote --all`, `apply`, `export` and `promote --all`.
The copy has settled if `export` has nothing left to write, and the second draft is empty and reads the same memories.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from click.testing import CliRunner

from memdraft.cli import main
from memdraft.config import CONFIG_FILES
from memdraft.config.options import EXPORT_TARGETS


def run(root: Path, *arguments: str) -> Any:
    """Run a command, and return its JSON."""
    return json.loads(CliRunner().invoke(main, ["-C", str(root), *arguments, "--json"]).stdout)


def measure(root: Path) -> Counter[str]:
    """Return whether one copy settles, and how many entries and exported files it has."""
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    for name in CONFIG_FILES:
        (root / name).unlink(missing_ok=True)
    (root / "memdraft.json").write_text(json.dumps({"export": {"targets": EXPORT_TARGETS}}))
    first = run(root, "promote", "--all")
    run(root, "apply")
    exported, second = run(root, "export"), run(root, "promote", "--all")
    in_step = exported["ok"] and not exported["written"] and not exported["removed"]
    at_rest = not second["changes"] and len(second["classifications"]) == len(first["classifications"])
    files = sum(len(target["files"]) for target in exported["targets"])
    return Counter(repositories=1, settled=int(in_step and at_rest), entries=len(first["changes"]), files=files)


if __name__ == "__main__":
    total: Counter[str] = Counter()
    for source in filter(Path.is_dir, map(Path, sys.argv[1:])):
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(source, Path(folder, source.name), copy_function=shutil.copyfile)
            for path in (copy, *copy.rglob("*/")):
                path.chmod(0o755)
            counts = measure(copy)
        total += counts
        if not counts["settled"]:
            print(f"{source} does not settle")
    print(", ".join(f"{count} {name}" for name, count in total.items()))
