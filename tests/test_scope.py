"""A note's globs mean what they mean to its own agent, in every command."""

import json

import pytest

from helpers import FACTS, LEDGER
from memdraft.files.globs import covers
from memdraft.markdown.inline import digest

RULE = "Auth handlers must forward AbortSignal."
CURSOR, PAY = ".cursor/rules/a.mdc", "services/pay/.cursor/rules/a.mdc"
CASES = [
    (CURSOR, "globs: *.py", "a.py", "src/a.py"),
    (CURSOR, "globs: *.{ts,tsx}, Dockerfile", "a.tsx Dockerfile", "src/a.ts ops/Dockerfile"),
    (CURSOR, "globs: **/*.py", "a.py src/a.py", "a.ts"),
    (CURSOR, "globs: src/lib/**, src/*", "src/a.py src/lib/x/a.py", "src/x/a.py"),
    (CURSOR, "globs: src/**,!src/**/*.test.ts", "src/x/a.ts", "src/x/a.test.ts"),
    (CURSOR, "globs: **/*,!**/*.test.ts", "src/a.ts", "src/a.test.ts"),
    (CURSOR, "globs: src/**\nalwaysApply: true", "lib/a.py", ""),
    (PAY, "alwaysApply: true", "services/pay/x/a.py", "services/shop/a.py"),
    (PAY, "globs: *.py", "services/pay/a.py", "a.py services/pay/x/a.py"),
    (PAY, "globs: services/pay/db/**, src/**", "services/pay/db/a services/pay/src/a", "src/a"),
    (".github/instructions/a.instructions.md", "applyTo: '*.py'", "a.py", "src/a.py"),
    (".claude/rules/a.md", "paths:\n  - '*.py'", "a.py", "src/a.py"),
    (".claude/rules/a.md", "globs: src/**", "lib/a.py", ""),
    (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: 'src/**'", "src/a.py", "lib/a.py"),
    (".kiro/steering/a.md", "fileMatchPattern: 'src/**'", "lib/a.py", ""),
    (".windsurf/rules/a.md", "trigger: always_on\nglobs: src/**", "lib/a.py", ""),
    (".agent-memory/a.md", "globs: *.py", "a.py src/a.py", "a.ts"),
    ("packages/api/.jules/a.md", "globs: *.py", "packages/api/x/a.py", "a.py"),
    ("notes/LEARNINGS.md", "title: Auth", "lib/a.py", ""),
]
ADAPTERS = "memory: {adapters: [journals, copilot-instructions, claude-rules, kiro-steering, windsurf-rules]}"


def write_rule(repo, path, header):
    repo.write(path, f"---\nkind: convention\n{header}\n---\n- {RULE}\n".encode())


@pytest.mark.parametrize(("path", "header", "inside", "outside"), CASES)
def test_globs_cover_what_the_agent_would_load_them_for(repo, path, header, inside, outside):
    repo.write("memdraft.yaml", ADAPTERS)
    write_rule(repo, path, header)
    scope = repo.json("ingest")["origins"][0].get("scope", [])
    assert bool(scope) == bool(outside)
    if not scope:
        return
    repo.merge_all()
    (repo.root / path).unlink()
    for file in (*inside.split(), *outside.split()):
        repo.write(file, "")
        applies = file in inside.split()
        assert covers(scope, file) == applies
        assert ("AbortSignal" in repo.run("why", file, code=(0, 1)).stdout) == applies, file
        assert ("AbortSignal" in repo.run("brief", "--files", file).stdout) == applies, file


@pytest.mark.parametrize("header", ["globs: *.py", "globs: *.py\nalwaysApply: true"])
def test_an_entry_of_the_first_release_is_not_replaced_until_its_note_changes(repo, header):
    write_rule(repo, CURSOR, "globs: *.py")
    repo.merge_all()
    repo.write(FACTS, repo.read(FACTS).replace("`./*.py`", "`*.py`"))
    version, row = map(json.loads, repo.read(LEDGER).splitlines())
    row = {key: row[key] for key in ("id", "state", "sketch", "path", "heading")} | {"digest": digest(RULE, "*.py")}
    repo.write(LEDGER, f"{json.dumps(version)}\n{json.dumps(row)}\n")
    write_rule(repo, CURSOR, header)
    assert repo.outcomes() == {RULE: "known"}
    repo.write("src/a.py", "")
    assert FACTS in repo.run("why", "src/a.py").stdout
    write_rule(repo, CURSOR, "globs: *.ts")
    assert repo.outcomes() == {RULE: "proposed"}


def test_switching_always_apply_on_is_an_edit(repo):
    write_rule(repo, CURSOR, "globs: src/**")
    repo.merge_all()
    write_rule(repo, CURSOR, "globs: src/**\nalwaysApply: true")
    repo.merge_all()
    assert "Applies to" not in repo.read(FACTS)


@pytest.mark.parametrize(
    ("other", "stored"), [("src/**", "`src/**`."), ("lib/**", "`src/**`, `!src/gen/**`, `lib/**`.")]
)
def test_one_notes_exclusion_does_not_narrow_anothers_globs(repo, other, stored):
    write_rule(repo, CURSOR, f"globs: {other}")
    write_rule(repo, ".cursor/rules/b.mdc", "globs: src/**,!src/gen/**")
    repo.merge_all()
    assert f"Applies to {stored}" in repo.read(FACTS)
