"""Time memdraft's commands as whole processes, and print each as a ratio to its baseline. Needs Linux or macOS.

python benchmarks/speed.py [--notes 10000] [--small-only] [--keep FOLDER]
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import memdraft
from notes import write_notes

MEMDRAFT = str(Path(sys.executable).with_name("memdraft"))
CLICK = [sys.executable, "-c", "import click"]
PARSE = """
import pathlib, markdown_it
parser = markdown_it.MarkdownIt("commonmark").enable("table")
for folder in (".agent-memory", ".cursor"):
    for path in pathlib.Path(folder).rglob("*.md*"):
        parser.parse(path.read_text("utf-8"))
"""
QUICK_RUNS = 21


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str], root: Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed in {root}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def cold(root: Path) -> Cost:
    shutil.rmtree(root / ".memdraft/cache", ignore_errors=True)
    return run([MEMDRAFT, "promote"], root)


def row(work: str, measured: str, ratio: float, goal: float, holds: bool = True) -> str:
    return f"| {work} | {measured} | {ratio:.2f} | {goal:.3g} | {'yes' if ratio <= goal and holds else 'no'} |"


def against_click(work: str, measure: Callable[[], Cost], root: Path, goal: float) -> str:
    """The two take turns, so that both meet the same machine; the best run of each counts."""
    pairs = [(run(CLICK, root).seconds, measure().seconds) for _ in range(QUICK_RUNS)]
    base, seconds = map(min, zip(*pairs, strict=True))
    return row(work, f"{seconds * 1000:.0f} ms; `import click` {base * 1000:.0f} ms", seconds / base, goal)


def repository(root: Path, notes: int, entries: int = 0, rejected: int = 0) -> Path:
    """The canon and the ledger are memdraft's own work, on other notes."""
    root.mkdir(parents=True)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    for count, seed in ((rejected, 1), (entries, 2)):
        if count:
            shutil.rmtree(root / "workspace", ignore_errors=True)
            write_notes(root, count // 5 + 5, seed)
            (root / "memdraft.json").write_text(json.dumps({"promote": {"limit": count}}))
            run([MEMDRAFT, "promote"], root)
            run([MEMDRAFT, "apply"], root)
            for folder in (".agent-memory", ".cursor"):
                shutil.rmtree(root / folder)
            (root / "memdraft.json").unlink()
    write_notes(root, notes)
    return root


def small_rows(scratch: Path) -> Iterator[str]:
    root = repository(scratch / "small", 30)
    yield against_click("`--help`", lambda: run([MEMDRAFT, "--help"], root), root, 1.5)
    yield against_click("`promote`, 30 notes, no cache", lambda: cold(root), root, 4)
    yield against_click("`promote`, 30 notes, cached", lambda: run([MEMDRAFT, "promote"], root), root, 2.5)
    yield against_click("`brief`, 30 notes, cached", lambda: run([MEMDRAFT, "brief"], root), root, 2.5)


def large_rows(scratch: Path, notes: int) -> Iterator[str]:
    root = repository(scratch / "large", notes, notes // 2)
    size = sum(
        path.stat().st_size for folder in (".agent-memory", ".cursor") for path in (root / folder).rglob("*.md*")
    )
    base, first = run([sys.executable, "-c", PARSE], root).seconds, cold(root)
    work = f"`promote`, {notes:,} notes ({size / 1e6:.0f} MB), {notes // 2:,} entries, no cache, under 1 GB"
    measured = f"{first.seconds:.1f} s, {first.megabytes:.0f} MB; parse {base:.1f} s"
    yield row(work, measured, first.seconds / base, 2, first.megabytes < 1000)
    with open(root / ".agent-memory/0/1.md", "a", encoding="utf-8") as note:
        note.write("\n- Never share a cursor between two workers.\n")
    again = run([MEMDRAFT, "promote"], root).seconds
    yield row("the same after one note changed", f"{again:.1f} s", again / base, 1 / 6)
    search = [MEMDRAFT, "search", "stale invoice cache"]
    run(search, root)
    yield against_click("`search` over that, index warm", lambda: run(search, root), root, 3)


def growth_rows(scratch: Path, notes: int) -> Iterator[str]:
    for name, sizes in (("notes", (notes, 0, 0)), ("canon", (30, notes // 2, 0)), ("ledger", (30, 1, notes // 2))):
        tenth = [size // 10 if size == max(sizes) else size for size in sizes]
        one, ten = (cold(repository(scratch / f"{name}-{n}", *s)) for n, s in enumerate((tenth, list(sizes))))
        memory = ten.megabytes / one.megabytes
        measured = f"{one.seconds:.2f} s to {ten.seconds:.2f} s; memory {memory:.1f} times"
        yield row(
            f"ten times the {name} ({max(tenth):,} to {max(sizes):,})",
            measured,
            ten.seconds / one.seconds,
            12,
            memory <= 12,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--small-only", action="store_true", help="only the rows that take seconds")
    parser.add_argument("--keep", type=Path, help="a new folder to keep the repositories in, for profiling")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(memdraft.__file__).parent, quiet=1)  # As an installer does.
    with tempfile.TemporaryDirectory() as temporary:
        scratch = arguments.keep or Path(temporary)
        large = () if arguments.small_only else (large_rows, growth_rows)
        print("| work | measured | ratio | goal | met |\n|---|---|---|---|---|")
        for rows in (small_rows(scratch), *(table(scratch, arguments.notes) for table in large)):
            for line in rows:
                print(line, flush=True)


if __name__ == "__main__":
    main()
