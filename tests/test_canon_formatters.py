"""The canon holds the same entries before and after a formatter has run over it."""

import os
import random
import re
import shutil
import subprocess
import textwrap

import mdformat
import pytest

from memdraft.canon.archive import retirement_reason, unarchived
from memdraft.canon.policies import POLICIES, read_policies
from memdraft.canon.store import Canon
from memdraft.project import open_project

SEEDS = int(os.environ.get("SEEDS", "2"))
WORDS = """orders invoices ledger queue worker `snake_case` retries `a|b` tenant_id batches 2 * 3 [draft] export
    webhook cursor <div> _private shards, replicas; café (mostly) timeouts `src/**` rollbacks""".split()
KINDS = ["convention", "trap", "decision", "failure", "principle"]


def write_notes(repo, chance):
    def words(most):
        return " ".join(["the", *chance.choices(WORDS, k=chance.randint(3, most)), "case"])

    for n in range(10):
        scope = f"globs: src/part_{n}/**, lib/{n}/*.py, tests/of/part_{n}/**\n" if n % 3 else ""
        text = f"- **Module `part_{n}` must call `setup_{n}()` before it handles any request** — {words(25)}.\n"
        if n % 5 == 3:
            text = f"- **Release {n} locked table `t_{n}`** — Before a change to `t_{n}`, check {words(4)}.\n"
        for label in ("Why", "How to apply"):
            text += f"  - {label}: {words(20)}.\n" if chance.random() < 0.6 else ""
        repo.note(f"---\nkind: {KINDS[n % 5]}\n{scope}---\n{text}", f"note-{n}.md")
    for n, job in enumerate(["Cut a release of the billing service for every region", "Rotate the logs of a worker"]):
        steps = "".join(f"{step}. Check `step_{n}{step}` for {words(20)}.\n" for step in (1, 2, 3))
        repo.note(f"---\nkind: procedure\nglobs: deploy/{n}/**, scripts/ops/{n}/**\n---\n# {job}\n\n{steps}", f"{n}.md")


TYPED = """# Typed by hand

* **A refund never exceeds the payment that it belongs to, whatever the currency** — banks refuse it. (2026-01-02)
  Why: the provider closes accounts that try it more than three times in one day.
* Reports are built from the replica, and never from the primary database that takes the orders

## Decision

- Decision: Invoices live in Postgres for as long as the law requires us to keep them
- Why: reports need joins across customers, orders, refunds and the exchange rates
- Since: 2026-01-02

In a review of an incident that reached a customer, whoever was on call, avoid:
- Blame without evidence
- Guesses at a cause that nobody has tried to reproduce on the staging system
"""


def prettier(*flags):
    def run(files):
        if not shutil.which("prettier"):
            pytest.skip("prettier is not installed")
        subprocess.run(["prettier", "--write", *flags, *files], cwd=files[0].parent, check=True, capture_output=True)

    return run


def with_mdformat(**options):
    def run(files):
        for file in files:
            mdformat.file(file, options=options, extensions={"gfm"})

    return run


def rewrap(files):
    """Fill each line to 50 columns, comments too, as an editor does."""
    for file in files:
        lines = []
        for line in file.read_text("utf-8").split("\n"):
            indent = " " * re.match(r" *(?:[-*] |\d\. )?", line).end()
            guarded = re.sub(r" (?=[*|]|-->|\d+\.)", "\0", line)  # No line may start as another block does.
            filled = textwrap.fill(
                guarded, 50, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
            )
            lines.append(line if line.startswith(("#", "|")) else filled.replace("\0", " "))
        file.write_text("\n".join(lines), "utf-8")


FORMATTERS = {
    "prettier": prettier(),
    "prettier --prose-wrap always": prettier("--prose-wrap", "always"),
    "mdformat": with_mdformat(),
    "mdformat --wrap 40": with_mdformat(wrap=40),
    "re-wrap": rewrap,
}


def plain(text):
    """Without blank lines, indents and the numbers of steps, which mdformat makes all 1."""
    return [re.sub(r"^(?:\d+\.|\*) ", "- ", line.strip()) for line in text.split("\n") if line.strip()]


def meaning(repo):
    project = open_project(repo.root)
    canon = Canon(project.tree, project.config)
    entries = [*canon.entries, *map(unarchived, canon.archived)]
    return {
        "ids": [(entry.file, entry.section, entry.id, entry.meta) for entry in entries],
        "openings": [(entry.type, entry.title, entry.date, entry.scope) for entry in entries],
        "facts": [plain(entry.fact) for entry in entries],
        "fields": [plain(entry.unwrapped) for entry in entries],
        "notices": [retirement_reason(entry) for entry in canon.archived],
        "policies": [row._replace(line=0) for row in read_policies(canon.read(f"workspace/{POLICIES}"))],
    }


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("formatter", FORMATTERS)
def test_a_formatter_changes_no_entry(repo, formatter, seed):
    write_notes(repo, random.Random(seed))
    repo.write("workspace/typed.md", TYPED)
    repo.merge_all()
    ids = [id for _, _, id, meta in meaning(repo)["ids"] if meta]
    for id in (ids[1], ids[-1]):
        repo.run("retire", id, "--reason", "The part_1 module went away, with all of its [old] callers.", "--apply")
    before, outcomes, files = meaning(repo), repo.outcomes(), repo.files()
    assert len(before["ids"]) == 16 and before["policies"] and all(before["notices"])

    FORMATTERS[formatter](sorted((repo.root / "workspace").rglob("*.md")))
    assert repo.files() != files
    for part, found in meaning(repo).items():
        assert found == before[part], part
    assert repo.outcomes() == outcomes
    assert repo.json("promote", "--dry-run")["changes"] == []
    assert "comment" not in repo.run("check").output

    repo.run("retire", ids[-2], "--apply")
    assert "](" not in repo.read("workspace/memory/runbooks/README.md")
