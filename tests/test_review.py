"""`review`, `reopen` and `check`, with no remote."""

import sys

import pytest

from helpers import FACTS, FAILURES, LEDGER
from stand_in import names, note, rule, without

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def editor(tmp_path, monkeypatch):
    def replacing(old, new):
        script = tmp_path / "editor.py"
        change = f"p.write_text(p.read_text('utf-8').replace({old!r}, {new!r}), 'utf-8')"
        script.write_text(f"import pathlib, sys\np = pathlib.Path(sys.argv[1])\n{change}\n")
        monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{script}"')

    return replacing


def test_each_answer(repo, editor):
    repo.note(note(*map(rule, ["ash", "birch", "cedar", "dogwood", "elm"])))
    order = [names(change["text"]).pop() for change in repo.json("promote")["changes"]]
    editor("must", "has to")
    result = repo.json("review", input="what\na\nr\ne\nk\ntrp\nk\ntrap\na\ns\n")
    assert (len(result["changes"]), len(result["rejected"]), len(result["skipped"])) == (2, 1, 2)
    assert names(repo.read(FACTS)) == {order[0]}
    assert f"[pitfall] **Module `{order[2]}_part` has to" in repo.read(FAILURES)
    outcomes = repo.outcomes()
    assert [outcomes[rule(name)] for name in order] == ["known", "rejected", "known", "proposed", "proposed"]
    repo.run("apply")
    assert order[1] not in repo.read(FACTS)


@pytest.mark.parametrize("typed", [f"must use {TOKEN} to", "must\n\n## Heading\n\n- and"])
def test_a_bad_edit_is_not_taken(repo, editor, typed):
    repo.note(note(rule("ash")))
    editor("must", typed)
    output = repo.run("review", input="e\na\n").output
    assert "the edit was not taken" in output and TOKEN not in output and rule("ash")[:-1] in repo.read(FACTS)


def test_no_answer_writes_nothing(repo):
    repo.note(note(rule("ash")))
    assert "Kept as a rule for this codebase" in repo.run("review", input="q\n").stderr
    assert not (repo.root / LEDGER).exists() and not (repo.root / FACTS).exists()


def test_reopen_a_deleted_entry(repo):
    repo.note(note(rule("ash"), rule("aspen"), rule("birch")))
    repo.merge_all()
    repo.write(FACTS, without("ash")(without("aspen")(repo.read(FACTS))))
    assert [row["state"] for row in repo.json("reopen")["rejected"]] == ["deleted", "deleted"]
    assert "several ids" in repo.run("reopen", "module-as", code=1).stderr
    assert "nothing named" in repo.run("reopen", "module-birch", code=1).stderr
    repo.run("reopen", "module-ash")
    assert list(repo.outcomes().values()) == ["proposed", "rejected", "known"]


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        ("ref:0", "ref:many", 1, ":6: error: `ref`"),
        ("added:2026-03-20", "added:2026-13-45", 1, ":6: error: `added`"),
        (" -->", "", 1, ":6: error: this entry's comment is broken"),
        ("must", f"must use {TOKEN} to", 1, ":5: error: this is unsafe (github-token)"),
        ("- [guideline]", "<<<<<<< a\n=======\n>>>>>>> b\n- [guideline]", 1, ":5: error: "),
        ("  <!-- ref", "\n## Later\n\n<!-- ref", 0, ":9: warning: this comment's entry is gone"),
        ("  <!-- ref", "\nA remark", 0, ":5: warning: this entry has no comment"),
        ("must", "and `workspace/gone.md` must", 0, ":5: warning: "),
    ],
)
def test_check_names_the_line(repo, old, new, code, message):
    repo.note(note(rule("ash")))
    repo.merge_all()
    assert repo.json("check", "--strict") == {"ok": True, "errors": [], "warnings": [], "findings": []}
    repo.write(FACTS, repo.read(FACTS).replace(old, new))
    output = repo.run("check", code=code).output
    assert FACTS + message in output and TOKEN not in output
    repo.run("check", "--strict", code=1)


def test_check_warns_of_a_page_that_lost_its_comment_and_not_of_one_typed_by_hand(repo):
    page = "workspace/memory/runbooks/rotate-signing-key.md"
    repo.note(
        "---\nkind: procedure\n---\n# Rotate the signing key\n\n1. Make a key.\n2. Upload it.\n3. Revoke the old.\n"
    )
    repo.merge_all()
    repo.write("workspace/memory/runbooks/restore.md", "# Restore a backup\n\n1. Stop the writers.\n")
    assert repo.json("check")["warnings"] == []
    repo.write(page, repo.read(page).partition("<!--")[0])
    assert [warning["path"] for warning in repo.json("check", "--strict", code=1)["warnings"]] == [page]


def test_check_finds_a_repeated_id_and_a_bad_ledger(repo):
    repo.note(note(rule("ash")))
    repo.merge_all()
    repo.write(FAILURES, repo.read(FACTS))
    repo.write(LEDGER, "nonsense\n")
    assert [error["path"] for error in repo.json("check", code=1)["errors"]] == [LEDGER, FAILURES]


def test_check_under_actions(repo, tmp_path, monkeypatch):
    repo.note(note(f"Deploy with {TOKEN}.", rule("ash")), "a,b.md")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    before = repo.files()
    output = repo.run("check", code=1).output
    summary = (tmp_path / "summary").read_text()
    assert output.startswith("::error file=.agent-memory/a%2Cb.md,line=4,") and repo.files() == before
    assert "ash_part" in summary and "Deploy" not in summary and TOKEN not in output + summary
    assert repo.json("check", code=1)["findings"][0]["rule"] == "github-token"
