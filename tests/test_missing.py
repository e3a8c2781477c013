"""An entry that memdraft cannot see is missing, and only a deletion or a revert is a person's no."""

import json
import re
import shlex
import shutil

import pytest

from helpers import FACTS, FAILURES, LEDGER, Repo
from stand_in import hub  # noqa: F401
from upkeep import CENTS, CLOCK, RUNBOOK, note, stock, stock_notes

# ruff: noqa: F811


def outcome(repo, title=CENTS):
    return next(outcome for fact, outcome in repo.outcomes("--all").items() if title in fact)


def delete(repo, title=CENTS, path=FACTS):
    repo.write(path, re.sub(rf"(?m)^- .*{title}.*\n.*\n", "", repo.read(path)))


def run_offered(repo, verb):
    """Run each command with this verb that `check` offers."""
    commands = re.findall(rf"`memdraft ({verb} [^`]+)`", repo.run("check").output)
    assert commands
    for command in commands:
        repo.run(*shlex.split(command))


MISHAPS = {
    "moved folder": (lambda repo: repo.git("mv", "workspace", "docs"), "set `canon.root` to `docs`"),
    "changed root": (lambda repo: repo.write("memdraft.yaml", "canon:\n  root: kb\n"), "to `workspace`"),
    "other extension": (lambda repo: repo.git("mv", FACTS, FACTS + "x"), "facts.mdx is not read"),
    "unclosed fence": (lambda repo: repo.write(FACTS, "```\n" + repo.read(FACTS)), "code fence"),
    "deleted document": (lambda repo: repo.git("rm", "-q", FACTS), "facts.md is not there"),
    "deleted folder": (lambda repo: shutil.rmtree(repo.root / "workspace"), "facts.md is not there"),
}


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_what_cannot_be_seen_is_missing_and_reported_with_its_cure(repo, mishap, committed):
    happen, cure = MISHAPS[mishap]
    happen(stock(repo))
    if committed:
        repo.commit()
    assert outcome(repo) == "missing"
    promoted = repo.run("promote", "--all")
    assert cure in promoted.stderr and "Taken as a no" not in promoted.stdout
    assert cure in repo.run("check", "--strict", code=1).stdout
    ledger = repo.read(LEDGER)
    repo.run("apply")
    assert repo.read(LEDGER) == ledger


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_offered_command_confirms_the_no(repo, mishap):
    MISHAPS[mishap][0](stock(repo))
    run_offered(repo, "retire")
    assert outcome(repo) == "rejected" and "missing" not in repo.run("check").output


@pytest.mark.parametrize("mishap", ["deleted document", "deleted folder", "other extension"])
def test_the_offered_command_brings_entries_back_with_their_edits(repo, mishap):
    stock(repo).write(FACTS, repo.read(FACTS).replace("floats drift", "floats always drift"))
    repo.commit()
    before = {path: sorted(repo.read(path).split("\n")) for path in (FACTS, FAILURES, RUNBOOK)}
    MISHAPS[mishap][0](repo)
    repo.commit()
    run_offered(repo, "restore")
    assert {path: sorted(repo.read(path).split("\n")) for path in before} == before
    repo.run("check", "--strict")


def test_a_dropped_destination_is_missing_and_comes_back_where_its_kind_goes(repo):
    repo.write("memdraft.yaml", "canon:\n  destinations:\n    convention: {file: AGENTS.md, section: Rules}\n")
    stock(repo).git("rm", "-q", "memdraft.yaml")
    assert outcome(repo) == "missing" and "AGENTS.md is not read" in repo.run("check").stdout
    run_offered(repo, "restore")
    assert CENTS in repo.read(FACTS)


def test_an_ignored_canon_is_missing_in_another_clone_even_after_a_new_draft(repo, tmp_path):
    repo.write(".gitignore", "workspace/\n")
    stock(repo).git("clone", "-q", ".", str(tmp_path / "other"))
    other = Repo(tmp_path / "other")
    assert outcome(other) == "missing"
    note(other, "convention", "Handlers must forward the abort signal.", name="new.md")
    other.merge_all()
    assert outcome(other) == "missing"
    run_offered(other, "restore")
    assert outcome(other) == "proposed"


def test_a_document_that_a_later_draft_creates_again_answers_nothing(repo):
    stock(repo).git("rm", "-q", FACTS)
    repo.commit()
    note(repo, "convention", "Handlers must forward the abort signal.", name="new.md")
    repo.merge_all()
    assert outcome(repo) == "missing"


def test_a_folder_with_no_git_is_searched_too(tmp_path):
    repo = Repo(tmp_path)
    stock_notes(repo)
    repo.merge_all()
    (repo.root / "workspace").rename(repo.root / "docs")
    assert "set `canon.root` to `docs`" in repo.run("check").stdout


@pytest.mark.parametrize("committed", [False, True])
def test_the_next_draft_lists_a_deletion_once(repo, committed):
    stock(repo).run("retire", "--title", CLOCK, "--apply")  # Its backup holds every id.
    delete(repo)
    (repo.root / RUNBOOK).unlink()
    if committed:
        repo.commit()
    repo.run("check", "--strict")
    assert re.search(rf"Taken as a no.*\n- Cut a release.*\n- {CENTS}|- {CENTS}.*\n- Cut", repo.run("promote").stdout)
    assert "## Taken as a no" in repo.read(".memdraft/drafts/body.md")
    repo.run("apply")
    assert "Taken as a no" not in repo.run("promote").stdout and outcome(repo) == "rejected"


def test_a_deletion_that_is_undone_before_apply_is_not_recorded(repo):
    delete(stock(repo))
    repo.run("promote")
    repo.git("checkout", FACTS)
    repo.run("apply")
    assert "rejected" not in repo.read(LEDGER)


def test_an_entry_that_only_lost_its_comment_is_neither_missing_nor_deleted(repo):
    stock(repo).write(FACTS, re.sub(r"(?m)^ +<!--.*\n", "", repo.read(FACTS)).replace("on refunds", "on the refunds"))
    promoted = repo.run("promote")
    assert "Taken as a no" not in promoted.output and "missing" not in promoted.output


@pytest.mark.parametrize("committed", [False, True])
def test_an_entry_that_a_merge_dropped_is_missing(repo, committed):
    stock(repo).git("checkout", "-q", "-b", "theirs")
    note(repo, "convention", "Handlers must forward the abort signal.", name="theirs.md")
    repo.merge_all()
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "theirs")
    repo.git("checkout", "HEAD", "--", FACTS)
    if committed:
        repo.commit("Merge")
    assert outcome(repo, "Handlers") == "missing" and "a merge dropped it" in repo.run("check").stdout
    run_offered(repo, "restore")
    assert outcome(repo, "Handlers") == "known"


def merge_draft(repo, **options):
    repo.commit("Notes")
    repo.merge_all(**options)
    repo.commit("Draft")


def test_a_revert_is_a_no_until_it_is_reopened(repo):
    stock_notes(repo)
    merge_draft(repo)
    repo.git("revert", "--no-edit", "HEAD")
    assert not (repo.root / LEDGER).exists() and set(repo.outcomes("--all").values()) == {"rejected"}
    note(repo, "convention", "Money must be stored as integer cents: floats drift on refunds.", name="again.md")
    assert outcome(repo, "Money must") == "rejected" and "reverted" in repo.run("promote").stdout
    id = next(row["id"] for row in repo.json("reopen")["rejected"] if row["title"] == CLOCK)
    repo.run("reopen", id)
    assert outcome(repo, CLOCK) == "proposed"


def test_the_next_draft_writes_a_revert_into_the_ledger(repo, tmp_path):
    stock_notes(repo)
    merge_draft(repo)
    repo.git("revert", "--no-edit", "HEAD")
    merge_draft(repo)
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    assert set(Repo(tmp_path / "shallow").outcomes("--all").values()) == {"rejected"}


def test_a_reverted_rewording_or_retirement_is_not_proposed_again(repo):
    repo.note("---\nkind: convention\nid: cents\nexpires: 2026-04-01\n---\nMoney is stored as cents.\n")
    merge_draft(repo)
    repo.note("---\nkind: convention\nid: cents\nexpires: 2026-04-01\n---\nMoney is stored as whole cents.\n")
    merge_draft(repo)
    repo.git("revert", "--no-edit", "HEAD")
    assert "whole" not in repo.read(FACTS) and repo.json("promote", "--all")["changes"] == []
    assert repo.json("decay", "--apply", today="2026-05-01")["changes"]
    repo.commit()
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.json("decay", today="2026-05-01")["changes"] == []


def test_a_revert_whose_subject_was_reworded_is_a_no(repo):
    stock_notes(repo)
    merge_draft(repo)
    repo.git("revert", "--no-commit", "HEAD")
    repo.commit(f"chore: drop the bad entries\n\nThis reverts commit {repo.git('rev-parse', 'HEAD')}.")
    assert set(repo.outcomes("--all").values()) == {"rejected"}


def test_starting_over_by_hand_is_no_revert(repo):
    stock(repo).git("rm", "-rq", "workspace", LEDGER)
    repo.commit("Start the canon afresh\n\nIt was easier than to revert each entry.")
    assert outcome(repo) == "proposed"


def test_a_shallow_ci_run_sees_the_revert_of_a_merged_request(hub):
    hub.push("ash")
    hub.run()
    hub.merge("squash")
    hub.dev.git("revert", "--no-edit", "HEAD")
    hub.push("birch")
    hub.clone("--depth=1").run("promote", "--pr")
    assert hub.offered() == {"birch"} and "a person reverted its draft" in hub.open["body"]
    assert '"rejected"' in hub.show(LEDGER)
    assert hub.run()["pr"]["action"] == "unchanged"


def test_promote_warns_of_a_sketch_that_it_cannot_read(repo):
    header, first, *rest = stock(repo).read(LEDGER).splitlines()
    repo.write(LEDGER, "\n".join([header, json.dumps(json.loads(first) | {"sketch": "1:?"}), *rest]))
    assert f"warning: {LEDGER}:2: " in repo.run("promote").stderr


@pytest.mark.parametrize(("from_release", "cause"), [(False, "Taken as a no"), (True, "says which document")])
def test_with_no_history_and_no_note_only_the_ledger_knows_the_document(repo, from_release, cause):
    stock_notes(repo)
    repo.merge_all()
    if from_release:
        repo.write(LEDGER, re.sub(r', "file": "[^"]*"', "", repo.read(LEDGER)))
    delete(repo)
    assert "Taken as a no" in repo.run("promote").output
    (repo.root / ".agent-memory/notes.md").unlink()
    assert cause in repo.run("promote").output


def test_a_reopening_is_no_revert_whatever_its_commit_is_called(repo):
    delete(stock(repo))
    repo.merge_all()
    repo.commit()
    repo.run("reopen", "money-")
    repo.commit("Undo the rejection, and revert to cents")
    assert outcome(repo) == "proposed"


def test_a_submodule_that_is_not_checked_out_is_missing(repo, tmp_path):
    canon = Repo.create(repo.root / "workspace")
    repo.write(".gitmodules", '[submodule "workspace"]\n\tpath = workspace\n\turl = ./workspace\n')
    stock_notes(repo)
    repo.merge_all()
    canon.commit()
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "other"))
    other = Repo(tmp_path / "other")
    assert outcome(other) == "missing" and "git submodule update --init" in other.run("check").stdout


@pytest.mark.parametrize("title", [CENTS, CLOCK])
@pytest.mark.parametrize(
    "opening", ["[guideline] ", "  [guideline] ", "-[guideline] ", "• ", "\t- [guideline] ", "\n", "\n### [guideline] "]
)
def test_an_entry_that_lost_its_bullet_is_still_found(repo, opening, title):
    stock(repo).write(FACTS, repo.read(FACTS).replace(f"- [guideline] **{title}", f"{opening}**{title}"))
    assert set(repo.outcomes("--all").values()) == {"known"}
    assert title in repo.run("facts").stdout
    repo.run("retire", title, "--apply")
    assert title not in repo.read(FACTS) and repo.read(FACTS).count("decay:active") == 1
    repo.run("check", "--strict")


@pytest.mark.parametrize("left", ["", "  Why: cents do not drift.\n", "\nAsk before you add to this list.\n"])
def test_a_comment_whose_text_was_deleted_is_still_a_no(repo, left):
    stock(repo).write(FACTS, re.sub(rf"(?m)^- .*{CENTS}.*\n", left, repo.read(FACTS)))
    assert outcome(repo) == "rejected"


def test_a_revert_is_a_no_before_it_is_committed(repo):
    stock_notes(repo)
    repo.commit()
    repo.merge_all()
    repo.commit()
    repo.git("revert", "--no-commit", "HEAD")
    assert set(repo.outcomes("--all").values()) == {"rejected"}
    repo.git("revert", "--abort")
    assert set(repo.outcomes("--all").values()) == {"known"}


def test_an_apply_that_git_undid_without_its_new_ledger_is_missing(repo):
    repo.write(FACTS, "# Facts\n\n## Conventions\n\n- Use tabs.\n")
    note(repo, "convention", f"{CENTS}.", f"{CLOCK}.")
    repo.commit()
    repo.merge_all()
    repo.git("restore", ".")
    assert set(repo.outcomes("--all").values()) == {"missing"}
    run_offered(repo, "restore")
    assert set(repo.outcomes("--all").values()) == {"proposed"}
