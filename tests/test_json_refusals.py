"""Test that a run under `--json` prints one JSON document even when it is refused."""

import json

import pytest

from helpers import LEDGER
from memdraft.cli import COMMANDS


def refusal(repo, *arguments, code):
    result = repo.run(*arguments, code=code)
    document = json.loads(result.stdout)
    assert (document["ok"], document["error"]["exitCode"]) == (False, code)
    assert document["error"]["message"] in result.stderr
    return document["error"]["message"]


@pytest.mark.parametrize("command", COMMANDS)
def test_wrong_usage_of_each_command(repo, command):
    assert refusal(repo, command, "--json", "--no-such-option", code=2)


@pytest.mark.parametrize("arguments", [("promot",), ("-C", "nowhere", "promote"), ("--bad", "promote"), ()])
def test_wrong_usage_before_the_command(repo, arguments):
    assert refusal(repo, *arguments, "--json", code=2)


def test_a_wrong_setting_a_damaged_file_and_a_failed_tool(repo):
    assert "no git remote" in refusal(repo, "promote", "--pr", "--json", code=1)
    repo.write(LEDGER, "{\n")
    assert refusal(repo, "promote", "--json", code=1).startswith(f"{LEDGER}:1")
    repo.write("memdraft.yaml", "promote:\n  limt: 1\n")
    assert refusal(repo, "promote", "--json", code=2).startswith("memdraft.yaml:2")


def test_a_failure_after_the_document_adds_no_second_one(repo, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(repo.root / "missing/summary.md"))
    assert "errors" in repo.json("check", code=1)


def test_nothing_is_printed_unless_json_was_asked_for(repo):
    assert not repo.run("retire", "--reason", "Old.", "--", "--json", code=(1, 2)).stdout
