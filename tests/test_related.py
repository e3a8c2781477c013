"""Repeats and reversals: what is merged, what is shown side by side, and that each answer sticks."""

import pytest

from helpers import FACTS, LEDGER, TODAY, distinct_rules
from memdraft.similarity import compare, signature
from memdraft.similarity.profiles import profile
from memdraft.similarity.related import BY_WORDS, Relations
from semantic import SEMANTIC, needs_encoder
from stand_in import BOT, hub, note  # noqa: F401

# ruff: noqa: F811
REDIS = "We decided to use Redis for the cache."
POSTGRES = "We dropped Redis; the cache is now a Postgres table."
INDEX_LINE = "A retried webhook must never create a second invoice."
STORY = f"""---
kind: convention
---
## {INDEX_LINE[:-1]}

**Problem:** The provider sent one event three times during an outage, and a customer was billed for each.
**Fix:** Store the event's id under a unique index before any work starts.
"""


def merged(repo, *texts, name="old.md"):
    repo.note(note(*texts), name)
    repo.merge_all()


def changes(repo, *flags):
    return repo.json("promote", "--dry-run", *flags)["changes"]


def reversal(repo):
    merged(repo, REDIS)
    repo.note(note(POSTGRES), "new.md")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Always pin numpy < 2 in the build.", "Always pin numpy >= 2 in the build."),
        ("Always pin `numpy<2` in the build.", "Always pin `numpy>=2` in the build."),
        ("Keep the queue depth ≤ 40 on every broker.", "Keep the queue depth > 40 on every broker."),
        ("The worker must run with niceness -5.", "The worker must run with niceness +5."),
        ("Refunds over $50 need a second approver.", "Refunds over €50 need a second approver."),
    ],
)
@pytest.mark.parametrize("note_stays", [True, False])
def test_another_sign_is_a_replacement(repo, old, new, note_stays):
    merged(repo, old, name="2026-03-01.md")
    if not note_stays:
        (repo.root / ".agent-memory/2026-03-01.md").unlink()
    repo.note(note(new), "new.md")
    assert [change["op"] for change in changes(repo)] == ["replace"]


def test_a_rejection_remembers_its_signs(repo):
    repo.note(note("Always pin numpy < 2 in the build."), "2026-03-01.md")
    repo.run("review", input="r\n")
    (repo.root / ".agent-memory/2026-03-01.md").unlink()
    repo.note(note("In the build, always pin numpy < 2.", "Always pin numpy >= 2 in the build."))
    assert list(repo.outcomes().values()) == ["rejected", "proposed"]


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ("Pin numpy <= 2", "Pin numpy ≤ 2", "same"),
        ("Pin numpy < 2", "Pin numpy 2", None),
        ("Depend on left-pad ^1.2.0", "Depend on left-pad 1.2.0", None),
        ("Set the offset to -5", "Set the offset to 5", None),
        ("Pin numpy < 2", "Pin pandas >= 2", None),
        ("Open Settings > Billing to see invoices", "Open Settings, Billing to see invoices", "same"),
    ],
)
def test_signs_count_only_where_they_differ(one, other, verdict):
    assert compare(signature(one), signature(other)) == verdict


def test_an_index_line_and_its_story_are_one_entry(repo):
    repo.note(note(INDEX_LINE), "index.md")
    repo.note(STORY, "story.md")
    [change] = changes(repo)
    assert "unique index" in change["text"] and "index.md" in change["text"]
    repo.merge_all()
    assert changes(repo, "--all") == []


def test_a_story_replaces_its_merged_index_line(repo):
    merged(repo, INDEX_LINE)
    repo.note(STORY, "story.md")
    [change] = changes(repo)
    assert change["op"] == "replace" and "more fully" in change["reason"]
    repo.merge_all()
    assert repo.read(FACTS).count("A retried webhook") == 1 and changes(repo, "--all") == []


@pytest.mark.parametrize(
    "rest",
    [
        "That is no longer true, since the provider signs every delivery with a fresh key.",
        "Test accounts are billed twice on purpose, except on Sundays when the sandbox resets.",
    ],
)
def test_a_telling_that_takes_the_claim_back_does_not_swallow_it(repo, rest):
    repo.note(note(INDEX_LINE), "index.md")
    repo.note(note(f"{INDEX_LINE} {rest}"), "story.md")
    assert len(changes(repo, "--all")) == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (REDIS, POSTGRES),
        ("Always compare `parsed.netloc`.", "`netloc` let it through; always compare `parsed.hostname`."),
        (
            "Thumbnails are rendered by ImageMagick in the request.",
            "We no longer use ImageMagick; thumbnails come from libvips.",
        ),
    ],
)
@pytest.mark.parametrize("together", [False, True])
def test_a_reversal_is_offered_in_place_of_the_earlier(repo, old, new, together):
    heading = "---\nkind: convention\n---\n## Choices\n\n"
    repo.note(f"{heading}- {old}\n")
    [first] = changes(repo)
    if not together:
        repo.merge_all()
    repo.note(f"{heading}- {old}\n- {new}\n")
    assert [change["related"] for change in changes(repo) if "related" in change] == [[first["id"]]]
    output = repo.run("review", input="a\ni\n" if together else "i\n").output
    assert "[i]nstead" in output
    assert new[-12:-1] in repo.read(FACTS) and f"id:{first['id']}" not in repo.read(FACTS)
    assert changes(repo, "--all") == []


def test_facts_on_other_subjects_are_not_related(repo):
    merged(repo, REDIS, "Auth handlers must forward AbortSignal.")
    repo.note(note("We no longer squash commits on the release branch."), "new.md")
    assert "related" not in changes(repo)[0]


@pytest.mark.parametrize(("answer", "kept"), [("a", [True, True]), ("r", [True, False]), ("i", [False, True])])
def test_each_answer_in_review_sticks(repo, answer, kept):
    reversal(repo)
    assert "We decided to use Redis" in repo.run("review", input=f"{answer}\n").stderr
    assert [words in repo.read(FACTS) for words in ("We decided", "We dropped")] == kept
    assert changes(repo, "--all") == []
    assert "Nothing to review" in repo.run("review", "--related").stdout


@pytest.mark.parametrize(("answer", "kept"), [("b", [True, True]), ("o", [True, False]), ("n", [False, True])])
@pytest.mark.parametrize("day", [TODAY, "2026-04-01"])
def test_a_pair_that_was_applied_unseen_can_be_reviewed_later(repo, answer, kept, day):
    reversal(repo)
    repo.merge_all(today=day)
    assert "two related entries" in repo.run("review", "--related", input=f"{answer}\n").stderr
    assert [words in repo.read(FACTS) for words in ("We decided", "We dropped")] == kept
    assert "Nothing to review" in repo.run("review", "--related").stdout


@pytest.mark.parametrize("note_stays", [True, False])
def test_what_resembles_a_rejection_says_so(repo, note_stays):
    repo.note(note("The carrier sandbox is wiped every Sunday, so run `seed_shipments.py` on Monday."), "old.md")
    repo.run("review", input="r\n")
    if not note_stays:
        (repo.root / ".agent-memory/old.md").unlink()
    repo.note(
        note("Tracking numbers vanish from the carrier sandbox weekly; `seed_shipments.py` restores them."), "new.md"
    )
    assert "resembles something rejected" in repo.json("promote")["body"]


def test_a_secret_typed_into_the_related_entry_is_not_shown(repo):
    reversal(repo)
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    repo.write(FACTS, repo.read(FACTS).replace("for the cache**", f"for the cache** — {token}"))
    body = repo.json("promote")["body"]
    assert "We decided to use Redis" in body and token not in body


@needs_encoder
def test_the_encoder_finds_a_retelling_and_changes_no_entry(repo):
    merged(repo, "Keep automobile prices in cents.")
    repo.note(note("Store what a car costs as pennies."), "new.md")
    [plain] = changes(repo)
    repo.write("memdraft.yaml", SEMANTIC)
    before = repo.files()
    [helped] = changes(repo)
    assert len(helped.pop("related")) == 1 and helped == plain
    assert repo.files() == before


def tick(hub, old, new):
    request = hub.open
    assert f"[{old}] Let the new" in request["body"]
    request["body"] = request["body"].replace(f"[{old}] Let the new", f"[{new}] Let the new")


def opened(hub):
    hub.dev.note(note(REDIS), "old.md")
    hub.push()
    hub.run()
    hub.merge()
    hub.dev.note(note(POSTGRES), "new.md")
    hub.push()
    hub.run()


def test_a_box_in_the_pull_request_lets_the_new_replace_the_old_and_can_be_unticked(hub):
    opened(hub)
    both = hub.show(), hub.show(LEDGER)
    assert "We decided to use Redis" in hub.open["body"]
    tick(hub, " ", "x")
    hub.run()
    assert "We decided" not in hub.show() and "We dropped" in hub.show()
    assert hub.run()["pr"]["action"] == "unchanged"
    tick(hub, "x", " ")
    hub.run()
    assert (hub.show(), hub.show(LEDGER)) == both


def test_unticking_the_new_entry_keeps_the_old_even_with_the_box_ticked(hub):
    opened(hub)
    tick(hub, " ", "x")
    hub.run()
    hub.push("ash")
    hub.untick("We dropped")
    hub.run()
    assert "We decided" in hub.show() and "We dropped" not in hub.show()


def test_a_box_ticked_just_before_the_merge_is_followed_up(hub):
    opened(hub)
    tick(hub, " ", "x")
    hub.merge()
    assert [change["op"] for change in hub.run()["changes"]] == ["retire"]
    assert "We decided" not in hub.show()


@pytest.mark.parametrize("branch", ["kept", "deleted", "lost"])
def test_a_tick_outlives_a_bots_close(hub, branch):
    opened(hub)
    tick(hub, " ", "x")
    hub.close(by=BOT, delete=branch == "deleted")
    if branch == "lost":
        hub.lose_branch()
    for _ in range(2):
        hub.run()
        assert "We decided" not in hub.show() and "We dropped" in hub.show()
    tick(hub, "x", " ")
    hub.run()
    assert "We decided" in hub.show() and "We dropped" in hub.show()


def test_two_successors_of_one_entry_leave_one(repo):
    reversal(repo)
    repo.note(note("Redis is gone: cache rows now live in an unlogged `kv` table, swept hourly."), "newer.md")
    repo.run("review", input="i\ni\n")
    assert repo.read(FACTS).count("decay:active") == 1 and "We decided" not in repo.read(FACTS)


def test_status_lists_a_related_pair_until_it_is_answered(repo):
    reversal(repo)
    repo.merge_all()
    [concern] = repo.json("status")["needsPerson"]
    assert concern["topic"] == "related" and len(concern["ids"]) == 2
    repo.run("review", "--related", input="b\n")
    assert repo.json("status")["needsPerson"] == []


def test_each_text_is_scored_against_a_bounded_number(monkeypatch):
    scored = []
    monkeypatch.setattr(Relations, "_score", lambda self, earlier, later, *_: scored.append(later) or -1)
    Relations([profile(rule) for rule in distinct_rules(300)]).matches(range(300))
    assert max(map(scored.count, set(scored))) == BY_WORDS


LOGGED_REVERSALS = [
    ("We decided to host the docs on Netlify.", "Moved the docs off Netlify to Cloudflare Pages today."),
    ("We decided to use Moment.js for dates.", "Removed Moment.js, replaced with date-fns."),
    ("The API uses JWT for authentication.", "Update: we no longer use JWT, auth is session cookies now."),
    (
        "We decided to use Elasticsearch for product search.",
        "Done: migrated product search from Elasticsearch to Meilisearch (PR #412).",
    ),
]


@pytest.mark.parametrize(("old", "new"), LOGGED_REVERSALS)
@pytest.mark.parametrize(("answer", "kept"), [("r", [True, False]), ("i", [False, True])])
def test_a_log_line_that_overturns_an_entry_is_asked_about_once(repo, old, new, answer, kept):
    merged(repo, old)
    repo.note(f"- {new}\n- Removed an unused import.\n", "new.md")
    (change,) = changes(repo)
    assert change["related"]
    repo.run("review", input=f"{answer}\n")
    assert (old[:20] in repo.read(FACTS)) == kept[0]
    assert (repo.outcomes()[new] == "known") == kept[1]
    assert changes(repo) == []


@pytest.mark.parametrize(("old", "new"), LOGGED_REVERSALS)
def test_a_draft_of_everything_holds_the_log_line_that_overturns_one_of_its_entries(repo, old, new):
    repo.note(f"---\nkind: decision\n---\n- {old}\n", "2026-01-05.md")
    repo.note(f"- {new}\n- Removed an unused import.\n", "2026-02-09.md")
    drafted = repo.json("promote", "--all")["changes"]
    (reversal,) = [change for change in drafted if change.get("related")]
    assert {reversal["id"], *reversal["related"]} == {change["id"] for change in drafted}
    repo.run("apply")
    assert repo.json("promote", "--all")["changes"] == []


def test_a_draft_of_everything_follows_a_chain_of_reversals(repo):
    repo.note("---\nkind: decision\n---\n- We host the docs site on Netlify.\n", "2026-01-05.md")
    repo.note("- Updated the docs site: moved it off Netlify to the Fastly Compute sandbox.\n", "2026-02-09.md")
    repo.note("- Updated DNS and dropped the Fastly Compute sandbox.\n", "2026-03-02.md")
    assert len(repo.json("promote", "--all")["changes"]) == 3
    repo.run("apply")
    assert repo.json("promote", "--all")["changes"] == []


@pytest.mark.parametrize("header", ["kind: log", "type: user", "date: 2025-01-01"])
def test_a_reversal_that_is_declared_a_log_or_personal_or_is_older_is_not_raised(repo, header):
    old, new = LOGGED_REVERSALS[0]
    merged(repo, old, name="2026-01-05.md")
    repo.note(f"---\n{header}\n---\n- {new}\n", "new.md")
    assert changes(repo) == []


def test_a_reversal_reaches_the_reviewer_though_the_docs_say_it_too(repo):
    reversal(repo)
    repo.write("README.md", f"# Shop\n\n{POSTGRES}\n")
    assert [bool(change["related"]) for change in changes(repo)] == [True]


def test_a_logged_reversal_stays_in_the_pull_request_and_out_once_that_is_closed(hub):
    old, new = LOGGED_REVERSALS[0]
    hub.dev.note(note(old), "old.md")
    hub.dev.merge_all()
    hub.dev.note(f"- {new}\n", "new.md")
    hub.push()
    hub.run()
    assert "Cloudflare" in hub.show() and hub.run()["pr"]["action"] == "unchanged"
    hub.close(delete=True)
    hub.lose_branch()
    assert hub.run()["changes"] == []


def test_a_range_sign_that_stands_alone_is_meaning():
    caret, tilde = (signature(f"Dependencies must use {sign} ranges in package.json.") for sign in "^~")
    assert compare(caret, tilde) == "conflict"


def test_a_neighbour_that_denies_a_cause_is_shown(repo):
    old = "Changing `tenant_id` orphans stored results, so rebuild them after each edit."
    new = "The config path decides where a worker looks: a shard is picked by that, not by `tenant_id`."
    repo.note(note(old, new))
    assert sum(bool(change.get("related")) for change in changes(repo)) == 1


def test_an_old_note_that_arrives_after_its_reversal_is_shown_beside_it(repo):
    merged(repo, "RabbitMQ is gone, and every worker polls SQS.", name="2026-02-10.md")
    repo.note(note("We chose RabbitMQ for background jobs, because routing keys suit our fan-out."), "2026-01-05.md")
    assert changes(repo)[0]["related"]


def test_long_entries_are_related_if_one_title_holds_the_other(repo):
    first = (
        "**Optimize image lookups in loops** — Each gallery row opened the blob store twice, which stalled"
        " scrolling on older phones; keep a map by asset key for the whole render pass and clear it afterwards."
    )
    second = (
        "**Optimize image lookups in loops with a bounded LRU of decoded WebP tiles** — Memory climbed until Android"
        " killed the process during long albums, so evict beyond two hundred bitmaps and recycle whatever falls out."
    )
    merged(repo, first)
    repo.note(note(second), "new.md")
    assert changes(repo)[0]["related"]


def test_a_formatter_that_respells_numbers_changes_nothing(repo):
    text = "---\nkind: convention\n---\n## Links must be light\n\nStyle each link so:\n\n```css\n{}\n```\n"
    repo.note(text.format("a{color:#FFF;margin:.5em}"))
    repo.merge_all()
    repo.note(text.format("a {\n  color: #fff;\n  margin: 0.5em;\n}"))
    assert changes(repo) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Deployments müssen immer über Jenkins laufen.", "Deployments von Jenkins auf GitHub Actions umgestellt."),
        ("Wir verwenden Redis für den Cache.", "Redis wird nicht mehr verwendet, der Cache liegt in Postgres."),
        ("Toujours héberger la documentation sur Netlify.", "La documentation n'est plus sur Netlify."),
        ("Для кэша сессий всегда используем Redis.", "Redis больше не используется, кэш сессий теперь в Postgres."),
        ("会话缓存必须使用 Redis。", "会话缓存不再使用 Redis，改为 Postgres。"),
        ("The API uses JWT for authentication.", "Update: the API authenticates with session cookies."),
        ("Run `make migrate` before deploying.", "UPDATE (2026-05-02): migrations run on boot, skip `make migrate`."),
        ("The checkout test is flaky because of the clock.", "Actually, the checkout test flakes on a shared port."),
        ("The admin session timeout must be 30 minutes.", "Bumped admin session timeout to 60 minutes."),
        ("We decided to keep the worker pool at 4 threads.", "Worker pool: 16 threads."),
        ("Formatter line length is 80 columns for Kotlin.", "Wrap Kotlin code at 120 characters, per the formatter."),
    ],
)
def test_a_correction_reaches_a_default_draft(repo, old, new):
    merged(repo, old)
    repo.note(f"- {new}\n", "new.md")
    (change,) = changes(repo)
    assert change.get("related") or change["op"] == "replace"
    repo.run("review", input="r\n")
    assert changes(repo) == []


@pytest.mark.parametrize(
    "line", ["Worker pool: 4 threads busy.", "Closed 16 tickets.", "Update: lunch is here.", "Worker pool: see PR #16."]
)
def test_a_log_line_that_changes_no_value_stays_out(repo, line):
    merged(repo, "We decided to keep the worker pool at 4 threads.")
    repo.note(f"- {line}\n", "new.md")
    assert changes(repo) == []


def test_a_cue_in_a_sentence_on_something_else_overturns_nothing(repo):
    merged(repo, "Invoice PDFs must embed the Noto font, or the printer shows boxes.")
    story = (
        "Invoice PDFs are signed by the ledger service during the nightly batch, which holds the only certificate."
        " The signer queues each document by customer number and retries on a timeout until the morning export begins."
        " Auditors fetch the signed copies from cold storage. The old cron wrapper was removed."
    )
    repo.note(note(story), "new.md")
    (change,) = changes(repo)
    assert "overturn" not in change["reason"] and "related" not in change


def test_a_decision_against_what_an_entry_chose_is_shown_beside_it(repo):
    merged(repo, "Allow date selection up to the current day in the browser's report form, since S3 has live files.")
    new = "Calculate yesterday for the picker's upper bound, rather than allowing current day selection."
    repo.note(note(f"{new} Partial totals confused the store managers and broke weekly comparisons."), "new.md")
    assert changes(repo)[0]["related"]
