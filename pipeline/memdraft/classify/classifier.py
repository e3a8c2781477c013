"""Decide each memory's kind, how likely it is to be worth keeping, and how likely to be merged."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from memdraft.classify.features import features
from memdraft.classify.linear_model import SCALE, Model, Scores, shipped_model
from memdraft.classify.rules import Rule, first_match, load_rules
from memdraft.config import Config
from memdraft.ingest.expiry import may_have_end
from memdraft.kinds import KINDS, ROUTES
from memdraft.model import Classification, Memory
from memdraft.similarity.reversals import takes_back

KEEP_FROM = 0.45
RULE_WORTH = 0.9
LESSON_SHARE = 0.5
USUAL_LESSON_ODDS = -2.9
"""Merit moves by that share of how far a memory's log-odds of being a hard-won lesson are from these."""
CONDUCT_CUES = frozenset(("cue:conduct", "cue:agent", "cue:first-person", "under:conduct", "in:conduct"))
GOVERNANCE_MARGIN = 2 * SCALE
"""How far ahead `governance` must be without such a cue, since a rule of that kind never reaches the canon."""
KINDS_OF_ROUTE = {route: [name for name in KINDS if KINDS[name].route == route] for route in ROUTES}
KEPT_KINDS = [name for name in KINDS if KINDS[name].route != "discard"]
DISCARDED_KINDS = KINDS_OF_ROUTE["discard"]
NO_CLAIM = ("lead-in", "metadata", "over-long")
"""Shapes that front matter cannot give a kind."""


class Verdict(NamedTuple):
    """Holds the fields that classifying adds to a memory."""

    kind: str
    reason: str
    worth: float
    merit: float


class Classifier:
    """Asks the front matter first, then the rules in order, then the model."""

    def __init__(self, config: Config, model: Model | None = None) -> None:
        self.rules = load_rules(config)
        self.model = shipped_model() if model is None else model
        self.longest = max((rule.max_words for rule in self.rules), default=0)
        self._possible = cache(lambda shape, words: [rule for rule in self.rules if rule.admits(shape, words)])

    def classify(self, memories: Sequence[Memory]) -> list[Classification]:
        """Give each memory a kind, a reason, and its chances of being worth keeping and of being merged."""
        return [self._classified(memory) for memory in memories]

    def _classified(self, memory: Memory) -> Classification:
        candidate, origin = memory
        verdict = self._declared(memory) or self._by_rule(memory) or self._by_model(memory)
        if not origin.declared_value("confidence"):
            candidate = candidate._replace(confidence=verdict.worth)
        may_end = bool(origin.declared_value("expires")) or may_have_end(candidate.fact)
        return Classification(candidate, origin, *verdict, takes_back(candidate.text), may_end)

    def _declared(self, memory: Memory) -> Verdict | None:
        origin = memory.origin
        if origin.unsafe:
            return _certain("scaffold", f"unsafe: the screen's rule {origin.unsafe}")
        if origin.shape in NO_CLAIM:
            return None
        if kind := origin.declared_value("kind"):
            return _certain(kind, f"front matter: kind {kind}")
        if route := origin.declared_value("route"):
            return _certain(_best(self._scores(memory), KINDS_OF_ROUTE[route]), f"front matter: route {route}")
        return None

    def _by_rule(self, memory: Memory) -> Verdict | None:
        words = min(memory.candidate.text.count(" "), self.longest) + 1
        found = first_match(self._possible(memory.origin.shape, words), memory)
        return self._rule_verdict(memory, *found) if found else None

    def _rule_verdict(self, memory: Memory, rule: Rule, evidence: str) -> Verdict:
        """Return a rule's verdict. A project's own rule is certain; under a built-in one, the model gives the merit."""
        reason = f'rule {rule.name}: "{" ".join(evidence.split())[:60]}"'
        if rule.own or rule.kind in DISCARDED_KINDS:
            return _certain(rule.kind, reason)
        found = features(memory)
        merit = _merit(self.model.scores(self.model.known(found)), found.brevity)
        return Verdict(rule.kind, reason, RULE_WORTH, max(merit, round(RULE_WORTH * found.brevity, 3)))

    def _by_model(self, memory: Memory) -> Verdict:
        found = features(memory)
        known = self.model.known(found)
        scores = self.model.scores(known)
        worth = _worth(scores)
        if CONDUCT_CUES.isdisjoint(found.form):
            scores.kinds["governance"] -= GOVERNANCE_MARGIN
        kind = _best(scores, KEPT_KINDS if worth >= KEEP_FROM else DISCARDED_KINDS)
        heaviest = [name if ":" in name else f'"{name}"' for name in self.model.heaviest(known, kind)]
        merit = _merit(scores, found.brevity) if worth >= KEEP_FROM else 0.0
        return Verdict(kind, "model: " + ", ".join(heaviest), worth, merit)

    def _scores(self, memory: Memory) -> Scores:
        return self.model.scores(self.model.known(features(memory)))


def _worth(scores: Scores) -> float:
    """Average two opinions as log-odds: the `keep` weights', and that of the kept kinds against the discarded."""
    kept = sum([math.exp(scores.kinds[kind] / SCALE) for kind in KEPT_KINDS])
    discarded = sum([math.exp(scores.kinds[kind] / SCALE) for kind in DISCARDED_KINDS])
    return _chance((scores.keep / SCALE + math.log(kept / discarded)) / 2)


def _merit(scores: Scores, brevity: float) -> float:
    """Return the chance of a merge, raised for a lesson. A plain rule is lowered, unless its note is brief."""
    lift = LESSON_SHARE * (scores.lesson / SCALE - USUAL_LESSON_ODDS)
    return _chance(scores.merge / SCALE + (lift if lift > 0 else lift * (1 - brevity)))


def _chance(log_odds: float) -> float:
    return round(1 / (1 + math.exp(-log_odds)), 3)


def _best(scores: Scores, kinds: Sequence[str]) -> str:
    return max(kinds, key=scores.kinds.__getitem__)


def _certain(kind: str, reason: str) -> Verdict:
    chance = 0.0 if kind in DISCARDED_KINDS else 1.0
    return Verdict(kind, reason, chance, chance)
