"""Test that what the repository's own docs already say is known, and that nothing else is."""

import os
import subprocess
import sys

import pytest

from helpers import FACTS
from stand_in import hub, names, note, rule  # noqa: F401

# ruff: noqa: F811
RULE = "Refund totals must be rounded once, on the sum of all lines."
CAUSE = "Rounding each line made partial refunds drift by a cent."


def row_for(repo, memory, *arguments):
    repo.note(note(memory))
    (row,) = repo.json("promote", "--dry-run", *arguments)["classifications"]
    return row


@pytest.mark.parametrize(
    "path",
    [
        "README.md",
        "readme.markdown",
        "AGENTS.md",
        ".claude/CLAUDE.md",
        ".github/Contributing.md",
        "packages/billing/README.md",
        "docs/a/b/c/money.md",
        "site/Docs/money.mdx",
    ],
)
def test_each_kind_of_page_is_named_with_its_line(repo, path):
    repo.write(path, f"---\ntitle: Money\n---\n# Money\n\n- {RULE}\n")
    row = row_for(repo, RULE)
    assert (row["outcome"], row["knownFrom"]) == ("known", {"path": path, "line": 6})
    shown = repo.run("promote", "--all").stdout
    assert f"({path}:6)" in shown and "Not proposed: 1 already in the docs." in shown


@pytest.mark.parametrize(
    ("memory", "page", "line"),
    [
        (
            RULE,
            "Money is in cents.\nTax comes first. Refund totals must be\nrounded once, on the sum of all lines. Ask.",
            2,
        ),
        (RULE, "1. Always round **refund totals** once, on the [sum](sum.md) of all lines", 1),
        (RULE, f"| area | rule |\n|---|---|\n| Tax | Ask first. |\n| Billing | {RULE} |", 4),
        (RULE, f"> {RULE[:-1]}; the old ledger service is read by finance only.", 1),
        (RULE, f"x\r\n\r\n{RULE}\r\n", 3),
        (f"{RULE} {CAUSE}", f"# Money\n\n- {RULE}\n  - {CAUSE}", 3),
        (RULE, f"{RULE} {CAUSE}", 1),
        ("Never call `fetch` from a React component.", "Do not call fetch from React components.", 1),
        ("Never cache session tokens in the browser.", "## Don't\n\n- Cache session tokens in the browser.", 3),
        ("Never cache session tokens in the browser.", "## Anti-patterns\n\n- Cache session tokens in the browser.", 3),
        ("Store all timestamps in UTC.", "* All timestamps are stored in UTC", 1),
        (RULE, f"{RULE[:-1]}, and old totals fail the build.", 1),
        ("退款总额必须在合计之后只舍入一次。", "金额以分为单位。退款总额必须在合计之后只舍入一次。", 1),
    ],
)
def test_the_same_words_or_nearly_are_known(repo, memory, page, line):
    repo.write("README.md", page.encode())
    assert row_for(repo, memory).get("knownFrom") == {"path": "README.md", "line": line}


@pytest.mark.parametrize(
    ("memory", "page"),
    [
        (RULE, RULE.replace("must", "must not")),
        (RULE.replace("must", "must never"), RULE),
        (f"{RULE} {CAUSE}", RULE),
        (f"{RULE[:-1]}, because the bank rejects drift.", RULE),
        ("Use pnpm to install workspace packages, not npm.", "Use npm to install workspace packages, not pnpm."),
        (
            "Webhook retries stop after 5 attempts in the worker.",
            "Webhook retries stop after 8 attempts in the worker.",
        ),
        ("Pin numpy < 2 in the training image.", "Pin numpy >= 2 in the training image."),
        ("Run the migrations before the seed script.", "Run the migrations after the seed script."),
        ("Run the migrations before the seed script.", "Run the seed script before the migrations."),
        (
            "Archived invoices must stay immutable in the billing store.",
            "Archived orders must stay immutable in the billing store.",
        ),
        ("Cache session tokens in the browser.", "## Anti-patterns\n\n- Cache session tokens in the browser."),
        ("Cache session tokens in the browser.", "Never:\n\n- Cache session tokens in the browser."),
        (
            "Cache session tokens in the browser.",
            "| Do | Don't |\n|---|---|\n| Ask | Cache session tokens in the browser. |",
        ),
        ("Cache session tokens in the browser.", "On Windows only, cache session tokens in the browser."),
        ("Cache session tokens in the browser.", "We used to cache session tokens in the browser."),
        ("Cache session tokens in the browser.", "Should we cache session tokens in the browser?"),
        (RULE, f"{RULE} This is no longer true."),
        (RULE, f"## Mistakes to avoid\n\n### Python\n\n- {RULE}"),
        ("Use floats for refund totals.", "## Forbidden\n\n- Use floats for refund totals."),
        (RULE, RULE.replace("must", "can")),
        (RULE, f"{RULE[:-1]}, but only on staging."),
        ("The API calls the worker through the queue.", "The worker calls the API through the queue."),
        (RULE, f"~~{RULE}~~"),
        (RULE, f"<!-- {RULE} -->"),
        (RULE, f"## Outdated\n\n{RULE}"),
        (RULE, f"A note looks like this:\n\n```markdown\n- {RULE}\n```"),
        ("退款总额必须在合计之后舍入。", "退款总额不要在合计之后舍入。"),
    ],
)
def test_the_opposite_or_the_lesser_part_is_not_known(repo, memory, page):
    repo.write("README.md", page.encode())
    assert row_for(repo, memory)["outcome"] == "proposed"


@pytest.mark.parametrize("has_git", [True, False])
def test_what_is_not_the_repositorys_documentation_does_not_count(repo, has_git):
    if not has_git:
        (repo.root / ".git").rename(repo.root.parent / "moved")
    repo.write(".gitignore", "build/\ndocs/private.md\n")
    others = "NOTES.md build/README.md docs/private.md vendor/x/README.md a/node_modules/x/docs/a.md CLAUDE.local.md"
    for path in (*others.split(), "workspace/docs/README.md", "claude-scratch.md"):
        repo.write(path, f"{RULE}\n")
    repo.write("docs/binary.md", b"\0\xff\xfe\0" * 9)
    repo.write("docs/deep.md", ">" * 200 + RULE)
    assert row_for(repo, RULE)["outcome"] == "proposed"
    repo.write("docs/money.md", f"{RULE}\n")
    assert row_for(repo, RULE)["outcome"] == "known"


def test_a_source_is_not_held_against_itself(repo):
    repo.write("memdraft.yaml", "memory:\n  ingestDir: docs/notes\n")
    repo.write("docs/notes/README.md", note(RULE))
    os.symlink("docs/notes/README.md", repo.root / "CLAUDE.md")
    assert repo.outcomes() == {RULE: "proposed"}


def test_an_export_is_no_documentation(repo):
    repo.write("memdraft.yaml", "export:\n  targets: [agents-md]\n")
    repo.note(note(RULE))
    repo.merge_all()
    assert RULE[:-1] in repo.read("AGENTS.md")
    for path in (FACTS, ".memdraft/ledger.jsonl"):
        (repo.root / path).unlink()
    assert repo.outcomes() == {RULE: "proposed"}


def test_another_packages_page_does_not_count(repo):
    repo.note(f"---\nkind: convention\nglobs: packages/billing/**\n---\n- {RULE}\n")
    repo.write("packages/search/README.md", RULE)
    assert repo.outcomes() == {RULE: "proposed"}
    repo.write("packages/billing/docs/money.md", RULE)
    assert repo.outcomes() == {RULE: "known"}


def test_repeats_are_known_too_and_nothing_is_recorded(repo):
    repo.write("README.md", RULE)
    repo.note(note(RULE, rule("ash")))
    repo.note(note(RULE), "again.md")
    rows = repo.json("promote")["classifications"]
    assert sorted(row["outcome"] for row in rows) == ["known", "known", "proposed"]
    repo.run("apply")
    assert sum(source["inCanon"] for source in repo.json("status")["sources"]) == 1
    repo.write("README.md", "Nothing about money.")
    assert [change["title"] for change in repo.json("promote")["changes"]] == [RULE[:-1]]


def test_a_memory_that_overturns_an_entry_is_proposed_though_the_docs_agree(repo):
    repo.note(note("Webhook retries stop after 5 attempts."))
    repo.merge_all()
    new = "Webhook retries stop after 8 attempts."
    repo.write("README.md", new)
    repo.note(note(new), "later.md")
    assert [change["op"] for change in repo.json("promote")["changes"]] == ["replace"]


def test_the_cache_follows_notes_and_pages_and_holds_no_text(repo):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    repo.write(f"docs/{secret}.md", f"{RULE} Log in with {secret}.\n\n{rule('ash')}\n")
    repo.note(note(RULE))
    shown = repo.run("promote", "--explain").output + repo.run("promote", "--json").output
    assert "already in the docs" in shown and secret not in shown
    assert not any(secret.encode() in data for data in repo.files("docs").values())
    repo.note(note(RULE, rule("ash"), rule("birch")))
    assert list(repo.outcomes().values()) == ["known", "known", "proposed"]
    repo.run("promote")
    repo.write("README.md", rule("birch"))
    assert set(repo.outcomes().values()) == {"known"}
    repo.write(".memdraft/cache/docs", "damaged\n[")
    assert set(repo.outcomes().values()) == {"known"}


def test_a_warm_run_parses_no_page(repo):
    repo.write("README.md", RULE)
    repo.note(note(RULE))
    repo.run("promote")
    command = [sys.executable, "-X", "importtime", "-m", "memdraft", "promote"]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True)
    assert "(README.md:1)" in done.stdout and "markdown_it" not in done.stderr


def test_a_pull_request_goes_by_the_docs_of_its_base(hub):
    hub.dev.write("docs/modules.md", f"# Modules\n\n{rule('ash')}\n")
    hub.push("ash", "birch")
    hub.dev.write("README.md", rule("birch"))
    rows = hub.dev.json("promote", "--pr")["classifications"]
    assert [row.get("knownFrom") for row in rows] == [{"path": "docs/modules.md", "line": 3}, None]
    assert names(hub.show()) == {"birch"} and "1 already in the docs" in hub.open["body"]
    assert "(docs/modules.md:3)" in hub.dev.run("promote", "--pr").stdout
