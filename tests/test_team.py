"""Test that the team's answers, and nothing else, move the rank of a note's other memories."""

import json
import re

import pytest

from helpers import FACTS, LEDGER
from stand_in import hub, names, note, rule  # noqa: F401

# ruff: noqa: F811
FIRST = [rule(name) for name in ("ash", "birch", "cedar")]
LATER, OTHER = rule("elm"), rule("fir")


@pytest.fixture
def merged(repo):
    """Three entries of one note are merged, and that note and another then gain a memory each."""
    repo.note(note(*FIRST), "b.md")
    repo.merge_all()
    repo.commit()
    repo.note(note(*FIRST, LATER), "b.md")
    return repo


def delete_entries(repo, *words):
    text = repo.read(FACTS)
    for word in words:
        text = re.sub(rf"- .*`{word}_part`.*\n.*\n", "", text)
    repo.write(FACTS, text)


def rewrite_rows(repo, **changes):
    header, *rows = map(json.loads, repo.read(LEDGER).splitlines())
    repo.write(LEDGER, "".join(json.dumps(row) + "\n" for row in (header, *(row | changes for row in rows))))


def reason(document, fact=LATER):
    return next(row["reason"] for row in document["classifications"] if row["candidate"]["fact"] == fact)


def best(repo):
    repo.write("memdraft.yaml", "promote:\n  limit: 1\n")
    return next(fact for fact, outcome in repo.outcomes().items() if outcome == "proposed")


def merit(repo):
    return float(re.search(r"elm_part.*\n.*merit ([\d.]+)", repo.run("promote", "--explain").stdout)[1])


def test_a_note_that_is_merged_from_ranks_higher(merged):
    merged.note(note(OTHER), "a.md")
    assert best(merged) == LATER
    for command in ("promote", "classify"):
        assert "rank it higher (from its note, 3 merged)" in merged.run(command, "--explain").stdout


def test_a_note_that_is_turned_down_ranks_lower(merged):
    merged.note(note(OTHER), "c.md")
    delete_entries(merged, "ash", "birch", "cedar")
    assert best(merged) == OTHER
    assert "rank it lower (from its note, 3 turned down)" in reason(merged.json("promote"))
    before = merit(merged)
    merged.run("apply")
    assert merit(merged) == before


def test_a_section_counts_beyond_its_note_and_may_become_doubtful(repo):
    def write(scratch, kept):
        sections = (("Scratch", scratch), ("Modules", kept))
        body = "".join(f"## {name}\n\n" + "".join(f"- {text}\n" for text in texts) for name, texts in sections)
        repo.note(f"---\nkind: convention\n---\n{body}")

    refused = [f"old{n}" for n in range(12)]
    write(map(rule, refused), FIRST[:1])
    repo.merge_all()
    delete_entries(repo, *refused)
    write([*map(rule, refused), LATER], [FIRST[0], OTHER])
    document = repo.json("promote")
    assert "from its note, 1 merged, 12 turned down; from its section, 12 turned down" in reason(document)
    assert (document["waiting"], names(document["body"]) - set(refused)) == ({"overBudget": 0, "doubtful": 1}, {"fir"})
    assert "1 waiting as doubtful" in repo.run("promote").stdout
    assert repo.outcomes("--all")[LATER] == "proposed"


def test_answers_follow_a_renamed_note(merged):
    merged.git("mv", ".agent-memory/b.md", ".agent-memory/z.md")
    assert "3 merged" in reason(merged.json("promote"))


def test_missing_and_retired_entries_are_no_answers(merged):
    ids = re.findall(r"id:(\S+)", merged.read(FACTS))
    merged.run("retire", ids[0], "--reason", "It is out of date.", "--apply")
    assert "(from its note, 2 merged)" in reason(merged.json("promote"))
    (merged.root / FACTS).unlink()
    assert "team" not in reason(merged.json("promote"))


def test_a_whole_draft_turned_down_counts_for_little(merged):
    delete_entries(merged, "ash", "birch", "cedar")
    rewrite_rows(merged, state="rejected", pr=4)
    one_by_one = merit(merged)
    rewrite_rows(merged, bulk="closed")
    closed = merit(merged)
    rewrite_rows(merged, path="elsewhere.md", state="retired")
    assert 0 < 2 * (merit(merged) - closed) < merit(merged) - one_by_one


def test_an_open_pull_request_teaches_nothing_and_a_closed_one_little(hub):
    hub.dev.note(note(*FIRST), "b.md")
    hub.push(memdraft="promote:\n  limit: 3\n")
    hub.run()
    hub.untick("ash")
    hub.dev.note(note(*FIRST, LATER), "b.md")
    hub.push()
    assert "team" not in reason(hub.run())
    hub.close()
    hub.push("gum")
    hub.run()
    hub.merge()
    assert "(from its note, 1 turned down, 2 turned down with a whole draft)" in reason(hub.run())
