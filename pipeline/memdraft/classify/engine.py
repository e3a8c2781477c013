"""Decide each memory's kind, and how likely it is to be worth keeping."""

import math
from collections.abc import Sequence

from memdraft.classify.features import Features, features
from memdraft.classify.linear import Model, Scores, shipped_model
from memdraft.classify.rules import load_rules
from memdraft.config import Config
from memdraft.kinds import KINDS
from memdraft.model import Classification, Memory
from memdraft.similar import signature

KEEP_FROM = 0.5
RULE_WORTH = 0.9
KINDS_OF_ROUTE = {route: [name for name in KINDS if KINDS[name].route == route] for route, *_ in KINDS.values()}
KEPT_KINDS = [name for name in KINDS if KINDS[name].route != "discard"]
DISCARDED_KINDS = KINDS_OF_ROUTE["discard"]
NO_SIGNATURE = signature("")


class Classifier:
    def __init__(self, config: Config, model: Model | None = None) -> None:
        self.rules = load_rules(config)
        self.model = shipped_model() if model is None else model

    def classify(self, memories: Sequence[Memory]) -> list[Classification]:
        return [self._classified(memory) for memory in memories]

    def _classified(self, memory: Memory) -> Classification:
        candidate, origin = memory
        kind, reason, worth = self._declared(memory) or self._by_rule(memory) or self._weighed(memory)
        if not origin.says("confidence"):
            candidate = candidate._replace(confidence=worth)
        kept = KINDS[kind].route != "discard"
        shape = signature(candidate.fact, origin.context) if kept else NO_SIGNATURE
        return Classification(candidate, origin, kind, reason, worth, shape)

    def _declared(self, memory: Memory) -> tuple[str, str, float] | None:
        origin = memory.origin
        if origin.unsafe:
            return "scaffold", f"unsafe: the screen's rule {origin.unsafe}", 0.0
        if origin.shape in ("lead-in", "metadata", "over-long"):
            return None
        if kind := origin.says("kind"):
            return kind, f"front matter: kind {kind}", _certain(kind, 1.0)
        if route := origin.says("route"):
            kind = _best(self.model.scores(features(memory)), KINDS_OF_ROUTE[route])
            return kind, f"front matter: route {route}", _certain(kind, 1.0)
        return None

    def _by_rule(self, memory: Memory) -> tuple[str, str, float] | None:
        words = memory.candidate.text.count(" ") + 1
        for rule in self.rules:
            if (evidence := rule.match(memory, words)) is not None:
                reason = f'rule {rule.name}: "{" ".join(evidence.split())[:60]}"'
                return rule.kind, reason, _certain(rule.kind, 1.0 if rule.own else RULE_WORTH)
        return None

    def _weighed(self, memory: Memory) -> tuple[str, str, float]:
        found = features(memory)
        scores = self.model.scores(found)
        worth = _worth(scores)
        kind = _best(scores, KEPT_KINDS if worth >= KEEP_FROM else DISCARDED_KINDS)
        return kind, self._model_reason(found, kind), worth

    def _model_reason(self, found: Features, kind: str) -> str:
        return "model: " + ", ".join(name if ":" in name else f'"{name}"' for name in self.model.heaviest(found, kind))


def _worth(scores: Scores) -> float:
    """The mean of two opinions, as log-odds: the `keep` weights', and that of the kept kinds against the discarded."""
    kept, discarded = (sum(math.exp(scores.kinds[kind]) for kind in kinds) for kinds in (KEPT_KINDS, DISCARDED_KINDS))
    odds = math.sqrt(math.exp(scores.keep) * kept / discarded)
    return round(odds / (1 + odds), 3)


def _best(scores: Scores, kinds: Sequence[str]) -> str:
    return max(kinds, key=scores.kinds.__getitem__)


def _certain(kind: str, worth: float) -> float:
    return 0.0 if KINDS[kind].route == "discard" else worth
