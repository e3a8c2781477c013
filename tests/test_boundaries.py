"""A memory that people have answered keeps its boundaries, whatever is written beside it."""

import json
import random
import shutil

import pytest

from helpers import LEDGER
from memdraft.ingest.splitting.boundaries import GapModel

KIND = "---\nkind: convention\n---\n"
HANDLERS = "Every handler must:\n- check the token\n- log the request id\n- return JSON\n"
UPLOADS = "- **Uploads**:\n  - Stream every upload to disk.\n  - Reject archives that contain links.\n"
LINES = [
    "- Workers acknowledge job {n} only after its result is stored.",
    "- retries for queue{n}",
    "  - even for tenant{n}",
    "Every importer{n} must:",
    "",
    "## Area{n}",
    "The cache{n} is warmed at start.",
    "```sh\nmake target{n}\n```",
    "1. Stop worker{n}",
    "| key{n} | value |\n|---|---|\n| a{n} | 1 |\n| b{n} | 2 |\n",
]


def spans(repo):
    found = repo.json("ingest")
    return {origin["id"]: origin["lines"] for origin in found["origins"]}


@pytest.mark.parametrize("weight", [-900, 900])
def test_merged_memories_survive_other_weights(repo, monkeypatch, weight):
    repo.note(f"{KIND}{HANDLERS}\n## Logs\n- Never log request bodies.\n- Rotate the audit log every week.\n")
    repo.merge_all()
    before = spans(repo)
    assert len(before) == 3
    shutil.rmtree(repo.root / ".memdraft/cache")
    monkeypatch.setattr("memdraft.ingest.read_note.shipped_model", lambda: GapModel({"list/gap": weight}))
    assert spans(repo) == before
    (repo.root / LEDGER).unlink()
    assert spans(repo) != before


def test_a_merged_list_stays_whole_beside_long_new_rules(repo):
    repo.note(KIND + HANDLERS)
    repo.merge_all()
    rules = "".join(f"- Never call `reload_{n}()` from a handler, since it blocks the loop.\n" for n in range(12))
    repo.note(KIND + HANDLERS + rules)
    changes = repo.json("promote", "--all")["changes"]
    assert changes
    assert not any("check the token" in change["text"] or change["op"] != "add" for change in changes)


def test_the_first_releases_pieces_do_not_return_as_a_whole(repo):
    repo.note(KIND + UPLOADS)
    assert len(spans(repo)) == 1
    repo.note(KIND + "- Stream every upload to disk.\n", "alone.md")
    [piece] = (id for id, lines in spans(repo).items() if lines == [4, 4])
    (repo.root / ".agent-memory/alone.md").unlink()
    repo.write(LEDGER, '{"version": 1}\n' + json.dumps({"id": piece, "state": "rejected"}) + "\n")
    (repo.root / ".agent-memory/notes.md").rename(repo.root / ".agent-memory/renamed.md")
    assert repo.outcomes("--all") == {
        "**Uploads**:": "discarded",
        "Stream every upload to disk.": "rejected",
        "Reject archives that contain links.": "proposed",
    }


@pytest.mark.parametrize("seed", range(6))
def test_nothing_merged_returns_when_sections_are_added_around_it(repo, seed):
    chance = random.Random(seed)

    def section(start):
        lines = [chance.choice(LINES).format(n=n) for n in range(start, start + chance.randrange(3, 12))]
        return f"\n## Part{start}\n" + "\n".join(lines) + "\n"

    notes = [section(1000 * number) for number in range(1, 9)]
    for number, text in enumerate(notes):
        repo.note(KIND + text, f"{number}.md")
    repo.merge_all()
    before = set(spans(repo))
    for number, text in enumerate(notes, 1):
        repo.note(KIND + section(1000 * number + 100) + text + section(1000 * number + 200), f"{number - 1}.md")
    assert before <= set(spans(repo))
    assert not {change["replaces"] for change in repo.json("promote", "--all")["changes"] if "replaces" in change}


def test_the_bar_for_doubt_does_not_move_with_the_number_of_notes(repo):
    facts = ["Prefer `const`.", "Use tabs.", "Auth handlers must forward AbortSignal."]
    repo.note("".join(f"- {fact}\n" for fact in facts))
    alone = repo.outcomes()
    assert set(alone.values()) >= {"proposed", "queued"}
    for number in range(15):
        repo.note(f"- Module `part_{number}` must call `setup_{number}()` first.\n", f"{number}.md")
    assert alone.items() <= repo.outcomes().items()
