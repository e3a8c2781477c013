"""Random pushes, edits, merges, closes and killed runs: no work is lost, and nothing rejected returns."""

import os
import random

import pytest

from helpers import FACTS
from memdraft.git import Git
from stand_in import BOT, BRANCH, hub, names, plain_host, without  # noqa: F401

# ruff: noqa: F811
SEEDS = int(os.environ.get("PROPERTY_SEEDS", "4"))
EXPORTS = ("", "agents-md", "", "cursor")
"""The target that is on, by seed: a block in a person's file, or files of memdraft's own."""


class Story:
    """What people and runs do to a request on GitHub, and what must hold after each run."""

    def __init__(self, hub, seed, exports):
        self.hub, self.random, self.exports = hub, random.Random(seed), exports
        self.count, self.rejected, self.work, self.merged_work = 0, set(), {}, {}

    def fresh(self):
        self.count += 1
        return f"w{self.count}x"

    def is_open(self):
        return bool(self.hub.open)

    def under_review(self):
        return self.hub.offered()

    def offered(self):
        choices = sorted(self.under_review() & names(self.hub.show()))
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
        if self.is_open():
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

    def bot_closes(self):
        if self.hub.open:
            self.hub.close(delete=self.random.random() < 0.5, by=BOT)

    def killed_run(self):
        """Stop a run just before or just after one of its writes to the remote. No handler of memdraft's sees it."""
        moments = [False] * self.random.randrange(1, 4) + [True]

        def killing(function, is_write):
            def call(*arguments, **options):
                if is_write(*arguments) and moments.pop(0):
                    raise SystemExit(137)
                result = function(*arguments, **options)
                if is_write(*arguments) and moments.pop(0):
                    raise SystemExit(137)
                return result

            return call

        self.push()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Git, "run", killing(Git.run, lambda _, command, *__: command == "push"))
            patch.setattr(self.hub, "gh", killing(self.hub.gh, lambda words, _: words[2] not in ("list", "graphql")))
            self.hub.clone("--depth=1").run("promote", "--pr", code=(0, 137))

    def merge(self):
        self.run()
        if self.is_open():
            self.hub.merge(self.random.choice(["squash", "merge"]), delete=self.random.random() < 0.5)
            self.merged_work |= self.work
            self.work = {}

    def run(self):
        hub = self.hub
        hub.run(*self.random.choice([(), (), ("--all",)]))  # The queue's hold must not hide a lost rejection.
        assert sum(pull["state"] == "OPEN" for pull in hub.pulls) <= 1
        assert not self.rejected & (self.under_review() | names(hub.show(ref="main")))
        assert all(word in hub.show(path, "main") for path, word in self.merged_work.values())
        assert self.is_open() or not self.work
        if self.is_open():
            merged = hub.bare.git("merge-tree", "--write-tree", "main", BRANCH)
            assert all(word in hub.show(path, merged) for path, word in (self.work | self.merged_work).values())
            assert names(hub.show(ref=merged)) == self.under_review() | names(hub.show(ref="main"))
            if self.exports:
                self.check_exports(merged)

    def check_exports(self, tree):
        """Once the request is merged, an agent loads just what the canon holds."""
        files = self.hub.bare.git("ls-tree", "-r", "--name-only", tree, "--", "AGENTS.md", ".cursor").split()
        exported = "".join(self.hub.show(path, tree) for path in files)
        assert names(exported) == names(self.hub.show(ref=tree))


class GitOnlyStory(Story):
    """The same under `pr.forge: git`, where there are no boxes and no bots."""

    merged_tip = ""

    def is_open(self):
        if self.hub.tip() in ("", self.merged_tip):
            return False
        return bool(self.hub.bare.git("diff", "--name-only", f"main...{BRANCH}", "--", ":!.memdraft"))

    def under_review(self):
        if not self.is_open():
            return set()
        return names(self.hub.show()) - names(self.hub.show(ref=self.hub.bare.git("merge-base", "main", BRANCH)))

    def untick(self):
        self.delete()

    def close(self):
        if self.is_open():
            self.rejected |= self.under_review()
            self.hub.close()
            self.work = {}

    def merge(self):
        super().merge()
        self.merged_tip = self.hub.tip()


STEPS = "push push drop_note type_on_base delete_on_base edit type_on_branch commit delete untick close merge".split()
STEPS += ["bot_closes", "killed_run", "killed_run"]


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize(("host", "story_type"), [("hub", Story), ("plain_host", GitOnlyStory)])
def test_random_histories(request, host, story_type, seed):
    hub = request.getfixturevalue(host)
    story = story_type(hub, seed, EXPORTS[seed % len(EXPORTS)])
    hub.push(memdraft=f"promote:\n  limit: 4\nexport:\n  targets: [{story.exports}]\n  budget: 9000\n")
    story.push()
    for _ in range(8):
        story.run()
        for step in story.random.choices(STEPS, k=3):
            getattr(story, step)()
    story.run()
    assert not hub.run(today="2027-01-01")["pr"]["pushed"]
