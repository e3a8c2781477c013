"""`decay`: uses, age, deleted rules, and a year in the life of a canon."""

import datetime

import pytest

from helpers import FACTS, LEDGER
from upkeep import ARCHIVE, CENTS, CLOCK, entry, note, write_canon

RULE = ".cursor/rules/billing.mdc"


def day(number):
    return (datetime.date(2026, 1, 1) + datetime.timedelta(number)).isoformat()


def decay(repo, number, *flags):
    return {row["id"]: row["op"] for row in repo.json("decay", *flags, today=day(number))["changes"]}


def used_canon(repo, *entries):
    """Its pinned entry shows that uses are logged here."""
    write_canon(repo, entry("Pinned", "pinned", pin="P0", ref=1, last=day(0)), *entries)


def test_with_no_use_ever_logged_it_says_so_and_proposes_nothing(repo):
    write_canon(repo, entry("Tabs", "tabs"))
    assert "No use has ever been logged" in repo.run("decay", today=day(400)).stdout
    assert decay(repo, 400) == {}


def test_each_step_is_announced_seven_days_ahead(repo):
    used_canon(repo, entry("Tabs", "tabs"))

    def step(number):
        result = repo.json("decay", "--apply", today=day(number))
        return [row["op"] for row in result["changes"]], [(row["state"], row["on"]) for row in result["notices"]]

    assert [step(n) for n in (52, 53, 59)] == [([], []), *[([], [("dormant", day(60))])] * 2]
    assert step(60) == (["mark"], []) and "decay:dormant" in repo.read(FACTS)
    assert [step(n) for n in (142, 143, 149)] == [([], []), *[([], [("archived", day(150))])] * 2]
    assert step(150) == (["retire"], []) and "Unused for 150 days." in repo.read(ARCHIVE)


def test_a_late_first_run_still_gives_the_days_of_grace(repo):
    used_canon(repo, entry("Tabs", "tabs"))
    assert f"archived from {day(307)}: Tabs" in repo.run("decay", "--apply", today=day(300)).stdout
    assert (decay(repo, 306), decay(repo, 307)) == ({}, {"tabs": "retire"})


def test_the_periods_are_configurable(repo):
    repo.write("memdraft.yaml", "decay: {dormantDays: 5, archiveDays: 10, graceDays: 0}")
    used_canon(repo, entry("Tabs", "tabs"))
    assert [decay(repo, n) for n in (4, 5, 10)] == [{}, {"tabs": "mark"}, {"tabs": "retire"}]


def test_a_search_is_a_use_that_dirties_nothing_and_wakes_the_entry(repo):
    used_canon(repo, entry("Indent with tabs", "tabs", own="kept"))
    decay(repo, 60, "--apply")
    repo.commit()
    for number in (100, 100, 120):
        repo.run("search", "indent", today=day(number))
    assert repo.git("status", "--porcelain") == ""
    assert decay(repo, 160, "--apply") == {"tabs": "mark"}
    assert entry("Indent with tabs", "tabs", own="kept", ref=2, last=day(120)) in repo.read(FACTS)
    assert (decay(repo, 179), decay(repo, 180)) == ({}, {"tabs": "mark"})


def test_every_hit_is_a_use(repo):
    write_canon(repo, *(entry(f"Module part_{n} is set up first", f"part{n}") for n in range(8)))
    hits = repo.json("search", "module", "--limit", 6, today=day(1))["hits"]
    assert decay(repo, 2).keys() == {hit["id"] for hit in hits} and len(hits) == 6


def test_the_budget_takes_the_longest_unused_and_counts_uses_besides(repo):
    repo.write("memdraft.yaml", "promote: {limit: 2}")
    used_canon(repo, *(entry(f"Rule {n}", f"rule{n}", day(n)) for n in (2, 0, 3, 1)), entry("Indent", "indent"))
    repo.run("search", "indent", today=day(90))
    assert decay(repo, 100).keys() == {"rule0", "rule1", "indent"} and len(decay(repo, 100, "--all")) == 5
    assert repo.json("decay", today=day(100))["waiting"] == 2
    assert "2 more waiting" in repo.run("decay", "--apply", today=day(100)).stdout
    assert decay(repo, 100).keys() == {"rule2", "rule3"}


def test_a_new_note_that_says_the_same_is_one_use(repo):
    note(repo, "convention", CLOCK)
    repo.merge_all(today=day(0))
    note(repo, "convention", CLOCK, name=f"{day(-9)}.md")
    assert repo.json("decay", "--apply", today=day(50))["useLogged"] is False
    note(repo, "convention", f"{CLOCK}.", name="again.md")
    assert len(decay(repo, 50, "--apply")) == 1
    assert f"ref:1 | last:{day(50)}" in repo.read(FACTS) and decay(repo, 100) == {}
    note(repo, "convention", CLOCK, name=f"{day(90)}.md")
    decay(repo, 100, "--apply")
    assert f"ref:2 | last:{day(90)}" in repo.read(FACTS) and decay(repo, 101) == {}


def test_age_alone_is_not_staleness(repo):
    repo.write("src/money.py", "")
    used_canon(
        repo,
        entry("Postgres", "decision", type="decision"),
        entry("Retries", "principle", type="principle"),
        entry("Money", "cited", text="See `src/money.py`."),
        entry("Python", "scoped").replace("\n  <!--", "\n  Applies to `*.py`.\n  <!--"),
        "- Typed by hand (2020-01-01)\n",
        entry("Dates", "gone", text="See `src/money.py` and `src/dates.py`."),
    )
    assert decay(repo, 900) == {"gone": "mark"}


def test_a_pin_wakes_a_dormant_entry_and_damaged_keys_do_no_harm(repo):
    damaged = entry("Odd", "odd", "2026-13-45", ref="many", last="yesterday")
    used_canon(repo, entry("Tabs", "tabs", decay="dormant", pin="P0"), damaged, entry("Far", "far", "9999-12-31"))
    repo.write(".memdraft/usage/2026-02-30.v1", b"\xff\xfeodd")
    assert decay(repo, 200, "--apply") == {"tabs": "mark"} and "dormant" not in repo.read(FACTS)


@pytest.mark.parametrize(("op", "state"), [("mark", "active"), ("retire", "dormant")])
def test_a_refusal_holds_until_a_person_asks(repo, op, state):
    used_canon(repo, entry("Tabs", "tabs", decay=state))
    repo.write(LEDGER, f'{{"version": 1}}\n{{"id": "tabs", "state": "rejected", "op": "{op}"}}\n')
    assert (decay(repo, 200), decay(repo, 200, "--all")) == ({}, {"tabs": op})


def test_a_restored_entry_is_not_archived_again(repo):
    used_canon(repo, entry("Tabs", "tabs", decay="dormant"))
    assert decay(repo, 200, "--apply") == {"tabs": "retire"}
    repo.run("restore", "tabs", "--apply", today=day(201))
    assert [decay(repo, n, "--apply") for n in (202, 500, 900)] == [{}, {"tabs": "mark"}, {}]


@pytest.mark.parametrize(
    ("rule", "other", "retired"),
    [
        (None, "", [CENTS, CLOCK]),
        (f"- {CLOCK}.\n", "", [CENTS]),
        (None, f"- {CLOCK}.\n", [CENTS]),
        (f"- {CLOCK}.\n- {CENTS} in the ledger.\n", "", []),
        ("<<<<<<< a\n=======\n>>>>>>> b\n", "", []),
    ],
    ids=["file deleted", "one rule deleted", "another note says it", "reworded", "unreadable"],
)
def test_a_deleted_cursor_rule_is_proposed_for_retirement(repo, rule, other, retired):
    header = "---\nkind: convention\n---\n"
    repo.write(RULE, f"{header}- {CENTS}.\n- {CLOCK}.\n")
    repo.merge_all()
    repo.write(RULE, header + rule) if rule else (repo.root / RULE).unlink()
    repo.note(header + other)
    changes = repo.json("decay", code=int("<" in (rule or "")))["changes"]
    assert sorted(row["title"] for row in changes if row["op"] == "retire") == retired
    repo.write("memdraft.yaml", "memory: {adapters: playbook-memory}")
    assert all(row["op"] == "mark" for row in repo.json("decay")["changes"])


YEAR = {
    # title: (kind, the week of its note, the weeks in which somebody searches for it, whether to keep it)
    "Refunds are issued through the ledger service": ("convention", 0, range(0, 52, 2), True),
    "Quarterly VAT export needs the Dublin timezone": ("trap", 1, range(12, 52, 13), True),
    "Postgres was chosen over DynamoDB for its joins": ("decision", 0, (), True),
    "A retry hides the first error": ("principle", 3, (), True),
    "Rounding lives in `src/money.py` alone": ("convention", 2, (), True),
    "Webhook signatures expire after five minutes": ("trap", 4, (), True),
    "Sandbox cards decline on Sundays": ("trap", 47, (), True),
    "SOAP envelopes are built by `src/soap.py`": ("architecture", 0, (1, 5), False),
    "Jenkins agents run out of inodes": ("trap", 2, (3, 8), False),
    "Black Friday banner copy is owned by marketing": ("reference", 6, (), False),
}


@pytest.mark.parametrize("budget", [None, 80, 2000], ids=["no briefs", "short briefs", "default briefs"])
def test_a_year_leaves_what_a_maintainer_would_keep(repo, budget):
    """The webhook is noted again every ten weeks; the SOAP client goes in week 20, and the Cursor rule in week 30."""
    repo.write("src/money.py", "")
    repo.write("src/soap.py", "")
    repo.write(RULE, "---\nkind: convention\n---\n- Components are written as classes.\n")
    note(repo, "convention", "Card numbers never reach our logs", name="pinned.md")
    repo.note(repo.read(".agent-memory/pinned.md").replace("kind:", "priority: P0\nkind:"), "pinned.md")
    for week in range(53):
        today = day(7 * week)
        for number, (title, (kind, noted, searches, _)) in enumerate(YEAR.items()):
            if week == noted or (title.startswith("Webhook") and week % 10 == noted):
                note(repo, kind, title, name=f"{today}-{number}.md")
            if week in searches:
                repo.run("search", title.split()[0], today=today)
        if budget:
            repo.run("brief", "--files", "src/money.py", "--budget", budget, today=today)
        if gone := {20: "src/soap.py", 30: RULE}.get(week):
            (repo.root / gone).unlink()
        repo.merge_all(today=today)
        repo.run("decay", "--apply", today=today)
    facts = repo.json("facts", "--history", today=today)["facts"]
    keep = {
        "Card numbers never reach our logs",
        *(title for title, row in YEAR.items() if row[-1]),
    }
    assert {fact["text"] for fact in facts if fact["current"]} == keep
    assert {fact["text"] for fact in facts} == {*keep, *YEAR, "Components are written as classes"}
    assert len(facts) == len(YEAR) + 2
