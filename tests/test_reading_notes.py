"""A note is read as its writer meant it, whichever tool wrote or formatted it."""

import unicodedata

import pytest

RULE = "Auth handlers must forward AbortSignal."
OTHER = "Invoices must store their amounts as integer cents."
RULES = "---\nkind: convention\n---\n"


def facts(repo, note):
    repo.note(note.encode())
    return [candidate["fact"] for candidate in repo.json("ingest")["candidates"]]


@pytest.mark.parametrize(
    "value",
    ["Never hard-code #ff6600 in components", "#ff6600 is for links only", "Never hard-code\n  #ff6600 or #fff in CSS"],
)
def test_a_hash_in_front_matter_text_is_text(repo, value):
    repo.note(f"---\nname: colours\nkind: trap # so far\ndescription: {value}\nwhy: It broke in #412\n---\n".encode())
    [row] = repo.json("classify")["classifications"]
    assert (row["candidate"]["fact"], row["candidate"]["why"]) == (" ".join(value.split()), "It broke in #412")
    assert row["kind"] == "trap"


@pytest.mark.parametrize(
    "note",
    [
        f"- {RULE} <private>zebra</private>\n- {OTHER}",
        f"- Auth handlers <PRIVATE>zebra</PRIVATE> must forward AbortSignal.\n- {OTHER}",
        f"- {RULE}\n\n<private>\n\n## zebra\n\n```\nzebra\n```\n</private>\n\n- {OTHER}",
        f"- {RULE} <private>a <private>zebra</private> zebra</private>\n- {OTHER}",
        f"- {RULE} <private>zebra\n- zebra too</private>\n- {OTHER}",
        f"- {RULE} <private>zebra\n  - zebra too\n- {OTHER}",
        f"- {RULE}\n- {OTHER}\n\n<system-reminder>\nzebra\n\n- zebra must never be shown to anyone.",
        f"- {RULE}\n- <system-reminder>zebra</system-reminder>\n- {OTHER}</private>",
        f"<claude-mem-context>\n# zebra\n\n| a | zebra |\n</claude-mem-context>\n\n- {RULE}\n- {OTHER}",
        f"- {RULE} %%zebra%%\n- {OTHER} ^zebra1",
        f"- {RULE}\n\n%%\n- zebra\n\n- zebra\n%%\n\n- {OTHER}\n\n^zebra-id",
        f"- {RULE}\n  id:: zebra-1\n- {OTHER}",
        f"<thinking>\nzebra must go.\n</thinking>\n\n- {RULE}\n- {OTHER}",
        f"[//]: # (zebra must go)\n\n- {RULE}\n- {OTHER}\n\n{{/* zebra must go */}}",
        f"{RULE}\n§\n{OTHER}\n",
        f"---\ntitle: Rules <private>zebra</private>\n---\n- {RULE}\n- {OTHER}",
    ],
)
def test_private_text_and_other_tools_marks_reach_no_output(repo, note):
    assert facts(repo, note) == [RULE, OTHER]
    for command in (["promote", "--all", "--dry-run"], ["search", "AbortSignal invoices"], ["brief"]):
        assert "zebra" not in repo.run(*command, "--json").stdout


@pytest.mark.parametrize("key", [[], ["--key", "goal"]])
def test_private_text_that_was_remembered_is_not_recalled(repo, key):
    repo.run("remember", f"{RULE} <private>zebra</private>", *key)
    for command in (["promote", "--all", "--dry-run"], ["search", "AbortSignal"], ["brief"]):
        assert "zebra" not in repo.run(*command, "--json").stdout


@pytest.mark.parametrize(
    "rule",
    [
        "Wrap personal details in `<private>` tags, and close them with `</private>`.",
        "Batch files must name their loop variables %%i and %%j.",
        "Format strings must write 100%% for a percentage.",
        "The parser must strip <think> and </think> from replies.",
        "The client must pin react to ^18",
        "Contracts must cite § 12 of the terms.",
    ],
)
def test_what_only_looks_like_a_mark_stays(repo, rule):
    assert facts(repo, f"- {rule}\n- {OTHER}") == [rule, OTHER]


@pytest.mark.parametrize(
    "opening", ["Templates must open a comment with <!-- and a space.", "<!-- must open comments."]
)
def test_a_comment_does_not_run_from_one_bullet_into_another(repo, opening):
    bullets = [opening, RULE, OTHER, "Templates must close a comment with --> alone.", "Jobs must be idempotent."]
    assert facts(repo, "".join(f"- {bullet}\n" for bullet in bullets)) == bullets


def test_bullets_that_are_commented_out_stay_out(repo):
    assert facts(repo, f"- {RULE} <!-- a\n  b -->\n<!--\n- Jobs must be idempotent.\n-->\n- {OTHER}") == [RULE, OTHER]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("```markdown", "```"),
        ("````md", "````"),
        ("```markdown", ""),
        ("```", "```"),
        ("Here is the updated file:\n\n```markdown", "```"),
    ],
)
def test_a_note_inside_a_markdown_fence_is_read_as_that_note(repo, opening, closing):
    note = f"{RULES}# Rules\n\n- {RULE}\n\n  ```js\n  run(signal)\n  ```\n\n- {OTHER}\n"
    assert facts(repo, f"{opening}\n{note}{closing}\n") == facts(repo, note)


def test_an_example_that_opens_a_note_stays_code(repo):
    assert facts(repo, f"```markdown\n- Example.\n```\n\n{RULE}\n\n```sh\nmake\n```\n")[0].startswith("```markdown")


@pytest.mark.parametrize(
    "callout",
    [
        "> [!WARNING]\n> {}",
        "> [!warning]-\n> {}",
        "> [!NOTE] {}",
        "> [!danger] Careful\n> {}",
        "> **Warning**\n> {}",
        ":::warning\n{}\n:::",
        "::: danger Important\n\n{}\n\n:::",
        "!!! warning\n\n    {}",
    ],
)
def test_a_callouts_rule_is_the_entry(repo, callout):
    repo.note(f"{RULES}# Cache\n{callout.format('Never store sessions there')}\n")
    [change] = repo.json("promote", "--all", "--dry-run")["changes"]
    assert change["title"] == "Cache: Never store sessions there"


@pytest.mark.parametrize("form", ["{}:", "**{}:**", "**{}**:"])
def test_fields_joined_on_one_line_are_the_same_record(repo, form):
    values = {"Problem": "Uploads hang at 5 MB.", "Root cause": "The proxy buffers them.", "Fix": "Turn buffering off."}
    fields = [f"{form.format(name)} {value}" for name, value in values.items()]
    for joint in ("\n", " "):
        repo.note(f"## Uploads\n\n{joint.join(fields)}\n".encode())
        [candidate] = repo.json("ingest")["candidates"]
        assert [candidate[key] for key in ("fact", "why", "howToApply")] == list(values.values())


@pytest.mark.parametrize(
    "line",
    [
        "Candidate: Assistant: Got it! The build failed because the cache was stale. Anything else?",
        "**Assistant:** The build failed because the cache was stale, so I cleared it.",
        "[10:42] User: why did the build fail? Assistant: because the cache was stale.",
        "**Claude:** You're right! The build failed because I forgot the import.",
        "助手：好的！构建失败是因为缓存过期了。",
        "Sure! The build failed because the cache was stale.",
        "2026-03-02T03:00:01Z ERROR backup failed because the disk was full",
        "[cron:nightly-sync] failed because the token had expired",
        "Cron job nightly-sync failed with exit code 1 because the token had expired.",
    ],
)
def test_transcripts_and_job_logs_are_not_lessons(repo, line):
    repo.note(f"- {line}\n")
    assert [row["kind"] for row in repo.json("classify")["classifications"]] == ["log"]


@pytest.mark.parametrize(("asks", "answers"), [("user:", "assistant:"), ("**Human:**", "**Claude:**")])
def test_what_a_pasted_chat_says_waits_and_the_lesson_after_it_does_not(repo, asks, answers):
    said = "Webhook retries must use exponential backoff."
    learned = "Auth handlers must forward AbortSignal."
    chat = f"{asks} why are hooks lost?\n\n{answers} Found it.\n\n### Advice\n\n- {said}\n\n{asks} thanks\n"
    repo.note(f"{chat}\n## Lessons\n\n- {learned}\n")
    rows = {row["candidate"]["fact"]: row for row in repo.json("promote", "--dry-run")["classifications"]}
    assert (rows[said]["outcome"], rows[learned]["outcome"]) == ("queued", "proposed")
    assert "a piece of a conversation" in repo.run("promote", "--dry-run", "--explain").stdout
    assert "exponential backoff" in repo.run("promote", "--all", "--dry-run").stdout


def test_a_note_reads_the_same_in_either_unicode_form(repo):
    note = (
        "## Déploiement\n\n**Problème:** La tâche échoue après minuit.\n\n**Solution:** Toujours vérifier le fuseau.\n"
    )
    read = []
    for form in ("NFC", "NFD"):
        repo.note(unicodedata.normalize(form, note))
        read.append([(row["candidate"], row["kind"]) for row in repo.json("classify")["classifications"]])
    assert read[0] == read[1]


@pytest.mark.parametrize("header", ["title: Signals\ndescription: {}", "id: abort\nfact: {}"])
def test_a_note_may_be_only_front_matter(repo, header):
    assert facts(repo, f"---\n{header.format(RULE)}\n---\n") == [RULE]


def test_text_after_an_admonition_is_not_part_of_it(repo):
    assert facts(repo, f"!!! note\n    {RULE}\n\n## Invoices\n\n{OTHER}\n") == [RULE, OTHER]


def test_a_script_in_a_bare_fence_stays_code(repo):
    assert facts(repo, "```\n# Build it\nmake all\n```\n") == ["```\n# Build it\nmake all\n```"]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("问题：登录后退出。原因：缺少属性。解决：设置属性。", ["登录后退出。", "缺少属性。", "设置属性。"]),
        ("⚠️ **Problem:** Jobs hang. **Cause:** A lock. **Fix:** Free it.", ["Jobs hang.", "A lock.", "Free it."]),
        (
            "| Sprint | What went wrong | Why | What to do |\n|-|-|-|-|\n| S12 | Jobs hang | A lock | Free it |",
            ["Jobs hang", "A lock", "Free it"],
        ),
    ],
)
def test_a_records_fields_are_found_in_other_layouts(repo, note, expected):
    repo.note(note)
    [candidate] = repo.json("ingest")["candidates"]
    assert [candidate[key] for key in ("fact", "why", "howToApply")] == expected


@pytest.mark.parametrize("stamp", ["{{date}} -", "{{ date:YYYY-MM-DD }}", "${DATE}:", "$DATE -", "`date +%F` -"])
def test_a_date_that_was_never_filled_in_leaves_the_title(repo, stamp):
    repo.note(f"{RULES}## {stamp} Workers leak their pool\n**Problem:** Handles run out.\n**Fix:** Close it.\n")
    [change] = repo.json("promote", "--all", "--dry-run")["changes"]
    assert change["title"] == "Workers leak their pool"


def test_an_escaped_backtick_in_a_title_stays_one(repo):
    repo.note(f"{RULES}- Never write a \\` in a shell string.\n")
    [change] = repo.json("promote", "--all", "--dry-run")["changes"]
    assert "**Never write a \\` in a shell string**" in change["text"]
