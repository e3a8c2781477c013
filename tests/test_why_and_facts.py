"""`why` and `facts`."""

import pytest

from upkeep import entry, note, write_canon

OLD, NEW = (f"Sessions in `src/auth/session.ts` expire after {n} minutes" for n in (30, 15))


@pytest.fixture
def shop(repo):
    repo.write("src/auth/session.ts", "")
    repo.write(
        "docs/adr/0007-cookies.md", "---\nsupersedes: ADR-0002\n---\n# Cookies\n[It](../../src/auth/session.ts)\n"
    )
    repo.write(
        ".cursor/rules/auth.mdc", "---\nkind: convention\nglobs: src/auth/**\n---\n- Handlers forward AbortSignal\n"
    )
    note(repo, "convention", OLD, "Money is stored as integer cents")
    repo.merge_all(today="2026-01-10")
    note(repo, "convention", NEW, "Money is stored as integer cents")
    repo.merge_all(today="2026-02-10")
    note(repo, "trap", "Safari drops the `ADR-0007` cookie that `session.ts` sets in an iframe", name="safari.md")
    return repo


def test_why_a_file_is_like_this(shop):
    before = shop.files()
    answer = shop.json("why", "src/auth/session.ts")
    cited, scoped = answer["entries"]
    assert (cited["title"], cited["via"], cited["from"]) == (NEW, "cites", [".agent-memory/notes.md"])
    assert [(old["title"], old["retired"]) for old in cited["replaces"]] == [(OLD, "2026-02-10")]
    assert [memory["lines"] for memory in cited["supportedBy"]] == [[4, 4]]
    assert scoped["title"].endswith("Handlers forward AbortSignal") and scoped["via"] == "scope"
    (decision,) = answer["entities"]
    assert (decision["id"], decision["replaces"]) == ("ADR-0007", ["ADR-0002"])
    assert decision["supportedBy"][0]["path"] == answer["memories"][0]["path"] == ".agent-memory/safari.md"
    assert f'replaced "{OLD}" on 2026-02-10' in shop.run("why", "src/auth/session.ts").stdout
    assert shop.files() == before


def test_why_takes_a_path_as_it_is_typed(shop):
    expected = shop.json("why", "src/auth/session.ts")["entries"]
    for typed in (["session.ts"], ["src/auth/session.ts:12"], [shop.root / "src/auth/session.ts"], ["src/auth/"]):
        assert shop.json("why", *typed)["entries"] == expected
    assert shop.json("why", "./auth/session.ts", "-C", shop.root / "src")["entries"] == expected
    assert [row["via"] for row in shop.json("why", "src/auth/unwritten.ts")["entries"]] == ["scope"]
    assert "neither a path" in shop.run("why", "../../nothing").stdout
    assert "a file or folder within" in shop.run("why", ".", code=2).stderr


def test_why_takes_an_id(shop):
    current = shop.json("why", "session.ts")["entries"][0]
    (old,) = shop.json("why", current["replaces"][0]["id"])["entries"]
    assert (old["status"], old["replacedBy"]) == ("retired", current["id"])
    assert [row["via"] for row in shop.json("why", "ADR-0007")["entities"]] == ["id"]


def texts(repo, *arguments):
    return [fact["text"] for fact in repo.json("facts", *arguments)["facts"]]


def test_facts_now_and_before(shop):
    assert texts(shop, "session") == texts(shop, "sessions", "--as-of", "2026-02-10") == [NEW]
    assert texts(shop, "session", "--as-of", "2026-02-09") == [OLD]
    assert texts(shop, "--as-of", "2026-01-09") == texts(shop, "ession") == texts(shop, "(") == []
    _, old = shop.json("facts", "30 minutes", "--history")["facts"]
    assert (old["since"], old["until"], old["replacedBy"]["text"]) == ("2026-01-10", "2026-02-10", NEW)
    shop.run("facts", "--as-of", "last week", code=2)


def test_keyed_facts_are_marked_unreviewed(repo):
    for today, value in (("2026-01-05", "eu-west-1"), ("2026-02-05", "us-east-2")):
        repo.run("remember", value, "--key", "region", today=today)
    assert repo.run("facts").stdout.startswith("- [unreviewed] region = us-east-2\n")
    assert texts(repo, "region", "--as-of", "2026-01-31") == ["region = eu-west-1"]
    assert "replaced by: region = us-east-2" in repo.run("facts", "--history").stdout


def test_a_move_is_no_history_and_a_retirement_gives_its_reason(repo):
    write_canon(repo, entry("Tabs", "tabs"))
    repo.run("move", "tabs", "--to-section", "Style", "--apply")
    assert texts(repo, "--history") == ["Tabs"]
    repo.run("retire", "tabs", "--reason", "Spaces won.", "--apply")
    assert texts(repo) == [] and "retired: Spaces won." in repo.run("facts", "--history").stdout


def test_a_fact_keeps_its_dash_and_survives_a_damaged_date(repo):
    write_canon(repo, entry("Tabs", "tabs", "2026-13-45", text="as gofmt has it."))
    assert texts(repo) == texts(repo, "--as-of", "2026-01-01") == ["Tabs — as gofmt has it."]


def test_a_long_fact_is_cut_for_people_and_whole_in_json(repo):
    write_canon(repo, entry("Gates", "gates", text="Run each gate. " * 40 + "The end."))
    assert " …\n" in repo.run("facts").stdout and texts(repo)[0].endswith("The end.")


def test_why_follows_a_rename(shop):
    shop.write("src/auth/session.ts", "export const minutes = 15;\n")
    shop.commit()
    shop.git("mv", "src/auth/session.ts", "src/login.ts")
    assert [(row["title"], row["via"]) for row in shop.json("why", "src/login.ts")["entries"]] == [(NEW, "renamed")]
    assert "cites its old name" in shop.run("why", "src/login.ts").stdout


@pytest.mark.parametrize(
    ("text", "status", "replaces"),
    [
        ("## Status\n\nAccepted\n\nSupersedes [2. Tokens](0002-tokens.md)\n", "Accepted", ["ADR-0002"]),
        ("* Status: superseded by ADR-0009\n", "superseded by ADR-0009", []),
        ("**Status:** Proposed\n**Supersedes:** ADR-0001, ADR-0002\n", "Proposed", ["ADR-0001", "ADR-0002"]),
        ("## Status\n\n## Context\n\nA cookie supersedes the header of ADR-0002.\n", None, []),
    ],
)
def test_why_reads_a_records_status_from_its_text(repo, text, status, replaces):
    repo.write("docs/adr/0007-cookies.md", f"# 7. Cookies\n\n{text}")
    (record,) = repo.json("why", "ADR-0007")["entities"]
    assert (record.get("status"), record["replaces"]) == (status, replaces)
