"""Test that private text is never stored or shown, and that passing state is told from lessons however it comes."""

import json

import pytest

from helpers import FACTS
from memdraft.screen import screen
from upkeep import ARCHIVE

PRIVATE = "<private>zebrafish</private>"


def test_private_text_is_stored_nowhere(repo):
    repo.run("remember", f"Deploys need {PRIVATE} a ticket.", "--kind", "convention", "--title", f"Get one {PRIVATE}")
    repo.run("handoff", "--goal", f"Deploy {PRIVATE}", "--open", f"Tickets {PRIVATE}")
    output = {"stdout": "deployed\n<private>\nzebrafish\n</private>"}
    event = {"tool_name": "Bash", "tool_input": {"command": f"deploy {PRIVATE}"}, "tool_response": output}
    repo.run("remember", "--hook", input=json.dumps(event))
    repo.merge_all()
    assert "deploy → deployed" in repo.run("search", "deploy").stdout
    assert [path for path, data in repo.files().items() if b"zebrafish" in data] == []
    assert "nothing to remember" in repo.run("remember", PRIVATE, code=2).stderr


def test_consolidate_moves_private_text_without_showing_it(repo):
    repo.note(f"- [x] Book the room {PRIVATE}\n- [ ] Call {PRIVATE} back\n", "active-context.md")
    output = repo.run("consolidate", "--apply").stdout
    assert "Book the room" in output and "zebrafish" not in output
    assert sum(data.count(b"zebrafish") for data in repo.files(".memdraft").values()) == 2


@pytest.mark.parametrize("key", ["job10_progress", "issue-4821-status", "pr_1234/state", "Sprint12Goal"])
def test_a_key_with_a_number_is_no_secret(repo, key):
    for name in (key, "child_status"):
        assert repo.json("remember", "Login form built, validation next", "--key", name)["stored"]
    repo.run("check")


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("Set password=correcthorse in the env", True),
        ("Set `secretName: tls-cert-prod-2024` in the ingress.", False),
        ("- x <!-- source:manual | key:Xk7fQ2mZp9Lw4R -->", True),
    ],
)
def test_names_are_told_from_secrets(text, is_secret):
    assert bool(screen(text).hits) == is_secret


@pytest.mark.parametrize("key", ["next_step", "TODO", "currentFocus", "plan"])
def test_what_is_being_worked_on_is_not_proposed(repo, key):
    assert repo.json("remember", "Always validate the form before `submit()`", "--key", key)["outcome"] == "discarded"


def test_an_undated_line_is_as_old_as_its_commit(repo, monkeypatch):
    lines = "- CI is red on main.\n- The report is due on Friday.\n"
    for day, text in [("2026-03-02", lines), ("2026-05-25", f"{lines}- Staging is down.\n")]:
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"{day}T12:00:00+00:00")
        repo.note(text, "active-context.md")
        repo.commit()
    repo.note(f"{text}- The queue is blocked.\n", "active-context.md")
    assert repo.run("brief", today="2026-03-05").stdout.count("\n- ") == 4
    shown = repo.run("brief", today="2026-06-01").stdout
    assert "Staging" in shown and "queue" in shown and "CI is red" not in shown and "report" not in shown
    assert [action["reason"] for action in repo.json("consolidate", today="2026-06-01")["actions"]] == [
        "stale",
        "expired",
    ]


def test_a_correction_may_open_with_an_apology(repo):
    repo.run("remember", "Webhooks must be signed with SHA-1.")
    assert repo.json("remember", "Oops, my earlier note was wrong: webhooks must be signed with SHA-256.")["archived"]


@pytest.mark.parametrize(
    ("text", "is_promise"),
    [
        ("I promised the report by Friday.", True),
        ("Told Dana I would send the migration plan tomorrow.", True),
        ("The security questionnaire must be submitted by Monday.", True),
        ("Don't forget to email the auditor on Thursday.", True),
        ("The release must be tagged by Friday noon every week.", False),
        ("Release notes must be merged by Thursday.", False),
        ("We promised at-least-once delivery, so handlers must be idempotent.", False),
    ],
)
def test_a_promise_typed_into_a_note_is_not_proposed(repo, text, is_promise):
    repo.note(f"- {text}\n")
    (row,) = repo.json("classify")["classifications"]
    assert ("rule promise" in row["reason"]) == is_promise
    assert row["route"] == "discard" or not is_promise


def test_search_says_that_an_entry_has_been_corrected(repo):
    repo.run("remember", "Invoices are rendered by wkhtmltopdf.", "--kind", "convention")
    repo.merge_all()
    assert "replace" not in repo.run("search", "wkhtmltopdf").stdout
    note = repo.json("remember", "Correction: invoices are rendered by WeasyPrint.")
    assert f"would replace this: {note['path']}:{note['line']}" in repo.run("search", "wkhtmltopdf").stdout


PRIVATE_CANON = {
    "in the text": f"- Deploys need a ticket from ops. {PRIVATE}\n",
    "in the title": f"- [principle] **Deploys {PRIVATE} need a ticket** — see `src/deploy.py`.\n",
    "as the first words": f"- {PRIVATE} Deploys need a ticket for `src/deploy.py`.\n",
    "below a tracked entry": f"- [guideline] **Deploys need a ticket**\n  {PRIVATE}\n  <!-- ref:0 | id:deploys -->\n",
    "as a whole entry": f"- Deploys need a ticket.\n- {PRIVATE}\n- [principle] <private>Deploys: zebrafish</private>\n",
    "around entries": "- Deploys need a ticket.\n\n<private>\n\n- [principle] Deploys use zebrafish.\n\n</private>\n",
    "in a heading": f"## Releases {PRIVATE}\n\n- Deploys need a ticket.\n",
    "with CRLF": "- Deploys need a ticket.\r\n  <PRIVATE>\r\n  zebrafish\r\n  </PRIVATE>\r\n",
}


@pytest.mark.parametrize("place", PRIVATE_CANON)
def test_private_text_in_the_canon_is_neither_served_nor_exported(repo, place):
    repo.write("memdraft.yaml", "export:\n  targets: [agents-md, claude, skills]\n")
    repo.write("src/deploy.py", "")
    canon = repo.write(FACTS, f"# Facts\n\n## Conventions\n\n{PRIVATE_CANON[place]}".encode()).read_bytes()
    repo.write("workspace/memory/runbooks/ship.md", f"# Ship {PRIVATE}\n\n1. Deploy.\n\n{PRIVATE}\n")
    repo.write(
        "workspace/memory/policies.md", f"| id | trigger | action |\n|-|-|-|\n| GP-1 | deploys | Ask {PRIVATE} |\n"
    )
    served = [("search", "deploys"), ("brief", "--task", "deploys"), ("facts",), ("export",)]
    others = [("why", "src/deploy.py"), ("status",), ("playbook", "pattern", "--out", repo.root / "bundle")]
    for command in (*served, *others, ("remember", "Deploys need a ticket from ops.")):
        output = repo.run(*command, "--json").output
        assert "zebrafish" not in output, command
        assert "ticket" in output or command not in served[:3]
    assert any(b"ticket" in data for data in repo.files("workspace", ".memdraft", ".agent-memory").values())
    assert [path for path, data in repo.files("workspace").items() if b"zebrafish" in data] == []
    assert repo.read(FACTS).encode() == canon


def test_an_entry_keeps_its_private_text_when_it_is_retired_by_the_id_that_search_gives(repo):
    repo.write(FACTS, f"# Facts\n\n- Deploys {PRIVATE} need a ticket.\n")
    (fact,) = repo.json("facts")["facts"]
    assert fact["id"] in repo.run("search", "deploys", "--json").stdout
    repo.run("retire", fact["id"], "--apply")
    assert PRIVATE in repo.read(ARCHIVE)
    assert "zebrafish" not in repo.run("facts", "--history").output + repo.run("why", fact["id"]).output
