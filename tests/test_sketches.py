"""Hold every later matcher to the sketches that are in users' ledgers.

Version 0.1 made fixtures/sketches_v1.jsonl from model-written pairs: a text, its sketch, another
text, and the verdict on that one against the sketch. Never regenerate it. If a test here fails, read
the docstring of `memdraft.similarity` for a way to make the change that keeps sketches whole.
"""

import hashlib
import json
from pathlib import Path

import pytest

from helpers import LEDGER
from memdraft.similarity import Index, compare, from_sketch, lexicon, signature, to_sketch
from memdraft.similarity.v1 import word_lists

FIXTURE = Path(__file__).parent / "fixtures" / "sketches_v1.jsonl"
GOLDEN = [json.loads(line) for line in FIXTURE.read_text("utf-8").splitlines()]
REPORTS = "Always keep generated reports in the output directory."


def sign(line):
    context, _, text = line.replace("\\n", "\n").rpartition(" :: ")
    return signature(text, context)


def against_sketch(sketch, text):
    """Return the verdicts on a text that an index of one stored sketch gives."""
    index = Index()
    index.add(from_sketch(sketch), None)
    return [verdict for verdict, _ in index.matches(signature(text))]


@pytest.fixture
def teach(monkeypatch):
    """Add to the lexicon for one test."""

    def add(**lists):
        for name, words in lists.items():
            monkeypatch.setattr(lexicon, name, f"{getattr(lexicon, name)}\n{words}")
        lexicon._meanings.cache_clear()

    yield add
    lexicon._meanings.cache_clear()


def test_the_word_lists_of_version_1_are_frozen():
    lists = sorted((name, words) for name, words in vars(word_lists).items() if name.isupper())
    digest = hashlib.sha256(ascii(lists).encode()).hexdigest()
    assert digest == "5cc5f78fd29d8292b942df5a657d5f5b6702af487dab2c5e7938e3e2129d0b6c", "edit lexicon.py instead"


@pytest.mark.parametrize("grown", [False, True])
def test_released_sketches_keep_their_meaning(grown, teach):
    if grown:
        teach(MORE_SYNONYMS="drawer folder directory\nqueue backlog\ntest trial", MORE_FILLERS="honestly")
    for row in GOLDEN:
        stored = from_sketch(row["sketch"])
        assert to_sketch(sign(row["text"])) == to_sketch(stored) == row["sketch"], row
        assert compare(stored, sign(row["text"])) == "same", row
        verdict = compare(stored, sign(row["other"]))
        # A later matcher may find more, but may neither lose a verdict nor turn one round.
        assert verdict == row["verdict"] or row["verdict"] is None, row


@pytest.mark.parametrize("group", ["folder zarf", "zarf folder", "zarf blorp\nblorp dir"])
def test_a_new_synonym_reaches_an_old_sketch_in_any_order(group, teach):
    sketch, reworded = to_sketch(signature(REPORTS)), REPORTS.replace("directory", "zarfs")
    assert against_sketch(sketch, reworded) == []
    teach(MORE_SYNONYMS=group)
    assert against_sketch(sketch, reworded) == ["same"]
    assert against_sketch(sketch, REPORTS.replace("directory", "folder")) == ["same"]
    assert against_sketch(sketch, REPORTS.replace("directory", "`zarf`")) == []


def test_new_opposites_and_fillers_reach_an_old_sketch(teach):
    sketch = to_sketch(signature("Sort the invoices zig."))
    texts = ("Sort the invoices zag.", "Sort the zorply blorp invoices zig.")
    assert [against_sketch(sketch, text) for text in texts] == [[], []]
    teach(MORE_OPPOSITES="zig zag", MORE_FILLERS="zorply blorp")
    assert [against_sketch(sketch, text) for text in texts] == [["conflict"], ["same"]]


def test_a_rejection_that_the_release_stored_keeps_a_rewording_out(repo):
    row = GOLDEN[-1]
    repo.note(f"# Conventions\n\n- {row['other']}\n")
    assert repo.outcomes("--all") != {row["other"]: "rejected"}
    answer = {"id": "reports", "state": "rejected", "sketch": row["sketch"]}
    repo.write(LEDGER, f'{{"version": 1}}\n{json.dumps(answer)}\n')
    assert repo.outcomes("--all") == {row["other"]: "rejected"}


@pytest.mark.parametrize(
    ("sketch", "cure"),
    [
        ("2:AAAA", "Upgrade memdraft."),
        (GOLDEN[0]["sketch"][:-5], "Restore the line from git"),
        ("1:é", "Restore the line from git"),
        ("words", "Restore the line from git"),
    ],
)
def test_check_reports_a_sketch_that_it_cannot_read(repo, sketch, cure):
    rows = [{"version": 1}, {"id": "a", "state": "rejected", "sketch": GOLDEN[0]["sketch"]}]
    rows.append({"id": "b", "state": "rejected"})
    sound = "".join(json.dumps(row) + "\r\n" for row in rows)
    repo.note(f"- {REPORTS}\n")
    repo.write(LEDGER, sound.encode())
    repo.run("check")
    repo.write(LEDGER, (sound + "\n" + json.dumps({"id": "c", "state": "rejected", "sketch": sketch})).encode())
    (line,) = [line for line in repo.run("check", code=1).output.splitlines() if "sketch" in line]
    assert f"{LEDGER}:5: error: this sketch" in line and cure in line
