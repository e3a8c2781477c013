"""Test what `memdraft export` writes, which agent gets it, and how it is kept in step with the canon."""

import json
import os
import random
import re
import shutil
import subprocess

import pytest
import yaml

from helpers import CHECKOUT, FACTS, FAILURES, distinct_rules, doc_commands
from memdraft.config.options import EXPORT_TARGETS
from memdraft.export.checksums import block_text
from memdraft.markdown.export_marks import with_block
from memdraft.markdown.inline import tokens

ALL = "agents-md, claude, cursor, copilot, skills"
CLAUDE, CURSOR, COPILOT = ".claude/rules/memdraft", ".cursor/rules/memdraft", ".github/instructions/memdraft"
RUNBOOK = "workspace/memory/runbooks/rotate.md"
STEPS = "# Rotate the signing key\n\nThe key lasts a year.\n\n1. Make a new key.\n2. Deploy it.\n"
ABORT = "Auth handlers must forward AbortSignal"
ROUND = "Refunds in `src/pay/refund.py` are rounded once"


def entry(title, below="", *, type="guideline", **meta):
    name = re.sub(r"\W+", "-", title.lower()).strip("-")
    keys = {"ref": 0, "last": "none", "decay": "active", "id": name, "kind": "convention"} | meta
    comment = " | ".join(f"{key.rstrip('_')}:{value}" for key, value in keys.items())
    return f"- [{type}] **{title}** (2026-03-14)\n{below and f'  {below}{chr(10)}'}  <!-- {comment} -->\n"


def canon(repo, *entries, targets=ALL, more=""):
    repo.write("memdraft.yaml", f"export:\n  targets: [{targets}]\n{more}")
    repo.write("src/pay/refund.py", "")
    repo.write(FACTS, "# Facts\n\n## Conventions\n\n" + "".join(entries))


def exports(repo):
    return {path: data.decode() for path, data in repo.files(".memdraft").items() if b"memdraft:export" in data}


def holders(repo, words):
    return sorted(path for path, text in exports(repo).items() if words in text)


def header(text):
    return yaml.safe_load(text.split("---\n")[1])


def convention(repo, fact, name="notes.md"):
    repo.note(f"---\nkind: convention\n---\n- {fact}.\n", name)


def test_each_format_follows_its_documented_rules(repo):
    canon(repo, entry(ABORT), entry("Type every export", "Applies to `*.{ts,tsx}`, `!*.test.ts`."))
    repo.write(RUNBOOK, STEPS)
    repo.run("export")
    files = exports(repo)
    [claude], [cursor], [copilot] = ([p for p in files if p.startswith(top)] for top in (CLAUDE, CURSOR, COPILOT))
    assert claude.endswith(".md") and header(files[claude]) == {"paths": ["**/*.ts", "**/*.tsx"]}
    assert cursor.endswith(".mdc") and files[cursor].startswith("---\nglobs: **/*.ts,**/*.tsx\nalwaysApply: false\n---")
    assert copilot.endswith(".instructions.md") and header(files[copilot]) == {"applyTo": "**/*.ts,**/*.tsx"}
    assert all(
        "- **Type every export**\n" in files[path] and "not apply to `*.test.ts`" in files[path]
        for path in (claude, cursor)
    )
    skill = files[".claude/skills/rotate-signing-key/SKILL.md"]
    assert header(skill)["name"] == "rotate-signing-key" and "lasts a year" in header(skill)["description"]
    assert skill.endswith(STEPS)
    assert holders(repo, ABORT) == ["AGENTS.md"] and "`workspace/memory/runbooks/`" in files["AGENTS.md"]
    assert not re.search(r"ref:|decay:|\[guideline\]|2026-03-14", "".join(files.values()))
    assert repo.json("export")["written"] == [] and repo.json("export", "--check")["ok"]


def test_without_the_block_each_agent_gets_a_file_that_is_always_loaded(repo):
    canon(repo, entry(ABORT), targets="claude, cursor, copilot")
    repo.run("export")
    files = exports(repo)
    assert len(holders(repo, ABORT)) == len(files) == 3
    assert not files[f"{CLAUDE}/general.md"].startswith("---")
    assert header(files[f"{CURSOR}/general.mdc"]) == {"alwaysApply": True}
    assert header(files[f"{COPILOT}/general.instructions.md"]) == {"applyTo": "**"}


@pytest.mark.parametrize(
    ("title", "below", "paths"),
    [
        (ROUND, "", ["src/pay/refund.py"]),
        ("Totals in `refund.py` are in cents", "", ["src/pay/refund.py"]),
        ("Amounts in `src/pay/` and `src/pay/refund.py` are in cents", "", ["src/pay/**"]),
        ("The page `app/(shop)/[id]/page.tsx` is cached", "", ["app/*shop*/*/page.tsx"]),
        ("Amounts are in cents", "Applies to `src/pay`, `./lib/*.go`.", ["lib/*.go", "src/pay/**"]),
        ("Amounts are in cents", 'Applies to `my "odd", dir/*.py`.', ["my*odd*dir/*.py"]),
        ("Amounts are in cents", "Applies to `**/*`.", None),
        ("Always run `src/pay/refund.py` before a release", "", None),
        ("Amounts are in cents, as `docs/money.md` explains", "", None),
        ("Totals in `src/gone.py` are in cents", "", None),
        ("Totals in `build/out.js` are in cents", "", None),
    ],
)
def test_an_entry_is_scoped_by_its_globs_or_the_code_that_it_cites(repo, title, below, paths):
    canon(repo, entry(title, below), targets="agents-md, claude")
    for path in ("app/(shop)/[id]/page.tsx", "docs/money.md", "build/out.js"):
        repo.write(path, "")
    repo.write(".gitignore", "build/\n")
    repo.run("export")
    [path] = holders(repo, title)
    assert (None if path == "AGENTS.md" else header(repo.read(path))["paths"]) == paths


def test_only_merged_active_and_safe_entries_are_exported(repo):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    out = [entry("Dormant", decay="dormant"), entry("Expired", expires="2026-03-19"), entry(f"Log in with {secret}")]
    canon(repo, entry(ABORT), *out, "- A rule that a person typed. <!-- ask Kim -->\n")
    repo.write("workspace/memory/canon/facts-archive.md", "# Archive\n\n" + entry("Retired"))
    repo.write("workspace/shopping.md", "- Buy more coffee for the office.\n")
    convention(repo, "Drafted rules must wait for their review")
    repo.run("promote")
    output = repo.run("export").output
    text = "".join(exports(repo).values())
    assert re.findall("(?m)^- .*", text) == ["- A rule that a person typed.", f"- **{ABORT}**"]
    assert "1 unsafe" in output and secret not in output + text


def test_an_entry_keeps_the_heading_that_gives_it_its_sense(repo):
    canon(repo, entry(ABORT), "\n## Never do\n\n- Commit to main.\n")
    repo.run("export")
    assert "### Never do\n\n- Commit to main.\n\n### Conventions\n" in repo.read("AGENTS.md")


def test_decay_spares_an_exported_entry(repo):
    used = entry("Used lately", ref=1, last="2026-03-19", added="2025-01-01")
    canon(repo, used, entry(ABORT, added="2025-01-01"), entry("Long", "word " * 1500, added="2025-01-01"))
    assert [change["id"] for change in repo.json("decay", "--apply")["changes"]] == ["long"]
    assert holders(repo, ABORT) == ["AGENTS.md"] and "More reviewed lessons" not in repo.read("AGENTS.md")


def test_text_in_an_export_pulls_nothing_in(repo):
    canon(repo, "- Add the key to @.env and see #[[file:.env]] first.\n")
    repo.write(RUNBOOK, "# Read @.env\n\n1. Look at @~/.ssh/config, then !`make clean`.\n\n```!\nmake\n```\n")
    repo.run("export")
    text = "".join(exports(repo).values())
    assert text.count("`@.env`") == 3 and not re.search(r"(?<!`)@|#\[\[file|!`|```!", text)


@pytest.mark.parametrize(
    ("files", "has_own_copy"),
    [
        ({}, False),
        ({"CLAUDE.md": "Be brief.\n"}, True),
        ({".claude/CLAUDE.md": "@AGENTS.md\n"}, True),
        ({"CLAUDE.md": "Write `@AGENTS.md` to import.\n\n```\n@AGENTS.md\n```\n"}, True),
        ({"CLAUDE.md": "See @AGENTS.md.\n"}, False),
        ({".claude/CLAUDE.md": "@../docs/ai.md\n", "docs/ai.md": "@../AGENTS.md\n"}, False),
        ({"CLAUDE.md": f"@{FACTS}\n"}, False),
    ],
)
def test_claude_gets_a_general_entry_once(repo, files, has_own_copy):
    canon(repo, entry(ABORT))
    for path, text in files.items():
        repo.write(path, text)
    repo.run("export")
    assert holders(repo, ABORT) == [f"{CLAUDE}/general.md"] * has_own_copy + ["AGENTS.md"]
    assert all(repo.read(path) == text for path, text in files.items())


@pytest.mark.parametrize(("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
@pytest.mark.parametrize("text", ["# Ours\n", ""])
def test_linked_files_get_one_block_and_stay_linked(repo, link, target, text):
    canon(repo, entry(ABORT))
    repo.write(target, text)
    (repo.root / link).symlink_to(target)
    repo.run("export")
    assert holders(repo, ABORT) == ["AGENTS.md", "CLAUDE.md"] and repo.read(link).count(ABORT) == 1
    repo.run("export", "--check")
    canon(repo, entry(ABORT), targets="")
    repo.run("export")
    assert (repo.root / link).is_symlink() and repo.read(link) == text


def test_linked_skill_folders_hold_one_skill(repo):
    canon(repo)
    repo.write(RUNBOOK, STEPS)
    repo.write(".agents/skills/rotate-signing-key/SKILL.md", "Ours.\n")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to("../.agents/skills")
    repo.run("export")
    repo.run("export", "--check")
    [path] = holders(repo, "Make a new key")
    assert header(repo.read(path))["name"] == path.split("/")[2]
    assert repo.read(".agents/skills/rotate-signing-key/SKILL.md") == "Ours.\n"


def test_a_link_out_of_the_repository_is_reported_and_not_followed(repo, tmp_path):
    canon(repo, entry(ABORT), entry(ROUND))
    (tmp_path / "outside.md").write_text("Mine.\n")
    (repo.root / "AGENTS.md").symlink_to(tmp_path / "outside.md")
    assert "AGENTS.md: this link leads out" in repo.run("export", code=1).stderr
    assert (tmp_path / "outside.md").read_text() == "Mine.\n" and len(holders(repo, ROUND)) == 3


@pytest.mark.parametrize(
    ("note", "gets_it"),
    [
        (".cursor/rules/auth.mdc", [CLAUDE, COPILOT]),
        (".github/copilot-instructions.md", [CLAUDE, CURSOR]),
        ("CLAUDE.md", ["AGENTS.md"]),
        ("AGENTS.md", [CLAUDE]),
    ],
)
def test_no_agent_gets_what_came_from_its_own_files(repo, note, gets_it):
    canon(repo, entry(ABORT, from_=note))
    repo.write("CLAUDE.md", "Be brief.\n")
    repo.write(note, "Forward the signal.\n")
    assert "1 already loaded" in repo.run("export").stdout
    assert [path.partition("/general")[0] for path in holders(repo, ABORT)] == gets_it


def test_an_entry_is_exported_once_its_rule_file_is_gone(repo):
    canon(repo, entry(ABORT, from_=".cursor/rules/auth.mdc"))
    repo.run("export")
    assert holders(repo, ABORT) == ["AGENTS.md"]


def test_agents_md_can_be_a_destination_too(repo):
    own = "canon:\n  destinations:\n    convention: {file: AGENTS.md, section: Pitfalls}\n"
    canon(repo, entry("Retries double a charge", type="pitfall"), entry("Name tests plainly"), more=own)
    repo.write("AGENTS.md", "# Ours\n")
    repo.run("export")
    for number, fact in enumerate([ABORT, "Migrations must never drop a column"]):
        convention(repo, fact, f"{number}.md")
        repo.merge_all()
        block = re.search("(?s)export:begin.*export:end", repo.read("AGENTS.md"))[0]
        assert repo.read("AGENTS.md").count(fact) == 1 and fact not in block and block.count("Retries double") == 1
    assert holders(repo, ABORT) == ["AGENTS.md"]
    repo.run("retire", "retries-double-a-charge", "--reason", "fixed", "--apply")
    assert holders(repo, "Retries double") == [] and repo.json("check", "--strict")["ok"]


def test_what_is_over_the_budget_is_counted_and_never_cut(repo):
    rules = [rule.rstrip(".") for rule in distinct_rules(40)]
    strong = [entry("Retries double a charge", type="pitfall", kind="failure"), entry("Pinned", pin="P0")]
    canon(repo, entry("Long", "word " * 400, kind="failure"), *map(entry, rules), *strong, more="  budget: 300\n")
    output = repo.run("export").stdout
    text = repo.read("AGENTS.md")
    shown = re.findall(r"(?m)^- \*\*(.*)\*\*$", text)
    assert 250 < tokens(text) <= 300 and {"Pinned", "Retries double a charge"} < set(shown)
    assert set(shown) <= {"Pinned", "Retries double a charge", *rules} and f"`{FACTS}`" in text
    assert f"{43 - len(shown)} over export.budget" in output and list(exports(repo)) == ["AGENTS.md"]


def test_each_agents_limit_holds(repo):
    scoped = [entry(rule, "Why: It hangs.\n  Applies to `src/**`.") for rule in distinct_rules(300)]
    canon(repo, *scoped, *(entry(f"General rule {n} holds") for n in range(60)))
    repo.write("AGENTS.md", "Our own text.\n" * 2130)
    repo.write(RUNBOOK, STEPS + "3. Wait.\n" * 500)
    targets = {target["name"]: target for target in repo.json("export")["targets"]}
    texts = {name: [repo.read(file["path"]) for file in target["files"]] for name, target in targets.items()}
    assert 32_000 < len(texts["agents-md"][0].replace("\n", "\r\n")) <= 32 * 1024
    assert 190 < texts["claude"][0].count("\n") <= 200 and 490 < texts["cursor"][0].count("\n") <= 500
    assert 3900 < len(texts["copilot"][0]) <= 4000 and texts["skills"] == []
    for name in ("claude", "cursor", "copilot"):
        assert len(targets[name]["files"][0]["entries"]) + len(targets[name]["leftOut"]) == 300
        assert f"Search `{FACTS}`" in texts[name][0]
    assert "500 lines" in targets["skills"]["leftOut"][0]["reason"]


@pytest.mark.parametrize("title", ["No", "2026", "部署服务", 'Déployer: "vite" & bien', "Do " + "very-long " * 200])
def test_any_title_makes_a_valid_skill(repo, title):
    canon(repo, targets="skills")
    for name in ("a", "b"):
        repo.write(f"workspace/memory/runbooks/{name}.md", f"# {title}\n\n1. Step {name}.\n")
    repo.run("export")
    assert len(exports(repo)) == 2
    for path, text in exports(repo).items():
        name, description = header(text)["name"], header(text)["description"]
        assert path == f".agents/skills/{name}/SKILL.md" and re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", name)
        assert len(name) <= 64 and 0 < len(description) <= 1024


def test_every_change_to_the_canon_carries_its_exports(repo):
    canon(repo)
    convention(repo, ABORT)
    repo.run("promote")
    assert exports(repo) == {} and f"+- **{ABORT}**" in repo.read(".memdraft/drafts/draft.patch")
    assert repo.json("apply")["exports"]["written"] == holders(repo, ABORT) == ["AGENTS.md"]
    [name] = re.findall(r"id:(\S+)", repo.read(FACTS))
    repo.run("retire", name, "--reason", "obsolete")
    assert holders(repo, ABORT)
    repo.run("retire", name, "--reason", "obsolete", "--apply")
    assert not (repo.root / "AGENTS.md").exists()
    repo.run("restore", name, "--apply")
    assert holders(repo, ABORT)
    convention(repo, ROUND, "refunds.md")
    assert "Updated 4 exported files" in repo.run("review", "--all", input="a\n").stdout
    assert len(holders(repo, ROUND)) == 3
    repo.run("export", "--check")


def test_drift_is_reported_by_export_check_and_by_check(repo):
    canon(repo, entry(ABORT), entry(ROUND), targets="agents-md, claude")
    repo.run("export")
    canon(repo, entry(ABORT + " always"), entry(ROUND), targets="agents-md, cursor")
    before = repo.files()
    drift = {row["path"]: row["message"] for row in repo.json("export", "--check", code=1)["drift"]}
    assert [re.search("behind|missing|no longer", drift[path])[0] for path in sorted(drift)] == [
        "no longer",
        "missing",
        "behind",
    ]
    assert {row["path"] for row in repo.json("check", "--strict", code=1)["warnings"]} == set(drift)
    assert repo.files() == before
    repo.run("export")
    assert not (repo.root / CLAUDE).exists() and repo.json("check", "--strict")["ok"]


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("forward AbortSignal", "forward the AbortSignal", f'Edit "{ABORT}" at {FACTS}:7'),
        ("AbortSignal**\n", "AbortSignal**\n  Except in tests.\n", f'Edit "{ABORT}" at {FACTS}:7'),
        (f"- **{ABORT}**\n", "", "memdraft retire auth-handlers-must-forward-abortsignal"),
        ("AbortSignal**\n", "AbortSignal**\n- Deploy on Mondays.\n", "into the canon"),
    ],
)
def test_a_hand_edit_names_the_entry_and_is_kept(repo, old, new, advice):
    canon(repo, entry("Name tests plainly"), entry(ABORT))
    repo.run("export")
    edited = repo.write("AGENTS.md", repo.read("AGENTS.md").replace(old, new)).read_text()
    assert advice in repo.run("export", code=1).stderr and advice in repo.run("check").stdout
    convention(repo, ROUND)
    assert advice.removesuffix(":7") in repo.merge_all().stderr
    assert repo.read("AGENTS.md") == edited and len(holders(repo, ROUND)) == 3
    repo.run("export", "--force")
    assert f"- **{ABORT}**\n\n" in repo.read("AGENTS.md")


def test_a_hand_edit_that_the_canon_takes_over_needs_no_force(repo):
    canon(repo, entry(ABORT))
    repo.run("export")
    for path in ("AGENTS.md", FACTS):
        repo.write(path, repo.read(path).replace("must forward", "must pass on"))
    repo.run("export")
    repo.run("export", "--check")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Applies to `src/*`.", "Applies to `src/**`."),
        ("Run `rm -r out/*`.", "Run `rm -r out/`."),
        ("Set max_age.", "Set maxage."),
        ("```py\n  if a:\n      b()\n  c()\n  ```", "```py\n  if a:\n      b()\n      c()\n  ```"),
    ],
)
def test_a_small_change_of_sense_is_not_taken_for_formatting(repo, old, new):
    canon(repo, entry(ABORT, old))
    repo.run("export")
    canon(repo, entry(ABORT, new))
    assert "behind the canon" in repo.run("export", "--check", code=1).stdout


def test_switching_targets_off_removes_all_but_peoples_text(repo):
    canon(repo, entry(ABORT), entry(ROUND))
    repo.write(RUNBOOK, STEPS)
    repo.write("AGENTS.md", "# Ours\n")
    repo.write(f"{CURSOR}/mine.mdc", "Mine.\n")
    repo.run("export")
    [edited] = [path for path in exports(repo) if path.startswith(CLAUDE)]
    repo.write(edited, repo.read(edited) + "- And mine.\n")
    (repo.root / "memdraft.yaml").unlink()
    assert "no longer called for" in repo.run("export", code=1).stderr
    assert list(exports(repo)) == [edited] and repo.read("AGENTS.md") == "# Ours\n"
    assert repo.read(f"{CURSOR}/mine.mdc") == "Mine.\n" and not os.listdir(repo.root / ".claude/skills")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_around_the_block_stays_with_its_line_ends(repo, encoding):
    canon(repo, entry(ABORT))
    repo.write("AGENTS.md", "# Café\r\n\r\nAbove.  \r\n".encode(encoding))
    repo.run("export")
    text = (repo.root / "AGENTS.md").read_bytes().decode(encoding) + "\r\nBelow."
    repo.write("AGENTS.md", text.encode(encoding))
    canon(repo, entry(ABORT + " always"))
    repo.run("export")
    text = (repo.root / "AGENTS.md").read_bytes().decode(encoding)
    assert text.startswith("# Café\r\n\r\nAbove.  \r\n\r\n<!--") and text.endswith("-->\r\n\r\nBelow.")
    assert "AbortSignal always" in text and text.count("\n") == text.count("\r\n")


def test_removing_a_block_gives_the_file_back():
    chance = random.Random(1)
    for _ in range(500):
        newline = chance.choice(["\n", "\r\n"])
        text = "".join(chance.choices(["# Title", "- item", " ", newline, newline], k=chance.randrange(7)))
        with_one = with_block(text, block_text("One."))
        assert with_block(with_one, block_text("Two.")) == with_block(text, block_text("Two."))
        assert with_block(with_one, "") == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Ours\n<!-- memdraft:export:begin -->\nMine.\n", "AGENTS.md:2: the exported block is never closed"),
        ("# Ours\n\n```sh\nmake\n", "AGENTS.md:3: this code fence is never closed"),
    ],
)
def test_a_file_with_no_clear_place_for_the_block_is_left_alone(repo, text, message):
    canon(repo, entry(ABORT))
    repo.write("AGENTS.md", text)
    assert message in repo.run("export", "--force", code=1).stderr and repo.read("AGENTS.md") == text


def test_a_merge_conflict_in_an_export_is_settled_by_exporting(repo):
    canon(repo, entry(ABORT))
    repo.run("export")
    repo.commit()
    for branch, path in (("one", FAILURES), ("two", "workspace/memory/canon/decisions.md")):
        repo.git("checkout", "-q", "-b", branch, "main")
        repo.write(path, entry(f"Rule of branch {branch}"))
        repo.run("export")
        repo.commit()
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, "merge", "one"], cwd=repo.root, capture_output=True)
    assert "<<<<<<<" in repo.read("AGENTS.md")
    repo.run("export")
    assert "<<<<<<<" not in repo.read("AGENTS.md") and repo.read("AGENTS.md").count("Rule of branch") == 2


@pytest.mark.skipif(not shutil.which("prettier"), reason="needs prettier")
def test_a_formatter_causes_no_drift(repo):
    canon(repo, entry(ABORT, "Why: *every* call_site " + "must end early " * 9), entry(ROUND, "4. Add.\n  5. Round."))
    blocks = "\n| a | b |\n|:-|-|\n| one | two |\n\n```js\nkeys.map(k=>{use(k)})\n```\n\n> " + "Take care. " * 12
    repo.write(RUNBOOK, STEPS.replace("a year", "a year and a day, " * 6) + blocks)
    repo.run("export")
    before = exports(repo)
    options = ["--write", "--prose-wrap=always", "--single-quote", "--end-of-line=crlf"]
    subprocess.run(["prettier", *options, *(p for p in before if p.endswith(".md"))], cwd=repo.root, check=True)
    assert exports(repo) != before
    repo.run("export", "--check")


@pytest.mark.skipif(not shutil.which("prettier"), reason="needs prettier")
def test_formatting_the_canon_and_its_exports_together_causes_no_drift(repo):
    nested = "Guard it (`if (`a` != null) b += c`); `total` = null when unpriced. `usd(null)` shows a dash."
    canon(repo, entry(ABORT, "```js\n  keys.map(k=>{use(k)})\n  ```"), entry(ROUND, nested), targets="agents-md")
    repo.run("export")
    subprocess.run(["prettier", "--write", "AGENTS.md"], cwd=repo.root, check=True)
    repo.run("export", "--check")
    subprocess.run(["prettier", "--write", FACTS], cwd=repo.root, check=True)
    assert "use(k);" in repo.read(FACTS)
    repo.run("export", "--check")


def test_an_entry_that_cites_a_file_joins_the_block_only_if_no_rule_file_takes_it(repo):
    entries = entry("`src/pay/refund.py` rounds once"), entry("Type every export", "Applies to `*.ts`.")
    canon(repo, *entries, targets="agents-md")
    assert "1 entry in AGENTS.md. Left out: 1 for certain files only" in repo.run("export").stdout
    assert (holders(repo, "rounds once"), holders(repo, "Type every")) == (["AGENTS.md"], [])
    canon(repo, *entries, targets="agents-md, cursor")
    repo.run("export")
    assert holders(repo, "rounds once") == [".cursor/rules/memdraft/src-pay-refund-py.mdc"]


def test_a_block_that_a_merge_doubled_is_reported(repo):
    canon(repo, entry(ABORT))
    repo.run("export")
    block = repo.read("AGENTS.md")
    repo.write("AGENTS.md", block * 2)
    line = block.count("\n") + 1
    assert f"AGENTS.md:{line}: this is a second exported block" in repo.run("export", "--check", code=1).output


def test_exports_are_not_read_back(repo):
    sources = "memory:\n  adapters: [playbook-memory, cursor-rules, copilot-instructions, agents-md]\n"
    canon(repo, entry(ABORT), entry(ROUND), more=sources)
    repo.run("export")
    assert repo.outcomes("--all") == {}
    assert {hit["path"] for hit in repo.json("search", "AbortSignal refunds")["hits"]} == {FACTS}
    canon(repo, more=sources)
    convention(repo, ABORT)
    assert repo.outcomes("--all") == {f"{ABORT}.": "proposed"}


@pytest.mark.parametrize(
    ("path", "text", "warning"),
    [
        (".gitignore", ".claude/\n", "git ignores .claude/rules"),
        ("AGENTS.override.md", "Mine.\n", "Codex loads"),
        ("agents.md", "Mine.\n", "one file on macOS"),
    ],
)
def test_export_warns_of_what_keeps_it_from_an_agent(repo, path, text, warning):
    canon(repo, entry(ROUND))
    assert repo.run("export").stderr == ""
    repo.write(path, text)
    assert warning in repo.run("export").stderr


def test_apply_says_when_no_agent_loads_the_canon(repo):
    convention(repo, ABORT)
    [line] = [line for line in repo.merge_all().stdout.splitlines() if "No agent loads the canon yet" in line]
    assert "memdraft init --agents" in line
    repo.write("memdraft.yaml", "canon:\n  destinations:\n    convention: {file: AGENTS.md, section: Rules}\n")
    convention(repo, ROUND, "refunds.md")
    assert "No agent" not in repo.merge_all().stdout


@pytest.mark.parametrize(
    ("signs", "targets"),
    [
        ([], ["agents-md"]),
        (["CLAUDE.md", ".github/workflows/ci.yml"], ["agents-md", "claude"]),
        ([".cursorrules", ".github/copilot-instructions.md"], ["agents-md", "cursor", "copilot"]),
        ([".claude/skills/ours/SKILL.md"], ["agents-md", "claude", "skills"]),
    ],
)
def test_init_switches_on_the_targets_that_there_are_signs_of(repo, signs, targets):
    for path in signs:
        repo.write(path, "")
    repo.run("init", "--agents")
    assert yaml.safe_load(repo.read("memdraft.yaml"))["export"]["targets"] == targets
    before = repo.files(".memdraft")
    assert "Everything is in place" in repo.run("init", "--agents").stdout and repo.files(".memdraft") == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("memdraft.yaml", "promote:  # ours\r\n  limit: 5"),
        ("memdraft.yml", "export:  # ours\n    # why\n    budget: 900\npromote: {limit: 5}\n"),
        ("memdraft.json", '{\n  "promote": {"limit": 5}\n}\n'),
        ("memdraft.json", '{"export": {"budget": 900}}'),
        ("memdraft.json", "{}"),
    ],
)
def test_init_adds_the_targets_to_a_configuration_and_exports(repo, name, text):
    repo.write(name, text.encode())
    repo.write(FACTS, entry(ABORT))
    repo.run("init", "--agents")
    old, new = yaml.safe_load(text), yaml.safe_load(repo.read(name))
    assert new == old | {"export": old.get("export", {}) | {"targets": ["agents-md"]}}
    assert all(comment in repo.read(name) for comment in re.findall("#.*", text))
    assert holders(repo, ABORT) == ["AGENTS.md"] and repo.json("export", "--check")["ok"]


@pytest.mark.parametrize(("text", "warns"), [("export:\n  targets: []\n", False), ("export: {budget: 900}\n", True)])
def test_init_keeps_a_choice_of_targets_and_a_file_that_it_cannot_extend(repo, text, warns):
    repo.write("memdraft.yaml", text)
    assert ("Set export.targets to [agents-md]" in repo.run("init", "--agents").stderr) == warns
    assert repo.read("memdraft.yaml") == text


@pytest.mark.skipif(not shutil.which("codex"), reason="needs Codex")
def test_the_real_codex_is_shown_a_merged_entry_and_not_a_retired_one(repo, tmp_path):
    (home := tmp_path / "home").mkdir()
    can_unshare = shutil.which("unshare") and not subprocess.run(["unshare", "-rn", "true"]).returncode
    offline = [shutil.which("unshare"), "-rn"] if can_unshare else []
    program = os.path.realpath(shutil.which("codex"))
    codex = [shutil.which("node"), program] if program.endswith(".js") else [program]

    def prompt():
        command = [*offline, *codex, "debug", "prompt-input", "hi"]
        done = subprocess.run(command, cwd=repo.root, env={"HOME": str(home)}, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return str(json.loads(done.stdout))

    repo.run("init", "--agents")
    convention(repo, ABORT)
    convention(repo, "Migrations must never drop a column", "migrations.md")
    repo.run("promote", "--all")
    assert ABORT not in prompt()
    repo.run("apply")
    assert ABORT in prompt()
    repo.run("retire", re.search(r"id:(auth\S+)", repo.read(FACTS))[1], "--reason", "obsolete", "--apply")
    assert ABORT not in (text := prompt()) and "never drop a column" in text


def test_the_manuals_commands_and_settings_work(repo):
    repo.write("memdraft.yaml", re.search("(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/export.md").read_text("utf-8"))[1])
    repo.write(FACTS, entry(ABORT))
    for arguments in doc_commands("docs/export.md"):
        repo.run(*arguments)
    assert [target["name"] for target in repo.json("export")["targets"]] == list(EXPORT_TARGETS)
    assert holders(repo, ABORT) == ["AGENTS.md"]
