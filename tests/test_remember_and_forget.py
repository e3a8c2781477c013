"""What a writer declares is used, what it takes back is gone, and the answer is what `promote` does."""

import json

import pytest

from helpers import FACTS, distinct_rules

ACTIVE, TODAY = ".agent-memory/active-context.md", ".agent-memory/2026-03-20.md"
CENTS = "Store every amount of money as cents"


def lesson(repo, text, *options, kind="convention", **settings):
    return repo.json("remember", text, "--kind", kind, *options, **settings)


def drafted(repo, *options, **settings):
    return repo.json("promote", *options, **settings)["changes"]


def test_kind_title_files_and_end_reach_the_entry(repo):
    repo.write("tests/billing/test_plans.py", "")
    title = "Never mock `now()` | or sleep, ever --> 100%"
    options = ["--title", title, "--expires", "2026-04-30", "--files", "tests/billing", "src/*.{py,pyi},docs/a b.md"]
    answer = lesson(repo, "It reads the clock ` twice", *options, kind="trap")
    (change,) = drafted(repo)
    assert (answer["kind"], answer["outcome"], answer["id"]) == ("trap", "proposed", change["id"])
    assert change["text"].startswith("- [pitfall] **Never mock `now()` | or sleep, ever")
    assert "Applies to `tests/billing/**`, `src/*.{py,pyi}`, `docs/a b.md`." in change["text"]
    assert "expires:2026-04-30" in change["text"] and "reads the clock" in change["text"]
    assert drafted(repo, "--all", today="2026-05-01") == []


def test_the_text_may_follow_the_files(repo):
    repo.run("remember", "--kind", "convention", "--files", "src/a.py", "src/b.py", CENTS)
    assert "Applies to `src/a.py`, `src/b.py`." in drafted(repo)[0]["text"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kind", "trapp"], "Did you mean 'trap'?"),
        (["--type", "trap"], "give kind"),
        (["--expires", "soon"], "the last day"),
        (["--expires", "2026-02-30"], "the last day"),
        (["--expires", "2026-03-19"], "has passed"),
        (["--title", "word " * 40], "over 120"),
        (["--files", "../other/a.py"], "outside the repository"),
        (["--replaces", "nothing-12345678"], "no note has"),
        (["--replaces", "notes.md:3"], "no such file"),
        (["--title", "password=Xk29fjq81mZp"], "unsafe"),
        (["more words"], "in quotes"),
    ],
)
def test_a_wrong_option_stores_nothing(repo, options, message):
    assert message in repo.run("remember", CENTS, *options, code=(1, 2)).stderr
    assert repo.files(".memdraft") == {}


def test_a_weekday_is_stored_as_its_date(repo):
    lesson(repo, "Do not deploy during the audit", "--expires", "Tuesday")
    assert "expires:2026-03-24" in repo.read(TODAY)


def test_the_answer_is_what_promote_does_with_all_the_notes(repo):
    repo.write("memdraft.json", json.dumps({"promote": {"limit": 3}}))
    repo.note(f"---\nkind: convention\n---\n- {CENTS}.\n", "2026-03-01.md")
    seen = set()
    for text in [CENTS, *distinct_rules(5)]:
        answer = lesson(repo, text)
        rows = repo.json("promote", "--dry-run")["classifications"]
        place = answer["path"], answer["line"]
        assert [row["outcome"] for row in rows if (row["candidate"]["rawPath"], row["lines"][0]) == place] == [
            answer["outcome"]
        ]
        seen.add(answer["outcome"])
    assert seen >= {"proposed", "queued"} and "over the budget" in answer["answer"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["Ship refunds", "--key", "goal"],
        ["Always validate the amount first", "--key", "refund_progress"],
        ["I promised the report by Friday"],
        ["I'll send Ana the keys tomorrow"],
        ["TODO: always retry the webhook"],
    ],
)
def test_working_state_is_never_proposed(repo, arguments):
    assert repo.json("remember", *arguments)["outcome"] == "discarded"
    assert drafted(repo, "--all") == []


def test_a_goal_that_the_first_release_wrote_is_never_proposed(repo):
    marks = "source:manual | priority:P2 | key:goal | type:prompt | n:1"
    repo.note(f"- [2026-03-20 09:00] Always store money as cents <!-- {marks} -->\n", "2026-03-20.md")
    assert drafted(repo, "--all") == []


@pytest.mark.parametrize("name", ["id", "place", "key"])
def test_a_replacement_archives_the_old_note(repo, name):
    old = lesson(repo, "Uploads go to the local disk", "--key", "uploads", "--files", "src/files/")
    names = {"id": old["id"], "place": f"{old['path']}:{old['line']}", "key": "Uploads"}
    new = repo.json("remember", "Attachments are streamed to S3", "--replaces", names[name])
    assert [moved["text"] for moved in new["archived"]] == ["Uploads go to the local disk"]
    (change,) = drafted(repo, "--all")
    assert "S3" in change["title"] and "Applies to `src/files/**`." in change["text"]
    assert "local disk" in repo.read(".agent-memory/archive/overturned-2026-03.md")


@pytest.mark.parametrize("name", ["id", "entry", "note"])
def test_a_replacement_of_an_entry_is_proposed_in_its_place(repo, name):
    old = lesson(repo, "Uploads go to the local disk")
    repo.merge_all()
    line = next(number for number, text in enumerate(repo.read(FACTS).split("\n"), 1) if "Uploads" in text)
    names = {"id": old["id"], "entry": f"{FACTS}:{line}", "note": f"{old['path']}:{old['line']}"}
    first = repo.json("remember", "Attachments are streamed to S2", "--replaces", names[name])
    answer = repo.json("remember", "Attachments are streamed to S3", "--replaces", first["id"])
    assert 'in place of "Uploads go to the local disk"' in answer["answer"]
    assert [(change["op"], change["replaces"]) for change in drafted(repo)] == [("replace", old["id"])]
    repo.run("apply")
    assert "S3" in repo.read(FACTS) and "local disk" not in repo.read(FACTS) and drafted(repo, "--all") == []


@pytest.mark.parametrize(
    "correction",
    [
        "Correction: the staging database listens on port 5433, not 5432",
        "**Correction:** staging's database is on port 5433",
        "Actually, the staging database listens on port 5433",
        "I was wrong: the staging database uses port 5433",
    ],
)
def test_a_correction_stands(repo, correction):
    lesson(repo, "The staging database listens on port 5432", kind="reference")
    lesson(repo, CENTS)
    assert "It replaces" in repo.run("remember", correction, today="2026-03-21").stdout
    assert "5433" in repo.json("search", "staging database port")["hits"][0]["text"]
    titles = sorted(change["text"] for change in drafted(repo))
    assert len(titles) == 2 and "5433" in titles[1] and "orrection" not in titles[1]


@pytest.mark.parametrize("correction", ["Correction: they come from Consul.", "Actually, it's Consul."])
def test_a_correction_that_names_no_subject_is_about_the_last_note(repo, correction):
    lesson(repo, CENTS)
    lesson(repo, "Feature flags are read from Redis at boot", kind="reference")
    assert 'It replaces "Feature flags' in repo.run("remember", correction).stdout
    assert "Consul" in repo.json("search", "feature flags")["hits"][0]["text"]
    assert CENTS in [change["title"] for change in drafted(repo)]


def test_a_correction_of_something_else_replaces_nothing(repo):
    lesson(repo, "The staging database listens on port 5432", kind="reference")
    assert "archived" not in repo.json("remember", "Correction: run the linter before each commit, not after")


@pytest.mark.parametrize("name", ["id", "place", "key", "absolute"])
def test_forget_archives_one_note(repo, name):
    lesson(repo, CENTS)
    old = lesson(repo, "Name each index by its table", "--why", "Plans read better", "--key", "indexes")
    place = f"{old['path']}:{old['line'] + 1}"
    names = {"id": old["id"], "place": place, "key": "INDEXES", "absolute": f"{repo.root}/{place}"}
    (moved,) = repo.json("forget", names[name])["forgotten"]
    assert "Plans read better" in repo.read(moved["to"]) and "Plans read" not in repo.read(TODAY)
    assert [change["title"] for change in drafted(repo, "--all")] == [CENTS]
    assert [hit["layer"] for hit in repo.json("search", "index")["hits"]] == ["archive"]
    assert repo.json("facts")["facts"] == [] and "index" not in repo.run("brief").stdout
    assert "in the archive already" in repo.run("forget", old["id"], code=1).stderr


def test_forget_points_to_retire_for_an_entry(repo):
    old = lesson(repo, CENTS)
    repo.merge_all()
    before = repo.files(".memdraft")
    line = next(number for number, text in enumerate(repo.read(FACTS).split("\n"), 1) if CENTS in text)
    for name in (old["id"], f"{FACTS}:{line}"):
        assert f"`memdraft retire {old['id']}`" in repo.run("forget", name, code=1).stderr
    assert repo.files(".memdraft") == before
    assert "memdraft retire" in repo.run("forget", f"{old['path']}:{old['line']}").stdout


def test_forget_takes_a_whole_file_that_is_one_memory(repo):
    note = repo.note(
        f"---\nname: money\ndescription: {CENTS}\nkind: convention\n---\n# Money\n\n{CENTS}.\n", "money.md"
    )
    (moved,) = repo.json("forget", ".agent-memory/money.md:8")["forgotten"]
    assert not note.exists() and f"description: {CENTS}" in repo.read(moved["to"]) and drafted(repo, "--all") == []


def test_forget_says_why_it_cannot(repo):
    repo.note("# Notes\n\n- Log in with password=Xk29fjq81mZp\n")
    repo.write(".cursor/rules/a.mdc", f"- {CENTS}.\n")
    lesson(repo, "Name each index by its table", "--key", "indexes")
    before = repo.files(".memdraft")
    for name, message in {
        ".agent-memory/notes.md:2": "no note is on this line",
        ".agent-memory/notes.md:3": "Delete it by hand",
        ".cursor/rules/a.mdc:1": "outside the notes folder",
        "../a.md:1": "no such file",
        "indexs": "Did you mean 'indexes'?",
        " ": "name a note",
    }.items():
        assert message in repo.run("forget", name, code=(1, 2)).stderr
    assert repo.files(".memdraft") == before


def test_consolidate_drains_what_is_not_live(repo):
    lesson(repo, "We chose Postgres for its partial indexes", kind="decision", today="2026-01-05")
    repo.merge_all(today="2026-01-05")
    repo.run("remember", "The audit export is due on Friday", today="2026-01-05")
    lesson(repo, "The importer is under way", kind="status", today="2026-01-05")
    lesson(repo, "We chose Redis for the queue", kind="decision", today="2026-01-05")
    repo.run("remember", "All steps done", "--key", "import_progress")
    repo.run("remember", "step 1 done, steps 2 and 3 remain", "--key", "refund_progress")
    targets = [action["to"].split("/")[-1] for action in repo.json("consolidate", "--apply")["actions"]]
    assert targets == [f"{reason}-2026-03.md" for reason in ("merged", "expired", "stale", "finished")]
    assert [line[21:35] for line in repo.read(ACTIVE).split("\n") if line[:1] == "-"] == [
        *("We chose Redis", "step 1 done, s")
    ]
    assert [change["title"] for change in drafted(repo, "--all")] == ["We chose Redis for the queue"]
    assert [change["op"] for change in repo.json("decay")["changes"]] == ["mark"]
    assert repo.run("consolidate").stdout == "Nothing to tidy.\n"


def test_an_old_note_stays_while_it_holds_a_keys_value(repo):
    lesson(repo, "Frankfurt", "--key", "region", kind="trivia", today="2026-01-05")
    assert "the key region" in repo.run("consolidate", "--apply").stdout
    assert "region = Frankfurt" in repo.run("facts").stdout


def test_the_largest_number_of_days_works(repo):
    repo.write("memdraft.json", json.dumps({"working": {"dailyDays": 1_000_000}}))
    lesson(repo, "The importer is under way", "--priority", "P2", kind="status", today="2001-01-05")
    repo.run("handoff", "--open", "Fees")
    assert repo.run("consolidate").stdout == "Nothing to tidy.\n" and "Open: Fees" in repo.run("brief").stdout


def test_an_id_that_names_a_credential_is_not_taken_for_one(repo):
    old = lesson(repo, "Rotate the API token and password monthly")
    repo.merge_all()
    assert f"retire {old['id']}" in repo.run("forget", old["id"], code=1).stderr
    assert lesson(repo, "A job rotates the API token", "--replaces", old["id"])["outcome"] == "proposed"
    repo.run("check")


def test_a_guessed_kind_stays_as_the_notes_grow(repo):
    texts = [
        "Stripe sends refund webhooks more than once, so the handler has to be idempotent",
        "Stripe can deliver the same refund webhook several times",
        "The refund limit is 90 days",
        "Reports are built from the replica",
    ]
    answers = [repo.json("remember", text, "--priority", "P1") for text in texts]
    for rule in distinct_rules(12):
        lesson(repo, rule, "--priority", "P1")
    rows = repo.json("promote")["classifications"][: len(texts)]
    assert [(row["kind"], row["outcome"]) for row in rows] == [(told["kind"], told["outcome"]) for told in answers]


@pytest.mark.parametrize(
    "text", ["Invoices are due 30 days after delivery", "Timesheets must be in before Friday noon"]
)
def test_a_declared_rule_is_no_deadline(repo, text):
    assert lesson(repo, text)["priority"] == "P2"
    repo.run("consolidate", "--apply", today="2026-06-01")
    assert [change["title"] for change in drafted(repo, today="2026-06-01")] == [text]


@pytest.mark.parametrize("merged", [False, True])
def test_the_answer_names_what_is_related_so_that_it_can_be_replaced(repo, merged):
    lesson(repo, CENTS)
    old = lesson(repo, "We decided to use Redis for the idempotency keys", kind="decision", today="2026-03-19")
    if merged:
        repo.merge_all()
    text = "We dropped Redis; idempotency keys now live in a Postgres table"
    answer = lesson(repo, text, "--why", "Redis evicted them", kind="decision")
    assert [(other["id"], other["reviewed"]) for other in answer["related"]] == [(old["id"], merged)]
    assert old["id"] in answer["answer"] and "related" not in lesson(repo, "Name each index by its table")
    assert repo.json("remember", text, "--replaces", old["id"])["outcome"] == "proposed"
    repo.merge_all()
    decisions = repo.read("workspace/memory/canon/decisions.md")
    assert "We decided" not in decisions and decisions.count("Redis evicted them") == 1


def test_giving_the_kind_afterwards_amends_the_note(repo):
    repo.run("remember", "The importer is slow", "--kind", "status", "--why", "It reads row by row")
    assert lesson(repo, "The importer is slow", kind="risk")["outcome"] == "proposed"
    assert lesson(repo, "The importer is slow", kind="risk")["stored"] is False
    assert "importer" not in repo.read(ACTIVE) and "row by row" in drafted(repo)[0]["text"]


def test_a_replacement_gives_its_true_reason(repo):
    repo.run("remember", "Uploads must go to local disk only.", "--kind", "convention")
    (old,) = repo.json("promote")["changes"]
    repo.run("apply")
    repo.run("remember", "Attachments are always streamed to S3.", "--kind", "convention", "--replaces", old["id"])
    assert 'its note says that it replaces "Uploads must' in repo.run("promote").stdout


def test_search_shows_a_corrected_fact_as_overturned(repo):
    repo.run("remember", "The staging database listens on port 5433.")
    repo.run("remember", "Correction: the staging database listens on port 6543, not 5433.")
    assert "[archive, overturned, reference, " in repo.run("search", "staging database port").stdout
