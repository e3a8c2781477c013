"""`retire`, `move` and `restore`, and the canon as people edit it."""

import pytest

from helpers import FACTS, FAILURES, LEDGER, doc_commands
from memdraft.canon.document import Document
from upkeep import ARCHIVE, CENTS, CLOCK, RUNBOOK, entry, note, stock, write_canon

BACKUP = "workspace/memory/canon/facts.2026-03-20.bak"
POLICIES = "workspace/memory/policies.md"
INDEX = "workspace/memory/runbooks/README.md"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_without_apply_it_shows_the_diff_and_writes_nothing(repo):
    before = stock(repo).files()
    shown = repo.run("retire", "--file", "facts.md", "--section", "conventions", "--title", CENTS.upper()).stdout
    assert f"-- [guideline] **{CENTS}**" in shown and f"+++ b/{ARCHIVE}" in shown
    assert repo.json("retire", "--title", CENTS)["applied"] is False
    assert repo.files() == before


def test_a_retired_entry_is_archived_whole_searchable_and_not_proposed_again(repo):
    (change,) = stock(repo).json("retire", "--title", CENTS, "--reason", "We use Decimal.", "--apply")["changes"]
    assert CENTS not in repo.read(FACTS)
    assert change["text"].split("\n")[0] + "\n  _Retired 2026-03-20 from Conventions._ We use Decimal." in repo.read(
        ARCHIVE
    )
    assert "facts-archive.md" in repo.run("search", "integer cents").stdout
    (repo.root / ARCHIVE).unlink()
    assert repo.json("promote", "--all")["changes"] == []


def test_the_backup_is_ignored_by_git_and_never_overwritten(repo):
    original = stock(repo).read(FACTS)
    assert repo.json("retire", "--title", CENTS, "--apply")["backups"] == [BACKUP]
    assert repo.json("retire", "--title", CLOCK, "--apply")["backups"] == []
    assert repo.read(BACKUP) == original
    assert set(repo.git("status", "--porcelain").split()) == {"M", "??", LEDGER, FACTS, ARCHIVE}


def test_a_destination_outside_the_canon_keeps_the_rules_of_its_gitignore(repo):
    repo.write("memdraft.yaml", "canon: {destinations: {convention: {file: AGENTS.md, section: Conventions}}}")
    repo.write(".gitignore", b"dist")
    write_canon(repo, entry("Tabs", "tabs"), path="AGENTS.md")
    repo.run("retire", "tabs", "--apply")
    assert "Tabs" in repo.read("AGENTS-archive.md")
    assert repo.git("check-ignore", "dist", "AGENTS.2026-03-20.bak").split() == ["dist", "AGENTS.2026-03-20.bak"]


def test_no_match_or_several_list_the_nearest_and_change_nothing(repo):
    write_canon(repo, entry("Use tabs", "tabs-1"), entry("Use tabs", "tabs-2", text="In Go."), entry("Other", "other"))
    before = repo.files(".memdraft/cache")
    several = repo.run("retire", "--title", "Use tabs", "--apply", code=1).stderr
    assert "2 entries" in several and f"tabs-2  {FACTS}:7" in several and "other" not in several
    assert repo.run("retire", "--title", "Use tab", "--apply", code=1).stderr.split("\n")[1] == "  Use tabs"
    repo.run("retire", "tabs-1", "--section", "Elsewhere", "--apply", code=1)
    assert repo.files(".memdraft/cache") == before
    assert repo.json("retire", "facts.md:7")["changes"][0]["id"] == "tabs-2"


@pytest.mark.parametrize(
    "arguments",
    [
        ["retire"],
        ["retire", "tabs", "--apply", "--pr"],
        ["retire", "tabs", "--id", "tabs"],
        ["move", "tabs"],
        ["move", "tabs", "--to-section", "## "],
        *(
            ["move", "tabs", "--apply", "--to-file", path]
            for path in (
                "../x.md",
                "workspace/../x.md",
                "workspace/.git/x.md",
                "README.md",
                "workspace/x.py",
                ARCHIVE,
                RUNBOOK,
            )
        ),
    ],
    ids=" ".join,
)
def test_wrong_usage_changes_nothing(repo, arguments):
    write_canon(repo, entry("Tabs", "tabs"))
    repo.run(*arguments, code=2)
    assert list(repo.files(".memdraft/cache")) == [FACTS]


def test_an_entry_is_named_as_it_was_copied_or_from_the_folder_one_is_in(repo):
    file = write_canon(repo, entry("Tabs", "tabs"), entry("Another rule", "other"))
    assert repo.json("retire", "another rule")["changes"][0]["id"] == "other"
    for name in (
        ["--id", "tabs"],
        ["./facts.md:5"],
        [f"{file}:5"],
        ["--file", "../canon/facts.md", "--title", "Tabs"],
        ["--section", "## Conventions", "--title", "Tabs"],
        ["--section", "§ Conventions", "--title", "Tabs"],
    ):
        assert repo.json("retire", *name, "-C", file.parent)["changes"][0]["id"] == "tabs"


def test_a_move_finds_a_document_that_the_layout_has_yet_to_create(repo):
    write_canon(repo, entry("Tabs", "tabs"))
    repo.run("move", "tabs", "--to-file", "failures.md", "--to-section", "## Runtime Traps", "--apply")
    assert "\n## Runtime Traps\n\n- [guideline] **Tabs**" in repo.read(FAILURES)
    write_canon(repo, path="workspace/old/facts.md")
    assert "Give more of the path" in repo.run("move", "tabs", "--to-file", "facts.md", code=2).stderr


def test_a_secret_in_a_heading_or_an_argument_is_never_shown(repo):
    repo.write(FACTS, f"## Log in with {TOKEN}\n\n{entry('Tabs', 'tabs')}")
    for command in (["retire", "tabs"], ["why", "tabs"], ["why", TOKEN], ["facts"], ["facts", TOKEN]):
        assert TOKEN not in repo.run(*command).output + repo.run(*command, "--json").output
    assert TOKEN not in repo.run("move", "tabs", "--to-file", f"workspace/{TOKEN}.md", code=1).output


def test_a_reason_is_data_and_a_secret_is_never_shown(repo):
    write_canon(repo, entry("Tabs", "tabs", text=f"Log in with {TOKEN}."))
    assert TOKEN not in repo.run("retire", "tabs", "--reason", TOKEN, code=1).output
    for command in (["retire", "tabs"], ["retire", "tabs", "--json"], ["why", "tabs"], ["facts"]):
        assert TOKEN not in repo.run(*command).output
    repo.run("retire", "tabs", "--reason", "x\n## Heading <!-- id:y -->", "--apply")
    assert "._ x ## Heading &lt;!-- id:y --&gt;\n" in repo.read(ARCHIVE)


def test_a_typed_secret_gets_into_no_id(repo):
    write_canon(repo, f"- {TOKEN}\n")
    shown = repo.run("retire", "facts.md:5", "--apply", "--json").stdout
    assert TOKEN[4:20].lower() not in (shown + repo.read(LEDGER)).lower()


def test_restore_undoes_retire_to_the_byte(repo):
    typed = "- Typed by hand, with no comment (2026-02-01)\n"
    write_canon(repo, entry("New", "new", "2026-03-01"), typed, entry("Old", "old", own="kept"))
    original = repo.read(FACTS)
    for title in ("Typed by hand, with no comment", "Old"):
        repo.run("retire", "--title", title, "--apply")
        repo.run("restore", "--title", title, "--apply")
        assert repo.read(FACTS) == original and title not in repo.read(ARCHIVE)


def test_a_runbook_and_a_lesson_take_their_index_line_and_policy_along(repo):
    before = stock(repo).files()
    for title, path, line in (
        ("Cut a release", INDEX, "cut-release.md"),
        ("The migration locked orders", POLICIES, "GP-"),
    ):
        repo.run("retire", "--title", title, "--apply")
        assert line not in repo.read(path)
        repo.run("restore", "--title", title, "--apply")
    assert all(repo.files()[path] == before[path] for path in (INDEX, POLICIES, RUNBOOK, FAILURES))


def test_a_moved_entry_is_still_known_and_keeps_its_edited_policy(repo):
    stock(repo).write(POLICIES, policies := repo.read(POLICIES).replace("Check its locks", "Ask Ops"))
    repo.run("move", "--title", "The migration locked orders", "--to-file", "facts.md", "--to-section", "C#", "--apply")
    assert "## C#\n\n- [pitfall] **The migration" in repo.read(FACTS) and "migration" not in repo.read(FAILURES)
    assert f"Moved to {FACTS} § C#." in repo.read(FAILURES.replace(".md", "-archive.md"))
    assert "Ask Ops" in policies and repo.read(POLICIES) == policies
    assert set(repo.outcomes().values()) == {"known"}


def test_an_entry_that_moved_there_and_back_is_archived_with_its_own_reason(repo):
    write_canon(repo, entry("Tabs", "tabs"))
    for section in ("Style", "Conventions"):
        repo.run("move", "tabs", "--to-section", section, "--apply")
    repo.run("retire", "tabs", "--reason", "Spaces won.", "--apply")
    assert "Spaces won." in repo.read(ARCHIVE)
    assert repo.json("restore", "tabs")["changes"][0]["section"] == "Conventions"


def test_an_old_version_waits_until_the_new_one_is_retired(repo):
    stock(repo)
    note(repo, "convention", f"**{CENTS}** — floats drift on refunds.\n  Why: an audit found it.")
    assert [change["op"] for change in repo.json("promote", "--all")["changes"]] == ["replace", "retire"]
    repo.run("apply")
    assert "another version" in repo.run("restore", "--title", CENTS, "--apply", code=1).stderr
    repo.run("retire", "--title", CENTS, "--apply", today="2026-03-21")
    assert "an audit" in repo.json("restore", "--title", CENTS)["changes"][0]["text"]


@pytest.mark.parametrize(
    "before",
    [
        "---\ntitle: Facts: all of them\nglobs: *.sql\n---\n## Conventions\n\n",
        "# Facts\r\n\r\n## Conventions\r\n\r\n",
        "\ufeff## Conventions\n",
        "# Conventions\n```md\n## Conventions\n  x\n- fenced\n```\n## Conventions\n",
    ],
    ids=["front matter that YAML rejects", "CRLF", "byte-order mark", "a heading in a fence"],
)
def test_a_new_entry_adds_its_own_lines_only(repo, before):
    repo.write(FACTS, f"{before}- Typed".encode())
    note(repo, "convention", CENTS)
    (change,) = repo.json("promote", "--all")["changes"]
    repo.run("apply")
    assert (
        repo.read(FACTS) == before + f"{change['text']}\n".replace("\n", "\r\n" if "\r" in before else "\n") + "- Typed"
    )


def test_half_a_deleted_entry_costs_its_neighbours_nothing(repo):
    stray = "  How: what is left.\n  <!-- ref:0 | last:none | id:deleted -->\n"
    write_canon(repo, entry("First", "first"), stray, "- [guideline] **Bare** (2026-01-01)\n", entry("Last", "last"))
    assert f"{FACTS}:8" in repo.run("check").output
    for title in ("Bare", "First"):
        repo.run("retire", "--title", title, "--apply")
    assert repo.read(FACTS) == "# Facts\n\n## Conventions\n\n" + stray + entry("Last", "last")


def test_an_edit_between_promote_and_apply_survives(repo):
    note(repo, "convention", CENTS)
    repo.run("promote", "--all")
    write_canon(repo, "- Typed meanwhile\n")
    repo.run("apply")
    assert [e.title for e in Document(FACTS, repo.read(FACTS).encode()).entries] == [CENTS, "Typed meanwhile"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("- Kept\n- Gone\n  <!-- id:gone -->\nProse.\n", "- Kept\n\nProse.\n"),
        ("Prose.\n- Gone\n  <!-- id:gone -->\n---\n", "Prose.\n\n---\n"),
        ("- Gone\n  <!-- id:gone -->\n  - a remark\n- Kept\n", "- Kept\n"),
        ("- Gone\n  ```\n  code\n```\n- Kept\n", "- Kept\n"),
    ],
)
def test_what_was_apart_stays_apart(repo, text, left):
    repo.write(FACTS, text)
    repo.run("retire", "--title", "Gone", "--apply")
    assert repo.read(FACTS) == left


@pytest.mark.parametrize(
    "text",
    [
        "- Gone\n  ```\n  never closed\n",
        "- Gone\n\n  ```\n  <!-- id:x -->\n",
        "- Gone\n<<<<<<< a\n=======\n>>>>>>> b\n",
    ],
)
def test_a_tangled_document_is_refused_by_its_line(repo, text):
    repo.write(FACTS, text)
    assert repo.run("retire", "--title", "Gone", "--apply", code=1).stderr.startswith(
        (f"error: {FACTS}:1:", f"error: {FACTS}:2:")
    )
    assert repo.read(FACTS) == text


def test_every_command_of_the_manual_runs(repo):
    stock(repo).write("src/billing/money.py", "")
    commands = doc_commands("docs/upkeep.md")
    assert len(commands) > 10
    for arguments in commands:
        repo.run(*arguments)
