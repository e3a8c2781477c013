"""What holds only until a day: it is not proposed once over, and its entry is then retired."""

import pytest

from helpers import FACTS
from memdraft.ingest.expiry import UNKNOWN, worded_end
from stand_in import hub  # noqa: F401
from upkeep import ARCHIVE, entry, note, write_canon

MONDAY = "2026-03-02"
FREEZE = "Do not deploy the billing service"


@pytest.mark.parametrize(
    ("fact", "written", "end"),
    [
        ("Do not deploy until 2026-03-05.", "", "2026-03-05"),
        ("Do not deploy until 5 March.", MONDAY, "2026-03-05"),
        ("Do not deploy until 5 March.", "", "2026-03-05"),
        ("Do not deploy until the 5th of October.", "", "2026-10-05"),
        ("Do not deploy until January 4th.", "2026-12-20", "2027-01-04"),
        ("Do not deploy until next Tuesday.", MONDAY, "2026-03-03"),
        ("Do not deploy until next Monday.", MONDAY, "2026-03-09"),
        ("Do not deploy until Friday.", MONDAY, "2026-03-06"),
        ("Do not deploy until next Tuesday.", "", UNKNOWN),
        ("No migrations till tomorrow, because the replica is rebuilding.", MONDAY, "2026-03-03"),
        ("Hold releases until next week.", MONDAY, "2026-03-15"),
        ("Hold releases until next month.", "2026-11-03", "2026-12-31"),
        ("The schema is frozen until the end of February 2028.", "", "2028-02-29"),
        ("Until Mar 5, 2026, use the old registry.", "", "2026-03-05"),
        ("**Release freeze** — main is locked until Apr 3, 2026 19:00.", "", "2026-04-03"),
        ("**Sandbox rate limited** until March 9th — use the stub.", MONDAY, "2026-03-09"),
        ("The registry is being moved. Do not publish\nuntil 2026-03-05.", "", "2026-03-05"),
        ("The build was broken, so do not merge until 5 March.", MONDAY, "2026-03-05"),
        ("The upgrade was postponed until 1 June.", MONDAY, "2026-06-01"),
        ("The waiver is valid through 2026-04-30.", "", "2026-04-30"),
        ("Do not bump the SDK until Q2 2026.", "", "2026-06-30"),
        ("Do not rotate certificates until 3/15/2026.", "", "2026-03-15"),
        ("Do not rotate certificates until 3.4.2026.", "", "2026-04-03"),
        ("Do not run backfills until after the 2026-04-02 release.", "", "2026-04-02"),
        ("Do not deploy before 5 March.", MONDAY, "2026-03-05"),
        ("Do not deploy before 2026-03-05.", "", "2026-03-05"),
        ("The webhooks must be migrated before April 1, 2026.", MONDAY, "2026-04-01"),
        ("Renew the signing certificate by 2026-03-20.", MONDAY, "2026-03-20"),
        ("No schema changes this week, because the replica is rebuilding.", MONDAY, "2026-03-08"),
        ("This week, use the backup registry.", MONDAY, "2026-03-08"),
        ("Staging is locked for the rest of this month.", MONDAY, "2026-03-31"),
        ("The audit report is due 3/27.", MONDAY, "2026-03-27"),
        ("Audit report (due: 27/3)", MONDAY, "2026-03-27"),
        ("The deadline is 27 March.", MONDAY, "2026-03-27"),
        ("Avoid the EU cluster through March 5, 2026.", "", "2026-03-05"),
        ("Hold off on merging until EOD 2026-03-05.", "", "2026-03-05"),
        ("Don't rebase until after Friday's demo.", MONDAY, "2026-03-06"),
        ("The `legacy` flag must stay on (expires 2026-03-05).", "", "2026-03-05"),
        ("No merges until 5 March. Always ask Ann in the meantime.", MONDAY, "2026-03-05"),
        ("Do not merge until 3/27.", MONDAY, "2026-03-27"),
    ],
)
def test_wording_gives_an_end(fact, written, end):
    assert worded_end(fact, written, "2026-09-10") == end


@pytest.mark.parametrize(
    "fact",
    [
        "Retry until it succeeds.",
        "The export was broken until 5 March.",
        "The export failed silently until 2026-03-01.",
        "Until 2026-03-01 timestamps were stored in local time.",
        "Invoices until 2025-06-30 use the old VAT rate.",
        "The warehouse covers orders until 2024-12-31.",
        "Use the v1 API until 5 March, then use v2.",
        "Payouts that arrive on weekends wait until Monday.",
        "Orders stay in the queue until Monday.",
        "If the quota runs out, uploads are blocked until next month.",
        "Each year the books stay open until 15 January.",
        "Pass `--until 2026-03-05` to limit the log.",
        'The banner must say "closed until 5 March" in bold.',
        "Do not read the buffer until marshalling is done.",
        "Do not close the socket until may_close is set.",
        "Do not deploy until 2026-02-30.",
        "Round once, on the sum. Lines drift otherwise. The old path stays until 5 March.",
        "Do not trust rows written before 2026-06-01.",
        "Use the old rate for invoices before 2026-06-01.",
        "Accounts before 1 June keep their price.",
        "Do not accept dates before 2026-06-01.",
        "Use the old rate for invoices through 2026-06-30.",
        "You must reject any token with an `iat` before 2026-04-01.",
        "The calendar should highlight this week.",
        "No user saw the bug this week.",
        "Taxes are due 15 April.",
        "Timesheets must be in by Friday.",
        "This week we learned that the cache ignores headers.",
        "The filter must default to this week.",
        "Do not cache the totals for this month.",
        "Always run the export before the end of this month.",
        "Keep filling the batch until 3/4.",
        "Do not sort by May.",
        "The queue is frozen until 5 March. Never purge it by hand: the offsets go with it.",
        "**Always drain a node before you patch it** — Patching is paused until 5 March.",
    ],
)
@pytest.mark.parametrize("written", ["", MONDAY])
def test_history_conditions_and_recurring_rules_have_no_end(fact, written):
    assert worded_end(fact, written, "2026-09-10") == ""


@pytest.mark.parametrize("name", ["notes.md", f"{MONDAY}.md"])
@pytest.mark.parametrize("day", ["2026-03-05", "5 March", "next Tuesday"])
def test_what_is_over_is_not_proposed(repo, day, name):
    note(repo, "convention", f"{FREEZE} until {day}.", name=name)
    document = repo.json("promote", "--all", today="2026-09-10")
    (row,) = document["classifications"]
    assert (document["changes"], row["outcome"]) == ([], "discarded")
    assert "only until" in row["reason"]


@pytest.mark.parametrize(
    "text",
    [
        f"---\nkind: convention\nexpires: 2026-04-01\n---\n- {FREEZE}.\n",
        f"---\nkind: convention\nexpires: 1 April\n---\n- {FREEZE}.\n",
        f"---\nkind: convention\n---\n- {FREEZE}. <!-- source:manual | expires:2026-04-01 -->\n",
        f"---\nkind: convention\nexpires: 2027-01-01\n---\n- {FREEZE}. <!-- expires: 2026-04-01 -->\n",
        f"---\nkind: convention\n---\n- {FREEZE} until 1 April.\n",
    ],
)
def test_an_entry_keeps_its_end_and_is_retired_the_day_after(repo, text):
    repo.note(text)
    assert "it expires after 2026-04-01" in repo.json("promote", "--all")["changes"][0]["reason"]
    repo.run("apply")
    assert "| expires:2026-04-01" in repo.read(FACTS)
    assert repo.json("decay", today="2026-04-01")["changes"] == []
    assert [change["op"] for change in repo.json("promote", today="2026-04-02")["changes"]] == ["retire"]
    (change,) = repo.json("decay", "--apply", today="2026-04-02")["changes"]
    assert (change["op"], change["reason"]) == ("retire", "It held only until 2026-04-01.")
    assert FREEZE in repo.read(ARCHIVE) and FREEZE not in repo.read(FACTS)


@pytest.mark.parametrize(
    "rest",
    [
        "**Root cause:** The index was built inside the transaction.\n**Fix:** Build indexes concurrently.",
        "The index was built inside the transaction. Always build indexes concurrently.",
    ],
)
def test_a_passed_deadline_in_a_record_does_not_end_its_lesson(repo, rest):
    repo.note(f"## {MONDAY} - The migration locked orders\n\n**Problem:** Deploys are frozen until 5 March.\n{rest}\n")
    repo.merge_all()
    assert "concurrently" in repo.run("search", "index").stdout
    assert repo.json("promote")["changes"] == []


def test_never_overrules_the_wording(repo):
    repo.note(f"---\nkind: convention\nexpires: never\n---\n- {FREEZE} until 2026-03-05.\n")
    repo.merge_all()
    assert FREEZE in repo.read(FACTS)
    assert repo.json("decay")["changes"] == []


def test_an_impossible_date_is_reported_with_its_line(repo):
    repo.note(f"---\nkind: convention\nexpires: 2026-02-30\n---\n- {FREEZE}.\n")
    repo.note(f"# Notes\n\n- {FREEZE}. <!-- expires:2026-13-01 -->\n", "other.md")
    write_canon(repo, entry("Use tabs", "tabs", expires="soon"))
    output = repo.run("check", code=1).output
    assert "notes.md:5: warning: `expires`" in output and "other.md:3: warning: `expires`" in output
    assert "facts.md:6: error: `expires`" in output


def test_an_entry_with_no_stored_end_is_retired_by_its_wording(repo):
    write_canon(repo, entry(f"{FREEZE} until 5 January", "freeze"), entry("Retry until it succeeds", "retry"))
    assert [change["id"] for change in repo.json("decay")["changes"]] == ["freeze"]


def test_restoring_an_expired_entry_lifts_its_end(repo):
    write_canon(repo, entry(f"{FREEZE} until 5 January", "freeze", expires="2026-01-05"))
    repo.run("decay", "--apply")
    repo.run("restore", "freeze", "--apply")
    assert "expires:never" in repo.read(FACTS)
    assert repo.json("decay", "--all")["changes"] == []


@pytest.mark.parametrize(
    "command",
    [("search", "deploy"), ("brief",), ("brief", "--task", "deploy billing"), ("facts",), ("why", "src/billing.py")],
)
def test_an_expired_entry_is_not_served(repo, command):
    repo.write("src/billing.py", "")
    note(repo, "failure", "**The audit broke** — Before a deploy of `src/billing.py`, wait until 1 April.")
    repo.merge_all()
    assert "April" in repo.run(*command, today="2026-04-01").stdout
    assert "April" not in repo.run(*command, today="2026-04-02").stdout


def test_an_expired_entry_leaves_the_exports_and_stays_in_the_history(repo):
    repo.write("memdraft.yaml", "export:\n  targets: [agents-md]\n")
    write_canon(repo, entry(FREEZE, "freeze", expires="2026-04-01"), entry("Store money as cents", "cents"))
    repo.run("export")
    assert FREEZE in repo.read("AGENTS.md")
    repo.run("export", today="2026-04-02")
    assert FREEZE not in repo.read("AGENTS.md")
    assert FREEZE in repo.run("facts", "--as-of", "2026-04-01", today="2026-05-01").stdout
    assert repo.json("why", "freeze", today="2026-04-02")["entries"][0]["status"] == "expired"


@pytest.mark.parametrize("answer", ["untick", "extend"])
def test_the_pull_request_asks_once_to_retire_what_has_expired(hub, answer):  # noqa: F811
    write_canon(hub.dev, entry("Module `ash_part` is frozen", "module-ash-part", expires="2026-03-01"))
    hub.push()
    assert [change["op"] for change in hub.run()["changes"]] == ["retire"]
    if answer == "untick":
        hub.untick("ash")
    else:
        hub.dev.write(FACTS, hub.dev.read(FACTS).replace("2026-03-01", "2026-06-01"))
        hub.push()
    assert hub.run()["changes"] == [] == hub.run()["changes"]


def ending(repo, day):
    repo.note(f"---\nkind: convention\nexpires: {day}\n---\n{FREEZE}.\n")


@pytest.mark.parametrize("day", ["2026-12-01", "never"])
@pytest.mark.parametrize("answer", ["a", "r"])
def test_a_new_end_in_the_note_is_proposed_once(repo, day, answer):
    ending(repo, "2026-04-01")
    repo.merge_all()
    ending(repo, day)
    assert [change["op"] for change in repo.json("promote", "--dry-run")["changes"]] == ["replace"]
    repo.run("review", input=f"{answer}\n")
    assert (f"expires:{day}" in repo.read(FACTS)) == (answer == "a")
    assert repo.json("promote", "--dry-run")["changes"] == []


def test_a_note_cut_short_retires_its_entry(repo):
    ending(repo, "2026-12-01")
    repo.merge_all()
    ending(repo, "2026-03-10")
    (change,) = repo.json("promote", "--dry-run")["changes"]
    assert (change["op"], change["reason"]) == ("retire", "It held only until 2026-03-10.")


def test_an_unchanged_note_does_not_undo_the_end_that_a_person_gave(repo):
    ending(repo, "2026-04-01")
    repo.merge_all()
    repo.write(FACTS, repo.read(FACTS).replace("expires:2026-04-01", "expires:never"))
    assert repo.json("promote", "--dry-run", today="2026-05-01")["changes"] == []
