"""What counts as an entry, however a person has typed or re-indented it."""

import os
import re
import sys

import pytest

from helpers import FACTS, TODAY
from memdraft.canon.apply import apply_draft
from memdraft.canon.document import Document
from memdraft.canon.splice import Splice
from memdraft.model import Change, Draft
from memdraft.project import open_project
from upkeep import ARCHIVE, CENTS, CLOCK, note

HEAD = "# Facts\n\n## Conventions\n\n"
OTHER = "- [guideline] **Other** (2026-01-01)\n  <!-- ref:0 | id:other -->\n"
TEXT = f"[guideline] **{CENTS}** — floats drift on refunds. (2026-03-20)"
COMMENT = "<!-- ref:0 | last:none | decay:active | source:agent-memory | id:{id} | from:.agent-memory/notes.md -->"
WRAPPED = COMMENT.replace("| source", "|\n  source").replace("| from", "|\nfrom")
SHAPES = {
    "indented": f" - {TEXT}\n   {COMMENT}\n",
    "indented by three": f"   - {TEXT}\n     {COMMENT}\n",
    "only its bullet indented": f" - {TEXT}\n  {COMMENT}\n",
    "numbered": f"1. {TEXT}\n   {COMMENT}\n",
    "numbered, comment left behind": f"10) {TEXT}\n  {COMMENT}\n",
    "under a label": f"- Money\n  - {TEXT}\n    {COMMENT}\n",
    "under a label, twice": f"- Billing\n\t- Money:\n\t\t- {TEXT}\n\t\t  {COMMENT}\n",
    "under an entry": f"{OTHER}  - {TEXT}\n    {COMMENT}\n",
    "above its parent's comment": OTHER.replace("\n", f"\n  - {TEXT}\n    {COMMENT}\n", 1),
    "wrapped title": f"- {TEXT.replace(' as ', chr(10) + '  as ')}\n  {COMMENT}\n",
    "wrapped comment": f"- {TEXT}\n  {WRAPPED}\n",
    "joined comment": f"- {TEXT} {WRAPPED}\n",
    "no-break spaces": f"-\u00a0{TEXT.replace(' as ', chr(160) + 'as ')}\n\u00a0\u00a0{COMMENT}\n",
}
GROUPS = {
    "record": "- Decision: Invoices live in Postgres\n- Why: reports need joins\n- Since: 2026-01-02\n",
    "bold record": "- **Date:** 2026-01-02\n\n- **Decision:** Invoices live in Postgres\n\n- **Why**: joins\n",
    "rule and reason": "- Invoices live in Postgres\n- Reason: reports need joins\n",
    "lead-in": "Avoid:\n- Invoices outside Postgres\n- Blame without evidence\n- Long joins\n",
    "bullet as lead-in": "- Always use:\n - Postgres\n - joins\n",
    "steps": "**To move invoices to Postgres:**\n\n1. Dump them\n2. Check the joins\n",
    "numbered": "1. Invoices live in Postgres\n   - for the joins\n",
}
RELEASED_IDS = {
    "- Ports start\n  at 8000\n": "ports-start-8000-fc99d823",
    "- **Ports**\n  start at 8000\n": "ports-start-8000-fc99d823",
    "- **Ports** — from 8000 (2026-01-02)\n  Why: habit\n": "ports-from-8000-8570dd56",
    "- Name it a\\_b\n  - Why: habit\n": "name-b-why-habit-32a8cf45",
}


def entries(text):
    return Document(FACTS, text.encode()).entries


@pytest.mark.parametrize("shape", SHAPES)
def test_a_reshaped_entry_is_the_same_entry(repo, shape):
    note(repo, "convention", f"**{CENTS}** — floats drift on refunds.")
    repo.merge_all()
    [before] = entries(repo.read(FACTS))
    repo.write(FACTS, (HEAD + SHAPES[shape].format(id=before.id)).encode())
    [after] = [entry for entry in entries(repo.read(FACTS)) if entry.id != "other"]
    assert (after.id, after.title, after.date, after.fact) == (before.id, before.title, before.date, before.fact)
    assert list(repo.outcomes().values()) == ["known"]
    assert "comment" not in repo.run("check").output

    note(repo, "convention", f"**{CLOCK}** — proration reads it twice.", name="clock.md")
    repo.merge_all()
    assert SHAPES[shape].format(id=before.id) in repo.read(FACTS)
    repo.run("retire", before.id, "--apply")
    assert "floats" not in repo.read(FACTS) and "notes.md" not in repo.read(FACTS)
    assert ("id:other" in repo.read(FACTS)) == ("id:other" in SHAPES[shape])
    repo.run("restore", before.id, "--apply")
    assert before.fact in [entry.fact for entry in entries(repo.read(FACTS))]


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_is_one_entry_for_every_operation(repo, group):
    repo.write(FACTS, f"{HEAD}{GROUPS[group]}\n{OTHER}")
    entry, _ = entries(repo.read(FACTS))
    assert "Postgres" in entry.visible and "joins" in entry.visible
    assert repo.run("search", "Postgres joins", "--json").stdout.count(entry.id) == 1
    assert "Postgres" in repo.run("why", entry.id).stdout

    note(repo, "convention", f"**{CLOCK}** — proration reads it twice.")
    repo.merge_all()
    assert GROUPS[group] in repo.read(FACTS)
    repo.run("retire", entry.id, "--apply")
    assert "joins" not in repo.read(FACTS) and "joins" in repo.read(ARCHIVE)
    repo.run("restore", entry.id, "--apply")
    assert [e.visible for e in entries(repo.read(FACTS)) if e.id == entry.id] == [entry.visible]


@pytest.mark.parametrize("op", ["move", "replace", "mark"])
@pytest.mark.parametrize("name", [*SHAPES, *GROUPS])
def test_an_edit_reaches_the_entry_and_leaves_its_neighbour(repo, name, op):
    text = SHAPES[name].format(id="money-stored-1") if name in SHAPES else GROUPS[name]
    repo.write(FACTS, f"{HEAD}{text}\n{OTHER.replace('other', 'next')}".encode())
    [old] = [entry for entry in entries(repo.read(FACTS)) if entry.id not in ("other", "next")]
    new, marked = "- [model] **New**\n  <!-- id:new -->", old.changed(ref="7")
    change, expected = {
        "move": (Change("move", old.id, FACTS, "Later", old.title, old.text, ""), (old.id, "Later", old.value("ref"))),
        "mark": (Change("mark", old.id, FACTS, old.section, old.title, marked.text, ""), (old.id, old.section, "7")),
        "replace": (
            Change("replace", "new", FACTS, old.section, "New", new, "")._replace(replaces=old.id),
            ("new", old.section, ""),
        ),
    }[op]
    apply_draft(open_project(repo.root), Draft(TODAY, (change,)))
    found = [(entry.id, entry.section, entry.value("ref")) for entry in entries(repo.read(FACTS))]
    assert expected in found and ("next", "Conventions", "0") in found
    assert [id for id, _, _ in found].count(old.id) == (op != "replace")


@pytest.mark.parametrize("text", [*GROUPS.values(), "  - Indented rule\n", "12. Numbered rule\n"])
def test_a_typed_entry_keeps_a_comment_that_it_is_given(text):
    splice = Splice(Document(FACTS, (HEAD + text).encode()))
    [before] = splice.document.entries
    splice.set_comment(before, {"ref": "3"})
    [after] = Document(FACTS, splice.result()).entries
    assert (after.visible, after.meta) == (before.visible, {"ref": "3"})


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("## Entry format\n- Date\n- What happened\n### YYYY-MM-DD\n- Why\n## Facts\n- Ports start at 8000\n", 1),
        ("Format of each entry:\n\n- the decision\n- its reason\n", 0),
        ("- Decision: <what>\n- Why: [the reason]\n", 0),
        ("## Log entry format\n- Logs are JSON\n- Times are UTC\n", 2),
        ("- Database: Postgres\n- Cache: Redis\n", 2),
        ("- Decision: A\n- Why: b\n- Decision: C\n- Why: d\n", 2),
        (f"Newest first:\n{OTHER}{OTHER}", 2),
        (f"## Entry format\n{OTHER}", 1),
    ],
)
def test_only_what_belongs_together_is_joined_and_only_a_template_is_left_out(text, count):
    assert len(entries(text)) == count


@pytest.mark.parametrize(("text", "id"), RELEASED_IDS.items())
def test_a_typed_entry_keeps_its_released_id(text, id):
    assert [entry.id for entry in entries(text)] == [id]


def lines_run(text):
    """How many lines of Python it takes to read a document."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    old = sys.gettrace()
    sys.settrace(trace)
    try:
        entries(text)
    finally:
        sys.settrace(old)
    return count


@pytest.mark.parametrize(
    "unit", ["  ```\n```\n", "```\n~~~\n", "- a\n  ```\n```\n", "  - [model] b\n    <!-- id:b -->\n<!-- id:c -->\n"]
)
def test_work_grows_in_step_with_the_document(unit):
    entries("- The parser is loaded\n")
    assert lines_run("- Rule\n" + unit * 1000) < 4.5 * lines_run("- Rule\n" + unit * 250)


def test_a_warm_promote_does_not_import_the_parser(repo):
    note(repo, "convention", f"**{CENTS}** — floats drift on refunds.")
    repo.write(FACTS, HEAD + "- Zebras are typed by hand\n")
    cache = repo.root / ".memdraft/cache/spans"

    def imports_parser(*arguments):
        done = repo.spawn("promote", *arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}, check=True)
        return b"markdown_it" in done.stderr

    assert imports_parser("--dry-run") and not cache.exists()
    assert imports_parser() and b"Zebras" not in cache.read_bytes()
    assert not imports_parser("--explain")
    cache.write_bytes(cache.read_bytes()[:-1] + b"?")
    assert imports_parser()


@pytest.mark.parametrize("blank", ["**[Title]** — [description] (YYYY-MM-DD)", "{{rule}}", "TODO", "_None yet_"])
def test_a_bullet_that_only_keeps_a_place_is_no_entry(repo, blank):
    repo.write(FACTS, f"## Conventions\n\n- {blank}\n- TODO comments must name an owner.\n")
    assert [fact["text"] for fact in repo.json("facts")["facts"]] == ["TODO comments must name an owner."]


@pytest.mark.parametrize(
    "heading", ["Don't", "Anti-patterns", "Things to avoid", "What not to do", "Things we don't do"]
)
def test_a_bullet_under_a_warning_heading_is_not_served_as_a_rule(repo, heading):
    repo.write(FACTS, f"## {heading}\n\n- Blame people in reviews\n- Never merge on red\n")
    blame = f"{heading}: Blame people in reviews"
    assert {fact["text"] for fact in repo.json("facts")["facts"]} == {blame, "Never merge on red"}
    assert blame in repo.run("search", "blame").stdout
    assert blame in repo.run("brief", "--task", "blame in reviews").stdout


@pytest.mark.parametrize("moved", [r"\2\1", r"  \2\1", r"\2\n\1\n"])
def test_comments_that_were_moved_above_their_entries_still_track_them(repo, moved):
    rules = ["Never log card numbers.", "Always round money once, on the sum.", "Handlers must forward AbortSignal."]
    repo.note("---\nkind: convention\n---\n" + "".join(f"- {rule}\n" for rule in rules))
    repo.merge_all()
    repo.write(FACTS, re.sub(r"(?m)^(- .*\n)  (<!--.*\n)", moved, repo.read(FACTS)).encode())
    assert set(repo.outcomes().values()) == {"known"}
    repo.run("check", "--strict")
    repo.note("---\nkind: convention\n---\n- Migrations must be reversible.\n", "later.md")
    repo.merge_all()
    repo.run("retire", "--title", "Always round money once, on the sum", "--apply")
    assert "money" not in repo.read(FACTS) and repo.read(FACTS).lower().count("card") == 2
    assert "**Always round money once" in repo.read(FACTS.replace(".md", "-archive.md"))
    repo.run("check", "--strict")
