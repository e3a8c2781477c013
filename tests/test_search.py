import json
import os
import random
import subprocess
import time

import pytest

from helpers import FACTS, MEMDRAFT
from memdraft.recall import ranking
from semantic import SEMANTIC, needs_encoder

PASSWORD = "password=Xk29fjq81mZp"


def places(repo, *arguments):
    return [f"{hit['path']}:{hit['lines'][0]}" for hit in repo.json("search", *arguments)["hits"]]


def texts(repo, *arguments):
    return [hit["text"] for hit in repo.json("search", *arguments)["hits"]]


@pytest.fixture
def layered(repo):
    repo.write(FACTS, "# Facts\n\n## Conventions\n\n- Ledger rows are written by the walrus job. (2026-01-05)\n")
    repo.write("workspace/memory/canon/facts-archive.md", "## Old\n\n- Ledger rows were kept by the walrus job.\n")
    repo.write("workspace/memory/runbooks/restart.md", "# Restart\n\n1. Stop the walrus job.\n2. Start it.\n")
    repo.write("workspace/Knowledge/Library/jobs.md", "# Jobs\n\nThe walrus job runs hourly.\n")
    repo.write("TOOLS.md", "# Tools\n\n## Jobs\n\nRun the walrus job with `make job`.\n")
    repo.note("- The walrus job is paused for now.\n", "active-context.md")
    repo.note("---\nkind: decision\n---\n- Ledger rows are checked by the walrus job.\n", "2026-03-01.md")
    return repo


def test_every_layer_is_searched_and_reviewed_text_comes_first(layered):
    hits = layered.json("search", "walrus")["hits"]
    assert {hit["layer"] for hit in hits} == {"canon", "runbook", "library", "tools", "active", "note", "archive"}
    assert {hit["layer"] for hit in hits if not hit["reviewed"]} == {"active", "note", "archive"}
    assert [hit["layer"] for hit in layered.json("search", "ledger rows")["hits"]] == ["canon", "note", "archive"]
    assert f"{FACTS}:5 [canon, 2026-01-05]" in layered.run("search", "ledger").stdout


def test_filters(layered):
    note = [".agent-memory/2026-03-01.md:4"]
    assert places(layered, "walrus", "--layer", "tools", "--layer", "note") == ["TOOLS.md:5", *note]
    assert places(layered, "walrus", "--kind", "decision") == note
    assert places(layered, "walrus", "--tag", "decisions") == note
    assert places(layered, "walrus", "--since", "2026-03-01") == note
    assert places(layered, "walrus", "--until", "2026-02-28") == [f"{FACTS}:5"]
    assert len(places(layered, "walrus", "--limit", "2")) == 2
    assert "fewer filters" in layered.run("search", "walrus", "--tag", "emotional").stdout


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("decisions", "We decided on weekly exports."),
        ("preferences", "Finance prefers exports as CSV."),
        ("problems", "Exports crashed on an empty cart."),
        ("milestones", "We shipped exports to all shops."),
        ("emotional", "The team is frustrated by slow exports."),
    ],
)
def test_tags(repo, tag, text):
    repo.note(f"---\nkind: log\n---\n- {text}\n- Exports go out on the hour.\n")
    assert texts(repo, "exports", "--tag", tag) == [text]


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("pre-commit", 1),
        ("C++", 2),
        ('"unclosed', 4),
        ("a AND", 5),
        ("path/to/file.py", 6),
        ("abort signal", 7),
        ("AbortSignal.any", 7),
        ("MAX_RETRIES", 8),
        ("连接池", 9),
        ("池", 9),
        ("キャッシュ", 10),
        ("ฐานข้อมูล", 11),
        ("resume", 12),
        ("why would an unclosed bracket in the zeppelin manifest matter?", 4),
        ("directory", 13),
    ],
)
def test_a_query_is_text(repo, query, line):
    repo.note("""
        - Install the pre-commit hooks once.
        - The codec is written in C++ for speed.
        - The driver is written in C for size.
        - An unclosed quote stops the parser.
        - Use AND between two filters.
        - Helpers live in path/to/file.py today.
        - Pass `AbortSignal.any` to each handler.
        - Raise MAX_RETRIES with care.
        - 数据库连接池不能超过二十。
        - デプロイの後でキャッシュを消す。
        - ต้องสำรองฐานข้อมูลทุกวัน
        - Keep the résumé parser apart.
        - Each plugin has its own folder.
    """)
    assert places(repo, query)[0] == f".agent-memory/notes.md:{line}"


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Straße", "strasse"),
        ("Łódź", "lodz"),
        ("Ærøskøbing", "aeroskobing"),
        ("München", "munchen"),
        ("München", "muenchen"),
        ("Mu\u0308nchen", "MÜNCHEN"),
        ("cœur", "coeur"),
        ("yazılım", "yazilim"),
        ("İstanbul", "istanbul"),
        ("Đường", "duong"),
        ("Þórður", "thordur"),
        ("έλεγχος", "ΕΛΕΓΧΟΣ"),
        ("ёлка", "елка"),
        ("كِتَاب", "كتاب"),
        ("שָׁלוֹם", "שלום"),
        ("Strasse", "Straße"),
    ],
)
def test_accents_and_special_letters_need_not_be_typed(repo, written, typed):
    repo.write(FACTS, f"- The branch named {written} closes early.\n- The other one stays open.\n")
    assert places(repo, typed) == [f"{FACTS}:1"]


def test_a_match_counts_for_more_in_a_note_that_has_the_rest_of_the_query(repo):
    for topic in ("billing", "mail", "export", "login"):
        repo.note(f"- Never deploy the {topic} job on a Friday.\n", f"{topic}.md")
    for name, seconds, other in (("a", 10, "thumbnail"), ("b", 20, "consumer"), ("c", 30, "calendar")):
        lines = (f"set the timeout to {seconds} seconds", f"name kafka topics in {name * 3}", f"restart the {other}")
        repo.note("".join(f"- Always {line}.\n" for line in lines), f"{name}.md")
    repo.write(FACTS, "".join(f"- Start consumer {n} at night.\n" for n in range(4)))
    hits = texts(repo, "kafka consumer timeout", "--limit", "20")
    assert next(text for text in hits if "timeout" in text).endswith("20 seconds.")


def test_a_synonym_stands_in_for_a_word_and_adds_nothing_to_it(repo):
    filler = "".join(f"- Job {n} runs at night.\n" for n in range(9))
    repo.write(
        FACTS, f"- Keep the cache directory small.\n- Keep the folder clean.\n- Keep the folder directory.\n{filler}"
    )
    assert places(repo, "folder") == [f"{FACTS}:2", f"{FACTS}:3", f"{FACTS}:1"]


def test_handoffs_and_failed_commands_are_found(repo):
    repo.run("handoff", "--open", "Fees are untested", "--open", "Taxes drift")
    repo.run("handoff", "--goal", "Ship the importer", "--done", "Taxes")
    event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make walrus"}}
    assert texts(repo, "walrus") == []
    repo.run("remember", "--hook", input=json.dumps(event | {"error": "ImportError: no module named tusk"}))
    hits = [hit for query in ("fees", "taxes", "tusk") for hit in repo.json("search", query)["hits"]]
    assert [(hit["layer"], hit["text"], hit.get("finished")) for hit in hits] == [
        ("handoff", "Open: Fees are untested", None),
        ("handoff", "Open: Taxes drift", True),
        ("captured", "make walrus → failed: ImportError: no module named tusk", None),
    ]
    edited = {"at": "2026-03-20", "goal": f"Feed the yak, {PASSWORD}", "text": f"yak {PASSWORD}"}
    for name in ("handoff", "tool_result"):
        repo.write(f".memdraft/continuity/{name}.jsonl", json.dumps(edited))
    assert ["Xk29" in text for text in texts(repo, "yak")] == [False, False] and texts(repo, "fees") == []


@needs_encoder
def test_the_encoder_finds_what_shares_no_word_and_is_loaded_once(repo):
    from memdraft import encoder

    repo.write(FACTS, "- Refunds go back to the card that was charged.\n- Thumbnails are resized by a queue.\n")
    query = "reimbursing a purchase"
    assert texts(repo, query) == []
    repo.write("memdraft.yaml", SEMANTIC)
    assert places(repo, query) == [f"{FACTS}:1"]
    loads = encoder._load.cache_info().misses
    assert texts(repo, "zebra migration in the savannah") == [] and texts(repo, query, "--layer", "note") == []
    assert [part["name"] for part in repo.json("brief", "--task", query)["sections"]] == ["matched", "rest"]
    assert encoder._load.cache_info().misses == loads


def test_an_encoder_that_cannot_be_loaded_is_named_and_words_still_match(repo):
    repo.note("- The proxy port is 1111.\n")
    (repo.root / "models").mkdir()
    repo.write("memdraft.yaml", SEMANTIC + "  model: ./models\n")
    result = repo.run("search", "port", code=1)
    assert "1111" in result.stdout and "memdraft.yaml" in result.stderr and "Only words" in result.stderr


def test_no_query_is_an_error(repo):
    repo.note("- Use NEAR only for tests.\n")
    chance, pieces = (
        random.Random(1),
        ['"', "*", "(", ")", ":", "^", "-", "NOT ", "OR ", "NEAR", " ", "é", "字", "\0", "'"],
    )
    for _ in range(150):
        assert repo.json("search", "".join(["{", *chance.choices(pieces, k=chance.randrange(8))]))["ok"]
    assert repo.run("search", "zeppelin").stdout == "No hits. Try other words.\n"


def test_the_index_follows_every_kind_of_change(repo):
    assert texts(repo, "port") == []
    note = repo.note("- The proxy port is 1111.\n")
    (repo.root / ".agent-memory/empty").mkdir()
    assert texts(repo, "port") == ["The proxy port is 1111."]
    time.sleep(0.03)  # So that the stamps decide: a file that is this new is read again anyway.
    assert texts(repo, "port") == ["The proxy port is 1111."]
    before = note.stat()
    note.write_text("- The proxy port is 2222.\n")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert texts(repo, "port") == ["The proxy port is 2222."]
    note.rename(repo.root / ".agent-memory/empty/moved.md")
    assert places(repo, "port") == [".agent-memory/empty/moved.md:1"]
    repo.write("memdraft.yaml", "memory:\n  ingestDir: elsewhere\n")
    assert texts(repo, "port") == []
    assert len(list(repo.root.glob(".memdraft/cache/index-*"))) == 1


def test_an_updated_index_answers_as_a_new_one(repo):
    chance, words = random.Random(2), "queue worker retry invoice cache token shard replica".split()
    for _ in range(25):
        name = f"{chance.randrange(6)}.md"
        path = repo.note("".join(f"- Keep {' '.join(chance.choices(words, k=4))}.\n" for _ in range(3)), name)
        if chance.random() < 0.25:
            path.unlink()
        updated = repo.json("search", "retry cache shard", "--limit", "50")
    next(repo.root.glob(".memdraft/cache/index-*")).unlink()
    assert updated["count"] > 5 and repo.json("search", "retry cache shard", "--limit", "50") == updated


def test_a_large_index_scores_fewer_rows_and_loses_none(repo, monkeypatch):
    repo.note("".join(f"- Rule {n} is on {'alpha ' * (n % 3 == 0)}{'beta ' * (n % 4 == 0)}gamma.\n" for n in range(60)))
    for query, enough in (("alpha beta", 1), ("alpha beta", 16), ("alpha", 1)):
        monkeypatch.setattr(ranking, "ENOUGH", 10**6)
        whole = places(repo, query, "--limit", "99")
        monkeypatch.setattr(ranking, "ENOUGH", enough)
        pruned = places(repo, query, "--limit", "99")
        assert pruned[:5] == whole[:5] and sorted(pruned) == sorted(whole)


def test_a_damaged_or_impossible_index_is_no_error(repo):
    repo.note("- The proxy port is 1111.\n")
    found = texts(repo, "port")
    index = next(repo.root.glob(".memdraft/cache/index-*"))
    for damage in (b"not a database" * 99, index.read_bytes()[:5000]):
        index.write_bytes(damage)
        assert texts(repo, "port") == found
    (repo.root / ".memdraft/cache").rename(repo.root / "old")
    repo.write(".memdraft/cache", "a file in the way")
    assert texts(repo, "port") == found


def test_an_unreadable_file_is_named_on_every_run(repo):
    repo.note("- The proxy port is 1111.\n")
    broken = [repo.note(b"\0\1\2\0\0\0", "binary.md"), repo.note("- Some text.\n", f"{PASSWORD}.md")]
    for number in range(3):
        time.sleep(0.03)  # A file that is this new is read again anyway.
        repo.note(f"- Note {number} of many.\n", "other.md")
        result = repo.run("search", "port", code=1)
        assert "1111" in result.stdout and "binary.md" in result.stderr and "Rename it" in result.stderr
    for path in broken:
        path.unlink()
    assert repo.json("search", "port")["ok"]


def test_no_secret_reaches_a_hit_or_the_index(repo):
    for path in (FACTS, "TOOLS.md", ".agent-memory/notes.md", "workspace/memory/runbooks/db.md"):
        repo.write(path, f"# Replica\n\n- The replica takes {PASSWORD}\n- The replica is read-only.\n")
    found = " ".join(texts(repo, "replica"))
    assert found.count("read-only") == 3 and "takes" not in found
    assert not any(b"xk29fjq81" in data.lower() for name, data in repo.files().items() if name.startswith(".memdraft"))


def test_an_entry_stands_for_its_note_and_counts_as_used(repo):
    repo.note("---\nkind: convention\n---\n- Store money as integer cents in every table.\n")
    repo.note(
        "---\nkind: log\n---\n- Somebody asked about money and the many other things on the long agenda.\n", "chat.md"
    )
    repo.merge_all()
    hits = repo.json("search", "money cents")["hits"]
    assert [(hit["layer"], hit.get("answered")) for hit in hits] == [
        ("canon", None),
        ("note", None),
        ("note", "merged"),
    ]
    assert hits[0]["id"] in repo.read(".memdraft/usage/2026-03-20.v1")
    repo.write(FACTS, "# Facts\n")
    assert repo.json("search", "money")["hits"][-1]["answered"] == "rejected"


def test_a_long_hit_shows_where_it_matches(repo):
    repo.write("workspace/memory/runbooks/long.md", "# Long\n\n" + "Wait a while.\n" * 99 + "Feed the walrus.\n")
    (text,) = texts(repo, "walrus")
    assert "walrus" in text and len(text) < 700


def test_the_warm_path_loads_nothing_heavy(repo):
    repo.note("- The proxy port is 1111.\n")
    for command in (["search", "port"], ["brief", "--task", "move the proxy", "--files", "a.py"]):
        repo.spawn(*command)
        repo.spawn(*command)
        warm = repo.spawn(*command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
        loaded = {line.rpartition("|")[2].strip() for line in warm.split("\n")}
        assert "sqlite3" in loaded
        heavy = {f"memdraft.{name}" for name in ("classify", "screen", "reading", "similarity", "encoder", "notes")}
        assert not loaded & {"yaml", "markdown_it", *heavy}


def test_eight_commands_at_once(repo):
    repo.note("- The proxy port is 1111.\n")
    commands = [["remember", f"Worker {n} owns shard {n}", "--key", f"shard_{n}"] for n in range(4)]
    commands += [["search", "port"], ["search", "shard"], ["brief"], ["handoff", "--goal", "Split shards"]]
    commands += [["remember", f"Queue {n} drains at noon", "--priority", "P2"] for n in range(2)]
    commands += [["promote"], ["consolidate", "--apply"]]
    options = {"cwd": repo.root, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    running = [subprocess.Popen([*MEMDRAFT, *command], **options) for command in commands]
    assert [(process.communicate()[1], process.returncode) for process in running] == [(b"", 0)] * len(commands)
    assert len(places(repo, "shard")) == 5 and len(places(repo, "drains")) == 2
    assert "Split shards" in repo.run("brief").stdout
