"""What an edit of a note does to the entries that came from it."""

import json

import pytest

from helpers import FACTS, LEDGER
from stand_in import hub, note  # noqa: F401

# ruff: noqa: F811
DISK = "Uploads go to local disk only."
S3 = "Attachments are streamed to S3."
OTHERS = ("Auth handlers must forward AbortSignal.", "Money is rounded once, on the sum.")
FRONT = "---\nkind: convention\n---\n"
CODE = "Always create the client with a timeout:\n\n```js\n{}\n```\n"
MESSY = FRONT + CODE.format("const client=connect({host:'db',retry:n=>n<3})")
PRETTY = FRONT + CODE.format('const client = connect({\n  host: "db",\n  retry: (n) => n < 3,\n});')


def after(repo, old, new, name="notes.md"):
    """Merge a note, rewrite it, and return the next draft's changes."""
    repo.note(old, name)
    repo.merge_all()
    repo.note(new, name)
    return repo.json("promote", today="2026-04-01")["changes"]


def ops(changes):
    return sorted(change["op"] for change in changes)


def day(number, text):
    return f"## 2026-03-{number:02}\n\n- {text}\n\n"


@pytest.mark.parametrize("others", [(), OTHERS])
def test_an_overwritten_line_is_asked_about_beside_what_the_note_says(repo, others):
    added, retired = after(repo, note(DISK, *others), note(S3, *others))
    assert retired["op"] == "retire" and S3 in retired["reason"] and retired["related"] == [added["id"]]
    repo.run("apply")
    assert "Uploads go" not in repo.run("brief").stdout


@pytest.mark.parametrize(("answer", "stays"), [("a", False), ("r", True)])
def test_the_question_is_asked_once(repo, answer, stays):
    after(repo, note(DISK, *OTHERS), note(*OTHERS))
    assert "no longer says" in repo.run("review", input=f"{answer}\n").stderr
    assert ("Uploads go" in repo.read(FACTS)) == stays
    assert repo.json("promote", "--all")["changes"] == []


def test_a_struck_line_is_asked_about(repo):
    assert ops(after(repo, note(DISK, *OTHERS), note(f"~~{DISK}~~", *OTHERS).removeprefix(FRONT))) == ["retire"]


def test_a_day_of_a_journal_that_was_corrected_is_asked_about(repo):
    assert "retire" in ops(
        after(repo, FRONT + day(1, DISK) + day(2, OTHERS[0]), FRONT + day(1, S3) + day(2, OTHERS[0]))
    )


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        (note(DISK, *OTHERS), "", "notes.md"),
        (note(DISK, *OTHERS), note(S3), "notes.md"),
        (note(DISK), note(S3), "journal.md"),
        (FRONT + day(1, DISK), FRONT + day(9, S3), "notes.md"),
        (FRONT + day(1, DISK) + day(2, OTHERS[0]), FRONT + day(2, OTHERS[0]) + day(3, S3), "notes.md"),
    ],
)
def test_a_journal_that_was_wiped_or_rotated_asks_nothing(repo, old, new, name):
    assert "retire" not in ops(after(repo, old, new, name))


@pytest.mark.parametrize(
    "new",
    [
        note(f"{DISK} {OTHERS[0]} Both were settled in the spring, after the long outage.", OTHERS[1]),
        f"{FRONT}## {DISK}\n\n- {OTHERS[0]}\n- {OTHERS[1]}\n",
    ],
)
def test_the_same_words_split_another_way_ask_nothing(repo, new):
    assert "retire" not in ops(after(repo, note(DISK, *OTHERS), new))


def test_the_pull_request_asks_once_and_withdraws_if_the_line_returns(hub):
    hub.dev.note(note(DISK, *OTHERS), "notes.md")
    hub.push()
    hub.run()
    hub.merge()
    hub.dev.note(note(S3, *OTHERS), "notes.md")
    hub.push()
    assert ops(hub.run()["changes"]) == ["add", "retire"]
    assert hub.run()["pr"]["action"] == "unchanged"
    hub.dev.note(note(DISK, S3, *OTHERS), "notes.md")
    hub.push()
    assert ops(hub.run()["changes"]) == ["add"]
    hub.dev.note(note(S3, *OTHERS), "notes.md")
    hub.push()
    hub.run()
    hub.untick("Retire")
    hub.run()
    hub.merge()
    assert hub.run()["changes"] == [] and "Uploads go" in hub.show(ref="main")


@pytest.mark.parametrize("others", [(), OTHERS])
def test_a_note_renamed_and_edited_at_once_gives_a_replacement(repo, others):
    repo.note(note("Nightly exports must finish before the billing run starts.", *others), "old.md")
    repo.merge_all()
    (repo.root / ".agent-memory/old.md").unlink()
    repo.note(note("Nightly exports and backups must finish before the `invoice` run starts.", *others), "new.md")
    assert ops(repo.json("promote")["changes"]) == ["replace"]


@pytest.mark.parametrize("older_ledger", [False, True])
def test_a_reformatted_code_block_changes_nothing(repo, older_ledger):
    repo.note(MESSY)
    repo.merge_all()
    repo.write(FACTS, repo.read(FACTS).replace("a timeout", "a short timeout"))
    if older_ledger:
        rows = map(json.loads, repo.read(LEDGER).splitlines())
        kept = ({key: row[key] for key in row if key not in ("gist", "signs", "written", "note")} for row in rows)
        repo.write(LEDGER, "".join(json.dumps(row) + "\n" for row in kept))
    repo.note(PRETTY)
    assert repo.json("promote", "--all")["changes"] == []


def test_a_true_edit_shows_what_the_reviewer_had_changed(repo):
    repo.note(MESSY)
    repo.merge_all()
    repo.note(PRETTY.replace("< 3", "< 5"))
    assert "a person had edited" not in repo.json("promote")["body"]
    repo.write(FACTS, repo.read(FACTS).replace("a timeout", "a timeout, as Priya's postmortem demands"))
    [change] = repo.json("promote")["changes"]
    assert change["op"] == "replace" and "drops \"as Priya's postmortem demands" in change["reason"]


CLAIM = "A retried webhook must never create a second invoice"
TOLD = f"**{CLAIM}.** The provider sent one event three times, and we billed the wrong sum instead of ignoring two."


def test_a_note_that_is_cut_down_to_an_index_keeps_its_entries_whole(repo):
    rest = "".join(f"- {rule}\n" for rule in OTHERS)
    old, new = f"{FRONT}## Lessons\n\n- {TOLD}\n{rest}", f"{FRONT}## Billing rules\n\n- {CLAIM}. (2026-03-02)\n{rest}"
    assert after(repo, old, new) == []


def test_a_note_that_drops_an_exception_has_changed(repo):
    old = f"{FRONT}## Lessons\n\n- {CLAIM}, unless the first was voided by support.\n"
    assert after(repo, old, f"{FRONT}## Billing rules\n\n- {CLAIM}.\n")
