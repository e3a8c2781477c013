"""Rank the rows of the search index by BM25 and, with the encoder, by meaning too."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from memdraft.recall.index import Index
from memdraft.recall.rows import LAYERS, Row
from memdraft.recall.terms import group_word, query_terms

if TYPE_CHECKING:
    from memdraft.recall.meaning import Meaning

DIGITS = {layer: digit for digit, layer in enumerate([*LAYERS, ""])}
WORTHLESS = 0.65
"""What a match counts for in a note that is surely no lesson. It rises to 1 with the note's worth."""
LAYER_WEIGHT = f"CASE words.rowid % 10 {' '.join(f'WHEN {DIGITS[name]} THEN {n}' for name, n in LAYERS.items())} END"
WEIGHT = f"{LAYER_WEIGHT} * ({WORTHLESS} + {(1 - WORTHLESS) / 9} * (words.rowid / 10 % 10))"
SCORE = f"round(bm25(words, 4.0, 3.0, 2.5, 0.3) * {WEIGHT}, 12)"
BY_WORDS, BY_FOREIGN_WORDS = 0.22, 0.5
"""The share of BM25, scaled so that its best is 1, in a fused score. The encoder knows little but English."""
NEAR = 0.3
"""The cosine from which a row matches though it has none of the words."""
FUSED, REORDERED = 1000, 200
"""How many matches by words are fused with meaning, and how many are weighed by their note without it."""
FEEDBACK = 5
"""How many of the best matches lend the query their meaning for a second round."""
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
    scores = _word_scores(index, query)
    if meaning and query_terms(query.text):
        yield from _with_their_notes(_fused(index, query, dict(islice(scores, FUSED)), meaning))
        return
    ties = (dict(group) for _, group in groupby(scores, key=lambda pair: pair[1]))
    batch: dict[int, float] = {}
    for tied in ties:  # Equal scores stay together, so that the order of indexing never shows.
        batch |= tied
        if len(batch) >= REORDERED:
            yield from _with_their_notes(_loaded(index, batch))
            batch = {}
    yield from _with_their_notes(_loaded(index, batch))


def _word_scores(index: Index, query: Query) -> Iterator[tuple[int, float]]:
    """Yield the number and weighted BM25 score of each row that matches, best first."""
    sql = f"SELECT {SCORE}, words.rowid FROM words WHERE words MATCH ? AND words.rowid % 10 IN ({_digits(query)})"
    if query.condition != "1":
        sql += f" AND EXISTS (SELECT 1 FROM rows WHERE number = words.rowid AND {query.condition})"
    terms = query_terms(query.text)
    for expressions in _query_rounds(index, terms, _synonym_groups(index, terms)):
        found = [index.database.execute(f"{sql} ORDER BY 1", (match, *query.values)) for match in expressions]
        yield from ((number, -score) for score, number in heapq.merge(*found))


def _digits(query: Query) -> str:
    return ", ".join(str(DIGITS[layer]) for layer in query.layers or LAYERS)


def _fused(index: Index, query: Query, by_words: dict[int, float], meaning: "Meaning") -> list[Match]:
    """Add each row's cosine to its score by words. Sums of scores keep how far ahead a match is; ranks would not."""
    rows = index.numbered(f"number % 10 IN ({_digits(query)}) AND {query.condition}", query.values)
    share = BY_WORDS if _may_be_english(query.text) else BY_FOREIGN_WORDS
    best = max(by_words.values(), default=0) or 1
    words = [share * by_words.get(number, 0) / best for number in rows]
    weights = [(1 - share) * LAYERS[row.layer] * (WORTHLESS + (1 - WORTHLESS) * row.worth) for row in rows.values()]
    comparison = meaning.compare(query.sentence or query.text, list(rows.values()))
    cosines = comparison.cosines()
    found = {at: row for at, (number, row) in enumerate(rows.items()) if number in by_words or cosines[at] >= NEAR}
    leaders = heapq.nlargest(FEEDBACK, found, key=lambda at: (words[at] + weights[at] * cosines[at], found[at]))
    cosines = comparison.cosines(towards=leaders)
    return [Match(words[at] + weights[at] * cosines[at], row) for at, row in found.items()]


def _may_be_english(text: str) -> bool:
    return sum(character.isalpha() and not character.isascii() for character in text) < 2


def _synonym_groups(index: Index, terms: Sequence[str]) -> list[str]:
    found = index.database.execute("SELECT rowid FROM groups WHERE groups MATCH ?", [" OR ".join(terms) or '""'])
    return [group_word(number) for (number,) in found]


def _query_rounds(index: Index, terms: Sequence[str], groups: Sequence[str]) -> Iterator[list[str]]:
    """Yield sets of FTS5 expressions that together match each row once, rare terms first.

    A later set is needed only if the earlier ones run out.
    """
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    sizes = {term: index.database.execute(count, (term,)).fetchone()[0] for term in (*terms, *groups)}
    order = sorted((term for term in sizes if sizes[term]), key=sizes.__getitem__)
    totals = accumulate(sizes[term] for term in order)
    rare = [term for term, total in zip(order, totals, strict=True) if total <= ENOUGH]
    core = rare or [term for term in order if term in terms][:2] or order[:1]
    if not core:
        return
    needed = (" OR " if rare else " AND ").join(core)
    others = " OR ".join(term for term in order if term not in core)
    yield [f"({needed}) AND ({others})", f"({needed}) NOT ({others})"] if others else [needed]
    yield [f"({' OR '.join(order)}) NOT ({needed})"]


def _loaded(index: Index, scores: dict[int, float]) -> list[Match]:
    rows = index.numbered(f"number IN ({', '.join(map(str, scores))})")
    return [Match(scores[number], row) for number, row in rows.items()]


def _with_their_notes(matches: list[Match]) -> list[Match]:
    """Draw each memory's score towards the best in its note, and sort. Equals go by date and place."""
    best: dict[str, float] = {}
    for score, row in matches:
        if row.layer == "note":
            best[row.path] = max(score, best.get(row.path, score))
    drawn = [Match(score + BY_NOTE * max(best.get(row.path, score) - score, 0), row) for score, row in matches]
    drawn.sort(key=lambda match: (match.row.path, match.row.line))
    return sorted(drawn, key=lambda match: (match.score, match.row.date), reverse=True)


def entry_for(index: Index, row: Row) -> Row | None:
    """Return the entry that a merged note became, which its headings and first wording help to find."""
    entries = index.rows("role IN ('entry', 'dormant', 'answered') AND id = ?", [row.identity])
    return next((entry for entry in entries if entry.role != "answered"), None)
