"""A process that dies at any write loses nothing, and running it again finishes the job."""

import builtins
import errno
import itertools
import os
import shutil

import pytest

from helpers import FACTS, FAILURES, Repo
from memdraft.canon.archive import unarchived
from memdraft.canon.store import Canon
from memdraft.project import open_project
from upkeep import ARCHIVE, CENTS, RUNBOOK, note, stock, stock_notes

DERIVED = (".memdraft/cache", ".memdraft/drafts")
KILLED = 9


def first_draft(repo):
    stock_notes(repo)
    repo.run("promote", "--all")


def replacing_draft(repo):
    stock(repo).note(repo.read(".agent-memory/release.md").replace("Push.", "Push the tag."), "release.md")
    note(
        repo, "failure", "**The migration locked orders** — Before a migration, check its row locks.", name="failed.md"
    )
    assert [change["op"] for change in repo.json("promote", "--all")["changes"]] == ["replace", "replace"]


def retired(repo):
    stock(repo).run("retire", "--title", CENTS, "--apply")


JOBS = {
    "apply": (first_draft, ["apply"]),
    "apply replacements": (replacing_draft, ["apply"]),
    "retire": (stock, ["retire", "--file", FAILURES, "--title", "The migration locked orders", "--apply"]),
    "retire a page": (stock, ["retire", "--file", RUNBOOK, "--apply"]),
    "move": (stock, ["move", "--title", CENTS, "--to-file", FAILURES, "--to-section", "Money", "--apply"]),
    "move within a file": (
        stock,
        ["move", "--section", "Conventions", "--title", CENTS, "--to-section", "X", "--apply"],
    ),
    "move a page": (stock, ["move", "--file", RUNBOOK, "--to-file", RUNBOOK.replace("cut-", ""), "--apply"]),
    "restore": (retired, ["restore", "--title", CENTS, "--apply"]),
}


def die_at(step):
    """Exit with no clean-up at the step-th change to the disk. A file that is being written is left half done."""
    steps, real_open = itertools.count(), builtins.open

    def fatal(function):
        return lambda *args, **options: os._exit(KILLED) if next(steps) == step else function(*args, **options)

    def opened(path, mode="r", *args, **options):
        file = real_open(path, mode, *args, **options)
        if mode[0] in "wx" and next(steps) == step:
            os.write(file.fileno(), b"- half an ent")
            os._exit(KILLED)
        return file

    builtins.open = opened
    for name in ("replace", "unlink", "rmdir", "fsync"):
        setattr(os, name, fatal(getattr(os, name)))


def run_until_killed(repo, arguments, step):
    if not (child := os.fork()):
        try:
            die_at(step)
            repo.run(*arguments)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def texts(repo):
    project = open_project(repo.root)
    canon = Canon(project.tree, project.config)
    return {entry.visible for entry in (*canon.entries, *map(unarchived, canon.archived))}


def copy(repo, name):
    return Repo(
        shutil.copytree(repo.root, repo.root.with_name(name), ignore=shutil.ignore_patterns("hooks", "objects"))
    )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("job", JOBS)
def test_killed_at_every_write(repo, job):
    prepare, arguments = JOBS[job]
    prepare(repo)
    whole = copy(repo, "whole")
    whole.run(*arguments)
    before, after, states = repo.files(*DERIVED), whole.files(*DERIVED), set()
    for step in itertools.count():
        victim = copy(repo, f"killed-{step}")
        if (code := run_until_killed(victim, arguments, step)) == 0:
            break
        assert code == KILLED
        left = victim.files(*DERIVED)
        states.add(tuple(sorted(left.items())))
        assert all(data in (before.get(path), after.get(path)) for path, data in left.items())
        assert texts(victim) >= texts(repo)
        victim.run(*arguments)
        assert victim.files(*DERIVED) == after
    assert len(states) >= sum(before.get(path) != after.get(path) for path in {*before, *after}) > 2


@pytest.mark.parametrize("job", ["apply", "retire", "move"])
def test_a_full_disk_changes_nothing(repo, job, monkeypatch):
    prepare, arguments = JOBS[job]
    prepare(repo)
    before, syncs = repo.files(), itertools.count()

    def fsync(_):
        if next(syncs) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    message = repo.run(*arguments, code=1).stderr
    assert "workspace/" in message and "cannot be written (No space left on device). Free some space" in message
    assert repo.files() == before
    repo.run(*arguments)
    assert repo.files() != before


def test_a_read_only_file_changes_nothing(repo):
    (stock(repo).root / FACTS).chmod(0o444)
    before = repo.files()
    message = repo.run("retire", "--title", CENTS, "--apply", code=1).stderr
    assert f"{FACTS}: cannot be written (the file is read-only). Make it writable" in message
    assert repo.files() == before and ARCHIVE not in before


def test_an_ignore_file_left_empty_is_mended(repo):
    stock(repo).write(".memdraft/cache/.gitignore", "")
    repo.run("retire", "--title", CENTS, "--apply")
    assert ".memdraft/cache" not in repo.git("status", "--porcelain")
