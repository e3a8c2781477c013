"""Test the rolling branch under `pr.forge: git`, where no host is asked about requests."""

import re

import pytest

from helpers import FACTS, FAILURES, LEDGER
from stand_in import BRANCH, names, plain_host, without  # noqa: F401

# ruff: noqa: F811
LIMIT_TWO = "promote:\n  limit: 2\n"


@pytest.fixture
def host(plain_host):
    """A host whose branch holds `ash` and `birch`, while `cedar` waits."""
    plain_host.push("ash", "birch", "cedar", memdraft=LIMIT_TWO)
    assert action(plain_host) == "pushed"
    return plain_host


def action(host, *arguments):
    return host.run(*arguments)["pr"]["action"]


def test_it_prints_the_body_and_how_to_open_a_request(plain_host):
    plain_host.push("ash")
    preview = plain_host.dev.run("promote", "--pr", "--dry-run").stdout
    assert "git push" in preview and "gh " not in preview.rpartition("dry run")[2] and not plain_host.tip()
    output = plain_host.dev.run("promote", "--pr").stdout
    assert output.startswith("# memdraft: 1 entry for the canon\n") and "`.agent-memory/ash.md:4`" in output
    assert f"Pushed the branch {BRANCH}." in output and "open one into main" in output
    assert "point it at main" in output
    assert not re.search(r"\[x\]|untick|<!--|Opened|\]\(", output)
    result = plain_host.run()["pr"]
    assert (result["action"], result["pushed"], "url" in result) == ("unchanged", False, False)


def test_edits_and_deletions_stick(host):
    host.review(FACTS, lambda text: without("ash")(text).replace("`birch_run()`", "`birch_run()` twice"))
    host.push("elm")
    assert action(host, "--all") == "pushed"
    assert names(host.show()) == {"birch", "cedar", "elm"} and "twice" in host.show()


@pytest.mark.parametrize("delete", [False, True])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_merge_is_seen_even_after_the_base_has_changed_what_it_brought(host, how, delete):
    host.review(FACTS, without("ash"))
    host.run()
    host.review(FACTS, lambda text: text.replace("`birch_run()`", "`birch_run()` twice"))
    host.review("mine.txt", lambda _: "mine\n")
    host.push("elm")
    host.merge(how, delete)
    host.dev.git("rm", "-q", "mine.txt")
    host.dev.write(FACTS, host.dev.read(FACTS).replace("twice", "once"))
    host.push()
    result = host.run()["pr"]
    assert (result["action"], result["refused"]) == ("pushed", [])
    assert names(host.show()) == {"birch", "cedar", "elm"} and "once" in host.show() and not host.show("mine.txt")
    host.merge(how, delete)
    assert action(host, "--all") == "none"


def test_a_ledger_that_was_once_damaged_does_not_hide_the_merge(host):
    host.dev.write(LEDGER, "<<<<<<< HEAD\n")
    host.push()
    host.dev.git("rm", "-q", LEDGER)
    host.push()
    host.merge()
    assert action(host) == "pushed" and "cedar" in names(host.show())


def test_a_commit_after_the_merge_is_kept(host):
    host.merge("squash")
    host.review("late.txt", lambda _: "late\n")
    host.run()
    assert host.show("late.txt") == "late\n" and names(host.show()) == {"ash", "birch", "cedar"}
    assert action(host) == "unchanged"


def test_deleting_the_branch_rejects_what_it_held_until_that_is_reopened(host):
    host.close()
    assert len(host.run()["pr"]["refused"]) == 2 and names(host.show()) == {"cedar"}
    host.close()
    assert "was deleted unmerged" in host.dev.run("promote", "--pr", "--all").stderr and not host.tip()
    assert len(host.dev.json("reopen")["rejected"]) == 3
    host.dev.run("reopen", "module-ash")
    host.push()
    assert action(host, "--all") == "pushed" and names(host.show()) == {"ash"}


def test_a_merged_move_is_not_rejected_when_its_branch_is_deleted(host):
    host.merge()
    id = re.search(r"id:(\S+)", host.dev.read(FACTS))[1]
    host.dev.run("move", id, "--to-file", FAILURES, "--to-section", "Runtime Traps", "--pr")
    host.review(FAILURES, lambda text: text.replace("_run()`", "_run()` twice"))
    host.merge(delete=True)
    assert host.run()["pr"]["refused"] == []


def test_a_branch_with_nothing_left_is_emptied_and_keeps_each_no(host):
    host.review(FACTS, without("ash"))
    for name in ("birch", "cedar"):
        (host.dev.root / f".agent-memory/{name}.md").unlink()
    host.push()
    assert "Emptied the branch" in host.dev.run("promote", "--pr").stdout and not names(host.show())
    assert action(host) == "none"
    host.push("elm", "fir")
    host.run()
    assert names(host.show()) == {"elm", "fir"}


def test_a_host_that_refuses_the_extra_ref_still_gets_the_branch(plain_host):
    plain_host.bare.git("config", "receive.hideRefs", "refs/memdraft")
    plain_host.push("ash")
    assert "proposed again" in plain_host.dev.run("promote", "--pr").stderr and names(plain_host.show()) == {"ash"}
