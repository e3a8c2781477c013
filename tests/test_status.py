"""`status` counts the notes and the canon, and each command that it offers settles what it reports."""

import re
import shlex

import pytest

from helpers import FACTS, distinct_rules, doc_commands
from upkeep import CENTS, entry, note, stock, write_canon


def topics(repo, **options):
    return [row["topic"] for row in repo.json("status", **options)["needsPerson"]]


def test_an_empty_repository_has_nothing_to_report(repo):
    assert repo.run("status").stdout.endswith("Canon: empty\n\nWaiting: nothing\n\nNothing needs a person.\n")
    assert repo.files() == {}


def test_sources_and_documents_are_counted_and_nothing_is_written(repo):
    before = stock(repo).files()
    document = repo.json("status")
    assert document["sources"] == [{"path": ".agent-memory", "notes": 4, "memories": 5, "inCanon": 5}]
    rows = {row["path"]: row for row in document["canon"]["documents"]}
    assert (document["canon"]["entries"], rows[FACTS]["entries"], rows["workspace/memory/runbooks/"]["entries"]) == (
        5,
        2,
        1,
    )
    assert rows[FACTS]["tokens"] == pytest.approx(len(repo.read(FACTS)) / 4, abs=4)
    assert re.search(rf"\n +2 +{rows[FACTS]['tokens']}  {FACTS}\n", repo.run("status").stdout)
    assert repo.files() == before


def test_what_is_over_the_budget_is_counted_apart_from_what_is_doubtful(repo):
    repo.write("memdraft.yaml", "promote:\n  limit: 2\n  minConfidence: 1\n")
    note(repo, "convention", *distinct_rules(5))
    repo.note("- Never mock the clock in billing tests, because proration reads it twice.\n", "unsure.md")
    waiting = repo.json("status")["waiting"]
    assert (waiting["nextDraft"], waiting["overBudget"], waiting["doubtful"]) == (2, 3, 1)


def test_acceptance_counts_only_recent_drafts(repo):
    rules = distinct_rules(24)
    for number in range(0, 24, 2):
        note(repo, "convention", *rules[number : number + 2], name=f"{number}.md")
        repo.commit()
        repo.merge_all()
        if number in (0, 10):
            repo.write(FACTS, re.sub(rf"(?m)^- .*`part_{number}`.*\n.*\n", "", repo.read(FACTS)))
        if number == 12:
            repo.run("retire", "--title", rules[12], "--apply")
        repo.commit()
    repo.git("revert", "--no-edit", "HEAD")
    assert "The last 10 drafts: 17 of 20 entries accepted (85%)" in repo.run("status").stdout


def cite_deleted_file(repo):
    repo.write("src/other.py", "")
    write_canon(repo, entry("Round in `src/money.py` only", "round"))


def fall_behind(repo):
    stock(repo).write("memdraft.yaml", "export:\n  targets: [agents-md]\n")


def correct_note(repo):
    note(stock(repo), "convention", f"**{CENTS}** — floats drift on refunds.")


def say_twice(repo):
    one = entry("A retried webhook must never create a second invoice", "one", text="check `idempotency_key` first.")
    two = entry("Webhook retries created duplicate invoices", "two", "2026-02-01", text="look up `idempotency_key`.")
    write_canon(repo, one, two)


CONCERNS = {
    "takenBack": correct_note,
    "related": say_twice,
    "missing": lambda repo: stock(repo).git("rm", "-q", FACTS),
    "expired": lambda repo: write_canon(repo, entry("Do not deploy", "no deploy", expires="2026-03-19")),
    "citedFileGone": cite_deleted_file,
    "noteGone": lambda repo: stock(repo).git("rm", "-q", ".agent-memory/failed.md"),
    "export": fall_behind,
}


@pytest.mark.parametrize(("topic", "choice"), [*((topic, -1) for topic in CONCERNS), ("missing", 0)])
def test_each_command_settles_its_concern(repo, topic, choice):
    CONCERNS[topic](repo)
    concerns = repo.json("status")["needsPerson"]
    assert {concern["topic"] for concern in concerns} == {topic}
    command = concerns[0]["commands"][choice]["run"]
    assert command in repo.run("status").stdout
    repo.run(*shlex.split(command)[1:])
    assert topics(repo) == []


def test_a_daily_note_that_was_cleared_or_a_note_that_moved_needs_nobody(repo):
    note(repo, "convention", "Handlers must forward the abort signal.", name="2026-03-01.md")
    stock(repo).git("rm", "-q", ".agent-memory/2026-03-01.md")
    repo.git("mv", ".agent-memory/notes.md", ".agent-memory/money.md")
    assert topics(repo) == []


def test_a_long_list_is_cut_and_a_typed_secret_is_masked(repo):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    write_canon(repo, *(entry(f"Use {token} on `host_{n}`", f"e{n}", expires="2026-01-01") for n in range(8)))
    assert "… and 3 more" in repo.run("status").stdout
    output = repo.run("status", "--all").stdout
    assert "retire e7" in output and token not in output


def test_an_unreadable_note_is_listed_and_fails(repo):
    stock(repo).note("<<<<<<< ours\n- One.\n=======\n- Two.\n>>>>>>> theirs\n", "broken.md")
    assert "broken.md:1: a merge conflict" in repo.run("status", code=1).stdout


def test_the_manuals_commands_run(repo):
    stock(repo)
    for arguments in doc_commands("docs/status.md"):
        repo.run(*arguments)
    assert CENTS in repo.read(FACTS)


def test_a_reference_of_one_sentence_is_found_under_ddd(repo):
    repo.write("memdraft.yaml", "canon:\n  layout: ddd\n")
    repo.run("remember", "--kind", "reference", "The staging dashboard is the Grafana board named checkout.")
    repo.merge_all()
    page, source = repo.json("search", "staging dashboard")["hits"]
    assert (page["layer"], page["reviewed"], source["answered"]) == ("library", True, "merged")
    assert repo.run("brief", "--task", "open the staging dashboard").stdout.count("Grafana") == 1


def test_private_entries_and_private_text_are_not_named(repo):
    repo.write("src/a.py", "")
    repo.write(
        FACTS,
        """
        ## Conventions

        - Exports are built nightly. <private>See `src/okapi.py`.</private>
        - Imports are checked by `src/gone.py`.

        <private>

        - [guideline] **The Zebra deal is priced in `src/deal.py`**
          <!-- ref:0 | last:none | decay:active | id:zebra-deal-12345678 | expires:2020-01-01 -->

        </private>
        """,
    )
    repo.commit()
    for command in (["status"], ["status", "--json"], ["check"]):
        said = repo.run(*command).output.lower()
        assert "src/gone.py" in said and "zebra" not in said and "okapi" not in said
