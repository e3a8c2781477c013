"""Describe a memory by the named features that the model weighs: what a person would look at."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from memdraft.classify.rules import built_in
from memdraft.ingest.labels import first_word, label_in
from memdraft.ingest.word_lists import IMPERATIVES
from memdraft.lazy_regex import lazy
from memdraft.markdown.inline import CODE_SPAN, WIDE
from memdraft.model import Memory

TOKEN = lazy(r"[^\W\d][\w'-]*|\d[\d.,/:-]*%?|[→?✅❌]")
IDENTIFIER = lazy(r"[A-Z_(./](?:(?<=[a-z][A-Z])|(?<=\w[_/])\w|(?<=\w\()|(?<=\w\.)[a-z]{2})")
"""A sign of an identifier: camelCase, snake_case, a path, a call or a dotted name."""
PROPER = lazy(r"[A-Z](?<=[a-z,] .)")
"""A capital inside a sentence."""
FENCED = lazy(r"(?s)```.*?(?:```|$)")
GLOSS = lazy(r"\W*_code\W*[—–:→-]")
"""Code that is followed by its explanation. `_code` stands for a code span."""
SETTING = lazy(r"[^:：\n]{2,40}[:：](?:\W*_code)+\W*$")
"""A name, a colon and nothing but code."""
ADVICE = lazy(r"[.;—] (?:Use|Pass|Set|Always|Never|Do|Don't|Wrap|Call|Run|Keep|use|pass|set|wrap|call|run)\b")
"""An order that follows a first clause."""
TAG = lazy(r"^(?:[A-Z]+-?\d+\w?|PR #\d+|Phase \w+)[:.)] ")
COMMAND = lazy(r"[a-z./][\w./-]* [\w-]")
OWN_HEADING = lazy(r"Notes|\d{4}-\d\d-\d\d")
BUCKETS = {
    "length": (3, 5, 7, 10, 14, 20, 32, 60),
    **dict.fromkeys(("code-spans", "past-verbs"), (0, 1, 2, 4)),
    **dict.fromkeys(("identifiers", "names", "label"), (0, 1, 3)),
    "bytes": (40, 60, 90, 130, 200, 300, 450, 700, 1100, 1800, 3000),
    "lines": (0, 1, 3, 6, 12, 25),
    "percent-figures": (0, 3, 6, 12),
    "percent-small-words": (0, 10, 20, 30),
}
MARGINS = ("cut-above", "joined", "cut-below")
BUCKETS |= dict.fromkeys(MARGINS, (0, 50, 100, 175, 275, 900))
SMALL_WORDS = frozenset("the a is are to of in it that not be if when so for on and but".split())
FIGURES = frozenset(("_percent", "_date", "_version", "_ratio", "_number"))
MAX_TOKENS = 90
BRIEF_NOTE, FULL_NOTE = 400, 1100
IRREGULAR_PAST = frozenset("wrote ran made built found got went began took sent did spent saw met threw broke".split())


class Features(NamedTuple):
    """Holds the names of a memory's features, in three groups."""

    words: dict[str, None]
    """They share one weight between them, so that length alone decides nothing."""
    form: list[str]
    place: tuple[str, ...]
    """Of the file's name and the headings above."""
    brevity: float
    """1 in a note of a few lines, fading to 0 in a full page."""


def features(memory: Memory) -> Features:
    """Return the features of a memory's words, of its form and of its place in the note."""
    memory = _as_if_alone(memory)
    candidate, origin = memory
    text = candidate.text[:1500].replace("’", "'")
    prose = FENCED.sub(" ", text) if "```" in text else text
    parts = CODE_SPAN.split(prose) if "`" in prose else [prose]
    bare, spans = " _code ".join(parts[::3]), parts[2::3]
    tokens = _tokens(bare if prose.strip() else text)
    pairs = list(map(" ".join, pairwise(tokens)))
    named = origin.shape in ("file", "record") and origin.title and origin.title not in "".join(origin.headings[-1:])
    place, settings = _place(candidate.raw_path, (*origin.headings, origin.title) if named else origin.headings)
    form = [
        f"shape:{origin.shape}",
        _bucket("length", len(tokens)),
        _bucket("bytes", len(candidate.text.encode(errors="replace"))),
        _bucket("lines", candidate.text.count("\n")),
        _bucket("percent-figures", 100 * sum(map(FIGURES.__contains__, tokens)) // (len(tokens) + 1)),
        _bucket("percent-small-words", 100 * sum(map(SMALL_WORDS.__contains__, tokens)) // (len(tokens) + 1)),
        *map(_bucket, MARGINS, origin.margins),
        _bucket("code-spans", len(spans)),
        _bucket("identifiers", len(IDENTIFIER.findall(bare))),
        _bucket("names", len(PROPER.findall(bare))),
        _bucket("past-verbs", sum(map(_is_past, tokens))),
        *(["has:code-block"] if prose is not text else []),
        *set(map(_code_feature, spans)),
        *_opening(bare),
        *_marks(memory, bare),
        *_cued("cues", "cue", [*tokens, *pairs]),
        *settings,
    ]
    # In the order of the text, so that equal weights are explained alike in every run.
    return Features(dict.fromkeys([*map(_stem, tokens), *pairs]), sorted(form), place, _brevity(origin.note_size))


def _as_if_alone(memory: Memory) -> Memory:
    """Return a bullet that `remember` wrote without its path and headings, so that moving it keeps its kind."""
    candidate, origin = memory
    if origin.declared_value("source") != "manual" or not all(map(OWN_HEADING.fullmatch, origin.headings)):
        return memory
    return Memory(candidate._replace(raw_path=""), origin._replace(headings=(), note_size=0))


def _brevity(note_size: int) -> float:
    return min(max((FULL_NOTE - note_size) / (FULL_NOTE - BRIEF_NOTE), 0.0), 1.0)


def _tokens(text: str) -> list[str]:
    tokens: list[str] = TOKEN.findall(text.lower())[:MAX_TOKENS]
    if not text.isascii() and max(text) >= WIDE:
        tokens = [part for token in tokens for part in _unspaced(token)][:MAX_TOKENS]
    return [token if token[0] > "9" else _number_token(token) for token in tokens]


@lru_cache(maxsize=20_000)
def _is_past(token: str) -> bool:
    return token.endswith("ed") or token in IRREGULAR_PAST


def _unspaced(token: str) -> list[str]:
    """Split a token of a script without spaces into overlapping pairs of characters."""
    if max(token) < WIDE:
        return [token]
    runs = re.findall(r"[a-z_]+|[^\x00-\x7f]+", token)
    return [part for run in runs for part in ([run] if run.isascii() else map("".join, pairwise(run)))]


def _number_token(token: str) -> str:
    token = token.rstrip(".,:")
    if token.endswith("%"):
        return "_percent"
    if re.match(r"20\d\d[-/]\d", token):
        return "_date"
    return "_version" if "." in token else "_ratio" if "/" in token else "_number"


@lru_cache(maxsize=20_000)
def _stem(token: str) -> str:
    return token[:-1] if len(token) > 3 and token[-1] == "s" and token[-2] not in "su'" else token


def _code_feature(code: str) -> str:
    if code.endswith("/"):
        return "code:folder"
    if " " in code:
        return "code:command" if COMMAND.match(code) else "code:snippet"
    if "(" in code:
        return "code:call"
    return "code:path" if "/" in code else "code:constant" if code.isupper() else "code:name"


def _opening(bare: str) -> Iterator[str]:
    """Yield the features of the label and of the first word after it, which shows mood and tense."""
    label = label_in(bare[:240])
    if label.text:
        yield _bucket("label", label.text.count(" "))
        yield from (f"label-word:{_stem(word)}" for word in _tokens(label.text)[:3])
    word = first_word(label.rest if label.rest and label.text.count(" ") < 3 else TAG.sub("", bare[:60]))
    yield f"first:{word}"
    if GLOSS.match(bare):
        yield "opens:code-then-gloss"
    elif SETTING.match(bare):
        yield "opens:name-then-code"
    if ADVICE.search(bare):
        yield "then:advice"
    if word in IMPERATIVES:
        yield "mood:imperative"
    elif _is_past(word):
        yield "mood:past"
    else:
        yield "mood:gerund" if word.endswith("ing") else "mood:statement"


def _marks(memory: Memory, bare: str) -> list[str]:
    candidate, origin = memory
    marks = {
        "has:why": candidate.why,
        "has:how": candidate.how,
        "has:scope": origin.scope,
        "has:date": origin.date,
        "has:sub-list": "\n- " in bare,
        "has:sentences": ". " in bare or "; " in bare,
        "has:link": "](" in bare or "[[" in bare or "http" in bare,
        "has:dash": " — " in bare or " - " in bare or " – " in bare,
        "has:colon": ": " in bare or ":** " in bare,
        "has:commas": bare.count(",") > 2,
        "has:brackets": "(" in bare,
        "has:other-script": len(bare.encode()) > 1.3 * len(bare),
    }
    fields = [f"field:{label}" for label in dict.fromkeys(origin.labels)]
    declared = [f"type:{candidate.suggested_type}"] if candidate.suggested_type != "unknown" else []
    return [name for name, holds in marks.items() if holds] + fields + declared


@lru_cache(maxsize=256)
def _place(path: str, headings: tuple[str, ...]) -> tuple[tuple[str, ...], set[str]]:
    """Return the words of the file's name and of the headings, and the sorts of place that they stand for."""
    name = _tokens(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-](?=\D)", " ", path.rpartition("/")[2].rpartition(".")[0]))
    near = _tokens(headings[-1]) if headings else []
    above = [word for heading in headings[-3:-1] for word in _tokens(heading)[:6]]
    words = [f"{part}:{_stem(word)}" for part, found in (("file", name), ("heading", near)) for word in found[:6]]
    words += [f"above:{_stem(word)}" for word in above]
    sorts = set()
    for prefix, found in (("in", name), ("under", near), ("within", above)):
        sorts |= _cued("places", prefix, [*found, *map(" ".join, pairwise(found))])
    if path.lower().endswith((".mdc", "instructions.md")) or path.startswith(".cursor/"):
        sorts.add("in:rule-file")
    return tuple(dict.fromkeys(words)), sorts


def _cued(table: str, prefix: str, phrases: list[str]) -> set[str]:
    return set(filter(None, map(_cues(table, prefix).get, phrases)))


@cache
def _cues(table: str, prefix: str) -> dict[str, str]:
    lists = built_in()[table].items()
    return {word.strip(): f"{prefix}:{name}" for name, words in lists for word in words.split(",")}


@lru_cache(maxsize=20_000)
def _bucket(name: str, count: int) -> str:
    """Name the range that a count lies in, by its upper bound."""
    return f"{name}:{next((bound for bound in BUCKETS[name] if count <= bound), 'more')}"
