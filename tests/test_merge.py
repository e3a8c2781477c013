"""`merge` joins two entries into one, loses nothing, and neither comes back."""

import pytest

from helpers import FACTS, FAILURES
from stand_in import hub, names  # noqa: F401
from upkeep import ARCHIVE, CENTS, CLOCK, RUNBOOK, entry, stock, write_canon

# ruff: noqa: F811


def with_lines(text, *lines):
    first, comment = text.splitlines()
    return "\n  ".join([first, *lines, comment.strip()]) + "\n"


def test_the_first_entry_gains_what_the_second_adds(repo):
    one = entry("Store cents", "one", text="floats drift.", ref=2, last="2026-02-01", **{"from": "a.md"})
    two = entry("Use integers", "two", text="never floats.", ref=3, pin="P0", expires="2026-12-01", **{"from": "b.md"})
    write_canon(
        repo, with_lines(one, "Why: refunds.", "Applies to `a/**`."), with_lines(two, "Why: refunds.", "How: `Money`.")
    )
    before = repo.files()
    assert "+  Also: **Use integers**" in repo.run("merge", "one", "two").stdout and repo.files() == before
    repo.run("merge", "one", "two", "--apply")
    *visible, comment = repo.read(FACTS).splitlines()[4:]
    assert visible == [
        "- [guideline] **Store cents** — floats drift. (2026-01-01)",
        "  Why: refunds.",
        "  Only for `a/**`.",
        "  Also: **Use integers** — never floats.",
        "  How: `Money`.",
    ]
    for key in ("ref:5", "last:2026-02-01", "id:one", "from:a.md,b.md", "pin:P0", "expires:never", "merged:two"):
        assert f" {key} " in comment
    assert "Merged into **Store cents**." in repo.read(ARCHIVE) and "Applies to `a/**`." in repo.read(ARCHIVE)
    assert "already merged" in repo.run("merge", "one", "two", "--apply").stdout


def test_a_repeat_adds_no_text_and_scopes_are_joined(repo):
    one, two = entry("Store cents", "one", text="floats drift."), entry("Store cents", "two")
    write_canon(repo, with_lines(one, "Applies to `a/**`."), with_lines(two, "Applies to `b/**`."))
    repo.run("merge", "one", "two", "--apply")
    assert repo.read(FACTS).splitlines()[5:-1] == ["  Applies to `a/**`, `b/**`."]


@pytest.mark.parametrize(
    ("first", "second", "path"),
    [(CENTS, CLOCK, FACTS), ("The migration locked orders", CENTS, FAILURES), ("Cut a release", CENTS, RUNBOOK)],
)
def test_neither_comes_back_and_the_second_can_be_restored(repo, first, second, path):
    stock(repo).run("merge", first, second, "--apply")
    assert first in repo.read(path) and second in repo.read(path)
    repo.run("check", "--strict")
    assert repo.json("promote", "--all")["changes"] == [] and repo.json("status")["needsPerson"] == []
    repo.run("restore", "--title", second, "--apply")
    assert f"[guideline] **{second}" in repo.read(FACTS)


def test_code_and_lists_of_typed_entries_survive(repo):
    code = "  ```sh\n  make a\n\n  make a\n  ```\n"
    write_canon(repo, "- **Build first** — in order:\n  - one\n  - two\n", f"- **Build twice**\n{code}")
    repo.run("merge", "facts.md:5", "facts.md:8", "--apply")
    assert f"  - two\n\n  Also: **Build twice**\n{code}" in repo.read(FACTS)
    assert repo.json("status")["canon"]["entries"] == 1


def test_what_cannot_be_merged_is_refused(repo):
    assert "same id" in stock(repo).run("merge", CENTS, CENTS, code=1).stderr
    assert "Name the page first" in repo.run("merge", CENTS, "Cut a release", code=1).stderr
    assert "nearest" in repo.run("merge", CENTS, "nothing", code=1).stderr


@pytest.mark.parametrize("answer", ["accept", "untick"])
def test_a_merge_is_one_box_on_the_pull_request(hub, answer):
    hub.push("ash", "birch")
    ids = [change["id"] for change in hub.run()["changes"]]
    assert "under review" in hub.dev.run("merge", *ids, "--pr", code=1).stderr
    hub.merge()
    hub.dev.run("merge", *ids, "--pr")
    assert hub.open["body"].count("- [x]") == 1 and hub.run()["pr"]["action"] == "unchanged"
    if answer == "untick":
        hub.untick("ash")
    hub.push("cedar")
    hub.run()
    hub.merge()
    assert hub.show(ref="main").count("<!-- ref") == (2 if answer == "accept" else 3)
    assert names(hub.show(ref="main")) == {"ash", "birch", "cedar"} and hub.run()["pr"]["action"] == "none"
