"""The manual is true: its commands run, its generated parts are current and its links lead somewhere."""

import os
import re
import runpy
import shutil

import pytest
from click.testing import CliRunner

from helpers import CHECKOUT, FACTS, doc_commands
from memdraft.cli import COMMANDS, main

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@pytest.fixture
def shop(repo):
    shutil.copytree(CHECKOUT / "examples/shop", repo.root, dirs_exist_ok=True)
    return repo


def test_generated_files_are_current():
    files = runpy.run_path(str(CHECKOUT / "scripts/generate.py"))["generated_files"]()
    stale = [path for path, text in files.items() if (CHECKOUT / path).read_text("utf-8") != text]
    assert stale == [], "run python scripts/generate.py"


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md"])
def test_the_commands_of_a_page_run(shop, page):
    for arguments in doc_commands(page):
        shop.run(*arguments)
    assert "AbortSignal" in shop.read(FACTS)


def test_every_page_with_commands_is_run_by_a_test():
    tests = "".join(path.read_text("utf-8") for path in (CHECKOUT / "tests").glob("test_*.py"))
    names = [page.relative_to(CHECKOUT).as_posix() for page in PAGES]
    assert [name for name in names if doc_commands(name) and f'"{name}"' not in tests] == []


def test_the_readme_shows_the_real_note_diff_and_export(shop):
    blocks = dict(re.findall(r"(?ms)^```(markdown|diff|md)\n(.*?)^```", PAGES[0].read_text("utf-8")))
    assert blocks["markdown"] == shop.read(".agent-memory/2026-03-14.md")
    shop.run("init", "--agents")
    diff = shop.run("promote").stdout
    shop.run("apply")
    for name, real in (("diff", diff), ("md", shop.read("AGENTS.md"))):
        assert [line for line in blocks[name].splitlines() if line not in real.splitlines()] == []


@pytest.mark.parametrize("page", ["configuration.md", "routing.md"])
def test_the_settings_in_a_page_are_valid(shop, page):
    [settings] = re.findall(r"(?ms)^```yaml\n(.*?)^```", (CHECKOUT / "docs" / page).read_text("utf-8"))
    shop.write("memdraft.yaml", settings)
    assert shop.json("promote")["changes"]


def without_fences(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", without_fences(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"`[^`\n]+`", "", without_fences(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


def test_help_is_grouped_and_every_command_has_examples(repo):
    overview = repo.run("--help").stdout
    assert all(heading in overview for heading in ("Pipeline:", "Canon:", "Recall:", "Working memory:", "Examples:"))
    for name in COMMANDS.keys() - {"playbook"}:
        assert f"Examples:\n    memdraft {name}" in repo.run(name, "--help").stdout
    assert "Did you mean 'promote'?" in repo.run("promot", code=2).stderr


@pytest.mark.parametrize(
    ("words", "completion"), [("memdraft prom", "promote"), ("memdraft promote --dr", "--dry-run")]
)
def test_shell_completion(words, completion):
    env = {"_MEMDRAFT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert CliRunner().invoke(main, env=os.environ | env).stdout == f"plain,{completion}\n"
