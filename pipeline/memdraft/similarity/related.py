"""Find the texts that probably repeat or overturn each other. A person decides; nothing here merges.

A pair's score is a weighted sum of a few measures, and the pair is related from 0 up. Each text is
scored against a bounded number of others, found by its rarest words and by the encoder, if any.
"""

import math
import operator
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from memdraft.similarity.profiles import RAREST, Profile, rarities
from memdraft.similarity.reversals import PREFERENCE, is_correction
from memdraft.similarity.v1.terms import NAME, NO, OPTION, WEAK, slot

Encode = Callable[[Sequence[str]], Any]
"""Returns a matrix with one unit vector for each text."""

KEY_TERMS = 16
POSTINGS = 48
BY_WORDS, BY_MEANING = 6, 4
SENTENCES = 4
USUAL_TERMS = 16
TITLE_TERMS = 4
USUAL_CUES = 0.1
USUAL_COSINE = 0.3
"""What the encoder gives two texts of one project. Where most get more, the excess does not count."""


class Evidence(NamedTuple):
    """Holds the evidence on one pair, or the weight of each piece of it."""

    words: float
    """The root of the cosine of their words, weighted by rarity."""
    meaning: float
    """The encoder's best cosine between one whole text and the other, or a sentence of the other."""
    turn: float
    """How much of what they share lies in what the later text takes back, or decides against."""
    rival: float
    """Whether they pick different values or tools of one family."""
    length: float
    """How far, in logarithms, both are longer than USUAL_TERMS. Long texts share words by chance."""
    brevity: float
    """How far both are shorter than that. Two short facts on one subject have little room to differ."""
    opening: float
    """How alike they open. Two facts on one subject open alike, and share little else."""
    bias: float = 1


WORDS_ONLY = Evidence(words=11, meaning=0, turn=2, rival=0.8, length=-1.2, brevity=-0.5, opening=-4.5, bias=-4.7)
WITH_ENCODER = Evidence(words=4, meaning=8, turn=1.7, rival=0.1, length=-1.6, brevity=-1, opening=-5.5, bias=-5.0)
RETOLD = Evidence(words=-1, meaning=8, turn=0, rival=0, length=-3, brevity=0, opening=-5.5, bias=-4.5)
"""The other way to be related: a short text told again in wholly other words."""


class Match(NamedTuple):
    """Names an earlier text by its position, with the score of the pair."""

    score: float
    earlier: int


class Relations:
    """Compares texts, given from the earliest to the latest, with those before them."""

    def __init__(self, profiles: Sequence[Profile], encode: Encode | None = None) -> None:
        self.profiles, self.encode = profiles, encode
        self.postings: dict[int, list[int]] = defaultdict(list)
        for number, profile in enumerate(profiles):
            for term in profile.terms:
                self.postings[term].append(number)
        common, count = rarities(), len(profiles)
        self.weights = {
            term: _rarity(common.get(term, RAREST), len(holders), count) for term, holders in self.postings.items()
        }
        self.vectors = encode([profile.text for profile in profiles]) if encode else None

    def matches(self, numbers: Iterable[int], before: int | None = None) -> dict[int, list[Match]]:
        """Return, for each of these texts, the related ones before it (or before `before`), best first."""
        nearest = {number: self._nearest(number, before or number) for number in numbers}
        cue_weight = _cue_weight(self.profiles[: before or min(nearest, default=0)])
        sentences = self._sentence_vectors({*nearest, *(other for near, _ in nearest.values() for other in near)})
        found = {}
        for number, (near, excess) in nearest.items():
            scored = (Match(self._score(other, number, sentences, excess, cue_weight), other) for other in near)
            found[number] = sorted((match for match in scored if match.score >= 0), reverse=True)
        return found

    def _nearest(self, number: int, before: int) -> tuple[set[int], float]:
        """Return the earlier texts that are worth scoring, and by how much its usual cosine is too high."""
        shared: dict[int, float] = defaultdict(float)
        usable = [term for term in self.profiles[number].terms if self.postings[term][0] < before]
        for term in nlargest(KEY_TERMS, usable, key=self.weights.__getitem__):
            holders, weight = self.postings[term], self.weights[term] ** 2
            end = bisect_left(holders, before)
            for other in holders[max(0, end - POSTINGS) : end]:
                shared[other] += weight
        near = set(nlargest(BY_WORDS, shared, key=lambda other: shared[other] ** 2 / len(self.profiles[other].terms)))
        if self.vectors is None or not before:
            return near, 0
        cosines = self.vectors[:before] @ self.vectors[number]
        order = cosines.argsort(kind="stable")
        usual = float(cosines[order[before // 2]]) if before > 2 * BY_MEANING else 0
        return near | set(order[-BY_MEANING:].tolist()), max(0, usual - USUAL_COSINE)

    def _sentence_vectors(self, numbers: set[int]) -> dict[int, Any]:
        """Return a matrix for each text that has words left: its own vector, then those of its first sentences."""
        if not self.encode:
            return {}
        parts = {number: _parts(self.profiles[number].text) for number in numbers if self.profiles[number].text}
        vectors = self.encode([text for texts in parts.values() for text in texts])
        matrices, start = {}, 0
        for number, texts in parts.items():
            matrices[number] = vectors[start : start + len(texts)]
            start += len(texts)
        return matrices

    def _score(self, earlier: int, later: int, sentences: dict[int, Any], excess: float, cue_weight: float) -> float:
        old, new = self.profiles[earlier], self.profiles[later]
        ways, meaning = [WORDS_ONLY], 0.0
        if earlier in sentences and later in sentences:
            cosines = sentences[earlier] @ sentences[later].T
            ways, meaning = [WITH_ENCODER, RETOLD], float(max(cosines[0].max(), cosines[:, 0].max())) - excess
        turn = self._turn(old, new)
        shorter, longer = sorted((len(old.terms), len(new.terms)))
        if turn and shorter > USUAL_TERMS:  # The encoder blurs the one sentence of a long text that matters.
            ways.append(WORDS_ONLY)
        words = self._cosine(set(old.terms), set(new.terms))
        if min(len(old.title), len(new.title)) >= 3:
            words = max(words, self._cosine(set(old.title), set(new.title)) ** 2)
        rival = are_rivals(old, new)
        amends = turn and (rival or is_correction(new.text))  # To open alike is then to name what is amended.
        opening = 0 if amends else min(self._opening_shared(old, new), self._opening_shared(new, old))
        evidence = Evidence(
            words=math.sqrt(words),
            meaning=meaning,
            turn=turn * cue_weight,
            rival=rival,
            length=math.log(max(shorter, USUAL_TERMS) / USUAL_TERMS),
            brevity=math.log(USUAL_TERMS / min(max(longer, USUAL_TERMS / 2), USUAL_TERMS)),
            opening=opening * (1 - words),
        )
        score = max(math.fsum(map(operator.mul, evidence, weights)) for weights in ways)
        has_one_title = (shorter > USUAL_TERMS and _share_a_title(old, new)) or _is_title_of(old, new)
        return max(score, 0) if has_one_title else score

    def _turn(self, old: Profile, new: Profile) -> float:
        if old.turned and not new.turned and "" < new.date < old.date:
            old, new = new, old  # An old note may be proposed after the entry that overturned it.
        shared = old.terms.keys() & new.terms.keys()
        if not shared:
            return bool(new.turned)
        turned = shared & new.turned
        if PREFERENCE.search(new.text):
            denied = {term for term in shared if new.terms[term] & NO and not old.terms[term] & NO}
            if len(denied) > 1 or any(new.terms[term] & NAME for term in denied):  # One plain word is chance.
                turned |= denied
        return min(1, 2 * self._mass(turned) / (self._mass(shared) or 1))

    def _cosine(self, one: set[int], other: set[int]) -> float:
        return self._mass(one & other) / (math.sqrt(self._mass(one) * self._mass(other)) or 1)

    def _mass(self, terms: Iterable[int]) -> float:
        return math.fsum(self.weights.get(term, RAREST) ** 2 for term in terms)

    def _opening_shared(self, profile: Profile, other: Profile) -> float:
        """Return the share, by weight, of a text's first three terms of substance that the other has too."""
        first = [term for term, role in profile.terms.items() if not role & WEAK][:3]
        shared = sum(self.weights[term] for term in first if term in other.terms)
        return shared / (sum(self.weights[term] for term in first) or 1)


def _rarity(anywhere: float, holders: int, count: int) -> float:
    """Lower a word's general rarity by how many texts have it here, beyond the two that are compared."""
    share = math.exp(-anywhere) + max(0, holders - 2) / (count + 10)
    return max(0.0, -math.log(share))


def _cue_weight(earlier: Sequence[Profile]) -> float:
    """Return what a cue is worth: down to half, where so many texts have one that it is their writer's habit."""
    share = sum(bool(profile.turned) for profile in earlier) / (len(earlier) + 10)
    return max(0.5, 1 - 3 * max(0, share - USUAL_CUES))


def _share_a_title(one: Profile, other: Profile) -> bool:
    """Tell whether one title, long enough to name a subject, lies whole in the other."""
    shorter, longer = sorted((one.title, other.title), key=len)
    return len(shorter) >= TITLE_TERMS and shorter <= longer


def _is_title_of(one: Profile, other: Profile) -> bool:
    """Tell whether one text is no more than the title of the other."""
    short, long = sorted((one, other), key=lambda profile: len(profile.terms))
    return len(long.title) >= TITLE_TERMS and short.terms.keys() == long.title


def are_rivals(one: Profile, other: Profile, kind: int = OPTION) -> bool:
    """Tell whether two texts pick different members of one family: any option or, with `VALUE`, a quantity."""
    return not _own_families(one, other, kind).isdisjoint(_own_families(other, one, kind))


def _own_families(profile: Profile, other: Profile, kind: int) -> set[int]:
    return {slot(term) for term, role in profile.terms.items() if role & kind and term not in other.terms}


def _parts(text: str) -> list[str]:
    sentences = [part for part in re.split(r"(?<=[.;!?])\s+|\n+", text) if part.count(" ") >= 2]
    return [text, *sentences[:SENTENCES]]
