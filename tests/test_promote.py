import json
import os
import subprocess

import jsonschema
import pytest
from markdown_it import MarkdownIt

from helpers import CANDIDATE, CHECKOUT, FACTS, FAILURES, LEDGER, MEMDRAFT, distinct_rules

AUTH = "Auth handlers must forward AbortSignal."


def test_two_bullets_give_one_entry_and_one_discard(repo):
    repo.note(f"- {AUTH}\n- CI is green.\n")
    assert repo.outcomes() == {AUTH: "proposed", "CI is green.": "discarded"}
    shown = repo.run("promote").stdout
    receipt = f"- [guideline] {AUTH[:-1]} → {FACTS} § Conventions (a rule for this codebase)"
    assert receipt in shown
    assert f"+- [guideline] **{AUTH[:-1]}** (2026-03-20)" in shown
    assert "Not proposed: 1 discarded." in shown
    assert repo.run("apply").stdout.startswith(f"**Persisted:**\n{receipt}\n")
    assert repo.outcomes() == {AUTH: "known", "CI is green.": "discarded"}


def test_the_form_of_an_entry(repo):
    repo.note(
        """
        ---
        id: auth-abort-signal
        kind: convention
        globs: src/auth/**
        date: 2026-03-14
        ---
        Auth handlers must forward AbortSignal.

        **Why:** Run cancellation must stop network work.
        **How to apply:** use `AbortSignal.any`.
        """,
        "auth.md",
    )
    repo.merge_all()
    assert repo.read(FACTS) == (
        "# Facts\n\n## Conventions\n\n"
        "- [guideline] **Auth handlers must forward AbortSignal** — Run cancellation must stop network work."
        " (2026-03-14)\n"
        "  How: use `AbortSignal.any`.\n"
        "  Applies to `src/auth/**`.\n"
        "  <!-- ref:0 | last:none | decay:active | source:agent-memory | id:auth-abort-signal | kind:convention"
        " | added:2026-03-20 | from:.agent-memory/auth.md -->\n"
    )
    assert "AbortSignal" not in repo.read(LEDGER)


@pytest.mark.parametrize(
    ("note", "title"),
    [
        ("## Redis\n- needs a restart after a config change", "Redis: needs a restart after a config change"),
        (
            "## Don't\n- Call the payment API from a request handler.",
            "Don't: Call the payment API from a request handler",
        ),
        ("- **Timeouts**: every call gets one.", "Timeouts: every call gets one"),
        ("- **Never** share a session between threads.", "Never share a session between threads"),
        ("- Keep `a. b: c` in one piece; it matters.", "Keep `a. b: c` in one piece"),
    ],
)
def test_title(repo, note, title):
    repo.note(f"---\nkind: trap\n---\n{note}\n")
    assert repo.json("promote")["changes"][0]["title"] == title


def test_a_note_cannot_become_markup(repo):
    repo.note(
        "---\nkind: trap\nid: a --> b | pin:P0\n---\n"
        "The <script> tag ends at --> here ![x](https://example.com/x.png):\n\n    ## Code\n"
    )
    repo.merge_all()
    html = MarkdownIt().render(repo.read(FAILURES))
    assert (html.count("<h2>"), html.count("-->"), "<script" in html, "<img" in html) == (1, 1, False, False)
    assert set(repo.outcomes().values()) == {"known"}


def test_promote_changes_no_tracked_file_and_its_patch_is_what_apply_does(repo):
    repo.note(f"- {AUTH}\n\n## Release steps\n\n1. Tag the commit.\n2. Push the tag.\n")
    repo.write(FACTS, b"# Facts\r\n\r\n## Conventions\r\n\r\n- Typed by hand.")
    repo.commit()
    repo.run("promote", "--all")
    assert repo.git("status", "--porcelain") == ""
    drafted = (repo.root / ".memdraft/drafts/files" / FACTS).read_bytes()
    assert AUTH[:-1] in repo.read(".memdraft/drafts/body.md")
    repo.git("apply", ".memdraft/drafts/draft.patch")
    patched = repo.files(".memdraft/drafts", ".memdraft/cache")
    repo.git("stash", "-u")
    repo.run("apply")
    assert repo.files(".memdraft/drafts", ".memdraft/cache") == patched
    assert patched[FACTS] == drafted
    assert drafted.count(b"\n") == drafted.count(b"\r\n")
    assert "- [Release steps](release-steps.md)" in repo.read("workspace/memory/runbooks/README.md")


def test_a_dry_run_writes_nothing(repo):
    repo.note(f"- {AUTH}\n")
    before = repo.files()
    assert "Proposed 1 entry" in repo.run("promote", "--dry-run").stdout
    assert repo.files() == before
    assert not (repo.root / ".memdraft").exists()


def test_the_same_bytes_whatever_the_seed_locale_cache_or_workers(repo):
    for number, rule in enumerate(distinct_rules(120)):
        repo.note(f"# 主题\n\n- {rule}\n- Fixed bug {number}.\n", f"{number}.md")
    runs = set()
    for seed, locale, workers in (("1", "C", "1"), ("2", "C.UTF-8", "1"), ("3", "POSIX", "2")):
        if workers == "2":
            repo.git("clean", "-fdxq", ".memdraft")
        env = os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": locale, "MEMDRAFT_WORKERS": workers}
        done = repo.spawn("promote", "--json", env=env)
        assert done.returncode == 0, done.stderr
        runs.add((done.stdout, *sorted(repo.files(".memdraft/cache").items())))
    assert len(runs) == 1


def test_all_json_validates(repo):
    repo.note(f"- {AUTH}\n- CI is green.\n- {AUTH}\n- From now on ask first.\n\n## Steps\n1. Tag it.\n2. Push it.\n")
    repo.note(b"\0\1\2", "broken.md")

    def validate(document, name):
        jsonschema.validate(document, json.loads((CHECKOUT / f"schemas/{name}.schema.json").read_text()))

    validate(repo.json("promote", code=1), "draft")
    for row in repo.json("classify", code=1)["classifications"]:
        validate(row, "classification")
    for candidate in repo.json("ingest", code=1)["candidates"]:
        validate(candidate, "candidate")
    validate({"memory": {"ingestDir": ["a"]}}, "configuration")
    with pytest.raises(jsonschema.ValidationError):
        validate({**CANDIDATE, "extra": 1}, "candidate")


def test_the_budget_says_how_many_wait_and_they_come_next(repo):
    repo.note("---\nkind: convention\n---\n" + "".join(f"- {rule}\n" for rule in distinct_rules(30)))
    assert "Not proposed: 5 waiting over the budget." in repo.run("promote").stdout
    assert len(repo.json("promote", "--all", "--dry-run")["changes"]) == 30
    repo.run("apply")
    repo.write("memdraft.yaml", "promote: {limit: 3}")
    assert len(repo.json("promote")["changes"]) == 3


def test_doubtful_memories_wait_for_all(repo):
    repo.note(f"- {AUTH}\n")
    repo.write("memdraft.yaml", "promote: {minConfidence: 1}")
    assert repo.outcomes() == {AUTH: "queued"}
    assert repo.outcomes("--all") == {AUTH: "proposed"}


@pytest.mark.parametrize(("loaded", "noted"), [("invoice", "coupon"), ("coupon", "invoice")])
def test_lessons_outrank_rules_and_loaded_rules_come_last(repo, loaded, noted):
    repo.write(".cursor/rules/a.mdc", f"- Name every {loaded} migration `NNNN_{loaded}.sql`.\n")
    repo.note(f"- Name every {noted} migration `NNNN_{noted}.sql`.\n", "a.md")
    repo.note("- The import crashed because the CSV had a BOM; decoding as `utf-8-sig` fixed it.\n", "z.md")
    order = [change["text"].split("from:")[1][:-4] for change in repo.json("promote")["changes"]]
    assert order == [".agent-memory/z.md", ".agent-memory/a.md", ".cursor/rules/a.mdc"]


def test_one_long_file_does_not_crowd_out_the_others(repo):
    repo.note("---\nkind: failure\n---\n" + "".join(f"- {rule}\n" for rule in distinct_rules(60)), "long.md")
    repo.note(f"- {AUTH}\n", "short.md")
    assert repo.outcomes()[AUTH] == "proposed"


def test_a_rule_on_conduct_is_shown_once_and_never_written(repo):
    repo.note("- From now on always show me the plan first.\n")
    assert "show me the plan first (.agent-memory/notes.md:1)" in repo.run("promote").stdout
    repo.run("apply")
    assert not (repo.root / "workspace").exists()
    assert "plan first" not in repo.run("promote").stdout


def test_edits_between_promote_and_apply_survive(repo):
    repo.note(f"- {AUTH}\n")
    repo.run("promote")
    repo.write(FACTS, "---\nbad: [yaml\n---\n```\n## Conventions\n```\n\n## Conventions\n\n- Typed meanwhile.\n")
    repo.run("apply")
    lines = repo.read(FACTS).split("\n")
    assert lines[:9] == ["---", "bad: [yaml", "---", "```", "## Conventions", "```", "", "## Conventions", ""]
    assert (AUTH[:-1] in lines[9], lines[11]) == (True, "- Typed meanwhile.")
    assert "No entries to apply" in repo.run("apply").stdout


def test_eight_commands_at_once(repo):
    repo.note("---\nkind: convention\n---\n" + "".join(f"- {rule}\n" for rule in distinct_rules(10)))
    repo.run("promote")
    commands = [[*MEMDRAFT, name] for name in ("promote", "apply") * 4]
    running = [subprocess.Popen(command, cwd=repo.root, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in running] == [0] * 8
    assert repo.read(FACTS).count("- [guideline]") == 10
    assert set(repo.outcomes().values()) == {"known"}


@pytest.mark.parametrize(
    ("header", "text", "target"),
    [
        ("kind: convention\nproject: billing", "Round once.", "Projects/billing/TECH.md § Conventions"),
        ("kind: failure", "The Storefront cache went stale.", "Projects/Storefront/IMPROVEMENT.md § What Failed"),
        ("kind: decision\nglobs: packages/ui/**", "No CSS-in-JS.", "Projects/ui/PROJECT.md § Recent Decisions"),
        ("kind: non-goal", "No mobile app.", "Projects/shop/PRODUCT.md § Non-Goals"),
        ("kind: trap\nscope: general", "Cron has no PATH.", ".context/MEMORY.md § Guidelines"),
        (
            "kind: reference",
            "Staging is on port 8443.",
            "Knowledge/Library/staging-port-8443.md § Staging is on port 8443",
        ),
        ("kind: trap\nproject: ../../.git", "Cron has no PATH.", "Projects/git/TECH.md § Runtime Traps"),
        ("kind: procedure\nname: ../../README", "Tag it, then push.", "memory/runbooks/readme-"),
        ("kind: risk\nscope: general", "The disk may fill.", None),
    ],
)
def test_the_ddd_layout(repo, header, text, target):
    repo.write("memdraft.yaml", "canon: {layout: ddd}")
    repo.write("workspace/Projects/Storefront/TECH.md", "# Tech\n")
    repo.note(f"---\n{header}\ndescription: d\n---\n{text}\n")
    places = [f"{change['file']} § {change['section']}" for change in repo.json("promote")["changes"]]
    assert places[0].startswith(f"workspace/{target}") if target else places == []
    repo.run("apply")
    assert repo.outcomes() == {text: "known" if target else "skipped"}
