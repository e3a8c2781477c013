"""Rank the rows of the search index by BM25 and, with the encoder, by meaning too."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby, islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from memdraft.recall.index import Index
from memdraft.recall.rows import LAYERS, Row
from memdraft.recall.terms import query_terms

if TYPE_CHECKING:
    from memdraft.recall.semantic import Meaning

DIGITS = {layer: digit for digit, layer in enumerate([*LAYERS, ""])}
WORTHLESS = 0.55
"""What a match counts for in a note that is surely no lesson. It rises to 1 with the note's worth."""
LAYER_WEIGHT = f"CASE words.rowid % 10 {' '.join(f'WHEN {DIGITS[name]} THEN {n}' for name, n in LAYERS.items())} END"
WEIGHT = f"{LAYER_WEIGHT} * ({WORTHLESS} + {(1 - WORTHLESS) / 9} * (words.rowid / 10 % 10))"
BM25 = "-bm25(words, 4.0, 3.0, 2.5)"
BY_WORDS, BY_FOREIGN_WORDS = 0.22, 0.5
"""The share of BM25, scaled so that its best is 1, in a fused score. The encoder knows little but English."""
NEAR = 0.3
"""The cosine from which a row matches though it has none of the words."""
FUSED, REORDERED = 1000, 200
"""How many matches by words are fused with meaning, and how many are weighed by their note without it."""
OFF_TOPIC = 0.5
"""What a match counts for in a note that otherwise has nothing of the query. It is 1 in the note that has most."""
BY_NOTE = 0.3
"""The share of a memory's score that is the best score in its note, since a note tends to have one topic."""
ENOUGH = 3000
"""How many rows are worth scoring. Where more match, those that hold one of the rare terms go first or, if every term
is common, those that hold both of the two rarest."""


class Match(NamedTuple):
    """Pairs a row with its score, which means something only beside the others of one query."""

    score: float
    row: Row


class Query(NamedTuple):
    """Holds a text to look for, and the rows to look in."""

    text: str
    layers: Collection[str] = ()
    condition: str = "1"
    """SQL on a row, which takes `values`."""
    values: Sequence[object] = ()
    sentence: str = ""
    """What the encoder is given, if that is more than `text`."""


def row_number(row: Row, after: int) -> int:
    """Number a new row. The last digits are its worth and its layer, so a match is weighed without reading its row."""
    return (after // 100 + 1) * 100 + round(row.worth * 9) * 10 + DIGITS[row.layer]


def ranked(index: Index, query: Query, meaning: "Meaning | None" = None) -> Iterator[Match]:
    """Yield the rows that hold any of the words or their synonyms, or that mean much the same, best first."""
    terms = query_terms(query.text)
    if not terms:
        return
    scores, topics = _word_scores(index, query, terms), _topics(index, query, terms)
    if meaning:
        yield from _with_their_notes(_fused(index, query, dict(islice(scores, FUSED)), topics, meaning))
        return
    ties = (dict(group) for _, group in groupby(scores, key=lambda pair: pair[1]))
    batch: dict[int, float] = {}
    for tied in ties:  # Equal scores stay together, so that the order of indexing never shows.
        batch |= tied
        if len(batch) >= REORDERED:
            yield from _with_their_notes(_loaded(index, batch, topics))
            batch = {}
    yield from _with_their_notes(_loaded(index, batch, topics))


def _word_scores(index: Index, query: Query, terms: Sequence[str]) -> Iterator[tuple[int, float]]:
    """Yield the number and weighted score of each row that has a term or a synonym, best first in each round."""
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    sizes = {term: index.database.execute(count, (term,)).fetchone()[0] for term in terms}
    scores = _synonym_scores(index, query, sizes)
    seen: set[int] = set()
    for expressions in _query_rounds(sizes):
        for expression in expressions:
            for number, score in _matching(index, query, expression, f"{BM25} * {WEIGHT}"):
                if number not in seen:
                    scores[number] += score
        yield from sorted(scores.items(), key=itemgetter(1), reverse=True)
        seen.update(scores)
        scores.clear()


def _matching(index: Index, query: Query, expression: str, score: str) -> list[tuple[int, float]]:
    """Return the number and an SQL score of each of the query's rows that matches an FTS5 expression."""
    sql = f"SELECT words.rowid, {score} FROM words WHERE words MATCH ? AND words.rowid % 10 IN ({_digits(query)})"
    if query.condition != "1":
        sql += f" AND EXISTS (SELECT 1 FROM rows WHERE number = words.rowid AND {query.condition})"
    return index.database.execute(sql, (expression, *query.values)).fetchall()


def _synonym_scores(index: Index, query: Query, sizes: dict[str, int]) -> defaultdict[int, float]:
    """Score the rows that have a synonym in place of a term. It counts for less than the term would."""
    scores: defaultdict[int, float] = defaultdict(float)
    (total,) = index.database.execute("SELECT count(*) FROM words_docsize").fetchone()
    for term, size in sizes.items():
        groups = index.database.execute("SELECT words FROM groups WHERE groups MATCH ?", [term])
        if synonyms := " OR ".join(f'"{word}"' for (group,) in groups for word in group.split()):
            found = _matching(index, query, f"({synonyms}) NOT {term}", WEIGHT)
            if len(found) <= ENOUGH:
                rarity = _rarity(size + len(found), total)
                for number, weight in found:
                    scores[number] += rarity * weight
    return scores


def _rarity(holders: int, total: int) -> float:
    """Return the inverse document frequency of a word, as SQLite's BM25 has it."""
    return max(math.log((total - holders + 0.5) / (holders + 0.5)), 1e-6)


def _topics(index: Index, query: Query, terms: Sequence[str]) -> dict[str, float]:
    """Return by path how well each note matches as a whole, from 0 to 1."""
    if "note" not in (query.layers or LAYERS):
        return {}
    notes = "note_words JOIN rows ON number = note_words.rowid"
    sql = f"SELECT path, -bm25(note_words) FROM {notes} WHERE note_words MATCH ?"
    scores = dict(index.database.execute(sql, [" OR ".join(terms)]))
    best = max(scores.values(), default=0)
    return {path: score / best for path, score in scores.items()}


def _on_topic(row: Row, topics: dict[str, float]) -> float:
    """Return what a row's words count for, given the rest of its note."""
    return OFF_TOPIC + (1 - OFF_TOPIC) * topics.get(row.path, 0) if row.layer == "note" else 1


def _digits(query: Query) -> str:
    return ", ".join(str(DIGITS[layer]) for layer in query.layers or LAYERS)


def _fused(
    index: Index, query: Query, by_words: dict[int, float], topics: dict[str, float], meaning: "Meaning"
) -> list[Match]:
    """Add each row's cosine to its score by words. Sums of scores keep how far ahead a match is; ranks would not."""
    rows = index.numbered(f"number % 10 IN ({_digits(query)}) AND {query.condition}", query.values)
    share = BY_WORDS if _may_be_english(query.text) else BY_FOREIGN_WORDS
    words = {number: by_words[number] * _on_topic(row, topics) for number, row in rows.items() if number in by_words}
    best = max(words.values(), default=0) or 1
    cosines = meaning.cosines(query.sentence or query.text, list(rows.values()))
    return [
        Match(share * words.get(number, 0) / best + (1 - share) * _weight(row) * cosine, row)
        for (number, row), cosine in zip(rows.items(), cosines, strict=True)
        if number in words or cosine >= NEAR
    ]


def _weight(row: Row) -> float:
    """Return what a row's cosine counts for. A merged note was reviewed, and counts as its entry does."""
    if row.state == "merged" and row.layer == "note":
        return LAYERS["canon"]
    return LAYERS[row.layer] * (WORTHLESS + (1 - WORTHLESS) * row.worth)


def _may_be_english(text: str) -> bool:
    return sum(character.isalpha() and not character.isascii() for character in text) < 2


def _query_rounds(sizes: dict[str, int]) -> Iterator[list[str]]:
    """Yield sets of FTS5 expressions that together match each row once, rare terms first.

    A later set is needed only if the earlier ones run out.
    """
    order = sorted((term for term in sizes if sizes[term]), key=sizes.__getitem__)
    totals = accumulate(sizes[term] for term in order)
    rare = [term for term, total in zip(order, totals, strict=True) if total <= ENOUGH]
    core = rare or order[:2]
    if not core:
        yield []
        return
    needed = (" OR " if rare else " AND ").join(core)
    others = " OR ".join(term for term in order if term not in core)
    yield [f"({needed}) AND ({others})", f"({needed}) NOT ({others})"] if others else [needed]
    yield [f"({' OR '.join(order)}) NOT ({needed})"]


def _loaded(index: Index, scores: dict[int, float], topics: dict[str, float]) -> list[Match]:
    rows = index.numbered(f"number IN ({', '.join(map(str, scores))})")
    return [Match(scores[number] * _on_topic(row, topics), row) for number, row in rows.items()]


def _with_their_notes(matches: list[Match]) -> list[Match]:
    """Raise each memory's score towards the best in its note, and sort. Ties go by date and place."""
    best: dict[str, float] = {}
    for score, row in matches:
        if row.layer == "note":
            best[row.path] = max(score, best.get(row.path, score))
    drawn = [Match(score + BY_NOTE * max(best.get(row.path, score) - score, 0), row) for score, row in matches]
    drawn.sort(key=lambda match: (match.row.path, match.row.line))
    return sorted(drawn, key=lambda match: (match.score, match.row.date), reverse=True)


def entry_for(index: Index, row: Row) -> Row | None:
    """Return the live entry that a merged or repeated note stands for, if the canon has it."""
    entries = index.rows("role IN ('entry', 'dormant', 'answered') AND id = ?", [row.identity])
    return next((entry for entry in entries if entry.role != "answered"), None)
