"""`retire`, `move`, `restore` and `decay` with `--pr`, on a real bare remote."""

import pytest

from helpers import FACTS, FAILURES, LEDGER
from stand_in import hub  # noqa: F401
from upkeep import ARCHIVE, CLOCK, entry, note, write_canon

# ruff: noqa: F811
SPRING, SUMMER, WINTER = "2026-03-20", "2026-07-01", "2026-12-01"


@pytest.fixture
def shop(hub):
    """Its pinned entry shows that uses are logged here."""
    pinned = entry("Pinned", "pinned", "2026-01-02", pin="P0", ref=1)
    write_canon(hub.dev, pinned, entry("Indent with tabs", "tabs"))
    hub.push()
    return hub


def under_review(hub, *command, today=SPRING):
    """The checkout must be left as it was."""
    changes = hub.dev.json(*command, "--pr", today=today)["changes"]
    assert hub.dev.git("status", "--porcelain") == ""
    return {change["id"]: change["op"] for change in changes}


def test_a_retirement_is_merged_and_then_restored(shop):
    original = shop.dev.read(FACTS)
    assert under_review(shop, "retire", "tabs", "--reason", "Spaces won.") == {"tabs": "retire"}
    assert shop.open["isDraft"] and "Spaces won." in shop.open["body"] and "tabs" not in shop.show()
    shop.merge()
    assert "Spaces won." in shop.dev.read(ARCHIVE) and not any(path.endswith(".bak") for path in shop.dev.files())
    assert under_review(shop, "restore", "tabs") == {"tabs": "restore"}
    shop.merge()
    assert shop.dev.read(FACTS) == original and "tabs" not in shop.dev.read(ARCHIVE)


def test_a_move_is_asked_twice_and_made_once(shop):
    move = ("move", "tabs", "--to-file", "failures.md", "--to-section", "Runtime Traps")
    assert under_review(shop, *move) == {"tabs": "move"}
    tip = shop.tip()
    assert under_review(shop, *move) == {"tabs": "move"} and shop.tip() == tip
    shop.merge()
    assert "id:tabs" in shop.dev.read(FAILURES) and "id:tabs" not in shop.dev.read(FACTS)
    assert under_review(shop, *move) == {} and not shop.open


def test_a_restore_takes_back_a_retirement_that_is_under_review(shop):
    under_review(shop, "retire", "tabs")
    assert under_review(shop, "restore", "tabs") == {} and not shop.open


def test_an_entry_goes_dormant_and_then_to_the_archive(shop):
    assert under_review(shop, "decay") == {"tabs": "mark"} and "unused for 78 days" in shop.open["body"]
    shop.merge()
    assert "decay:dormant" in shop.dev.read(FACTS) and under_review(shop, "decay") == {}
    assert under_review(shop, "decay", today=SUMMER) == {"tabs": "retire"}
    shop.merge()
    assert "Unused for 181 days." in shop.dev.read(ARCHIVE)


def test_a_dormant_mark_must_be_merged_before_the_archive_is_proposed(shop):
    under_review(shop, "decay")
    assert under_review(shop, "decay", today=SUMMER) == {"tabs": "mark"} and "decay:dormant" in shop.show()


def test_an_entry_that_is_still_under_review_does_not_age(shop):
    shop.push("ash")
    (added,) = shop.run()["changes"]
    assert under_review(shop, "decay", today=WINTER) == {added["id"]: "add", "tabs": "mark"}
    assert shop.show().count("decay:dormant") == 1


def refuse(hub, how, word):
    if how == "close":
        hub.close()
    elif how == "untick":
        hub.untick(word)
    else:
        hub.review(FACTS, lambda _: hub.dev.read(FACTS))


@pytest.mark.parametrize("how", ["untick", "close", "revert"])
def test_a_refused_dormant_mark_is_not_proposed_again_unasked(shop, how):
    under_review(shop, "decay")
    refuse(shop, how, "tabs")
    assert under_review(shop, "decay") == under_review(shop, "decay", today=WINTER) == {}
    assert under_review(shop, "decay", "--all", today=WINTER) == {"tabs": "mark"}
    shop.merge()
    assert "decay:dormant" in shop.dev.read(FACTS) and "rejected" not in shop.dev.read(LEDGER)


@pytest.mark.parametrize("how", ["untick", "close", "revert"])
def test_a_refused_count_of_uses_does_not_spare_the_entry_for_ever(shop, how):
    shop.dev.run("search", "indent")
    assert under_review(shop, "decay") == {"tabs": "mark"} and "used 1 time" in shop.open["body"]
    refuse(shop, how, "tabs")
    assert under_review(shop, "decay") == {}
    assert under_review(shop, "decay", today=SUMMER) == {"tabs": "mark"} and "unused for 103 days" in shop.open["body"]


def test_an_undated_note_whose_count_was_refused_is_not_new_for_ever(shop):
    write_canon(shop.dev, entry("Pinned", "pinned", pin="P0", ref=1), entry(CLOCK, "clock"))
    note(shop.dev, "convention", CLOCK)
    shop.push()
    assert under_review(shop, "decay") == {"clock": "mark"} and "used 1 time" in shop.open["body"]
    shop.close()
    assert under_review(shop, "decay", today=SUMMER) == {"clock": "mark"} and "decay:dormant" in shop.show()


def test_a_use_takes_back_a_dormant_mark_that_is_under_review(shop):
    under_review(shop, "decay")
    shop.dev.run("search", "indent", today="2026-03-22")
    assert under_review(shop, "decay", today="2026-03-23") == {"tabs": "mark"}
    assert "ref:1 | last:2026-03-22 | decay:active" in shop.show()


def test_the_budget_holds_over_several_runs(shop):
    write_canon(shop.dev, *(entry(f"Rule {n}", f"rule{n}", ref=1) for n in range(5)))
    shop.push(memdraft="promote: {limit: 2}")
    assert len(under_review(shop, "decay")) == 2 and len(under_review(shop, "decay")) == 2
