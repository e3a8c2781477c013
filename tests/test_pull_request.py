"""Test what each action of a reviewer does to the pull request, on a real bare remote."""

import re

import pytest

from helpers import FACTS, FAILURES, LEDGER
from stand_in import BRANCH, Hub, hub, names, note, rule, without  # noqa: F401

# ruff: noqa: F811
LIMIT_TWO = "promote:\n  limit: 2\n"


def opened(hub, *added, **files):
    hub.push(*added, **files)
    assert hub.run()["pr"]["action"] == "created"


def assert_at_rest(hub):
    """With nothing new nothing is pushed or edited, on a later day too."""
    before = hub.tip(), hub.rows()
    assert hub.run(today="2026-09-01")["pr"]["action"] in ("unchanged", "none")
    assert (hub.tip(), hub.rows()) == before


def test_a_dirty_checkout_is_left_as_it_was(hub):
    hub.push("ash")
    dev = hub.dev
    dev.write("README.md", "stashed\n")
    dev.git("stash")
    dev.write("README.md", "staged\n")
    dev.git("add", "README.md")
    dev.note(note(rule("unsaved")), "ash.md")

    def state():
        return (
            dev.files(".memdraft"),
            dev.git("for-each-ref", "refs/heads", "refs/stash"),
            (dev.root / ".git/index").read_bytes(),
        )

    before = state()
    result = dev.json("promote", "--pr")
    assert state() == before
    assert (result["pr"]["number"], hub.open["isDraft"], names(hub.show())) == (1, True, {"ash"})
    assert [row["outcome"] for row in result["classifications"]] == ["proposed"]
    assert f"blob/{hub.tip('main')}/.agent-memory/ash.md?plain=1#L4)" in hub.open["body"]
    hub.dev.git("reset", "-q", "--hard")
    hub.push()
    assert_at_rest(hub)


@pytest.mark.parametrize("depth", [(), ("--depth=1",)])
def test_a_dry_run_changes_nothing_anywhere(hub, depth):
    opened(hub, "ash")
    hub.push("birch")
    laptop = hub.clone(*depth)
    hub.push()

    def state():
        return {path: path.read_bytes() for path in laptop.root.rglob("*") if path.is_file()}, hub.rows()

    before = state()
    output = laptop.run("promote", "--pr", "--dry-run").stdout
    assert not laptop.run("reopen").stderr and state() == before
    assert "+- [guideline] **Module `birch_part`" in output and "- [x] **Module `birch_part`" in output
    assert f"--force-with-lease=refs/heads/{BRANCH}:{hub.tip()}" in output and "gh api -X PATCH" in output


def test_a_dry_run_has_the_settings_of_the_clone(hub):
    """actions/checkout keeps its credentials behind such an include."""
    opened(hub, "ash")
    hub.push("birch")
    clone = hub.clone("--depth=1")
    clone.write("extra", f'[url "{hub.bare.root.as_uri()}"]\ninsteadOf = file:///nowhere\n')
    clone.git("remote", "set-url", "origin", "file:///nowhere")
    clone.git("config", f"includeIf.gitdir:{clone.root.as_posix()}/.git.path", "../extra")
    assert clone.json("promote", "--pr", "--dry-run")["pr"]["action"] == "updated"


def test_an_edit_and_a_move_survive(hub):
    opened(hub, "ash", "birch")
    hub.review(FACTS, lambda text: text.replace("`ash_run()`", "`ash_run()` in production"))
    entry = re.search(r"(?m)^- .*birch.*\n.*\n", hub.show())[0]
    hub.review(FAILURES, lambda _: f"# Failures\n\n## Mine\n\n{entry}")
    hub.review(FACTS, without("birch"))
    (hub.dev.root / ".agent-memory/ash.md").unlink()
    hub.push("cedar")
    hub.run()
    assert names(hub.show()) == {"ash", "cedar"} and "in production" in hub.show()
    assert hub.show(FAILURES) == f"# Failures\n\n## Mine\n\n{entry}"
    assert hub.offered() == {"ash", "birch", "cedar"}
    assert_at_rest(hub)


@pytest.mark.parametrize("how", ["untick", "delete", "text only", "amend"])
def test_a_no_sticks_and_frees_no_slot(hub, how):
    opened(hub, "ash", "birch", "cedar", memdraft=LIMIT_TWO)
    if how == "untick":
        hub.untick("ash")
    elif how == "text only":
        hub.review(FACTS, lambda text: re.sub(r"(?m)^- .*ash_part.*\n", "", text))
    else:
        hub.review(FACTS, without("ash"), *(("--amend", "--no-edit") if how == "amend" else ()))
    assert len(hub.run()["pr"]["refused"]) == 1
    assert hub.offered() == {"birch"} and "ash" not in hub.show()
    assert_at_rest(hub)
    hub.merge()
    hub.run()
    assert hub.offered() == {"cedar"}


@pytest.mark.parametrize("how", ["squash", "rebase", "merge"])
def test_a_merge_brings_the_queue_and_a_later_deletion_sticks(hub, how):
    opened(hub, "ash", "birch", "cedar", memdraft=LIMIT_TWO)
    hub.review(FACTS, without("birch"))
    hub.merge(how, delete=how == "rebase")
    hub.dev.write(FACTS, without("ash")(hub.dev.read(FACTS)))
    hub.push()
    hub.run()
    assert (hub.open["number"], hub.offered(), names(hub.show())) == (2, {"cedar"}, {"cedar"})


def test_a_rebase_merge_loses_nothing_that_came_after_a_persons_commit(hub):
    opened(hub, "ash", "birch")
    hub.review("mine.txt", lambda _: "mine\n")
    hub.untick("ash")
    hub.push("cedar")
    hub.run()
    assert_at_rest(hub)
    hub.merge("rebase")
    assert names(hub.show(ref="main")) == {"birch", "cedar"} and hub.show("mine.txt", "main") == "mine\n"
    assert hub.run("--all")["pr"]["action"] == "none"


@pytest.mark.parametrize("then", ["run", "merge", "close"])
def test_a_box_that_lost_its_comment_still_says_no(hub, then):
    opened(hub, "ash", "birch")
    hub.untick("ash")
    hub.strip_comments()
    hub.open["body"] += "- [ ] Ask the team\n"
    if then != "run":
        getattr(hub, then)()
        hub.lose_branch()
    hub.push("cedar")
    assert not hub.clone("--depth=1").run("promote", "--pr", "--all").stderr
    assert names(hub.show()) == ({"cedar"} if then == "close" else {"birch", "cedar"})


def test_boxes_with_one_title_and_no_comment_are_told_apart_or_reported(hub):
    hub.dev.note(note(f"**Setup** — {rule('ash')}", f"**Setup** — {rule('birch')}", f"**Setup** — {rule('elm')}"))
    opened(hub)
    hub.untick("ash")
    hub.strip_comments()
    hub.run()
    assert hub.offered() == {"birch", "elm"}
    hub.open["body"] = re.sub(r"\[x\].*birch.*", "[ ] **Setup**", hub.open["body"].replace("memdraft:add", ""))
    assert "fits no one entry" in hub.clone().run("promote", "--pr").stderr and hub.offered() == {"birch", "elm"}


def test_a_closed_request_whose_branch_is_lost_keeps_every_no(hub):
    opened(hub, "ash", "birch")
    hub.untick("ash")
    hub.run()
    hub.close()
    hub.lose_branch()
    hub.dev.note(note(rule("birch").replace("must call", "must always call")), "birch.md")
    hub.push("cedar")
    hub.run("--all")
    assert hub.offered() == {"cedar"}


def test_a_reopened_memory_can_be_closed_again_with_its_branch_lost(hub):
    opened(hub, "ash")
    hub.close()
    hub.dev.run("reopen", "module-ash")
    opened(hub)
    hub.close()
    hub.lose_branch()
    assert_at_rest(hub)


def test_a_closed_request_whose_head_is_reported_late(hub):
    opened(hub, "ash")
    first = hub.tip()
    hub.push("birch")
    hub.run()
    hub.open.update(state="CLOSED", headRefOid=first)
    assert_at_rest(hub)


def test_a_closed_request_holds_the_queue_without_its_marker(hub):
    opened(hub, "ash", "birch", "cedar", memdraft=LIMIT_TWO)
    hub.open["body"] = "No, thanks."
    hub.close()
    assert_at_rest(hub)


def test_a_scoped_rule_is_not_withdrawn_while_its_note_stands(hub):
    hub.dev.write(".cursor/rules/sql.mdc", f"---\nglobs: '*.sql'\nkind: convention\n---\n- {rule('ash')}\n")
    opened(hub)
    assert hub.run()["pr"]["withdrawn"] == [] and hub.open["body"].endswith(" · applies to `./*.sql`\n")
    assert_at_rest(hub)


def test_other_commits_are_kept_even_after_the_merge(hub):
    opened(hub, "ash")
    hub.review("README.md", lambda text: text.replace("one", "ONE"))
    theirs = hub.tip()
    hub.dev.write("README.md", "one\ntwo\nthree\nfour\nFIVE\n")
    hub.push("birch")
    hub.run()
    hub.bare.git("merge-base", "--is-ancestor", theirs, BRANCH)
    assert hub.show("README.md") == "ONE\ntwo\nthree\nfour\nFIVE\n" and hub.offered() == {"ash", "birch"}
    hub.merge()
    hub.review("late.txt", lambda _: "late\n")
    hub.push("cedar")
    hub.run()
    assert hub.show("late.txt") == "late\n" and hub.offered() == {"cedar"}


@pytest.mark.parametrize("delete", [False, True])
def test_closing_rejects_and_holds_the_queue(hub, delete):
    opened(hub, "ash", "birch", "cedar", memdraft=LIMIT_TWO)
    hub.close(delete=delete)
    assert_at_rest(hub)
    hub.push("dogwood")
    hub.run()
    assert hub.offered() == {"dogwood"} and hub.show(LEDGER).count('"rejected"') == 2
    hub.merge()
    assert_at_rest(hub)
    hub.run("--all")
    assert hub.offered() == {"cedar"}


@pytest.mark.parametrize("answer", [{"isDraft": False}, {"reviewDecision": "APPROVED"}])
def test_nothing_is_added_once_ready_or_approved(hub, answer):
    opened(hub, "ash")
    hub.open.update(answer)
    tip = hub.tip()
    hub.push("birch")
    hub.run("--all")
    assert hub.tip() == tip and "wait for the next" in hub.open["body"]
    hub.merge()
    hub.run()
    assert hub.offered() == {"birch"}


def test_an_ordinary_request_grows_until_it_is_approved(hub):
    opened(hub, "ash", memdraft="pr:\n  draft: false\n")
    hub.push("birch")
    hub.run()
    assert not hub.open["isDraft"] and hub.offered() == {"ash", "birch"}


def test_a_change_on_the_base_is_merged_by_id_or_named(hub):
    opened(hub, "ash")
    hub.merge()
    opened(hub, "birch")
    hub.review(FACTS, lambda text: text.replace("`ash_run()`", "`ash_run()` twice"))
    typed = hub.dev.read(FACTS).replace("- [guide", "- Typed by hand.\n- [guide").replace("ref:0", "ref:3")
    hub.dev.write(FACTS, typed)
    hub.push()
    hub.run()
    hub.bare.git("merge-base", "--is-ancestor", "main", BRANCH)
    assert all(hub.show().count(part) == 1 for part in ("twice", "Typed by hand", "ref:3", "`birch_part`"))
    hub.dev.write(FACTS, typed.replace("`ash_run()`", "`ash_run()` once"))
    hub.push("cedar")
    tip = hub.tip()
    assert f"{FACTS}: a person's edit" in hub.clone().run("promote", "--pr", code=1).stderr
    assert hub.tip() == tip


def test_a_rebased_branch_keeps_its_list(hub):
    opened(hub, "ash", "birch")
    hub.push("cedar")
    reviewer = hub.clone("-b", BRANCH)
    reviewer.git("rebase", "origin/main")
    reviewer.git("push", "--force")
    hub.untick("ash")
    hub.run()
    assert hub.offered() == names(hub.show()) == {"birch", "cedar"}


@pytest.mark.parametrize("where", ["open", "closed"])
def test_reopen_outranks_a_no_each_time(hub, where):
    opened(hub, "ash", "birch")
    for _ in range(2):
        hub.untick("ash") if where == "open" else hub.close()
        hub.run()
        assert "ash" not in hub.offered()
        assert "Module `ash_part`" in hub.dev.run("reopen").stdout
        hub.dev.run("reopen", "module-ash")
        hub.push()
        hub.run()
        assert hub.offered() == ({"ash", "birch"} if where == "open" else {"ash"})


def test_untracked_notes_go_in_on_request_and_stay(hub):
    hub.dev.write(".gitignore", "local*\n")
    hub.push("ash")
    hub.dev.note(note(rule("birch")), "local.md")
    hub.dev.note(f"---\nkind: convention\ntype: user\n---\n{rule('person')}\n", "local-me.md")
    result = hub.dev.run("promote", "--pr")
    assert "left out 2 untracked" in result.stderr and hub.offered() == {"ash"}
    hub.dev.run("promote", "--pr", "--include-untracked")
    hub.push("cedar")
    hub.run()
    assert hub.offered() == names(hub.show()) == {"ash", "birch", "cedar"}
    assert hub.open["body"].count("**untracked**") == 1


def test_a_stale_laptop_does_not_bring_back_a_deleted_note(hub):
    hub.push("ash", "birch")
    laptop = hub.clone()
    (hub.dev.root / ".agent-memory/ash.md").unlink()
    hub.push()
    laptop.run("promote", "--pr", "--include-untracked")
    assert hub.offered() == {"birch"}


def test_an_emptied_request_is_closed_and_rejects_nothing_more(hub):
    opened(hub, "ash", "birch")
    hub.review(FACTS, without("ash"))
    (hub.dev.root / ".agent-memory/birch.md").unlink()
    hub.push()
    assert hub.run()["pr"]["action"] == "closed" and "nothing is left" in hub.comments[0]
    assert_at_rest(hub)
    hub.push("birch")
    hub.run()
    assert hub.offered() == {"birch"}


def test_an_unreadable_note_is_not_gone_and_a_changed_one_is(hub):
    opened(hub, "ash", "birch")
    hub.dev.note(b"\0\1\2 binary", "ash.md")
    hub.dev.note(note(rule("beech")), "birch.md")
    hub.push()
    assert len(hub.run(code=1)["pr"]["withdrawn"]) == 1
    assert hub.offered() == {"ash", "beech"}


def test_a_box_unticked_just_before_the_merge_still_counts(hub):
    opened(hub, "ash", "birch")
    hub.untick("ash")
    hub.merge()
    assert [change["op"] for change in hub.run()["changes"]] == ["retire"]
    assert names(hub.show()) == {"birch"}


@pytest.mark.parametrize("moment", [2, 3])
def test_a_run_that_is_overtaken_plans_again(hub, moment, monkeypatch):
    """Another run pushes and a box is unticked: before this run's push, and before it rewrites the body."""
    opened(hub, "ash")
    laptop, calls, gh = hub.clone(), [], hub.gh
    laptop.note(note(rule("local")), "local.md")
    hub.push("birch")

    def interrupted(command, body):
        calls.append(command)
        if len(calls) == moment:
            from memdraft.git import open_repository
            from memdraft.project import open_project
            from memdraft.pull_request.publish import publish
            from memdraft.pull_request.update import PublishOptions

            project = open_project(laptop.root)
            with open_repository(project.root, project.config.timeout) as git:
                publish(project, git, PublishOptions(promote=True, untracked=True))
            hub.untick("ash")
        return gh(command, body)

    monkeypatch.setattr(hub, "gh", interrupted)
    hub.run()
    assert hub.offered() == names(hub.show()) == {"birch", "local"} and len(hub.pulls) == 1


def test_a_lost_lease_keeps_the_commit_that_won(hub, monkeypatch):
    from memdraft.pull_request.remote import Remote

    opened(hub, "ash")
    hub.push("birch")
    push = Remote.push

    def late(*arguments):
        if not hub.show("won.txt"):
            hub.review("won.txt", lambda _: "won\n")
        push(*arguments)

    monkeypatch.setattr(Remote, "push", late)
    hub.run()
    assert hub.show("won.txt") == "won\n" and hub.offered() == {"ash", "birch"}


def test_a_retirement_rides_along_until_it_is_unticked(hub):
    opened(hub, "ash")
    hub.merge()
    id = re.search(r"id:(\S+)", hub.dev.read(FACTS))[1]
    hub.dev.run("retire", id, "--reason", "Fixes #1, says @someone.", "--pr")
    hub.push("birch")
    hub.run(today="2026-04-01")
    assert names(hub.show()) == {"birch"} and "Retired 2026-03-20" in hub.show(FACTS.replace(".md", "-archive.md"))
    assert not re.search("#1|@someone", hub.open["body"] + hub.bare.git("log", "--format=%B", BRANCH))
    assert_at_rest(hub)
    hub.untick("ash")
    hub.run()
    assert names(hub.show()) == {"ash", "birch"} and '"op": "retire"' in hub.show(LEDGER)


def test_a_refused_replacement_leaves_the_old_entry(hub):
    hub.dev.note(note("Always use tabs in Makefiles."), "a.md")
    opened(hub)
    hub.merge()
    hub.dev.note(note("Never use tabs in Makefiles."), "b.md")
    opened(hub, "ash")
    assert "Always" not in hub.show()
    hub.review(FACTS, lambda text: re.sub(r"(?m)^- .*Never.*\n.*\n", "", text))
    hub.run()
    assert "Always" in hub.show() and "retired" not in hub.show(LEDGER)
    assert hub.bare.git("diff", "--name-only", "main", BRANCH).split() == [LEDGER, FACTS]
    assert_at_rest(hub)


def test_a_move_and_a_restoration_are_replayed(hub):
    opened(hub, "ash", "birch")
    hub.merge()
    ash, birch = sorted(re.findall(r"id:(\S+)", hub.dev.read(FACTS)))
    hub.dev.run("retire", birch, "--reason", "Old.", "--apply")
    hub.push()
    hub.dev.run("move", ash, "--to-file", FAILURES, "--to-section", "Runtime Traps", "--pr")
    hub.dev.run("restore", birch, "--pr")
    hub.review("README.md", lambda text: text + "six\n")
    hub.push("cedar")
    hub.run()
    assert (names(hub.show()), names(hub.show(FAILURES))) == ({"birch", "cedar"}, {"ash"})
    assert_at_rest(hub)
    hub.close()
    assert {row.get("op") for row in hub.dev.json("reopen")["rejected"]} == {"move", "restore", None}


def test_a_deleted_runbook_takes_its_index_line_along(hub):
    steps = "---\nkind: procedure\n---\n# Rotate the signing key\n\n1. Make a key.\n2. Upload it.\n3. Revoke the old.\n"
    hub.dev.note(steps, "rotate.md")
    opened(hub, "ash")
    reviewer = hub.clone("-b", BRANCH)
    reviewer.git("rm", "workspace/memory/runbooks/rotate-signing-key.md")
    reviewer.commit()
    reviewer.git("push")
    hub.run()
    assert hub.bare.git("diff", "--name-only", "main", BRANCH).split() == [LEDGER, FACTS]


def test_decisions_come_first_and_nothing_unsafe_leaves(hub):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    hub.dev.note(note("Always use tabs in Makefiles.", f"Deploy with the token {token}."), "a.md")
    hub.dev.note(note("Ask before deleting any file.", kind="governance"), "b.md")
    hub.dev.note(note("Gossip that nobody needs.", kind="log"), "c.md")
    hub.dev.write("src/app.py", "")
    hub.dev.note(note("Register each route in `src/gone.py`, which closes #12 for @alice <b>now</b>."), "d.md")
    opened(hub)
    hub.dev.note(note("Never use tabs in Makefiles."), "e.md")
    hub.push()
    hub.run()
    body = hub.open["body"]
    first = body[body.index("## Decide first") : body.index("- [x]")]
    assert all(part in first for part in ("Ask before", "Always use tabs", "Never use tabs", "`src/gone.py`"))
    assert not re.search("Gossip|Deploy|#12|@alice|<b>", body) and "1 withheld as unsafe" in body
    assert token not in hub.bare.git("log", "-p", f"main..{BRANCH}")
    assert_at_rest(hub)


def test_the_body_says_why_an_entry_was_kept_and_what_it_does_not_show(hub):
    hub.dev.note(note(f"{rule('ash')}\n  - Why: it hangs otherwise.\n  - How: call both from `main()`."), "ash.md")
    hub.dev.note(note(rule("birch"), kind="success"), "birch.md")
    hub.dev.note(note(rule("cedar"), kind="risk"), "cedar.md")
    hub.dev.note(note(rule("elm"), kind="trap"), "elm.md")
    opened(hub)
    body = hub.open["body"]
    assert re.search(r"\n  Kept as a rule for this codebase \(.*ash.md.*\) · 1 more line in the diff\n", body)
    assert "Why:" not in body and re.findall(r"(?m)^## .* in `(.*)`", body) == [FAILURES, FAILURES, FACTS, FACTS]


def test_a_settled_conflict_is_not_mentioned_again(hub):
    hub.dev.note(note("Always use tabs in Makefiles.", "Never use tabs in Makefiles."))
    opened(hub)
    hub.untick("Never")
    hub.run()
    assert "Always" in hub.open["body"] and "Never" not in hub.open["body"] + hub.bare.git("log", "-1", BRANCH)


def test_a_branch_far_behind_a_shallow_clone(hub):
    opened(hub, "ash")
    hub.review("mine.txt", lambda _: "mine\n")
    for _ in range(40):
        hub.dev.git("commit", "-q", "--allow-empty", "-m", "More")
    hub.push("birch")
    hub.run()
    assert hub.offered() == {"ash", "birch"} and hub.show("mine.txt") == "mine\n"


def test_a_request_closed_by_resetting_its_branch_is_read_from_its_body(hub):
    opened(hub, "ash")
    hub.bare.git("update-ref", f"refs/heads/{BRANCH}", "main")
    hub.close()
    hub.push("birch")
    hub.run("--all")
    assert hub.offered() == {"birch"}


def test_a_long_body_is_cut_at_an_entry(hub):
    hub.dev.note(note(*(rule(f"n{number}") for number in range(300))), "many.md")
    hub.push()
    hub.run("--all")
    body = hub.open["body"]
    left_out = int(re.search(r"(\d+) entries left out", body)[1])
    assert 64_000 < len(body) <= 65_536 and body.startswith("<!-- memdraft:rolling")
    assert body.count("- [x]") == body.count("  Kept as a rule") == 300 - left_out and len(names(hub.show())) == 300


def test_line_ends_and_links_in_the_base_are_respected(hub):
    hub.dev.write("docs/facts.md", b"# Facts\r\n\r\n## Conventions\r\n")
    (hub.dev.root / FACTS).parent.mkdir(parents=True)
    (hub.dev.root / FACTS).symlink_to("../../../docs/facts.md")
    opened(hub, "ash")
    text = hub.show("docs/facts.md")
    assert names(text) == {"ash"} and text.count("\n") == text.count("\r\n")
    assert_at_rest(hub)


def test_a_forks_request_is_not_ours(hub):
    opened(hub, "ash")
    hub.close(delete=True)
    hub.pulls[0]["isCrossRepository"] = True
    assert hub.run()["pr"]["action"] == "created"


@pytest.mark.parametrize(
    ("failure", "cure"),
    [
        ("GitHub Actions is not permitted to create or approve pull requests", "Workflow permissions"),
        ("Draft pull requests are not supported in this repository.", "pr.draft: false"),
        ("HTTP 401: Bad credentials", "gh auth login"),
    ],
)
def test_a_failure_names_the_cure_and_running_again_finishes(hub, failure, cure):
    hub.push("ash")
    hub.failure = failure
    assert cure in hub.dev.run("promote", "--pr", code=1).stderr
    assert "ash_part" in hub.dev.read(".memdraft/drafts/draft.patch")
    hub.failure = ""
    assert hub.run()["pr"]["pushed"] is False and hub.offered() == {"ash"}


@pytest.mark.parametrize(("hook", "cure"), [("exit 1", "contents: write"), ("exec sleep 3", "pr.timeout")])
def test_a_push_that_is_refused_or_hangs(hub, hook, cure):
    hub.push("ash", memdraft="pr:\n  timeout: 2\n")
    hub.bare.write("hooks/pre-receive", f"#!/bin/sh\n{hook}\n").chmod(0o755)
    assert cure in hub.dev.run("promote", "--pr", code=1).stderr and not hub.tip()


def test_a_refused_push_quotes_only_the_reason(hub):
    hub.push("ash")
    hub.bare.write("hooks/pre-receive", "#!/bin/sh\necho Protected.\nexit 1\n").chmod(0o755)
    error = hub.dev.run("promote", "--pr", code=1).stderr
    assert "refused: remote: Protected. [remote rejected] (pre-receive hook declined)\n" in error


def test_a_remote_whose_head_leads_nowhere(hub):
    hub.push("ash")
    hub.bare.git("symbolic-ref", "HEAD", "refs/heads/gone")
    hub.bare.git("branch", "feature", "main")
    assert hub.dev.json("promote", "--pr")["pr"]["base"] == "main"
    hub.bare.git("branch", "-m", "main", "trunk")
    assert "Set pr.base" in hub.dev.run("promote", "--pr", code=1).stderr
    hub.bare.git("branch", "-D", "feature")
    assert hub.dev.json("promote", "--pr")["pr"]["base"] == "trunk"


def test_a_gh_that_cannot_list_reviews(hub, monkeypatch):
    gh = hub.gh

    def old(command, body):
        if "latestReviews" in command[-1]:
            raise ValueError('Unknown JSON field: "latestReviews"')
        return gh(command, body)

    monkeypatch.setattr(hub, "gh", old)
    hub.push("ash")
    assert "an approval does not stop additions" in hub.dev.run("promote", "--pr").stderr and hub.offered() == {"ash"}


def test_a_repository_with_sha256_names(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    hub = Hub(tmp_path)
    hub.answer_in_process(monkeypatch)
    opened(hub, "ash")
    hub.push("birch")
    assert len(hub.tip()) == 64 and len(hub.run("--dry-run")["changes"]) == 2


def test_a_damaged_clone_is_named(hub):
    hub.push("ash")
    name = hub.dev.git("rev-parse", "HEAD:.agent-memory/ash.md")
    (hub.dev.root / ".git/objects" / name[:2] / name[2:]).unlink()
    assert "git fsck" in hub.dev.run("promote", "--pr", code=1).stderr and not hub.tip()


def test_no_remote(repo):
    assert "git remote add origin" in repo.run("promote", "--pr", code=1).stderr


def test_the_base_is_never_the_branch(hub):
    hub.push("ash", memdraft="pr:\n  branch: main\n")
    assert "pr.branch" in hub.dev.run("promote", "--pr", code=2).stderr
