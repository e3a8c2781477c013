"""Decide each memory's kind, and how likely it is to be worth keeping."""

import math
from collections.abc import Sequence
from functools import cache

from memdraft.classify.features import features
from memdraft.classify.linear_model import SCALE, Model, Scores, shipped_model
from memdraft.classify.rules import load_rules
from memdraft.config import Config
from memdraft.kinds import KINDS
from memdraft.model import Classification, Memory

KEEP_FROM = 0.5
RULE_WORTH = 0.9
KINDS_OF_ROUTE = {route: [name for name in KINDS if KINDS[name].route == route] for route, *_ in KINDS.values()}
KEPT_KINDS = [name for name in KINDS if KINDS[name].route != "discard"]
DISCARDED_KINDS = KINDS_OF_ROUTE["discard"]


class Classifier:
    def __init__(self, config: Config, model: Model | None = None) -> None:
        self.rules = load_rules(config)
        self.model = shipped_model() if model is None else model
        self.longest = max((rule.max_words for rule in self.rules), default=0)
        self._possible = cache(lambda shape, words: [rule for rule in self.rules if rule.admits(shape, words)])

    def classify(self, memories: Sequence[Memory]) -> list[Classification]:
        return [self._classified(memory) for memory in memories]

    def _classified(self, memory: Memory) -> Classification:
        candidate, origin = memory
        kind, reason, worth = self._declared(memory) or self._by_rule(memory) or self._weighed(memory)
        if not origin.says("confidence"):
            candidate = candidate._replace(confidence=worth)
        return Classification(candidate, origin, kind, reason, worth)

    def _declared(self, memory: Memory) -> tuple[str, str, float] | None:
        origin = memory.origin
        if origin.unsafe:
            return "scaffold", f"unsafe: the screen's rule {origin.unsafe}", 0.0
        if origin.shape in ("lead-in", "metadata", "over-long"):
            return None
        if kind := origin.says("kind"):
            return kind, f"front matter: kind {kind}", _certain(kind, 1.0)
        if route := origin.says("route"):
            kind = _best(self.model.scores(self.model.known(features(memory))), KINDS_OF_ROUTE[route])
            return kind, f"front matter: route {route}", _certain(kind, 1.0)
        return None

    def _by_rule(self, memory: Memory) -> tuple[str, str, float] | None:
        text = memory.candidate.text
        for rule in self._possible(memory.origin.shape, min(text.count(" "), self.longest) + 1):
            if (evidence := rule.match(memory, text)) is not None:
                reason = f'rule {rule.name}: "{" ".join(evidence.split())[:60]}"'
                return rule.kind, reason, _certain(rule.kind, 1.0 if rule.own else RULE_WORTH)
        return None

    def _weighed(self, memory: Memory) -> tuple[str, str, float]:
        known = self.model.known(features(memory))
        scores = self.model.scores(known)
        worth = _worth(scores)
        kind = _best(scores, KEPT_KINDS if worth >= KEEP_FROM else DISCARDED_KINDS)
        heaviest = [name if ":" in name else f'"{name}"' for name in self.model.heaviest(known, kind)]
        return kind, "model: " + ", ".join(heaviest), worth


def _worth(scores: Scores) -> float:
    """The mean of two opinions, as log-odds: the `keep` weights', and that of the kept kinds against the discarded."""
    kept = sum([math.exp(scores.kinds[kind] / SCALE) for kind in KEPT_KINDS])
    discarded = sum([math.exp(scores.kinds[kind] / SCALE) for kind in DISCARDED_KINDS])
    odds = math.sqrt(math.exp(scores.keep / SCALE) * kept / discarded)
    return round(odds / (1 + odds), 3)


def _best(scores: Scores, kinds: Sequence[str]) -> str:
    return max(kinds, key=scores.kinds.__getitem__)


def _certain(kind: str, worth: float) -> float:
    return 0.0 if KINDS[kind].route == "discard" else worth
