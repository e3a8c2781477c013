"""Killed at any write, `consolidate`, `remember` and `forget` lose nothing, over random working memories."""

import itertools
import os
import random
import re

import pytest

from test_crashes import DERIVED, KILLED, copy, run_until_killed

FILES = ["active-context.md", "active-context.fix.md", "2026-01-05.md", "2026-01-09.fix.md", "2026-03-19.md"]
SHAPES = [
    "- [x] Order part {0}",
    "- [ ] Call supplier {0}\n  - about fee {0}a",
    "- [x] Always cache table {0} <!-- source:manual | kind:convention -->",
    "- [2026-01-02 09:00] Import {0} is under way <!-- source:manual | kind:status -->",
    "- [2026-01-02 09:00] Report {0} is due on Friday <!-- source:manual | priority:P0 | kind:status -->",
    "- [2026-03-19 09:00] Switched the model to {0} <!-- source:manual | priority:P0 -->",
    "- [2026-03-19 09:00] Halfway through {0} <!-- source:manual | key:progress | type:progress -->",
    "- [2026-03-19 09:00] Always index column {0} <!-- source:manual | kind:convention -->\n  ```\n  {0}b\n  ```",
    "\n### Project {0}\n**Status**: Done\n**Owner**: {0}c\n\n## Notes\n",
]


def fill(repo, chance):
    """Write random working files. Each item has a word of its own, such as zq7."""
    words = (f"zq{number}" for number in itertools.count())
    for name in [*chance.sample(FILES[1:], 3), FILES[0], "2026-03-20.md"]:
        shapes = [*chance.choices(SHAPES, k=chance.randint(1, 4)), *([SHAPES[6]] if name == FILES[0] else [])]
        text = "".join(shape.format(next(words)) + "\n" for shape in shapes)
        repo.note(f"# Notes\n\n{text}".replace("\n", chance.choice(["\n", "\r\n"])).encode(), name)


def words_in(repo):
    notes = b"".join(data for path, data in repo.files(*DERIVED).items() if path.endswith(".md"))
    return set(re.findall(rb"zq\w+", notes))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "arguments",
    [
        ["consolidate", "--apply"],
        ["remember", "Nearly through zqnew", "--key", "progress"],
        ["remember", "Always index zqnew", "--kind", "convention", "--replaces", "progress"],
        ["forget", "progress"],
    ],
    ids=["consolidate", "key", "replaces", "forget"],
)
def test_killed_at_every_write(repo, arguments, seed):
    fill(repo, random.Random(seed))
    whole = copy(repo, "whole")
    whole.run(*arguments)
    before = words_in(repo)
    assert words_in(whole) >= before
    for step in itertools.count():
        victim = copy(repo, f"killed-{step}")
        if (code := run_until_killed(victim, arguments, step)) == 0:
            break
        assert code == KILLED and words_in(victim) >= before
        victim.run(*arguments, code=(0, 1))  # If the first run had got through, the key is gone.
        assert words_in(victim) == words_in(whole)
    assert step > 5
