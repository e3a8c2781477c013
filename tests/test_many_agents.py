"""Agents that write side by side, on branches, in worktrees or in one folder, lose nothing."""

import datetime
import json
import os
import shutil
import subprocess
import sys

import pytest

from helpers import MEMDRAFT, Repo, distinct_rules


def work(repo, name):
    """Write a lesson with code, a decision and a new value of a shared key, and commit them."""
    text = f"Always build the {name} service with its own script:\n```sh\nmake {name}\n```"
    repo.run("remember", text, "--kind", "convention", "--why", "The default target is slow")
    repo.run("remember", f"We chose a queue for {name}", "--kind", "decision", "--why", "It is simple")
    repo.run("remember", f"Working on {name}", "--key", "progress")
    repo.commit()


def assert_all_there(repo, names):
    changes = repo.json("promote", "--all")["changes"]
    for name in names:
        (lesson,) = [change["text"] for change in changes if f"make {name}" in change["text"]]
        (decision,) = [change["text"] for change in changes if f"queue for {name}" in change["text"]]
        assert "The default target is slow" in lesson and lesson.count("```") == 2 and "It is simple" in decision
        assert f"Working on {name}" in repo.run("facts", "--history").stdout
    assert repo.run("facts").stdout.count("progress =") == 1


def test_branches_merge_with_no_conflict_even_where_merge_rules_are_ignored(repo):
    work(repo, "billing")
    for name in ("search", "mail"):
        repo.git("checkout", "-q", "-b", f"feature/{name}", "main")
        work(repo, name)
    repo.git("checkout", "-q", "main")
    work(repo, "login")
    repo.write(".git/info/attributes", "* merge=text\n")
    for name in ("search", "mail"):
        repo.git("merge", "-q", "--no-edit", f"feature/{name}")
        repo.git("branch", "-d", f"feature/{name}")
    assert_all_there(repo, ["billing", "search", "mail", "login"])
    assert "queue for mail" in repo.run("brief").stdout
    repo.merge_all()
    repo.run("consolidate", "--apply", today="2026-06-01")
    assert sorted(path.name for path in (repo.root / ".agent-memory").glob("*.md")) == ["active-context.md"]


@pytest.mark.parametrize("has_notes", [False, True])
def test_two_clones_on_one_branch_merge_with_no_conflict(repo, tmp_path, has_notes):
    work(repo, "billing") if has_notes else repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    work(repo, "search")
    work(clone, "mail")
    clone.git("pull", "-q", "--no-rebase", "--no-edit")
    assert_all_there(clone, ["search", "mail"])


def handoff_lines(repo, **settings):
    return [line[2:] for line in repo.json("brief", **settings)["text"].split("\n") if line.startswith("- ")]


def test_open_threads_carry_over_until_they_are_closed(repo):
    repo.run("handoff", "--goal", "Ship refunds", "--open", "Fees are untested", "--constraint", "No schema change")
    repo.run("handoff", "--next", "Wire the form", "--open", "Taxes are untested")
    threads = ["Open: Taxes are untested", "Open: Fees are untested"]
    kept = ["Goal: Ship refunds", "Next step: Wire the form", "Constraint: No schema change"]
    assert handoff_lines(repo) == [*kept, *threads]
    assert repo.json("handoff", "--goal", "Fix login")["carried"] == ["Taxes are untested", "Fees are untested"]
    assert "several open threads" in repo.run("handoff", "--done", "untested", code=2).stderr
    repo.run("handoff", "--done", "taxes")
    assert handoff_lines(repo) == ["Goal: Fix login", "Open: Fees are untested"]
    repo.run("handoff", "--goal", "Rest", today="2026-06-01")
    assert handoff_lines(repo, today="2026-06-01") == ["Goal: Rest"]


def test_a_handoff_outlives_its_worktree(repo, tmp_path):
    repo.commit()
    repo.run("handoff", "--goal", "Ship refunds")
    repo.run("brief")
    for name in ("fees", "mail"):
        repo.git("worktree", "add", "-q", "-b", name, str(tmp_path / name))
        tree = Repo(tmp_path / name)
        assert "Ship refunds" in tree.run("brief").stdout
        tree.run("handoff", "--goal", f"Mend {name}", "--next", "Test it", "--open", f"{name} are untested")
        assert handoff_lines(tree)[0] == f"Goal: Mend {name}"
        repo.git("worktree", "remove", str(tree.root))
    assert handoff_lines(repo) == [
        *("Goal: Ship refunds", "Open: mail are untested", "Open: fees are untested"),
        *("On mail: Mend mail; next: Test it", "On fees: Mend fees; next: Test it"),
    ]


def test_a_failed_command_is_captured_with_its_cause(repo):
    error = "Exit code 1\nModuleNotFoundError: No module named 'stripe'\n1 failed in 0.2s"
    event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "pytest"}}
    answer = repo.json("remember", "--hook", input=json.dumps(event | {"error": error}))
    record = json.loads(repo.read(answer["path"]).splitlines()[-1])
    assert record["text"] == "pytest → failed: ModuleNotFoundError: No module named 'stripe'"


@pytest.mark.skipif(sys.platform == "win32", reason="sets the time zone through TZ")
@pytest.mark.parametrize("hours", [-11, 14])
def test_a_note_is_filed_under_its_writers_day(repo, monkeypatch, hours):
    monkeypatch.delenv("MEMDRAFT_TODAY")
    zone = datetime.timezone(datetime.timedelta(hours=hours))
    before = datetime.datetime.now(zone).date()
    arguments = ["remember", "Store money as cents", "--priority", "P2", "--json"]
    answer = json.loads(repo.spawn(*arguments, env=os.environ | {"TZ": f"ZZZ{-hours}"}).stdout)
    assert answer["path"] in [f".agent-memory/{day}.md" for day in (before, datetime.datetime.now(zone).date())]


def test_values_from_two_time_zones_are_ordered_by_the_true_time(repo):
    repo.run("remember", "Begun in Auckland", "--key", "progress", today="2026-03-21T09:00+13:00")
    repo.git("checkout", "-q", "-b", "samoa")
    repo.run("remember", "Carried on in Pago Pago", "--key", "progress", today="2026-03-20T21:51-11:00")
    assert [(fact["text"], fact["since"]) for fact in repo.json("facts")["facts"]] == [
        ("progress = Carried on in Pago Pago", "2026-03-20")
    ]


def test_deleting_the_cache_under_many_writers_loses_nothing(repo):
    texts = distinct_rules(8)
    commands = [[*MEMDRAFT, "remember", text, "--kind", "convention"] for text in texts]
    writers = [subprocess.Popen(command, cwd=repo.root, stdout=subprocess.DEVNULL) for command in commands]
    while any(writer.poll() is None for writer in writers):
        shutil.rmtree(repo.root / ".memdraft/cache", ignore_errors=True)
    assert [writer.returncode for writer in writers] == [0] * len(texts)
    assert [text for text in texts if text not in repo.read(".agent-memory/2026-03-20.md")] == []
