"""With no configuration, memdraft finds the journals that agents keep, and nothing else."""

import os
import re

import pytest

from helpers import CHECKOUT, FACTS
from stand_in import hub, note, rule  # noqa: F401

# ruff: noqa: F811

LESSON = "---\nkind: convention\n---\n- Auth handlers must forward AbortSignal.\n"
JOURNALS = """.jules/bolt.md .Jules/palette.md .learnings/ERRORS.md memory-bank/systemPatterns.md Memory-Bank/a/b.md
    .serena/memories/style.md .claude/agent-memory/reviewer/MEMORY.md .claude/memory/a.md .claude/napkin.md
    .claude/learnings.md .claude/Lessons.md tasks/lessons.md Tasks/LESSONS.md LEARNINGS.md learnings.md MEMORY.md
    memory/2026-03-14.md memory/daily/2026-03-14-deploy.md .workbuddy/memory/2026-03-14.md .agent/memory/a.md
    .squad/agents/ash/history.md .squad/decisions.md packages/api/.jules/bolt.md apps/docs/LEARNINGS.md
    backend/tasks/lessons.md packages/@shop/ui/memory-bank/a.md services/pay/.agent-memory/a.md
    services/pay/memory/2026-03-14.md""".split()
NOT_NOTES = """README.md docs/guide.md docs/memory.md src/kernel/memory.md memory/allocator.md course/lessons.md
    tasks/todo.md .squad/agents/ash/charter.md .claude/agent-memory-local/a/MEMORY.md .claude/commands/a.md
    node_modules/x/.jules/bolt.md packages/api/node_modules/x/LEARNINGS.md vendor/x/LEARNINGS.md
    examples/shop/.agent-memory/a.md tests/fixtures/memory-bank/a.md .claude/worktrees/fix/LEARNINGS.md
    workspace/MEMORY.md workspace/LEARNINGS.md .agent-memory/.trash/old.md .jules/.Trash-1000/files/a.md
    .agent-memory/.obsidian/plugins/x/README.md .agent-memory/tool/node_modules/x/README.md
    memory-bank/.history/a_2026.md .agent-memory/._a.md .agent-memory/$RECYCLE.BIN/a.md
    .agent-memory/logseq/bak/a.md .agent-memory/.ipynb_checkpoints/a-checkpoint.md""".split()
RULE_FILES = {
    "CLAUDE.md": "claude-md",
    "web/CLAUDE.md": "claude-md",
    ".claude/rules/a.md": "claude-rules",
    "AGENTS.md": "agents-md",
    "services/pay/AGENTS.md": "nested-agents-md",
    ".cursorrules": "cursorrules",
    ".clinerules": "cline-rules",
    ".clinerules/a.txt": "cline-rules",
    ".windsurf/rules/a.md": "windsurf-rules",
    ".kiro/steering/a.md": "kiro-steering",
    "GEMINI.md": "gemini-md",
    ".github/copilot-instructions.md": "copilot-instructions",
}


def notes(repo):
    return [candidate["rawPath"] for candidate in repo.json("ingest")["candidates"]]


@pytest.mark.parametrize("path", JOURNALS)
def test_any_one_journal_gives_a_draft(repo, path):
    repo.write(path, LESSON)
    assert [change["title"] for change in repo.json("promote")["changes"]] == ["Auth handlers must forward AbortSignal"]


def test_each_journal_is_read_once_and_nothing_else_is(repo):
    for path in (*JOURNALS, *NOT_NOTES, *RULE_FILES.keys() - {".clinerules"}, "memory-bank/LEARNINGS.md"):
        repo.write(path, LESSON)
    os.symlink("someone@host.123", repo.root / ".jules/.#bolt.md")  # An editor's lock.
    assert sorted(notes(repo)) == sorted([*JOURNALS, "memory-bank/LEARNINGS.md"])


def test_what_was_read_is_said(repo):
    for path in (".jules/bolt.md", ".jules/palette.md", "LEARNINGS.md"):
        repo.write(path, LESSON)
    for command in ("promote", "ingest"):
        assert "Read 3 notes: .jules (2), LEARNINGS.md." in repo.run(command).stdout
        assert repo.json(command)["sources"] == [
            {"path": ".jules", "source": "agent-memory", "notes": 2},
            {"path": "LEARNINGS.md", "source": "agent-memory", "notes": 1},
        ]


@pytest.mark.parametrize(
    ("memory", "read"),
    [
        ("{ingestDir: notes}", ["notes/a.md", ".cursor/rules/a.mdc"]),
        ("{adapters: cursor-rules}", [".cursor/rules/a.mdc"]),
        ("{ingestDir: [.jules], adapters: [playbook-memory, journals], exclude: '*.mdc'}", [".jules/a.md"]),
    ],
)
def test_a_configuration_that_names_sources_reads_only_those(repo, memory, read):
    for path in ("notes/a.md", ".jules/a.md", ".cursor/rules/a.mdc", "web/.cursor/rules/a.mdc"):
        repo.write(path, LESSON)
    repo.write("memdraft.yaml", f"memory: {memory}")
    assert notes(repo) == read


def test_exclude_takes_globs_and_keeps_the_search_on(repo):
    for path in (".jules/a.md", ".jules/a.draft.md", ".agent-memory/old/b.md", ".agent-memory/old/keep.md"):
        repo.write(path, LESSON)
    repo.write("memdraft.yaml", "memory: {exclude: ['*.draft.md', .agent-memory/old, '!keep.md']}")
    assert notes(repo) == [".agent-memory/old/keep.md", ".jules/a.md"]


def test_an_ignored_journal_is_read_but_not_an_ignored_or_foreign_folder(repo):
    repo.write(".gitignore", ".jules/\nscratch/\ncopy-*\n")
    for folder in ("", "web/", "scratch/", "copy-1/web/", "clone/", "env/"):
        repo.write(f"{folder}.jules/a.md", LESSON)
    repo.write("clone/.git", "gitdir: elsewhere")
    repo.write("env/pyvenv.cfg", "")
    assert notes(repo) == [".jules/a.md", "web/.jules/a.md"]


@pytest.mark.parametrize("command", [("promote",), ("search", "AbortSignal")])
def test_dependencies_and_ignored_folders_are_never_entered(repo, monkeypatch, command):
    repo.write(".gitignore", "/data/raw\n")
    repo.note(LESSON)
    for folder in ("node_modules", "web/node_modules", "workspace/app/node_modules", ".agent-memory/.venv", "data/raw"):
        repo.write(f"{folder}/heavy/README.md", LESSON)
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    repo.run(*command)
    assert str(repo.root / "web") in listed
    assert [path for path in listed if path.endswith("heavy")] == []


@pytest.mark.parametrize(
    "path", ["LEARNINGS.md", ".claude/napkin.md", "packages/api/.Jules/a.md", "memory/2026-03-14.md"]
)
def test_search_notices_a_new_journal_and_its_removal(repo, monkeypatch, path):
    monkeypatch.setattr("memdraft.recall.index._is_settled", lambda *_: True)
    for other in (".claude/settings.json", "packages/api/main.py", "memory/README.md"):
        repo.write(other, "{}")
    for _ in range(2):
        assert path not in repo.run("search", "AbortSignal", code=(0, 1)).stdout
    file = repo.write(path, LESSON)
    assert path in repo.run("search", "AbortSignal").stdout
    file.unlink()
    assert path not in repo.run("search", "AbortSignal", code=(0, 1)).stdout


@pytest.mark.parametrize(("path", "adapter"), RULE_FILES.items())
def test_a_rule_file_is_mentioned_when_nothing_is_found_and_can_be_named(repo, path, adapter):
    repo.write(path, LESSON)
    [unread] = repo.json("promote")["unread"]
    assert path.startswith(unread["path"]) and unread["adapter"] == adapter
    setting = repo.run("promote").stdout.splitlines()[-1].strip()
    repo.write("memdraft.yaml", setting)
    assert notes(repo) == [path]
    assert repo.json("promote")["unread"] == []


def test_an_ignored_file_in_the_canons_folder_is_not_canon(repo):
    repo.write(".gitignore", "node_modules\n*.local.md\nbuild/\n")
    for path in ("app/node_modules/x/README.md", "memory/canon/mine.local.md", "build/a.md", "memory/canon/team.md"):
        repo.write(f"workspace/{path}", f"## Conventions\n\n- Gizmos must be frobbed in {path}.\n")
    found = repo.run("search", "gizmos frobbed").stdout
    assert "team.md" in found
    assert not any(name in found for name in ("node_modules", "mine.local", "build/"))


RUNBOOK = "---\nkind: procedure\n---\n# Release steps\n\n1. Tag the commit.\n2. Push the tag.\n"
PRINCIPLE = "---\nkind: principle\n---\nPrefer deleting code to adding a flag.\n"


@pytest.fixture
def three_kinds(repo):
    for name, text in (("a.md", LESSON), ("b.md", RUNBOOK), ("c.md", PRINCIPLE)):
        repo.note(text, name)
    return repo


@pytest.mark.parametrize(
    ("layout", "files"),
    [("canon", ["MEMORY.md", FACTS[10:]]), ("ddd", [".context/MEMORY.md", "Projects/shop/TECH.md"])],
)
def test_at_the_root_only_the_layouts_files_are_canon(three_kinds, layout, files):
    repo = three_kinds
    repo.write("memdraft.yaml", f"canon: {{root: ., layout: {layout}}}")
    for path in ("README.md", "docs/rules.md", "Projects/shop/notes.md"):
        repo.write(path, "## Conventions\n\n- Gizmos must be frobbed.\n")
    repo.write("memory/2026-03-14.md", "---\nkind: convention\n---\n- Invoices must never be edited in place.\n")
    before = notes(repo)
    repo.merge_all()
    assert {*files, "memory/runbooks/release-steps.md"} <= repo.files().keys()
    assert notes(repo) == before
    assert list(repo.outcomes().values()) == ["known"] * 4
    assert "README" not in repo.run("search", "gizmos frobbed", code=(0, 1)).stdout
    assert files[1] in repo.run("search", "AbortSignal").stdout
    repo.run("check", "--strict")


@pytest.mark.parametrize("file", ["docs/CANON.md", "LEARNINGS.md"])
def test_one_key_sends_every_kind_to_one_file(three_kinds, file):
    repo = three_kinds
    repo.write("memdraft.yaml", f"canon: {{file: {file}}}")
    repo.run("init")
    repo.merge_all()
    assert list(repo.files(".memdraft", ".agent-memory", "memdraft.yaml")) == [file]
    assert all(text in repo.read(file) for text in ("AbortSignal", "Push the tag", "deleting code"))
    assert list(repo.outcomes().values()) == ["known"] * 3
    repo.run("check", "--strict")


def test_a_pull_request_searches_the_base_commit(hub):
    hub.dev.write(".Jules/bolt.md", note(rule("ash")))
    hub.dev.write("services/pay/.cursor/rules/a.mdc", note(rule("birch")))
    hub.dev.write("examples/shop/LEARNINGS.md", note(rule("cedar")))
    hub.push()
    hub.dev.write("packages/api/LEARNINGS.md", note(rule("dogwood")))
    result = hub.dev.run("promote", "--pr")
    assert "left out 1 untracked" in result.stderr
    assert "Read 2 notes: .Jules, services/pay/.cursor/rules." in result.stdout
    assert hub.offered() == {"ash", "birch"}
    hub.dev.run("promote", "--pr", "--include-untracked")
    assert hub.offered() == {"ash", "birch", "dogwood"}
    assert "`services/pay/**`" in hub.show()


def test_a_pull_request_works_with_the_canon_at_the_root(hub):
    hub.dev.write("memdraft.yaml", "canon: {root: .}")
    hub.push("ash")
    assert "+++ b/memory/canon/facts.md" in hub.dev.run("promote", "--pr", "--dry-run").stdout
    assert [hub.run()["pr"]["action"] for _ in range(2)] == ["created", "unchanged"]


def test_an_editors_folder_in_the_canon_is_not_canon(repo):
    for folder in (".trash", ".venv/lib", "Projects/trash"):
        repo.write(f"workspace/{folder}/a.md", f"## Conventions\n\n- Gizmos must be frobbed in {folder}.\n")
    assert [hit["path"] for hit in repo.json("search", "gizmos")["hits"]] == ["workspace/Projects/trash/a.md"]


def test_an_empty_draft_says_what_to_do_next(repo):
    assert "Next: write a note" in repo.run("promote").stdout
    repo.run("init", "--agents")
    assert "Not read" not in repo.run("promote").stdout
    repo.note("- CI is green.\n")
    assert "Next: `memdraft promote --explain`" in repo.run("promote").stdout
    repo.note("---\nkind: convention\n---\nHowever, see above for the rest of it.\n")
    assert "Next: `memdraft promote --all`" in repo.run("promote").stdout
    repo.merge_all()
    assert "Next:" not in repo.run("promote").stdout


def test_daily_notes_in_the_canons_folder_are_mentioned_and_can_be_named(repo):
    repo.write("workspace/memory/2026-03-14.md", LESSON)
    assert "add workspace/memory to memory.ingestDir" in repo.run("promote").stdout
    repo.write("memdraft.yaml", "memory: {ingestDir: workspace/memory}")
    assert notes(repo) == ["workspace/memory/2026-03-14.md"]


def test_exports_are_neither_read_nor_mentioned(repo):
    repo.write("memdraft.yaml", "export: {targets: [claude, cursor, copilot]}")
    file = repo.note(LESSON)
    repo.merge_all()
    file.unlink()
    assert any(path.startswith(".cursor/rules/") for path in repo.files())
    assert (notes(repo), repo.json("promote")["unread"]) == ([], [])


def test_the_settings_in_the_manual_are_valid(repo):
    [settings] = re.findall(r"(?ms)^```yaml\n(.*?)^```", (CHECKOUT / "docs/sources.md").read_text("utf-8"))
    repo.write("memdraft.yaml", settings)
    for path in ("CLAUDE.md", "memory-bank/archive/a.md"):
        repo.write(path, LESSON)
    assert notes(repo) == ["CLAUDE.md"]
