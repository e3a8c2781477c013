"""Duplicates, conflicts and people's answers, through the commands."""

import pytest

from helpers import FACTS, LEDGER

ARCHIVE = FACTS.replace(".md", "-archive.md")
RULE = "Never commit generated protobuf files to the repository."
REWORDED = "Do not commit generated protobuf files to the repo."


def write(repo, *facts, name="notes.md", header=""):
    repo.note(f"---\nkind: convention\n{header}\n---\n" + "".join(f"- {fact}\n" for fact in facts), name)


def test_rewordings_become_one_entry_that_lists_every_source_and_ranks_higher(repo):
    write(repo, "Use `Decimal` for money.", name="a.md")
    write(repo, RULE, name="b.md")
    write(repo, REWORDED, name="c.md")
    write(repo, RULE, name="d.md")
    draft = repo.json("promote")
    first, _ = draft["changes"]
    assert "from:.agent-memory/b.md,.agent-memory/c.md,.agent-memory/d.md" in first["text"]
    assert [row.get("duplicateOf") for row in draft["classifications"]] == [None, None, first["id"], first["id"]]
    assert repo.json("classify")["classifications"][2]["duplicateOf"] == first["id"]
    repo.run("apply")
    assert set(repo.outcomes().values()) == {"known"}


def test_one_template_with_two_identifiers_is_two_rules(repo):
    write(repo, "Use `date-fns` for dates.", "Use `dinero` for money.")
    assert [change["op"] for change in repo.json("promote")["changes"]] == ["add", "add"]


@pytest.mark.parametrize("entry", [f"- {RULE}", f"* [guideline] **{RULE[:-1]}** (2025-01-01)\n<!-- ref:1 | id:x -->"])
def test_what_a_person_typed_into_the_canon_is_known(repo, entry):
    repo.write(FACTS, f"## Anything\n\n{entry}\n")
    write(repo, REWORDED)
    assert repo.outcomes() == {REWORDED: "known"}


def test_a_deleted_entry_stays_rejected_though_reworded_and_moved(repo):
    write(repo, RULE)
    repo.merge_all()
    repo.write(FACTS, "# Facts\n")
    assert repo.outcomes("--all") == {RULE: "rejected"}
    (repo.root / ".agent-memory/notes.md").unlink()
    write(repo, REWORDED, name="other.md")
    assert repo.outcomes("--all") == {REWORDED: "rejected"}


def test_an_entry_that_a_person_rewrote_is_left_alone(repo):
    write(repo, RULE)
    repo.merge_all()
    repo.write(FACTS, repo.read(FACTS).replace(RULE[:-1], "Keep build output out of git"))
    assert repo.outcomes() == {RULE: "known"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use npm.", "Use pnpm, not npm."),
        ("The request limit is 30 s.", "The request limit is 60 s."),
        ("Always squash commits before merging.", "Never squash commits before merging."),
    ],
)
def test_a_contradiction_replaces_the_entry_and_comes_first(repo, old, new):
    write(repo, old, name="a.md")
    repo.merge_all()
    repo.note("- The import crashed because the CSV had a BOM; decoding as `utf-8-sig` fixed it.\n", "b.md")
    write(repo, new, name="c.md")
    change = repo.json("promote")["changes"][0]
    assert (change["op"], change["title"]) == ("replace", new[:-1])
    repo.run("apply")
    assert f"**{old[:-1]}**" not in repo.read(FACTS)
    assert f"replaces:{change['replaces']}" in repo.read(FACTS)
    assert old[:-1] in repo.read(ARCHIVE)
    assert change["id"] in repo.read(ARCHIVE)
    assert repo.json("promote", "--all")["changes"] == []


def test_rules_for_different_files_do_not_conflict(repo):
    write(repo, "Indent with tabs.", name="a.md", header="globs: '*.go'")
    repo.merge_all()
    write(repo, "Indent with spaces.", name="b.md", header="globs: '*.py'")
    assert [change["op"] for change in repo.json("promote")["changes"]] == ["add"]


def test_contradicting_notes_stand_side_by_side(repo):
    write(repo, "Use npm.", RULE, name="a.md")
    write(repo, "Use `Decimal` for money.", "Use pnpm, not npm.", name="b.md")
    one, other = repo.json("promote")["changes"][:2]
    assert {one["title"], other["title"]} == {"Use npm", "Use pnpm, not npm"}
    assert f'contradicts "{other["title"]}"' in one["reason"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"- {RULE}", "- Never commit generated protobuf or gRPC stub files to the repository."),
        (f"- {RULE}", f"- {RULE}\n  - Why: they differ between compiler versions."),
        ("---\nid: stubs\n---\nStubs are checked in.", "---\nid: stubs\n---\nThe build makes everything under `gen/`."),
    ],
)
def test_an_edited_note_replaces_its_entry(repo, before, after):
    repo.write("memdraft.yaml", "classify: {rules: [{name: all, kind: convention}]}")
    repo.note(before)
    [old] = repo.json("promote")["changes"]
    repo.run("apply")
    repo.note(after)
    [change] = repo.json("promote")["changes"]
    assert (change["op"], change["replaces"]) == ("replace", old["id"])
    repo.run("apply")
    assert (repo.read(FACTS).count("- ["), repo.read(ARCHIVE).count("- [")) == (1, 1)
    assert repo.json("promote")["changes"] == []


def test_a_new_bullet_in_place_of_a_deleted_one_is_no_edit(repo):
    write(repo, RULE)
    repo.merge_all()
    write(repo, "Use `Decimal` for money.")
    assert [change["op"] for change in repo.json("promote")["changes"]] == ["add", "retire"]


def test_the_ledger_is_sorted_and_keeps_what_it_does_not_know(repo):
    repo.write(LEDGER, '{"version": 1}\n{"id": "zz", "state": "rejected", "later": [1]}\n')
    write(repo, RULE, "Avoid star imports.")
    repo.merge_all()
    lines = repo.read(LEDGER).splitlines()
    assert (len(lines), lines[0], lines[-1]) == (4, '{"version": 1}', '{"id": "zz", "state": "rejected", "later": [1]}')
    assert lines[1:] == sorted(lines[1:])


def test_an_edit_keeps_the_kind_of_its_entry_unless_the_note_states_one(repo):
    rule = "Auth handlers must forward AbortSignal to every upstream call"
    repo.note(f"---\nkind: risk\n---\n- {rule}.\n")
    repo.merge_all()
    repo.note(f"- {rule} and to the cache client.\n")
    [change] = repo.json("promote")["changes"]
    assert (change["op"], change["section"]) == ("replace", "What to Watch For")
    assert "kind:risk" in change["text"]


def test_two_rules_about_one_package_are_not_related_by_its_path(repo):
    folder = "services/ledger/posting/journal"
    write(repo, f"Never change `digest` in `{folder}/inline.py` without a migration.")
    repo.merge_all()
    write(repo, f"Titles lose their stars unless `{folder}/titles.py` strips only pairs.", name="b.md")
    [change] = repo.json("promote")["changes"]
    assert "related" not in change
