import json
import random

import pytest

from helpers import FACTS
from memdraft.notes.keyed import keyed_history
from memdraft.notes.keyed_rules import KeyedRules
from memdraft.project import open_project

ACTIVE, TODAY = ".agent-memory/active-context.md", ".agent-memory/2026-03-20.md"
RESULTS = ".memdraft/continuity/tool_result.jsonl"
SECRET = "Xk29fjq81mZp"
KINDS = {"decision": "we chose", "status": "under way|finished", "snapshot": "KB", "convention": "always", "log": "."}


@pytest.fixture
def repo(repo):
    rules = [{"name": f"is-{kind}", "kind": kind, "text": text} for kind, text in KINDS.items()]
    repo.write("memdraft.json", json.dumps({"classify": {"rules": rules}}))
    return repo


def configure(repo, **tables):
    repo.write("memdraft.json", json.dumps(json.loads(repo.read("memdraft.json")) | tables))


def section(repo, name):
    return [item["text"] for part in repo.json("brief")["sections"] if part["name"] == name for item in part["items"]]


def hook(repo, tool, given, response=None):
    event = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given, "tool_response": response}
    assert repo.run("remember", "--hook", input=json.dumps(event)).output == ""


def captured(repo):
    return [json.loads(line)["text"] for line in repo.read(RESULTS).splitlines()[1:]]


@pytest.mark.parametrize(
    ("text", "priority", "path"),
    [
        ("The audit export is due on Friday", "P0", ACTIVE),
        ("I promised support a fix", "P0", ACTIVE),
        ("Switched the default model to the small one", "P0", ACTIVE),
        ("The backup cron now runs at 03:00", "P0", ACTIVE),
        ("I'll send Ana the report tomorrow", "P0", ACTIVE),
        ("The export must ship before Friday", "P0", ACTIVE),
        ("Moved the nightly backup to 03:00", "P0", ACTIVE),
        ("Switched the digest from daily to weekly", "P0", ACTIVE),
        ("Switched from gpt-4o to a local one", "P0", ACTIVE),
        ("Set MAX_WORKERS=8 in production", "P0", ACTIVE),
        ("Always set LC_ALL=C in scripts", "P2", TODAY),
        ("Moved MAX_WORKERS next to its only caller", "P2", TODAY),
        ("We chose Postgres for its partial indexes", "P1", ACTIVE),
        ("The importer is under way", "P1", ACTIVE),
        ("Always pass a deadline to each RPC", "P2", TODAY),
        ("Updated the user model tests due to a rename", "P2", TODAY),
    ],
)
def test_the_kind_or_the_words_decide_the_priority(repo, text, priority, path):
    answer = repo.json("remember", text)
    assert (answer["priority"], answer["path"]) == (priority, path)
    assert text in repo.read(path).split("\n")[answer["line"] - 1]


def test_a_runbook_is_announced_by_its_file(repo):
    configure(repo, classify={"rules": [{"name": "steps", "kind": "procedure", "text": "release"}]})
    answer = repo.json("remember", "To cut a release:\n1. Bump the version\n2. Tag it")["answer"]
    assert answer == f"It will be proposed for {repo.json('promote')['changes'][0]['file']}."


def test_a_dash_reads_the_text_from_standard_input(repo):
    repo.run("remember", "-", input="Always quote `$HOME` in scripts\n")
    assert "] Always quote `$HOME` in scripts <!--" in repo.read(TODAY)


def test_remember_says_what_promote_then_does(repo):
    text = "Always store money as cents"
    answer = repo.json("remember", text, "--why", "Floats round", "--how", "Use Money", "--priority", "P0")
    assert answer["answer"] == f"It will be proposed for {FACTS} § Conventions."
    (candidate,) = repo.json("ingest")["candidates"]
    assert [candidate[key] for key in ("id", "source", "fact", "why", "howToApply")] == [
        *(answer["id"], "manual", text, "Floats round", "Use Money")
    ]
    repo.merge_all()
    assert "pin:P0" in repo.read(FACTS)
    assert "the canon already says this" in repo.run("remember", text).stdout
    repo.write(FACTS, "# Facts\n")
    again = repo.json("remember", text)
    assert (again["outcome"], again["stored"], repo.read(TODAY).count(text)) == ("rejected", False, 1)
    assert "this figure drifts: store the command that gives it" in repo.run("remember", "The bundle is 91 KB").stdout


def test_p3_and_refused_text_are_stored_nowhere(repo):
    before = repo.files()
    assert repo.json("remember", "Lunch was late", "--priority", "P3")["stored"] is False
    for arguments in (
        ["remember", f"Log in with password={SECRET}"],
        ["remember", "Use the replica", "--how", f"password={SECRET}"],
        ["remember", SECRET, "--key", "db_password"],
        ["handoff", "--goal", "Ship", "--open", f"password={SECRET}"],
    ):
        result = repo.run(*arguments, code=1)
        assert "unsafe" in result.stderr and SECRET not in result.output
    for arguments in (["remember", " "], ["remember", "x", "--key", "a --> b"], ["handoff"]):
        repo.run(*arguments, code=2)
    assert repo.files() == before


def test_the_first_notes_folder_is_used_and_its_bytes_are_kept(repo):
    configure(repo, memory={"ingestDir": ["notes", "more"]})
    repo.write("notes/2026-03-20.md", b"\xef\xbb\xbf# Friday\r\nSome prose")
    repo.run("remember", "Met the team")
    bullet = "- [2026-03-20 00:00] Met the team <!-- source:manual | priority:P2 -->"
    assert repo.read("notes/2026-03-20.md") == f"\ufeff# Friday\r\nSome prose\r\n\r\n{bullet}\r\n"


def test_a_new_bullet_falls_under_no_heading_or_comment_of_someone_elses(repo):
    repo.note("# Now\n\n## Never do\n\n- Push on Fridays\n", "active-context.md")
    for text in ("Use the staging replica", "Use the new runner"):
        repo.run("remember", text, "--priority", "P1")
    assert [origin["headings"][-1] for origin in repo.json("ingest")["origins"]] == ["Never do", "Notes", "Notes"]
    assert repo.read(ACTIVE).count("## Notes") == 1
    repo.note("<!-- left open\n", "2026-03-20.md")
    assert "never closed" in repo.run("remember", "Met the team", code=1).stderr


def test_no_text_escapes_its_bullet(repo):
    chance = random.Random(4)
    pieces = [
        "\n",
        "\n\n",
        "# ",
        "```",
        "~~~",
        "<!--",
        "-->",
        "- ",
        "Fix: ",
        "`",
        "word ",
        "<!-- priority:P0 | key:x -->",
    ]
    for number in range(40):
        noise = ["".join(chance.choices(pieces, k=6)) for _ in range(2)]
        repo.run(
            "remember", "--key", f"k{number}", "--priority", "P2", "--why", noise[0], "--", f"{noise[1]} x{number}x"
        )
    values = keyed_history(open_project(repo.root))
    assert [(value.key, value.priority) for value in values] == [(f"k{number}", "P2") for number in range(40)]
    assert all(f"x{number}x" in value.value for number, value in enumerate(values))
    repo.run("remember", "Always store money as cents")
    assert repo.json("ingest")["candidates"][-1]["fact"] == "Always store money as cents"


@pytest.mark.parametrize(
    "pair",
    """tool:goal=tool_result thinking:a=thinking last_action=action last_files=file Task_Status=prompt why_not=purpose
    wip=progress state=status decided=decision likes=preference bug_file=error out_dir=file env=context done=result
    owner=note statement_timeout=note swipe_gesture=note profile=note currentGoal=prompt subtasks=prompt
    buildstatus=status failures=error""".split(),
)
def test_the_key_gives_the_type(pair):
    key, _, type = pair.partition("=")
    assert KeyedRules().type_of(key) == type


def test_markers():
    rules = KeyedRules()
    assert all(map(rules.is_done, ["Done.", "completed", "Won’t fix", "merged, and swiped clean"]))
    assert not any(map(rules.is_done, ["undone", "not done", "done but WIP", "incomplete", "merged; deploy failed"]))
    assert rules.is_resolved("It works now") and not rules.is_resolved("fixed, then regressed")


def test_a_new_value_replaces_the_old_one(repo):
    repo.run("remember", "Always deploy from Frankfurt", "--key", "region", today="2026-03-01")
    answer = repo.json("remember", "Always deploy from Dublin", "--key", "Region")
    assert answer["replaced"] == "Always deploy from Frankfurt"
    assert [change["title"] for change in repo.json("promote", "--all")["changes"]] == ["Always deploy from Dublin"]
    assert "Frankfurt" not in repo.run("facts").stdout and "Frankfurt" in repo.run("facts", "--history").stdout


def test_the_brief_resumes_from_the_chain_and_flags_the_open_error(repo):
    for key, text in (("goal", "Ship refunds"), ("why", "Support is swamped"), ("build_result", "Form renders")):
        repo.run("remember", text, "--key", key)
    assert repo.json("remember", "Validating", "--key", "form_status")["parent"] == "build_result"
    assert "parent" not in repo.json("remember", "Ship all refunds", "--key", "goal")
    chain = ["form_status = Validating", "↳ build_result = Form renders", "↳ why = Support is swamped"]
    assert section(repo, "resume") == [*chain, "↳ goal = Ship all refunds"]
    repo.run("remember", "Finished", "--key", "form_status")
    assert section(repo, "resume")[0] == "build_result = Form renders"
    for key, text in (("a_error", "Times out"), ("b_error", "Crashes"), ("b_error", "Fixed")):
        repo.run("remember", text, "--key", key)
    assert section(repo, "error") == ["a_error = Times out (2026-03-20)"]


def test_only_low_signal_entries_are_pruned(repo):
    configure(repo, working={"lowSignalLimit": 2})
    for arguments in (["goal"], ["a", "--priority", "P0"], ["b", "--type", "fact"]):
        repo.run("remember", "Something small", "--key", *arguments)
    assert repo.json("remember", "Something small", "--key", "c")["pruned"] == ["b"]
    assert [value.key for value in keyed_history(open_project(repo.root)) if value.current] == ["goal", "a", "c"]


def test_a_project_replaces_the_rules(repo):
    configure(repo, working={"rules": "rules.yaml"})
    assert "does not exist" in repo.run("remember", "x", "--key", "a", code=2).stderr
    rules = """
        version: "2"
        types:
          - {prefix: "job/", type: job}
        default_type: misc
        parents: {job: "", misc: job}
        capture_tools: [Task]
        resume: [misc]
        low_signal: []
        status_done: {markers: [ok], not: []}
    """
    repo.write("rules.yaml", rules)
    types = [repo.json("remember", "Some words", "--key", key)["type"] for key in ("job/1", "status")]
    assert types == ["job", "misc"] and section(repo, "resume") == ["status = Some words", "↳ job/1 = Some words"]
    hook(repo, "Bash", {"command": "ls"})
    hook(repo, "Task", {"query": "find it"})
    assert captured(repo) == ["find it"]
    repo.write("rules.yaml", rules.replace("resume:", "resumes:"))
    assert "rules.yaml:7: unknown key 'resumes'" in repo.run("remember", "x", "--key", "a", code=2).stderr


def test_the_hook_stores_one_short_screened_line(repo):
    hook(repo, "TodoWrite", {"todos": []})
    hook(repo, "Bash", {"command": "npm test"}, {"stdout": "start\n3 failed\n", "stderr": ""})
    hook(repo, "Write", {"file_path": str(repo.root / "a.py"), "content": "private"}, "private")
    hook(repo, "Bash", {"command": f"{'x' * 82} password={SECRET}"}, {"stdout": "y" * 5000})
    first, second, third = captured(repo)
    assert (first, second) == ("npm test → 3 failed", "a.py") and len(third) <= 200 and SECRET[:4] not in third
    assert "standard input" in repo.run("remember", "--hook", input="[1]", code=1).stderr


def test_continuity_is_capped_ignored_and_never_promoted(repo):
    repo.commit()
    for number in range(203):
        hook(repo, "Bash", {"command": f"Always run step {number}"})
        repo.run("handoff", "--goal", f"Always reach goal {number}")
    assert captured(repo) == [f"Always run step {number}" for number in range(3, 203)]
    assert repo.read(".memdraft/continuity/handoff.jsonl").count("goal ") == 200
    assert section(repo, "handoff") == ["Goal: Always reach goal 202"]
    assert repo.git("status", "--porcelain") == "" and repo.json("promote", "--all")["classifications"] == []


def test_consolidate_raises_commitments_and_clears_finished_items(repo):
    stay = ["The importer is under way", "The export must be finished first"]
    leave = ["[x] Renew <!-- priority:P0 -->", "[x] Order a laptop", "The migration is finished"]
    repo.note("".join(f"- {text}\n" for text in [*stay, *leave]), "active-context.md")
    repo.note("- [ ] Call the bank\n  - about fees\n- [ ] Book a room\n- Met the team\n", "2026-03-18.md")
    repo.note("- [x] Book a room\n- [ ] Call the bank\n  - about fees\n", "2026-03-19.md")
    before = repo.files(".memdraft")
    assert "+- [ ] Call the bank" in repo.run("consolidate").stdout and repo.files(".memdraft") == before
    repo.run("consolidate", "--apply")
    assert repo.read(ACTIVE) == "".join(f"- {text}\n" for text in [*stay, "[ ] Call the bank\n  - about fees"])
    assert repo.read(".agent-memory/archive/finished-2026-03.md").endswith("".join(f"- {text}\n" for text in leave))
    assert repo.run("consolidate").stdout == "Nothing to tidy.\n"


def test_an_old_note_is_archived_once_its_lessons_are_answered(repo):
    old = repo.note("---\nkind: convention\n---\n- Store money as cents.\n- Name indexes by table.\n", "2026-01-05.md")
    repo.note("- Met the team about it.\n", "2026-03-06.md")
    assert "2 lessons neither merged nor rejected" in repo.run("consolidate", "--apply").stdout and old.exists()
    repo.merge_all()
    repo.write(FACTS, "# Facts\n")
    repo.write("tidy.patch", repo.json("consolidate")["diff"])
    repo.git("apply", "--check", "tidy.patch")
    assert [action["path"] for action in repo.json("consolidate", "--apply")["actions"]] == [
        ".agent-memory/2026-01-05.md"
    ]
    (hit,) = repo.json("search", "cents")["hits"]
    assert (hit["path"], hit["layer"], old.exists()) == (".agent-memory/archive/2026-01-05.md", "archive", False)
    (repo.root / ".memdraft/ledger.jsonl").unlink()
    assert repo.json("promote", "--all")["changes"] == []


def test_consolidate_neither_shows_nor_moves_a_secret(repo):
    repo.note(f"- [ ] Try password={SECRET}\n- [ ] Call the bank\n", "2026-01-05.md")
    output = repo.run("consolidate", "--apply").output
    assert SECRET not in output and "line 1 is unsafe" in output
    assert repo.read(".agent-memory/2026-01-05.md") == f"- [ ] Try password={SECRET}\n"


def test_consolidate_does_not_need_a_canon_that_can_be_written_to(repo):
    repo.note("- Always forward the abort signal.\n- Removed an unused import.\n", "2026-01-05.md")
    repo.write("memdraft.json", "{}")
    repo.write(FACTS, "# Facts\n\n```sh\nnever closed\n")
    assert [row["action"] for row in repo.json("consolidate")["actions"]] == ["keep"]
    assert "never closed" in repo.run("promote", "--all", code=1).output


def test_an_archived_note_keeps_its_kind_and_is_no_new_use(repo):
    for day in ("2026-01-05", "2026-01-09"):
        repo.run("remember", "Always name each index by its table", today=day)
        repo.merge_all(today=day)
    repo.run("decay", "--apply", today="2026-01-10")
    assert [row["action"] for row in repo.json("consolidate", "--apply")["actions"]] == ["archive"] * 2
    assert repo.json("decay", today="2026-02-01")["changes"] == []
    hits = repo.json("search", "index", "--layer", "archive", "--tag", "preferences")["hits"]
    assert [hit["kind"] for hit in hits] == ["convention"] * 2
