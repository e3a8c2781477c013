"""Generate notes for speed.py: the shapes that agents write, filled from a seeded grammar."""

import random
import re
from collections.abc import Callable
from pathlib import Path

NOTE_BYTES = 3000
WORDS = {
    "thing": """account address alert archive audit badge balance basket batch booking bucket budget bundle calendar
        campaign card carrier catalog channel checkout claim cluster comment contract coupon credit cursor customer
        dashboard delivery device digest discount dispute document draft driver event export feed filter folder
        gateway group import index inventory invite invoice journal label lease ledger licence listing locale
        manifest member message meter metric notice offer order parcel partner payment payout permit plan policy
        preview price profile quota quote rate receipt refund region release report review role route schedule
        segment session shard shipment snapshot source stock stream supplier survey task template tenant ticket token
        transfer upload vendor voucher""",
    "part": """adapter builder cache client codec handler job loader mapper parser queue reader router service store
        worker""",
    "verb": """archive batch cache compress count decode encode expire fetch filter flush index load lock merge
        migrate normalise paginate parse publish queue render replay resolve retry round schedule sign sort stream
        sync validate""",
    "tool": "Postgres Redis SQLite Kafka Docker Vite Jest pytest Gradle Terraform nginx Prisma Celery webpack Safari",
    "bad": "crashed deadlocked hung leaked overflowed stalled failed",
    "state": "empty stale duplicated unsorted expired truncated locked missing partial oversized",
    "when": "startup shutdown rollback failover deploy retry checkout rotation backfill cleanup",
}
SENTENCES = {
    "rule": [
        "Always {verb} the {thing} {thing} with `{call}` before the {thing} {part} sees it.",
        "Never {verb} a {state} {thing} inside `{name}`; use `{call}` and let the {part} {verb} it.",
        "Every {thing} {part} must {verb} its {thing} through `{name}` in `{path}`.",
        "Keep {thing} {thing} logic in `{path}`, away from the {thing} {part}.",
        "**{name}**: {verb} each {thing} once during {when}, then pass it to `{call}`.",
    ],
    "problem": [
        "The {thing} {part} {bad} during {when} because `{call}` returned a {state} {thing} for every {state} {thing}.",
        "{tool} silently drops a {state} {thing} when `{name}` tries to {verb} it, so the {thing} {part} sees nothing.",
        "After {when}, `{path}` {bad}: the {thing} was {state} and nothing would {verb} the {thing} again.",
    ],
    "fact": [
        "We chose to {verb} each {thing} in {tool} over the {thing} {part}, because {when} needs a {thing} at hand.",
        "The {thing} {part} reads from `{name}` and hands each {thing} to the {thing} {part} in `{path}`.",
        "Run `make {verb}-{thing}` to {verb} the {thing} {thing} against a local {tool}.",
    ],
    "noise": [
        "Updated `{path}` and renamed `{name}` in the {thing} {part}.",
        "[ ] {verb} the {state} {thing} {thing} before {when}",
        "{number} tests pass, and coverage of the {thing} {part} is at {number}%.",
        "Still working on the {thing} {part}; waiting for review of the {thing} change.",
    ],
}
CHOICES = {name: words.split() for name, words in WORDS.items()}


class Writer:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.slots: dict[str, Callable[[], str]] = {
            "name": lambda: "".join(self.word(sort).title() for sort in ("thing", "thing", "part")),
            "call": lambda: self.fill("{verb}_{thing}_{thing}()"),
            "path": lambda: self.fill("src/{thing}/{thing}_{part}.py"),
            "number": lambda: str(self.chance.randrange(2, 99)),
            "date": lambda: f"2026-{self.chance.randrange(1, 13):02}-{self.chance.randrange(1, 29):02}",
        }

    def word(self, sort: str) -> str:
        if sort in SENTENCES:
            return self.fill(self.chance.choice(SENTENCES[sort]))
        return self.slots[sort]() if sort in self.slots else self.chance.choice(CHOICES[sort])

    def fill(self, template: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: self.word(slot[1]), template)

    def section(self) -> str:
        many = self.chance.randrange(3, 7)
        shapes = [
            "## The {thing} {part}\n\n" + "- {rule}\n" * many,
            "## {date}\n\n" + "- {noise}\n" * many + "- {problem}\n",
            "## {date} - A {state} {thing} at {when}\n**Learning:** {problem} {fact}\n**Action:** {rule}\n",
            "## The {thing} {thing}\n\n{fact}\n{fact}\n\n```python\nfor item in {call}:\n    {name}(item).run()\n```\n",
            "## How to {verb} a {thing}\n\n" + "1. Run `{call}` on the {thing} {part}.\n" * many,
            "## Commands\n\n| Command | Purpose |\n|---|---|\n" + "| `{call}` | {verb} a {state} {thing} |\n" * 3,
            "## Notes on {tool}\n\n- {problem}\n  - Why: {fact}\n- {fact}\n",
        ]
        return self.fill(self.chance.choices(shapes, weights=(4, 2, 5, 3, 1, 1, 2))[0])

    def note(self, rule_file: bool) -> str:
        header = "---\ndescription: The {thing} {part}\nglobs: src/{thing}/**\n---\n" if rule_file else ""
        parts, size = [self.fill(header + "# The {thing} {thing}\n")], self.chance.randrange(400, 2 * NOTE_BYTES - 850)
        while sum(map(len, parts)) < size:
            parts.append(self.section())
        return "\n".join(parts)


def write_notes(root: Path, count: int, seed: int = 0) -> list[Path]:
    """Write `count` notes, a fifth of them Cursor rules, and return their paths."""
    writer, paths = Writer(seed), []
    for number in range(count):
        rule_file = number % 5 == 0
        name = f".cursor/rules/{number}.mdc" if rule_file else f".agent-memory/{number // 500}/{number}.md"
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(writer.note(rule_file), "utf-8")
        paths.append(path)
    return paths
