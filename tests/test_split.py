import json
import random
import re
import textwrap
from pathlib import Path

import pytest

CASES = re.findall(
    r"(?ms)^=== ([^\n]+)\n(.*?)^---->\n(.*?)(?=^===|\Z)",
    (Path(__file__).parent / "fixtures/split.txt").read_text("utf-8"),
)


def summary(candidate, origin):
    parts = {"title": origin.get("title"), "fact": candidate["fact"]}
    parts |= {"why": candidate.get("why"), "how": candidate.get("howToApply")}
    text = " | ".join(f"{name}: {value}" for name, value in parts.items() if value)
    return "{}-{} ".format(*origin["lines"]) + text.replace("\n", "\\n")


@pytest.mark.parametrize(("note", "expected"), [pytest.param(*case[1:], id=case[0]) for case in CASES])
def test_shape(repo, note, expected):
    repo.note(note.encode())
    found = repo.json("ingest")
    assert list(map(summary, found["candidates"], found["origins"])) == expected.strip().splitlines()


def test_each_row_of_a_long_table_is_whole(repo):
    rows = [f"| worker-{n} | {8000 + n} | restart it with `make up-{n}` |" for n in range(40)]
    repo.note("\n".join(["| Service | Port | Remedy |", "|---|---|---|", *rows]))
    facts = [candidate["fact"] for candidate in repo.json("ingest")["candidates"]]
    assert facts == [f"worker-{n} — Port: {8000 + n}; Remedy: restart it with `make up-{n}`" for n in range(40)]


def test_references_and_declared_fields(repo):
    repo.note("""
        ---
        id: upload-limit
        type: reference
        confidence: 0.4
        date: 2026-01-05
        ---
        The upload limit is set in `src/limits.py`, as ADR-7 and docs/uploads.md explain; `MAX_BYTES` holds it.
    """)
    found = repo.json("ingest")
    [candidate] = found["candidates"]
    assert (candidate["id"], candidate["suggestedType"], candidate["confidence"]) == ("upload-limit", "reference", 0.4)
    assert candidate["references"] == ["src/limits.py", "ADR-7", "docs/uploads.md"]
    assert found["origins"][0]["date"] == "2026-01-05"


def test_id_survives_wrapping_moving_and_neighbours(repo):
    rule = "Background jobs must carry the request id of the call that queued them, so that logs can be joined."

    def id_of_rule():
        return next(c["id"] for c in repo.json("ingest")["candidates"] if c["fact"] == rule)

    note = repo.note(f"# Jobs\n\n- {rule}\n")
    original = id_of_rule()
    note.unlink()
    repo.note(
        "## Other\n\n- Keep jobs small.\n" + textwrap.fill(rule, 30, initial_indent="* ", subsequent_indent="  "),
        "b/c.md",
    )
    assert id_of_rule() == original


def test_the_same_words_under_two_subjects_are_two_memories(repo):
    repo.note(
        "## Redis\n- needs a restart after a config change\n\n## Postgres\n- needs a restart after a config change\n"
    )
    assert len({candidate["id"] for candidate in repo.json("ingest")["candidates"]}) == 2


def test_a_long_record_is_split_and_no_word_is_lost(repo):
    paragraphs = [f"This is part{n}. " + "More about it. " * 60 for n in range(30)]
    repo.note("## Outage\n\n**Problem:** It fell over.\n\n**Fix:** See below.\n\n" + "\n\n".join(paragraphs))
    facts = [candidate["fact"] for candidate in repo.json("ingest")["candidates"]]
    assert len(facts) > 1
    assert max(map(len, facts)) <= 8000
    assert all(f"part{n}." in " ".join(facts) for n in range(30))


def test_a_block_too_long_for_one_memory_is_reported(repo):
    repo.note("Short intro.\n\n" + "Every word counts here. " * 500)
    result = repo.run("promote", "--all", "--json")
    assert ".agent-memory/notes.md:3: this block is too long" in result.stderr
    facts = [row["candidate"]["fact"] for row in json.loads(result.stdout)["classifications"]]
    assert " ".join(facts).count("counts") == 500


PIECES = [
    *(
        "# Head {w}",
        "## Problem",
        "## Fix",
        "### Step 1 {w}",
        "- {w} goes here",
        "  - {w} nested",
        "1. Run {w}",
        "2) {w}",
    ),
    *(
        "**Why:** {w}",
        "**{w}**:",
        "Use {w}:",
        "> {w}",
        "```",
        "~~~py",
        "| {w} | b |",
        "|---|---|",
        "---",
        "===",
        "",
        "",
    ),
    *(
        "    {w}",
        "<div>",
        "<!-- {w}",
        "-->",
        "-",
        "Example:",
        "Related: {w}",
        "- Status: {w}",
        "`{w}",
        "\t{w}",
        "[a]: {w}",
    ),
    *(
        "key: [{w}",
        "globs: *.{w}",
        "- [ ] {w}",
        "中文{w}。",
        "**",
        "- **Fix:**",
        "Fix:",
        "<rule>",
        "</rule>",
        "#",
        "|",
        ">",
    ),
]


@pytest.mark.parametrize("seed", range(4))
def test_random_markdown_gives_ordered_spans_and_a_canon_that_reads_back(repo, seed):
    chance = random.Random(seed)
    for number in range(60):
        lines = [chance.choice(PIECES).format(w=f"w{seed}x{number}y{n}") for n in range(chance.randrange(1, 25))]
        repo.note("\n".join(lines).encode(), f"{number}.md")
    repo.write(
        "memdraft.yaml",
        "classify: {rules: [{name: all, kind: convention, path: '[0-4].md'}, {name: rest, kind: procedure}]}",
    )
    for origin in repo.json("ingest")["origins"]:
        assert 1 <= origin["lines"][0] <= origin["lines"][1] <= repo.read(origin["path"]).count("\n") + 1
    assert repo.json("promote", "--all")["changes"]
    repo.run("apply")
    again = repo.json("promote", "--all")
    assert again["changes"] == []
    assert "rejected" not in {row["outcome"] for row in again["classifications"]}


def test_a_table_of_dos_and_donts_stays_whole(repo):
    cell = "call `{}_{}()` from the request handler whenever a customer's basket has changed"
    rows = "".join(f"| {cell.format('save', n)} | {cell.format('flush', n)} |\n" for n in range(8))
    repo.note(f"| Do | Don't |\n|---|---|\n{rows}")
    assert [origin["lines"] for origin in repo.json("ingest")["origins"]] == [[1, 10]]


@pytest.mark.parametrize("columns", [("Avoid", "Use"), ("❌", "✅")])
def test_a_row_keeps_the_column_names_that_give_it_its_meaning(repo, columns):
    rows = "".join(f"| call `first_{n}()` | call `second_{n}()` |\n" for n in range(25))
    repo.note("---\nkind: convention\n---\n| {} | {} |\n|---|---|\n".format(*columns) + rows)
    text = repo.json("promote", "--all")["changes"][0]["text"].replace("**", "").lower()
    assert f"{columns[0].lower()}: call `first_0()`" in text
    assert f"{columns[1].lower()}: call `second_0()`" in text


@pytest.mark.parametrize("joint", ["\n", "\n\n", " "])
def test_labels_in_underscores_are_a_record(repo, joint):
    fields = ["__Problem:__ `__init__` ran twice.", "__Root cause__: Two imports.", "__Fix:__ Import __main__: once."]
    repo.note("## Double start\n\n" + joint.join(fields) + "\n")
    (row,) = repo.json("promote", "--dry-run")["classifications"]
    found = [row["candidate"][key] for key in ("fact", "why", "howToApply")]
    assert found == ["`__init__` ran twice.", "Two imports.", "Import __main__: once."]
