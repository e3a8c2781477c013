"""Measure how often search and the brief bring back the memory that a question or a task needs.

    python benchmarks/retrieval.py CORPUS QUESTIONS [--encoder] [--work FOLDER] [--parts N --part I] [--misses]

CORPUS is a folder that training/fetch.py wrote, and QUESTIONS a file of benchmarks/questions/. Its first line names
the repositories whose notes are pooled into one. Each other line points at a memory, and has a model-written question
or task. A result is right when it overlaps those lines, repeats such a memory word for word, or is the entry that such
a memory became.

Search runs on the notes alone. The brief runs with the default budget, after half of the pool's lessons were merged
and with 100 old status lines in the active context. A lesson is held even if it is cut; the whole ones are counted too.
"""

import argparse
import datetime
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memdraft.api import changes, recall
from memdraft.canon.apply import save_draft
from memdraft.canon.edit import edited_files
from memdraft.canon.store import Canon
from memdraft.planning.promotion import plan_promotion
from memdraft.project import open_project
from memdraft.reading import read_notes
from memdraft.recall.terms import STOP

TOP = 5
TODAY = datetime.date(2026, 12, 1)
Json = dict[str, Any]


class Ask(NamedTuple):
    """Holds a question or a task, and what would answer it."""

    text: str
    path: str
    lines: range
    ids: frozenset[str] = frozenset()

    def is_met(self, path: str, first: int, last: int, id: str | None) -> bool:
        """Tell whether a result is the memory that was asked for."""
        return id in self.ids or (path == self.path and first < self.lines.stop and last >= self.lines.start)


def pool(corpus: Path, repos: Iterable[str], root: Path, encoder: bool) -> None:
    """Put the notes of all the repositories into one, unless an earlier run has."""
    if not root.exists():
        for repo in repos:
            for file in (path for path in (corpus / repo).glob(".*/**/*") if path.is_file()):
                target = root / pooled_path(repo, file.relative_to(corpus / repo).as_posix())
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
        subprocess.run(["git", "init", "-q", str(root)], check=True)
    (root / "memdraft.json").write_text(json.dumps({"semantic": {"enabled": True}} if encoder else {}))


def pooled_path(repo: str, path: str) -> str:
    """Return where a repository's note lies in the pool."""
    return f".agent-memory/{repo}/{path}"


def asks(root: Path, rows: Sequence[Json], field: str) -> list[Ask]:
    """Return the questions or the tasks, each with the ids of the memories on its lines."""
    memories, found = read_notes(open_project(root)).memories, []
    for row in (row for row in rows if field in row):
        ask = Ask(row[field], pooled_path(row["repo"], row["path"]), range(row["lines"][0], row["lines"][1] + 1))
        spans = ((memory.candidate, memory.origin.lines or (0, 0)) for memory in memories)
        ids = [candidate.id for candidate, lines in spans if ask.is_met(candidate.raw_path, *lines, None)]
        found.append(ask._replace(ids=frozenset(ids)))
    return found


def by_search(root: Path, ask: Ask) -> bool:
    """Tell whether the memory is among the first hits."""
    hits = recall.search(open_project(root), ask.text, limit=TOP)["hits"]
    return any(ask.is_met(hit["path"], hit["lines"][0], hit["lines"][1], hit.get("id")) for hit in hits)


def by_grep(lines: Sequence[tuple[str, int, str]], ask: Ask) -> bool:
    """Look for each word as `grep -iF` would, and sort the lines by how many of the words they hold."""
    words = set(re.findall(r"\w+", ask.text.lower())) - STOP
    counts = Counter((path, number) for word in words for path, number, text in lines if word in text)
    best = sorted(counts, key=lambda place: (-counts[place], place))[:TOP]
    return any(ask.is_met(path, number, number, None) for path, number in best)


def note_lines(root: Path) -> list[tuple[str, int, str]]:
    """Return the path, number and lower-case text of every line of the notes."""
    files = sorted(file for file in root.glob(".agent-memory/**/*") if file.is_file())
    texts = ((file.relative_to(root).as_posix(), file.read_text("utf-8", "replace").lower()) for file in files)
    return [(path, number, line) for path, text in texts for number, line in enumerate(text.split("\n"), 1)]


def merge_half(root: Path) -> None:
    """Merge the lessons whose id has an even hash."""
    project = open_project(root)
    memories = read_notes(project).memories
    half = [memory for memory in memories if hashlib.sha256(memory.candidate.id.encode()).digest()[0] % 2 == 0]
    canon = Canon(project.tree, project.config)
    draft = plan_promotion(project, canon, half, None).draft
    save_draft(project, draft, edited_files(canon, draft), "")
    changes.apply(project)


def write_status_lines(root: Path) -> None:
    """Fill the active context with one status line for each of the last 100 days, every fourth without a date."""
    chance, lines = random.Random(1), []
    states = ("is half built", "is waiting for review", "is in progress, tests next", "is blocked on design")
    subjects = ("importer", "login page", "release build", "API client", "settings screen", "database migration")
    for age in range(100, 0, -1):
        stamp = f"[{TODAY - datetime.timedelta(age)} 09:00] " if age % 4 else ""
        lines.append(f"- {stamp}The {chance.choice(subjects)} for ticket {900 - age} {chance.choice(states)}.\n")
    (root / ".agent-memory/active-context.md").write_text("".join(["# Active context\n\n", *lines]))


def in_brief(root: Path, ask: Ask) -> list[str]:
    """Return the texts of the brief's items that are the lesson. A page's bare title is not."""
    sections = recall.brief(open_project(root), ask.text)["sections"]
    items = [item for section in sections for item in section["items"] if not item["text"].endswith(")\n")]
    places = ((item.get("path", ""), item.get("line", 0), item) for item in items)
    return [item["text"] for path, line, item in places if ask.is_met(path, line, line, item.get("id"))]


def report(label: str, asked: Sequence[Ask], found: Sequence[bool], misses: bool = False) -> None:
    """Print one share, and what was missed if that is asked for."""
    print(f"{label:32} {sum(found)}/{len(found)} ({sum(found) / max(len(found), 1):.0%})", flush=True)
    for ask, is_found in zip(asked, found, strict=True):
        if misses and not is_found:
            print(f"  {ask.path}:{ask.lines.start}: {ask.text}")


def measure(options: argparse.Namespace, work: Path) -> None:
    """Lay out the pools, and print the figures."""
    header, *rows = map(json.loads, options.questions.read_text("utf-8").splitlines())
    header["repos"] = header["repos"][options.part - 1 :: options.parts]
    rows = [row for row in rows if row["repo"] in header["repos"]]
    notes, half = work / "notes", work / "half-merged"
    pool(options.corpus, header["repos"], notes, options.encoder)
    questions, tasks = asks(notes, rows, "question"), asks(notes, rows, "task")
    print(f"{len(read_notes(open_project(notes)).memories)} memories of {len(header['repos'])} repositories")
    report("search", questions, [by_search(notes, ask) for ask in questions], options.misses)
    lines = note_lines(notes)
    report("grep", questions, [by_grep(lines, ask) for ask in questions])
    if not half.exists():
        shutil.copytree(notes, half)
        merge_half(half)
        write_status_lines(half)
    pool(options.corpus, header["repos"], half, options.encoder)
    report("search, half merged", questions, [by_search(half, ask) for ask in questions])
    held = [in_brief(half, ask) for ask in tasks]
    report("brief", tasks, list(map(bool, held)), options.misses)
    report("brief, the lesson whole", tasks, [any("[…]" not in text for text in texts) for texts in held])


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--encoder", action="store_true", help="set semantic.enabled")
    parser.add_argument("--work", type=Path, help="keep the pools and their caches in this folder")
    parser.add_argument("--parts", type=int, default=1, help="deal the repositories into this many smaller pools")
    parser.add_argument("--part", type=int, default=1, help="the pool to measure, from 1")
    parser.add_argument("--misses", action="store_true", help="list what was missed")
    options = parser.parse_args()
    os.environ["MEMDRAFT_TODAY"] = TODAY.isoformat()
    with tempfile.TemporaryDirectory() as folder:
        measure(options, (options.work or Path(folder)).resolve())


if __name__ == "__main__":
    main()
