"""What an agent wrote reaches its later briefs for as long as it holds, and no longer."""

import json
import random

import pytest

from helpers import FACTS, LEDGER, distinct_rules
from memdraft.model import Settled
from memdraft.project import open_project
from memdraft.reading import read_notes

LATER = "2026-09-01"
FLAKY = "The checkout test is flaky unless the clock is frozen."
TASK = ("--task", "fix the flaky checkout test")


def sections(repo, *arguments, **options):
    found = repo.json("brief", *arguments, **options)["sections"]
    return {section["name"]: [item["text"] for item in section["items"]] for section in found}


def page(repo, *arguments, **options):
    return repo.run("brief", *arguments, **options).stdout


def note(repo, *texts, name="lessons.md", kind="trap", header=""):
    repo.note(f"---\nkind: {kind}\n{header}---\n" + "".join(f"- {text}\n\n" for text in texts), name)


@pytest.mark.parametrize("name", ["lessons.md", "2026-03-02.md", "2026-03-02.some-branch.md"])
def test_a_lesson_reaches_a_later_brief_before_it_is_merged_and_once_after(repo, name):
    note(repo, FLAKY, "Invoices are numbered without gaps.", name=name)
    found = sections(repo, *TASK, today=LATER)
    assert [text.startswith(FLAKY) for text in found["notes"]] == [True]
    text = page(repo, *TASK, today=LATER)
    assert "## Notes for this work (unreviewed)" in text and text.count("clock is frozen") == 1
    repo.merge_all()
    assert list(sections(repo, *TASK)) == ["matched", "rest"] and page(repo, *TASK).count("clock is frozen") == 1


def test_the_canon_comes_before_the_notes_and_a_brief_with_no_task_has_the_latest_lessons(repo):
    note(repo, "Checkout tests share one seeded database.")
    repo.merge_all()
    repo.run("remember", FLAKY, "--kind", "trap")
    assert list(sections(repo, *TASK, today=LATER)) == ["matched", "notes"]
    assert sections(repo, today=LATER)["daily"] == [FLAKY]


def test_a_note_is_found_by_its_files(repo):
    repo.run("remember", "Amounts are rounded once, on the sum", "--kind", "convention", "--files", "src/pay/**")
    note(repo, "The retry loop in `src/mail/send.py` must stay idempotent.")
    assert "rounded once" in sections(repo, "--files", "src/pay/card.py")["notes"][0]
    assert ["retry loop" in text for text in sections(repo, "--files", "src/mail/send.py")["notes"]] == [True]


def test_a_merged_note_lends_its_name_and_headings_to_its_entry(repo):
    note(repo, "Every pod must declare a memory limit.", name="kubernetes.md", kind="convention")
    repo.merge_all()
    repo.write(FACTS, repo.read(FACTS).replace("Kubernetes: ", ""))
    assert "memory limit" in sections(repo, "--task", "kubernetes upgrade")["matched"][0]
    assert repo.json("search", "kubernetes")["hits"][0]["path"] == FACTS


@pytest.mark.parametrize("name", ["lessons.md", "2026-03-20.md", "active-context.md"])
@pytest.mark.parametrize("answer", ["deleted", "retired"])
def test_what_a_person_turned_down_never_comes_back_even_in_other_words(repo, name, answer):
    note(repo, "Always freeze the clock in the checkout test.", kind="convention", name=name)
    assert "clock" in page(repo, *TASK)
    repo.merge_all()
    if answer == "deleted":
        repo.write(FACTS, "# Facts\n")
    else:
        repo.run("retire", repo.json("facts")["facts"][0]["id"], "--apply")
    note(repo, "In the checkout test, always freeze the clock.", kind="convention", name="again.md")
    assert "clock" not in page(repo, *TASK)


def test_an_overturned_expired_struck_or_unsafe_note_is_never_shown(repo):
    note(repo, "Always use tabs in checkout tests.", name="a.md", kind="convention", header="date: 2026-01-05\n")
    assert "Always use tabs" in page(repo, *TASK)
    note(repo, "Never use tabs in checkout tests.", name="b.md", kind="convention", header="date: 2026-02-05\n")
    note(repo, "Do not run the checkout test until 2026-03-25.", name="c.md")
    note(repo, "~~The checkout test needs a VPN.~~", "The checkout test takes password=Xk29fjq81mZp", name="d.md")
    assert len(sections(repo, *TASK)["notes"]) == 2
    assert sections(repo, *TASK, today=LATER)["notes"] == ["Never use tabs in checkout tests. (2026-02-05)"]
    hits = repo.json("search", "always use tabs")["hits"]
    assert [hit.get("overturned") for hit in hits] == [None, True]


def test_an_entry_is_shown_with_the_note_that_would_replace_it(repo):
    note(repo, "Uploads go to local disk only.", kind="architecture")
    repo.merge_all()
    old = repo.json("facts")["facts"][0]["id"]
    repo.run("remember", "Attachments are streamed to S3", "--kind", "architecture", "--replaces", old)
    found = sections(repo, "--task", "limit uploads")
    assert "would replace this" in found["matched"][0] and "streamed to S3" in found["notes"][0]


def test_no_note_is_offered_while_the_ledger_cannot_be_read(repo):
    note(repo, FLAKY)
    repo.write(LEDGER, "damaged\n")
    result = repo.run("brief", *TASK, code=1)
    assert "clock" not in result.stdout and LEDGER in result.stderr
    repo.write(LEDGER, "")
    assert "clock" in page(repo, *TASK)


def test_a_change_of_the_ledger_alone_splits_the_notes_again(repo):
    """Version 0.1 cut this lesson in two, and a row of its ledger keeps that cut."""
    steps = ("**CRITICAL:** The driver is not thread-safe:", "```\nsend(a)\n```", "**Always take the lock:**")
    repo.note("\n\n".join(["## Walrus concurrency", *steps, "```\nwith lock: send(a)\n```\n"]))

    def spans(**options):
        memories = read_notes(open_project(repo.root), store=False, **options).memories
        return {memory.candidate.id: list(memory.origin.lines) for memory in memories}

    def indexed():
        return {hit["id"]: hit["lines"] for hit in repo.json("search", "walrus")["hits"]}

    assert indexed() == spans()
    old = spans(settled=Settled(frozenset(), {}, by_rules=True))
    assert old != spans()
    repo.write(LEDGER, "".join(json.dumps({"id": id, "state": "rejected"}) + "\n" for id in old))
    assert indexed() == old


def test_a_discarded_memory_is_still_found(repo):
    repo.write("memdraft.yaml", "classify:\n  rules:\n    - {name: noise, kind: trivia, text: 'checkout'}\n")
    repo.note(f"- {FLAKY}\n")
    assert [hit["kind"] for hit in repo.json("search", "flaky")["hits"]] == ["trivia"]


@pytest.mark.parametrize(
    ("arguments", "last_day"),
    [
        (["The audit is due on 2026-04-03"], "2026-04-03"),
        (["I promised the audit report by Friday"], "2026-03-13"),
        (["The audit form is half built", "--key", "progress"], "2026-03-24"),
        (["The audit form times out", "--key", "form_error", "--kind", "status"], "2026-03-24"),
        (["The audit is under way", "--kind", "status"], "2026-03-24"),
    ],
)
def test_working_state_leaves_on_its_day_with_no_file_changed(repo, arguments, last_day):
    repo.run("remember", *arguments, today="2026-03-10")
    assert page(repo, "--task", "audit", today=last_day).count("audit") == 1
    day_after = f"{last_day[:8]}{int(last_day[8:]) + 1:02}"
    assert "audit" not in page(repo, "--task", "audit", today=day_after)


def test_a_merged_decision_and_finished_progress_leave_at_once(repo):
    repo.run("remember", "We chose Postgres over DynamoDB for its joins", "--kind", "decision")
    repo.run("remember", "Step 1 done, steps 2 and 3 remain", "--key", "progress")
    assert list(sections(repo)) == ["active", "resume"]
    repo.merge_all()
    repo.run("remember", "All done", "--key", "progress")
    assert list(sections(repo)) == ["rest"]


@pytest.mark.parametrize(
    "record",
    [
        "**Status**: On Hold\n**Next Action**: Book guest\n",
        "- **Status**: On Hold\n- **Next Action**: Book guest\n",
        "**Status:** On Hold\n\n**Owner:** Production\n\n**Next Action:** Book guest\n",
        "Status: On Hold\nUpdated: 2026-03-18\n- [ ] Book guest\n",
        "| Status | Next Action |\n|---|---|\n| On Hold | Book guest |\n",
    ],
)
def test_a_record_in_the_active_context_is_shown_whole(repo, record):
    done = "### Newsletter\n**Status**: Done\n**Owner**: Marketing\n"
    repo.note(f"# Active context\n\n## Projects\n\n### Podcast\n{record}\n{done}", "active-context.md")
    text = page(repo)
    assert "Podcast" in text and text.count("On Hold") == text.count("Book guest") == 1
    assert "Newsletter" not in text


def test_private_text_in_the_active_context_stays_out(repo):
    repo.note("### Podcast\n**Status**: On Hold <private>Ann is ill</private>\n<!-- ask Bo -->\n", "active-context.md")
    text = page(repo)
    assert "On Hold" in text and "Ann" not in text and "Bo" not in text


def test_working_state_cannot_push_out_the_canon_and_nothing_shows_twice(repo):
    note(repo, *distinct_rules(40), kind="convention")
    repo.merge_all()
    note(repo, FLAKY, name="more.md")
    note(repo, FLAKY, name="2026-03-20.md")
    lines = (f"- P0: the importer for shop {n} is half built and waits for its review.\n" for n in range(200))
    repo.note("".join(lines), "active-context.md")
    repo.run("remember", "Ship the refunds page", "--key", "goal")
    repo.run("remember", "The form is half built", "--key", "progress")
    repo.run("handoff", "--goal", "Ship the refunds page", *(f"--open=Thread {n} is untested" for n in range(99)))
    for budget in (2000, *random.Random(4).sample(range(400, 6000), 4)):
        found = sections(repo, *TASK, "--budget", budget)
        text = page(repo, *TASK, "--budget", budget)
        assert len(found["rest"]) >= min(40, budget // 100) and found["active"] and found["handoff"]
        assert [text.count(words) for words in ("clock is frozen", "Ship the refunds", "form is half")] == [1, 1, 1]
