import itertools
import marshal
import os
import random
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from memdraft.memo import open_memo
from memdraft.model import Candidate, Classification, Origin
from memdraft.similarity import Index, Signature, compare, from_sketch, overlap, signature, to_sketch

ROOT = Path(__file__).parent.parent
BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "pairs.py"))
PAIRS = {path.name: BENCHMARK["load"](path) for path in sorted((ROOT / "tests" / "fixtures").glob("pairs*.txt"))}
LINES = list(dict.fromkeys(line for pairs in PAIRS.values() for _, *lines in pairs for line in lines))
RECORD = (
    "The nightly export failed because the worker ran out of connections while streaming invoices to the warehouse. "
    "Each batch opened a cursor and left it dangling whenever the upload raised a transient network exception. "
    "Release the cursor in a `finally` block, cap the pool at 20, and alert the billing channel on saturation. "
    "Dashboards show queue depth, latency percentiles and retry counts for every tenant."
)


def verdict(a, b):
    return compare(signature(a), signature(b))


def mutants(count):
    """Fixture lines with a word dropped, borrowed or moved, and now and then several lines in one."""
    chance = random.Random(7)
    for _ in range(count):
        words = " ".join(chance.sample(LINES, chance.choice((1, 1, 1, 6)))).split()
        yield " ".join(words)
        words.insert(chance.randrange(len(words)), chance.choice(chance.choice((words, chance.choice(LINES).split()))))
        del words[chance.randrange(len(words))]
        yield " ".join(words)


def run_python(code, seed="0"):
    env = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT / "pipeline")}
    return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True).stdout


def outcomes(name):
    labels = [label for label, _, _ in PAIRS[name]]
    return Counter(labels), Counter(zip(labels, BENCHMARK["judge"](PAIRS[name]), strict=True))


@pytest.mark.parametrize(
    ("name", "same", "conflict"),
    [
        ("pairs.txt", 0.9, 0.9),
        ("pairs_hard.txt", 0.9, 0.9),
        ("pairs_more.txt", 0.75, 0.85),
        ("pairs_sealed.txt", 0.6, 0.75),
    ],
)
def test_most_rewordings_and_contradictions_are_found(name, same, conflict):
    totals, counts = outcomes(name)
    assert counts["same", "same"] >= same * totals["same"]
    assert counts["conflict", "conflict"] >= conflict * totals["conflict"]


@pytest.mark.parametrize("name", PAIRS)
def test_contradictions_and_look_alikes_are_not_merged(name):
    totals, counts = outcomes(name)
    assert counts["conflict", "same"] == 0
    assert counts["different", "same"] <= 0.02 * totals["different"]
    assert counts["different", "conflict"] == 0


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Use pnpm, not npm", "Use npm", "conflict"),
        ("the limit is 30 s", "the limit is 60 s", "conflict"),
        ("the limit is 30 s", "The limit is 30 seconds.", "same"),
        ("Never use globals", "Avoid globals", "same"),
        ("use `X` for dates", "use `Y` for money", None),
        ("Call `remove` on shutdown", "Call `delete` on shutdown", None),
        ("Replace `Foo` with `Bar`", "Replace `Bar` with `Foo`", None),
        ("The deploy is blocked by the migration", "The migration is blocked by the deploy", None),
        ("Move logic out of controllers", "Do not move logic out of controllers", None),
        ("Enable tracing in tests", "Do not disable tracing in tests", None),
        ("The parser uses the lexer", "The lexer uses the parser", None),
        ("Convert dates to strings", "Convert strings to dates", None),
        ("In tests, the loader calls the parser", "The parser calls the loader in tests", None),
        ("The loader calls the parser", "The parser is called by the loader", "same"),
        ("The loader calls the parser", "The loader is called by the parser", None),
        ("Never deploy without approval", "Deploy without approval", "conflict"),
        ("Never deploy without approval", "Deploy with approval", "same"),
        ("Tests fail without Docker", "Tests fail with Docker", None),
        ("Store avatars in `media`", "Avatars are stored in `uploads`", "conflict"),
        ("Keep secrets in the vault", "Keep secrets in mind", None),
        (
            "Defined the new retry hook in `a.py` for jobs that are late",
            "Defined the new retry hook in `b.py` for jobs that are late",
            None,
        ),
        ("The export job retries failed uploads 3 times", "The export job retries failed video uploads 5 times", None),
        ("Log the signed session token id", "Never log the signed session token id during replays", None),
        ("🚀", "🚀", "same"),
        ("🚀", "🐛", None),
        ("", "", None),
    ],
)
def test_verdict(a, b, expected):
    assert verdict(a, b) == expected


@pytest.mark.parametrize(
    "template",
    [
        "Service {} must retry failed calls.",
        "Gizmo {} caches results.",
        "Never deploy gadget {} on Fridays.",
        "Use worker-{} for video jobs.",
        "Store events in `queue_{}`.",
        "Rule {}: never log tokens.",
        "**Rule {}**: never log tokens.",
    ],
)
def test_a_number_that_names_a_thing_makes_two_memories(template):
    assert verdict(template.format(3), template.format(12)) is None


@pytest.mark.parametrize("template", ["Keep {} backups.", "Spawn {} workers.", "Listen on port {}.", "Target Java {}."])
def test_a_number_that_measures_makes_a_conflict(template):
    assert verdict(template.format(3), template.format(12)) == "conflict"


def test_the_heading_is_part_of_the_memory():
    redis = signature("needs a restart after an upgrade", "Redis")
    assert compare(redis, signature("needs a restart after an upgrade", "Postgres")) is None
    assert compare(redis, signature("Redis needs a restart after an upgrade")) == "same"


def test_overlap_tells_an_edit_from_a_new_memory():
    sig = signature("Retry failed uploads three times")
    assert overlap(sig, sig) == 1
    assert overlap(sig, signature("Retry failed uploads five times")) > 0.7
    assert overlap(sig, signature("Indent with tabs")) == overlap(signature(""), signature("")) == 0


def test_comparison_is_symmetric():
    sigs = [signature(text) for text in mutants(1000)]
    for a, b in itertools.pairwise(sigs):
        for left in (a, from_sketch(to_sketch(a))):
            assert compare(left, b) == compare(b, left)
            assert 0 <= overlap(left, b) == overlap(b, left) <= 1


def test_signatures_survive_marshal_and_hold_no_words():
    sig = signature("Rotate the zanzibar certificate", "Kubernetes")
    assert Signature(*marshal.loads(marshal.dumps(tuple(sig)))) == sig
    assert b"zanzibar" not in marshal.dumps(tuple(sig))


def test_a_signature_comes_out_of_the_memo_with_its_names(tmp_path):
    memory = Classification(Candidate("id", "manual", RECORD), Origin(), "trap", "", 0.5, 0.5)
    for _ in range(2):
        with open_memo(tmp_path, store=True):
            assert memory.signature._asdict() == signature(RECORD)._asdict()
        assert (tmp_path / ".memdraft/cache/memo").exists()


def test_sketches_round_trip():
    for text in mutants(300):
        sig = signature(text)
        sketch = to_sketch(sig)
        assert sketch.isascii() and len(sketch) <= 202
        assert to_sketch(from_sketch(sketch)) == sketch
        assert compare(from_sketch(sketch), sig) == "same"


def test_the_sketch_of_a_long_record_knows_a_rewording_from_a_correction():
    index = Index()
    index.add(from_sketch(to_sketch(signature(RECORD))), "rejected")
    assert index.matches(signature(RECORD.replace("because", "since").replace("show", "display") + " Thanks."))
    for old, new in (("20", "50"), ("`finally`", "`catch`"), ("Release", "Never release")):
        assert not index.matches(signature(RECORD.replace(old, new)))


def test_stored_sketches_keep_their_meaning():
    """If this fails, the ledgers that people have committed lose their meaning: see test_sketches.py."""
    sketch = to_sketch(signature("Use pnpm, not npm: installs time out after 30 s.", "Tooling"))
    assert sketch == "1:AAAAPcY3gRECUVSpQjcRBKlUlSHWEQAmhk1FlhEACa0yS/IQAAk1BIvJEgmJ"


@pytest.mark.parametrize("sketch", ["", "1:", "2:AAAA", "1:AA==", "1:AAAAAAA=", "1:é", "1:AAAB", "1:" + "A" * 400])
def test_a_malformed_sketch_is_refused(sketch):
    with pytest.raises(ValueError, match="sketch"):
        from_sketch(sketch)


def test_the_index_finds_what_compare_finds():
    sigs = [signature(text) for text in (*LINES[::2], *mutants(100))]
    index, expected, found = Index(), set(), set()
    for number, sig in enumerate(sigs):
        expected |= {(number, other, kind) for other in range(number) if (kind := compare(sig, sigs[other]))}
        found |= {(number, other, kind) for kind, other in index.matches(sig)}
        index.add(sig, number)
    assert found <= expected
    assert len(found) >= 0.98 * len(expected)


def test_matches_come_closest_first():
    index = Index()
    for text in ("Never pin build images", "Pin the base build images", "Pin build images", "Indent with tabs"):
        index.add(signature(text), text)
    assert index.matches(signature("Always pin build images.")) == [
        ("same", "Pin build images"),
        ("conflict", "Never pin build images"),
        ("same", "Pin the base build images"),
    ]


def test_a_shared_template_costs_few_comparisons_and_hides_nothing(monkeypatch):
    index, compared = Index(), []
    for number in range(9000):
        index.add(signature(f"The billing worker retries exports of `table_{number}` with backoff."), number)
    monkeypatch.setattr("memdraft.similarity.index.compare", lambda a, b: compared.append(b) or compare(a, b))
    for number in (5, 8900):
        sig = signature(f"Exports of `table_{number}` are retried by the billing worker with a gentle backoff.")
        assert index.matches(sig) == [("same", number)]
    assert len(compared) <= 48


@pytest.mark.parametrize("unit", [*"`*/.-_9aé不\ud800\0", "not ", "a-", "1,000", "1.", "**a ", "`a` ", "no, and "])
def test_hostile_text_gives_a_signature(unit):
    text = (unit * 8000)[:8000]
    assert len(to_sketch(signature(text, text))) <= 202


def test_the_hash_seed_changes_nothing():
    code = f"from memdraft.similarity import signature; print(signature({RECORD!r}))"
    assert run_python(code, "1") == run_python(code, "2")


def test_importing_does_not_build_the_vocabulary():
    code = "import sys, memdraft.similarity; print(*sys.modules)"
    assert "memdraft.similarity.v1.vocabulary" not in run_python(code)
