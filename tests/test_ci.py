"""The real gh against a stand-in, the workflow, the action's steps and the page that describes them."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import CHECKOUT, doc_commands
from memdraft.setup import github_workflow as workflow
from stand_in import BOT, Hub, hub, needs, note  # noqa: F401

# ruff: noqa: F811
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
LOCK = (CHECKOUT / "requirements.lock").read_text()


@pytest.fixture
def live(tmp_path, monkeypatch):
    """All that gh sends goes to a socket of this test's."""
    gh, hub = needs("gh"), Hub(tmp_path)
    hub.dev.git("remote", "add", "upstream", "https://github.com/o/r.git")  # Older versions want one; it is not used.
    with tempfile.TemporaryDirectory() as home, hub.server(f"{home}/api") as server:
        Path(home, "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {home}/api\n')
        path = f"{Path(gh).parent}{os.pathsep}{os.environ['PATH']}"
        settings = {"GH_CONFIG_DIR": home, "GH_TOKEN": "dummy", "GH_REPO": "o/r", "GH_TELEMETRY": "0"}
        for name, value in {**settings, "PATH": path, "XDG_STATE_HOME": home, "XDG_CACHE_HOME": home}.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield hub
        server.shutdown()


def test_the_real_gh_creates_updates_and_closes(live, monkeypatch):
    def run():
        return live.dev.json("promote", "--pr")["pr"]["action"]

    live.push("ash")
    with monkeypatch.context() as signed_out:
        signed_out.delenv("GH_TOKEN")
        assert "gh is not signed in" in live.dev.run("promote", "--pr", code=1).stderr
    live.failure = "GitHub Actions is not permitted to create or approve pull requests"
    assert "Workflow permissions" in live.dev.run("promote", "--pr", code=1).stderr
    live.failure = ""
    assert run() == "created" and live.open["isDraft"]
    live.push("birch")
    assert run() == "updated" and live.offered() == {"ash", "birch"} and "2 entries" in live.open["title"]
    live.give_review("APPROVED")
    live.push("cedar")
    assert run() == "updated" and live.offered() == {"ash", "birch"}
    live.untick("_part")
    assert run() == "closed" and not live.open and "nothing is left" in live.comments[0]


def test_the_real_gh_reads_who_closed_and_changes_the_base(live):
    live.push("ash")
    live.dev.run("promote", "--pr")
    live.close(by=BOT)
    assert not live.dev.run("promote", "--pr").stderr and live.offered() == {"ash"}
    live.bare.git("branch", "develop", "main")
    live.push(memdraft="pr:\n  base: develop\n")
    live.dev.run("promote", "--pr")
    assert live.open["baseRefName"] == "develop"


def test_without_gh(tmp_path, monkeypatch):
    hub = Hub(tmp_path)
    hub.push("ash")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "gh is not installed" in hub.dev.run("promote", "--pr", code=1).stderr and not hub.tip()
    assert "gh pr create --draft" in hub.dev.run("promote", "--pr", "--dry-run").stdout


def action_step(name, folder, **values):
    """Run one of the action's shell steps as a runner would, and return its exit code."""
    (step,) = (step for step in ACTION["runs"]["steps"] if step.get("name") == name)
    runner = {"GITHUB_ACTIONS": "true", "GITHUB_ACTION_PATH": CHECKOUT, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"}
    values = {**runner, "PYTHON": sys.executable, "WORKFLOW_TOKEN": "dummy", "SEMANTIC": "false", **values}
    assert step["env"].keys() <= values.keys()
    env = os.environ | {key: str(value) for key, value in values.items()}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=env).returncode


def test_the_cache_key_follows_the_code_and_the_lock(repo):
    def key():
        output = repo.write("output", "")
        paths = {"GITHUB_ACTION_PATH": repo.root, "GITHUB_OUTPUT": output, "RUNNER_TEMP": repo.root}
        assert action_step("Name the installation", repo.root, **paths) == 0
        return output.read_text()

    files = ["pipeline/a.py", "schemas/a.json", "pyproject.toml", "requirements.lock"]
    for file in files:
        repo.write(file, "old")
    keys = {key(), key()}
    for file in files:
        repo.write(file, "new")
        keys.add(key())
    assert len(keys) == 1 + len(files)


def test_the_lock_pins_all_that_memdraft_needs_to_run():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    pinned = dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", LOCK))
    for needed in map(Requirement, project["project"]["dependencies"] + project["build-system"]["requires"]):
        assert pinned[canonicalize_name(needed.name)] in needed.specifier


@pytest.mark.parametrize(("token", "sent"), [("dummy", "checkout"), ("app", "eC1hY2Nlc3MtdG9rZW46YXBw")])
def test_another_token_replaces_the_checkouts_and_python_finds_its_library(repo, token, sent):
    """A script stands in for memdraft, and lets git call a server of this test's."""
    headers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            headers.extend(self.headers.get_all("Authorization"))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        repo.git("config", f"http.{url}/.extraheader", "AUTHORIZATION: basic checkout")
        script = f'#!/bin/sh\necho "$LD_LIBRARY_PATH" >libraries\nno_proxy=127.0.0.1 git ls-remote {url}/o/r\n'
        repo.write("memdraft/bin/memdraft", script).chmod(0o755)
        threading.Thread(target=server.handle_request, daemon=True).start()
        inputs = {"COMMAND": "update", "STRICT": "false", "GH_TOKEN": token, "PYTHON": repo.root / "bin/python"}
        action_step("Run memdraft", repo.root, RUNNER_TEMP=repo.root, GITHUB_SERVER_URL=url, **inputs)
    assert headers == [f"basic {sent}"]
    assert repo.read("libraries").startswith(f"{repo.root}/bin/../lib")


def test_the_actions_steps_in_a_shallow_detached_clone(live, tmp_path):
    """The step that installs needs a package index, so outside CI this environment stands in for its result."""
    live.push("ash")
    clone, summary = live.clone("--depth=1"), tmp_path / "summary.md"
    clone.git("checkout", "-q", "--detach")
    clone.git("remote", "add", "upstream", "https://github.com/o/r.git")

    def step(name, **values):
        return action_step(name, clone.root, RUNNER_TEMP=tmp_path, GITHUB_STEP_SUMMARY=summary, **values)

    if os.environ.get("CI") == "true":
        assert step("Install memdraft") == 0
        frozen = subprocess.check_output([tmp_path / "memdraft/bin/pip", "freeze", "--exclude", "memdraft"], text=True)
        installed = set(frozen.lower().replace("_", "-").split())
        assert installed < set(LOCK.split()) and not any(name.startswith(("pytest", "mcp")) for name in installed)
    else:
        (tmp_path / "memdraft").symlink_to(sys.prefix)
    assert step("Run memdraft", COMMAND="check", STRICT="true", GH_TOKEN="") == 0
    assert "ash_part" in summary.read_text() and not live.tip()
    assert step("Run memdraft", COMMAND="update", STRICT="false", GH_TOKEN="dummy") == 0
    assert live.offered() == {"ash"} and "github-actions[bot]" in live.bare.git("log", "-1", live.tip())
    assert step("Run memdraft", COMMAND="merge", STRICT="false", GH_TOKEN="") == 2


@pytest.mark.parametrize("settings", ["", "pr:\n  branch: it's/mine\n  base: develop\n"])
def test_actionlint_passes(repo, settings):
    repo.write("memdraft.yaml", settings)
    repo.run("init", "--github")
    done = subprocess.run([needs("actionlint"), workflow.WORKFLOW], cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_workflow_names_the_commit_that_was_installed(repo, monkeypatch):
    source = {"url": "https://user:secret@github.com/o/tools.git", "vcs_info": {"commit_id": "ab" * 20}}
    monkeypatch.setattr(workflow, "installed_from", lambda: source)
    assert "warning" not in repo.run("init", "--github").output
    jobs = yaml.safe_load(repo.read(workflow.WORKFLOW))["jobs"]
    assert {job["steps"][1]["uses"] for job in jobs.values()} == {f"o/tools@{'ab' * 20}"}
    assert "if" not in jobs["check"] and "\n  merge_group:" in repo.read(workflow.WORKFLOW)
    assert "permissions" not in jobs["check"] and jobs["update"]["concurrency"]["group"]


def test_init_warns_of_an_unknown_address_and_of_ignored_notes(repo, monkeypatch):
    monkeypatch.setattr(workflow, "installed_from", dict)
    repo.write(".gitignore", ".agent-memory/\n")
    output = repo.run("init", "--github").output
    assert workflow.PLACEHOLDER in output and "git ignores .agent-memory" in output


def test_the_pre_commit_hook_runs(repo):
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    repo.note(b"\0\1\2 binary")
    assert ".agent-memory/notes.md" in repo.run(*hook["entry"].split()[1:], code=1).stdout


def test_the_pre_commit_hook_sees_each_source():
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    files = [".cursorrules", "app/.windsurfrules", ".clinerules", ".clinerules/a.txt", ".cursor/rules/a.mdc", "a.py"]
    assert [file for file in files if not re.search(hook["files"], file)] == ["a.py"]


def test_the_workflow_takes_the_branch_literally(repo):
    repo.write("memdraft.yaml", "pr:\n  branch: bots/c++\n")
    repo.run("init", "--github")
    assert r"branches-ignore: ['bots/c\+\+']" in repo.read(workflow.WORKFLOW)


def test_the_page(hub):
    hub.dev.note(note("Redis needs a restart after each change of `maxmemory`."))
    hub.push()
    hub.dev.run("review", input="r\n")
    hub.push("ash")
    commands = doc_commands("docs/ci-and-review.md")
    assert len(commands) > 5
    for arguments in commands:
        hub.dev.run(*arguments, input="a\na\n")
