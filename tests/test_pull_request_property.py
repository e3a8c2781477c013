"""Random pushes, edits, merges and closes: no work is lost, nothing rejected returns, and one request is open."""

import os
import random

import pytest

from helpers import FACTS
from stand_in import BRANCH, hub, names, without  # noqa: F401

# ruff: noqa: F811
SEEDS = int(os.environ.get("PROPERTY_SEEDS", "5"))


class Story:
    def __init__(self, hub, seed):
        self.hub, self.random = hub, random.Random(seed)
        self.count, self.rejected, self.work, self.merged_work = 0, set(), {}, {}

    def fresh(self):
        self.count += 1
        return f"w{self.count}x"

    def offered(self):
        choices = sorted(self.hub.offered() & names(self.hub.show()))
        return self.random.choice(choices) if choices else ""

    def refuse(self, name):
        self.rejected.add(name)
        self.work.pop(name, None)
        self.merged_work.pop(name, None)

    def push(self):
        self.hub.push(*(self.fresh() for _ in range(self.random.randint(1, 3))))

    def drop_note(self):
        if notes := sorted(self.hub.dev.root.glob(".agent-memory/*")):
            self.random.choice(notes).unlink()
            self.hub.push()

    def type_on_base(self):
        dev, word = self.hub.dev, self.fresh()
        old = dev.read(FACTS) if (dev.root / FACTS).exists() else "# Facts\n\n## Conventions\n\n"
        dev.write(FACTS, old.replace("## Conventions\n\n", f"## Conventions\n\n- Typed {word}.\n"))
        self.hub.push()
        self.merged_work |= {word: (FACTS, word)} if word in dev.read(FACTS) else {}

    def delete_on_base(self):
        if choices := sorted(names(self.hub.show(ref="main"))):
            self.refuse(name := self.random.choice(choices))
            self.hub.dev.write(FACTS, without(name)(self.hub.dev.read(FACTS)))
            self.hub.push()

    def edit(self):
        if name := self.offered():
            word = self.fresh()
            self.hub.review(FACTS, lambda text: text.replace(f"`{name}_run()`", f"`{name}_run()` {word}"))
            self.work[name] = FACTS, word

    def type_on_branch(self):
        if self.offered():
            word = self.fresh()
            self.hub.review(FACTS, lambda text: f"{text}- Reviewed {word}.\n")
            self.work[word] = FACTS, word

    def commit(self):
        if self.hub.open:
            word = self.fresh()
            self.hub.review(f"{word}.txt", lambda _: word)
            self.work[word] = f"{word}.txt", word

    def delete(self):
        if name := self.offered():
            self.hub.review(FACTS, without(name))
            self.refuse(name)

    def untick(self):
        if name := self.offered():
            self.hub.untick(name)
            if self.random.random() < 0.3:
                self.hub.strip_comments()
            self.refuse(name)

    def close(self):
        if self.hub.open:
            self.rejected |= self.hub.offered()
            self.hub.close(delete=self.random.random() < 0.5)
            self.work = {}
            if self.random.random() < 0.3:
                self.hub.lose_branch()

    def merge(self):
        self.run()
        if self.hub.open:
            self.hub.merge(self.random.choice(["squash", "merge"]), delete=self.random.random() < 0.5)
            self.merged_work |= self.work
            self.work = {}

    def run(self):
        hub = self.hub
        hub.run(*self.random.choice([(), (), ("--all",)]))  # The queue's hold must not hide a lost rejection.
        assert sum(pull["state"] == "OPEN" for pull in hub.pulls) <= 1
        assert not self.rejected & (hub.offered() | names(hub.show(ref="main")))
        assert all(word in hub.show(path, "main") for path, word in self.merged_work.values())
        assert hub.open or not self.work
        if hub.open:
            merged = hub.bare.git("merge-tree", "--write-tree", "main", BRANCH)
            assert all(word in hub.show(path, merged) for path, word in (self.work | self.merged_work).values())
            assert names(hub.show(ref=merged)) == hub.offered() | names(hub.show(ref="main"))


STEPS = "push push drop_note type_on_base delete_on_base edit type_on_branch commit delete untick close merge".split()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_histories(hub, seed):
    story = Story(hub, seed)
    hub.push(memdraft="promote:\n  limit: 4\n")
    story.push()
    for _ in range(8):
        story.run()
        for step in story.random.choices(STEPS, k=3):
            getattr(story, step)()
    story.run()
    assert hub.pulls and not hub.run(today="2027-01-01")["pr"]["pushed"]
