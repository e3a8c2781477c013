"""Test what a real team's repository brings: other bases and hosts, bots, strangers, hooks and bad days."""

import os
import shutil

import pytest

from helpers import FACTS, LEDGER
from memdraft import git
from memdraft.forge.remote_url import address_of
from stand_in import BOT, BRANCH, PERSON, hub, names, without  # noqa: F401

# ruff: noqa: F811


def opened(hub, *added, **files):
    hub.push(*added, **files)
    assert hub.run()["pr"]["action"] == "created"


def change_base(hub):
    """Make `develop` the base. It and `main` each hold code that the other lacks."""
    hub.dev.git("checkout", "-q", "-b", "develop", "HEAD~")
    hub.dev.write("develop.py", "")
    hub.dev.commit()
    hub.dev.git("push", "-q", "origin", "develop")
    hub.dev.git("checkout", "-q", "main")
    hub.push(memdraft="pr:\n  base: develop\n")


def opened_on_main(hub):
    hub.push("ash", "birch")
    hub.dev.write("main.py", "")
    opened(hub)


def diff_of_request(hub):
    return hub.bare.git("diff", "--name-only", f"{hub.open['baseRefName']}...{BRANCH}").split()


@pytest.mark.parametrize("trailer", [True, False])
def test_a_request_follows_its_base(hub, trailer):
    opened_on_main(hub)
    if not trailer:  # As version 0.1 wrote it.
        message = hub.bare.git("log", "-1", "--format=%B", BRANCH).replace("Memdraft-Base", "Other")
        commit = hub.bare.git("commit-tree", f"{BRANCH}^{{tree}}", "-p", f"{BRANCH}~", "-m", message)
        hub.bare.git("update-ref", f"refs/heads/{BRANCH}", commit)
    hub.untick("ash")
    change_base(hub)
    assert "moves from 'main' to 'develop'" in hub.clone("--depth=1").run("promote", "--pr").stderr
    assert hub.open["baseRefName"] == "develop" and diff_of_request(hub) == [LEDGER, FACTS]
    assert hub.offered() == {"birch"} and hub.run()["pr"]["action"] == "unchanged"


def test_a_persons_commit_stops_a_change_of_base_until_it_is_moved(hub):
    opened_on_main(hub)
    hub.review("mine.txt", lambda _: "mine\n")
    change_base(hub)
    tip = hub.tip()
    error = hub.clone("--depth=1").run("promote", "--pr", code=1).stderr
    assert (hub.tip(), hub.open["baseRefName"]) == (tip, "main")
    reviewer = hub.clone("-b", BRANCH)
    reviewer.git(*error.split("`")[1].split()[1:])
    reviewer.git("push", "--force")
    hub.run()
    assert hub.open["baseRefName"] == "develop" and diff_of_request(hub) == [LEDGER, "mine.txt", FACTS]


def test_an_accepted_request_is_not_moved(hub):
    opened_on_main(hub)
    hub.give_review("APPROVED")
    change_base(hub)
    assert "is approved for 'main'" in hub.dev.run("promote", "--pr", code=1).stderr


def test_a_commit_taken_out_of_the_base_does_not_return_through_the_branch(hub):
    opened_on_main(hub)
    hub.dev.git("reset", "-q", "--hard", "HEAD~")
    hub.dev.git("push", "-q", "--force", "origin", "main")
    hub.run()
    assert diff_of_request(hub) == [LEDGER, FACTS]


def test_a_base_merged_into_the_branch_is_not_another_base(hub):
    opened(hub, "ash")
    hub.merge()
    hub.review("late.txt", lambda _: "late\n")
    hub.push("birch")
    hub.failure = "HTTP 401: Bad credentials"
    hub.dev.run("promote", "--pr", code=1)
    hub.failure = ""
    hub.run()
    assert hub.offered() == {"birch"} and diff_of_request(hub) == [LEDGER, "late.txt", FACTS]


@pytest.mark.parametrize("branch", ["kept", "deleted", "lost"])
def test_a_bots_close_rejects_only_what_people_had(hub, branch):
    opened(hub, "ash", "birch", "cedar", "elm", memdraft="promote:\n  limit: 3\n")
    hub.review(FACTS, without("ash"))
    hub.run()
    hub.review(FACTS, lambda text: text.replace("`cedar_run()`", "`cedar_run()` twice"))
    hub.untick("birch")
    hub.close(by=BOT, delete=branch == "deleted")
    if branch == "lost":
        hub.lose_branch()
    assert hub.run()["pr"]["number"] == 2
    assert hub.offered() == names(hub.show()) == {"cedar", "elm"}
    assert ("twice" in hub.show()) == (branch != "lost")
    assert hub.run("--all")["pr"]["action"] == "unchanged"


@pytest.mark.parametrize(
    ("closer", "action"),
    [(PERSON, "none"), (None, "none"), ({"__typename": "User", "login": "triage-robot"}, "created")],
)
def test_who_is_a_bot(hub, closer, action):
    opened(hub, "ash")
    hub.close(by=closer)
    assert hub.run()["pr"]["action"] == action


def test_a_request_that_people_emptied_holds_the_queue_though_a_bot_closed_it(hub):
    opened(hub, "ash", "birch", memdraft="promote:\n  limit: 1\n")
    hub.untick("ash")
    assert [hub.run()["pr"]["action"] for _ in range(2)] == ["closed", "none"]


@pytest.mark.parametrize(
    ("reviews", "decision", "grows"),
    [
        ([("APPROVED", False)], "", True),
        ([("APPROVED", False), ("CHANGES_REQUESTED", True)], "", True),
        ([("APPROVED", True), ("CHANGES_REQUESTED", True)], "", True),
        ([("APPROVED", True)], "CHANGES_REQUESTED", True),
        ([("APPROVED", True), ("CHANGES_REQUESTED", False)], "", False),
        ([("APPROVED", True)], "REVIEW_REQUIRED", False),
    ],
)
def test_only_the_reviews_of_writers_count(hub, reviews, decision, grows):
    opened(hub, "ash")
    for state, writer in reviews:
        hub.give_review(state, writer)
    hub.open["reviewDecision"] = decision
    hub.push("birch")
    hub.run()
    assert ("birch" in hub.offered()) == grows


def test_a_host_that_refuses_the_extra_queries(hub, monkeypatch):
    def refuse(*_):
        raise ValueError("Field 'timelineItems' doesn't exist")

    opened(hub, "ash")
    monkeypatch.setattr(hub, "graphql", refuse)
    hub.give_review("APPROVED", association="OWNER")
    hub.push("birch")
    hub.run()
    assert hub.offered() == {"ash"}
    hub.close(by=BOT)
    assert "does not say who closed #1" in hub.dev.run("promote", "--pr", "--all").stderr
    assert hub.offered() == {"birch"}


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("git@github.com:o/r.git", "github.com/o/r"),
        ("ssh://git@ssh.github.com:443/o/r", "github.com/o/r"),
        ("git@work:o/r.js", "github.com/o/r.js"),
        ("github.work:o/r.git", "github.com/o/r"),
        ("ssh://git@github.com-me/o/r.git", "github.com/o/r"),
        ("gh:o/r", "github.com/o/r"),
        ("git@me.github:o/r", "github.com/o/r"),
        ("ssh+git://git@github.com/o/r", "github.com/o/r"),
        ("git@corp:o/r", "git.example.com/o/r"),
        ("git@git.example.org:o/r", "git.example.org/o/r"),
        ("git@unknown:o/r", "unknown/o/r"),
        ("http://work:3000/o/r.git", "work/o/r"),
        ("https://x:y@git.example.com/o/r/", "git.example.com/o/r"),
        ("file:///o/r", ""),
        ("C:o/r", ""),
    ],
)
def test_the_host_comes_from_the_remote_and_ssh(repo, url, address):
    if not shutil.which("ssh"):
        pytest.skip("ssh is not installed")
    hosts = {"work github.work github.com-me": "github.com", "corp": "git.example.com", "*.org": "192.0.2.1"}
    settings = repo.write("ssh_config", "".join(f"Host {alias}\nHostName {host}\n" for alias, host in hosts.items()))
    repo.git("config", "core.sshCommand", f"ssh -F '{settings}'")
    repo.git("config", "url.https://github.com/.insteadOf", "gh:")
    repo.git("config", "url.git@github.com:.insteadOf", "git@me.github:")
    assert address_of(url, repo.root) == address


@pytest.mark.parametrize(
    "url",
    [
        "http://gitea:3000/acme/shop.git",
        "https://gitlab.com/acme/shop.git",
        "https://git.example/a/b/shop.git",
        "http://git.example:3000/acme/shop.git",
        "https://gitlab.corp.example/acme/shop.git",
    ],
)
def test_gh_is_not_aimed_at_a_guess(hub, url, monkeypatch):
    """git is sent to the test's own remote, and gh is the stand-in."""
    hub.push("ash")
    hub.dev.git("remote", "set-url", "origin", url)
    hub.dev.git("config", f"url.{hub.bare.root.as_uri()}.insteadOf", url)
    assert "pr.forge: git" in hub.dev.run("promote", "--pr", code=1).stderr and not hub.tip()
    monkeypatch.setenv("GH_REPO", "acme/shop")
    assert hub.dev.json("promote", "--pr")["pr"]["action"] == "created"


def test_the_commit_is_signed_if_the_clone_signs(hub, tmp_path):
    signer = "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho signature\n"
    hub.push("ash")
    hub.dev.git("config", "commit.gpgsign", "yes")
    hub.dev.git("config", "gpg.program", "false")
    assert "sign" in hub.dev.run("promote", "--pr", code=1).stderr and not hub.tip()
    program = hub.dev.write(".git/signer", signer)
    program.chmod(0o755)
    hub.dev.git("config", "gpg.program", str(program))
    hub.dev.run("promote", "--pr")
    assert "\ngpgsig signature" in hub.bare.git("cat-file", "commit", BRANCH)


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "GBK"])
def test_a_clones_own_encoding_does_not_reach_the_branch(hub, encoding):
    hub.dev.git("config", "i18n.commitEncoding", encoding)
    hub.dev.git("config", "i18n.logOutputEncoding", "UTF-16")
    hub.push("größe")
    assert [hub.dev.json("promote", "--pr")["pr"]["action"] for _ in "ab"] == ["created", "unchanged"]
    assert "\nencoding " not in hub.bare.git("cat-file", "commit", BRANCH)


@pytest.mark.parametrize("settings", ["", "pr:\n  forge: git\n"])
def test_peoples_own_branch_is_not_taken_over(hub, settings):
    hub.push("ash", memdraft=settings)
    other = hub.clone()
    other.write("feature.py", "")
    other.commit()
    other.git("push", "-q", "origin", f"HEAD:refs/heads/{BRANCH}")
    tip = hub.tip()
    assert "Set pr.branch to an unused name" in hub.dev.run("promote", "--pr", code=2).stderr
    assert hub.tip() == tip and not hub.open


def test_the_body_names_each_step(hub):
    hub.dev.note("- The staging password is Gl4cier!Pond\n")
    opened(hub, "ash")
    assert "mark a draft ready" in hub.open["body"] and "`memdraft check` names each unsafe line" in hub.open["body"]


@pytest.mark.parametrize("hook", ["pre-push", "reference-transaction", "post-index-change"])
def test_a_hook_does_not_touch_the_working_tree(hub, hook):
    hub.push("ash")
    hub.dev.write(f".git/hooks/{hook}", "#!/bin/sh\necho formatted > README.md\n").chmod(0o755)
    hub.dev.run("promote", "--pr")
    assert hub.tip() and "formatted" not in hub.dev.read("README.md")


def wrap_git(hub, monkeypatch, script):
    """Put a git on PATH that runs a script before the real one. `$name` is the subcommand."""
    subcommand = 'for name; do case "$name" in -c|*=*) ;; *) break ;; esac; done'
    wrapper = hub.dev.write(".git/bin/git", f'#!/bin/sh\n{subcommand}\n{script}\nexec "{shutil.which("git")}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")


def test_an_old_git_is_told_the_version_needed(hub, monkeypatch):
    wrap_git(hub, monkeypatch, '[ "$name" = version ] && echo "git version 2.28.0.windows.1" && exit')
    assert "need git 2.29 or later, and this is 2.28" in hub.dev.run("promote", "--pr", code=1).stderr


@pytest.mark.parametrize("command", ["ls-remote", "push"])
def test_git_tries_again_after_a_server_fault(hub, monkeypatch, command):
    monkeypatch.setattr(git, "RETRY_PAUSES", (0, 0))
    hub.push("ash")
    fault = "echo 'The requested URL returned error: 502' >&2 && exit 128"
    wrap_git(hub, monkeypatch, f'[ "$name" = {command} ] && mkdir .git/failed 2>/dev/null && {fault}')
    assert hub.dev.json("promote", "--pr")["pr"]["pushed"] and (hub.dev.root / ".git/failed").exists()


@pytest.mark.parametrize("command", ["list", "create"])
def test_gh_tries_again_after_a_server_fault(hub, monkeypatch, command):
    """The server does the work each time, and only its answer is lost."""
    monkeypatch.setattr(git, "RETRY_PAUSES", (0, 0))
    faults, gh = [1, 2], hub.gh

    def flaky(words, body):
        output = gh(words, body)
        if words[2] == command and faults and faults.pop():
            raise ValueError("HTTP 502: Bad Gateway")
        return output

    monkeypatch.setattr(hub, "gh", flaky)
    hub.push("ash")
    assert hub.run()["pr"]["number"] == 1 and len(faults) < 2 and len(hub.pulls) == 1


def test_a_server_that_stays_down_is_not_blamed_on_the_token(hub, monkeypatch):
    monkeypatch.setattr(git, "RETRY_PAUSES", (0, 0))
    hub.push("ash")
    hub.failure = "HTTP 503: Service Unavailable"
    error = hub.dev.run("promote", "--pr", code=1).stderr
    assert "run again later" in error and "gh auth" not in error
