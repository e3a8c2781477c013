"""What a release left in a repository still works, and nothing of its interface is gone.

scripts/record_release.py made each folder `fixtures/release_N`. When a test here fails, mend the code: the
recordings are what users have, and are never edited. These tests use only the command line, MCP and files.
"""

import importlib.util
import json
import re
import shlex
import subprocess

import pytest
import yaml

from helpers import CHECKOUT, LEDGER, MEMDRAFT, Repo
from stand_in import BRANCH, hub, note  # noqa: F401

RELEASES = sorted(path for path in (CHECKOUT / "tests/fixtures").glob("release_*") if path.is_dir())
assert RELEASES
NEW_RULE = "Tugs must be booked through `request_tug()` a day ahead."

spec = importlib.util.spec_from_file_location("record_release", CHECKOUT / "scripts/record_release.py")
recorder = importlib.util.module_from_spec(spec)
spec.loader.exec_module(recorder)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, monkeypatch):
    """Load one of a release's records by its name, and set the clock to its day."""

    def load(name):
        record = json.loads((request.param / f"{name}.json").read_text("utf-8"))
        if "today" in record:
            monkeypatch.setenv("MEMDRAFT_TODAY", record["today"])
        return record

    load.folder = request.param
    return load


def write(repo, files):
    for path, lines in files.items():
        repo.write(path, "\n".join(lines).encode())


def unpack(folder, files):
    repo = Repo.create(folder / "ferry")
    write(repo, files)
    repo.commit()
    return repo


@pytest.fixture(params=["canon", "ddd"])
def used(request, release, tmp_path):
    """A repository that the release has worked in, and its record."""
    record = release(request.param)
    return unpack(tmp_path, record["files"]), record


def recorded(record, *outcomes):
    memories = [memory for memory in record["memories"] if memory["outcome"] in outcomes]
    assert memories
    return memories


def offered_again(draft, memories):
    """What a draft proposes from the lines of these memories, however the notes are split now."""
    return [
        row["candidate"]["fact"]
        for row in draft["classifications"]
        for memory in memories
        if row["outcome"] == "proposed"
        and row["candidate"]["rawPath"] == memory["path"]
        and row["lines"][0] <= memory["lines"][1]
        and memory["lines"][0] <= row["lines"][1]
    ]


def touched(draft):
    return {change.get(key) for change in draft["changes"] for key in ("id", "replaces")} - {None}


def ledger(repo):
    return {row["id"]: row for row in map(json.loads, repo.read(LEDGER).splitlines()) if "id" in row}


# A used repository


@pytest.mark.parametrize("command", ["promote --dry-run", "promote --all --dry-run", "playbook draft --all"])
def test_nothing_merged_or_rejected_is_proposed_again(used, command):
    repo, record = used
    draft = repo.json(*command.split())
    settled = recorded(record, "known") + recorded(record, "rejected")
    assert not offered_again(draft, settled)
    assert not touched(draft) & {row["id"] for row in settled + record["entries"]}


def test_a_rule_that_was_shown_is_not_listed_again(used):
    repo, _ = used
    assert "harbourmaster" not in repo.json("promote", "--all", "--dry-run")["body"]


def test_a_reopened_memory_is_not_rejected(used):
    repo, _ = used
    paths = {row["path"] for row in ledger(repo).values() if row["state"] == "reopened"}
    rows = repo.json("promote", "--all", "--dry-run")["classifications"]
    assert {row["outcome"] for row in rows if row["candidate"]["rawPath"] in paths} == {"proposed"}


@pytest.mark.parametrize("rewritten", [False, True], ids=["as released", "after a new merge"])
def test_a_sketch_still_catches_its_rewordings(used, rewritten):
    """The rejected notes are gone, and most of the rewordings differ from them by synonyms."""
    repo, record = used
    if rewritten:
        before = ledger(repo)
        repo.note(note(NEW_RULE), "new.md")
        repo.merge_all()
        assert set(before) < set(ledger(repo))
        assert not offered_again(repo.json("promote", "--all", "--dry-run"), recorded(record, "known", "rejected"))
    write(repo, record["rewordings"])
    rows = repo.json("promote", "--all", "--dry-run")["classifications"]
    rows = [row for row in rows if row["candidate"]["rawPath"] in record["rewordings"]]
    assert rows
    assert [row["candidate"]["fact"] for row in rows if row["outcome"] != "rejected"] == []


def test_a_rejection_can_be_reopened_by_its_id(used):
    repo, _ = used
    ids = {name for name, row in ledger(repo).items() if row["state"] == "rejected"}
    assert ids <= {row["id"] for row in repo.json("reopen")["rejected"]}
    assert ids <= {row["id"] for row in repo.json("reopen", *ids)["reopened"]}


def test_search_finds_every_entry(used):
    """Version 0.1's search missed a page that holds only a title, and that one is passed over."""
    repo, record = used
    entries = [entry for entry in record["entries"] if entry["searchable"]]
    assert len(entries) >= len(record["entries"]) - 1
    for entry in entries:
        hits = repo.json("search", entry["title"], "--limit", 50)["hits"]
        assert (entry["id"], entry["file"]) in {(hit.get("id"), hit["path"]) for hit in hits}


def test_every_entry_can_be_retired_and_restored_by_its_id(used):
    repo, record = used
    assert {entry["status"] for entry in record["entries"]} == {"active", "dormant", "retired"}
    for entry in record["entries"]:
        for op in ("restore", "retire") if entry["status"] == "retired" else ("retire", "restore"):
            changes = repo.json(op, entry["id"], "--apply")["changes"]
            assert (op, entry["id"]) in {(change["op"], change["id"]) for change in changes}
    for entry in record["entries"]:
        assert entry["title"] in repo.read(entry["file"])
    assert repo.json("check")["errors"] == []


def test_check_is_as_clean_as_it_was(used):
    repo, record = used
    result = repo.json("check")
    assert result["errors"] == result["findings"] == []
    assert len(result["warnings"]) <= len(record["warnings"]), result["warnings"]


def test_the_local_draft_can_be_applied(used):
    repo, record = used
    assert record["draft"]
    assert touched(repo.json("apply")) == {change["id"] for change in record["draft"]}
    for change in record["draft"]:
        assert change["title"] in repo.read(change["file"])


def test_working_memory_is_still_read(used):
    repo, record = used
    working = record["working"]
    page = repo.json("brief")["text"]
    assert [text for text in working["brief"] if text not in page] == []
    for text in working["search"]:
        assert any(text in hit["text"] for hit in repo.json("search", text)["hits"]), text

    def keyed_values():
        facts = repo.json("facts", "--history")["facts"]
        texts = (working["value"], working["earlier"])
        return {text: fact["current"] for fact in facts for text in texts if text in fact["text"]}

    assert keyed_values() == {working["value"]: True, working["earlier"]: False}
    repo.run("remember", "Wiring built, tests next", "--key", working["key"], today=f"{record['today']}T18:00")
    assert keyed_values() == {working["value"]: False, working["earlier"]: False}
    repo.run("consolidate", "--apply")
    assert working["brief"][0] in repo.json("brief")["text"]


# Pull requests


@pytest.fixture
def remote(release, hub):  # noqa: F811
    """Put the recorded `open` or `closed` pull request on the stand-in for GitHub."""

    def load(state):
        record = release(state)
        stream = (release.folder / f"{state}.fast-import").read_bytes()
        subprocess.run(["git", "fast-import", "--quiet", "--force"], cwd=hub.bare.root, input=stream, check=True)
        assert hub.bare.git("for-each-ref").splitlines() == record["refs"]
        hub.pulls[:] = [pull | {"body": "\n".join(pull["body"])} for pull in record["pulls"]]
        hub.dev.git("fetch", "-q", "origin", "main")
        hub.dev.git("reset", "-q", "--hard", "FETCH_HEAD")
        return hub, record

    return load


def push_note(github, *rules):
    github.dev.note(note(*rules), "new.md")
    github.push()


def canon_on(github, ref):
    return github.bare.git("grep", "-h", "", ref, "--", "workspace")


def test_the_open_pull_request_keeps_its_answers(remote):
    github, record = remote("open")
    push_note(github, NEW_RULE)
    result = github.run("--all")
    assert (result["pr"]["action"], result["pr"]["number"], len(github.pulls)) == ("updated", 1, 1)
    assert not touched(result) & set(record["merged"])
    canon, boxes = canon_on(github, BRANCH), "\n".join(re.findall(r"(?m)^- \[x\].*", github.open["body"]))
    assert record["edit"] in canon and "request_tug" in canon
    for words in record["kept"]:
        assert canon.count(words) == boxes.count(words) == 1, words
    assert [words for words in record["refused"] if words in canon + boxes] == []

    github.merge()
    assert record["edit"] in canon_on(github, "main")
    assert github.run("--all")["changes"] == []


@pytest.mark.parametrize("branch", ["kept", "deleted", "lost"])
def test_the_closed_pull_requests_rejections_hold(remote, branch):
    github, record = remote("closed")
    if branch == "deleted":
        github.bare.git("update-ref", "-d", f"refs/heads/{BRANCH}")
    elif branch == "lost":
        github.lose_branch()
    push_note(github, NEW_RULE, "Keep the tide charts in the harbour folder.")
    result = github.run("--all")
    assert (result["pr"]["action"], result["pr"]["number"]) == ("created", 2)
    canon = canon_on(github, BRANCH)
    assert "request_tug" in canon
    assert [words for words in record["refused"] if words in canon] == []


# The interface


def missing_keys(calls, documents):
    gone = [sorted(set(call["keys"]) - recorder.key_paths(found)) for call, found in zip(calls, documents, strict=True)]
    return {call.get("line") or call["name"]: keys for call, keys in zip(calls, gone, strict=True) if keys}


@pytest.fixture
def probed(release, tmp_path):
    """The repository in which the interface was recorded, and that record."""
    interface = release("interface")
    return unpack(tmp_path, release("canon")["files"] | interface["notes"]), interface


def test_no_command_or_flag_is_gone(release, repo):
    """An unknown flag is an error even before `--help`, so a flag may leave the help as long as it is accepted."""
    for command, flags in release("interface")["commands"].items():
        for flag, takes_value in flags.items():
            value = [repo.root] if takes_value else []
            output = repo.run(*command.split(), flag, *value, "--help").stdout
            assert flag == "--version" or output.startswith("Usage:"), (command, flag)


def test_no_choice_is_gone(release, repo):
    for line, values in release("interface")["choices"].items():
        for value in values:
            repo.run(*line.split(), value)


def test_no_json_key_is_gone(probed):
    repo, interface = probed
    calls = interface["calls"]
    documents = [repo.json(*shlex.split(call["line"]), input=call["input"], code=(0, 1)) for call in calls]
    assert missing_keys(calls, documents) == {}


def test_no_json_key_of_a_pull_request_is_gone(remote):
    github, record = remote("open")
    documents = [github.dev.json(*shlex.split(call["line"])) for call in record["calls"]]
    assert missing_keys(record["calls"], documents) == {}


def accepted(schema):
    """The types and choices that an argument's schema allows."""
    forms = schema.get("anyOf", [schema])
    return {(form.get("type"), choice) for form in forms for choice in form.get("enum", [None])}


def test_no_mcp_tool_argument_or_key_is_gone(probed):
    repo, interface = probed
    calls = interface["toolCalls"]
    tools, results = recorder.call_tools(MEMDRAFT, repo.root, [(call["name"], call["arguments"]) for call in calls])
    assert missing_keys(calls, results) == {}
    for name, old in interface["tools"].items():
        assert set(tools[name].get("required", [])) <= set(old.get("required", [])), name
        for argument, schema in old["properties"].items():
            now = accepted(tools[name]["properties"][argument])
            assert all(form in now or (form[0], None) in now for form in accepted(schema)), (name, argument)


def test_no_input_of_the_action_is_gone(release):
    inputs = yaml.safe_load((CHECKOUT / "action.yml").read_text("utf-8"))["inputs"]
    old = release("interface")["actionInputs"]
    assert {name: about.get("default") for name, about in inputs.items() if name in old} == old
    assert not [name for name, about in inputs.items() if about.get("required") and "default" not in about]
