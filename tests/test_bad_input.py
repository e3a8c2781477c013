"""Hostile input gives a result or a clear refusal. The large cases run in a process capped in memory and CPU time."""

import os
import signal
import subprocess
import sys

import pytest

from helpers import FACTS, LEDGER, MEMDRAFT, distinct_rules

AUTH = "Auth handlers must forward AbortSignal."
SIZE = 4 * 1024 * 1024
CONFLICT = "<<<<<<< HEAD\n- one\n=======\n- other\n>>>>>>> branch\n"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
LARGE = {
    "one line": "word " * (SIZE // 5),
    "one word": "x" * SIZE,
    "brackets": "[" * SIZE,
    "stars": "*" * SIZE,
    "backticks": "`" * SIZE,
    "spaces": "a" + " " * (SIZE - 2) + "b",
    "quotes": ">" * SIZE,
    "hashes": "# " + "# " * (SIZE // 2 - 1),
    "pipes": "|" * (SIZE // 4) + "\n" + "|-" * (SIZE // 4) + "\n",
    "comments": "<!--" * (SIZE // 4),
    "tags": "<a> " * (SIZE // 4 - 1) + "x",
    "short lines": "- a\n" * (SIZE // 4),
    "nested lists": "- " * 5000 + "deep\n",
    "indented lists": "".join("\t" * (n // 2) + "  " * (n % 2) + "- x\n" for n in range(4000)),
    "aliases": f"---\n{ALIASES}globs: *a29\n---\nText.\n",
    "nested front matter": "---\ntitle: " + "[" * (SIZE - 30) + "\n---\nText.\n",
}
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits, pipes or file names")


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (1024**3, 1024**3))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@posix
@pytest.mark.parametrize("name", LARGE)
def test_large_input(repo, name):
    repo.note(LARGE[name].encode(), "bad.md")
    repo.note(f"- {AUTH}\n")
    done = repo.spawn("promote", preexec_fn=cap, text=True)
    assert AUTH[:-1] in done.stdout, done.stderr[-300:]
    assert done.returncode == 0 or "error: .agent-memory/bad.md" in done.stderr


@posix
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda folder: (folder / "x.md").write_bytes(b"\x89PNG" + bytes(range(256))), "x.md: this is a binary file"),
        (lambda folder: os.mkfifo(folder / "x.md"), "x.md: this is not a regular file"),
        (lambda folder: os.symlink("x.md", folder / "x.md"), "x.md: cannot be read"),
        (lambda folder: os.symlink("gone.md", folder / "x.md"), "x.md: this link leads nowhere"),
        (lambda folder: (folder / "a\nb.md").touch(), "a\\nb.md: the file's name"),
        (lambda folder: (folder / os.fsdecode(b"\xff.md")).touch(), "\\udcff.md: the file's name"),
        (lambda folder: (folder / "x.md").write_text("Text\n" + CONFLICT), "x.md:2: a merge conflict"),
    ],
)
def test_an_unreadable_note_is_named_and_the_rest_goes_on(repo, make, message):
    make(repo.note(f"- {AUTH}\n").parent)
    result = repo.run("promote", code=1)
    assert message in result.stderr
    assert "Proposed 1 entry" in result.stdout


@posix
def test_a_loop_of_folders_is_read_once(repo):
    folder = repo.note(f"- {AUTH}\n").parent
    os.symlink(".", folder / "self")
    os.symlink("..", folder / "up")
    repo.write("README.md", "- Not a note.\n")
    assert repo.json("ingest")["count"] == 1


@pytest.mark.parametrize(("path", "code"), [(FACTS, 1), (LEDGER, 1), ("memdraft.yaml", 2)])
def test_conflict_markers_stop_the_run_and_nothing_is_written(repo, path, code):
    repo.note(f"- {AUTH}\n")
    repo.write(path, CONFLICT)
    assert f"{path}:1: a merge conflict" in repo.run("promote", code=code).stderr
    assert not (repo.root / ".memdraft/drafts").exists()


@pytest.mark.parametrize("text", [ALIASES, "[" * 100_000])
def test_a_configuration_that_would_explode_is_refused(repo, text):
    repo.write("memdraft.yaml", text)
    assert "this is not valid YAML" in repo.run("promote", code=2).stderr


def test_a_rule_that_backtracks_is_stopped(repo):
    repo.write("memdraft.yaml", "classify: {rules: [{name: slow, kind: trap, text: '^(a|aa|a?)+\\1$'}]}")
    repo.note("a" * 200 + "!")
    assert "the rule 'slow' has a pattern that backtracks" in repo.run("promote", code=2).stderr


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"Auth", b"Evil")]
)
def test_a_corrupt_cache_is_ignored(repo, damage):
    repo.note(f"- {AUTH}\n")
    expected = repo.json("promote")
    [file] = (repo.root / ".memdraft/cache/notes").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert repo.json("promote") == expected


def test_the_cache_follows_notes_and_rules(repo):
    note = repo.note(f"- {AUTH}\n")
    repo.run("promote")
    repo.write("memdraft.yaml", "classify: {rules: [{name: all, kind: risk}]}")
    assert repo.json("promote")["classifications"][0]["kind"] == "risk"
    repo.note("- Another thing.\n")
    assert repo.json("promote")["changes"][0]["title"] == "Another thing"
    note.unlink()
    repo.run("promote")
    assert list((repo.root / ".memdraft/cache/notes").iterdir()) == []


@pytest.mark.parametrize(
    "parts",
    [
        '"changes": [{"op": "add"}]',
        '"changes": ["add"], "answers": []',
        '"changes": [], "answers": [{"id": "a", "state": "merged"}]',
        '"changes": [], "answers": [{"id": "a", "state": "proposed", "pr": "7"}]',
    ],
)
def test_a_damaged_draft_is_refused(repo, parts):
    repo.write(".memdraft/drafts/draft.json", f'{{"date": "2026-01-01", {parts}}}')
    assert "the draft is damaged" in repo.run("apply", code=1).stderr
    assert not (repo.root / LEDGER).exists()


@pytest.mark.parametrize("link", ["workspace", "workspace/memory", ".memdraft", ".memdraft/drafts"])
@pytest.mark.parametrize("into_git", [False, True])
def test_no_link_leads_a_write_out_or_into_git(repo, tmp_path, link, into_git):
    target = repo.root / ".git/trap" if into_git else tmp_path / "outside"
    target.mkdir()
    repo.note(f"- {AUTH}\n")
    (repo.root / link).parent.mkdir(exist_ok=True)
    os.symlink(target, repo.root / link)
    assert "out of the repository" in repo.run("promote", code=1).stderr
    repo.run("apply", code=(0, 1))
    assert list(target.iterdir()) == []


@posix
def test_a_closed_pipe_ends_quietly(repo):
    repo.note("".join(f"- {rule}\n" for rule in distinct_rules(20)))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MEMDRAFT, "promote"], cwd=repo.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
def test_ctrl_c_ends_quietly(repo):
    os.mkfifo(repo.root / "input")
    process = subprocess.Popen([*MEMDRAFT, "classify", "--from", "input"], cwd=repo.root, stderr=subprocess.PIPE)
    with open(repo.root / "input", "w"):
        process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)
