"""Two branches that each change the canon merge by entry id."""

import random
import re
import subprocess

import pytest

from helpers import FACTS, LEDGER, distinct_rules
from upkeep import CENTS, CLOCK, note, stock

NO_DRIVER = "canon:\n  mergeDriver: false\n"


def on_branches(repo, ours, theirs):
    """Run two functions on two branches, and return whether git then merges those cleanly."""
    repo.commit()
    for branch, change in (("theirs", theirs), ("ours", ours)):
        repo.git("checkout", "-q", "-b", branch, "main")
        change(repo)
        repo.commit()
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", "merge", "--no-edit", "theirs"]
    return subprocess.run(command, cwd=repo.root, capture_output=True).returncode == 0


def draft(name, today=None):
    def change(repo):
        note(repo, "convention", f"Module `{name}_part` must call `{name}_setup()` first.", name=f"{name}.md")
        note(
            repo,
            "failure",
            f"**The `{name}_job` hung** — Before `{name}_run`, check `{name}_lock`.",
            name=f"{name}-f.md",
        )
        repo.note(
            f"---\nkind: procedure\n---\n# Rebuild {name}\n\n1. Stop `{name}_x`.\n2. Run `{name}_y`.\n", f"{name}-p.md"
        )
        repo.merge_all(today=today)

    return change


def edit(old, new):
    return lambda repo: repo.write(FACTS, re.sub(old, new, repo.read(FACTS)))


def assert_whole(repo):
    repo.run("check", "--strict")
    assert set(repo.outcomes("--all").values()) == {"known"}
    for path, data in repo.files(".memdraft", ".agent-memory").items():
        lines = re.findall(r"(?m)^(?:#.*|\| GP-\d+|\| *-+.*)", data.decode())
        assert len(lines) == len(set(lines)), path


@pytest.mark.parametrize("driver", [True, False])
@pytest.mark.parametrize("canon_exists", [True, False])
def test_two_drafts_merge_cleanly_or_with_one_command(repo, canon_exists, driver):
    repo.write("memdraft.yaml", f"canon:\n  mergeDriver: {str(driver).lower()}\n")
    if canon_exists:
        stock(repo)
    assert on_branches(repo, draft("ash"), draft("birch")) == driver
    if not driver:
        assert "memdraft resolve" in repo.run("promote", code=1).stderr
        assert FACTS in repo.json("resolve")["resolved"] and not repo.git("ls-files", "--unmerged")
    assert_whole(repo)


@pytest.mark.parametrize("driver", [True, False])
@pytest.mark.parametrize("canon_exists", [True, False])
def test_the_same_command_settles_the_exports(repo, canon_exists, driver):
    repo.write("CLAUDE.md", "# Shop\n")
    targets = "export:\n  targets: [agents-md, claude, skills]\n"
    repo.write("memdraft.yaml", targets + ("" if driver else NO_DRIVER))
    if canon_exists:
        stock(repo)
    assert not on_branches(repo, draft("ash"), draft("elm"))
    assert "AGENTS.md" in repo.json("resolve")["resolved"]
    assert repo.git("diff", "--name-only") == ""
    assert "ash_part" in repo.read("AGENTS.md") and "elm_part" in repo.read("AGENTS.md")
    repo.run("check", "--strict")


def test_a_conflict_in_peoples_text_beside_an_export_is_left_to_them(repo):
    def change(name):
        return lambda repo: (repo.write("AGENTS.md", repo.read("AGENTS.md").replace("Ours", name)), draft(name)(repo))

    repo.write("memdraft.yaml", "export:\n  targets: [agents-md]\n")
    repo.write("AGENTS.md", "# Ours\n\nOne.\n\nTwo.\n\nThree.\n")
    assert not on_branches(stock(repo), change("ash"), change("elm"))
    assert "around the export" in repo.run("resolve", code=1).stderr
    assert "UU AGENTS.md" in repo.git("status", "--short")


def test_one_note_drafted_on_two_days_is_one_entry(repo):
    on_branches(repo, draft("ash", "2026-03-22"), draft("ash", "2026-03-21"))
    repo.run("resolve")
    assert_whole(repo)
    assert repo.read(FACTS).count("`ash_part`") == 1 and "2026-03-22" not in repo.read(FACTS)


def test_a_deletion_beside_a_new_entry_sticks(repo):
    first = re.search(r"\*\*(.*?)\*\*", stock(repo).read(FACTS))[1]
    assert on_branches(repo, edit(rf"(?m)^- .*{first}.*\n.*\n", ""), draft("ash"))
    assert first not in repo.read(FACTS) and "ash_part" in repo.read(FACTS)


def test_use_counts_merge_with_each_other_and_with_an_edit(repo):
    assert on_branches(stock(repo), edit("ref:0", "ref:12"), edit(r"(?s)refunds(.*?)ref:0", r"all refunds\1ref:3"))
    assert re.search(r"all refunds.*\n.*ref:12", repo.read(FACTS))


@pytest.mark.parametrize("theirs", [edit("on refunds", "on payouts"), edit(rf"(?m)^- .*{CENTS}.*\n.*\n", "")])
def test_two_changes_to_one_entry_are_left_to_a_person(repo, theirs):
    assert not on_branches(stock(repo), edit("on refunds", "on invoices"), theirs)
    before = repo.read(FACTS)
    assert "both branches changed money-" in repo.run("resolve", code=1).stderr and repo.read(FACTS) == before
    repo.run("resolve", "--prefer", "ours")
    assert "on invoices" in repo.read(FACTS) and CLOCK in repo.read(FACTS) and "payouts" not in repo.read(FACTS)


def test_resolve_leaves_a_file_that_a_person_has_settled(repo):
    on_branches(stock(repo), edit("on refunds", "on invoices"), edit("on refunds", "on payouts"))
    repo.write(FACTS, "# Mine\n")
    repo.run("resolve", "--prefer", "ours", code=1)
    assert repo.read(FACTS) == "# Mine\n"


def test_git_marks_the_conflict_if_memdraft_is_gone(repo):
    command = stock(repo).git("config", "merge.memdraft.driver")
    repo.git("config", "merge.memdraft.driver", command.replace("-m memdraft", "-m memdraft_gone"))
    assert not on_branches(repo, edit("ref:0", "ref:1"), edit("ref:0", "ref:2"))
    assert "<<<<<<< ours" in repo.read(FACTS)


def test_the_set_up_is_announced_once_and_yields_to_the_teams_attributes(repo):
    repo.write(".gitattributes", f"{LEDGER} merge=union\n")
    assert not (stock(repo).root / ".git/info/attributes").exists()
    repo.write(".gitattributes", "")
    assert "by entry id" in repo.run("retire", "--title", CENTS, "--apply").stdout
    assert "by entry id" not in repo.run("retire", "--title", CLOCK, "--apply").stdout


def test_the_driver_leaves_the_teams_own_pages_to_git(repo):
    repo.write("memdraft.yaml", "canon:\n  layout: ddd\n")
    stock(repo)
    assert repo.git("check-attr", "merge", "workspace/Projects/any/TECH-archive.md").endswith("memdraft")
    assert repo.git("check-attr", "merge", "workspace/onboarding.md").endswith("unspecified")


def test_a_driver_that_git_refuses_is_not_announced_until_it_is_there(repo):
    repo.write(".git/config.lock", "")
    note(repo, "convention", CENTS)
    repo.run("promote", "--all")
    assert "merge driver" not in repo.run("apply").output
    (repo.root / ".git/config.lock").unlink()
    assert "merge driver" in repo.run("retire", "--title", CENTS, "--apply").output
    assert "memdraft" in repo.git("config", "--local", "--name-only", "--list")


def test_turning_the_driver_off_removes_it_and_nothing_else(repo):
    repo.write(".git/info/attributes", "*.png binary\n")
    stock(repo).write("memdraft.yaml", NO_DRIVER)
    repo.run("retire", "--title", CENTS, "--apply")
    assert repo.read(".git/info/attributes") == "*.png binary\n"
    assert "memdraft" not in repo.git("config", "--local", "--name-only", "--list")


@pytest.mark.parametrize("seed", range(4))
def test_no_entry_is_lost_or_doubled_whatever_the_branches_do(repo, seed):
    chance, rules, retired = random.Random(seed), distinct_rules(18), set()
    repo.write("memdraft.yaml", NO_DRIVER)

    def change(repo, start):
        for number in range(start, start + 6):
            note(
                repo, chance.choice(["convention", "success", "reference", "trap"]), rules[number], name=f"{number}.md"
            )
        repo.merge_all(today=f"2026-03-{10 + start}")
        retired.add(number := chance.randrange(6))
        repo.run("retire", "--title", rules[number], "--apply", today=f"2026-03-{10 + start}")

    change(repo, 0)
    on_branches(repo, lambda repo: change(repo, 6), lambda repo: change(repo, 12))
    repo.run("resolve")
    repo.run("check", "--strict")
    assert repo.outcomes("--all") == {rule: "rejected" if n in retired else "known" for n, rule in enumerate(rules)}


def test_a_rebase_merges_by_id_too(repo):
    on_branches(stock(repo), draft("ash"), draft("birch"))
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.git("rebase", "-q", "theirs")
    assert_whole(repo)
    assert "ash_part" in repo.read(FACTS) and "birch_part" in repo.read(FACTS)
