"""How often search puts the right memory in its first five hits, beside grep.

    python benchmarks/retrieval.py CORPUS [--part tuning] [--misses]

CORPUS holds one folder a repository, and is copied first. Each line of questions.jsonl is a model-written question
about a memory that was drawn at random from the corpus's kept, labelled lines. A hit, or a line from grep, is right
when it lies in the memory that holds the labelled line, or in a word-for-word copy of that memory. Questions are put to
their own repository, and again to all the notes pooled in one.

Search was tuned on the part `tuning` alone. `held-out` was written with it, before the lists of related words and by
their author. `later` was written after search was fixed, about other memories. A question is in its note's language.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memdraft.project import open_project
from memdraft.reading import read_notes
from memdraft.recall.search import Filters, search_document
from memdraft.recall.terms import STOP

TOP = 5
PARTS = ("tuning", "held-out", "later")
Place = tuple[str, int]


class Question(NamedTuple):
    question: str
    repo: str
    path: str
    line: int
    part: str


class Ask(NamedTuple):
    root: Path
    text: str
    path: str
    line: int


def by_search(ask: Ask) -> bool:
    hits = search_document(open_project(ask.root), ask.text, Filters(), TOP)["hits"]
    return holds(ask, [(hit["path"], hit["lines"][0]) for hit in hits])


def grep(root: Path, word: str) -> list[Place]:
    folders = [name for name in (".agent-memory", ".cursor", ".github", ".claude") if (root / name).exists()]
    done = subprocess.run(["grep", "-rinFZ", "-e", word, *folders], cwd=root, capture_output=True, check=False)
    found = re.findall(r"(?m)^(.*)\0(\d+):", done.stdout.decode("utf-8", "replace"))
    return sorted((path, int(line)) for path, line in found)


def lines_by_word(ask: Ask) -> list[list[Place]]:
    words = dict.fromkeys(re.findall(r"\w+", ask.text.lower()))
    return [grep(ask.root, word) for word in words if word not in STOP]


def by_rarest_word(ask: Ask) -> bool:
    """grep for the question's rarest word that occurs at all."""
    return holds(ask, min(filter(None, lines_by_word(ask)), key=len, default=[]))


def by_most_words(ask: Ask) -> bool:
    """grep for each word, and sort the lines by how many they hold."""
    counts = Counter(place for places in lines_by_word(ask) for place in places)
    return holds(ask, sorted(counts, key=lambda place: (-counts[place], place)))


def holds(ask: Ask, places: list[Place]) -> bool:
    ids = memory_ids(ask.root)
    wanted = ids.get((ask.path, ask.line))
    return any(place == (ask.path, ask.line) or (wanted and ids.get(place) == wanted) for place in places[:TOP])


@cache
def memory_ids(root: Path) -> dict[Place, str]:
    spans = ((item.candidate, item.origin.lines or (0, 0)) for item in read_notes(open_project(root)).memories)
    return {(memory.raw_path, line): memory.id for memory, (first, last) in spans for line in range(first, last + 1)}


def lay_out(corpus: Path, work: Path) -> None:
    for repo in sorted(path for path in corpus.iterdir() if path.is_dir()):
        for file in (path for path in repo.rglob("*") if path.is_file()):
            name = file.relative_to(repo).as_posix()
            for target in (work / repo.name / name, work / "pooled" / pooled_path(repo.name, name)):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)


def pooled_path(repo: str, path: str) -> str:
    return f".agent-memory/{repo}/{path}"


METHODS: dict[str, Callable[[Ask], bool]] = {
    "memdraft search": by_search,
    "grep, rarest word": by_rarest_word,
    "grep, most words": by_most_words,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=PARTS)
    parser.add_argument("--misses", action="store_true", help="list what search missed in its own repository")
    options = parser.parse_args()
    lines = Path(__file__).with_name("questions.jsonl").read_text("utf-8").splitlines()
    questions = [q for q in (Question(**json.loads(line)) for line in lines) if options.part in (None, q.part)]
    with tempfile.TemporaryDirectory() as folder:
        lay_out(options.corpus, work := Path(folder).resolve())
        own = [Ask(work / q.repo, q.question, q.path, q.line) for q in questions]
        pooled = [Ask(work / "pooled", q.question, pooled_path(q.repo, q.path), q.line) for q in questions]
        for setting, asks in (("own repository", own), ("pooled", pooled)):
            for name, method in METHODS.items():
                report(f"{setting}: {name}", questions, list(map(method, asks)))
        for ask in own if options.misses else ():
            if not by_search(ask):
                print(f"{ask.root.name}/{ask.path}:{ask.line}: {ask.text}")


def report(label: str, questions: list[Question], found: list[bool]) -> None:
    pairs = list(zip(questions, found, strict=True))
    parts = {part: [ok for question, ok in pairs if question.part == part] for part in PARTS} | {"all": found}
    shares = (f"{name} {sum(oks)}/{len(oks)} ({sum(oks) / len(oks):.0%})" for name, oks in parts.items() if oks)
    print(f"{label:36}", "   ".join(shares))


if __name__ == "__main__":
    main()
