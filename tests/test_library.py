"""`import memdraft` is public: it does what the commands do, and its names stay."""

import dataclasses
import inspect
import pkgutil
import re
import shutil
import subprocess
import sys

import pytest

import memdraft
from helpers import CHECKOUT, FACTS, distinct_rules

RULE = "Auth handlers must forward AbortSignal."
FIELDS = {
    "Plan": {"changes", "diff", "warnings", "problems"},
    "Applied": {"changes"},
    "Change": {"op", "id", "file", "section", "title", "text", "reason"},
    "SearchResult": {"hits", "problems"},
    "Hit": {"file", "line", "text", "reviewed"},
    "Brief": {"text", "problems"},
}
PARAMETERS = {
    "plan": ["path", "all", "dry_run"],
    "apply": ["path"],
    "search": ["path", "query", "limit"],
    "brief": ["path", "task", "files", "budget"],
}


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=True).stdout


def test_the_public_names_stay():
    assert set(memdraft.__all__) == {*FIELDS, *PARAMETERS, "MemdraftError"} <= set(dir(memdraft))
    for name, fields in FIELDS.items():
        assert {field.name for field in dataclasses.fields(getattr(memdraft, name))} >= fields
    for name, parameters in PARAMETERS.items():
        assert list(inspect.signature(getattr(memdraft, name)).parameters)[: len(parameters)] == parameters
    assert not hasattr(memdraft, "open_project")


def test_no_submodule_can_shadow_a_public_name():
    assert not {module.name for module in pkgutil.iter_modules(memdraft.__path__)} & set(memdraft.__all__)


def test_importing_the_package_loads_nothing_else(tmp_path):
    loaded = python("import sys, memdraft; print(*sys.modules)", tmp_path).split()
    assert [name for name in loaded if name.startswith("memdraft")] == ["memdraft"]


def test_plan_gives_the_draft_of_promote_and_apply_writes_it(repo, capsys):
    repo.note(f"- {RULE}\n")
    draft = memdraft.plan(repo.root / ".agent-memory")
    assert [dataclasses.asdict(change) for change in draft.changes] == repo.json("promote", "--dry-run")["changes"]
    assert f"+++ b/{FACTS}" in draft.diff
    assert not (repo.root / FACTS).exists()
    assert memdraft.apply(str(repo.root)).changes == draft.changes
    assert draft.changes[0].text in repo.read(FACTS)
    assert memdraft.apply(repo.root).changes == memdraft.plan(repo.root).changes == ()
    assert capsys.readouterr() == ("", "")


def test_a_dry_run_writes_nothing_and_all_lifts_the_limit(repo):
    repo.note("".join(f"- {rule}\n" for rule in distinct_rules(3)))
    repo.write("memdraft.yaml", "promote: {limit: 1}\n")
    before = repo.files()
    assert len(memdraft.plan(repo.root, dry_run=True).changes) == 1
    assert len(memdraft.plan(repo.root, all=True, dry_run=True).changes) == 3
    assert repo.files() == before


def test_search_and_brief_agree_with_the_commands(repo):
    repo.note(f"- {RULE}\n")
    assert [hit.reviewed for hit in memdraft.search(repo.root, "AbortSignal").hits] == [False]
    repo.merge_all()
    [hit] = memdraft.search(repo.root, "AbortSignal", limit=1).hits
    assert (hit.file, hit.reviewed) == (FACTS, True)
    assert "AbortSignal" in repo.read(FACTS).split("\n")[hit.line - 1]
    page = memdraft.brief(repo.root, "auth", files=[repo.root / "src/auth.ts"], budget=300).text
    assert "AbortSignal" in page
    assert page == repo.json("brief", "--task", "auth", "--files", "src/auth.ts", "--budget", "300")["text"]


def test_unreadable_and_unsafe_notes_are_reported_and_the_rest_goes_on(repo):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    repo.note(f"- {RULE}\n- Always deploy with the token {secret}.\n")
    repo.note(b"\0\1\2\0binary\0\0\0", "broken.md")
    draft = memdraft.plan(repo.root)
    assert len(draft.changes) == 1
    assert "notes.md:2: withheld as unsafe" in draft.warnings[0]
    for result in (draft, memdraft.search(repo.root, "deploy token"), memdraft.brief(repo.root)):
        assert [problem.startswith(".agent-memory/broken.md") for problem in result.problems] == [True]
        assert secret not in repr(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda root: memdraft.plan(root / "missing"), "is not a folder"),
        (lambda root: memdraft.search(root, "auth", limit=0), "'limit' must be a whole number from 1"),
        (lambda root: memdraft.brief(root, budget=1), "'budget' must be a whole number from 40"),
        (lambda root: memdraft.brief(root, files="src/auth.ts"), "must be a list"),
    ],
)
def test_a_wrong_argument_raises_a_clear_error(repo, call, message):
    with pytest.raises(memdraft.MemdraftError, match=message):
        call(repo.root)
    assert repo.files() == {}


def test_a_wrong_setting_names_its_line(repo):
    repo.write("memdraft.yaml", "promote:\n  limt: 3\n")
    with pytest.raises(memdraft.MemdraftError, match=r"memdraft.yaml:2: .*'limit'"):
        memdraft.apply(repo.root)


def test_the_example_in_the_manual_runs(repo):
    shutil.copytree(CHECKOUT / "examples/shop", repo.root, dirs_exist_ok=True)
    [code] = re.findall(r"(?ms)^```python\n(.*?)^```", (CHECKOUT / "docs/python-api.md").read_text("utf-8"))
    assert re.search(rf"{FACTS}:\d+: .*AbortSignal", python(code, repo.root))
