"""`init --connect` adds the server and the hooks to the agents' own settings."""

import codecs
import json
import os
import random
import shutil
import subprocess
import tomllib

import pytest

from helpers import Repo
from memdraft.setup.json_insert import as_plain_json, with_value

SETTINGS = ".claude/settings.json"
MINE = {"matcher": "Bash", "hooks": [{"type": "command", "command": "make lint"}]}


def is_subsequence(old, new):
    rest = iter(new)
    return all(char in rest for char in old)


def test_without_the_option_the_settings_are_only_printed(repo):
    assert "PostToolUseFailure" in repo.run("init", "--agents").stdout
    assert not {SETTINGS, ".mcp.json", ".cursor/mcp.json"} & repo.files().keys()


def test_each_agent_in_use_gets_the_server_and_a_second_run_changes_nothing(repo):
    repo.write(".codex/config.toml", '# Mine\nmodel = "x"')
    repo.write("GEMINI.md", "# Gemini\n")
    repo.run("init", "--connect")
    for path in (".mcp.json", ".cursor/mcp.json", ".gemini/settings.json"):
        assert json.loads(repo.read(path))["mcpServers"]["memdraft"]["args"][0] == "mcp"
    assert repo.read(".codex/config.toml").startswith('# Mine\nmodel = "x"\n')
    assert tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["memdraft"]["args"] == ["mcp"]
    assert {"SessionStart", "PostToolUse", "PostToolUseFailure"} <= json.loads(repo.read(SETTINGS))["hooks"].keys()
    written = repo.files()
    assert not any(path.startswith((".kiro", ".vscode")) for path in written)
    assert repo.json("init", "--connect")["written"] == []
    assert repo.files() == written


def test_what_is_there_stays_byte_for_byte(repo):
    own_brief = {"hooks": [{"type": "command", "command": "uv run memdraft brief --budget 500"}]}
    old = {"env": {"A": "é"}, "hooks": {"PostToolUse": [MINE], "SessionStart": [own_brief]}}
    data = codecs.BOM_UTF8 + json.dumps(old, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode()
    repo.write(SETTINGS, data)
    servers = '{"mcpServers": {"memory": {"command": "uv", "args": ["run", "memdraft", "mcp"]}}}'
    repo.write(".mcp.json", servers)
    repo.run("init", "--connect")
    new = repo.files()[SETTINGS]
    assert is_subsequence(data, new) and new.count(b"\n") == new.count(b"\r\n")
    hooks = json.loads(new)["hooks"]
    assert (hooks["SessionStart"], hooks["PostToolUse"][0], len(hooks["PostToolUse"])) == ([own_brief], MINE, 2)
    assert repo.read(".mcp.json") == servers


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        (SETTINGS, '{\n  "a": 1,\n  oops\n}', ":3: this is not valid JSON"),
        (SETTINGS, '{"hooks": {"PostToolUse": {}}}', ": 'hooks.PostToolUse' must be a list"),
        (".mcp.json", "{\n// Ours\n}", ":2: this is not valid JSON"),
        (".cursor/mcp.json", "{\n// Ours\noops}", ":3: this is not valid JSON"),
        (".mcp.json", "[]", ": the file must be an object"),
        (".cursor/mcp.json", '{"mcpServers": null}', ": 'mcpServers' must be an object"),
        (".cursor/mcp.json", "{}".encode("utf-16"), ": this is not UTF-8"),
        (".codex/config.toml", "model =", ": a server cannot be added"),
        (".codex/config.toml", "mcp_servers = {}", ": a server cannot be added"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_everything(repo, path, text, message):
    repo.write(path, text)
    assert path + message in repo.run("init", "--connect", code=1).stderr
    assert list(repo.files(".memdraft")) == [path]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        '// Ours\n{\n  "servers": {\n    "docs": {"url": "http://docs.test/*a*/"} // keep, }\n  }\n}\n',
        '{\n  "servers": {\n    "docs": {"url": "http://docs.test/*a*/",}, /* a\n "b" */\n  },\n}',
        '{ /* "servers": */ "servers": { "docs": {"url": "http://docs.test/*a*/"} /* x */ } } // end',
        '{\n  "servers": {\n    // "memdraft": {}\n  }\n}\n',
        "// Nothing yet",
    ],
)
def test_an_editors_settings_keep_their_comments(repo, text, newline):
    old = text.replace("\n", newline)
    repo.write(".vscode/mcp.json", old.encode())
    repo.run("init", "--connect")
    new = repo.read(".vscode/mcp.json")
    servers = json.loads(as_plain_json(new))["servers"]
    assert is_subsequence(old, new) and servers.pop("memdraft")["command"] == "memdraft"
    assert servers == ({"docs": {"url": "http://docs.test/*a*/"}} if "docs" in text else {})
    assert repo.json("init", "--connect")["written"] == []


def test_a_value_is_added_to_json_of_any_layout():
    chance = random.Random(1)
    for _ in range(300):
        held = chance.choice(
            [{}, {"a": {}}, {"a": {"b": []}}, {"x": '"a": }', "a": {"b": [1, {}], "y": [[]]}, "z": 1.5}]
        )
        text = json.dumps(held, indent=chance.choice([None, 0, 2, "\t"])) + chance.choice(["", "\n"])
        new = with_value(text, ["a", "b"], [{"c": 1}])
        inner = held.get("a", {})
        assert json.loads(new) == held | {"a": inner | {"b": [*inner.get("b", []), {"c": 1}]}}
        assert is_subsequence(text, new)


@pytest.mark.skipif(not shutil.which("codex"), reason="Codex is not installed")
def test_the_real_codex_lists_the_server(repo, tmp_path):
    repo.write(".codex/config.toml", "")
    home = Repo(tmp_path / "home")
    home.write(".codex/config.toml", f'[projects.{json.dumps(str(repo.root))}]\ntrust_level = "trusted"\n')
    repo.run("init", "--connect")
    env = {"HOME": str(home.root), "PATH": os.environ["PATH"]}
    done = subprocess.run(["codex", "mcp", "get", "memdraft", "--json"], cwd=repo.root, env=env, capture_output=True)
    server = json.loads(done.stdout)["transport"]
    assert (server["command"], server["args"]) == ("memdraft", ["mcp"])
