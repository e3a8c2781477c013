"""Rank the rows of the search index by BM25, weighted by layer."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby

from memdraft.recall.index import Index
from memdraft.recall.rows import LAYERS, Row
from memdraft.recall.terms import group_word, query_terms

WEIGHT = f"CASE words.rowid % 10 {' '.join(f'WHEN {n} THEN {value}' for n, value in enumerate(LAYERS.values()))} END"
SCORE = f"round(bm25(words, 1.5, 1.0, 0.6, 0.3) * {WEIGHT}, 12)"
ENOUGH = 3000
"""How many rows are worth scoring. Where more match, those that hold one of the rare terms go first or, if every term
is common, those that hold both of the two rarest."""


def ranked(
    index: Index,
    text: str,
    layers: Collection[str] = (),
    condition: str = "",
    values: Sequence[object] = (),
    loosely: bool = True,
) -> Iterator[tuple[float, Row]]:
    """Yield (score, row) for the rows that hold any of the words, best first.

    `condition` is SQL on a row. With `loosely`, synonyms match too.
    """
    digits = ", ".join(str(digit) for digit, layer in enumerate(LAYERS) if not layers or layer in layers)
    query = f"SELECT {SCORE}, words.rowid FROM words WHERE words MATCH ? AND words.rowid % 10 IN ({digits})"
    query += f" AND EXISTS (SELECT 1 FROM rows WHERE number = words.rowid AND {condition})" if condition else ""
    terms = query_terms(text)
    for expressions in _query_rounds(index, terms, _synonym_groups(index, terms) if loosely else []):
        found = [index.database.execute(f"{query} ORDER BY 1", (match, *values)) for match in expressions]
        yield from _rows(index, heapq.merge(*found))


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


def _rows(index: Index, matches: Iterator[tuple[float, int]]) -> Iterator[tuple[float, Row]]:
    """Load the matching rows. Equal scores are ordered by date and place, not by when they were indexed."""
    for score, group in groupby(matches, key=lambda match: match[0]):
        numbers = ", ".join(str(number) for _, number in group)
        yield from ((-score, row) for row in index.rows(f"number IN ({numbers})", order="date DESC, path, line"))
