"""Load the ordered, named rules: the built-in ones from `rules.yaml`, and a project's own in front of them."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from memdraft.config import Config
from memdraft.errors import ConfigError, suggestion
from memdraft.files.safe_yaml import TYPED_LOADER
from memdraft.model import Json, Memory

PATTERNS = ["fields", "path", "heading", "text", "unless"]
PATTERN_SECONDS = 1.0
Search = Callable[[str], Any]


class Rule(NamedTuple):
    """Gives a kind to each memory that meets its conditions."""

    name: str
    kind: str
    shapes: frozenset[str]
    max_words: int
    searches: list[tuple[str, Search]]
    """Each condition with the search for its pattern."""
    own: bool
    """Whether the project wrote it."""

    def admits(self, shape: str, words: int) -> bool:
        """Tell whether the rule can apply to a memory of this shape and length."""
        is_short_enough = not self.max_words or words <= self.max_words
        return is_short_enough and (not self.shapes or shape in self.shapes)


def first_match(rules: Iterable[Rule], memory: Memory) -> tuple[Rule, str] | None:
    """Return the first rule whose patterns all hold, with the words that they hold on."""
    candidate, origin = memory
    text = candidate.text
    subjects = {"fields": ", ".join(origin.labels), "path": candidate.raw_path, "text": text, "unless": text}
    for rule in rules:
        evidence = origin.shape
        for condition, search in rule.searches:
            if condition == "heading":
                found = next(filter(None, map(search, reversed(origin.headings))), None)
            else:
                found = search(subjects[condition])
            if bool(found) == (condition == "unless"):
                break
            evidence = found[0] if found else evidence
        else:
            return rule, evidence
    return None


@cache
def built_in() -> Json:
    """Load `rules.yaml`."""
    data: Json = yaml.load(Path(__file__).with_name("rules.yaml").read_text("utf-8"), TYPED_LOADER)
    return data


def load_rules(config: Config) -> list[Rule]:
    """List the rules in order. A project's own come first, or take the place of the built-in rule of their name."""
    shipped = {data["name"]: data for data in built_in()["rules"]}
    for name in config.disabled_rules:
        if name not in shipped:
            raise ConfigError(f"{config.file}: 'classify.disable' names no rule '{name}'. {suggestion(name, shipped)}")
    own = {data["name"]: _own_rule(data, config.file) for data in config.rules}
    rules = [rule for name, rule in own.items() if name not in shipped]
    kept = (name for name in shipped if name not in config.disabled_rules)
    return rules + [own.get(name) or _rule(shipped[name], _built_in_search, own=False) for name in kept]


def _rule(data: Json, searcher: Callable[[str], Search], own: bool) -> Rule:
    searches = [(key, searcher(data[key])) for key in PATTERNS if key in data]
    shapes = frozenset(filter(None, data.get("shape", "").split("|")))
    return Rule(data["name"], data["kind"], shapes, data.get("maxWords", 0), searches, own)


def _built_in_search(pattern: str) -> Search:
    compiled = re.compile(pattern, re.IGNORECASE)
    return compiled.match if pattern.startswith("^") else compiled.search


def _own_rule(data: Json, file: str) -> Rule:
    return _rule(data, partial(_guarded_search, f"{file}: the rule '{data['name']}'"), own=True)


def _guarded_search(owner: str, pattern: str) -> Search:
    """Return a search with a time limit, since a project's pattern may backtrack without end. It needs `regex`."""
    import regex

    try:
        compiled = regex.compile(pattern, regex.IGNORECASE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ConfigError(f"{owner} has a pattern that is not a regular expression ({error}). Mend it.") from None

    def search(text: str) -> Any:
        try:
            return compiled.search(text, timeout=PATTERN_SECONDS)
        except TimeoutError:
            raise ConfigError(f"{owner} has a pattern that backtracks too long. Remove its nested repeats.") from None

    return search
