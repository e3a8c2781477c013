"""Describe the gap between two passages by the named features that the boundary model weighs."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memdraft.ingest.headings import plain_heading
from memdraft.ingest.labels import field_name, first_word, label_in, role_of_heading
from memdraft.ingest.splitting.outline import Section
from memdraft.ingest.splitting.passages import Passage, shared_count
from memdraft.ingest.splitting.rules import COLLECTION, OPEN_ENDED, SEQUENCE
from memdraft.ingest.word_lists import IMPERATIVES, POINTERS, SUBJECTLESS
from memdraft.lazy_regex import lazy

TERM = lazy(r"[a-z_][a-z_\d]{3,}|[^\x00-\u2e7f]{2}|[^\W\x00-\x7f]{4,}")
WORD = lazy(r"[a-z]{2,}|[^\x00-\u2e7f\W]{2}")
DUTY = lazy(r"\b(?:must|never|always|should|don't|do not|prefer|avoid|only)\b|必须|禁止|不要|不能")
BACK_REFERENCE = lazy(r"\b(?:this|these|it|its|that|they|them|the same|above|also|instead|then)\b")
RULE_OPENERS = frozenset("always never don't do avoid prefer use no all every".split())
ENDINGS = {"": ":", ":": ":", "：": ":", ".": ".", "。": ".", "!": ".", "`": "`", ")": ")"}
SIZES = (20, 35, 55, 80, 120, 180, 280, 450, 800, 1500)
COUNTS = (1, 2, 3, 4, 6, 9, 15)


class Traits(NamedTuple):
    """Holds what one passage looks like."""

    kind: str
    size: int
    opening: str
    ending: str
    label: str
    """The name in its label, if it has one."""
    role: str
    words: list[str]
    terms: frozenset[str]
    duty: bool
    code: bool


class Gap(NamedTuple):
    """Describes the gap between two passages. Each name has a weight of its own in each setting."""

    settings: tuple[str, ...]
    """How the two are placed, and within a section also whether that is in a list."""
    names: list[str]

    @property
    def features(self) -> list[str]:
        """List the features as `weights.txt` spells them."""
        return [f"{setting}/{name}" for setting in self.settings for name in self.names]


def describe_gaps(passages: Sequence[Passage], rule_units: Sequence[tuple[int, str]], one_file: bool) -> list[Gap]:
    """Describe the gap above each passage but the first.

    `rule_units` gives, for each passage, the number and the shape of the memory that the rules put it in.
    """
    note = _Note(passages, one_file)
    return [note.gap(position, rule_units) for position in range(1, len(passages))]


def _traits(passage: Passage) -> Traits:
    text, kind = passage.text or "-", passage.kind
    lower = text[:600].lower()
    label = label_in(text)
    opener = first_word(text)
    if label.text:
        opening = "label" if label.rest else "bare-label"
    elif text[0] in "`[*":
        opening = text[0]
    elif not opener:
        opening = "sign"
    else:
        opening = _opening_word(opener, text)
    last = text.rstrip("*_ ")[-1:]
    ending = ENDINGS.get(last, "word")
    name = field_name(label.text or (text[:30].partition(":")[0] if ": " in text[:30] else ""))
    width = len(text) if text.isascii() else len(text.encode()) * 3 // 4
    terms = frozenset(term[:6] for term in TERM.findall(lower))
    duty = opener in RULE_OPENERS or bool(DUTY.search(lower))
    return Traits(kind, width, opening, ending, name, label.role, WORD.findall(lower[:40]), terms, duty, "`" in text)


def _opening_word(opener: str, text: str) -> str:
    if opener in RULE_OPENERS:
        return "rule"
    if opener in IMPERATIVES:
        return "verb"
    if opener in POINTERS:
        return "pointer"
    if opener in SUBJECTLESS:
        return "no-subject"
    if opener.endswith("ed"):
        return "past"
    return "lower" if text[0].islower() else "word" if text[0].isascii() else "other-script"


def _bucket(value: float, bounds: Sequence[float]) -> int:
    return bisect_left(bounds, value)


def _share(part: float, whole: int) -> int:
    return _bucket(part / max(whole, 1), (0, 0.35, 0.7, 0.99))


class _Note:
    """Holds the passages of one note, with the features of each list and section."""

    def __init__(self, passages: Sequence[Passage], one_file: bool) -> None:
        self.passages, self.one_file = passages, one_file
        self.traits = list(map(_traits, passages))
        self.labels = Counter(traits.label for traits in self.traits)
        self.members: dict[int, list[int]] = {}
        """For each section, list and table, by its identity: the positions of its passages or items."""
        self.headings: Counter[str] = Counter()
        for position, passage in enumerate(passages):
            for section in passage.sections:
                if id(section) not in self.members:
                    self.headings[field_name(section.title)] += 1
                self.members.setdefault(id(section), []).append(position)
            if passage.listing:
                self.members.setdefault(id(passage.listing), []).append(position)
        self.described: dict[int, list[str]] = {}

    def gap(self, position: int, rule_units: Sequence[tuple[int, str]]) -> Gap:
        """List the features of the gap above the passage at this position."""
        above, below = self.passages[position - 1 : position + 1]
        before, after = self.traits[position - 1 : position + 1]
        shared = shared_count(above.sections, below.sections)
        crosses = shared < len(below.sections)
        relation = "heading" if crosses else _relation(above, below)
        joined = rule_units[position][0] == rule_units[position - 1][0]
        found = [
            "gap",
            f"rules:{joined}",
            f"rules:{joined}:{rule_units[position - 1][1]}",
            f"kinds:{before.kind}:{after.kind}",
            f"depth:{min(below.depth, 3)}",
            f"ends:{before.ending}:{after.kind}",
            f"opens:{after.opening}",
            f"opened:{before.opening}",
            f"opens:{before.opening}:{after.opening}",
            f"size:{_bucket(after.size, SIZES)}",
            f"size-before:{_bucket(before.size, SIZES)}",
            f"roles:{before.role}:{after.role}",
            f"role:{after.role}",
            f"duty:{before.duty}:{after.duty}",
            f"code:{before.code}:{after.code}",
            f"shared-terms:{min(len(before.terms & after.terms), 4)}",
            f"overlap:{_bucket(len(before.terms & after.terms) / (len(after.terms) + 1), (0, 0.1, 0.2, 0.4))}",
            f"blank:{min(below.block.first - above.block.last, 3)}",
            f"one-file:{self.one_file}",
            *(f"word:{word}" for word in after.words[:2]),
            *(f"word-before:{word}" for word in before.words[:1]),
            *self._section(below.sections[shared - 1]),
        ]
        if after.label:
            found += [f"label:{after.label}", f"label-recurs:{min(self.labels[after.label], 3)}"]
            found.append(f"label-again:{after.label == before.label}")
        if before.label:
            found.append(f"label-before-recurs:{min(self.labels[before.label], 3)}")
        if BACK_REFERENCE.search(below.text[:40].lower()):
            found.append("refers-back")
        if position + 1 < len(self.passages) and self.passages[position + 1].sections[-1] is below.sections[-1]:
            found.append(f"next:{after.ending}:{self.traits[position + 1].kind}")
        if crosses:
            found += self._headings(above, below, shared)
        elif below.listing:
            found += self._list(id(below.listing))
        group = "list" if relation in ("sibling", "lead-in", "child", "row") else "block"
        return Gap((relation,) if crosses else (relation, group), found)

    def _headings(self, above: Passage, below: Passage, shared: int) -> Iterator[str]:
        entered = below.sections[shared]
        left = above.sections[shared] if shared < len(above.sections) else None
        roles = role_of_heading(left.title) if left else "top", role_of_heading(entered.title)
        yield f"heading-roles:{roles[0]}:{roles[1]}"
        yield f"heading-role:{roles[1]}"
        yield f"levels:{min(len(above.sections) - shared, 2)}:{min(len(below.sections) - shared, 2)}"
        yield f"heading-recurs:{min(self.headings[field_name(entered.title)], 3)}"
        yield f"heading-size:{_bucket(len(entered.title), (8, 14, 22, 35, 55))}"
        yield f"heading-level:{entered.heading.level if entered.heading else 0}"
        yield f"heading-numbered:{entered.title[:1].isdigit()}"
        yield f"entered:{_bucket(len(self.members[id(entered)]), COUNTS)}"
        yield from (f"entered:{word}" for word in WORD.findall(entered.title.lower())[:3])
        yield from (f"left:{word}" for word in WORD.findall(left.title.lower() if left else "")[:3])

    def _section(self, section: Section) -> list[str]:
        if id(section) not in self.described:
            members = [self.traits[position] for position in self.members[id(section)]]
            title = plain_heading(section.title)
            roles = {member.role for member in members}
            self.described[id(section)] = [
                f"section-passages:{_bucket(len(members), COUNTS)}",
                f"section-size:{_bucket(sum(member.size for member in members), (150, 300, 500, 800, 1300, 2200))}",
                f"section-level:{section.heading.level if section.heading else 0}",
                f"section-parts:{min(len(section.subsections), 4)}",
                f"section-code:{min(sum(member.kind == 'code' for member in members), 3)}",
                f"section-fields:{'main' in roles}:{'why' in roles}:{'how' in roles}",
                f"section-duty:{_share(sum(member.duty for member in members), len(members))}",
                f"section-first:{members[0].kind}",
                f"title-size:{_bucket(len(title.encode()), (0, 12, 20, 30, 45, 65))}",
                f"title-marks:{section.title[:1].isdigit()}:{'`' in title}:{':' in title or '—' in title}",
                f"title-sort:{bool(COLLECTION.search(title))}:{bool(SEQUENCE.search(title))}",
                f"title-role:{role_of_heading(title)}",
                f"title-plural:{title.endswith('s')}",
                *(f"title:{word}" for word in WORD.findall(title.lower())[-4:]),
            ]
        return self.described[id(section)]

    def _list(self, listing: int) -> list[str]:
        if listing not in self.described:
            positions = self.members[listing]
            items, count = [self.traits[position] for position in positions], len(positions)
            openings = Counter(item.opening for item in items)
            mean = _bucket(sum(item.size for item in items) / count, SIZES)
            self.described[listing] = [
                f"items:{_bucket(count, COUNTS)}",
                f"item-size:{mean}",
                f"item-size:{mean // 2}:{items[0].kind}",
                f"items-open:{openings.most_common(1)[0][0]}",
                f"items-open:{openings.most_common(1)[0][0]}:{mean // 2}",
                f"items-order:{_share(openings['rule'] + openings['verb'], count)}:{items[0].kind}",
                f"items-duty:{_share(sum(item.duty for item in items), count)}",
                f"items-end:{_share(sum(item.ending == '.' for item in items), count)}",
                f"items-label:{_share(sum(bool(item.label) for item in items), count)}",
                f"items-fields:{_share(sum(bool(item.role) for item in items), count)}",
                f"items-recur:{_share(sum(bool(item.label) and self.labels[item.label] > 1 for item in items), count)}",
                f"items-code:{_share(sum(item.code for item in items), count)}",
                f"items-nest:{positions[-1] - positions[0] >= count}",
                *self._lead_in(positions[0]),
            ]
        return self.described[listing]

    def _lead_in(self, first: int) -> list[str]:
        if not first or self.passages[first - 1].sections[-1] is not self.passages[first].sections[-1]:
            return ["lead:none"]
        lead, text = self.traits[first - 1], self.passages[first - 1].text
        return [
            f"lead:{lead.kind}:{lead.ending}",
            f"lead-opens:{lead.opening}",
            f"lead-role:{lead.role}",
            f"lead-size:{_bucket(lead.size, SIZES)}",
            f"lead-sort:{bool(OPEN_ENDED.search(text[-30:]))}:{bool(COLLECTION.search(text[-60:]))}",
            *(f"lead:{word}" for word in re.findall(r"[a-z]+", text[-30:].lower())[-2:]),
        ]


def _relation(above: Passage, below: Passage) -> str:
    """Name how two passages of one section are placed."""
    shared = shared_count(above.containers, below.containers)
    if below.kind == "row":
        return "row" if shared else "table"
    if not below.containers:
        return "code" if below.kind == "code" else "paragraph"
    if not below.opens_item:
        return "inside"
    if shared == len(below.containers) - 1:
        return "sibling"
    return "child" if shared else "lead-in"
