"""Test that Doc Bridge's command lines and settings work, or are named as not read."""

import json

import pytest

from stand_in import note, rule


@pytest.mark.parametrize("command", ["ingest", "classify", "promote"])
def test_the_memory_commands_print_json_unless_asked_for_text(repo, command):
    repo.note(note(rule("ash")))
    assert json.loads(repo.run("memory", command).stdout) == repo.json(command)
    text = repo.run(command).stdout
    assert repo.run("memory", command, "--text").stdout == repo.run(command, "--text").stdout == text


def test_force_is_accepted_and_lets_no_secret_through(repo):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    repo.note(note(rule("ash"), f"Deploy with the token {token}."))
    result = repo.run("memory", "promote", "--force", "--dry-run")
    assert len(json.loads(result.stdout)["changes"]) == 1
    assert "--force changes nothing" in result.stderr and token not in result.output


def test_a_refusal_is_json_too(repo):
    assert "no git remote" in json.loads(repo.run("memory", "promote", "--github", code=1).stdout)["error"]["message"]
    assert "memory ingest" in repo.run("memory", code=2).stderr


def test_its_other_memory_settings_are_accepted(repo):
    memory = {"ingestDir": "notes", "classify": True, "promote": {"targets": ["agent"], "requireApproval": True}}
    repo.write("doc-bridge.config.json", json.dumps({"intelligence": {"memory": memory}}))
    repo.write("notes/a.md", note(rule("ash")))
    assert repo.json("ingest")["count"] == 1


@pytest.mark.parametrize("file", ["doc-bridge.config.ts", "doc-bridge.config.mjs", "package.json"])
def test_settings_that_are_not_read_are_named_until_there_are_others(repo, file):
    repo.write(file, '{"docBridge": {}}')
    assert f"{file} is not read" in repo.run("promote").stderr
    repo.write("memdraft.yaml", "")
    assert not repo.run("promote").stderr
