"""Load the rules that give keyed entries their types and parents.

They have the format of kdeps' memory rules, and the defaults of its version 1.1.0.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from memdraft.config.load import read_settings
from memdraft.config.options import TEXT, object_schema
from memdraft.errors import ConfigError
from memdraft.kinds import WORK_STATE_TYPES
from memdraft.model import Json
from memdraft.project import Project

TYPES = (
    {"prefix": "tool:", "type": "tool_result"},
    {"prefix": "thinking:", "type": "thinking"},
    {"equals": "last_action", "type": "action"},
    {"equals": "last_files", "type": "file"},
    {"contains": ["prompt", "goal", "task"], "type": "prompt"},
    {"contains": ["purpose", "why", "reason"], "type": "purpose"},
    {"contains": ["progress", "wip", "in_progress"], "type": "progress"},
    {"contains": ["status", "state"], "type": "status"},
    {"contains": ["decision", "decided"], "type": "decision"},
    {"contains": ["preference", "prefer", "like"], "type": "preference"},
    {"contains": ["error", "fail", "bug"], "type": "error"},
    {"contains": ["file", "path", "dir"], "type": "file"},
    {"contains": ["context", "env", "config"], "type": "context"},
    {"contains": ["result", "output", "done"], "type": "result"},
)
PARENTS = {
    "prompt": "",
    "tool_result": "progress",
    **dict.fromkeys(("purpose", "preference", "context"), "prompt"),
    **dict.fromkeys(("action", "error", "result"), "tool_result"),
    **dict.fromkeys(("file", "progress", "status", "decision", "note", "fact"), "result"),
}
TOOLS = (
    "write_file edit_file bash_exec read_file search_local sql_query http_request web_search web_scraper wikipedia"
).split()
GIVEN_UP = "cancelled, canceled, abandoned, wontfix, won't fix"
DONE = {
    "markers": f"done, complete, finished, success, shipped, merged, {GIVEN_UP}".split(", "),
    "not": (
        "not done, not complete, not finished, incomplete, unfinished, in progress, in-progress, pending, todo, "
        "to do, wip, blocked, failed"
    ).split(", "),
}
RESOLVED = {
    "markers": f"resolved, fixed, closed, no longer, not an issue, works now, {GIVEN_UP}".split(", "),
    "not": "reopened, not fixed, not resolved, still failing, still broken, regressed".split(", "),
}
HEDGE = re.compile(
    r"(?i)\b(?:be|not|never|yet|half|almost|nearly|mostly|partly|partially|once|when|until|if|but|except|next|still"
    r"|remain(?:s|ing)?|left|to go|so far|(\d+) ?(?:of|/) ?(?!\1\b)\d+|\d?\d ?%)(?!\w)|n['’]t"
)
PART_OF_WORK = re.compile(
    r"(?i)\b(?:(?:step|phase|part|stage|batch|milestone)s? \d|(?:first|second) (?:step|phase|part))"
)
NOTHING_LEFT = re.compile(r"(?i)\b(?:nothing|none|no \w+) (?:is )?(?:left|remains?|remaining)\b|won['’]t fix")
ENDED = re.compile(
    r"(?i)\b(?:pass(?:es|ing)?|green|live|ok|works|thanks|see|built|written|sent"
    r"|(?!(?:start|block|plann|need|queu|schedul|defer|postpon|paus|skipp|open|un)\w*ed\b)\w{2,}ed)\b"
)
CLAUSE_BREAK = re.compile(r"[,;.!]\s+|\s[—–-]\s|\n")
ENDINGS = "(?:e?d|red|ing|ure|uration|ironment|ectory|ectorie|name|path|list|fix)?(?:e?s)?"
WORK_KEY = re.compile(r"(?:^|_)(?:next|step|todo|focus|blocker|objective|remaining)s?$|^(?:current_|work_)?plan$")
MATCHERS = ("prefix", "equals", "contains")


class KeyedRules(NamedTuple):
    """Holds the rules for keyed entries: types, parents, captured tools and the words for done."""

    version: str = "1.1.0"
    types: Sequence[Json] = TYPES
    default_type: str = "note"
    parents: Mapping[str, str] = PARENTS
    """A type whose parent is empty is a root."""
    capture_tools: Sequence[str] = TOOLS
    resume: Sequence[str] = ("progress", "status", "result")
    low_signal: Sequence[str] = ("note", "fact")
    status_done: Mapping[str, Sequence[str]] = DONE
    error_resolved: Mapping[str, Sequence[str]] = RESOLVED

    def type_of(self, key: str) -> str:
        """Return the type of the first rule that matches a key, or the default type.

        The default rules look for words, or `statement_timeout` would be a status. A project's own look for letters.
        """
        contains = _has_word if self.types is TYPES else _has_letters
        return next((rule["type"] for rule in self.types if _matches_key(rule, key, contains)), self.default_type)

    def names_work(self, key: str) -> bool:
        """Tell whether a key with no type of its own, such as `next_step`, names what is being worked on."""
        return self.type_of(key) == self.default_type and bool(WORK_KEY.search("_".join(_words_of(key))))

    def is_done(self, text: str) -> bool:
        """Tell whether a status says that the work is done."""
        return _has_marker_and_no_denial(self.status_done, text)

    def is_finished(self, text: str) -> bool:
        """Tell whether a text says that all of the work is done, unlike "step 1 done" or "API done, UI to follow"."""
        if not self.is_done(text):
            return False
        text = NOTHING_LEFT.sub("ended", text)
        is_partial = PART_OF_WORK.search(text) and not re.search(r"(?i)\b(?:all|last|final|ended)\b", text)
        if is_partial or HEDGE.search(text):
            return False
        clauses = [clause for clause in CLAUSE_BREAK.split(text) if re.search(r"[^\W\d]{3}", clause)]
        return all(self.is_done(clause) or ENDED.search(clause) for clause in clauses)

    def is_work_state(self, type: str) -> bool:
        """Tell whether entries of a type say where a task stands, and so are no lesson for the canon."""
        return type in WORK_STATE_TYPES or type in self.resume

    def is_resolved(self, text: str) -> bool:
        """Tell whether an error's text says that it is resolved."""
        return _has_marker_and_no_denial(self.error_resolved, text)


def _matches_key(rule: Json, key: str, contains: Callable[[str, str], bool]) -> bool:
    if "prefix" in rule and key.lower().startswith(rule["prefix"].lower()):
        return True
    if key.lower() == rule.get("equals", "").lower():
        return True
    return any(contains(key, word.lower()) for word in rule.get("contains", ()))


def _has_letters(key: str, word: str) -> bool:
    return word in key.lower()


def _has_word(key: str, word: str) -> bool:
    """Tell whether one of a key's words is a form of `word`. A long word may also end one, as in `buildstatus`."""
    start = r"\w*" if len(word) > 5 else "(?:sub)?"
    return any(re.fullmatch(start + word + ENDINGS, part) for part in _words_of(key))


def _words_of(key: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower())


def _has_marker_and_no_denial(words: Mapping[str, Sequence[str]], text: str) -> bool:
    text = " ".join(text.lower().replace("’", "'").split())
    marked = any(_has(text, word.lower()) for word in words.get("markers", ()))
    denied = any(_has(text, word.lower()) for word in words.get("not", ()))
    return marked and not denied


def _has(text: str, marker: str) -> bool:
    if re.search("[ '-]", marker):
        return marker in text
    word_end = r"(?![^\W_])" if len(marker) <= 3 else ""
    return bool(re.search(r"(?<![^\W_])" + re.escape(marker) + word_end, text))


def load_keyed_rules(project: Project) -> KeyedRules:
    """Load the project's rules file, or the defaults. A key that it leaves out keeps its default."""
    if not (path := project.config.keyed_rules):
        return KeyedRules()
    if not (found := read_settings(project.tree, path)):
        cure = "Create it or remove the key."
        raise ConfigError(f"{project.config.file}: 'working.rules' names {path}, which does not exist. {cure}")
    settings, data = found
    parents = data.get("parents") if isinstance(data, dict) else None
    if isinstance(parents, dict):
        data["parents"] = {str(name): None if parent == "" else parent for name, parent in parents.items()}
    values = settings.checked(data, _schema(data["parents"] if isinstance(parents, dict) else {}))
    if any(not rule.keys() & MATCHERS for rule in values.get("types", ())):
        raise settings.error(("types",), f"each of 'types' needs one of: {', '.join(MATCHERS)}.")
    if "parents" in values:
        values["parents"] = dict.fromkeys(["prompt", *data["parents"]], "") | values["parents"]
    return KeyedRules(**values)


def _schema(parents: Mapping[str, Any]) -> Json:
    texts = {"type": "array", "items": TEXT}
    rule = object_schema({"prefix": TEXT, "equals": TEXT, "contains": texts, "type": TEXT}, "type")
    return object_schema(
        {"types": {"type": "array", "items": rule}, "parents": object_schema(dict.fromkeys(parents, TEXT))}
        | dict.fromkeys(("version", "default_type"), TEXT)
        | dict.fromkeys(("capture_tools", "resume", "low_signal"), texts)
        | dict.fromkeys(("status_done", "error_resolved"), object_schema({"markers": texts, "not": texts}))
    )
