"""`playbook draft` and `playbook pattern`."""

import frontmatter
import pytest

from upkeep import RUNBOOK, entry, note, stock, stock_notes, write_canon


def test_the_draft_is_the_promote_document_for_the_playbook_alone(repo):
    stock_notes(repo)
    before, draft = repo.files(), repo.json("playbook", "draft")
    assert repo.files() == before
    assert draft.keys() == repo.json("promote").keys() - {"unread"}
    assert {change["file"] for change in draft["changes"]} == {"workspace/MEMORY.md", RUNBOOK}
    assert [row["route"] for row in draft["classifications"]] == ["playbook"] * 2 and "Money" not in draft["body"]
    repo.run("playbook", "draft", "--apply")
    assert sorted(repo.outcomes().values()) == ["known"] * 2 + ["proposed"] * 3


def test_the_bundle_holds_what_was_merged(repo):
    note(stock(repo), "principle", "Nobody has merged this lesson yet", name="new.md")
    repo.run("retire", "--file", RUNBOOK, "--apply")
    repo.run("playbook", "pattern", "--out", "bundle")
    pages = {path.name: frontmatter.load(path) for path in (repo.root / "bundle").iterdir()}
    assert pages.keys() == {"index.md", "cut-release.md", "retry-hides-first-error.md"}
    assert pages["retry-hides-first-error.md"].metadata == {
        "type": "principle",
        "title": "A retry hides the first error",
        "description": "Log it before retrying.",
        "tags": ["playbook", "principle"],
        "sources": [{"resource": "workspace/MEMORY.md"}, {"resource": ".agent-memory/principle.md"}],
        "status": "stable",
    }
    assert pages["cut-release.md"]["status"] == "deprecated" and pages["cut-release.md"].content.endswith("3. Push.")
    assert repo.read("bundle/index.md").startswith("# ") and "](cut-release.md)" in pages["index.md"].content


def test_an_export_replaces_its_own_files_only(repo):
    titles = ["Index", "Log", "No: [really]", "No: really"]
    write_canon(repo, *(entry(title, f"p{n}", type="principle") for n, title in enumerate(titles)))
    repo.write("bundle/mine.md", "Mine.")
    rows = repo.json("playbook", "pattern", "--out", "bundle")["files"]
    assert [frontmatter.load(repo.root / "bundle" / row["file"])["title"] for row in rows] == titles
    write_canon(repo)
    repo.run("playbook", "pattern", "--out", "bundle")
    assert {path.name for path in (repo.root / "bundle").iterdir()} == {"index.md", "mine.md"}
    repo.write("docs/index.md", "Mine.")
    assert "did not write" in repo.run("playbook", "pattern", "--out", "docs", code=1).stderr


@pytest.mark.parametrize("out", [".git/x", "workspace/bundle", ".agent-memory"])
def test_an_export_stays_out_of_what_is_read_back(repo, out):
    repo.run("playbook", "pattern", "--out", out, code=2)
    assert not (repo.root / out).exists()


def test_the_default_folder_is_ignored_by_git(repo):
    assert stock(repo).json("playbook", "pattern")["count"] == 2
    assert repo.git("status", "--porcelain") == ""


def test_an_export_onto_a_file_is_refused(repo):
    repo.write("bundle", "Mine.")
    assert "is a file" in repo.run("playbook", "pattern", "--out", "bundle", code=2).stderr
    assert "bundle/inner" in repo.run("playbook", "pattern", "--out", "bundle/inner", code=1).stderr
