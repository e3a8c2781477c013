"""The caches change no byte of any result, and a run that has nothing new to do does not plan."""

import marshal
import os
import random
import re
import shutil
import subprocess
import sys

import pytest

from helpers import CHECKOUT, FACTS, LEDGER, MEMDRAFT, TODAY, Repo, distinct_rules
from memdraft import code_version
from memdraft.api import promote as planner
from memdraft.planning.wording import titles

CACHE = ".memdraft/cache"
LAST_RUN = f"{CACHE}/last-run"
CONVENTION = "---\nkind: convention\n---\n"
TOKEN = "ghp_" + "x7Qm2LpZ9vKc4RtY8wNb3HdF6sJg1AeU5oXi"
CLAIMS = [
    *distinct_rules(4),
    "Never edit `src/billing/tax.py` without running the rounding tests.",
    "Always load settings through `src/settings.py` before the first request.",
    "Use Redis for the session cache.",
    "Do not use Redis for the session cache.",
    "Until 2026-03-22, pin the queue client to version 4.",
    "The import crashed because the CSV had a BOM; decoding as `utf-8-sig` fixed it.",
    f"Deploy with the token {TOKEN} from the release job.",
    "CI is green.",
]
NOTES = [".agent-memory/a.md", ".agent-memory/deep/b.md", ".cursor/rules/c.mdc", "packages/api/.jules/bolt.md"]
SETTINGS = [
    "",
    "promote: {limit: 2}",
    "promote: {minConfidence: 0.1}",
    "memory: {exclude: ['**/deep/**']}",
    "export: {targets: [claude]}",
    "index: {knowledgeEntities: {enabled: true}}",
    "classify: {rules: [{name: redis, kind: status, text: Redis}]}",
]


@pytest.fixture
def plans(monkeypatch):
    """Gains an item each time that a draft is planned."""
    calls, real = [], planner.plan_promotion
    monkeypatch.setattr(planner, "plan_promotion", lambda *args, **kw: calls.append(1) or real(*args, **kw))
    return calls


class Team:
    """Changes one thing at a time in a repository."""

    def __init__(self, repo, chance):
        self.repo, self.chance, self.today = repo, chance, TODAY

    def write_or_delete(self, paths, content):
        path = self.chance.choice(paths)
        if (self.repo.root / path).exists() and self.chance.random() < 0.4:
            (self.repo.root / path).unlink()
        else:
            self.repo.write(path, content)

    def claims(self, most):
        return "".join(f"- {claim}\n" for claim in self.chance.sample(CLAIMS, self.chance.randint(1, most)))

    def note(self):
        self.write_or_delete(NOTES, self.claims(6))

    def new_note(self):
        self.repo.note(self.claims(3), f"{self.chance.randrange(1000)}.md")

    def doc(self):
        self.write_or_delete(["README.md", "docs/guide.md"], "# Guide\n\n" + self.claims(8))

    def cited_file(self):
        self.write_or_delete(["src/billing/tax.py", "src/settings.py", "lib/src/settings.py"], "RATE = 1\n")

    def ignore_rule(self):
        self.write_or_delete([".gitignore"], self.chance.choice(["docs/\n", "src/\n", "pack*/\n"]))

    def setting(self):
        self.repo.write("memdraft.yaml", self.chance.choice(SETTINGS))

    def day(self):
        self.today = self.chance.choice([TODAY, "2026-03-21", "2026-04-01"])

    def accept(self):
        self.repo.run("apply", today=self.today)

    def canon_or_ledger(self):
        path = self.chance.choice([FACTS, FACTS, LEDGER])
        if (self.repo.root / path).exists():
            entry = r"(?m)^- \[.*\n(?:  .*\n)*" if path == FACTS else r".*\n"
            pattern, new = self.chance.choice([(entry, ""), ("must call", "must not call")])
            self.repo.write(path, re.sub(pattern, new, self.repo.read(path), count=1))

    def commit(self):
        self.repo.commit(self.chance.choice(["Change", "Revert the last change"]))

    def saved_draft(self):
        self.write_or_delete([".memdraft/drafts/body.md", ".memdraft/drafts/draft.patch"], "Scribbles\n")

    def nothing(self):
        pass


STEPS = [name for name in vars(Team) if name[0] != "_" and name not in ("write_or_delete", "claims")]


@pytest.mark.parametrize("seed", range(4))
def test_cached_and_uncached_runs_give_the_same_bytes(repo, tmp_path, plans, seed):
    chance = random.Random(seed)
    team = Team(repo, chance)
    repo.note("".join(f"- {claim}\n" for claim in CLAIMS), "first.md")
    flags = [["--json"], ["--explain"], ["--all"], []][seed]
    for step in ["nothing", *chance.sample(STEPS * 2, len(STEPS) * 2)]:
        getattr(team, step)()
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        bare = Repo(shutil.copytree(repo.root, tmp_path / "copy/shop", ignore=shutil.ignore_patterns("cache")))
        arguments = [*flags, *chance.choices([[], ["--dry-run"], ["--all"]], [10, 1, 1])[0]]
        cached = repo.run("promote", *arguments, today=team.today)
        fresh = bare.run("promote", *arguments, today=team.today)
        assert (cached.stdout, cached.stderr) == (fresh.stdout, fresh.stderr), step
        assert repo.files(CACHE) == bare.files(CACHE), step
        assert not any(TOKEN.encode() in data for path, data in repo.files().items() if path.startswith(CACHE))
        if "--dry-run" not in arguments:
            plans.clear()
            assert repo.run("promote", *arguments, today=team.today).output == fresh.output and not plans, step


def test_an_edit_of_a_note_words_only_its_new_memory(repo, monkeypatch):
    rules = [f"- {rule}\n" for rule in distinct_rules(4)]
    repo.note(CONVENTION + "".join(rules[1:]), "rules.md")
    repo.run("promote")
    worded, real = [], titles._wording
    monkeypatch.setattr(titles, "_wording", lambda fact, *rest: worded.append(fact) or real(fact, *rest))
    repo.note(CONVENTION + "".join(rules), "rules.md")
    assert "Proposed 4 entries" in repo.run("promote").output
    assert worded == distinct_rules(1)


def test_a_second_run_does_not_import_the_planner_even_after_a_commit_of_code(repo):
    repo.note(f"{CONVENTION}{CLAIMS[5]}\n")
    repo.write("src/settings.py", "RATE = 1\n")
    repo.commit()
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    first = repo.spawn("promote", env=env, check=True)
    repo.write("src/settings.py", "RATE = 2\n")
    repo.commit()
    second = repo.spawn("promote", env=env, check=True)
    assert b"Proposed 1 entry" in second.stdout and second.stdout == first.stdout
    assert b"memdraft.planning" in first.stderr and b"memdraft.planning" not in second.stderr


def test_a_change_that_only_git_knows_of_is_seen(repo):
    repo.note(f"{CONVENTION}{CLAIMS[0]}\n")
    repo.write("docs/guide.md", f"{CLAIMS[0]}\n")
    assert "Already in the docs" in repo.run("promote").stdout
    repo.write(".git/info/exclude", "docs/\n")
    assert "Proposed 1 entry" in repo.run("promote").stdout


def test_a_new_note_that_git_ignores_is_seen(repo):
    repo.write(".gitignore", ".agent-memory/\n")
    repo.note(f"{CONVENTION}{CLAIMS[0]}\n")
    repo.note("Left by a tool.\n", "node_modules/readme.md")
    assert "Proposed 1 entry" in repo.run("promote").stdout
    repo.note(f"{CONVENTION}{CLAIMS[1]}\n", "new.md")
    assert "Proposed 2 entries" in repo.run("promote").stdout


def test_a_reused_run_still_fails_on_an_unreadable_note(repo, plans):
    repo.note(b"\x00\xff\x00\xfe\x01")
    first, second = repo.run("promote", code=1), repo.run("promote", code=1)
    assert "error: .agent-memory/notes.md" in second.stderr and first.output == second.output and len(plans) == 1


def test_a_dry_run_leaves_the_caches_as_they_are(repo):
    repo.note(f"- {CLAIMS[0]}\n")
    repo.run("promote")
    repo.note(f"- {CLAIMS[1]}\n", "new.md")
    before = repo.files()
    repo.run("promote", "--dry-run")
    assert repo.files() == before


def test_a_forged_result_is_not_believed(repo):
    repo.note(f"{CONVENTION}{CLAIMS[0]}\n")
    honest = repo.run("promote").stdout
    stored = (repo.root / LAST_RUN).read_bytes()
    questions, (*head, _, next_step) = marshal.loads(stored[32:])
    repo.write(LAST_RUN, stored[:32] + marshal.dumps((questions, (*head, "Forged", next_step))))
    assert repo.run("promote").stdout == honest


def test_the_stamp_differs_between_two_installs_with_the_same_paths_and_times(tmp_path, monkeypatch):
    monkeypatch.setattr(code_version, "PACKAGE", str(tmp_path))
    (file := tmp_path / "deep/module.py").parent.mkdir()
    file.touch()
    os.utime(file, (0, 0))
    first, arrived = code_version.code_stamp.__wrapped__(), file.stat().st_ctime_ns
    while file.stat().st_ctime_ns == arrived:
        os.utime(file, (0, 0))
    assert code_version.code_stamp.__wrapped__() != first


@pytest.mark.parametrize("path", [f"packages/{TOKEN}/index.js", f"docs/{TOKEN}.md", f".agent-memory/.{TOKEN}.md"])
def test_a_secret_in_a_name_that_the_run_asked_about_is_not_stored(repo, path):
    repo.note(f"{CONVENTION}{CLAIMS[0]}\n")
    repo.write(path, "Hello\n")
    repo.run("promote", code=(0, 1))
    assert not any(TOKEN.encode() in data for name, data in repo.files().items() if name.startswith(CACHE))


def test_the_planner_asks_only_the_tree_and_git():
    """Whatever else it looked at would not be recorded, and a stale plan could be reused."""
    outside = re.compile(
        r"\bos\.(?:environ|getenv|l?stat|scandir|listdir|walk|access|readlink|path\.(?:is[dfl]|l?exists|real|get))"
        r"|\.(?:exists|is_file|is_dir|is_symlink|l?stat|resolve|iterdir)\(\)|\.r?glob\(|(?<![\w.])open\("
        r"|(?<![A-Z)])\.read_(?:text|bytes)\(|\bsubprocess\b"
        r"|\b(?:WorkTree|Checkout|now|today|checked_out|default_branch)\((?!\?)"
    )
    packages = """api/promote*.py api/*_output.py api/memories.py reading/all_notes.py pull_request/body*.py
        canon classify export ingest markdown planning repository screen similarity""".split()
    code = CHECKOUT / "pipeline/memdraft"
    files = [file for name in packages for file in code.glob(name if "." in name else f"{name}/**/*.py")]
    looking = {file.relative_to(code).as_posix() for file in files if outside.search(file.read_text("utf-8"))}
    assert looking == {
        "canon/usage_log.py",  # It only appends, and `promote` never does.
        "export/okf.py",  # Only `export` writes a bundle.
        "ingest/json_candidates.py",  # It reads the installed schemas.
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_told_what_a_run_is_doing_and_a_pipe_is_not(repo):
    for number, rule in enumerate(distinct_rules(3)):
        repo.note(f"- {rule}\n", f"{number}.md")
    assert repo.spawn("promote", "--dry-run").stderr == b""
    screen, terminal = os.openpty()
    subprocess.run([*MEMDRAFT, "promote"], cwd=repo.root, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = [line.strip() for line in os.read(screen, 4096).decode().split("\r") if line]
    os.close(terminal)
    os.close(screen)
    reading = ["Reading notes: 1 of 3", "Reading notes: 2 of 3"]
    assert shown == ["Planning the draft...", *reading, "Planning the draft...", ""]
