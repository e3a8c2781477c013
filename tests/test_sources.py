import codecs
import os

import pytest

RULE = "- Auth handlers must forward AbortSignal.\n"
PLACES = {
    ".agent-memory/a.md": "agent-memory",
    ".cursor/rules/deep/b.mdc": "cursor",
    ".claude/agent-memory/c.md": "claude",
    ".claude/memory/d.md": "claude",
    ".github/copilot-instructions.md": "copilot",
    ".github/instructions/e.instructions.md": "copilot",
    "AGENTS.md": "codex",
}


def sources(repo, **options):
    return {c["rawPath"]: c["source"] for c in repo.json("ingest", **options)["candidates"]}


@pytest.fixture
def everywhere(repo):
    for path in (*PLACES, "notes/f.md", "more/g.MD", ".agent-memory/data.txt"):
        repo.write(path, RULE)
    return repo


def test_journals_and_cursor_rules_are_on_by_default_and_ignored_notes_are_read(everywhere):
    everywhere.write(".gitignore", ".agent-memory/\n")
    assert sources(everywhere) == dict(list(PLACES.items())[:4])


def test_every_adapter_can_be_named(everywhere):
    adapters = "playbook-memory, cursor-rules, claude-memory, copilot-instructions, agents-md"
    everywhere.write("memdraft.yaml", f"memory:\n  adapters: [{adapters}]\n")
    assert sources(everywhere) == PLACES


def test_ingest_dir_replaces_one_folder_keeps_its_order_and_reads_nothing_twice(everywhere):
    everywhere.write("memdraft.yaml", "memory:\n  ingestDir: [notes, missing, ./more/, notes]\n")
    paths = [candidate["rawPath"] for candidate in everywhere.json("ingest")["candidates"]]
    assert paths == ["notes/f.md", "more/g.MD", ".cursor/rules/deep/b.mdc"]


@pytest.mark.parametrize("setting", ["enabled: false", "adapters: []"])
def test_ingestion_can_be_turned_off(everywhere, setting):
    everywhere.write("memdraft.yaml", f"memory:\n  {setting}\n")
    assert sources(everywhere) == {}


def test_the_root_is_found_from_a_subfolder(everywhere):
    assert everywhere.json("ingest", "-C", everywhere.root / "notes")["count"] == 4


@pytest.mark.parametrize("link", [".agent-memory/out.md", ".agent-memory/folder", ".cursor/rules"])
def test_a_link_out_of_the_repository_is_refused_by_name(repo, tmp_path, link):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/x.md").write_text("- Outside text must stay outside.\n")
    repo.note(RULE)
    (repo.root / link).parent.mkdir(exist_ok=True)
    os.symlink(tmp_path / ("outside/x.md" if link.endswith(".md") else "outside"), repo.root / link)
    found = repo.json("ingest", code=1)
    assert (found["ok"], found["count"]) == (False, 1)
    [problem] = found["problems"]
    assert problem["path"].rstrip("/") == link
    assert "out of the repository" in problem["message"]


def test_limits(repo, monkeypatch):
    repo.note(b"x" * (4 * 1024 * 1024 + 1), "big.md")
    repo.note(RULE, "c.md")
    repo.note(RULE, "d.md")
    assert "big.md: the file is over the limit of 4 MiB" in repo.run("ingest", code=1).stderr
    monkeypatch.setattr("memdraft.ingest.find_notes.MAX_RUN", len(RULE))
    assert "d.md: the notes are over" in repo.run("ingest", code=1).stderr
    monkeypatch.setattr("memdraft.ingest.find_notes.MAX_FILES", 2)
    assert ".agent-memory: the folder holds more than 2 notes" in repo.run("ingest", code=1).stderr


def test_two_notes_with_one_id_are_a_problem(repo):
    repo.note("---\nid: same\n---\nUse one queue for mail.\n", "a.md")
    repo.note("---\nid: same\n---\nUse two queues for reports.\n", "b.md")
    assert ".agent-memory/b.md:1: .agent-memory/a.md has the id 'same' too" in repo.run("ingest", code=1).stderr


NOTE = "---\nglobs: '*.sql'\n---\n# Café\n\n"
NOTE += "- Name the “naïve” query after its table — always.\n- Keep one\n  query a file.\n"
SAVED = {
    "bom": codecs.BOM_UTF8 + NOTE.encode(),
    "crlf": NOTE.replace("\n", "\r\n").encode(),
    "cr": NOTE.replace("\n", "\r").encode(),
    "utf-16": NOTE.encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + NOTE.encode("utf-16-be"),
    "utf-16 without a mark": NOTE.encode("utf-16-le"),
    "windows-1252": NOTE.encode("cp1252"),
    "no final newline": NOTE.rstrip().encode(),
    "not yaml": NOTE.replace("'", "").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_note_reads_the_same_however_it_was_saved(repo, form):
    repo.note(NOTE.encode())
    expected = repo.json("ingest")
    assert expected["origins"][1]["scope"] == ["*.sql"]
    repo.note(SAVED[form])
    assert repo.json("ingest") == expected


def test_another_code_page_is_refused_and_not_misread(repo):
    repo.note("- Никогда не логируйте тело запроса.\n".encode("cp1251"))
    assert "notes.md:1: this is not UTF-8" in repo.run("ingest", code=1).stderr


@pytest.mark.parametrize(
    ("line", "scope"),
    [
        ("globs: *.sql", ["./*.sql"]),
        ("globs: **/*.ts,**/*.tsx", ["**/*.ts", "**/*.tsx"]),
        ("globs: [*.c, *.h]", ["./*.c", "./*.h"]),
        ("globs: src/**/*.{ts,tsx}, *.vue", ["src/**/*.{ts,tsx}", "./*.vue"]),
        ("globs:\n  - *.py\n  - '*.pyi'", ["./*.py", "./*.pyi"]),
        ("globs:", None),
    ],
)
def test_globs_are_the_scope(repo, line, scope):
    repo.write(".cursor/rules/a.mdc", f"---\ndescription: Use when: querying\n{line}\n---\n{RULE}".encode())
    assert repo.run("ingest").stderr == ""
    assert repo.json("ingest")["origins"][0].get("scope") == scope


@pytest.mark.parametrize("title", ["Deploys: what to know", "3.10", "2026-01-05", "NO", "2024-13-45"])
def test_front_matter_stays_the_text_that_was_typed(repo, title):
    repo.note(f"---\ntitle: {title}\ntype: project\non: push\ncontent: x\n---\nDeploys need a green main.\n")
    assert repo.json("ingest")["origins"][0]["title"] == title


def test_memdraft_never_reads_its_own_output(repo):
    repo.write("memdraft.yaml", "memory:\n  ingestDir: .\n")
    repo.note(RULE + "\n## Release steps\n\n1. Tag the commit.\n2. Push the tag.\n")
    before = repo.json("ingest")
    repo.run("promote", "--all")
    assert repo.json("ingest") == before
    repo.run("apply")
    assert repo.json("ingest") == before


def test_a_note_that_is_also_a_destination_is_not_read_back(repo):
    repo.write("AGENTS.md", "# Agents\n")
    repo.write(
        "memdraft.yaml",
        """
        memory: {adapters: [playbook-memory, agents-md]}
        canon: {destinations: {convention: {file: AGENTS.md, section: Conventions}}}
        """,
    )
    repo.note(RULE)
    repo.merge_all()
    assert "AbortSignal" in repo.read("AGENTS.md")
    assert sources(repo) == {".agent-memory/notes.md": "agent-memory"}


def test_names_are_the_same_in_an_ascii_locale_and_with_decomposed_accents(repo):
    repo.write("memdraft.yaml", "canon: {layout: ddd, project: Cafe\u0301}")
    repo.note(RULE, "中文.md")
    done = repo.spawn("promote", env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert "from:.agent-memory/中文.md" in done.stdout.decode(), done.stderr
    assert "Projects/Café/TECH.md" in done.stdout.decode()
