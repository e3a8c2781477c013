"""Claude Code's auto memory: read only when asked, only this repository's, and never with its location."""

import json
import os
import re

import pytest

from helpers import Repo
from stand_in import hub, note, rule  # noqa: F401

# ruff: noqa: F811

RULE = "Auth handlers must forward AbortSignal."
NOTE = ".claude/projects/{}/memory/feedback_abort.md"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    return Repo(tmp_path / "home")


def lesson(text=RULE, type="feedback"):
    return f"---\ntype: {type}\nkind: convention\n---\n{text}\n"


def name_of(repo):
    return re.sub(r"[^A-Za-z0-9]", "-", str(repo.root))


def facts(repo):
    return [candidate["fact"] for candidate in repo.json("ingest", "--auto-memory")["candidates"]]


def test_it_is_mentioned_and_read_only_by_flag_or_name(repo, home):
    assert "auto memory" not in repo.run("promote").output
    home.write(NOTE.format(name_of(repo)), lesson())
    home.write(NOTE.format(f"{name_of(repo)}-admin"), lesson("Another project's jobs must be idempotent."))
    repo.note(lesson("Invoices must never be edited in place."))
    assert "--auto-memory" in repo.run("promote").stdout
    assert RULE not in repo.outcomes()
    assert list(repo.outcomes("--auto-memory")) == ["Invoices must never be edited in place.", RULE]
    assert RULE[:-1] in repo.run("review", "--auto-memory", input="s\ns\n").output
    repo.write("memdraft.yaml", "memory: {adapters: [claude-auto-memory]}")
    assert repo.outcomes() == {RULE: "proposed"}
    assert "--auto-memory" not in repo.run("promote").stdout


def test_worktrees_share_it(repo, home, tmp_path):
    home.write(NOTE.format(name_of(repo)), lesson())
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "fix"))
    assert facts(Repo(tmp_path / "fix")) == [RULE]


def test_no_home_path_and_no_user_note_gets_out(home):
    repo = Repo.create(home.root / "code/shop")
    text = f"Handlers in `{repo.root}/src/auth.ts` must read {home.root}/.npmrc before they start."
    file = home.write(NOTE.format(name_of(repo)), lesson(text))
    (file.parent / "role.md").write_text(lesson("Explanations must always use Haskell analogies.", "user"))
    (file.parent / "user_taste.md").write_text("---\nkind: convention\n---\nExamples must be in Haskell, never Java.\n")
    (file.parent / "MEMORY.md").write_text("- [Role](role.md) — explanations must always use Haskell analogies\n")
    repo.write("memdraft.yaml", "memory: {adapters: [claude-auto-memory]}")
    commands = [
        "ingest --json",
        "classify --explain",
        "promote --all --json",
        "promote --all",
        "search handlers",
        "apply",
    ]
    shown = "".join(repo.run(*command.split()).output for command in commands).encode()
    for data in (shown, *repo.files().values()):
        assert os.fsencode(home.root) not in data and name_of(repo).encode() not in data
    canon = b"".join(repo.files(".memdraft").values()).decode()
    assert "`src/auth.ts` must read ~/.npmrc" in canon.replace("\\", "")
    assert "from:claude-auto-memory/feedback_abort.md" in canon
    assert "Haskell" not in canon


def test_search_notices_a_new_memory(repo, home, monkeypatch):
    monkeypatch.setattr("memdraft.recall.index._is_settled", lambda *_: True)
    repo.write("memdraft.yaml", "memory: {adapters: [claude-auto-memory]}")
    for _ in range(2):
        repo.run("search", "AbortSignal", code=(0, 1))
    file = home.write(NOTE.format(name_of(repo)), lesson())
    assert RULE in repo.run("search", "AbortSignal").stdout
    file.write_text(lesson("Invoices must never be edited in place."))
    assert "edited in place" in repo.run("search", "invoices").stdout


def test_the_users_overrides_are_followed(repo, home, monkeypatch):
    home.write(f"other/projects/{name_of(repo)}/memory/a.md", lesson("First, jobs must be idempotent."))
    home.write("other/projects/named/memory/a.md", lesson("Second, jobs must be short."))
    home.write("chosen/a.md", lesson("Third, jobs must log."))
    home.write("local/a.md", lesson("Fourth, jobs must retry."))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root / "other"))
    assert facts(repo) == ["First, jobs must be idempotent."]
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "named")
    assert facts(repo) == ["Second, jobs must be short."]
    home.write("other/settings.json", '{"autoMemoryDirectory": "~/chosen"}')
    assert facts(repo) == ["Third, jobs must log."]
    repo.write(".claude/settings.local.json", '{"autoMemoryDirectory": "~/local"}')
    assert facts(repo) == ["Fourth, jobs must retry."]


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_committed_settings_cannot_name_a_folder_outside(repo, home, name):
    home.write("diary/a.md", lesson("Private words must stay private."))
    os.symlink(home.root / "diary", repo.root / "link")
    repo.write("kept/a.md", lesson())
    for folder, read in (("~/diary", []), (f"{repo.root}/link", []), (f"{repo.root}/kept", [RULE])):
        repo.write(f".claude/{name}", json.dumps({"autoMemoryDirectory": folder}))
        repo.commit()
        assert facts(repo) == read


def test_a_link_out_of_its_folder_is_refused(repo, home):
    file = home.write(NOTE.format(name_of(repo)), lesson())
    os.symlink(home.write("diary.md", lesson("Private words must stay private.")), file.parent / "link.md")
    result = repo.run("ingest", "--auto-memory", code=1)
    assert "claude-auto-memory/link.md: this link leads out" in result.stderr
    assert "Private" not in result.output and str(home.root) not in result.output


def test_a_long_name_is_found_only_if_one_folder_fits(home, tmp_path):
    repo = Repo.create(tmp_path / ("long" * 50))
    home.write(NOTE.format(f"{name_of(repo)[:200]}-1a2b3c"), lesson())
    assert facts(repo) == [RULE]
    home.write(NOTE.format(f"{name_of(repo)[:200]}-9z8y7x"), lesson())
    assert facts(repo) == []


def test_it_is_pushed_only_as_untracked(hub, home):
    home.write(NOTE.format(name_of(hub.dev)), note(rule("birch")))
    hub.push("ash")
    assert "auto memory, which is private" in hub.dev.run("promote", "--pr", "--auto-memory").stderr
    hub.dev.run("promote", "--pr", "--include-untracked")
    assert hub.offered() == {"ash"}
    hub.dev.run("promote", "--pr", "--auto-memory", "--include-untracked")
    hub.run()
    assert hub.offered() == {"ash", "birch"}
    assert "**untracked**" in hub.open["body"]
    assert str(home.root) not in hub.open["body"] + hub.show()


def test_forget_leaves_it_and_the_repository_alone(repo, home):
    file = home.write(NOTE.format(name_of(repo)), f"- {RULE}\n- Invoices must never be edited in place.\n")
    repo.write("memdraft.yaml", "memory: {adapters: [playbook-memory, claude-auto-memory]}")
    before = file.read_bytes(), repo.files(".memdraft")
    repo.run("forget", "claude-auto-memory/feedback_abort.md:1", code=1)
    assert (file.read_bytes(), repo.files(".memdraft")) == before
