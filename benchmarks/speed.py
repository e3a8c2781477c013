"""Time memdraft's commands as whole processes, and print each as a ratio to its baseline. Needs Linux or macOS.

python benchmarks/speed.py [--corpus FOLDER] [--tables real,small,large,growth] [--beside OTHER/bin/memdraft]

The `real` table needs a corpus, with a folder of notes for each repository, such as `train` in what
training/fetch.py writes. The others use generated notes. Ratios that miss their goals are in bold.
"""

import argparse
import compileall
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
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
QUICK_RUNS, SLOW_RUNS = 15, 3
REAL_GOALS = {30: (2, 3, 2), 450: (3.5, 6, 2)}
"""By the number of notes: the goals with nothing changed, with one note changed, and with no cache."""
EDITS = itertools.count()


class Cost(NamedTuple):
    """Holds what one process took."""

    seconds: float
    megabytes: float


def run(command: list[str], root: Path) -> Cost:
    """Run a command to its end, and stop the benchmark if it fails."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed in {root}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


class Subject(NamedTuple):
    """Pairs an installed memdraft with a repository of its own, since two versions cannot share a cache."""

    program: str
    root: Path

    def command(self, *arguments: str) -> Cost:
        """Run one command."""
        return run([self.program, *arguments], self.root)

    def unchanged(self) -> Cost:
        """Run `promote` as things are."""
        return self.command("promote")

    def one_changed(self) -> Cost:
        """Add a new rule to one note, and run `promote`."""
        with open(min(self.root.glob(".agent-memory/*/*.md")), "a", encoding="utf-8") as note:
            note.write(f"\n- Never share `cursor_{next(EDITS)}` between two workers.\n")
        return self.command("promote")

    def cold(self) -> Cost:
        """Delete the cache, and run `promote`."""
        shutil.rmtree(self.root / ".memdraft/cache", ignore_errors=True)
        return self.command("promote")


def subjects_for(root: Path, programs: Sequence[str]) -> list[Subject]:
    """Give each program a copy of a repository."""
    copies = [shutil.copytree(root, f"{root}-{number}") for number in range(1, len(programs))]
    return list(map(Subject, programs, [root, *map(Path, copies)]))


def duration(seconds: float) -> str:
    """Word a time."""
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def ratio_cell(ratio: float, goal: float) -> str:
    """Word a ratio, in bold if it misses its goal."""
    return f"{ratio:.2f}" if ratio <= goal else f"**{ratio:.2f}**"


def timed(
    work: str,
    subjects: Sequence[Subject],
    measure: Callable[[Subject], Cost],
    goal: float,
    baseline: str = "import",
    runs: int = QUICK_RUNS,
) -> str:
    """Return one row. The baseline and the programs take turns, to meet the same machine, and the best runs count."""
    command = CLICK if baseline == "import" else [sys.executable, "-c", PARSE]
    turns = [(run(command, subjects[0].root), *map(measure, subjects)) for _ in range(runs)]
    base, own, *others = map(min, zip(*turns, strict=True))
    memory = f", {own.megabytes:.0f} MB" if own.megabytes > 200 else ""
    cells = [work, duration(own.seconds) + memory, f"{baseline}, {duration(base.seconds)}"]
    cells += [ratio_cell(own.seconds / base.seconds, goal), f"{goal:.3g}"]
    cells += [f"{other.seconds / base.seconds:.2f}" for other in others]
    return f"| {' | '.join(cells)} |"


def git(root: Path, *arguments: str) -> None:
    """Run git under a fixed identity."""
    run(["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", *arguments], root)


def real_repository(root: Path, corpus: Path, count: int) -> Path:
    """Commit a seeded sample of a corpus's notes to a new repository."""
    notes = sorted(path for path in corpus.glob("*/.*/**/*.md*") if path.is_file())
    if len(notes) < count:
        sys.exit(f"{corpus} holds {len(notes)} notes, and {count} are needed")
    for note in random.Random(0).sample(notes, count):
        owner, _, *below = note.relative_to(corpus).parts
        folder = ".cursor/rules" if note.suffix == ".mdc" else ".agent-memory"
        (copy := root / folder / owner / "-".join(below)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(note, copy)
    git(root, "init", "-q")
    git(root, "add", "-Af")
    git(root, "commit", "-qm", "Add notes")
    return root


def repository(root: Path, notes: int, entries: int = 0, rejected: int = 0) -> Path:
    """Make a repository of generated notes. Its canon and ledger are memdraft's own work, on other notes."""
    root.mkdir(parents=True)
    git(root, "init", "-q")
    for count, seed in ((rejected, 1), (entries, 2)):
        if count:
            shutil.rmtree(root / "workspace", ignore_errors=True)
            write_notes(root, count // 5 + 5, seed)
            settings = {"promote": {"limit": count, "minConfidence": 0}}
            (root / "memdraft.json").write_text(json.dumps(settings))
            run([MEMDRAFT, "promote"], root)
            run([MEMDRAFT, "apply"], root)
            for folder in (".agent-memory", ".cursor"):
                shutil.rmtree(root / folder)
            (root / "memdraft.json").unlink()
    write_notes(root, notes)
    return root


def real_rows(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    """Yield the rows for real notes."""
    for count, (unchanged, one_changed, cold) in REAL_GOALS.items():
        subjects = subjects_for(real_repository(scratch / f"real-{count}", options.corpus, count), options.programs)
        runs = QUICK_RUNS if count < 100 else SLOW_RUNS
        yield timed(f"{count} notes, no cache", subjects, Subject.cold, cold, "parse", runs)
        yield timed(f"{count} notes, nothing changed", subjects, Subject.unchanged, unchanged)
        yield timed(f"{count} notes, one changed", subjects, Subject.one_changed, one_changed)


def small_rows(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    """Yield the rows for 30 generated notes."""
    subjects = subjects_for(repository(scratch / "small", 30), options.programs)
    yield timed("`--help`", subjects, lambda subject: subject.command("--help"), 1.5)
    yield timed("`promote`, 30 notes, no cache", subjects, Subject.cold, 4)
    yield timed("`promote`, 30 notes, cached", subjects, Subject.unchanged, 2.5)
    yield timed("`brief`, 30 notes, cached", subjects, lambda subject: subject.command("brief"), 2.5)


def large_rows(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    """Yield the rows for many generated notes, beside a canon of half as many entries."""
    notes = options.notes
    subjects = subjects_for(repository(scratch / "large", notes, notes // 2), options.programs)
    work = f"`promote`, {notes:,} notes, {notes // 2:,} entries, no cache"
    yield timed(work, subjects, Subject.cold, 2, "parse", runs=1)
    yield timed("the same after one note changed", subjects, Subject.one_changed, 1 / 6, "parse", runs=1)
    yield timed("the same with nothing changed", subjects, Subject.unchanged, 1 / 6, "parse", runs=1)
    query = "stale invoice cache"
    yield timed("`search` over that, index warm", subjects, lambda subject: subject.command("search", query), 3)


def growth_rows(scratch: Path, options: argparse.Namespace) -> Iterator[str]:
    """Yield how a run without a cache grows with ten times the notes, the canon and the ledger."""
    notes = options.notes
    for name, sizes in (("notes", (notes, 0, 0)), ("canon", (30, notes // 2, 0)), ("ledger", (30, 1, notes // 2))):
        tenth = [size // 10 if size == max(sizes) else size for size in sizes]
        one = Subject(MEMDRAFT, repository(scratch / f"{name}-tenth", *tenth)).cold()
        ten = Subject(MEMDRAFT, repository(scratch / name, *sizes)).cold()
        time_cell, memory_cell = (ratio_cell(more / less, 12) for more, less in zip(ten, one, strict=True))
        yield f"| {name}, from {max(tenth):,} | {time_cell} | {memory_cell} | 12 |"


TABLES = {"real": real_rows, "small": small_rows, "large": large_rows, "growth": growth_rows}


def main() -> None:
    """Print the chosen tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", type=Path, help="real notes, for the table `real`")
    parser.add_argument("--tables", help="which tables to print; by default all that can be")
    parser.add_argument("--notes", type=int, default=10_000, help="the size of `large` and `growth`")
    parser.add_argument("--beside", help="another memdraft to time in the same run, such as an earlier release")
    parser.add_argument("--keep", type=Path, help="a new folder to keep the repositories in, for profiling")
    options = parser.parse_args()
    options.programs = [MEMDRAFT, *([os.path.abspath(options.beside)] if options.beside else [])]
    possible = [name for name in TABLES if options.corpus or name != "real"]
    chosen = options.tables.split(",") if options.tables else possible
    if not set(chosen) <= set(possible):
        parser.error(f"the tables are {', '.join(TABLES)}, and `real` needs --corpus")
    compileall.compile_dir(Path(memdraft.__file__).parent, quiet=1)  # As an installer does.
    timing = ["work", "time", "baseline", "ratio", "goal", *(["beside"] if options.beside else [])]
    with tempfile.TemporaryDirectory() as temporary:
        for name in chosen:
            columns = ["ten times the", "time", "memory", "goal"] if name == "growth" else timing
            print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
            for line in TABLES[name](options.keep or Path(temporary), options):
                print(line, flush=True)


if __name__ == "__main__":
    main()
