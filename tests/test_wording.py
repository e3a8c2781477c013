"""An entry says what its note said, to a reader who has not seen the note."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from helpers import FACTS
from memdraft.canon.entry import entry_from_text

RULES = "---\nkind: convention\n---\n"


def changes(repo, note, name="notes.md"):
    repo.note((RULES + note).encode(), name)
    return repo.json("promote", "--all", "--dry-run")["changes"]


@pytest.mark.parametrize(
    ("rule", "title"),
    [
        ("Buffers must hold 2**8 or 2**16 items.", "Buffers must hold `2**8` or `2**16` items"),
        ("Exclude **/dist and src/** from the linter.", "Exclude `**/dist` and `src/**` from the linter"),
        ("Never forward **kwargs to the **base** class.", "Never forward `**kwargs` to the base class"),
        ("Exclude `**/dist` from **the `lint` job** in CI.", "Exclude `**/dist` from the `lint` job in CI"),
        ("Keep every __init__.py free of imports.", "Keep every `__init__.py` free of imports"),
        ("Write Windows builds to C:\\out\\", "Write Windows builds to `C:\\out\\`"),
        ("Never edit the files in gen/*", "Never edit the files in `gen/*`"),
        ("Keep the team's Q&amp;A and R&amp; D pages in sync.", "Keep the team's Q&amp;A and R&amp; D pages in sync"),
    ],
)
def test_a_title_keeps_its_signs_and_stays_bold(repo, rule, title):
    [change] = changes(repo, f"- {rule}\n")
    assert change["title"] == title
    assert MarkdownIt().render(change["text"]).count("<strong>") == 1
    repo.merge_all()
    assert repo.json("retire", "--title", title)["changes"][0]["id"] == change["id"]


@pytest.mark.parametrize(
    ("note", "title"),
    [
        ("# Anti-patterns\n\n## Caching\n\n- Store sessions in the process's memory.", "Anti-patterns: Store"),
        ("# Anti-patterns\n\n## Do instead\n\n- Store sessions in the shared `SessionStore`.", "Store"),
        ("## Legacy API only\n\n- Send amounts as strings, and dates as epoch seconds.", "Legacy API only: Send"),
        (f"## Never do any of {'these ' * 30}\n\n- Store sessions in the process's memory.", "Never: Store"),
        (
            "## Staging\n\n### Access\n\n- Deploys need no approval from the on-call engineer.",
            "Staging: Deploys",
        ),
        (
            "## Target users\n\n- Shop owners who keep their own books and have no staff for it, in any market.",
            "Target users: Shop",
        ),
        ("## Work log (morning)\n\n- Plugins import only from `base`.", "Plugins"),
        ("## 通用编码规范\n\n- 金额必须用整数分存储。", "金额"),
        ("## Pattern 2: Retry on 409\n\nThe ledger service rejects concurrent writes.", "Retry on 409"),
        ("## Staging\n\n- Deploys to staging need no approval from the on-call engineer.", "Deploys"),
    ],
)
def test_a_title_carries_the_headings_that_limit_it(repo, note, title):
    [change] = changes(repo, note)
    assert change["title"].startswith(title)


LONG = "The importer must finish every batch of supplier invoices before the nightly ledger export starts on the host"
CODE = "```sh\nmake seed\n```"


@pytest.mark.parametrize(
    ("note", "title"),
    [
        (
            "- **CRITICAL:** never share a printer handle between threads.",
            "Never share a printer handle between threads",
        ),
        ("- 🔥 **Key insight**: Workers must flush logs before exit.", "Workers must flush logs before exit"),
        ("- **Bad:** Workers flush their logs after exit.", "Bad: Workers flush their logs after exit"),
        ("- ❌ Flush the worker's logs after it exits.", "❌ Flush the worker's logs after it exits"),
        (
            "## Package manager\n\nAlways run pnpm in this workspace.",
            "Package manager: Always run pnpm in this workspace",
        ),
        ("## L-006: [gotcha] Fixtures need an importance ✅\n\nZero breaks a check.", "Fixtures need an importance"),
        ("- [hits: 3] Workers must flush logs before exit.", "Workers must flush logs before exit"),
        ("- **[2026-03-11] Stores need real migrations**\n  Add a version.", "Stores need real migrations"),
        ("- The user said that workers must flush logs before exit.", "Workers must flush logs before exit"),
        ("- The user told me to never squash a release branch.", "Never squash a release branch"),
        ("- On March 3, 2026 we found that workers drop their logs.", "Workers drop their logs"),
        ("- **Workers drop their logs (2026-03-03)** — flush them.", "Workers drop their logs"),
        ("- When the queue is full — drop the oldest job.", "When the queue is full — drop the oldest job"),
        (f"- {LONG}, because the export locks the tables that it writes to for about an hour.", LONG),
        (f"- {LONG} (the one with the big disk, which finance also uses for its reports).", LONG),
        (f"# Fixtures\n\n## Examples\n\n{CODE}", "Fixtures"),
        (f"# Tailwind\n\n## Package changes\n\n{CODE}", "Tailwind: Package changes"),
        (f"## Seed scripts\n\nEvery seed script must start with:\n{CODE}", "Seed scripts"),
        ("## 核心原则\n\n- **注意**：接口失败时禁止返回默认值。调用方需要知道失败。", "接口失败时禁止返回默认值"),
        ("- **重要**: 金額は必ず整数で保存する。小数は丸め誤差が出る。", "金額は必ず整数で保存する"),
        ("- **Leçon** : Toujours lire le fichier avant les tests.", "Toujours lire le fichier avant les tests"),
        ("## $(date +%F) - Cache drift after a deploy\n\nOld keys survive.", "Cache drift after a deploy"),
        (
            "| Day | Problem | Remedy |\n|---|---|---|\n| 3 March | Uploads hang behind the proxy | Stop buffering |",
            "Uploads hang behind the proxy",
        ),
    ],
)
def test_a_title_is_a_whole_claim_or_names_the_subject(repo, note, title):
    [change] = changes(repo, note)
    assert change["title"] == title
    assert entry_from_text(change["text"]).title == title


RULE = "Workers must flush their logs before they exit"


@pytest.mark.parametrize(
    "note",
    [
        f"## Proactive Work — 2026-03-09 06:07 ET\n\n{RULE}.",
        f"## Travail actuel\n\n### Changements réalisés\n\n{RULE}.",
        f"## First Day\n\n{RULE}.",
        f"# Ripley — History\n\n- {RULE}.",
        f"## CI, alerts & deploys\n\n- {RULE}.",
        f"## Established Patterns\n\n- {RULE}.",
        f"**{RULE}**\n`atexit` hooks do not run in a forked process.",
        f"## Worker shutdown\n\n{RULE}.",
        f"- 2026-03-09T10:15:23.732-07:00: {RULE}.",
        f"## 2026-03-09T10:15:23.732-07:00 — {RULE}\n\nThe buffer is lost otherwise.",
        f"- 2026-03-09T10:15:23.732-07:00 {RULE.lower()}.",
        f"## 16:00 UTC: {RULE}\n\nThe buffer is lost otherwise.",
        f"- {RULE} (L-007).",
        f"## {RULE} (3rd attempt!)\n\nThe buffer is lost otherwise.",
        f"## {RULE} (Phase 4 DONE, PR #12)\n\nThe buffer is lost otherwise.",
        f"- Requested by: Ann. {RULE}.",
        f"- (wave 2) Issue #14 — {RULE}.",
        f"4.2. {RULE}.",
        f"- [2026-03-09/mobile] RESOLVED: {RULE}.",
        f"- `2026-03-09`: {RULE}.",
        f"- [x] {RULE}.",
        f"- Also, {RULE.lower()}.",
        f"&#x20; {RULE}.",
        f"**IMPORTANT: {RULE}.**",
        f"- Root cause identified: {RULE}.",
        *(
            f"## {heading}\n\nThe buffer is lost otherwise."
            for heading in (
                f"踩坑3：{RULE}（BUG-1/2）",
                f"Bug C【严重-已修复】：{RULE}",
                f"D-010.3 — {RULE} ⚠️ CRITICAL",
                f"3/9/2026 - {RULE}",
                f"{RULE} (found 2026-03-09, in the review of the nightly `export` job)",
            )
        ),
    ],
)
def test_a_title_leaves_out_what_only_served_the_note(repo, note):
    [change] = changes(repo, note)
    assert change["title"] == RULE


@pytest.mark.parametrize(
    "rule",
    [
        "09:00-17:00 is the only window in which the ledger may be migrated",
        "Reviewer: must not be the author of the change",
        "Tokens are signed on the standard curve (P-256)",
        "Requests are validated in the gateway (ADR-012)",
        "GLM-5.2: tool calls arrive in pieces",
        "Notion: pages must be shared with the integration",
        "Observer: listeners must not block",
        f"{LONG}, leaving the tables free for it",
    ],
)
def test_a_title_keeps_what_belongs_to_the_claim(repo, rule):
    [change] = changes(repo, f"- {rule}.")
    assert change["title"] == rule


@pytest.mark.parametrize(
    ("note", "title"),
    [
        ("## Anti-patterns\n\n- Never block inside a request handler.", "Never block inside a request handler"),
        (
            "## Checkout\n\n- The page must reload its totals after every change of the address or of the carrier.",
            "Checkout: The page must reload its totals after every change of the address or of the carrier",
        ),
        ("# Style\n\n## Markdown rules\n\n- Lines must end at column 100.", "Markdown: Lines must end at column 100"),
        (f"- Invoice batches: {LONG} in the warehouse in Leeds.", "Invoice batches"),
        (
            f"## Invoice import\n\n- {LONG} for Leeds, for Lyon, "
            "and for the warehouse that opens in Porto at the end of next spring.",
            "Invoice import",
        ),
    ],
)
def test_a_heading_is_in_the_title_only_where_it_helps(repo, note, title):
    [change] = changes(repo, note)
    assert change["title"] == title


def test_one_heading_stands_in_front_and_the_other_limits_below(repo):
    [change] = changes(repo, "# Anti-patterns\n\n## Python\n\n### When testing\n\n- Mock the clock in each test.")
    assert change["title"] == "Anti-patterns: Mock the clock in each test"
    assert "Context: When testing; Python" in change["text"]


@pytest.mark.parametrize(
    ("heading", "context"),
    [("2026-03-09: Holiday calendar import", True), ("2026-03-09 session notes", False), ("2026-03-09", False)],
)
def test_a_piece_of_a_story_names_the_story(repo, heading, context):
    rule = "- A missing row means that the shop is closed on that day, and is no error of the supplier's file."
    [change] = changes(repo, f"# Log\n\n## {heading}\n\n### Trade-offs\n\n{rule}")
    assert ("Context:" in change["text"], "Context: Holiday calendar import" in change["text"]) == (context, context)


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("Key surfaces", "Key surfaces: Needs a restart"),
        ("Path-scoped rules", "Path-scoped rules: Needs a restart"),
        ("Scheduler rules", "Scheduler: Needs a restart"),
    ],
)
def test_a_heading_in_front_is_a_whole_phrase(repo, heading, title):
    [change] = changes(repo, f"# Shop\n\n## {heading}\n\n- Needs a restart.")
    assert change["title"] == title


def test_a_heading_that_would_make_a_title_long_goes_below(repo):
    rule = f"{LONG} of the page"
    [change] = changes(repo, f"## Supplier ledger checkout\n\n- {rule}.")
    assert change["title"] == rule and "Context: Supplier ledger checkout" in change["text"]


def test_a_list_keeps_the_label_that_says_what_it_lists(repo):
    [change] = changes(repo, "## Ledger retry wrapper\n\n**When to use:**\n- Nightly exports\n- Bulk imports")
    assert change["title"] == "Ledger retry wrapper" and "When to use:\n  - Nightly exports" in change["text"]


def test_a_short_aside_stays_in_its_claim(repo):
    [change] = changes(repo, f"- {LONG} (Leeds).")
    assert change["title"] == f"{LONG} (Leeds)"


def test_a_lead_in_stands_above_its_list_and_below_the_date(repo):
    note = f"## 2026-03-09: {RULE}\n\nExit skips the buffers. Flush these:\n\n- `audit`\n- `access`"
    [change] = changes(repo, note)
    assert f"**{RULE}** — Exit skips the buffers. (2026-03-09)\n  Flush these:\n  - `audit`" in change["text"]


def test_a_sentence_that_cannot_be_cut_stands_whole_below_its_heading(repo):
    sentence = f"{LONG} of the warehouse in Leeds or of the warehouse in Lyon on the last working day of any month."
    [change] = changes(repo, f"## Invoice import\n\n- {sentence}")
    assert f"**Invoice import** — {sentence}" in change["text"]


@pytest.mark.parametrize(
    "note",
    [
        "- Workers must flush logs before exit (2026-03-02).",
        "- On 2026-03-02, workers must flush logs before exit.",
        "## Workers must flush logs before exit (2026-03-02)\n\nWorkers must flush logs before exit.",
        "## 2026-03-02\n\n**Date:** 2026-03-02\n**By:** Ann\n**Decision:** Workers must flush logs before exit.",
    ],
)
def test_an_entry_has_one_date_and_says_nothing_twice(repo, note):
    [change] = changes(repo, note)
    assert (
        change["text"].partition("\n  <!--")[0] == "- [guideline] **Workers must flush logs before exit** (2026-03-02)"
    )


def test_a_date_that_limits_a_rule_stays_in_it(repo):
    [change] = changes(repo, "- Keep the old endpoint alive (until 2027-01-31).")
    assert "(until 2027-01-31)" in change["title"]


@pytest.mark.parametrize(
    ("note", "outcome"),
    [
        ("Workers must flush their logs before exit.", "proposed"),
        ("**Why bad:** it hides the worker's errors from the caller.", "queued"),
        ("However, workers must flush their logs before exit.", "queued"),
        ("Workers must flush their logs as described above.", "queued"),
        (f"## Examples\n\n{CODE}", "queued"),
        ("Format of an entry:\n```md\n## YYYY-MM-DD - Title\nWhat went wrong\n```", "queued"),
        ("This file records what each run of the importer taught us.", "queued"),
        ("Added a retry button to the upload dialog.", "queued"),
        ("Added a retry to the upload, because the proxy drops idle connections.", "proposed"),
        ("Open question: can the importer use the new queue?", "queued"),
        ("Round once.", "proposed"),
        ("Pick the simplest of the variants below for each new handler.", "queued"),
        ("Keep the list below 500 rows in each export.", "proposed"),
        ("Workers must flush logs before exit. user: and on a crash? assistant: then too.", "queued"),
        ("Handlers take the caller as `user`:\n```ts\nfunction save(\nuser: User) {}\n```", "proposed"),
        ("## Slow start of the shop\n\n**Problem:** [What went wrong]\n\n**Fix:** [How to mend it]", "queued"),
        ("# Errors\n\n## Format\n\nEach failure gets a heading, its cause and its cure.", "queued"),
        ("# Commits\n\n## Format\n\nEach commit gets a subject and a body with its cause.", "proposed"),
        ("# Errors\n\n_Log each mistake so that it is not made twice._", "queued"),
        ("Upload dialog rework in `web/`:\n- Added a retry button\n- Removed the old spinner", "queued"),
        ("No promotions were made this cycle.", "queued"),
        ("## Backlog\n\n- Move the importer to the new queue.", "queued"),
        ("In that case, workers must flush their logs before exit.", "queued"),
    ],
)
def test_an_entry_that_cannot_be_read_alone_waits(repo, note, outcome):
    repo.note(f"{RULES}{note}\n".encode())
    assert list(repo.outcomes().values()) == [outcome]
    assert list(repo.outcomes("--all").values()) == ["proposed"]


def test_any_entry_has_a_title_that_the_canon_reads_back(repo):
    pieces = [
        *("**Note:**", "**Cache keys**", "CRITICAL:", "[hits: 2]", "(2026-03-02)", "2026-03-02:", "✅", "—", ";", ":"),
        *("`a: b`", "(see it)", "because", "when", "never", "the queue", "must drain", "接口", "。", ".", "**", LONG),
    ]
    chance = random.Random(11)
    texts = [" ".join(chance.choices(pieces, k=chance.randint(1, 9))) for _ in range(300)]
    note = "".join(f"## {heading}\n\n- {text}\n\n" for heading, text in zip(texts[::2], texts[1::2], strict=True))
    found = changes(repo, note)
    assert len(found) > 50
    for change in found:
        assert change["title"] and "…" not in change["title"]
        assert entry_from_text(change["text"]).title == change["title"], change["text"]


def test_a_fact_with_no_subject_or_heading_carries_its_notes_name(repo):
    [change] = changes(repo, "- Needs a restart after every change of its settings.\n", "scheduler.md")
    assert change["title"].startswith("Scheduler: Needs a restart")


def test_a_one_word_label_with_no_heading_carries_its_notes_name(repo):
    [change] = changes(repo, "- **Where:** under Unreleased only, one idea a bullet.\n", "changelog.md")
    assert change["title"] == "Changelog: Under Unreleased only, one idea a bullet"


def test_a_row_is_titled_by_its_first_cell(repo):
    rows = "".join(f"| job-{n} | `make up-{n} | tee log` | owner {n} |\n" for n in range(25))
    first = changes(repo, f"| Job | Command | Who to ask |\n|---|---|---|\n{rows}")[0]["text"]
    assert "job-0 — Command" in first.replace("**", "") and "`make up-0 | tee log`" in first


@pytest.mark.parametrize(
    "note",
    [
        "## Kafka\n\n- Keep the client's timeout at 30 s.\n\n## Postgres\n\n- Keep the client's timeout at 30 s.",
        "## Staging\n\n- The upload limit is 50 MB a file.\n\n## Production\n\n- The upload limit is 10 MB a file.",
        "- Delete merged branches with `git branch -d`.\n- Delete merged branches with `git branch -D`.",
    ],
)
def test_what_only_looks_alike_is_two_entries(repo, note):
    found = changes(repo, note)
    assert len({change["id"] for change in found}) == 2
    assert not any("contradicts" in change["reason"] for change in found)


def test_one_rule_in_two_projects_is_in_both(repo):
    repo.write("memdraft.yaml", "canon: {layout: ddd}\n")
    for name in ("shop", "billing"):
        repo.note(f"---\nproject: {name}\n---\n- Auth handlers must forward AbortSignal.\n", f"{name}.md")
        repo.merge_all()
    assert all("AbortSignal" in repo.read(f"workspace/Projects/{name}/TECH.md") for name in ("shop", "billing"))
    assert repo.json("promote", "--all")["changes"] == []


def test_a_duplicate_adds_its_reason_and_its_how_to(repo):
    rule = "Auth handlers must forward AbortSignal.\n\n"
    repo.note(f"{RULES}{rule}**How to apply:** Pass `ctx.signal` to `fetch`.\n", "a.md")
    [change] = changes(repo, f"{rule}**Why:** Cancelled runs kept polling.\n\n**How to apply:** Wrap with `any()`.\n")
    assert all(text in change["text"] for text in ("`ctx.signal`", "kept polling", "`any()`"))


@pytest.mark.parametrize(("moved", "stays"), [("api", "web"), ("web", "api")])
def test_new_globs_replace_the_entry_and_keep_its_other_sources(repo, moved, stays):
    def rule(name, glob):
        repo.write(f".cursor/rules/{name}.mdc", f"---\nglobs: {glob}\n---\n- Auth handlers must forward AbortSignal.\n")

    rule("api", "api/**")
    rule("web", "web/**")
    repo.merge_all()
    rule(moved, "services/**")
    repo.merge_all()
    assert set(re.findall(r"`(\w+)/\*\*`", repo.read(FACTS))) == {"services", stays}
    assert repo.json("promote", "--all")["changes"] == []


@pytest.mark.parametrize(
    "note",
    [
        "- ~~Auth handlers must forward AbortSignal.~~",
        "- ~~Auth handlers must forward AbortSignal.~~ Fixed in the new client library.",
        "## Outdated\n\n- Auth handlers must forward AbortSignal.",
        "## Auth (superseded)\n\n- Auth handlers must forward AbortSignal.",
    ],
)
def test_what_a_note_takes_back_is_discarded(repo, note):
    repo.note(note)
    assert list(repo.outcomes().values()) == ["discarded"]


def test_a_route_outranks_a_kind_of_another_route(repo):
    repo.note("---\nkind: convention\nroute: discard\n---\n- Auth handlers must forward AbortSignal.\n")
    assert list(repo.outcomes().values()) == ["discarded"]


def test_front_matter_may_hold_the_whole_memory(repo):
    repo.note("""
        ---
        name: abort
        description: Auth handlers must forward AbortSignal.
        why: Cancelled runs kept polling.
        howToApply: Pass it to `fetch`.
        references: [docs/auth.md]
        suggestedType: feedback
        scope: src/auth/**
        ---
    """)
    found = repo.json("ingest")
    [candidate], [origin] = found["candidates"], found["origins"]
    assert [candidate[key] for key in ("fact", "why", "howToApply", "references", "suggestedType")] == [
        *("Auth handlers must forward AbortSignal.", "Cancelled runs kept polling.", "Pass it to `fetch`."),
        *(["docs/auth.md"], "feedback"),
    ]
    assert (origin["lines"], origin["scope"]) == ([3, 3], ["src/auth/**"])


@pytest.mark.parametrize("day", ["March 4, 2026", "4th Mar 2026"])
def test_a_date_in_words_dates_the_entry(repo, day):
    [change] = changes(repo, f"## {day}\n\n- Auth handlers must forward AbortSignal.\n")
    assert "**Auth handlers must forward AbortSignal** (2026-03-04)" in change["text"]


@pytest.mark.parametrize(
    ("canon", "before", "after"),
    [
        ("## Old\n\n### Conventions\n\n- Stale.\n\n## Conventions\n\n- Live.\n", "Stale.", "Live."),
        ("## Conventions\n<details>\n\n- Folded.\n\n</details>\n", "## Conventions\n\n", "\n\n<details>"),
    ],
)
def test_an_entry_lands_where_it_is_seen(repo, canon, before, after):
    repo.write(FACTS, canon)
    repo.note("- Auth handlers must forward AbortSignal.\n")
    repo.merge_all()
    text = repo.read(FACTS)
    assert text.index(before) < text.index("AbortSignal") < text.index(after)


def test_an_open_fence_in_the_canon_is_named_where_it_opens(repo):
    repo.write(FACTS, "# Facts\n\n```\ncode\nmore\n")
    repo.note("- Auth handlers must forward AbortSignal.\n")
    assert f"{FACTS}:3: this code fence" in repo.run("promote", code=1).stderr


@pytest.mark.parametrize("stamp", ["[2026-03-04 10:22 UTC] [CORRECTION]", "[2026-03-04 /mobile]", "[2026-03-04 ana]:"])
def test_no_part_of_a_bracketed_stamp_is_left_in_a_title(repo, stamp):
    repo.note(f"- {stamp} Auth handlers must forward AbortSignal.\n")
    repo.merge_all()
    assert "**Auth handlers must forward AbortSignal** (2026-03-04)" in repo.read(FACTS)


def test_each_row_of_a_table_of_rules_and_reasons_is_an_entry(repo):
    rows = "| Never cache the price list | Prices change at midnight |\n| Always pin the base image | Tags move |\n"
    repo.note(f"| Rule | Why |\n|---|---|\n{rows}")
    repo.merge_all()
    assert "**Never cache the price list**" in repo.read(FACTS) and "base image** — Tags move" in repo.read(FACTS)
