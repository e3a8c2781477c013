"""Random edits to messy documents lose no entry and touch no other byte; random bytes crash no parser."""

import os
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from helpers import FACTS, FAILURES, LEDGER, TODAY
from memdraft.canon.archive import unarchived, was_moved
from memdraft.canon.document import Document
from memdraft.canon.edit import edited_files
from memdraft.canon.entry import decoded, encoded
from memdraft.canon.ledger import read_ledger
from memdraft.canon.policies import read_policies
from memdraft.canon.store import Canon
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.files.encoding import decode_exact, split_lines
from memdraft.model import Change, Draft, Target
from memdraft.project import Project
from memdraft.upkeep.find_entry import EntryName
from memdraft.upkeep.retire_move_restore import plan_move, plan_restoration, plan_retirement
from messy import ENTRIES, PROSE, SECTIONS, Author

SEEDS = int(os.environ.get("SEEDS", "60"))
RUNBOOKS = "workspace/memory/runbooks"


class Files(dict):
    """A tree in memory."""

    def read(self, path, limit=0):
        return self.get(path)

    def files(self, path):
        return sorted(name for name in self if name.startswith(path))

    def after(self, edits):
        return Files({path: data for path, data in (self | edits).items() if data is not None})

    @property
    def canon(self):
        return Canon(self, Config())


def lines_of(data):
    return split_lines(decode_exact("file", data)[0].removeprefix("\ufeff"))


def without_comment(text):
    return "\n".join(line for line in text.split("\n") if not line.strip().startswith("<!-- ref:")).rstrip("\n")


def kept(canon):
    """Every entry that can be had, live or by `restore`."""
    entries = [*canon.entries, *(unarchived(copy) for copy in canon.archived if not was_moved(copy))]
    return Counter(entry.text for entry in entries)


def random_draft(chance, files, step):
    """A draft, the entry that leaves a live document, and the text of a new one."""
    canon, project = files.canon, Project(Path(), files, Config(), TODAY)
    stored = [copy for copy in canon.archived if not was_moved(copy)]
    op = chance.choice(["add", *(["retire", "move"] if canon.entries else []), *(["restore"] if stored else [])])
    to = Target(chance.choice([FACTS, FAILURES, "workspace/new.md"]), chance.choice(SECTIONS))
    if op == "add":
        text = f"- [model] **New {step}** — Added. ({TODAY})\n  <!-- ref:0 | id:new-{step} -->"
        return Draft(TODAY, (Change("add", f"new-{step}", *to, f"New {step}", text, ""),)), None, text
    entry = chance.choice(stored if op == "restore" else canon.entries)
    name = EntryName(f"{entry.file}:{entry.first}")
    if op == "restore":
        return plan_restoration(project, canon, name), None, None
    if op == "retire":
        return (
            plan_retirement(project, canon, name, chance.choice(["", "no --> `more", "# gone. _really._"])),
            entry,
            None,
        )
    draft = plan_move(project, canon, name, Target(f"{RUNBOOKS}/moved{step}.md", "") if entry.is_page else to)
    return draft, entry if draft.changes else None, None


def assert_only_inserted(before, after, leaving, arriving):
    """Each old line but those of the entry that left is there, in order, with its own line end."""
    old = [line for n, line in enumerate(lines_of(before), 1) if not (leaving and leaving.first <= n <= leaving.last)]
    allowed = {"", *arriving.text.split("\n"), f"## {arriving.section}"} if arriving else {""}
    for line in lines_of(after):
        if old and (line == old[0] or (len(old) == 1 and line.rstrip("\r\n") == old[0])):
            old.pop(0)
        else:
            assert line.rstrip("\r\n") in allowed
            assert line.endswith("\r\n") == ("\r\n" in "".join(lines_of(before))) or len(lines_of(before)) < 3
    assert not old
    assert decode_exact("file", before)[1] == decode_exact("file", after)[1]
    assert all(after.startswith(mark) for mark in (b"\xef\xbb\xbf", b"\xff\xfe") if before.startswith(mark))


@pytest.mark.parametrize("seed", [*range(SEEDS), 619, 939])
def test_random_edits_keep_every_entry_and_every_other_byte(seed):
    chance = random.Random(seed)
    author = Author(chance)
    files = Files({FACTS: author.document(), FAILURES: author.document(), f"{RUNBOOKS}/page.md": author.page()})
    assert [e.visible for e in files.canon.entries if not e.is_page] == list(map(without_comment, author.entries))
    expected, page = kept(files.canon), files[f"{RUNBOOKS}/page.md"]
    for step in range(15):
        draft, leaving, added = random_draft(chance, files, step)
        edits = edited_files(files.canon, draft)
        after = files.after(edits)
        expected.update([added] if added else [])
        assert kept(after.canon) == expected
        for change in draft.changes:
            there = [e for e in after.canon.entries if (e.text, e.file) == (change.text, change.file)]
            assert [e.section for e in there] == ([] if change.op == "retire" else [change.section])
        for path in {FACTS, FAILURES} & edits.keys():
            arriving = next((e for e in after.canon.entries if e.text == draft.changes[0].text), None)
            assert_only_inserted(
                files[path], after[path], leaving if leaving and leaving.file == path else None, arriving
            )
        assert all(after[entry.file] == page for entry in after.canon.entries if entry.is_page)
        for done in range(1, len(edits) + 1):
            killed = files.after(dict(list(edits.items())[:done]))
            assert killed.after(edited_files(killed.canon, draft)) == after
        files = after


PIECES = [*ENTRIES, *PROSE, *"\n\n\n\n\r\t -#`|%", "```", "<!--", "-->", "<!-- id:", "---\n", "\n- ", "\n## ", "\u3000"]


def garbled(chance, pieces):
    cuts = (chance.choice(pieces) for _ in range(chance.randint(1, 14)))
    return "".join(cut[chance.randrange(len(cut)) :] if chance.random() < 0.2 else cut for cut in cuts)


def test_an_entry_of_a_garbled_document_is_retired_whole_or_refused():
    chance, retired = random.Random(1), 0
    for _ in range(SEEDS * 15):
        path = chance.choice([FACTS, FACTS, f"{RUNBOOKS}/page.md"])
        files = Files({path: garbled(chance, [*PIECES, *(f"\n{entry}\n" for entry in ENTRIES)]).encode()})
        read_policies(Document(path, files[path]))
        for entry in files.canon.entries[:2]:
            assert all(isinstance(part, str) for part in (entry.id, entry.title, entry.date, entry.body, *entry.scope))
            name = EntryName(f"{path}:{entry.first}")
            with suppress(FileError):
                draft = plan_retirement(Project(Path(), files, Config(), TODAY), files.canon, name, "")
                after = files.after(edited_files(files.canon, draft)).canon
                assert [unarchived(copy).visible for copy in after.archived] == [entry.visible]
                assert len(after.entries) == len(files.canon.entries) - 1
                retired += 1
    assert retired > SEEDS * 15


def test_a_garbled_ledger_is_refused_or_survives_a_round_trip():
    chance, accepted = random.Random(2), 0
    values = [
        '"a"',
        '"retired"',
        '"\\ud800"',
        '"\u2028\x85"',
        "1",
        "true",
        "null",
        "[]",
        "{}",
        "1e999",
        '""',
        "9" * 5000,
    ]
    keys = ["id", "state", "op", "pr", "version", "sketch", "other"]
    rows = [f'{{"id": "b", "state": "rejected", "{key}": {value}}}\n' for key in keys for value in values]
    for _ in range(SEEDS * 30):
        text = garbled(chance, rows)[: chance.choice([70, 9999])] if chance.random() < 0.5 else chance.choice(rows)
        with suppress(FileError):
            ledger = read_ledger(Files({LEDGER: text.encode()}))
            assert read_ledger(Files({LEDGER: ledger.to_bytes()})).answers() == sorted(
                ledger.answers(), key=lambda answer: (answer.id, answer.op)
            )
            accepted += 1
    assert accepted > SEEDS


@pytest.mark.parametrize("value", ["a|b", "--> x", "100%41", "\u3000wide\u00a0", "a,b\nc", " edge "])
def test_a_comment_value_comes_back_as_it_was(value):
    document = Document(FACTS, f"- rule\n  <!-- id:{encoded(value)} -->\n".encode())
    assert decoded(document.entries[0].meta["id"]) == value


@pytest.mark.parametrize(
    "text",
    [
        "- x\n<!-- id:" + " " * 400_000,
        "- x\n<!-- " + "a:b|" * 100_000,
        "- x\n" + " \n" * 100_000 + "  y",
        "- " * 200_000,
    ],
    ids=["spaces", "keys", "blank lines", "bullets"],
)
def test_huge_input_is_read_without_backtracking(text):
    assert all(entry.id and not entry.scope for entry in Document(FACTS, f"- first\n{text}".encode()).entries)
