import json

import pytest

from helpers import CANDIDATE


def classified(repo, *arguments, **options):
    return repo.json("classify", *arguments, **options)["classifications"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Auth handlers must forward AbortSignal.", "convention"),
        ("Never ignore errors from `tx.Commit()`.", "convention"),
        ("The bundle must stay under 91 KB.", "convention"),
        ("Never edit a migration after it is merged.", "convention"),
        ("Added a retry helper to the client.", "log"),
        ("The bundle is 91 KB.", "snapshot"),
        ("CI is green.", "status"),
        ("The release is due 2026-03-10.", "status"),
        ("The deadline for the billing migration is Friday.", "status"),
        ("[ ] Wire up the billing webhook.", "status"),
        ("Fixed the login test.", "log"),
        (
            "The login test failed because the fixture reused an expired session; creating one per test fixed it.",
            "failure",
        ),
        ("SQLite silently ignores foreign keys unless `PRAGMA foreign_keys=ON` is set on each connection.", "trap"),
        ("We chose Postgres over DynamoDB because the reports need joins.", "decision"),
        ("Never log request bodies.", "convention"),
        ("As a baker, I want to see tomorrow's orders", "status"),
        ("As an admin I need a way to lock accounts.", "status"),
        ("Install prefix: `~/vendor/a`", "snapshot"),
        ("User story: as a driver I can see my next stop", "status"),
        ("Going forward, never start coding without showing a plan", "governance"),
        ("Be careful about memory growth in the thumbnail worker", "risk"),
        ("This holds for any project: delete a flag once it has shipped", "principle"),
        ("The daemon is up", "status"),
        ("Staging is back up.", "status"),
        ("Watch for SQLite lock contention", "risk"),
        ("Keep an eye on the queue's depth after each deploy.", "risk"),
        ("To deploy:\n  1. Build the image\n  2. Push it\n  3. Restart the service", "procedure"),
        ("To deploy:\n  - build the image\n  - push it\n  - restart the service", "procedure"),
        ("New rule for STEERING: never end without a summary", "governance"),
        ("In any project, prefer deleting code to adding a flag", "principle"),
        ("Follow `docs/adr/0001-storage.md` when changing persistence.", "convention"),
        ("Write clean, readable code.", "trivia"),
        ("You are an expert TypeScript developer.", "trivia"),
        ("[Decision 1]", "scaffold"),
        ("`npm test`", "scaffold"),
        ("npm test", "scaffold"),
        ("From now on always show me the plan first.", "governance"),
        ("I assumed the cache was per user; check the key's scope before relying on it.", "correction"),
    ],
)
def test_kind(repo, text, kind):
    repo.note(f"- {text}\n")
    assert classified(repo)[0]["kind"] == kind


@pytest.mark.parametrize(
    "text",
    [
        "金额必须用整数分存储，禁止使用浮点数。",
        "マイグレーションは必ず `db/migrate` に置くこと。",
        "Никогда не вызывайте `save()` внутри транзакции: запись блокируется.",
        "Datumswerte werden in der Datenbank immer als UTC gespeichert, nie in lokaler Zeit.",
        "Las migraciones nunca deben borrar una columna en la misma versión que deja de usarla.",
        "Οι μεταναστεύσεις της βάσης δεν πρέπει ποτέ να διαγράφουν στήλη στην ίδια έκδοση.",
    ],
)
def test_no_note_is_discarded_for_its_language(repo, text):
    repo.note(f"- {text}\n")
    assert classified(repo)[0]["route"] != "discard"


def test_each_result_says_what_decided(repo):
    repo.note("- CI is green.\n- Auth handlers must forward AbortSignal.\n")
    by_rule, by_model = (row["reason"] for row in classified(repo))
    assert by_rule == 'rule passing-state: "CI is green."'
    assert by_model.startswith("model: ")
    assert "must" in by_model or "cue:duty" in by_model
    explained = repo.run("classify", "--explain").stdout
    assert by_rule in explained
    assert by_model in explained
    assert by_rule not in repo.run("classify").stdout


@pytest.mark.parametrize(("line", "key", "value"), [("kind: risk", "kind", "risk"), ("route: human", "route", "human")])
def test_front_matter_wins_over_the_rules(repo, line, key, value):
    repo.note(f"---\n{line}\n---\nCI is green.\n")
    [row] = classified(repo)
    assert (row[key], row["reason"]) == (value, f"front matter: {key} {value}")


def test_a_misspelt_kind_is_a_problem(repo):
    repo.note("---\ntitle: x\nkind: conventon\n---\nUse tabs.\n")
    assert "notes.md:3: unknown kind 'conventon'. Did you mean 'convention'?" in repo.run("classify", code=1).stderr


def test_a_project_extends_overrides_and_disables_rules(repo):
    repo.note("## Scratch\n- Auth handlers must forward AbortSignal.\n## Other\n- CI is green.\n- [Decision 1]\n")
    assert [row["kind"] for row in classified(repo)] == ["convention", "status", "scaffold"]
    repo.write(
        "rules.yaml",
        """
        rules:
          - {name: scratch, kind: status, heading: ^scratch$}
          - {name: passing-state, kind: risk, text: green, unless: red}
        """,
    )
    repo.write("memdraft.yaml", "classify: {rules: rules.yaml, disable: placeholder}")
    first, second, third = classified(repo)
    assert (first["kind"], first["reason"]) == ("status", 'rule scratch: "Scratch"')
    assert second["kind"] == "risk"
    assert "placeholder" not in third["reason"]


@pytest.mark.parametrize(
    "text", [json.dumps(CANDIDATE), json.dumps([CANDIDATE]), json.dumps({"candidates": [CANDIDATE]})]
)
def test_candidates_from_another_tool(repo, text):
    repo.note("- This note is not read.\n")
    [row] = classified(repo, "--from", "-", input=text)
    assert (row["candidate"], row["kind"], "lines" in row) == (CANDIDATE, "convention", False)


def test_ingest_json_promotes_to_the_same_entries(repo):
    repo.write(".cursor/rules/a.mdc", "---\nglobs: '*.sql'\n---\n## Redis\n- must never hold session data\n")
    file = repo.write("found.json", repo.run("ingest", "--json").stdout)
    direct = repo.json("promote", "--all")["changes"]
    assert direct
    assert repo.json("promote", "--all", "--from", file)["changes"] == direct


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps([CANDIDATE, {**CANDIDATE, "confidence": 2}]), "candidate 2 has a wrong 'confidence'"),
        (json.dumps({**CANDIDATE, "facts": "x"}), "unknown key 'facts'. Did you mean 'fact'?"),
        (json.dumps({"schemaVersion": 1}), "candidate 1 has no 'id'"),
        (json.dumps([CANDIDATE, {**CANDIDATE, "fact": "Other."}]), "candidate 2 has the id of an earlier"),
        (json.dumps({**CANDIDATE, "confidence": float("nan")}), "not valid JSON"),
        ("[1]", "candidate 1 is not an object"),
        ('{"a":\n}', "standard input:2: this is not valid JSON"),
    ],
)
def test_wrong_candidates_are_refused(repo, text, message):
    assert message in repo.run("classify", "--from", "-", input=text, code=1).stderr
