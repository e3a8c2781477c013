"""Which working notes are live, and why the others are not."""

import pytest

from helpers import FACTS, TODAY
from memdraft.notes.keyed_rules import KeyedRules
from memdraft.notes.priority import due_date
from memdraft.notes.states import working_notes
from memdraft.project import open_project


def states(repo, day=TODAY):
    return {note.bullet.text: note.state_on(day) for note in working_notes(open_project(repo.root))}


def test_a_persons_answer_ends_a_note(repo):
    texts = ["Store money as cents.", "Name each index by its table.", "Keep handlers free of SQL."]
    repo.note("---\nkind: convention\n---\n" + "".join(f"- {text}\n" for text in texts), "active-context.md")
    assert set(states(repo).values()) == {"live"}
    repo.merge_all()
    repo.run("retire", "--title", "Name each index by its table", "--apply")
    lines = repo.read(FACTS).split("\n")
    first = next(number for number, line in enumerate(lines) if "Keep handlers" in line)
    repo.write(FACTS, "\n".join(lines[:first] + lines[first + 2 :]))
    assert list(states(repo).values()) == ["merged", "retired", "rejected"]


def test_the_later_of_two_contradicting_notes_stands(repo):
    repo.note("---\nkind: convention\n---\n- Always squash commits before merging.\n", "2026-03-18.md")
    repo.note("---\nkind: convention\n---\n- Never squash commits before merging.\n", "2026-03-19.md")
    assert list(states(repo).values()) == ["overturned", "live"]


def test_deadlines_pass_and_status_goes_stale(repo):
    lines = {
        "[2026-03-18 09:00] The audit export is due on Friday": ("live", "expired", "expired"),
        "[2026-03-18 09:00] The importer is under way": ("live", "live", "stale"),
        "[2026-03-18 09:00] Switched the default model <!-- priority:P0 -->": ("live", "live", "live"),
        "[2026-03-18 09:00] Frankfurt <!-- key:region -->": ("live", "live", "live"),
        "[2026-03-18 09:00] All steps done <!-- key:progress -->": ("finished",) * 3,
        "[ ] Call the bank": ("live", "live", "live"),
        "[x] Order a laptop": ("finished",) * 3,
    }
    repo.note("---\nkind: status\n---\n" + "".join(f"- {line}\n" for line in lines), "active-context.md")
    by_day = [states(repo, day).values() for day in (TODAY, "2026-03-21", "2026-04-02")]
    assert list(zip(*by_day, strict=True)) == list(lines.values())


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("I promised the report by Friday", "2026-03-20"),
        ("I'll send Ana the report tomorrow", "2026-03-19"),
        ("Deadline: 2 April", "2026-04-02"),
        ("The audit is due 2026-05-01", "2026-05-01"),
        ("We must ship by the end of the month", "2026-03-31"),
        ("Send the keys by EOD", "2026-03-18"),
        ("The draft is due next Friday", "2026-03-27"),
        ("Timesheets are due by Friday every week", ""),
        ("I promised support a fix", ""),
        ("Promised: a demo on 3/27", "2026-03-27"),
        ("The fix is due by the end of the sprint", ""),
    ],
)
def test_a_deadline_counts_from_the_day_it_was_written(text, day):
    assert due_date(text, "2026-03-18", "2026-09-01") == day


@pytest.mark.parametrize(
    "text",
    [
        "step 1 done, steps 2 and 3 remain",
        "Step 1 done",
        "Phase 2 complete",
        "3 of 5 tables done",
        "80% done",
        "Backend done, working on the frontend",
        "API done; UI to follow",
        "Schema merged. Backfill started.",
        "Done except for the docs",
        "Parser finished, two cases left",
        "The export must be finished first",
    ],
)
def test_work_that_is_partly_done_is_not_finished(text):
    assert not KeyedRules().is_finished(text)


@pytest.mark.parametrize(
    "text",
    ["Done", "All 3 steps done", "5/5 done", "Refunds shipped, tests green", "Done, nothing left", "Won't fix"],
)
def test_work_that_is_all_done_is_finished(text):
    assert KeyedRules().is_finished(text)
