import json
import random

import pytest
import yaml

from helpers import FACTS

RULE = "- Auth handlers must forward AbortSignal.\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("memory:\n  ingestDirs: a", "memdraft.yaml:2: unknown key 'memory.ingestDirs'. Did you mean 'ingestDir'?"),
        ("# hello\nmemroy: {}", "memdraft.yaml:2: unknown key 'memroy'. Did you mean 'memory'?"),
        ("layout: ddd", "Did you mean 'canon.layout'?"),
        ("memory:\n  adapters:\n    - session-export", "memdraft.yaml:3: unsupported adapter 'session-export'"),
        ("memory: {adapters: [bootstrap-delta]}", "unsupported adapter 'bootstrap-delta'"),
        ("memory: {adapters: [cursor-rule]}", "Did you mean 'cursor-rules'?"),
        ("memory: {ingestDir: ../other}", "must be a path inside the repository"),
        ("memory: {ingestDir: /etc}", "must be a path inside the repository"),
        ("memory: {enabled: maybe}", "'memory.enabled' must be true or false"),
        ("promote:\n  limit: 0", "memdraft.yaml:2: 'promote.limit' must be from 1"),
        ("canon: {root: .git/hooks}", "must be a path inside the repository"),
        ("canon: {root: 'C:\\x'}", "must be a path inside the repository"),
        ("canon: {destinations: {trap: {file: a/../../x.md, section: S}}}", "must be a path inside the repository"),
        ("canon: {destinations: {trap: {file: setup.py, section: S}}}", "must name a Markdown file"),
        ("canon: {destinations: {trap: {file: a.md}}}", "needs a 'section'"),
        ("classify: {disable: [persna]}", "Did you mean 'persona'?"),
        ("classify: {rules: nowhere.yaml}", "names nowhere.yaml, which does not exist"),
        ("classify: {rules: [{name: a, kind: trap, text: '('}]}", "the rule 'a' has a pattern that is not"),
        ("memory:\n  - a\n b: c", "memdraft.yaml:3: this is not valid YAML"),
        (
            "promote: {limit: 3}\npromote: {limit: 4}",
            "memdraft.yaml:2: this is not valid YAML (the key 'promote' is there twice)",
        ),
        ("```yaml\npromote: {limit: 3}\n```", "Remove the ``` lines"),
        ("promote:\n  limit:\xa03\n  minConfidence: 0.5", "Replace each no-break space"),
        ("canon: {root: ''}", "'canon.root' is empty"),
        ("canon:\n  root:\xa0docs", "Replace each no-break space"),
        ("- a list", "the file must be a table of keys"),
    ],
)
def test_a_wrong_setting_names_its_line_and_the_cure(repo, text, message):
    repo.note(RULE)
    repo.write("memdraft.yaml", text)
    assert message in repo.run("ingest", code=2).stderr


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("memdraft.json", {"memory": {"ingestDir": "notes"}}),
        ("memdraft.yaml", {"intelligence": {"memory": {"ingestDir": "notes"}}}),
        ("doc-bridge.config.json", {"corpus": 1, "intelligence": {"chat": 1, "memory": {"ingestDir": "notes"}}}),
    ],
)
def test_the_places_that_settings_are_read_from(repo, file, settings):
    repo.write("notes/a.md", RULE)
    repo.write(file, json.dumps(settings).encode("utf-16"))
    assert repo.json("ingest")["count"] == 1


def test_two_configuration_files_are_refused(repo):
    repo.write("memdraft.yaml", "")
    repo.write("memdraft.json", "{}")
    assert "Keep one of them" in repo.run("ingest", code=2).stderr


def test_a_wrong_clock_is_refused(repo):
    assert "MEMDRAFT_TODAY" in repo.run("ingest", code=2, today="soon").stderr


def test_random_settings_work_or_are_refused(repo):
    chance = random.Random(1)
    keys = "memory canon classify promote rules name kind text adapters ingestDir root destinations trap file".split()
    leaves = [None, True, -1, 2, 0.5, "", "a", "a.md", "trap", "../x", "(", "\0", 1e400]

    def value(depth):
        if depth == 0 or chance.random() < 0.25:
            return chance.choice(leaves)
        if chance.random() < 0.25:
            return [value(depth - 1)]
        return {chance.choice([*keys, 1, None]): value(depth - 1)}

    repo.note(RULE)
    for _ in range(300):
        repo.write("memdraft.yaml", yaml.safe_dump({chance.choice(keys[:4]): value(4)}))
        result = repo.run("promote", "--dry-run", code=(0, 2))
        assert result.exit_code == 0 or "memdraft.yaml" in result.stderr


def test_init_writes_a_configuration_and_an_empty_canon_that_change_nothing(repo):
    repo.note(RULE)
    before = repo.json("promote", "--dry-run")["changes"]
    repo.run("init")
    assert repo.read(FACTS) == "# Facts\n\n## Conventions\n\n## What Worked\n\n## Reference\n"
    assert repo.json("promote", "--dry-run")["changes"] == before


def test_the_examples_in_the_written_configuration_are_valid(repo):
    repo.run("init")
    lines = repo.read("memdraft.yaml").split("\n")[1:]
    repo.write("memdraft.yaml", "\n".join(line.removeprefix("# ") for line in lines))
    repo.note(RULE)
    assert repo.json("promote")["changes"][0]["file"] == "AGENTS.md"


def test_after_init_the_notes_of_other_tools_are_still_read(repo):
    for folder in ("memory-bank", ".serena/memories", ".jules", ".learnings", ".claude/memory", ".agent-memory"):
        repo.write(f"{folder}/a.md", RULE)
    repo.run("init")
    assert repo.json("ingest")["count"] == 6


def test_init_overwrites_nothing(repo):
    repo.write("memdraft.json", named := b'{"memory": {"ingestDir": "notes"}}')
    repo.write(FACTS, "mine\n")
    repo.write(".jules/bolt.md", RULE)
    assert ".jules holds notes that are not read" in repo.run("init").stderr
    after = repo.files()
    assert (after["memdraft.json"], after[FACTS], "memdraft.yaml" in after) == (named, b"mine\n", False)
    assert repo.json("init")["written"] == []
    assert repo.files() == after
